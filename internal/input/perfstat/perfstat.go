// Package perfstat reads saved `perf stat` output: text in any locale, -x and -j, as counts or as a table of metrics.
//
// Each line becomes a row, whatever its form. The rows of one invocation of perf are a
// block, which has one run, or one for each cgroup, since cgroups may overlap.
package perfstat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

const headingStart = "Performance counter stats for "

var (
	heading  = regexp.MustCompile(headingStart + `(?:'(.*)'|(.*?))(?: \((\d+) runs\))?:\s*$`)
	timeLine = regexp.MustCompile(`^\s*(` + decimal + `)(?: \+- \S+)? seconds (time elapsed|user|sys)`)
	// --table lists the runs, of which the mean follows.
	oneRunsTime = regexp.MustCompile(`^\s*` + decimal + ` \([-+]` + decimal + `\) #*\s*$`)
	// A line that looks like a count and is not read must not pass in silence.
	countLike = regexp.MustCompile(`^\s*(\d|\{)|<not |^\s*\S.*\s\s\d[\d.,]*\s\s+[a-z]`)
)

type parser struct {
	all   []*building
	forms map[string]separatedForm

	// Of the current block:
	byCgroup map[string]*building // "" is for rows without one, and for notes
	current  *building            // of the last event
	table    *table
	unread   int
}

// Read returns each run in the input, analysed.
func Read(r io.Reader) (runs []*topdown.Run, err error) {
	in, err := input.Decode(r)
	if err != nil {
		return nil, err
	}
	p := &parser{forms: map[string]separatedForm{}}
	p.startBlock("", 0)
	if err := p.readLines(input.NewUnprefixed(input.NewLines(in), findHeading)); err != nil {
		return nil, err
	}
	var homeless []string // the notes of runs without counts
	for _, b := range p.all {
		b.finish()
		if len(b.Counts)+len(b.Given) == 0 {
			homeless = append(homeless, b.Notes...)
		} else {
			runs = append(runs, b.Run)
		}
	}
	if len(runs) == 0 {
		return nil, errors.New("no counts: want the output of `perf stat`, as text, -x or -j")
	}
	last := runs[len(runs)-1]
	last.Notes = append(last.Notes, homeless...)
	return runs, nil
}

// findHeading is the anchor for a log's prefix. perf puts one space before it.
func findHeading(line []byte) int {
	start := bytes.Index(line, []byte(headingStart))
	if start > 1 && line[start-1] == ' ' {
		return start - 1
	}
	return min(start, 0)
}

func (p *parser) readLines(lines *input.Unprefixed) error {
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := p.line(string(line.Text), line.Number); err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
	}
}

func (p *parser) startBlock(command string, repeats int) {
	if p.current != nil && len(p.byCgroup) == 1 && len(p.current.Counts)+len(p.current.shares) == 0 {
		p.all = p.all[:len(p.all)-1] // what came before it was the command's own output
	}
	p.current = newBuilding(command, repeats)
	p.byCgroup, p.table, p.unread = map[string]*building{"": p.current}, nil, 0
	p.all = append(p.all, p.current)
}

func (p *parser) line(text string, number int) error {
	if m := heading.FindStringSubmatch(text); m != nil {
		repeats, _ := strconv.Atoi(m[3])
		p.startBlock(cmp.Or(programOf(m[1]), m[2]), repeats)
		return nil
	}
	if oneRunsTime.MatchString(text) {
		return nil
	}
	if strings.HasPrefix(text, "# started on") {
		p.startBlock("", 0)
	}
	if m := timeLine.FindStringSubmatch(text); m != nil {
		p.addTime(m[2], m[1])
		return nil
	}
	if isTables, err := p.readTable(text); isTables {
		return err
	}
	if group := first(metricGroup, text); group != "" {
		p.current.group, p.current.last = group, nil
	}
	r, understood := p.split(text)
	if !understood && countLike.MatchString(text) {
		p.noteUnread(number)
	}
	if r.event != "" && p.runOf(r.cgroup).endsBefore(r) {
		p.startBlock("", 0)
	}
	if r.event != "" || r.cgroup != "" {
		p.current = p.runOf(r.cgroup)
	}
	return p.current.add(r)
}

// programOf leaves a command's arguments out, since they may hold a secret.
func programOf(counted string) string {
	if counted == "system wide" || strings.HasPrefix(counted, "CPU(s) ") {
		return counted
	}
	return redact.Program(counted)
}

// readTable reports whether the line is a table's heading or one of its rows.
func (p *parser) readTable(text string) (bool, error) {
	r, isRow := jsonTableRow(text)
	if !isRow && p.table != nil {
		r, isRow = p.table.row(text)
	}
	if !isRow {
		t := tableOf(text)
		if t != nil {
			p.table = t
		}
		return t != nil, nil
	}
	if t := p.table; p.current.tableEndsBefore(r) {
		p.startBlock("", 0)
		p.table = t
	}
	return true, p.current.addTableRow(r)
}

func (p *parser) runOf(cgroup string) *building {
	if p.byCgroup[cgroup] == nil {
		whole := p.byCgroup[""]
		p.byCgroup[cgroup] = newBuilding(strings.TrimPrefix(whole.Command+", cgroup "+cgroup, ", "), whole.Repeats)
		p.all = append(p.all, p.byCgroup[cgroup])
	}
	return p.byCgroup[cgroup]
}

func (p *parser) addTime(kind, text string) {
	seconds, ok := parseDecimal(text)
	switch whole := &p.byCgroup[""].Usage; {
	case !ok:
	case kind == "user":
		whole.User = &seconds
	case kind == "sys":
		whole.System = &seconds
	default:
		for _, b := range p.byCgroup {
			b.Usage.Elapsed = &seconds
		}
	}
}

func (p *parser) noteUnread(number int) {
	const mostNamed = 5
	p.current.last = nil
	p.unread++
	switch whole := p.byCgroup[""]; {
	case p.unread <= mostNamed:
		whole.notef("Line %d is cut off or was not understood.", number)
	case p.unread == mostNamed+1:
		whole.notef("So are more lines, from line %d on.", number)
	}
}

func (p *parser) split(text string) (r row, understood bool) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return jsonRow(text)
	}
	if r = textRow(text); r.event != "" {
		return r, true
	}
	separator := cmp.Or(first(separated, text), first(afterThread, text))
	for _, candidate := range []string{";", "|", "\t"} {
		if strings.Count(text, candidate) >= 3 {
			separator = candidate
		}
	}
	if separator == "" || r.metric != "" {
		return r, isContinuation.MatchString(text)
	}
	if _, built := p.forms[separator]; !built {
		p.forms[separator] = newSeparatedForm(separator)
	}
	r = p.forms[separator].row(text)
	// A row may hold nothing but one of perf's other metrics.
	return r, r.event != "" || strings.Contains(text, strings.Repeat(separator, 3))
}
