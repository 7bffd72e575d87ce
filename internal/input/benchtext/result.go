package benchtext

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const (
	namePrefix   = "Benchmark"
	maxCleanLine = 60 << 10 // benchfmt stops for good at 64 KiB
)

// started is a benchmark whose name has been printed. Without -v, testing prints
// the name first, and the numbers after anything that the benchmark prints.
type started struct {
	name []byte
	line int
	// running says that what is printed now is the benchmark's own.
	running bool
	// awaited says that numbers must follow. Otherwise they still may.
	awaited bool
	damaged bool // what followed the name looked like numbers
}

// readResult takes a line that holds a benchmark's name, its numbers or both.
func (p *parser) readResult(text []byte) bool {
	name, found := findName(text)
	if !found {
		return p.readLateNumbers(text)
	}
	numbers := findNumbers(name.rest)
	switch {
	case p.started.running && !name.spaced && !numbers.timed && len(name.rest) > 0:
		return p.readLateNumbers(text)
	case numbers.text != nil && name.goesWith(numbers):
		p.start(name)
		p.passResult(name.text, numbers)
	case name.padded:
		p.start(name)
		p.started.running, p.started.awaited = true, true
		p.started.damaged = len(name.rest) > 0 && isDigit(name.rest[0])
		if len(name.rest) > 0 {
			p.readOther(name.rest, false)
		}
	case p.started.awaited || !name.first:
		return p.readLateNumbers(text)
	case len(name.rest) > 0 && isDigit(name.rest[0]) && (p.line.Unfinished || bytes.Contains(name.rest, []byte("/op"))):
		p.line.Text = text
		p.leaveOut(errors.New("the line is cut off or damaged"))
	case len(name.rest) == 0 || name.spaced: // from -v, or from a log that has lost its tabs
		p.start(name)
		p.started.running, p.started.awaited = true, p.line.Unfinished
		p.announced = string(name.text)
	default:
		return false
	}
	return true
}

// hasDueResult reports whether a line holds the result of the benchmark that -v has announced.
func (p *parser) hasDueResult(text []byte) bool {
	name, _ := findName(text)
	return name.padded && p.announced != "" && bytes.HasPrefix(name.text, []byte(p.announced))
}

// readLateNumbers takes numbers that a benchmark's printing has parted from its name.
func (p *parser) readLateNumbers(text []byte) bool {
	numbers := findNumbers(text)
	if p.started.name == nil {
		if numbers.timed && numbers.tabbed && !bytes.Contains(text, []byte(namePrefix)) {
			p.problems.add(p.line.Number, "a result has no name, or a benchmark printed a line just like one")
		}
		return false
	}
	if numbers.text == nil || !numbers.timed && (!numbers.tabbed || !p.started.awaited) {
		return false
	}
	p.passResult(p.started.name, numbers)
	return true
}

func (p *parser) start(name foundName) {
	p.abandon()
	if name.afterAnother {
		p.problems.add(p.line.Number, fmt.Sprintf("the result before %.100s is cut off", name.text))
	}
	p.started = started{name: append(p.started.name[:0], name.text...), line: p.line.Number}
	p.lastLog = ""
}

// abandon gives up on the numbers of the benchmark that has started.
func (p *parser) abandon() {
	switch s := p.started; {
	case s.awaited && s.damaged:
		p.problems.add(s.line, fmt.Sprintf("%.100s is left out: the line is cut off or damaged", s.name))
	case s.awaited:
		p.problems.add(s.line, fmt.Sprintf("%.100s is cut off before its result", s.name))
	}
	p.started = started{}
}

func (p *parser) passResult(name []byte, numbers foundNumbers) {
	p.line.Text = slices.Concat(name, []byte(" \t"), numbers.text)
	p.started.running, p.started.awaited = false, false
	// Numbers without a time may be the benchmark's own, with the true ones still to come.
	if numbers.timed {
		p.started.name = nil
	}
	if len(p.line.Text) > maxCleanLine {
		p.leaveOut(errors.New("the line is longer than 60 KiB"))
		return
	}
	p.pass(p.line.Text)
}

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
		if last := bytes.LastIndex(word, []byte(namePrefix)); last > 0 && !goName.Match(word) &&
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
	start := len(bytes.TrimRight(head, "0123456789"))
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

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(field []byte) bool {
	// The test of the first byte spares each unit an error.
	if len(field) == 0 || !isDigit(field[0]) && bytes.IndexByte([]byte("+-.NI"), field[0]) < 0 {
		return false
	}
	_, err := strconv.ParseFloat(string(field), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

// cutField parts a line's first word from the rest.
func cutField(text []byte) (first, rest []byte) {
	gap := bytes.IndexAny(text, " \t")
	if gap < 0 {
		return text, nil
	}
	return text[:gap], bytes.TrimSpace(text[gap:])
}

// cutLastField parts a line's last word from the rest.
func cutLastField(text []byte) (rest, last []byte) {
	start := len(text)
	for start > 0 && text[start-1] != ' ' && text[start-1] != '\t' {
		start--
	}
	return bytes.TrimRight(text[:start], " \t"), text[start:]
}
