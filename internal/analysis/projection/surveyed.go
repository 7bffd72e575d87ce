package projection

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Evidence is a survey's, which can be explained again.
type Evidence interface {
	// Caches returns the bytes of L1, L2 and L3 as they were simulated.
	Caches() [3]float64
	// Elsewhere returns how many times as many cycles its estimated causes would take.
	Elsewhere(from, to *pipeline.Core, caches pipeline.Resizing) (times float64, known bool)
}

// surveyed takes nil for a survey of which there is only the text.
func (p pair) surveyed(w *placement.Workload, evidence Evidence) scaling {
	switch {
	case w.OtherPath:
		return scaling{withheld: OtherPath}
	case p.lacksInstructionsOf(w):
		return scaling{withheld: LacksInstructions}
	case shareOf(w, record.System)+shareOf(w, record.Contention) > 0.5:
		return scaling{withheld: MostlyWaits}
	case p.from.core == nil || p.to.core == nil:
		return scaling{withheld: NoCosts}
	case needsRAM(w) && (!p.from.core.HasRAM || !p.to.core.HasRAM):
		return scaling{withheld: NoCosts}
	}
	modelled, isModelled := p.again(evidence)
	var total Range
	var shares float64
	for _, f := range w.Causes {
		factor := modelled.scaled(p.crowding(w.Threads))
		if !isModelled || f.Cause.IsMeasured() || f.Cause == record.Unexplained {
			factor = p.ofCause(f, w.Threads)
		}
		total, shares = total.plus(factor.scaled(f.Share)), shares+f.Share
	}
	if !(shares > 0) {
		return scaling{withheld: NothingKnown}
	}
	total = total.scaled(1 / shares)
	// A library that has AVX2 code may have wider code too, and choose that there.
	if peak, known := p.factorOf(record.PeakOf(roofline.Float32, ""), w.Threads); known && w.Mix != nil && w.Mix.VectorBits >= 256 {
		total = total.or(peak.Likely)
	}
	// The costs are those of a core to itself. A neighbour may slow the code there, and may have slowed it here.
	total.High *= p.to.slowdown()
	if !w.Quiet {
		total.Low /= p.from.slowdown()
	}
	if isModelled {
		return scaling{factor: total.times(p.doubt(evidenceError)), method: ByEvidence}
	}
	return scaling{factor: total.times(p.doubt(causesError)), method: ByCauses}
}

func shareOf(w *placement.Workload, cause record.Cause) float64 {
	if at := slices.IndexFunc(w.Causes, func(f record.Finding) bool { return f.Cause == cause }); at >= 0 {
		return w.Causes[at].Share
	}
	return 0
}

func needsRAM(w *placement.Workload) bool {
	return slices.ContainsFunc(w.Causes, func(f record.Finding) bool { return f.Level == roofline.RAM && f.Share > notable })
}

// lacksInstructionsOf goes by the extensions that the suite records, and the widest arithmetic of any function that matters.
func (p pair) lacksInstructionsOf(w *placement.Workload) bool {
	return slices.ContainsFunc(append([]*placement.Workload{w}, w.Parts...), func(part *placement.Workload) bool {
		mix := part.Mix
		if mix == nil || part.TimeShare != nil && *part.TimeShare < notable {
			return false
		}
		return mix.VectorBits >= 256 && p.lacks("avx2") || mix.VectorBits >= 512 && p.lacks("avx512f") || mix.FMAShare > 0 && p.lacks("fma3")
	})
}

// again runs the model with the other host's costs and caches.
func (p pair) again(evidence Evidence) (factor Range, known bool) {
	if evidence == nil {
		return Range{}, false
	}
	caches := pipeline.Resizing{From: evidence.Caches()}
	for i, level := range record.CacheLevels() {
		caches.To[i] = caches.From[i] * p.cacheFactor(level)
		if caches.From[i] == 0 {
			caches.To[i] = float64(p.to.delivered.UsableSize(level))
		}
	}
	var cycles []float64
	for _, guess := range []pipeline.Guess{pipeline.Likely, pipeline.Fewest, pipeline.Most} {
		caches.Guess = guess
		times, known := evidence.Elsewhere(p.from.core, p.to.core, caches)
		if !known {
			return Range{}, false
		}
		cycles = append(cycles, times)
		if caches.From == caches.To {
			break
		}
	}
	clock, _ := p.clock()
	return exactly(cycles[0]).or(cycles...).times(clock), true
}

// ofCause scales a cause by the suite's case for it.
func (p pair) ofCause(f record.Finding, threads int) Range {
	ordinary := p.ordinary(threads)
	clock, _ := p.clock()
	clock = clock.scaled(p.crowding(threads))
	from, to := p.from.core, p.to.core
	inCycles := func(before, after float64) Range {
		if before == 0 || after == 0 {
			return clock
		}
		return clock.scaled(after / before).or(clock.Likely)
	}
	switch f.Cause {
	case record.System, record.Contention:
		// The suite measures neither the kernel nor what a thread waits for.
		blocked := min(max(f.BlockedShare, 0), 1)
		return exactly(blocked).plus(ordinary.scaled(1 - blocked)).times(p.doubt(kernelError))
	case record.Allocation: // the collector goes through memory that is not cached
		return ordinary.or(p.ofLevel(record.Latency, roofline.L3, 1, ordinary).Likely)
	case record.Branches:
		return inCycles(from.Cycles[record.Mispredict], to.Cycles[record.Mispredict]).or(ordinary.Likely)
	case record.Dependency:
		return inCycles(from.Cycles[f.Kind.Latency()], to.Cycles[f.Kind.Latency()])
	case record.ExecutionUnit:
		return inCycles(to.PerCycle[f.Kind], from.PerCycle[f.Kind])
	case record.MemoryLatency:
		return p.ofLevel(record.Latency, f.Level, 1, ordinary)
	case record.Bandwidth:
		return p.ofLevel(record.Memory, f.Level, threads, ordinary)
	}
	return ordinary
}

// ofLevel compares a level's latency or its reads. Where the caches differ, the level next to it may serve the data there.
func (p pair) ofLevel(family record.Family, level roofline.Level, threads int, otherwise Range) Range {
	caseAt := func(level roofline.Level) record.Name {
		if family == record.Memory {
			return record.ReadAt(level, "")
		}
		return record.Name{Family: family, Level: level}
	}
	factor, known := p.factorOf(caseAt(level), threads)
	if !known {
		return otherwise
	}
	levels := record.Levels()
	at := slices.Index(levels, level)
	orFrom := func(other roofline.Level) {
		if times := p.to.atBest.Rate(caseAt(other), threads) / p.to.atBest.Rate(caseAt(level), threads); times > 0 {
			if family == record.Memory {
				times = 1 / times
			}
			factor = factor.or(factor.Likely * times)
		}
	}
	if at > 0 && p.cacheFactor(levels[at-1]) > 1 {
		orFrom(levels[at-1])
	}
	if level != roofline.RAM && p.cacheFactor(level) < 1 {
		orFrom(levels[at+1])
	}
	return factor
}
