package placement

import (
	"cmp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// amount returns a benchmark's median in unit, or 0 if there is none that makes sense.
func amount(b *profile.Benchmark, unit string) float64 {
	if m := b.Metric(unit); m != nil && record.IsAmount(m.Median) {
		return m.Median
	}
	return 0
}

// bytesPerOp recovers the argument of SetBytes.
func bytesPerOp(b *profile.Benchmark) float64 {
	return amount(b, record.RateUnit) * amount(b, record.TimeUnit) / 1e3
}

func givenFacts(b *profile.Benchmark) workrule.Facts {
	if b.Assumed == nil {
		return workrule.Facts{}
	}
	return *b.Assumed
}

// threadsOf returns 0 if neither the benchmark nor a rule says.
func threadsOf(b *profile.Benchmark) int {
	return cmp.Or(int(min(amount(b, record.ThreadsUnit), 1e6)+0.5), givenFacts(b).Threads)
}

func newWorkload(name string, source Source, threads int) *Workload {
	return &Workload{
		Name: name, Source: source, Policy: record.PolicyFor(threads), Threads: max(1, threads),
		Traffic: map[roofline.Level]*Link{},
	}
}

// workloadOf returns nil for a benchmark whose time is unknown, or that has neither operations nor a survey.
func workloadOf(p *profile.Profile, b *profile.Benchmark) *Workload {
	nanos, given := amount(b, record.TimeUnit), givenFacts(b)
	declared := declaredOps(b)
	dtype := record.MainDType(declared)
	ops, opsUnit := declared[dtype], ""
	if dtype == "" {
		ops, opsUnit = undeclaredOps(b, given)
	}
	if b.Survey != nil && (nanos > 0 || b.Survey.Measure.IsOfHeap()) && !record.IsAmount(ops) {
		w := newWorkload(b.Name, Surveyed, threadsOf(b))
		w.Package, w.DType, w.Nanos = b.Package, roofline.Int64, nanos
		w.findTraffic(p, b, workrule.Facts{})
		return w
	}
	if nanos == 0 || !record.IsAmount(ops) {
		return nil
	}
	w := newWorkload(b.Name, Declared, threadsOf(b))
	w.Package, w.DType, w.kind = b.Package, cmp.Or(dtype, given.DType, roofline.Float64), record.Kind(given.Kind)
	w.Ops, w.Nanos, w.GOPs = ops, nanos, ops/nanos
	w.Footprint = cmp.Or(amount(b, record.FootprintUnit), given.Footprint)
	if dtype == "" {
		w.Source = Assumed
		w.note(OpsFrom{Unit: opsUnit})
		if given.DType == "" {
			w.note(DTypeAssumed{})
		}
	}
	for _, other := range record.DTypes() {
		if other != dtype && record.IsFloat(other) && declared[other] > w.Ops/20 {
			w.note(OtherOps{DType: other, Ops: declared[other]})
		}
	}
	if threadsOf(b) == 0 && (dtype == "" || strings.Contains(strings.ToLower(b.Name), "parallel")) {
		w.note(OneThreadAssumed{})
	}
	w.findTraffic(p, b, given)
	w.findWrites(b, given)
	return w
}

// declaredOps returns nil for the many benchmarks that declare none.
func declaredOps(b *profile.Benchmark) (ops map[roofline.DType]float64) {
	for _, m := range b.Metrics {
		if dtype, found := strings.CutSuffix(m.Unit, roofline.DType("").Unit()); found {
			if ops == nil {
				ops = map[roofline.DType]float64{}
			}
			ops[roofline.DType(dtype)] = amount(b, m.Unit)
		}
	}
	return ops
}

// undeclaredOps takes operations from a unit that other projects use, or else from a rule.
func undeclaredOps(b *profile.Benchmark, given workrule.Facts) (ops float64, unit string) {
	for _, m := range b.Metrics {
		switch strings.ToLower(m.Unit) {
		case "flops/op", "flop/op":
			return m.Median, m.Unit
		case "gflops", "gflop/s", "gflops/s":
			return m.Median * amount(b, record.TimeUnit), m.Unit
		}
	}
	return cmp.Or(given.Ops, given.OpsPerByte*cmp.Or(given.Bytes, bytesPerOp(b))), ""
}

func (w *Workload) setTraffic(level roofline.Level, bytes float64) {
	w.Traffic[level] = &Link{}
	if record.IsAmount(bytes) {
		w.Traffic[level] = &Link{Bytes: bytes, Intensity: new(w.Ops / bytes)}
	}
}

func (w *Workload) findTraffic(p *profile.Profile, b *profile.Benchmark, given workrule.Facts) {
	for _, level := range record.Levels() {
		if m := b.Metric(level.Unit()); m != nil {
			w.setTraffic(level, m.Median)
		}
	}
	bytes := given.Bytes
	if bytes == 0 && len(w.Traffic) == 0 && w.Ops > 0 {
		bytes = bytesPerOp(b)
	}
	level := cmp.Or(given.Link, nearestFit(p, cmp.Or(w.Footprint, bytes), w.Threads))
	if record.IsAmount(bytes) && w.Traffic[level] == nil {
		w.setTraffic(level, bytes)
		w.Source = Assumed
		w.note(BytesFrom{Level: level, Rule: given.Bytes != 0, LevelGuessed: given.Link == ""})
	}
	// Data that outgrows a cache crosses the link behind it at least once.
	if core := w.Traffic[roofline.L1]; core != nil && len(w.Traffic) == 1 && w.Footprint > 0 {
		if level := nearestFit(p, w.Footprint, w.Threads); level != roofline.L1 {
			w.setTraffic(level, min(core.Bytes, w.Footprint))
			w.note(CrossesOnce{Footprint: w.Footprint, Level: level})
		}
	}
}

// findWrites takes each link's mix from the benchmark's own units, or else from a rule.
func (w *Workload) findWrites(b *profile.Benchmark, given workrule.Facts) {
	isOutOfPlace := amount(b, record.OutOfPlaceUnit) > 0 || given.OutOfPlace
	for level, link := range w.Traffic {
		if unit := record.WrittenUnit(level); b.Metric(unit) != nil && link.Bytes > 0 {
			link.Writes = &profile.Writes{Share: min(1, amount(b, unit)/link.Bytes), OutOfPlace: isOutOfPlace}
		} else if given.WritePercent > 0 || given.ReadOnly {
			link.Writes = &profile.Writes{Share: given.WritePercent / 100, OutOfPlace: isOutOfPlace}
		}
	}
}

// nearestFit returns the nearest level that can hold a footprint. Without a
// topology that is L1, whose roof is true for any data.
func nearestFit(p *profile.Profile, footprint float64, threads int) roofline.Level {
	if p.Topology == nil {
		return roofline.L1
	}
	for _, level := range record.CacheLevels() {
		for _, c := range p.Topology.DataCaches(level) {
			if footprint <= float64(c.Size)*float64(min(threads, c.Instances)) {
				return level
			}
		}
	}
	return roofline.RAM
}

func (w *Workload) addCounters(b *profile.Benchmark) {
	counters := map[string]float64{}
	for _, unit := range record.CounterUnits() {
		if m := b.Metric(unit); m != nil {
			counters[unit] = m.Median
		}
	}
	if len(counters) > 0 {
		w.Counters = counters
		w.advise(SeeCounters{})
	}
}
