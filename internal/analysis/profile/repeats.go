package profile

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Counting a sample twice would narrow the intervals for nothing. The suite's runs
// have timestamps, which say when two inputs overlap. Other benchmarks have only their samples.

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
	return slices.ContainsFunc(r.Diagnostics.Runs, func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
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
		d.Runs = slices.DeleteFunc(slices.Clone(d.Runs), func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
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

// series is one input's samples of a benchmark, or of a case that has no host facts.
type series struct {
	context benchtext.Context
	name    string
}

// samplesBySeries returns those of each one's first unit.
func (in *Input) samplesBySeries() map[series][]float64 {
	all := map[series][]float64{}
	for _, b := range in.Benchmarks {
		all[series{*b.Context, b.Name}] = b.Metrics[0].Samples
	}
	for _, r := range in.Runs {
		for _, c := range r.Cases {
			if c.Setup == nil {
				all[series{name: c.Name.String()}] = c.Samples
			}
		}
	}
	return all
}

// withoutRepeats returns the inputs in their order, each less the series, or the parts of them, that a fuller one holds too.
func (p *Profile) withoutRepeats(inputs []*Input) []*Input {
	if len(inputs) < 2 {
		return inputs
	}
	samples, sizes := map[*Input]map[series][]float64{}, map[*Input]int{}
	for _, in := range inputs {
		samples[in] = in.samplesBySeries()
		for _, values := range samples[in] {
			sizes[in] += len(values)
		}
	}
	fullestFirst := slices.Clone(inputs)
	slices.SortStableFunc(fullestFirst, func(a, b *Input) int { return sizes[b] - sizes[a] })
	once := slices.Clone(inputs)
	for i, in := range fullestFirst {
		own := map[series]span{}
		for _, fuller := range fullestFirst[:i] {
			whole := in.isWithin(fuller, samples[in], samples[fuller])
			for key, values := range samples[in] {
				kept, trimmed := own[key]
				if !trimmed {
					kept = span{0, len(values)}
				}
				if whole {
					own[key] = span{}
				} else if rest := kept.without(values, samples[fuller][key]); rest != kept {
					own[key] = rest
				}
			}
		}
		if len(own) > 0 {
			once[slices.Index(inputs, in)] = in.keeping(own)
			p.Diagnostics.note(RepeatedRun{Source: in.Source})
		}
	}
	return once
}

// isWithin reports whether all of an input's samples are a copy of some of a fuller one's.
func (in *Input) isWithin(fuller *Input, own, theirs map[series][]float64) bool {
	varies := false
	for key, values := range own {
		if indexOfRun(theirs[key], values) < 0 {
			return false
		}
		varies = varies || distinct(values) > 1
	}
	// Two texts of a steady sample or two can agree by chance, but hardly in their iterations too.
	bothTexts := in.Digest != 0 && fuller.Digest != 0
	return in.Digest == fuller.Digest || !bothTexts || varies
}

// span is the part of a series that is not a repeat.
type span struct{ from, to int }

// without takes off the samples that theirs has too: all of them, or those at either end of both.
func (s span) without(values, theirs []float64) span {
	const telling = 3 // distinct values in a row, which chance does not repeat
	own := values[s.from:s.to]
	if distinct(own) >= telling && indexOfRun(theirs, own) >= 0 {
		return span{}
	}
	for n := min(len(own)-1, len(theirs)); n >= telling; n-- {
		isShared := func(part []float64) bool {
			atAnEnd := slices.Equal(part, theirs[:n]) || slices.Equal(part, theirs[len(theirs)-n:])
			return atAnEnd && distinct(part) >= telling
		}
		switch {
		case isShared(own[:n]):
			return span{s.from + n, s.to}.without(values, theirs)
		case isShared(own[len(own)-n:]):
			return span{s.from, s.to - n}.without(values, theirs)
		}
	}
	return s
}

func distinct(values []float64) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

func indexOfRun(values, run []float64) int {
	for i := 0; i+len(run) <= len(values); i++ {
		if slices.Equal(values[i:i+len(run)], run) {
			return i
		}
	}
	return -1
}

// keeping returns a copy with only that part of each listed series.
func (in *Input) keeping(parts map[series]span) *Input {
	rest := new(*in)
	rest.Benchmarks, rest.Runs = nil, nil
	for _, b := range in.Benchmarks {
		part, trimmed := parts[series{*b.Context, b.Name}]
		if trimmed && part.from == part.to {
			continue
		}
		if trimmed {
			b = new(*b)
			b.Metrics = slices.Clone(b.Metrics)
			for i, m := range b.Metrics {
				b.Metrics[i].Samples = m.Samples[min(part.from, len(m.Samples)-1):min(part.to, len(m.Samples))]
			}
		}
		rest.Benchmarks = append(rest.Benchmarks, b)
	}
	for _, r := range in.Runs {
		r = new(*r)
		r.Cases = filter(r.Cases, func(c *Case) bool {
			part, trimmed := parts[series{name: c.Name.String()}]
			return c.Setup != nil || !trimmed || part.from != part.to
		})
		rest.Runs = append(rest.Runs, r)
	}
	return rest
}
