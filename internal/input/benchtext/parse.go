package benchtext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

type parser struct {
	File
	lines  plainLines
	line   input.Line   // the one that is being read
	clean  bytes.Buffer // what benchfmt has not yet taken of it
	joined []byte       // the last result, with its name
	err    error        // why there are no more lines

	// copyTo, unless nil, gets the clean text of a single process, in which no label is configuration.
	copyTo *bytes.Buffer

	started   started
	header    header
	block     block
	blocks    blocks
	labels    labels
	announced string // the last name on a line of its own
	lastLog   string // of b.Log or b.Skip
	failures  []remark

	context  *Context // nil when the configuration may have changed
	contexts map[Context]*Context
	series   map[seriesKey]*Series
	run      *Run // nil between runs
	gaps     map[Gap]bool
	digest   hash.Hash64

	problems, notes remarks
}

// Parse reads decoded text.
func Parse(r io.Reader) (*File, error) { return parse(r, nil) }

// ParseProcess reads the output of one test binary. It also returns that as
// text without anything that the benchmarks printed, which can be joined to more.
func ParseProcess(r io.Reader) (*File, []byte, error) {
	var clean bytes.Buffer
	file, err := parse(r, &clean)
	return file, clean.Bytes(), err
}

func parse(r io.Reader, copyTo *bytes.Buffer) (*File, error) {
	source := input.NewUnprefixed(input.NewLines(r), findGOARCH)
	p := &parser{
		File: File{
			Better: map[string]record.Direction{}, Exact: map[string]bool{},
			Surveys: map[*Series]*record.Survey{}, Plain: map[*Series]string{},
		},
		lines:    plainLines{source: source, partial: map[string][]byte{}},
		copyTo:   copyTo,
		blocks:   blocks{seen: map[uint64]bool{}, anonymous: map[*Series]*sightings{}},
		labels:   labels{byKey: map[string]*label{}, of: map[*Context][]setting{}},
		contexts: map[Context]*Context{}, series: map[seriesKey]*Series{}, gaps: map[Gap]bool{}, digest: fnv.New64a(),
	}
	p.newBlock()
	reader := benchfmt.NewReader(p, "")
	for reader.Scan() {
		switch found := reader.Result().(type) {
		case *benchfmt.Result:
			if err := p.addResult(found); err != nil {
				p.leaveOut(err)
			}
		case *benchfmt.SyntaxError:
			p.leaveOut(fmt.Errorf("the line is cut off or damaged (%s)", found.Msg))
		}
	}
	if !errors.Is(p.err, io.EOF) {
		return nil, cmp.Or(p.err, reader.Err())
	}
	p.finish()
	return &p.File, nil
}

func (p *parser) finish() {
	unclosed := p.block.open || p.header.goos != ""
	cutInBlock := unclosed && (p.block.headed || p.block.first == "")
	p.endBlock()
	p.MayLackSome = p.MayLackSome || cutInBlock || len(p.problems.first) > 0
	p.dropPrintedLabels()
	p.Problems, p.Notes = p.problems.list("with failures or damage"), p.notes.list("like these")
	if unclosed {
		p.Problems = append(p.Problems, "the output ends without PASS or ok, so it may be cut off")
	}
	p.Digest, p.Blocks = p.digest.Sum64(), p.blocks.seen
}

// Read gives benchfmt the next clean line.
func (p *parser) Read(buffer []byte) (int, error) {
	const maxCopy = 64 << 20
	for p.clean.Len() == 0 {
		p.line, p.err = p.lines.next()
		if p.err == nil {
			p.err = p.cleanLine()
		}
		if p.copyTo != nil && p.copyTo.Len() > maxCopy {
			p.err = errors.New("more than the limit of 64 MiB of results")
		}
		if p.err != nil {
			return 0, p.err
		}
	}
	return p.clean.Read(buffer)
}

// pass hands a line to benchfmt.
func (p *parser) pass(text []byte) {
	p.clean.Write(text)
	p.clean.WriteByte('\n')
}

// keep adds a line to the clean copy.
func (p *parser) keep(text []byte) {
	if p.copyTo != nil {
		p.copyTo.Write(text)
		p.copyTo.WriteByte('\n')
	}
}

// addUnitFacts reads a Unit line. benchfmt would keep one line for "MB/req" and "B/req" together.
func (p *parser) addUnitFacts(line []byte) {
	fields := strings.Fields(string(line))
	for _, better := range []record.Direction{record.Higher, record.Lower} {
		if slices.Contains(fields[2:], "better="+string(better)) && len(p.Better) < maxDirections {
			p.Better[fields[1]] = better
		}
	}
	if slices.Contains(fields[2:], "assume=exact") && len(p.Exact) < maxDirections {
		p.Exact[fields[1]] = true
	}
	if p.Exact[fields[1]] || p.Better[fields[1]] != "" {
		p.keep(line)
	}
}

// addGap names a benchmark of the current package.
func (p *parser) addGap(name, reason string, failed bool) {
	gap := Gap{p.header.pkg, name, fmt.Sprintf("%.200s", redact.Text(reason)), failed}
	if !p.gaps[gap] && len(p.Gaps) < maxGaps {
		p.gaps[gap], p.Gaps = true, append(p.Gaps, gap)
	}
}

// leaveOut names the result on the current line as a problem.
func (p *parser) leaveOut(why error) {
	name, _ := cutField(p.line.Text)
	p.problems.add(p.line.Number, fmt.Sprintf("%.100s is left out: %v", name, why))
}
