package runner

import (
	"math"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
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
	// collectionsWorth is how many times a short run is longer than one collection, so
	// that one more or less moves its figure by 2% at most.
	collectionsWorth = 50

	// leastShort is how many short samples show their spread. Until there are as many, a disagreement may be chance.
	leastShort = 4
	// confirmations is how many longer samples must disagree with the shorter ones before those are given up.
	confirmations = 3
)

// How far a longer run may lie beyond the range of the shorter ones.
const (
	figureTolerance = 0.05
	ratioTolerance  = 0.02 // between the sides, which the host's noise hardly moves
	// stateTolerance is wide, since it is tested on a single run and a whole one is costly to repeat.
	stateTolerance = 0.25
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
	const leastSaving = 0.5
	return b.subject.runner.Flags.BenchTime.String() == "" && b.shortShare > 0 && b.shortShare < 1-leastSaving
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
	first := slices.Index(b.runs, true)
	for side, runs := range b.runs {
		if !runs {
			continue
		}
		for _, unit := range long[0].samples[side].units() {
			if !liesAmong(long, shortened, figureTolerance, func(p *pair) float64 { return p.samples[side].level(unit) }) {
				return true
			}
		}
		ratio := func(p *pair) float64 {
			return p.samples[side].level(record.TimeUnit) - p.samples[first].level(record.TimeUnit)
		}
		if !liesAmong(long, shortened, ratioTolerance, ratio) {
			return true
		}
	}
	return false
}

// stateMatters reports whether its time changes when the benchmarks before it are shortened.
func (b *Benchmark) stateMatters() bool {
	if len(b.pairsOf(whole)) == 0 || len(b.pairsOf(full)) == 0 {
		return false
	}
	for side, runs := range b.runs {
		time := func(p *pair) float64 { return p.samples[side].level(record.TimeUnit) }
		if runs && !liesAmong(b.pairsOf(whole), b.pairsOf(short, full), stateTolerance, time) {
			return true
		}
	}
	return false
}

// liesAmong reports whether the median of some pairs' levels is within the range of the others'.
func liesAmong(some, others []*pair, tolerance float64, level func(*pair) float64) bool {
	levels := func(pairs []*pair) (all []float64) {
		for _, p := range pairs {
			all = append(all, level(p))
		}
		return all
	}
	median, rest, margin := stats.Median(levels(some)), levels(others), math.Log1p(tolerance)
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
