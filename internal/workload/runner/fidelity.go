package runner

import (
	"math"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// fidelity is how closely a run follows `go test`. A verdict needs many processes, so the runner uses
// the lowest that gives the same figures as the higher ones.
type fidelity int

const (
	// brief is no sample. It only leaves its state for the benchmarks that follow.
	brief fidelity = iota
	// short is a part of the full length.
	short
	// full is the full length, after others that were shortened.
	full
	// whole is the full length, after others of the full length: what `go test` does.
	whole
)

const (
	// fullLength is `go test`'s default.
	fullLength = time.Second
	// shortLength holds some thirty turns. Two processes differ by a few percent however long they run, so beyond it
	// time is better spent on more of them. briefLength keeps many benchmarks from holding up one.
	shortLength, briefLength = 60 * time.Millisecond, 5 * time.Millisecond
	// countingLength is that of a run in which only the allocations matter.
	countingLength = 10 * time.Millisecond
	// collectionsWorth is how many times a short run is longer than one collection, so
	// that one more or less moves its figure by 2% at most.
	collectionsWorth = 50
	// leastSaving is the part of a full run that a short one must leave out.
	leastSaving = 0.5

	// leastShort is how many short samples show their spread. Until there are as many, a disagreement may be chance.
	leastShort = 8
	// confirmations is how many longer samples must disagree with the shorter ones before those are given up.
	confirmations = 3
)

// How far a longer run may lie beyond the range of the shorter ones.
const (
	figureTolerance = 0.05
	ratioTolerance  = 0.02 // between the sides, which the host's noise hardly moves
	// These are for the state that earlier benchmarks leave. They are wide, since
	// they are tested on a single run and a whole one is costly to repeat.
	stateTolerance, stateRatioTolerance = 0.25, 0.08
)

// shortLengthOf returns how long a short run must be, by a full one.
func shortLengthOf(run hook.Step) time.Duration {
	if run.Collections == 0 {
		return shortLength
	}
	return max(shortLength, collectionsWorth*run.Collector/time.Duration(run.Collections))
}

// canShorten is false where the user has named a length, and where shortening would save little.
func (b *Benchmark) canShorten() bool {
	return b.subject.runner.Flags.BenchTime.String() == "" && float64(b.shortTime) < (1-leastSaving)*float64(b.fullTime)
}

// pairsOf returns those of some fidelities.
func (b *Benchmark) pairsOf(fidelities ...fidelity) []*pair {
	return slices.DeleteFunc(slices.Clone(b.pairs), func(p *pair) bool { return !slices.Contains(fidelities, p.fidelity) })
}

// lengthMatters reports whether the runs of full length disagree with the short ones, in any unit.
func (b *Benchmark) lengthMatters() bool {
	long, shortened := b.pairsOf(full, whole), b.pairsOf(short)
	if len(long) == 0 || len(shortened) == 0 {
		return false
	}
	for side, runs := range b.runs {
		if !runs {
			continue
		}
		for _, unit := range long[0].samples[side].units() {
			if !liesAmong(long, shortened, figureTolerance, func(p *pair) float64 { return p.samples[side].level(unit) }) {
				return true
			}
		}
		if !liesAmong(long, shortened, ratioTolerance, b.ratioOf(side)) {
			return true
		}
	}
	return false
}

// ratioOf gives the level of a side's time over the first side's.
func (b *Benchmark) ratioOf(side int) func(*pair) float64 {
	first := slices.Index(b.runs, true)
	return func(p *pair) float64 {
		return p.samples[side].level(record.TimeUnit) - p.samples[first].level(record.TimeUnit)
	}
}

// stateMatters reports whether its time changes when the benchmarks before it are shortened.
func (b *Benchmark) stateMatters() bool {
	afterLong, afterShort := b.pairsOf(whole), b.pairsOf(short, full)
	if len(afterLong) == 0 || len(b.pairsOf(full)) == 0 {
		return false
	}
	for side, runs := range b.runs {
		if !runs {
			continue
		}
		time := func(p *pair) float64 { return p.samples[side].level(record.TimeUnit) }
		if !liesAmong(afterLong, afterShort, stateTolerance, time) ||
			!liesAmong(afterLong, afterShort, stateRatioTolerance, b.ratioOf(side)) {
			return true
		}
	}
	return false
}

// liesAmong reports whether the median of some pairs' levels is within the range of the others'. That range leaves out
// those that lie far from the rest. The others' median ignores them too, so it misses any seldom cost that they have met.
func liesAmong(some, others []*pair, tolerance float64, level func(*pair) float64) bool {
	const far = 6 // median deviations, which are four standard ones, or tolerances if those are more
	levels := func(pairs []*pair) (all []float64) {
		for _, p := range pairs {
			all = append(all, level(p))
		}
		return all
	}
	rest, margin := levels(others), math.Log1p(tolerance)
	middle := stats.Median(rest)
	reach := far * max(margin, stats.MedianDeviation(rest))
	rest = slices.DeleteFunc(rest, func(level float64) bool { return math.Abs(level-middle) > reach })
	median := stats.Median(levels(some))
	return median >= slices.Min(rest)-margin && median <= slices.Max(rest)+margin
}

// leastFidelity returns the lowest whose samples stand for the benchmark.
func (b *Benchmark) leastFidelity() fidelity {
	switch {
	case b.subject.excuses[b.Name].needsWholeRun(), b.stateMatters():
		return whole
	case !b.canShorten(), b.lengthMatters():
		return full
	}
	return short
}

// nextFidelity gives a disagreement a few more runs to go away, since it is often the host's doing.
func (b *Benchmark) nextFidelity() fidelity {
	least := b.leastFidelity()
	switch {
	case len(b.pairs) == 0:
		return full
	case least == full && b.canShorten() && len(b.pairsOf(short)) < leastShort-1+len(b.pairsOf(full, whole)):
		// The two lengths take turns, so that both meet the same host.
		return short
	}
	return least
}

// isDisputed reports whether samples have been set aside on the word of too few others.
func (b *Benchmark) isDisputed() bool {
	kept := len(b.pairsOf(whole))
	if b.leastFidelity() < whole {
		kept += len(b.pairsOf(full))
	}
	return len(b.accepted()) < len(b.pairs) && b.leastFidelity() > short && kept < confirmations
}

// accepted returns the pairs that stand for the benchmark, in the order taken.
func (b *Benchmark) accepted() []*pair {
	least, harmed := b.leastFidelity(), b.isHarmedByPauses()
	return slices.DeleteFunc(slices.Clone(b.pairs), func(p *pair) bool {
		return p.fidelity < least || p.paused && harmed
	})
}
