package benchtext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

const maxProblems = 20

type parser struct {
	File
	lines plainLines
	line  input.Line   // the one that is being read
	clean bytes.Buffer // what benchfmt has not yet taken of it
	err   error        // why there are no more lines

	orphan    input.Line // a name whose numbers have not come yet
	labelKeys map[string]bool

	context  *Context // nil when the configuration may have changed
	contexts map[Context]*Context
	series   map[seriesKey]*Series
	run      *Run // nil between runs

	named   map[string]bool // problems
	unnamed int
}

// Parse reads decoded text.
func Parse(r io.Reader) (*File, error) {
	p := &parser{
		File:  File{Better: map[string]record.Direction{}, Surveys: map[*Series]*record.Survey{}},
		lines: plainLines{source: input.NewLines(r), partial: map[string][]byte{}},

		labelKeys: map[string]bool{}, contexts: map[Context]*Context{}, series: map[seriesKey]*Series{},
		named: map[string]bool{},
	}
	for reader := benchfmt.NewReader(p, ""); reader.Scan(); {
		switch found := reader.Result().(type) {
		case *benchfmt.Result:
			if err := p.addResult(found); err != nil {
				p.leaveOut(err)
			}
		case *benchfmt.SyntaxError:
			if isResult(p.line.Text) {
				p.leaveOut(fmt.Errorf("the line is cut off or damaged (%s)", found.Msg))
			}
		}
	}
	if !errors.Is(p.err, io.EOF) {
		return nil, p.err
	}
	p.dropOrphan()
	if p.unnamed > 0 {
		p.Problems = append(p.Problems, fmt.Sprintf("and %d more lines with failures or damage", p.unnamed))
	}
	return &p.File, nil
}

// Read gives benchfmt the next clean line.
func (p *parser) Read(buffer []byte) (int, error) {
	for p.clean.Len() == 0 {
		p.line, p.err = p.lines.next()
		if p.err == nil {
			p.err = p.cleanLine()
		}
		if p.err != nil {
			return 0, p.err
		}
	}
	return p.clean.Read(buffer)
}

// addDirection reads a Unit line. benchfmt would keep one line for "MB/req" and "B/req" together.
func (p *parser) addDirection(line string) {
	fields := strings.Fields(line)
	for _, better := range []record.Direction{record.Higher, record.Lower} {
		if slices.Contains(fields[2:], "better="+string(better)) {
			p.Better[fields[1]] = better
		}
	}
}

// problem names each distinct one once.
func (p *parser) problem(line input.Line, message string) {
	switch {
	case p.named[message]:
	case len(p.Problems) == maxProblems:
		p.unnamed++
	default:
		p.named[message] = true
		p.Problems = append(p.Problems, fmt.Sprintf("line %d: %.200s", line.Number, message))
	}
}

// leaveOut names the result on the current line as a problem.
func (p *parser) leaveOut(why error) {
	name, _ := cutField(p.line.Text)
	p.problem(p.line, fmt.Sprintf("%.100s is left out: %v", name, why))
}
