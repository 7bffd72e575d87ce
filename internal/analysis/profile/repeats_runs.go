package profile

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// onceEach returns the runs in their order, each less what a fuller one holds too.
func (p *Profile) onceEach(runs []*Run) []*Run {
	fullestFirst := slices.Clone(runs)
	slices.SortStableFunc(fullestFirst, func(a, b *Run) int {
		return cmp.Or(len(b.Diagnostics.Runs)-len(a.Diagnostics.Runs), b.sampleCount()-a.sampleCount())
	})
	trimmed := make(map[*Run]*Run, len(runs))
	var counted []*Run
	for _, r := range fullestFirst {
		trimmed[r] = r
		if !r.hasFacts() {
			continue
		}
		var overlapping []*Run
		for _, earlier := range counted {
			if earlier.sharesRunWith(r) {
				overlapping = append(overlapping, earlier)
			}
		}
		if len(overlapping) > 0 {
			trimmed[r] = r.without(overlapping)
			p.Diagnostics.note(RepeatedRun{Source: r.Source})
		}
		counted = append(counted, r)
	}
	once := make([]*Run, len(runs))
	for i, r := range runs {
		once[i] = trimmed[r]
	}
	return once
}

func (r *Run) sampleCount() (n int) {
	for _, c := range r.Cases {
		n += len(c.Samples)
	}
	return n
}

func (r *Run) sharesRunWith(other *Run) bool {
	return slices.ContainsFunc(r.Diagnostics.Runs,
		func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
}

// without returns a copy that lacks the others' runs and samples. A merged
// profile does not say which run a sample is from, so samples are told by their values.
func (r *Run) without(others []*Run) *Run {
	type sample struct {
		name          record.Name
		value, second float64
	}
	sampleAt := func(c *Case, i int) sample {
		if c.Second == nil || len(c.Second.Samples) != len(c.Samples) {
			return sample{c.Name, c.Samples[i], 0}
		}
		return sample{c.Name, c.Samples[i], c.Second.Samples[i]}
	}
	rest := new(*r)
	d := &rest.Diagnostics
	held := map[sample]int{}
	for _, other := range others {
		d.Runs = slices.DeleteFunc(slices.Clone(d.Runs),
			func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
		for _, c := range other.Cases {
			for i := range c.Samples {
				held[sampleAt(c, i)]++
			}
		}
	}
	// Nor does it give each run's rounds.
	left, all := len(d.Runs), len(r.Diagnostics.Runs)
	d.RoundsPlanned, d.RoundsCompleted = d.RoundsPlanned*left/all, d.RoundsCompleted*left/all
	d.Partial = d.Partial && left > 0
	rest.Cases = nil
	for _, c := range r.Cases {
		var values, seconds []float64
		for i := range c.Samples {
			s := sampleAt(c, i)
			if held[s] > 0 {
				held[s]--
				continue
			}
			values = append(values, s.value)
			if s.second != 0 {
				seconds = append(seconds, s.second)
			}
		}
		if len(values) > 0 && left > 0 {
			rest.Cases = append(rest.Cases, NewCase(c.Name, c.Setup, values, seconds))
		}
	}
	return rest
}
