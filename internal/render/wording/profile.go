package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Warnings words all of a result's.
func Warnings(r *analysis.Result) []string {
	unplaced := Each(r.Unplaced, func(name string) string {
		return name + " is not placed: its time or its operations are unknown. A --work rule needs ops=, " +
			"or ops-per-byte= with bytes."
	})
	return append(unplaced, slices.Concat(modelWarnings(r), projectionWarnings(r.Elsewhere), Each(r.Warnings, Warning))...)
}

// Warning words one of a profile's.
func Warning(warning profile.Warning) string {
	const overrideCaches = "The declared cache sizes may be false; --cache LEVEL=SIZE overrides them."
	switch w := warning.(type) {
	case profile.InputProblem:
		return fmt.Sprintf("In the input, %s.", strings.TrimSuffix(w.Text, "."))
	case profile.Recorded:
		return w.Text
	case profile.Partial:
		if w.Completed == 0 {
			return "This profile is partial: the text lacks the line that ends a run, or that run finished no round."
		}
		return fmt.Sprintf("This profile is partial: %d of %d rounds were completed.", w.Completed, w.Planned)
	case profile.RepeatedRun:
		return cmp.Or(w.Source, "An input") + " repeats samples of another input, which count once."
	case profile.SamplesLeftOut:
		return fmt.Sprintf("Some samples of %s are left out: %s.", w.Benchmark, w.Reason)
	case profile.FactsMissing:
		return fmt.Sprintf(`The "# ridgeline" lines are missing for %s, `+
			"so the topology, kernels, working sets and whether the run finished are unknown.", cases(w.Some))
	case profile.NotPooled:
		return fmt.Sprintf(
			"The runs differ in kernel, working set, workers or page size for %s. Those samples are not pooled: "+
				"the figure is from the run with the most, and the rest are listed as unpooled.", cases(w.Some))

	case profile.Unpinned:
		return fmt.Sprintf("Workers were not pinned to their CPUs in %s, so they may have moved between cores.",
			cases(w.Some))
	case profile.NoInterval:
		return fmt.Sprintf("There are fewer than 6 samples, and so no interval, for %s.", cases(w.Some))
	case profile.WideSpread:
		return fmt.Sprintf("Samples spread widely (an interquartile range over %s of the median) in %s. "+
			"The host is noisy; more rounds help.", Percent(profile.SpreadLimit), cases(w.Some))
	case profile.NeverQuiet:
		return fmt.Sprintf("There were too few quiet chunks for a quiet figure in %s: "+
			"another thread shared a core too often for samples of this length. "+
			"Longer ones, or a later run, may find some.", cases(w.Some))
	case profile.PartlyL2:
		return fmt.Sprintf("The working set is under twice the worker's L2 in %s, which therefore measures partly L2.",
			cases(w.Some))
	case profile.ReadsFaster:
		if !w.AreRoofs {
			return fmt.Sprintf("The read roof is clearly beaten by %s. A new run takes the faster as its roof.", cases(w.Some))
		}
		return fmt.Sprintf("The read roof is taken from %s, which read clearly faster than the level's Memory case.", cases(w.Some))
	case profile.SmallPages:
		return "Some or all of the memory is not on huge pages, so L3 and RAM figures include TLB misses."
	case profile.Decline:
		return fmt.Sprintf("Throughput fell by %.0f%% from the first rounds to the last, "+
			"as when a processor heats up or runs out of its power allowance.", 100*w.Share)
	case profile.SizeDiffers:
		return sizeDiffers(w.Level)
	case profile.HiddenSiblings:
		return fmt.Sprintf("CPUs %d and %d compute no more together than one does alone, "+
			"so they behave like SMT siblings. That holds for %d of the sampled pairs.",
			w.Pairs[0][0], w.Pairs[0][1], len(w.Pairs))
	case profile.LatencyAlike:
		return neighbours(w.Nearer, w.Farther, "measures like", "ns per load") + " " + overrideCaches
	case profile.ReadsInverted:
		return neighbours(w.Nearer, w.Farther, "reads slower than", "GB/s") + " " + overrideCaches

	case profile.NoFigure:
		return fmt.Sprintf("No figure for %s: %s.", Abridge(w.Benchmarks), w.Reason)
	case profile.NoResults:
		families := Each(w.Families, func(f record.Family) string { return string(f) })
		policies := Each(w.Policies, func(p roofline.Policy) string { return "the " + string(p) + " policy" })
		return fmt.Sprintf("The input has no results for %s.", strings.Join(append(families, policies...), ", "))
	case profile.Filtered:
		return fmt.Sprintf("The run measured only the cases that match %q.", w.Pattern)
	case profile.OtherHostLeftOut:
		return fmt.Sprintf("The few cases of the suite in %s are from another host, and are left out.",
			cmp.Or(w.Source, "one input"))
	case profile.OnlyControls:
		return "The host's figures are only the few that were taken beside the benchmarks. " +
			"For the whole roof, add the bench.txt of `ridgeline run`."
	case profile.NoRoofline:
		return "There is no roofline, which needs a Compute result and a Memory read result of one policy."
	}
	return unworded(warning)
}

func cases(some profile.Some) string {
	if some.All {
		return "every case"
	}
	return Abridge(Each(some.Names, record.Name.String))
}

func sizeDiffers(l profile.Level) string {
	declared := "no " + string(l.Level)
	if l.Declared > 0 {
		declared = fmt.Sprintf("an %s of %s", l.Level, bytesize.Format(l.Declared))
	}
	if l.Verdict == profile.NotSeen {
		return fmt.Sprintf(
			"The host declares %s, but the sweep's latencies show no such level, "+
				"so the figures for it may be partly another level's.", declared)
	}
	return fmt.Sprintf("The host declares %s, and one core can use about %s.", declared, bytesize.Rough(l.Measured))
}

func neighbours(nearer, farther *profile.Case, relation, unit string) string {
	return fmt.Sprintf("Under the %s policy, %s %s %s (%s and %s %s).",
		nearer.Name.Policy, nearer.Name.Level, relation, farther.Name.Level, Short(nearer.Median),
		Short(farther.Median), unit)
}

// Limit says in a few words what a case that is drawn on a roofline does.
func Limit(n record.Name) string {
	if bits := n.Kind.VectorBits(); bits > 0 {
		return fmt.Sprintf("%d-bit SIMD, no FMA", bits)
	}
	switch n.Kind {
	case record.ScalarChain:
		return "one scalar chain"
	case record.Scalar:
		return "independent scalars"
	case record.FMAAdd:
		return "FMA mixed with adds"
	case record.Logic:
		return "vector logic"
	case record.Shuffle:
		return "byte shuffles"
	}
	switch n.Pattern {
	case record.Random:
		return "random lines"
	case record.Strided:
		return "strided lines"
	case record.UnitStride:
		return "unit stride"
	case record.Prefetch:
		return "prefetched"
	case record.Streams:
		return "four streams"
	case record.Remote:
		return "remote node"
	}
	return "SIMD multiply-add"
}

// OnCores starts a sentence about a policy's figure.
func OnCores(policy roofline.Policy) string {
	switch policy {
	case roofline.Single:
		return "On one core"
	case roofline.Physical:
		return "On all cores"
	case roofline.Logical:
		return "On all threads"
	}
	return "On one core of " + string(policy)
}
