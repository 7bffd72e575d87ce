package compare

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

const alpha = 0.05

// Verdict is what a judged change amounts to.
type Verdict string

// The verdicts.
const (
	Regression  Verdict = "regression"
	Improvement Verdict = "improvement"
	Unchanged   Verdict = "unchanged" // too small, or not significant
	TooFew      Verdict = "too few samples"
)

// chooseJudged judges a suite case per cycle where it can, and not at all
// where it serves as a control for other benchmarks. The clock is the host's alone,
// and the sweep's sizes at the edge of a cache swing too widely to judge.
func (c *Comparison) chooseJudged() {
	controls := c.hasControls()
	perCycle := map[string]bool{}
	for _, row := range c.Rows {
		if name, _ := record.ParseName(row.Name); row.Suite && row.Unit == string(name.PerCycleUnit()) {
			perCycle[row.Name] = len(row.compared()) > 0
		}
	}
	for _, row := range c.Rows {
		row.Judged = row.Better != "" && len(row.compared()) > 0
		if name, _ := record.ParseName(row.Name); row.Suite {
			row.Judged = row.Judged && !controls && name.Family != record.Clock && name.Family != record.Sweep && perCycle[row.Name] == (row.Unit != string(name.Unit()))
		}
	}
}

func (c *Comparison) hasControls() bool {
	shared := func(suite bool) bool {
		return slices.ContainsFunc(c.Rows, func(row *Row) bool { return row.Suite == suite && len(row.compared()) > 0 })
	}
	return shared(true) && shared(false)
}

// test is one judged change.
type test struct {
	*Row
	*Cell
}

func (t test) base() *Cell { return t.Cells[0] }

// exact reports whether the change is in a count that never varied, which needs no statistics.
func (t test) exact() bool {
	constant := func(c *Cell) bool { return slices.Min(c.Samples) == slices.Max(c.Samples) }
	return (t.Unit == "allocs/op" || t.Unit == "B/op") && constant(t.base()) && constant(t.Cell)
}

// tests returns the judged changes: those that need statistics, and those that do not.
func (c *Comparison) tests() (statistical, exact []test) {
	for _, row := range c.Rows {
		for _, cell := range row.compared() {
			if t := (test{row, cell}); row.Judged && t.exact() {
				exact = append(exact, t)
			} else if row.Judged {
				statistical = append(statistical, t)
			}
		}
	}
	return statistical, exact
}

func (c *Comparison) judge() {
	statistical, exact := c.tests()
	pValues := make([]float64, len(statistical))
	for i, t := range statistical {
		pValues[i] = *t.P
	}
	for i, adjusted := range holm(pValues, len(pValues)) {
		t := statistical[i]
		t.AdjustedP, t.Verdict = &adjusted, t.verdict(adjusted <= alpha)
		if t.Verdict == Unchanged && leastP(len(t.base().Samples), len(t.Samples))*float64(len(statistical)) > alpha {
			t.Verdict = TooFew
		}
	}
	for _, t := range exact {
		t.Verdict = t.verdict(true)
	}
}

func (t test) verdict(significant bool) Verdict {
	// The margin keeps a change of exactly the threshold from exceeding it by rounding.
	const margin = 1e-12
	switch worse := t.worsening(t.base().Median, t.Median); {
	case significant && worse > t.Threshold+margin:
		return Regression
	case significant && -worse > t.Threshold+margin:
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
