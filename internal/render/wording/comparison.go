package wording

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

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
	return phrase.Each(groups, func(changes []compare.Change) string { return Regression(c, changes) })
}

// Regression words one benchmark's.
func Regression(c *compare.Comparison, changes []compare.Change) string {
	first := changes[0]
	text := first.Title() + " went " + strings.Join(phrase.Each(changes, fromAndTo), ", and ")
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

// Medians writes both with three digits, since two would hide a small change. A count that never varied has them all.
func Medians(c compare.Change) (before, after string) {
	text := func(s *stats.Summary) string {
		if slices.Min(s.Samples) == slices.Max(s.Samples) {
			return phrase.Measured(s)
		}
		return phrase.MeasuredLike(s.Median, &stats.Summary{})
	}
	return text(&c.Base().Summary), text(&c.Summary)
}

// Interval writes that of a judged change, or "" if it has none.
func Interval(c compare.Change) string {
	if c.Shift == nil || c.Shift.Low == nil {
		return ""
	}
	return phrase.Changes(*c.Shift.Low, *c.Shift.High)
}

func fromAndTo(c compare.Change) string {
	before, after := Medians(c)
	switch change := c.DecidingChange(); {
	case change == nil, c.AllowsAnyChange():
		return fmt.Sprintf("from %s to %s %s", before, after, c.Unit)
	case c.MediansAgree():
		return fmt.Sprintf("from %s to %s %s (%s, threshold %.4g%%)", before, after, c.Unit, phrase.Signed(*change), 100*c.Threshold)
	default:
		return fmt.Sprintf("by %s from %s %s (threshold %.4g%%)", phrase.Signed(*change), before, c.Unit, 100*c.Threshold)
	}
}

// ComparisonSummary starts with the verdict.
func ComparisonSummary(c *compare.Comparison) (sentences []string) {
	var regressions, lines []string
	switch {
	case c.Gate != nil:
		sentences = append(sentences, gateAnswer(c.Gate.Status)+verdictCounts(c))
		sentences = append(sentences, phrase.Sentences(c.Gate.Obstacles)...)
		regressions = Regressions(c)
	case c.Ranking != nil:
	case c.IsOfHosts():
		sentences = append(
			sentences,
			fmt.Sprintf("These are different hosts, so a difference is no regression. They differ in %s.",
				phrase.Commas(c.HostDifferences)),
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
		lines = append(lines, HowToAccept(c))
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
	text := fmt.Sprintf("%s and %s in %s.", phrase.Count(verdicts[compare.Regression], "regression"),
		phrase.Count(verdicts[compare.Improvement], "improvement"), phrase.Count(judged, "comparison"))
	if c.IsOfHosts() {
		text = fmt.Sprintf("%d worse and %d better in %s.", verdicts[compare.Regression], verdicts[compare.Improvement],
			phrase.Count(judged, "comparison"))
	}
	if n := verdicts[compare.TooFew]; n > 0 {
		text += fmt.Sprintf(" In %d of them, there are too few samples to tell.", n)
	}
	if n := verdicts[compare.Undecided]; n > 0 {
		text += fmt.Sprintf(" It leaves %d undecided.", n)
	}
	text += unchanged(c)
	if n := len(c.TracedBenchmarks()); n > 0 {
		text += " " + phrase.Count(n, "benchmark function") + " ran none of the changed code in a first, untimed run, and so needed no timing."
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
		counts = append(counts, phrase.Count(len(functions), "benchmark function"))
	}
	if len(c.Unchanged) > 0 {
		counts = append(counts, phrase.Count(len(c.Unchanged), "package"))
	}
	if len(counts) == 0 {
		return ""
	}
	return " " + strings.Join(counts, " and ") + " unchanged, and so not run."
}

func thresholds(c *compare.Comparison) string {
	var all []float64
	for _, row := range c.Rows {
		if row.Judged && !row.AllowsAnyChange() && !slices.Contains(all, row.UsualThreshold()) {
			all = append(all, row.UsualThreshold())
		}
	}
	switch len(all) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" The threshold is %s%%.", phrase.Short(100*all[0]))
	}
	return fmt.Sprintf(" The thresholds are from %s%% to %s%%.", phrase.Short(100*slices.Min(all)), phrase.Short(100*slices.Max(all)))
}

// fates counts the benchmarks that are in no comparison.
func fates(c *compare.Comparison) string {
	var counts []string
	count := func(n int, fate string) {
		if n > 0 {
			counts = append(counts, phrase.Count(n, "benchmark")+" "+fate)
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

// Speed writes how much faster a part of the host became, with the interval.
func Speed(c compare.Control) (change, interval string) {
	if !c.Speed.IsBounded() {
		return phrase.Signed(c.Speed.Value - 1), "unknown"
	}
	return phrase.Signed(c.Speed.Value - 1), phrase.Changes(c.Speed.Low-1, c.Speed.High-1)
}

func controls(all []compare.Control) string {
	const lead = "Ridgeline also measured the host on each side. Those figures are not judged. "
	var moved, unclear []string
	for _, control := range all {
		_, interval := Speed(control)
		switch {
		case control.Moved():
			direction := "better"
			if control.Speed.Value < 1 {
				direction = "worse"
			}
			moved = append(moved, fmt.Sprintf("%s %s %s on %s", control.Name(), phrase.Percent(math.Abs(control.Speed.Value-1)), direction, control.Side))
		case !control.IsSteady():
			unclear = append(unclear, fmt.Sprintf("%s %s on %s", control.Name(), interval, control.Side))
		}
	}
	switch {
	case len(moved) > 0:
		return lead + "The host's speed moved (" + strings.Join(moved, ", ") + "), so a change of about that size may be the host's doing."
	case len(unclear) > 0:
		return lead + "They cannot tell whether its speed moved (" + strings.Join(unclear, ", ") + "; a minus means worse)."
	}
	return lead + "The host did not move."
}

// AgainstMedian writes a host's figure as a multiple of the fleet's.
func AgainstMedian(r *compare.Ranking, entry *compare.Ranked) string {
	if r.Centre <= 0 {
		return phrase.None
	}
	return phrase.Ratio(entry.Median / r.Centre)
}

// Outliers names those of a ranking, and any tie for its first place.
func Outliers(r *compare.Ranking) string {
	var outliers, first []string
	for _, entry := range r.Entries {
		if entry.Outlier {
			outliers = append(outliers, fmt.Sprintf("%s (%s the median)", entry.Label, AgainstMedian(r, entry)))
		}
		if entry.Rank == 1 {
			first = append(first, entry.Label)
		}
	}
	text := "No host is shown to be an outlier in " + r.Name + "."
	if len(outliers) > 0 {
		text = fmt.Sprintf("Outliers in %s: %s.", r.Name, strings.Join(outliers, ", "))
	}
	if len(first) > 1 {
		text += " The first place is a tie between " + phrase.Abridge(first) + ": no host is shown to be better than those."
	}
	if slices.ContainsFunc(r.Entries, func(entry *compare.Ranked) bool { return entry.Interval == nil }) {
		text += " Some hosts have under 6 samples, so even a large difference may not show."
	}
	return text
}

// HostFact returns "" if the host does not say.
func HostFact(h compare.Host, fact compare.HostFact) string { return strings.Join(h.Says(fact), "; ") }
