package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const (
	alpha = 0.05
	// quietAlpha is just over what leastQuietSamples on each side can reach.
	quietAlpha = 0.101
)

// Verdict is what a judged change amounts to.
type Verdict string

// The verdicts.
const (
	Regression  Verdict = "regression"
	Improvement Verdict = "improvement"
	Unchanged   Verdict = "unchanged" // too small, or not significant
	TooFew      Verdict = "too few samples"
	Undecided   Verdict = "undecided" // time ran out
)

func (c *Comparison) chooseJudged() {
	var sharesSuite, sharesOthers bool
	for _, row := range c.Rows {
		if row.isShared() {
			sharesSuite, sharesOthers = sharesSuite || row.Suite, sharesOthers || !row.Suite
		}
	}
	units := c.judgedUnits()
	for _, row := range c.Rows {
		row.Judged = row.isJudged(sharesSuite && sharesOthers, units[row.Case])
	}
}

func (r *Row) isJudged(suiteIsControl bool, suiteUnit record.Unit) bool {
	switch {
	case r.Better == "" || !r.isShared():
		return false
	case !r.Suite:
		return true
	case suiteIsControl || !r.Case.Family.Row().Judged || r.changedMethod():
		return false
	}
	return r.Unit == string(suiteUnit)
}

func (r *Row) isAllocation() bool { return r.Unit == record.AllocsUnit || r.Unit == record.BytesUnit }

// isExact reports whether the change is in a count that never varied, which needs no statistics.
func (c Change) isExact() bool {
	constant := func(c *Cell) bool { return len(c.Samples) > 1 && slices.Min(c.Samples) == slices.Max(c.Samples) }
	return c.isAllocation() && constant(c.Base()) && constant(c.Cell)
}

// judged returns the judged changes: those that need statistics, and those that do not.
func (c *Comparison) judged() (statistical, exact []Change) {
	for _, change := range c.Changes() {
		switch {
		case !change.Judged:
		case change.isExact():
			exact = append(exact, change)
		default:
			statistical = append(statistical, change)
		}
	}
	return statistical, exact
}

func (c *Comparison) judge() {
	statistical, exact := c.judged()
	pValues := make([]float64, len(statistical))
	for i, t := range statistical {
		pValues[i] = *t.P
	}
	for i, adjusted := range holm(pValues, len(pValues)) {
		t := statistical[i]
		least := leastP(len(t.Base().Samples), len(t.Samples))
		t.Drift = t.drift()
		if t.isQuiet() {
			// A busy host leaves too few quiet samples to pass the correction. The drift guards in its place.
			t.Verdict = t.verdict(*t.P <= quietAlpha)
			continue
		}
		t.AdjustedP, t.Verdict = &adjusted, t.verdict(adjusted <= alpha)
		if t.Verdict == Unchanged && least*float64(len(statistical)) > alpha {
			t.Verdict = TooFew
		}
	}
	for _, t := range exact {
		t.Verdict = t.verdict(true)
	}
}

func (c Change) verdict(significant bool) Verdict {
	// The margin keeps a change of exactly the threshold from exceeding it by rounding.
	const margin = 1e-12
	least := max(c.Threshold, c.Drift) + margin
	switch worse := c.worsening(c.Base().Median, c.Median); {
	case significant && worse > least:
		return Regression
	case significant && -worse > least:
		return Improvement
	}
	return Unchanged
}

// holm adjusts the p-values of some of a family of tests; the rest count as not significant.
func holm(pValues []float64, family int) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(pValues[i], pValues[j]) })
	adjusted, highest := make([]float64, len(pValues)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(family-rank)*pValues[i]))
		adjusted[i] = highest
	}
	return adjusted
}

// leastP is the U-test's p-value for two sets of samples that do not overlap.
func leastP(n, m int) float64 {
	return 2 * math.Exp(-combin.LogGeneralizedBinomial(float64(n+m), float64(n)))
}

// samplesNeeded returns how many samples on each side let one of that many tests be significant.
func samplesNeeded(tests int) (n int) {
	for leastP(n, n)*float64(tests) > alpha {
		n++
	}
	return n
}

// Tally counts the judged changes, by verdict and in all.
func (c *Comparison) Tally() (verdicts map[Verdict]int, judged int) {
	verdicts = map[Verdict]int{}
	for _, change := range c.Changes() {
		if change.Judged {
			verdicts[change.Verdict]++
			judged++
		}
	}
	return verdicts, judged
}

// JudgesSuite reports whether any of the suite's cases is judged.
func (c *Comparison) JudgesSuite() bool {
	return slices.ContainsFunc(c.Rows, func(row *Row) bool { return row.Suite && row.Judged })
}
