package benchtext

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const maxUnits = 256 // per benchmark

type seriesKey struct {
	run     *Run // nil for other benchmarks
	context *Context
	name    string
}

// addResult returns why it leaves the whole result out, if it does.
func (p *parser) addResult(result *benchfmt.Result) error {
	values := asWritten(result.Values)
	key := seriesKey{context: p.contextOf(result), name: string(result.Name)}
	base, _ := record.SplitProcs(key.name)
	name, parsed := record.ParseName(base)
	// A user's benchmark may happen to have a name like ours, but it has a time.
	ours := parsed && values[0].Unit != record.TimeUnit
	if why := whyNoResult(result.Iters, values); why != "" && !ours && !p.line.Unfinished {
		p.addGap(key.name, why, false)
		p.block.open = true
		return nil
	}
	if ours {
		if err := checkSuiteValues(name, values); err != nil {
			return err
		}
		key.run = p.openRun()
	}
	s := p.series[key]
	if p.line.Unfinished && !looksWhole(values, s) {
		return errors.New("the line is cut off")
	}
	if s == nil {
		s = &Series{Context: key.context, Name: key.name, Metrics: make([]Metric, 0, len(values))}
		p.series[key] = s
		if ours {
			key.run.Cases = append(key.run.Cases, Case{name, s})
		} else {
			p.Others = append(p.Others, s)
		}
	}
	if ours {
		// The suite's facts say whether its run is whole.
		p.block.open = p.block.first != ""
	} else {
		p.addToBlock(s, result.Iters)
	}
	p.digest.Write(p.line.Text)
	p.keep(p.line.Text)
	p.addValues(s, values)
	return nil
}

// whyNoResult tells the lines that testing prints for a benchmark that did not run, or was not timed.
func whyNoResult(iterations int, values []benchfmt.Value) string {
	if iterations <= 0 {
		return "it ran 0 iterations"
	}
	for _, v := range values {
		if (v.Unit == record.TimeUnit || v.Unit == "sec/op") && v.Value <= 0 {
			return "its time is 0 or less"
		}
	}
	return ""
}

func (p *parser) addValues(s *Series, values []benchfmt.Value) {
	for _, v := range values {
		switch {
		case !record.IsSample(v.Value):
			p.notes.add(p.line.Number, fmt.Sprintf("Benchmark%s has %v %s, which is left out", s.Name, v.Value, v.Unit))
		case len(s.Metrics) == maxUnits && s.index(v.Unit) < 0:
			p.problems.add(p.line.Number,
				fmt.Sprintf("Benchmark%s has more than %d units, and the rest are left out", s.Name, maxUnits))
		default:
			s.add(v.Unit, v.Value)
		}
	}
	if len(s.Metrics) == 0 {
		p.addGap(s.Name, "none of its figures is a number", false)
	}
}

// asWritten undoes benchfmt's turning "ns/load" into "sec/load" and the like.
func asWritten(values []benchfmt.Value) []benchfmt.Value {
	for i, v := range values {
		if v.OrigUnit != "" {
			values[i] = benchfmt.Value{Value: v.OrigValue, Unit: v.OrigUnit}
		}
	}
	return values
}

func checkSuiteValues(name record.Name, values []benchfmt.Value) error {
	main, second := string(name.Unit()), string(name.SecondUnit())
	if !slices.ContainsFunc(values, func(v benchfmt.Value) bool { return v.Unit == main }) {
		return fmt.Errorf("the line is cut off or has no %s", main)
	}
	for _, v := range values {
		unit := string(record.Unit(v.Unit).Delivered())
		if (unit == main || unit == second) && !record.AreMeasurements(v.Value) ||
			v.Unit == string(record.QuietShare) && !record.AreShares(v.Value) {
			return fmt.Errorf("%v %s is not a measurement", v.Value, v.Unit)
		}
	}
	return nil
}

// looksWhole judges a last line that lacks its newline: an editor may have
// dropped only that, or a full disk may have cut the line anywhere.
func looksWhole(values []benchfmt.Value, earlier *Series) bool {
	last := values[len(values)-1].Unit
	if last == string(record.QuietShare) {
		return true // it ends the line, however many quiet figures that has
	}
	if earlier != nil {
		return len(values) >= len(earlier.Metrics) && earlier.index(last) >= 0
	}
	_, per, _ := strings.Cut(last, "/")
	return record.Unit(last).Facts().Unit != "" || per == "op" || per == "s"
}
