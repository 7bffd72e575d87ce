package benchtext

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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
	p.started = started{name: slices.Clone(name.text), line: p.line.Number}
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
	p.joined = append(append(append(p.joined[:0], name...), " \t"...), numbers.text...)
	p.line.Text = p.joined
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
