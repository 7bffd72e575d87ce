package input

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxLines = 20_000_000 // in one input
	// Of a line that is longer than maxLine bytes, keptEnd bytes are kept at each end.
	maxLine, keptEnd = 1 << 20, 128 << 10
	longestPrefix    = 256
)

// GitHub Actions and Azure ("2023-05-24T15:53:18.71Z "), `gh run view` (job and
// step first), GitLab (a stream number after), Jenkins and ts (in brackets or bare).
var timestamp = regexp.MustCompile(`^(?:[^\t]*[^\t ]\t[^\t]*[^\t ]\t\x{feff}?)??\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d` +
	`(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?:?(?: \d\d[OE][ +]| |\t|$)`)

// Line is a line of text, without its ending.
type Line struct {
	Text       []byte // valid until the next line is read
	Number     int    // in the file as the user has it
	Unfinished bool   // it lacks its ending
}

// Lines reads decoded text line by line, without colour or timestamps.
type Lines struct {
	scanner  *bufio.Scanner
	line     Line
	searched int    // bytes at the start of the buffer that hold no line ending
	head     []byte // of a long line whose middle is being passed over
}

// NewLines reads from what [Decode] returns, or from other UTF-8.
func NewLines(r io.Reader) *Lines {
	l := &Lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(nil, maxLine)
	l.scanner.Split(l.split)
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
	if err := l.scanner.Err(); err != nil {
		return fmt.Errorf("after line %d: %w", l.line.Number, err)
	}
	return io.EOF
}

func (l *Lines) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	// The scanner offers a line again after each read, and a long one must not be searched each time.
	if fresh := data[l.searched:]; atEOF || bytes.IndexByte(fresh, '\n') >= 0 || bytes.IndexByte(fresh, '\r') >= 0 {
		advance, token = splitLine(data, atEOF)
		l.searched = 0
	} else {
		l.searched = len(data)
	}
	if advance == 0 && len(data) == maxLine {
		if l.head == nil {
			l.head = slices.Clone(data[:keptEnd])
		}
		l.searched = 0
		return maxLine - keptEnd, nil, nil
	}
	l.line.Unfinished = advance > 0 && advance == len(token)
	if advance > 0 && l.head != nil {
		token, l.head = append(l.head, token[max(0, len(token)-keptEnd):]...), nil
	}
	return advance, token, nil
}

// Shorten drops the middle of a very long line, as [Lines] does. A benchmark
// that prints a dot in each iteration puts millions between its name and its numbers.
func Shorten(line []byte) []byte {
	if len(line) <= maxLine {
		return line
	}
	return slices.Concat(line[:keptEnd], line[len(line)-keptEnd:])
}

// splitLine ends a line at LF, at any number of CRs before an LF, or at a lone CR.
func splitLine(data []byte, atEOF bool) (advance int, token []byte) {
	line, _, whole := bytes.Cut(data, []byte("\n"))
	end := bytes.IndexByte(line, '\r')
	if end < 0 && whole {
		return len(line) + 1, line
	}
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
	// The test for a colon keeps the expression off almost every clean line.
	head := text[:min(len(text), longestPrefix)]
	if bytes.IndexByte(head, ':') < 0 || head[0] == '{' {
		return text
	}
	return text[len(timestamp.Find(head)):]
}
