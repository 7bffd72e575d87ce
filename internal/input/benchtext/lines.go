package benchtext

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
)

var (
	// Colour and cursor codes.
	escapeCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// GitHub Actions and Azure ("2023-05-24T15:53:18.71Z "), `gh run view` (job and
	// step first), GitLab (a stream number after), Jenkins and ts (in brackets or bare).
	timestamp = regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t\x{feff}?)??\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: \d\d[OE][ +]| |\t|$)`)
)

// line is a line of plain `go test` output.
type line struct {
	text       []byte
	number     int // in the file as the user has it
	unfinished bool
}

// eachLine peels off whatever wraps the lines of `go test`, and hands them to use.
func eachLine(r io.Reader, use func(line) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLine)
	current := line{}
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, token := splitLine(data, atEOF)
		current.unfinished = advance > 0 && advance == len(token)
		return advance, token, nil
	})
	events := eventLines{use: use, partial: map[string][]byte{}}
	for scanner.Scan() {
		if current.number++; current.number > maxLines {
			return fmt.Errorf("more than the limit of %d lines", maxLines)
		}
		current.text = stripTimestamp(stripCodes(bytes.TrimPrefix(scanner.Bytes(), []byte(byteOrderMark))))
		// Text copied from a web page has no-break spaces.
		if noBreak := []byte("\u00a0"); bytes.Contains(current.text, noBreak) {
			current.text = bytes.ReplaceAll(current.text, noBreak, []byte(" "))
		}
		handle := use
		if IsTestEvent(current.text) {
			handle = events.add
		}
		if err := handle(current); err != nil {
			return fmt.Errorf("line %d: %w", current.number, err)
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d: longer than the limit of 1 MiB", current.number+1)
	case err != nil:
		return fmt.Errorf("after line %d: %w", current.number, err)
	}
	return events.finish(current.number)
}

// EachLine hands use each line of any decoded log, without colour or CI timestamps.
func EachLine(r io.Reader, use func(text string, number int) error) error {
	return eachLine(r, func(l line) error { return use(string(l.text), l.number) })
}

// splitLine ends a line at LF, at any number of CRs before an LF, or at a lone CR.
func splitLine(data []byte, atEOF bool) (advance int, token []byte) {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 {
		if atEOF && len(data) > 0 {
			return len(data), data
		}
		return 0, nil
	}
	rest := bytes.TrimLeft(data[end:], "\r")
	if len(rest) == 0 && !atEOF {
		return 0, nil
	}
	return len(data) - len(bytes.TrimPrefix(rest, []byte("\n"))), data[:end]
}

func stripCodes(text []byte) []byte {
	if bytes.IndexByte(text, 0x1b) < 0 {
		return text
	}
	return escapeCode.ReplaceAll(text, nil)
}

func stripTimestamp(text []byte) []byte {
	const longestPrefix = 256
	// The test for a colon keeps the expression off almost every clean line.
	head := text[:min(len(text), longestPrefix)]
	if bytes.IndexByte(head, ':') < 0 || head[0] == '{' {
		return text
	}
	return text[len(timestamp.Find(head)):]
}

// IsTestEvent reports whether text starts with a line of `go test -json`.
func IsTestEvent(text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(first, []byte(`"Action":`))
}

// eventLines joins the Output fields of `go test -json`, which splits a result over several.
type eventLines struct {
	use     func(line) error
	partial map[string][]byte // by package
}

func (e eventLines) add(l line) error {
	var event struct{ Package, Output string }
	if json.Unmarshal(l.text, &event) != nil {
		return e.use(l)
	}
	text := e.partial[event.Package]
	text = append(text, event.Output...)
	for {
		whole, rest, found := bytes.Cut(text, []byte("\n"))
		if !found {
			break
		}
		if err := e.use(line{text: stripCodes(whole), number: l.number}); err != nil {
			return err
		}
		text = rest
	}
	if len(text) > maxLine {
		return errors.New("its output line is longer than the limit of 1 MiB")
	}
	if e.partial[event.Package] = text; len(text) == 0 {
		delete(e.partial, event.Package)
	}
	return nil
}

func (e eventLines) finish(last int) error {
	for _, pkg := range slices.Sorted(maps.Keys(e.partial)) {
		if err := e.use(line{text: e.partial[pkg], number: last, unfinished: true}); err != nil {
			return err
		}
	}
	return nil
}
