package benchtext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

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

const damagedFacts = "a line of host facts is cut off or damaged"

// addFacts reads a "# ridgeline" line. Any head is a log's prefix, or the end of a text that was cut off.
func (p *parser) addFacts(head, line []byte) error {
	if name, found := findName(head); found && name.first || bytes.Contains(head, []byte(record.Prefix)) {
		p.problems.add(p.line.Number, "the line is cut off, and another run starts in it")
	}
	p.abandon()
	p.keep(line)
	data := line[len(record.Prefix):]
	var facts record.Line
	whole := json.Unmarshal(data, &facts) == nil
	switch {
	case facts.Version > record.Version:
		return fmt.Errorf("line %d: the text has format version %d, and this Ridgeline reads up to %d: upgrade it",
			p.line.Number, facts.Version, record.Version)
	case !whole || facts.Version < 1:
		p.problems.add(p.line.Number, damagedFacts)
	case facts.Survey != nil:
		p.addSurvey(facts.Survey)
	case facts.Sampling != nil:
		p.Samplings = append(p.Samplings, *facts.Sampling)
	case facts.Plain != nil:
		if s := p.series[seriesKey{context: p.context, name: facts.Plain.Benchmark}]; s != nil {
			p.Plain[s] = facts.Plain.Reason
		}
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
	if facts.NotQuiet {
		for _, c := range run.Cases {
			c.takeBackQuiet()
		}
	}
	if facts.End != nil {
		p.run, p.block.open = nil, p.block.open && p.block.first != ""
	}
}

func (c Case) takeBackQuiet() {
	clear(c.Values(string(record.QuietShare)))
	c.Metrics = slices.DeleteFunc(c.Metrics, func(m Metric) bool {
		unit := record.Unit(m.Unit)
		return unit != record.QuietShare && unit != unit.Delivered()
	})
}

// addSurvey attaches a survey's findings to the results before it.
func (p *parser) addSurvey(survey *record.Survey) {
	s := p.series[seriesKey{context: p.context, name: survey.Benchmark}]
	if s == nil {
		p.problems.add(p.line.Number, "the survey of "+survey.Benchmark+" follows no result of that name")
		return
	}
	switch before := p.Surveys[s]; {
	case !survey.Continued:
		p.Surveys[s] = survey
	case before == nil:
		p.problems.add(p.line.Number, "the start of the survey of "+survey.Benchmark+" is missing")
	default:
		before.Continue(survey)
	}
}
