package wording

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Advice words all of a workload's.
func Advice(w *placement.Workload) []string {
	return Each(w.Advice, func(a placement.Advice) string { return oneAdvice(w, a) })
}

func oneAdvice(w *placement.Workload, advice placement.Advice) string {
	switch a := advice.(type) {
	case placement.OfCause:
		return finding(w, a.Finding)
	case placement.Reaches:
		return fmt.Sprintf("It reaches %s of its roof of %s GOP/s, which is %s.",
			Percent(w.Roof.Fraction), Short(w.Roof.Attainable), Roof(w))
	case placement.TakeNextStep:
		return fmt.Sprintf("Next is %s, at %s GOP/s: %s times as fast. %s",
			Step(w.Next), Short(w.Next.GOPs), Significant(w.Next.Speedup, 2), remedy(w))
	case placement.AtThePeak:
		return "It is close to the roof, so only fewer operations or a narrower dtype will help much."
	case placement.MoveFewerBytes:
		if w.Level == roofline.L1 {
			return "To raise the roof, load less: keep values that are used again in local variables, " +
				"and work on several rows at once."
		}
		return fmt.Sprintf("To raise the roof, move fewer bytes from %s: "+
			"work on blocks that fit a nearer cache, fuse passes over the data, or use a narrower dtype.", w.Level)
	case placement.UseAllCores:
		return fmt.Sprintf("Splitting the work over goroutines on all cores would raise its roof %s times.",
			Significant(a.Gain, 2))
	case placement.MixesAdds:
		return fmt.Sprintf(
			"It is above the roof, probably because it mixes adds with FMAs, which this CPU runs at up to %s GOP/s.",
			Short(a.GOPs))
	case placement.MixesWrites:
		return fmt.Sprintf(
			"It is above the read roof, probably because it mixes reads and writes, which %s serves at up to %s GB/s, "+
				"or because part of its data stays in a nearer cache.", w.Level, Short(a.GBps))
	case placement.AboveTheRoof:
		if w.Roof.Bound == placement.ComputeBound {
			return "It is above the roof. Probably it uses more threads than it says, " +
				"its operations are overcounted, or the compiler removed some of them."
		}
		return fmt.Sprintf(
			"It is above the roof. Probably its data stays in a nearer cache than %s, or it uses more threads than it says.",
			w.Level)
	case placement.SeeCounters:
		return counters(w.Counters)
	}
	return unworded(advice)
}

// Roof says which limit applies to a workload that has a roof, and why.
func Roof(w *placement.Workload) string {
	cores := "one core, as it has one thread"
	if w.Threads > 1 {
		cores = fmt.Sprintf("its %d threads", w.Threads)
	}
	if w.Roof.Bound == placement.ComputeBound {
		return fmt.Sprintf("%s on %s", Limit(w.Roof.Peak), cores)
	}
	bandwidth := "read bandwidth"
	if w.Roof.Mixed {
		bandwidth = fmt.Sprintf("bandwidth with %.0f%% writes", w.WritePercent)
	}
	return fmt.Sprintf("%s %s on %s; that link allows the lowest rate", w.Level, bandwidth, cores)
}

// Step names a workload's next ceiling.
func Step(step *placement.Step) string {
	switch {
	case step.Ceiling == record.Name{}:
		return "the roof"
	case step.Ceiling.Level != "":
		return fmt.Sprintf("%s from %s", Limit(step.Ceiling), step.Ceiling.Level)
	}
	return Limit(step.Ceiling)
}

func remedy(w *placement.Workload) string {
	const inOrder = "Walk memory in order, by swapping loops or laying the data out as it is read."
	switch w.Next.Remedy {
	case placement.FindTheWait:
		return "It is slower than even one chain of dependent adds, so it waits for something else: " +
			"look for cache misses, divisions, calls and branches."
	case placement.BreakChains:
		return "Let no operation wait for the one before: sum into several accumulators, or reorder the loops so that " +
			"the inner one runs along a row. Slice outside the loop to drop bounds checks."
	case placement.Interleave:
		return "Work on several independent values in each iteration, so that no instruction waits for the one before."
	case placement.UseSIMD:
		return "Go does not vectorize loops: call a library with assembly, such as gonum's BLAS, " +
			"write the loop in Go assembly, or use simd/archsimd with GOEXPERIMENT=simd."
	case placement.UseWiderVectors:
		return "Use wider vectors."
	case placement.AddAccumulators:
		return "It has that width already, so keep more independent accumulators in registers and load less per operation."
	case placement.UseFMA:
		return "Use fused multiply-adds on the widest vectors."
	case placement.UseWidestVectors:
		return "Use the widest vectors, with at least eight independent accumulators."
	case placement.KeepLoadsInFlight:
		return "Keep more loads in flight: unroll the loop with several accumulators, " +
			"read several arrays side by side, or use vector loads."
	case placement.StopStriding:
		return fmt.Sprintf("It fetches %.1f bytes from %s for each that it uses, so it reads with a stride. %s",
			w.FetchedPerUsed(), w.Level, inOrder)
	case placement.StopScattering:
		return "Its traffic is no faster than scattered reads would be. " + inOrder
	}
	return unworded(w.Next.Remedy)
}

func counters(byUnit map[string]float64) string {
	var figures []string
	for _, unit := range record.CounterUnits() {
		value, counted := byUnit[unit]
		switch name, isShare := strings.CutSuffix(unit, "-%"); {
		case counted && isShare:
			figures = append(figures, fmt.Sprintf("%s %.0f%% of slots", name, value))
		case counted:
			figures = append(figures, fmt.Sprintf("%s %.2f", unit, value))
		}
	}
	return fmt.Sprintf("The counters give %s.", strings.Join(figures, ", "))
}

// Verdict says in a few words what holds a workload back.
func Verdict(w *placement.Workload) string {
	switch {
	case w.IsExplained():
		return Causes(w.Causes)
	case w.Roof == nil:
		return None
	case w.Roof.Bound == placement.MemoryBound:
		return fmt.Sprintf("at %s of %s's roof", Percent(w.Roof.Fraction), w.Level)
	}
	return fmt.Sprintf("at %s of the compute roof", Percent(w.Roof.Fraction))
}
