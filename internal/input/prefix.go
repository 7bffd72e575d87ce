package input

import (
	"regexp"
	"strings"
)

// lookAhead is how many lines before an anchor lose the prefix that it shows.
const lookAhead = 16

// Anchor finds where the program's own text starts, in a line that it is known
// to print whole. It returns -1 for any other line.
type Anchor func(line []byte) int

// Unprefixed reads lines without what a log puts before each. It knows no log's
// format: whatever stands before an anchor is the prefix, with its numbers free to change.
type Unprefixed struct {
	source *Lines
	anchor Anchor
	err    error // the source's

	// The lines that have been read ahead are queue[given%len : read%len].
	queue       [lookAhead + 1]queued
	read, given int
	// current is the prefix of the last anchor given out, or nil.
	current *regexp.Regexp
}

type queued struct {
	Line
	isAnchor bool
	prefix   *regexp.Regexp // of the next anchor, which may be this line
}

// NewUnprefixed reads from source.
func NewUnprefixed(source *Lines, anchor Anchor) *Unprefixed {
	return &Unprefixed{source: source, anchor: anchor}
}

// Next is like [Lines.Next].
func (u *Unprefixed) Next() (Line, error) {
	for u.err == nil && u.read-u.given < lookAhead {
		u.readAhead()
	}
	if u.given == u.read {
		return Line{Number: u.source.line.Number}, u.err
	}
	next := &u.queue[u.given%len(u.queue)]
	u.given++
	if next.isAnchor {
		u.current = next.prefix
	}
	line := next.Line
	for _, prefix := range [...]*regexp.Regexp{u.current, next.prefix} {
		if prefix == nil {
			continue
		}
		if found := prefix.Find(line.Text); found != nil {
			line.Text = line.Text[len(found):]
			break
		}
	}
	return line, nil
}

func (u *Unprefixed) readAhead() {
	var line Line
	line, u.err = u.source.Next()
	if u.err != nil {
		return
	}
	slot := &u.queue[u.read%len(u.queue)]
	u.read++
	line.Text = append(slot.Text[:0], line.Text...)
	*slot = queued{Line: line}
	start := u.anchor(line.Text)
	if start < 0 || start > longestPrefix {
		return
	}
	slot.isAnchor, slot.prefix = true, shapeOf(string(line.Text[:start]))
	for i := u.read - 2; i >= u.given && !u.queue[i%len(u.queue)].isAnchor; i-- {
		u.queue[i%len(u.queue)].prefix = slot.prefix
	}
}

var (
	numbers = regexp.MustCompile(`\d+(?:(?:\\\.|,)\d+)?`) // in quoted text
	spaces  = regexp.MustCompile(`[ \t]+`)
)

// shapeOf returns an expression for prefixes like this one, or nil for none.
func shapeOf(prefix string) *regexp.Regexp {
	if prefix == "" {
		return nil
	}
	// The space at the end is exact, since any more is the line's own indentation.
	body := strings.TrimRight(prefix, " \t")
	gap := prefix[len(body):]
	if body == "" {
		return regexp.MustCompile("^" + gap)
	}
	shape := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimLeft(body, " \t"), "\ufffd"))
	shape = spaces.ReplaceAllLiteralString(numbers.ReplaceAllLiteralString(shape, `\s*\d+(?:[.,]\d+)?`), `\s+`)
	return regexp.MustCompile(`^\s*` + shape + `(?:` + gap + `|\s*$)`)
}
