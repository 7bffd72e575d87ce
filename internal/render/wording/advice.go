package wording

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Advice words all of a workload's.
func Advice(w *placement.Workload) []string {
	return Each(w.Advice, func(a placement.Advice) string { return oneAdvice(w, a) })
}

func oneAdvice(w *placement.Workload, advice placement.Advice) string {
	switch a := advice.(type) {
	case placement.OfScaling:
		return scalingOf(w.Scaling, w.Contests)
	case placement.OfContest:
		return otherContest(a.Contest)
	case placement.OfRemedy:
		return remedy(a.Remedy, w.Measure)
	case placement.OfCause:
		return finding(w, a.Finding)
	case placement.Reaches:
		return reaches(w)
	case placement.IsNarrow:
		return fmt.Sprintf("It runs %s, at %s of the %s peak. Such code can do %s GOP/s here, and FMAs on the widest vectors %s.",
			Ceiling(w.Ceiling), Percent(w.GOPs/w.Roof.PeakGOPs), w.DType, Short(w.Ceiling.GOPs), Short(w.Roof.PeakGOPs))
	case placement.TakeNextStep:
		return nextStep(w)
	case placement.AtThePeak:
		return "It is close to the roof, so only fewer operations or a narrower dtype will help much."
	case placement.MoveFewerBytes:
		if w.Level == roofline.L1 {
			return "To raise the roof, load less: keep values that are used again in local variables, " +
				"and work on several rows at once."
		}
		return fmt.Sprintf("To raise the roof, move fewer bytes from %s: "+
			"work on blocks that fit a nearer cache, fuse passes over the data, or use a narrower dtype.", w.Level)
	case placement.WriteAround:
		return "An ordinary store first reads the line that it overwrites. This roof takes non-temporal stores, which do not; " +
			"working in place has the same effect."
	case placement.UseAllCores:
		return fmt.Sprintf("Splitting the work over goroutines on all cores would raise its roof %s times.",
			Significant(a.Gain, 2))
	case placement.AboveTheRoof:
		if w.Roof.Bound == placement.ComputeBound || w.Level == roofline.L1 {
			return "It is above the roof. Probably it uses more threads than it says, " +
				"its work is overcounted, or the compiler removed some of it."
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
	return fmt.Sprintf("%s %s on %s; that link allows the lowest rate", w.Level, Bandwidth(w.Traffic[w.Level].Writes), cores)
}

// Bandwidth names that of a mix, which is nil if unknown.
func Bandwidth(writes *profile.Writes) string {
	const none = 0.005
	switch {
	case writes == nil:
		return "bandwidth at its best mix"
	case writes.Share < none:
		return "read bandwidth"
	case writes.OutOfPlace:
		return fmt.Sprintf("bandwidth with %s writes, out of place,", WholePercent(writes.Share))
	}
	return fmt.Sprintf("bandwidth with %s writes", WholePercent(writes.Share))
}

// Ceiling names the instructions that set it.
func Ceiling(c *placement.Ceiling) string {
	switch c.Unit {
	case record.Divides, record.FloatDivides:
		return "divides"
	case record.SquareRoots:
		return "square roots"
	}
	width := "scalar code"
	if c.VectorBits > 0 {
		width = fmt.Sprintf("%d-bit code", c.VectorBits)
	}
	if c.Fused {
		return width + " with FMA"
	}
	return width + " without FMA"
}

// Step names a workload's next ceiling.
func Step(step *placement.Step) string {
	if step.Ceiling == (record.Name{}) {
		return "the roof"
	}
	return Limit(step.Ceiling)
}

func reaches(w *placement.Workload) string {
	height := Short(w.Roof.Attainable) + " GOP/s"
	if w.Ops < 1 && w.Roof.Bound == placement.MemoryBound { // it only moves data
		height = Short(w.Traffic[w.Level].Bandwidth) + " GB/s"
	}
	text := fmt.Sprintf("It reaches %s of its roof of %s, which is %s.", Percent(w.Roof.Fraction), height, Roof(w))
	if c := w.Ceiling; c != nil && c.Unit != "" {
		text += fmt.Sprintf(" Its %s allow only about %s GOP/s.", Ceiling(c), Short(c.GOPs))
	}
	return text
}

func nextStep(w *placement.Workload) string {
	text := fmt.Sprintf("Next is %s, at %s GOP/s: %s times as fast. ", Step(w.Next), Short(w.Next.GOPs), Significant(w.Next.Speedup, 2))
	if w.Source != placement.Surveyed {
		text += "Only `ridgeline survey` can show what holds it back. What often helps here: "
	}
	return text + wayToCeiling(w)
}

func wayToCeiling(w *placement.Workload) string {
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
		return fmt.Sprintf("It fetches %.1f bytes from %s for each that it uses, so it reads with a stride. "+
			"Walk memory in order, by swapping loops or laying the data out as it is read.", w.FetchedPerUsed(), w.Level)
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
	case len(w.Contests) > 0 && w.Scaling.Holder == record.Holder(w.Contests[0].Kind):
		return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", Contested(w.Contests[0]), WholePercent(w.Contests[0].Share), w.Contests[0].Name), ": ")
	case w.IsExplained():
		return Causes(w.Causes)
	case w.Roof == nil:
		return None
	case w.Roof.Bound == placement.MemoryBound:
		return fmt.Sprintf("at %s of %s's roof", Percent(w.Roof.Fraction), w.Level)
	}
	return fmt.Sprintf("at %s of the compute roof", Percent(w.Roof.Fraction))
}
