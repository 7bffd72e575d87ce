package runner

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// pair is a benchmark's samples of one round.
type pair struct {
	samples  []*sample // by side; nil where it does not run
	fidelity fidelity
	paused   bool // a side was held up within a call of the benchmark
}

// sample is one result line.
type sample struct {
	iterations string
	metrics    []metric
	visit      *visit // nil without the hook

	quiet quietFigure
}

// metric keeps a value as testing printed it.
type metric struct{ value, unit string }

// parseSample takes the fields of a clean result line, after the name.
func parseSample(fields []string) *sample {
	s := &sample{iterations: fields[0]}
	for field := range slices.Chunk(fields[1:], 2) {
		s.metrics = append(s.metrics, metric{field[0], field[len(field)-1]})
	}
	return s
}

func (s *sample) units() (units []string) {
	for _, m := range s.metrics {
		// A rate says what the time does, and a part what its whole does.
		if m.unit != record.RateUnit && !record.IsOnceUnit(m.unit) {
			units = append(units, m.unit)
		}
	}
	return units
}

func (s *sample) index(unit string) int {
	return slices.IndexFunc(s.metrics, func(m metric) bool { return m.unit == unit })
}

// value is 0 for a unit that it lacks.
func (s *sample) value(unit string) (v float64) {
	if i := s.index(unit); i >= 0 {
		v, _ = strconv.ParseFloat(s.metrics[i].value, 64)
	}
	return v
}

func (s *sample) set(unit string, value uint64) {
	if s.index(unit) < 0 {
		s.metrics = append(s.metrics, metric{unit: unit})
	}
	s.metrics[s.index(unit)].value = strconv.FormatUint(value, 10)
}

// keepOnlyCounts drops the figures of a run that was not fit for timing.
func (s *sample) keepOnlyCounts() {
	s.metrics = slices.DeleteFunc(s.metrics, func(m metric) bool { return m.unit != record.AllocsUnit })
}

// level is a value on a logarithmic scale, on which a difference is a ratio. It leaves out what is allocated once.
func (s *sample) level(unit string) float64 {
	const least = 1e-12
	v := math.Abs(s.value(unit) - s.value(record.OnceUnit(unit)))
	if unit == record.BytesUnit && v > 0 {
		// Bytes are whole, so among a few, one more or less is only rounding.
		v += 1 / figureTolerance
	}
	if !record.IsSample(v) {
		return 0
	}
	return math.Log(max(least, v))
}

// ownMetrics returns those that the benchmark reported itself.
func (s *sample) ownMetrics() []metric {
	return slices.DeleteFunc(slices.Clone(s.metrics), func(m metric) bool {
		switch m.unit {
		case record.TimeUnit, record.RateUnit:
			return s.visit == nil || !s.visit.end.OwnTime
		case record.BytesUnit, record.AllocsUnit:
			return true
		}
		return record.IsOnceUnit(m.unit)
	})
}

// timesItself reports whether it may read a clock of its own, which would run on through a pause.
// A metric that has the same value in every run comes from no clock.
func (b *Benchmark) timesItself() bool {
	for side, runs := range b.runs {
		if !runs || len(b.pairs) == 0 {
			continue
		}
		first := b.pairs[0].samples[side].ownMetrics()
		differs := func(p *pair) bool { return !slices.Equal(first, p.samples[side].ownMetrics()) }
		if len(first) > 0 && len(b.pairs) == 1 || slices.ContainsFunc(b.pairs, differs) {
			return true
		}
	}
	return false
}

// isHarmedByChunks tells a b.Loop whose own clock would count the probes.
func (b *Benchmark) isHarmedByChunks() bool {
	return b.timesItself() && slices.ContainsFunc(b.pairs[0].samples, func(s *sample) bool {
		return s != nil && s.visit != nil && len(s.visit.steps) > 0 && s.visit.last().IsLoop
	})
}

// spreadAllocations gives a run of any length the B/op and allocs/op of one of fullIterations. What a
// benchmark allocates only once is divided by b.N, so a shorter run would show more of it.
func (s *sample) spreadAllocations(fullIterations int) {
	steps := s.visit.steps
	if len(steps) < 2 {
		return
	}
	earlier, last := steps[len(steps)-2], steps[len(steps)-1]
	if last.IsLoop { // its counts are of all steps so far
		earlier.Iterations = 0
		for _, step := range steps[:len(steps)-1] {
			earlier.Iterations += step.Iterations
		}
		last.Iterations += earlier.Iterations
	} else if len(steps) < 3 { // a function's first call also sets up what later ones find ready
		return
	}
	spread := func(unit string, each, total uint64) {
		once := (total - each*uint64(last.Iterations)) / uint64(max(fullIterations, last.Iterations))
		s.set(unit, each+once)
		s.set(record.OnceUnit(unit), once)
	}
	bytes := eachIteration(earlier.Bytes, last.Bytes, earlier.Iterations, last.Iterations)
	allocs := eachIteration(earlier.Allocs, last.Allocs, earlier.Iterations, last.Iterations)
	// The runtime allocates a little now and then, as for a new thread.
	const runtimesOwn = 16 << 10
	if allocs == 0 && last.Bytes < earlier.Bytes+runtimesOwn {
		bytes = 0
	}
	if !s.visit.end.OwnBytes && s.index(record.BytesUnit) >= 0 {
		spread(record.BytesUnit, bytes, last.Bytes)
	}
	if !s.visit.end.OwnAllocs {
		spread(record.AllocsUnit, allocs, last.Allocs)
	}
}

// eachIteration returns what one adds to the count of a run of n, by that of a run of fewer.
func eachIteration(fewerCount, count uint64, fewer, n int) uint64 {
	each := count / uint64(n)
	// A shorter run that took much more was still warming up, and shows nothing.
	if n > fewer && fewerCount/2 <= count {
		growth := max(0, float64(count)-float64(fewerCount))
		each = min(each, uint64(math.Round(growth/float64(n-fewer))))
	}
	return each
}

// line returns the result without the name, and with a zero for each of some units that it lacks.
func (s *sample) line(onceUnits []string) string {
	var line strings.Builder
	add := func(value, unit string) {
		line.WriteString("\t" + strings.Repeat(" ", max(0, 8-len(value))) + strings.TrimSpace(value+" "+unit))
	}
	add(s.iterations, "")
	for _, m := range s.metrics {
		if !record.IsOnceUnit(m.unit) {
			add(m.value, m.unit)
		}
	}
	for _, unit := range onceUnits {
		add(strconv.FormatFloat(s.value(unit), 'f', -1, 64), unit)
	}
	return line.String()
}
