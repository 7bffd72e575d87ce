package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

const alpha = 0.05

// Verdict is what a judged change amounts to.
type Verdict string

// The verdicts.
const (
	Regression  Verdict = "regression"
	Improvement Verdict = "improvement"
	Unchanged   Verdict = "unchanged" // cleared: it is no worse than its threshold
	Undecided   Verdict = "undecided"
	// TooFew is undecided, and so few samples could not have shown a regression.
	TooFew Verdict = "too few samples"
)

// isExact reports whether the change is in a count that never varied, which needs no statistics.
func (c Change) isExact() bool {
	least := 2 // samples
	// One counted run gives every line's instructions.
	if c.Unit == record.InstructionsUnit || c.isDeclaredExact || c.Base().isDeclaredExact {
		least = 1
	} else if !c.isAllocation() {
		return false
	}
	constant := func(c *Cell) bool {
		return len(c.judged()) >= least && slices.Min(c.judged()) == slices.Max(c.judged())
	}
	return constant(c.Base()) && constant(c.Cell)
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

// judge gives every judged change an interval, and a verdict by one rule: see [Change.decide].
func (c *Comparison) judge() {
	statistical, exact := c.judged()
	ofSuite := variationOf(statistical)
	families, shares := c.families(statistical)
	for _, family := range families {
		pValues := make([]float64, len(family))
		for i, t := range family {
			t.Shift = c.shiftOf(t, ofSuite)
			t.Drift = c.driftOf(t)
			pValues[i] = t.Shift.P
		}
		for i, p := range holm(pValues) {
			t, adjusted := family[i], min(1, p*float64(shares))
			t.AdjustedP, t.Verdict = &adjusted, t.decide(adjusted, len(family)*shares)
		}
	}
	for _, t := range exact {
		t.Verdict = t.verdictOfSize(t.worsening(t.Base().judged()[0], t.judged()[0]))
	}
}

// decide is the rule. A change is a regression or an improvement if it is significant, among that many tests,
// larger than its threshold, and all of its interval is beyond what the host can do. It is cleared if its interval
// ends within the threshold, with room for what the host can do. Otherwise it is undecided.
func (c Change) decide(adjustedP float64, tests int) Verdict {
	drift := c.driftBeyondInterval()
	hostCouldHave := drift > 0 && c.Shift.best <= drift && c.Shift.worst >= -drift
	switch bySize := c.verdictOfSize(c.Shift.worsening); {
	case c.AllowsAnyChange():
		return Unchanged
	case adjustedP <= alpha && bySize != Unchanged && !hostCouldHave:
		return bySize
	case c.Shift.worst+drift <= c.Threshold+rounding:
		return Unchanged
	case c.Shift.leastP*float64(tests) > alpha && (c.Shift.worsening > c.Threshold || math.IsInf(c.Shift.worst, 1)):
		return TooFew
	}
	return Undecided
}

// rounding keeps a change of exactly the threshold from exceeding it.
const rounding = 1e-9

func (c Change) verdictOfSize(worsening float64) Verdict {
	switch least := max(c.Threshold, c.driftBeyondInterval()) + rounding; {
	case worsening > least:
		return Regression
	case -worsening > least:
		return Improvement
	}
	return Unchanged
}

// AllowsAnyChange tells the threshold "any".
func (r *Row) AllowsAnyChange() bool { return r.Threshold >= largestChange }

// Large is the size of change that the gate must not pass while it is undecided: twice the threshold.
// Without such room, a change that lies right at the threshold could never be let through or stopped.
func (r *Row) Large() float64 {
	const leastThreshold = 0.01 // no number of samples can show that a time has not changed at all
	return 2 * max(r.Threshold, leastThreshold)
}

// MayBeLarge reports whether the change is undecided in a way that keeps the gate from passing. Between two files, that
// is one that measures as large. Pairs can be had until the doubt is gone, so there it is one that is not shown to be less.
func (c Change) MayBeLarge() bool {
	switch {
	case c.Verdict != Undecided:
		return false
	case c.Shift.Paired:
		return c.Shift.worst > c.Large() || c.Shift.worsening > c.Large()/2
	case c.Suite && !c.peers().keepsToOneCore(): // other tenants always move some of those that far
		return c.Shift.best > c.Large()
	}
	return c.Shift.worsening > c.Large()
}

// Open returns the benchmarks of two commits, measured in turn, that need more pairs.
func (c *Comparison) Open() map[record.BenchmarkID]bool {
	// Up to here, more are also taken to clear what would pass in any case, and to confirm an improvement.
	const pairsToTidy = 14
	// Once one regression is shown, no close call can change the gate's verdict.
	hasFailed := len(c.Regressed()) > 0
	return c.benchmarksWith(func(t Change) bool {
		isUntidy := t.Verdict == Undecided || t.Verdict == Unchanged && -t.Shift.worsening > t.Large()
		return t.Verdict == TooFew || t.MayBeLarge() && (!hasFailed || t.Shift.worsening > t.Large()) || isUntidy && len(t.Samples) < pairsToTidy
	})
}

// Suspects returns those of them that look like regressions so far.
func (c *Comparison) Suspects() map[record.BenchmarkID]bool {
	return c.benchmarksWith(func(t Change) bool {
		return t.Verdict != Regression && t.Verdict != Unchanged && t.Shift.worsening > t.Threshold
	})
}

// benchmarksWith looks only at the changes that need statistics.
func (c *Comparison) benchmarksWith(fits func(Change) bool) map[record.BenchmarkID]bool {
	found := map[record.BenchmarkID]bool{}
	statistical, _ := c.judged()
	for _, t := range statistical {
		if fits(t) {
			found[record.BenchmarkID{Package: t.Package, Name: t.fullName}] = true
		}
	}
	return found
}

// holm adjusts the p-values of a family of tests.
func holm(pValues []float64) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(pValues[i], pValues[j]) })
	adjusted, highest := make([]float64, len(pValues)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(pValues)-rank)*pValues[i]))
		adjusted[i] = highest
	}
	return adjusted
}

// samplesNeeded returns how many separate samples on each side let one of that many tests be significant.
func samplesNeeded(tests int) (n int) {
	for stats.LeastUTest(n, n)*float64(tests) > alpha {
		n++
	}
	return n
}

// Tally counts the judged changes, and the benchmarks that have each verdict in any unit.
func (c *Comparison) Tally() (verdicts map[Verdict]int, judged int) {
	type finding struct {
		title   string
		side    int
		verdict Verdict
	}
	verdicts = map[Verdict]int{}
	counted := map[finding]bool{}
	for _, change := range c.Changes() {
		if !change.Judged {
			continue
		}
		judged++
		if f := (finding{change.Title(), change.Side, change.Verdict}); !counted[f] {
			counted[f] = true
			verdicts[change.Verdict]++
		}
	}
	return verdicts, judged
}

// JudgesSuite reports whether any of the suite's cases is judged.
func (c *Comparison) JudgesSuite() bool {
	return slices.ContainsFunc(c.Rows, func(row *Row) bool { return row.Suite && row.Judged })
}
