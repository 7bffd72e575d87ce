package benchtext

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// openRun returns the run that has not ended yet, or starts one.
func (p *parser) openRun() *Run {
	if p.run == nil {
		p.run = &Run{}
		p.Runs = append(p.Runs, p.run)
	}
	return p.run
}

// addFacts reads a "# ridgeline" line.
func (p *parser) addFacts() error {
	data := p.line.Text[len(record.Prefix):]
	if !bytes.HasPrefix(data, []byte("{")) && !p.line.Unfinished {
		return nil // somebody's comment
	}
	var facts record.Line
	whole := json.Unmarshal(data, &facts) == nil
	switch {
	case facts.Version > record.Version:
		return fmt.Errorf("line %d: the text has format version %d, and this Ridgeline reads up to %d: upgrade it",
			p.line.Number, facts.Version, record.Version)
	case !whole || facts.Version < 1:
		p.problem(p.line, "a line of host facts is cut off or damaged")
	case facts.Survey != nil:
		p.addSurvey(facts.Survey)
	default:
		p.addToRun(facts)
	}
	return nil
}

func (p *parser) addToRun(facts record.Line) {
	if facts.Run != nil {
		p.run = nil
	}
	run := p.openRun()
	run.Facts = append(run.Facts, facts)
	if facts.End != nil {
		p.run, p.Unclosed = nil, false
	}
}

// addSurvey attaches a survey's findings to the results before it.
func (p *parser) addSurvey(survey *record.Survey) {
	s := p.series[seriesKey{context: p.context, name: survey.Benchmark}]
	if s == nil {
		p.problem(p.line, "the survey of "+survey.Benchmark+" follows no result of that name")
		return
	}
	p.Surveys[s] = survey
}
