package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Limits on one input.
const (
	maxLines = 20_000_000
	MaxLine  = 1 << 20 // bytes
)

// GitHub Actions and Azure ("2023-05-24T15:53:18.71Z "), `gh run view` (job and
// step first), GitLab (a stream number after), Jenkins and ts (in brackets or bare).
var timestamp = regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t\x{feff}?)??\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d` +
	`(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: \d\d[OE][ +]| |\t|$)`)

// Line is a line of text, without its ending.
type Line struct {
	Text       []byte // valid until the next line is read
	Number     int    // in the file as the user has it
	Unfinished bool   // it lacks its ending
}

// Lines reads decoded text line by line, without colour or timestamps.
type Lines struct {
	scanner *bufio.Scanner
	line    Line
}

// NewLines reads from what [Decode] returns, or from other UTF-8.
func NewLines(r io.Reader) *Lines {
	l := &Lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(nil, MaxLine)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, token := splitLine(data, atEOF)
		l.line.Unfinished = advance > 0 && advance == len(token)
		return advance, token, nil
	})
	return l
}

// Next returns io.EOF after the last line. Its other errors name the line.
func (l *Lines) Next() (Line, error) {
	if !l.scanner.Scan() {
		return Line{Number: l.line.Number}, l.end()
	}
	l.line.Number++
	if l.line.Number > maxLines {
		return Line{}, fmt.Errorf("more than the limit of %d lines", maxLines)
	}
	// Files that were joined keep each one's mark, and text from a web page has no-break spaces.
	const byteOrderMark, noBreakSpace = "\ufeff", "\u00a0"
	text := stripTimestamp(StripEscapes(bytes.TrimPrefix(l.scanner.Bytes(), []byte(byteOrderMark))))
	if bytes.Contains(text, []byte(noBreakSpace)) {
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	l.line.Text = text
	return l.line, nil
}

func (l *Lines) end() error {
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d: longer than the limit of 1 MiB", l.line.Number+1)
	case err != nil:
		return fmt.Errorf("after line %d: %w", l.line.Number, err)
	}
	return io.EOF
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

// StripEscapes removes a terminal's colour and cursor codes.
func StripEscapes(text []byte) []byte {
	if bytes.IndexByte(text, ansi.ESC) < 0 { // spares nearly every line a copy
		return text
	}
	// The library would take the bytes after a stray one for the rest of its character.
	return []byte(ansi.Strip(strings.ToValidUTF8(string(text), "\ufffd")))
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
