package benchtext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const (
	maxProblems = 20
	maxLabels   = 32
)

var (
	configLine = regexp.MustCompile(`^([a-z][^\sA-Z:]*):(?:\s+(.*))?$`)
	failure    = regexp.MustCompile(`^(--- FAIL|FAIL\b|panic: |fatal error: |signal: |SIG[A-Z]+: |exit status [1-9])`)
	// What is left of a result when the benchmark printed after its name.
	resultTail = regexp.MustCompile(`^\d+\s+[\d.]+ \S+/\S`)
)

type parser struct {
	File
	results resultReader

	config   map[string]string
	context  *Context // nil when config has changed
	contexts map[Context]*Context
	run      *Run
	ended    bool // the run has had its last line
	series   map[seriesKey]*Series

	orphan  line // a name whose numbers have not come yet
	named   map[string]bool
	unnamed int
}

// Parse reads decoded text.
func Parse(r io.Reader) (*File, error) {
	p := &parser{
		File: File{Better: map[string]string{}, Surveys: map[*Series]*record.Survey{}}, results: newResultReader(),
		config: map[string]string{}, contexts: map[Context]*Context{}, series: map[seriesKey]*Series{}, named: map[string]bool{},
	}
	if err := eachLine(r, p.parseLine); err != nil {
		return nil, err
	}
	p.dropOrphan()
	if p.unnamed > 0 {
		p.Problems = append(p.Problems, fmt.Sprintf("and %d more lines with failures or damage", p.unnamed))
	}
	return &p.File, nil
}

func (p *parser) parseLine(l line) error {
	// Indented results come from pasted text; indented keys are test logs.
	indented := len(l.text) > 0 && (l.text[0] == ' ' || l.text[0] == '\t')
	l.text = bytes.TrimSpace(l.text)
	switch text := l.text; {
	case len(text) == 0:
	case isResult(text):
		p.dropOrphan()
		p.result(l)
	case bytes.HasPrefix(text, []byte(record.Prefix)):
		return p.facts(l)
	case bytes.HasPrefix(text, []byte("Unit ")):
		p.unit(strings.Fields(string(text)))
	case string(text) == "PASS" || bytes.HasPrefix(text, []byte("ok ")) || bytes.HasPrefix(text, []byte("ok\t")):
		p.dropOrphan()
		p.Unclosed = false
	case p.orphan.text != nil && resultTail.Match(text):
		l.text, p.orphan = slices.Concat(p.orphan.text, []byte(" "), text), line{}
		p.result(l)
	case failure.Match(text):
		p.problem(l, string(text))
		p.Unclosed = false
	case IsTestEvent(text) || l.unfinished && text[0] == '{':
		p.problem(l, "a line of JSON is cut off or damaged")
	case !indented && p.orphan.text == nil:
		if match := configLine.FindSubmatch(text); match != nil {
			p.configure(string(match[1]), string(match[2]))
		}
	}
	return nil
}

// problem names each distinct one once.
func (p *parser) problem(l line, message string) {
	switch {
	case p.named[message]:
	case len(p.Problems) == maxProblems:
		p.unnamed++
	default:
		p.named[message] = true
		p.Problems = append(p.Problems, fmt.Sprintf("line %d: %.200s", l.number, message))
	}
}

func (p *parser) dropOrphan() {
	if p.orphan.text != nil {
		p.problem(p.orphan, fmt.Sprintf("%s is cut off before its result", p.orphan.text))
		p.orphan = line{}
	}
}

func (p *parser) unit(fields []string) {
	for _, field := range fields[min(2, len(fields)):] {
		if field == "better=higher" || field == "better=lower" {
			p.Better[fields[1]] = strings.TrimPrefix(field, "better=")
		}
	}
}

func (p *parser) configure(key, value string) {
	_, known := p.config[key]
	switch {
	case value == "":
		delete(p.config, key)
	case known || len(p.config) < maxLabels || key == "pkg" || key == "cpu" || key == "goos" || key == "goarch":
		p.config[key] = strings.Clone(value[:min(len(value), 256)])
	}
	// Each `go test` starts with goos, and one that names no CPU must not inherit the last one's.
	if key == "goos" && known {
		delete(p.config, "cpu")
	}
	p.context = nil
}

func (p *parser) currentContext() *Context {
	if p.context != nil {
		return p.context
	}
	c := Context{Package: p.config["pkg"], CPU: p.config["cpu"], Platform: strings.Trim(p.config["goos"]+"/"+p.config["goarch"], "/")}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(p.config)) {
		if key != "pkg" && key != "cpu" && key != "goos" && key != "goarch" {
			labels = append(labels, key+"="+p.config[key])
		}
	}
	c.Labels = strings.Join(labels, " ")
	if p.contexts[c] == nil {
		p.contexts[c] = &c
	}
	p.context = p.contexts[c]
	return p.context
}

// currentRun returns the open run, or starts one.
func (p *parser) currentRun(fresh bool) *Run {
	if fresh || p.run == nil || p.ended {
		p.run, p.ended = &Run{}, false
		p.Runs = append(p.Runs, p.run)
	}
	return p.run
}

func (p *parser) facts(l line) error {
	data := l.text[len(record.Prefix):]
	if !bytes.HasPrefix(data, []byte("{")) && !l.unfinished {
		return nil // somebody's comment
	}
	var facts record.Line
	whole := json.Unmarshal(data, &facts) == nil
	switch {
	case facts.Version > record.Version:
		return fmt.Errorf("the text has format version %d, and this Ridgeline reads up to %d: upgrade it", facts.Version, record.Version)
	case !whole || facts.Version < 1:
		p.problem(l, "a line of host facts is cut off or damaged")
		return nil
	}
	if facts.Survey != nil {
		p.survey(l, facts.Survey)
		return nil
	}
	run := p.currentRun(facts.Run != nil)
	run.Facts = append(run.Facts, facts)
	if facts.End != nil {
		p.ended, p.Unclosed = true, false
	}
	return nil
}

// survey attaches a survey's findings to the results before it.
func (p *parser) survey(l line, survey *record.Survey) {
	if s := p.series[seriesKey{context: p.currentContext(), name: survey.Benchmark}]; s != nil {
		p.Surveys[s] = survey
	} else {
		p.problem(l, "the survey of "+survey.Benchmark+" follows no result of that name")
	}
}
