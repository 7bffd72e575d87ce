package profile

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// InputProblem is a failure, a damaged line or cut-off output, in the reader's words.
type InputProblem struct {
	doubt
	Text string
}

func (w InputProblem) Sentence() string {
	return fmt.Sprintf("In the input, %s.", strings.TrimSuffix(w.Text, "."))
}

// Recorded is a warning that the input holds as a sentence.
type Recorded struct{ Text string }

func (w Recorded) Sentence() string { return w.Text }

func (w Recorded) IsDoubt() bool { return record.StarvedShare(w.Text) > 0 }

func (w Recorded) Bearing() Bearing {
	if w.IsDoubt() {
		return Doubt
	}
	return Distortion
}

// InputRemark is something odd in the input that costs no result, in the reader's words.
type InputRemark struct {
	remark
	Text string
}

func (w InputRemark) Sentence() string { return InputProblem{Text: w.Text}.Sentence() }

// Partial is a run that did not finish. Completed is 0 if that is unknown.
type Partial struct {
	doubt
	Completed, Planned int
}

func (w Partial) Sentence() string {
	if w.Completed == 0 {
		return "This profile is partial: the text lacks the line that ends a run, or that run finished no round."
	}
	return fmt.Sprintf("This profile is partial: %d of %d rounds were completed.", w.Completed, w.Planned)
}

// RepeatedRun is an input whose run another one holds too.
type RepeatedRun struct {
	remark
	Source string
}

func (w RepeatedRun) Sentence() string {
	return cmp.Or(w.Source, "An input") + " repeats samples of another input, which count once."
}

// OtherHostLeftOut is an input whose incidental run is of another host than the profile's.
type OtherHostLeftOut struct {
	remark
	Source string
}

func (w OtherHostLeftOut) Sentence() string {
	return fmt.Sprintf("The few cases of the suite in %s are from another host, and are left out.",
		cmp.Or(w.Source, "one input"))
}

// SamplesLeftOut is a benchmark that has a figure, but did not run every time.
type SamplesLeftOut struct {
	remark
	record.Skip
}

func (w SamplesLeftOut) Sentence() string {
	return fmt.Sprintf("Some samples of %s are left out: %s.", w.Benchmark, w.Reason)
}

// FactsMissing is cases without their "# ridgeline" lines.
type FactsMissing struct {
	remark
	Some
}

func (w FactsMissing) Sentence() string {
	return fmt.Sprintf(`The "# ridgeline" lines are missing for %s, `+
		"so the topology, kernels, working sets and whether the run finished are unknown.", w.cases())
}

// NotPooled is cases that were measured in several ways.
type NotPooled struct {
	remark
	Some
}

func (w NotPooled) Sentence() string {
	return fmt.Sprintf(
		"The runs differ in kernel, working set, workers or page size for %s. Those samples are not pooled: "+
			"the figure is from the run with the most, and the rest are listed as unpooled.", w.cases())
}

// Unpinned is cases whose workers could move between cores.
type Unpinned struct {
	distortion
	Some
}

func (w Unpinned) Sentence() string {
	return fmt.Sprintf("Workers were not pinned to their CPUs in %s, so they may have moved between cores.",
		w.cases())
}

// NoInterval is cases with too few samples for one.
type NoInterval struct {
	remark
	Some
}

func (w NoInterval) Sentence() string {
	return fmt.Sprintf("There are fewer than 6 samples, and so no interval, for %s. A default `ridgeline run` takes enough.", w.cases())
}

// WideSpread is cases whose interquartile range is over [SpreadLimit] of their median.
type WideSpread struct {
	distortion
	Some
}

func (w WideSpread) Sentence() string {
	return fmt.Sprintf("Samples spread widely (an interquartile range over %s of the median) in %s. "+
		"The host is noisy. A larger --count takes more samples, which makes those figures surer.", phrase.Percent(SpreadLimit), w.cases())
}

// NeverQuiet is cases of the roof that had too few quiet chunks for a figure.
type NeverQuiet struct {
	gap
	Some
}

func (w NeverQuiet) Sentence() string {
	return fmt.Sprintf("There were too few quiet moments for a quiet figure in %s: "+
		"another thread shared a core too often for samples of this length. "+
		"Longer ones, or a later run, may find some.", w.cases())
}

// PartlyL2 is L3 cases whose working set is under twice L2.
type PartlyL2 struct {
	distortion
	Some
}

func (w PartlyL2) Sentence() string {
	return fmt.Sprintf("The working set is under twice the worker's L2 in %s, which therefore measures partly L2.",
		w.cases())
}

// ReadsFaster is cases that clearly beat their level's Memory case.
type ReadsFaster struct {
	remark
	Some
	AreRoofs bool
}

func (w ReadsFaster) Sentence() string {
	if !w.AreRoofs {
		return fmt.Sprintf("The read roof is clearly beaten by %s. A new run takes the faster as its roof.", w.cases())
	}
	return fmt.Sprintf("Another way of reading was clearly faster than the usual test of its level, so the read roof is the rate of %s. That puts no figure in doubt.", w.cases())
}

// SmallPages says that the host granted no huge pages.
type SmallPages struct{ distortion }

func (SmallPages) Sentence() string {
	return "Some or all of the memory is not on huge pages, so L3 and RAM figures include TLB misses."
}

// Decline is a fall in throughput from the first rounds to the last.
type Decline struct {
	doubt
	Share float64
}

func (w Decline) Sentence() string {
	return fmt.Sprintf("Throughput fell by %.0f%% from the first rounds to the last, "+
		"as when a processor heats up or runs out of its power allowance.", 100*w.Share)
}

// SizeDiffers is a cache that does not measure as it is declared.
type SizeDiffers struct {
	distortion
	Level Level
}

func (w SizeDiffers) Sentence() string { return sizeDiffers(w.Level) }

// HiddenSiblings is pairs of CPUs that behave like one core.
type HiddenSiblings struct {
	distortion
	Pairs [][2]int
}

func (w HiddenSiblings) Sentence() string {
	return fmt.Sprintf("CPUs %d and %d compute no more together than one does alone, "+
		"so they behave like SMT siblings. That holds for %d of the sampled pairs.",
		w.Pairs[0][0], w.Pairs[0][1], len(w.Pairs))
}

// LatencyAlike is a level that is hardly slower than the one before.
type LatencyAlike struct {
	distortion
	Nearer, Farther *Case
}

func (w LatencyAlike) Sentence() string {
	return neighbours(w.Nearer, w.Farther, "measures like", "ns per load") + " " + overrideCaches
}

// ReadsInverted is a level that reads faster than the one before.
type ReadsInverted struct {
	distortion
	Nearer, Farther *Case
}

func (w ReadsInverted) Sentence() string {
	return neighbours(w.Nearer, w.Farther, "reads slower than", "GB/s") + " " + overrideCaches
}

// NoFigure is the benchmarks that were skipped for one reason.
type NoFigure struct {
	gap
	Benchmarks []string
	Reason     string
}

func (w NoFigure) Sentence() string {
	return fmt.Sprintf("No figure for %s: %s.", phrase.Abridge(w.Benchmarks), w.Reason)
}

func (w NoFigure) Abridged() []string { return w.Benchmarks }

// NoResults is what every host has, and the run never planned.
type NoResults struct {
	gap
	Families []record.Family
	Policies []roofline.Policy
}

func (w NoResults) Sentence() string {
	families := phrase.Each(w.Families, func(f record.Family) string { return string(f) })
	policies := phrase.Each(w.Policies, func(p roofline.Policy) string { return "the " + string(p) + " policy" })
	return fmt.Sprintf("The input has no results for %s.", strings.Join(append(families, policies...), ", "))
}

// Filtered is a run that measured only what matches a pattern.
type Filtered struct {
	distortion
	Pattern string
}

func (w Filtered) Sentence() string {
	return fmt.Sprintf("The run measured only the cases that match %q.", w.Pattern)
}

// OnlyControls says that the suite's figures are a few control cases.
type OnlyControls struct{ remark }

func (OnlyControls) Sentence() string {
	return "The host's figures are only the few that were taken beside the benchmarks. " +
		"For the whole roof, add the bench.txt of `ridgeline run`."
}

// NoRoofline says that no policy has both a peak and a bandwidth.
type NoRoofline struct{ gap }

func (NoRoofline) Sentence() string {
	return "There is no roofline, which needs a Compute result and a Memory read result of one policy."
}

const overrideCaches = "The declared cache sizes may be false; --cache LEVEL=SIZE overrides them."

func sizeDiffers(l Level) string {
	declared := "no " + string(l.Level)
	if l.Declared > 0 {
		declared = fmt.Sprintf("an %s of %s", l.Level, bytesize.Format(l.Declared))
	}
	if l.Verdict == NotSeen {
		return fmt.Sprintf(
			"The host declares %s, but the sweep's latencies show no such level, "+
				"so the figures for it may be partly another level's.", declared)
	}
	return fmt.Sprintf("The host declares %s, and one core can use about %s.", declared, bytesize.Rough(l.Measured))
}

func neighbours(nearer, farther *Case, relation, unit string) string {
	return fmt.Sprintf("Under the %s policy, %s %s %s (%s and %s %s).",
		nearer.Name.Policy, nearer.Name.Level, relation, farther.Name.Level, phrase.Measured(&nearer.Summary),
		phrase.Measured(&farther.Summary), unit)
}
