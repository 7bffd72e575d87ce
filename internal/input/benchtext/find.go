package benchtext

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

type foundName struct {
	text, rest []byte
	first      bool // nothing is before it
	// padded says that spaces and a tab follow, as only testing writes them. spaced says that any wide gap does.
	padded, spaced bool
	afterAnother   bool // another padded name is before it
}

// goesWith tells a result from a sentence that has a benchmark's name and some numbers in it.
func (n foundName) goesWith(numbers foundNumbers) bool {
	switch {
	case n.padded:
		return numbers.timed || numbers.tabbed || numbers.alone && record.Unit(numbers.unit).Facts().Unit != ""
	case n.first:
		return numbers.alone || n.spaced && numbers.timed
	}
	return numbers.alone && (numbers.timed || n.spaced)
}

// A test function's name is an identifier. Sub-benchmarks and GOMAXPROCS may follow.
var goName = regexp.MustCompile(`^[\pL\d_]+(?:/|-\d+$|$)`)

// findName returns the last padded name in a line, or else the first name.
func findName(line []byte) (name foundName, found bool) {
	for offset := 0; ; {
		i := bytes.Index(line[offset:], []byte(namePrefix))
		if i < 0 || isComment(line[:offset+i]) {
			return name, found
		}
		start := offset + i
		word, rest := cutField(line[start:])
		offset = start + len(word)
		// Printed text may run into the name, and have a name in it too.
		if last := 1 + lastIndex(word[1:], namePrefix); last > 0 && !goName.Match(word) &&
			goName.Match(word[last:]) {
			start, word = start+last, word[last:]
		}
		if next, _ := utf8.DecodeRune(word[len(namePrefix):]); unicode.IsLower(next) || next == ':' {
			continue // "Benchmarking"
		}
		gap := line[offset : len(line)-len(bytes.TrimLeft(line[offset:], " \t"))]
		padded := bytes.Contains(gap, []byte(" \t"))
		if padded || !found {
			name = foundName{
				text: word, rest: rest, first: start == 0, afterAnother: name.padded,
				padded: padded, spaced: len(gap) > 1 || string(gap) == "\t",
			}
			found = true
		}
	}
}

func isComment(head []byte) bool {
	head = bytes.TrimSpace(head)
	return string(head) == "#" || string(head) == "//"
}

type foundNumbers struct {
	text   []byte // the iterations, then values with their units; nil if the line does not end so
	unit   []byte // the first
	timed  bool
	tabbed bool // a tab follows the iterations
	alone  bool // nothing is before them
}

// findNumbers reads from the end of a line, since anything may have been printed at its start.
func findNumbers(line []byte) (found foundNumbers) {
	line = bytes.TrimSpace(line)
	head := line
	for len(head) > 0 && (!found.timed || !isDigit(head[len(head)-1])) {
		beforeUnit, unit := cutLastField(head)
		beforeValue, value := cutLastField(beforeUnit)
		if isNumber(unit) || !isNumber(value) {
			break
		}
		head, found.unit = beforeValue, unit
		found.timed = found.timed || string(unit) == record.TimeUnit
	}
	start := len(trimEnd(head, isDigit))
	if found.unit == nil || start == len(head) {
		return foundNumbers{}
	}
	gap := line[len(head):]
	found.text, found.alone, found.tabbed = line[start:], start == 0, gap[0] == '\t'
	if !found.alone && !found.tabbed && !bytes.HasPrefix(gap, []byte("  ")) {
		return foundNumbers{} // "1 234 ns/op" is not one iteration
	}
	// Printed digits may have run into the count, of which only zero matters.
	const countDigits = 10
	found.text = found.text[max(0, len(head)-start-countDigits):]
	return found
}

// lastIndex is quick where there is none, as on nearly every line.
func lastIndex(text []byte, wanted string) int {
	if !bytes.Contains(text, []byte(wanted)) {
		return -1
	}
	return bytes.LastIndex(text, []byte(wanted))
}

// trimEnd is bytes.TrimRight without its table, which is built anew for each call.
func trimEnd(text []byte, drop func(byte) bool) []byte {
	for len(text) > 0 && drop(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isGap(c byte) bool { return c == ' ' || c == '\t' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(field []byte) bool {
	// The test of the first byte spares each unit an error.
	if len(field) == 0 || !isDigit(field[0]) && bytes.IndexByte([]byte("+-.NI"), field[0]) < 0 {
		return false
	}
	if len(trimEnd(field, isDigit)) == 0 {
		return true
	}
	_, err := strconv.ParseFloat(string(field), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

// cutField parts a line's first word from the rest.
func cutField(text []byte) (first, rest []byte) {
	gap := slices.IndexFunc(text, isGap)
	if gap < 0 {
		return text, nil
	}
	return text[:gap], bytes.TrimSpace(text[gap:])
}

// cutLastField parts a line's last word from the rest.
func cutLastField(text []byte) (rest, last []byte) {
	rest = trimEnd(text, func(c byte) bool { return !isGap(c) })
	return trimEnd(rest, isGap), text[len(rest):]
}
