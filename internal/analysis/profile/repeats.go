package profile

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
)

// Counting a sample twice would narrow the intervals for nothing. The suite's runs
// have timestamps, which say when two inputs overlap. Other benchmarks have only their samples.

// series is one input's samples of a benchmark, or of a case that has no host facts.
type series struct {
	context benchtext.Context
	name    string
}

// samplesBySeries returns those of each one's first unit.
func (in *Input) samplesBySeries() map[series][]float64 {
	all := map[series][]float64{}
	for _, b := range in.Benchmarks {
		all[series{identity(b.Context), b.Name}] = b.Metrics[0].Samples
	}
	for _, r := range in.Runs {
		for _, c := range r.Cases {
			if !r.hasFacts() {
				all[series{name: c.Name.String()}] = c.Samples
			}
		}
	}
	return all
}

// withoutRepeats returns the inputs in their order, each less the series, or the parts of them,
// that a fuller one holds too.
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
		own := map[series]repeated{}
		for _, fuller := range fullestFirst[:i] {
			whole, mayOverlap := in.isWithin(fuller, samples[in], samples[fuller]), in.mayOverlap(fuller)
			if !whole && !mayOverlap {
				continue
			}
			for key, values := range samples[in] {
				if whole {
					own[key] = slices.Repeat(repeated{true}, len(values))
				} else {
					own[key] = own[key].with(values, samples[fuller][key])
				}
			}
		}
		maps.DeleteFunc(own, func(_ series, marks repeated) bool { return marks == nil })
		if len(own) > 0 {
			once[slices.Index(inputs, in)] = in.without(own)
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

// mayOverlap reports whether two inputs can hold some of the same runs. Only of two texts is that known.
func (in *Input) mayOverlap(other *Input) bool {
	for digest := range in.Blocks {
		if other.Blocks[digest] {
			return true
		}
	}
	return in.Digest == 0 || other.Digest == 0
}

// repeated marks the samples of a series that another input holds too. It is nil if there are none.
type repeated []bool

// with also marks each stretch of values that is in theirs, and too long to be so by chance.
func (r repeated) with(values, theirs []float64) repeated {
	const chance = 0.001
	alignments := float64(len(values) * len(theirs))
	needed := math.Ceil(math.Log(chance/alignments) / math.Log(collisionRate(values, theirs)))
	if !(needed > 0 && needed <= float64(min(len(values), len(theirs)))) {
		return r
	}
	length := int(needed)
	stretches := map[string]bool{}
	for i := range len(theirs) - length + 1 {
		stretches[fmt.Sprint(theirs[i:i+length])] = true
	}
	for i := range len(values) - length + 1 {
		if !stretches[fmt.Sprint(values[i:i+length])] {
			continue
		}
		if r == nil {
			r = make(repeated, len(values))
		}
		copy(r[i:], slices.Repeat(repeated{true}, length))
	}
	return r
}

// collisionRate estimates how often two samples are equal by chance, from the pairs within each series.
func collisionRate(all ...[]float64) float64 {
	equal, pairs := 0.5, 1.0 // so that none seen does not mean never
	for _, values := range all {
		counts := map[float64]float64{}
		for i, v := range values {
			equal, pairs = equal+counts[v], pairs+float64(i)
			counts[v]++
		}
	}
	return equal / pairs
}

// unmarked returns the rest of the samples.
func (r repeated) unmarked(samples []float64) (rest []float64) {
	for i, v := range samples {
		if i >= len(r) || !r[i] {
			rest = append(rest, v)
		}
	}
	return rest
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

// without returns a copy that lacks the marked samples.
func (in *Input) without(marks map[series]repeated) *Input {
	rest := new(*in)
	rest.Benchmarks, rest.Runs = nil, nil
	for _, b := range in.Benchmarks {
		if r := marks[series{identity(b.Context), b.Name}]; r != nil {
			b = new(*b)
			b.Metrics = slices.Clone(b.Metrics)
			for i, m := range b.Metrics {
				b.Metrics[i].Samples = r.unmarked(m.Samples)
			}
			b.Metrics = slices.DeleteFunc(b.Metrics, func(m Metric) bool { return len(m.Samples) == 0 })
		}
		if len(b.Metrics) > 0 {
			rest.Benchmarks = append(rest.Benchmarks, b)
		}
	}
	for _, whole := range in.Runs {
		run := new(*whole)
		run.Cases = nil
		for _, c := range whole.Cases {
			if r := marks[series{name: c.Name.String()}]; r != nil && !whole.hasFacts() {
				// The text does not say which samples the quiet figures belong to, so none can be kept.
				all := c.Series()
				c = NewCase(c.Name, nil, Series{Main: r.unmarked(all.Main), Second: r.unmarked(all.Second)})
			}
			if len(c.Samples) > 0 {
				run.Cases = append(run.Cases, c)
			}
		}
		rest.Runs = append(rest.Runs, run)
	}
	return rest
}
