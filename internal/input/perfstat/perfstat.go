// Package perfstat reads saved `perf stat` output: text in any locale, -x and -j.
package perfstat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

const maxEvents = 4096 // in one reading

var (
	heading    = regexp.MustCompile(`^\s*Performance counter stats for (?:'(.*)'|(.*?))(?: \((\d+) runs\))?:\s*$`)
	timeLine   = regexp.MustCompile(`^\s*(` + decimal + `)(?: \+- \S+)? seconds (time elapsed|user|sys)`)
	eventOnPMU = regexp.MustCompile(`^(\w+)/(.*)/(\w*)$`)
	// A line that starts like a count and is not read must not pass in silence.
	countLike = regexp.MustCompile(`^\s*(\d|<not |\{)`)
)

type parser struct {
	runs  []*topdown.Run
	run   *topdown.Run
	forms map[string]separatedForm
	group string
	// shares collects perf's own metrics, to be averaged over intervals.
	shares map[*topdown.Reading]map[[2]string][]float64
	cores  map[string]*topdown.Reading
	unread int
}

// Read returns each run in the input, analysed.
func Read(r io.Reader) ([]*topdown.Run, error) {
	in, err := input.Decode(r)
	if err != nil {
		return nil, err
	}
	p := &parser{forms: map[string]separatedForm{}, shares: map[*topdown.Reading]map[[2]string][]float64{}}
	p.startRun("")
	if err := p.readLines(input.NewLines(in)); err != nil {
		return nil, err
	}
	p.averageShares()
	p.runs = slices.DeleteFunc(p.runs, func(run *topdown.Run) bool { return len(run.Counts)+len(run.Given) == 0 })
	if len(p.runs) == 0 {
		return nil, errors.New("no counts: want the output of `perf stat`, as text, -x or -j, and without --metric-only")
	}
	for _, run := range p.runs {
		finish(run)
	}
	return p.runs, nil
}

func (p *parser) readLines(lines *input.Lines) error {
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

func (p *parser) startRun(command string) {
	p.run = &topdown.Run{Command: command, Detailed: true}
	p.group = ""
	p.cores = map[string]*topdown.Reading{}
	p.unread = 0
	p.runs = append(p.runs, p.run)
}

func (p *parser) line(text string, number int) error {
	if m := heading.FindStringSubmatch(text); m != nil {
		p.startRun(m[1] + m[2])
		p.run.Repeats, _ = strconv.Atoi(m[3])
		return nil
	}
	if strings.HasPrefix(text, "# started on") {
		p.startRun("")
	}
	if m := timeLine.FindStringSubmatch(text); m != nil {
		if seconds, ok := parseDecimal(m[1]); ok {
			u := &p.run.Usage
			*map[string]**float64{"time elapsed": &u.Elapsed, "user": &u.User, "sys": &u.System}[m[2]] = &seconds
		}
		return nil
	}
	p.group = cmp.Or(first(metricGroup, text), p.group)
	r, understood := p.split(text)
	if !understood && countLike.MatchString(text) {
		const mostNamed = 5
		if p.unread++; p.unread <= mostNamed {
			p.run.Notes = append(p.run.Notes,
				fmt.Sprintf("Line %d is cut off or was not understood: %.80s", number, strings.TrimSpace(text)))
		}
	}
	return p.add(r)
}

func (p *parser) split(text string) (r row, understood bool) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return jsonRow(text)
	}
	if r = textRow(text); r != (row{}) {
		return r, true
	}
	separator := first(separated, text)
	for _, candidate := range []string{";", "|", "\t"} {
		if strings.Count(text, candidate) >= 3 {
			separator = candidate
		}
	}
	if separator == "" {
		return r, strings.Contains(text, "#")
	}
	if _, built := p.forms[separator]; !built {
		p.forms[separator] = newSeparatedForm(separator)
	}
	r = p.forms[separator].row(text)
	// A row may hold nothing but one of perf's other metrics.
	return r, r != (row{}) || strings.Contains(text, strings.Repeat(separator, 3))
}

// readings returns where a row counts: the run, and its interval and its core.
func (p *parser) readings(r row) []*topdown.Reading {
	run := p.run
	readings := []*topdown.Reading{&run.Reading}
	last := len(run.Intervals) - 1
	if end, timed := parseDecimal(r.time); timed && (last < 0 || end != run.Intervals[last].End) {
		if last >= 0 && end < run.Intervals[last].End {
			p.startRun("")
			return p.readings(r)
		}
		run.Intervals = append(run.Intervals, &topdown.Reading{End: end, Seconds: end - run.Seconds})
		run.Seconds = end
	}
	if len(run.Intervals) > 0 {
		readings = append(readings, run.Intervals[len(run.Intervals)-1])
	}
	if r.core != "" {
		if p.cores[r.core] == nil {
			p.cores[r.core] = &topdown.Reading{Label: r.core}
			run.Cores = append(run.Cores, p.cores[r.core])
		}
		readings = append(readings, p.cores[r.core])
	}
	return readings
}

func (p *parser) add(r row) error {
	if r.event == "" && r.metric == "" {
		return nil
	}
	count := countOf(r)
	if r.event != "" {
		// perf repeats an event for each metric that needs it; only intervals and cores add up.
		readings := p.readings(r)
		if own := readings[len(readings)-1]; r.core != "" && r.time != "" || indexOf(own, count) < 0 {
			for _, reading := range readings {
				if len(reading.Counts) == maxEvents {
					return fmt.Errorf("more than the limit of %d events", maxEvents)
				}
				accumulate(reading, count)
			}
		} else if i := indexOf(own, count); own.Counts[i].Value == nil && len(readings) == 1 {
			own.Counts[i] = count
		}
	}
	if percent, ok := parseDecimal(r.percent); ok && r.metric != "" {
		key := [2]string{cmp.Or(p.group, strings.Split(count.Scope, ":")[0]), strings.TrimPrefix(r.metric, "tma_")}
		if r.event != "" && p.group == "" {
			p.group = key[0]
		}
		for _, reading := range p.readings(r) {
			if p.shares[reading] == nil {
				p.shares[reading] = map[[2]string][]float64{}
			}
			p.shares[reading][key] = append(p.shares[reading][key], percent)
		}
	}
	return nil
}

func countOf(r row) topdown.Count {
	c := topdown.Count{Unit: r.unit, Counted: 1}
	name, modifiers := r.event, ""
	if m := eventOnPMU.FindStringSubmatch(name); m != nil {
		if name, modifiers = m[2], m[3]; m[1] != "cpu" {
			c.Scope = m[1]
		}
	}
	if base, suffix, found := strings.Cut(name, ":"); found && strings.Trim(suffix, "ukhHGDpPSWeI") == "" {
		name, modifiers = base, suffix
	}
	if c.Event = topdown.Event(strings.ToLower(name)); modifiers != "" {
		c.Scope += ":" + modifiers
	}
	if percent, ok := parseDecimal(r.counted); ok {
		c.Counted = percent / 100
	}
	if percent, ok := parseDecimal(r.deviation); ok {
		c.Deviation = percent / 100
	}
	if value, ok := parseCount(r.count); ok {
		c.Value = &value
	} else {
		c.Missing, c.Counted = strings.Trim(r.count, "<>"), 0
	}
	// Recent perf prints its clocks in nanoseconds, without a unit.
	if isClock := c.Event == topdown.TaskClock ||
		c.Event == "cpu-clock"; isClock && c.Value != nil && (c.Unit == "" || c.Unit == "ns") {
		c.Value, c.Unit = new(*c.Value/1e6), "msec"
	}
	return c
}

func indexOf(reading *topdown.Reading, c topdown.Count) int {
	return slices.IndexFunc(reading.Counts,
		func(other topdown.Count) bool { return other.Scope == c.Scope && other.Event == c.Event })
}

// accumulate keeps the least share counted, so that a total with a gap shows it.
func accumulate(reading *topdown.Reading, c topdown.Count) {
	i := indexOf(reading, c)
	if i < 0 {
		reading.Counts = append(reading.Counts, c)
		return
	}
	total := &reading.Counts[i]
	if total.Counted = min(total.Counted, c.Counted); c.Value != nil {
		total.Value, total.Missing = new(*cmp.Or(total.Value, new(0.0))+*c.Value), ""
	}
}

func (p *parser) averageShares() {
	for reading, byKey := range p.shares {
		reading.Given = map[string]map[string]float64{}
		for key, values := range byKey {
			if reading.Given[key[0]] == nil {
				reading.Given[key[0]] = map[string]float64{}
			}
			for _, v := range values {
				reading.Given[key[0]][key[1]] += v / float64(len(values))
			}
		}
	}
}

func finish(run *topdown.Run) {
	if len(run.Intervals) > 0 && run.Usage.Elapsed == nil {
		run.Usage.Elapsed = new(run.Seconds)
	}
	run.Analyse(topdown.Pipeline{})
	for _, scope := range slices.Sorted(maps.Keys(run.Given)) {
		_, partial := run.Given[scope]["bad_speculation"]
		if partial && !slices.ContainsFunc(run.TopDown, func(s topdown.Shares) bool { return s.Scope == scope }) {
			run.Notes = append(run.Notes,
				fmt.Sprintf("The top-down metrics of %s are incomplete in the file, so they are left out.",
					cmp.Or(scope, "the CPU")))
		}
	}
	if slices.ContainsFunc(run.Counts, func(c topdown.Count) bool { return c.Scope == "cpu_atom" && c.Counted < 1 }) {
		run.Notes = append(run.Notes,
			"perf scales each kind of core's counts as if the whole run had been on it: their ratios hold, but do not add them up.")
	}
}
