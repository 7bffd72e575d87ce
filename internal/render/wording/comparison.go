package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Obstacle words what keeps the gate from knowing.
func Obstacle(obstacle compare.Obstacle) string {
	const allow = " --allow-different-hosts compares them all the same."
	const moreTime = "Raise --max-time, or narrow --bench or the packages."
	switch o := obstacle.(type) {
	case compare.SideFailed:
		return fmt.Sprintf("%s failed or is cut off (%s).", o.Side.Label, o.Problem)
	case compare.SideIncomplete:
		return o.Side.Label + " is a partial run of the suite."
	case compare.OtherHosts:
		return fmt.Sprintf("The hosts differ in %s.", HostFacts(o.Facts)) + allow
	case compare.OtherConditions:
		return fmt.Sprintf("The working sets or workers differ for %s.", Abridge(o.Names)) + allow
	case compare.NothingInCommon:
		return fmt.Sprintf("%s and %s have no benchmark in common whose unit has a known direction.",
			o.First.Label, o.Side.Label)
	case compare.TooFewSamples:
		return fmt.Sprintf("There are too few samples of %s for any regression to be significant: "+
			"with %d comparisons, each side needs at least %d.", Abridge(o.Names), o.Comparisons, o.Needed)
	case compare.OutOfTime:
		return fmt.Sprintf("Sampling was stopped with too few samples of %s. %s", Abridge(o.Names), moreTime)
	case compare.MayBeLarge:
		remedy := "More samples, or `compare --git`, would tell."
		switch isPaired := o.Changes[0].Shift.Paired; {
		case o.CutShort:
			remedy = moreTime
		case isPaired && o.BesideRegression:
			remedy = "With a regression shown, no more samples were taken of the close calls."
		case isPaired:
			remedy = "No more samples are taken of one benchmark, so it needs a larger threshold."
		}
		return fmt.Sprintf("Undecided, and too large to pass: %s. %s", Abridge(NamesInObstacle(o)), remedy)
	case compare.UnitNotJudged:
		if len(o.Titles) == 0 {
			return fmt.Sprintf("--unit names %s, but no benchmark is judged in that unit.", o.Unit)
		}
		return fmt.Sprintf("--unit names %s, which only one side has for %s.", o.Unit, Abridge(o.Titles))
	case compare.NotJudged:
		return fmt.Sprintf("Not judged: %s (%s).", Abridge(o.Titles), Cause(o.Why))
	case compare.Removed:
		return fmt.Sprintf("Removed, which --require-all does not allow: %s.", Abridge(o.Titles))
	case compare.PackagesMissing:
		return fmt.Sprintf("%s ends before %s, so it may be cut off, which --require-all does not allow.",
			o.Side.Label, Abridge(o.Packages))
	}
	return unworded(obstacle)
}

// Cause words why a benchmark was not judged.
func Cause(cause compare.Cause) string {
	switch c := cause.(type) {
	case compare.NoResult:
		return fmt.Sprintf("on %s, %s", c.Side.Label, c.Reason)
	case compare.NeverRan:
		return "no side has a result: " + c.Reason
	case compare.MayBeCutOff:
		return c.Side.Label + " lacks it, but failed or may be cut off"
	case compare.Indistinct:
		return "both sides have the name, but their labels, packages or -N suffixes do not line up"
	case compare.NoTime:
		return c.Side.Label + " gives no time"
	case compare.NotCounted:
		return "the survey on " + c.Side.Label + " lacks a whole count of instructions; its notes say why"
	case compare.OtherMethod:
		return "the sides were sampled by different methods, whose figures differ; measure the older one again"
	case compare.Unfinished:
		return "--max-time or a signal came first"
	case compare.NoKnownUnit:
		return `the sides share no unit whose direction is known; a line such as "Unit NAME better=lower" gives one`
	}
	return unworded(cause)
}

// ComparisonWarning words one of a comparison's warnings.
func ComparisonWarning(warning compare.Warning) string {
	switch w := warning.(type) {
	case compare.InputProblem:
		return fmt.Sprintf("In %s: %s.", w.Side.Label, w.Problem)
	case compare.InputNote:
		if w.Shared {
			return "On each side: " + Warning(w.Note)
		}
		if w.OfTheRun {
			return w.Side.Label + ": " + Warning(w.Note)
		}
		return Warning(w.Note)
	case compare.UnitMissing:
		return fmt.Sprintf("Only one side has %s for %s, so it is not compared.", w.Unit, Abridge(w.Titles))
	case compare.PartialRun:
		return w.Side.Label + " is a partial run."
	case compare.UnpooledSamples:
		return fmt.Sprintf("%s has %d sets of samples with another kernel or working set, which are left out.",
			w.Side.Label, len(w.Side.Unpooled))
	case compare.KernelsChanged:
		return fmt.Sprintf("The suite chose another of its assembly loops for %s.", Abridge(NamesInComparisonWarning(w)))
	case compare.ConditionsChanged:
		return fmt.Sprintf("The working sets, workers or page sizes differ for %s.", Abridge(w.Names))
	case compare.MethodChanged:
		return fmt.Sprintf("Only one side's chase is free of TLB misses in %s, so it is not judged.", Abridge(w.Names))
	case compare.IdleThreshold:
		return fmt.Sprintf("The threshold %q matches nothing.", w.Text)
	case compare.NotSurveyed:
		why, _, _ := strings.Cut(w.Why.Error(), "\n")
		return fmt.Sprintf("There is no survey of %s, which changes no verdict: %s.", w.Title, strings.TrimSuffix(why, ":"))
	case compare.CutShort:
		return "--max-time or a signal ended the sampling early."
	case compare.NotCleared:
		return fmt.Sprintf("Neither shown to be worse nor cleared of the threshold: %s.", Abridge(NamesInComparisonWarning(w)))
	case compare.LikeTheMachine:
		return fmt.Sprintf("On %s, the times of %d of %d benchmarks moved, "+
			"which looks more like the machine than the code. "+
			"`ridgeline bench` gives figures that repeat on a shared one.", w.Side.Label, w.Moved, w.Benchmarks)
	}
	return unworded(warning)
}

// undecided words a change with the worst that its interval allows.
func undecided(c compare.Change) string {
	change := "from 0"
	if deciding := c.DecidingChange(); deciding != nil {
		change = Signed(*deciding)
	}
	if c.Shift.Low == nil {
		return fmt.Sprintf("%s (%s in %s)", c.Title(), change, c.Unit)
	}
	return fmt.Sprintf("%s (%s in %s, or from %s to %s)", c.Title(), change, c.Unit, Signed(*c.Shift.Low), Signed(*c.Shift.High))
}

// TildeMeaning explains the mark of a change that is cleared.
const TildeMeaning = "~ marks a change that is no worse than its threshold."

// UndecidedMeaning explains that verdict.
const UndecidedMeaning = "An undecided change could be noise, and could be over its threshold."

// NotJudgedMeaning explains the rows without a verdict.
const NotJudgedMeaning = "A row is not judged if another unit stands for it, if it only describes the work, " +
	"or if it is a control."

// Regressions words each benchmark that has one, the largest first.
func Regressions(c *compare.Comparison) []string {
	groups := c.RegressionsByBenchmark()
	slices.SortStableFunc(groups, func(a, b []compare.Change) int { return cmp.Compare(b[0].Size(), a[0].Size()) })
	return Each(groups, func(changes []compare.Change) string { return Regression(c, changes) })
}

// Regression words one benchmark's.
func Regression(c *compare.Comparison, changes []compare.Change) string {
	first := changes[0]
	text := first.Title() + " went " + strings.Join(Each(changes, fromAndTo), ", and ")
	if len(c.Sides) > 2 {
		text += " on " + c.Sides[first.Side].Label
	}
	if first.Shift != nil && first.Shift.Paired {
		text += fmt.Sprintf(", over %d pairs of samples", len(first.Samples))
	}
	if first.ChangedKernel() {
		text += fmt.Sprintf("; the suite's loop for it changed from %s to %s", first.Base().Kernel, first.Kernel)
	}
	return text + "."
}

func fromAndTo(c compare.Change) string {
	text := fmt.Sprintf("from %s to %s %s", Measured(&c.Base().Summary), Measured(&c.Summary), c.Unit)
	switch change := c.DecidingChange(); {
	case change == nil:
		return text
	case c.MediansMislead():
		return text + fmt.Sprintf(" at the median, and by %s from one sample to the other (threshold %.4g%%)", Signed(*change), 100*c.Threshold)
	default:
		return text + fmt.Sprintf(" (%s, threshold %.4g%%)", Signed(*change), 100*c.Threshold)
	}
}

// ComparisonSummary starts with the verdict.
func ComparisonSummary(c *compare.Comparison) (sentences []string) {
	var regressions, lines []string
	switch {
	case c.Gate != nil:
		sentences = append(sentences, gateAnswer(c.Gate.Status)+verdictCounts(c))
		sentences = append(sentences, Each(c.Gate.Obstacles, Obstacle)...)
		regressions = Regressions(c)
	case c.Ranking != nil:
	case c.IsOfHosts():
		sentences = append(
			sentences,
			fmt.Sprintf("These are different hosts, so a difference is no regression. They differ in %s.",
				HostFacts(c.HostDifferences)),
		)
	default:
		sentences, regressions = append(sentences, verdictCounts(c)), Regressions(c)
	}
	// They follow the verdict at once, since they bear on what it is worth.
	sentences = slices.Insert(sentences, min(1, len(sentences)), GateChanges(c)...)
	for _, e := range c.Explained {
		if e.IsRegression {
			lines = append(lines, LookAt(e))
		}
	}
	switch {
	case c.Ranking != nil:
		lines = append(lines, Outliers(c.Ranking))
	case len(c.Controls) > 0 && !c.JudgesSuite() && !c.IsOfHosts():
		lines = append(lines, controls(c.Controls))
	}
	if c.Gate != nil && c.Gate.Status == compare.Fail && len(c.Plan) > 0 {
		lines = append(lines, howToAccept)
	}
	// A brief answer cuts the summary short, and must lose only further regressions.
	first := min(len(regressions), 3)
	return slices.Concat(sentences, regressions[:first], lines, regressions[first:])
}

func gateAnswer(status compare.Status) string {
	switch status {
	case compare.Pass:
		return "The gate passes: "
	case compare.Fail:
		return "The gate fails: "
	}
	return "The gate cannot know. It saw "
}

func verdictCounts(c *compare.Comparison) string {
	verdicts, judged := c.Tally()
	text := fmt.Sprintf("%s and %s in %s.", Count(verdicts[compare.Regression], "regression"),
		Count(verdicts[compare.Improvement], "improvement"), Count(judged, "comparison"))
	if c.IsOfHosts() {
		text = fmt.Sprintf("%d worse and %d better in %s.", verdicts[compare.Regression], verdicts[compare.Improvement],
			Count(judged, "comparison"))
	}
	if n := verdicts[compare.TooFew]; n > 0 {
		text += fmt.Sprintf(" In %d of them, there are too few samples to tell.", n)
	}
	if n := verdicts[compare.Undecided]; n > 0 {
		text += fmt.Sprintf(" Undecided: %d.", n)
	}
	text += unchanged(c)
	if n := len(c.TracedBenchmarks()); n > 0 {
		text += " " + Count(n, "benchmark function") + " met no change in an untimed run."
	}
	if shard := c.Shard(); shard.Count > 1 {
		text += fmt.Sprintf(" This is shard %v.", shard)
	}
	return text + fates(c) + thresholds(c)
}

// unchanged counts the packages that were not run, and the functions that were not in the others.
func unchanged(c *compare.Comparison) string {
	var counts []string
	functions := slices.DeleteFunc(slices.Clone(c.Plan), func(p record.Planned) bool {
		return p.Runs() || p.IsTraced || slices.Contains(c.Unchanged, p.Package)
	})
	if len(functions) > 0 {
		counts = append(counts, Count(len(functions), "benchmark function"))
	}
	if len(c.Unchanged) > 0 {
		counts = append(counts, Count(len(c.Unchanged), "package"))
	}
	if len(counts) == 0 {
		return ""
	}
	return " " + strings.Join(counts, " and ") + " unchanged, and so not run."
}

func thresholds(c *compare.Comparison) string {
	var all []float64
	for _, row := range c.Rows {
		if row.Judged && !slices.Contains(all, row.UsualThreshold()) {
			all = append(all, row.UsualThreshold())
		}
	}
	switch len(all) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" The threshold is %s%%.", Short(100*all[0]))
	}
	return fmt.Sprintf(" The thresholds are from %s%% to %s%%.", Short(100*slices.Min(all)), Short(100*slices.Max(all)))
}

// fates counts the benchmarks that are in no comparison.
func fates(c *compare.Comparison) string {
	var counts []string
	count := func(n int, fate string) {
		if n > 0 {
			counts = append(counts, Count(n, "benchmark")+" "+fate)
		}
	}
	count(len(c.Vanished), "removed")
	count(len(c.Appeared), "added")
	count(len(c.Unjudged), "not judged")
	if len(counts) == 0 {
		return ""
	}
	return " " + strings.Join(counts, ", ") + "."
}

func controls(all []compare.Control) string {
	const lead = "The suite's results serve as controls and are not judged. By them, the host "
	var moved []string
	for _, control := range all {
		if control.Moved {
			moved = append(moved, fmt.Sprintf("%s %s on %s", control.Part, Signed(control.Change), control.Side))
		}
	}
	if len(moved) == 0 {
		return lead + "did not move."
	}
	return lead + "moved (" + strings.Join(moved, ", ") + "), so a change may not be the code's."
}

// Outliers names those of a ranking.
func Outliers(r *compare.Ranking) string {
	var outliers []string
	for _, entry := range r.Entries {
		if entry.Outlier {
			outliers = append(outliers, fmt.Sprintf("%s (%s)", entry.Label, Signed(entry.Deviation)))
		}
	}
	if len(outliers) == 0 {
		return "No host is an outlier in " + r.Name + "."
	}
	return fmt.Sprintf("Outliers in %s: %s.", r.Name, strings.Join(outliers, ", "))
}

// HostFact returns "" if the host does not say.
func HostFact(h compare.Host, fact compare.HostFact) string { return strings.Join(h.Says(fact), "; ") }
