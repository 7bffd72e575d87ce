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
	Undecided   Verdict = "undecided" // time ran out
)

func (c *Comparison) chooseJudged(onlyUnits []string) {
	var sharesSuite, sharesOthers bool
	for _, row := range c.Rows {
		if row.isShared() {
			sharesSuite, sharesOthers = sharesSuite || row.Suite, sharesOthers || !row.Suite
		}
	}
	// The sampler's few cases of the suite are controls even where no other benchmark is shared.
	hasControls := !c.inTurn && slices.ContainsFunc(c.Sides, (*Side).isSampled)
	units := c.judgedUnits()
	for _, row := range c.Rows {
		row.Judged = row.isJudged(sharesSuite && sharesOthers || hasControls, units[row.Case])
	}
	c.chooseTimes()
	if len(onlyUnits) == 0 {
		return
	}
	for _, row := range c.Rows {
		row.Judged = slices.Contains(onlyUnits, row.Unit) && row.Better != "" && row.isShared()
	}
}

func (r *Row) isJudged(suiteIsControl bool, suiteUnit record.Unit) bool {
	switch {
	case r.Better == "" || !r.isShared():
		return false
	case !r.Suite:
		return !describesWork(r.Unit)
	case suiteIsControl || !r.Case.Family.Row().Judged || r.changedMethod():
		return false
	}
	return r.Unit == string(suiteUnit)
}

func (r *Row) isAllocation() bool { return r.Unit == record.AllocsUnit || r.Unit == record.BytesUnit }

// isExact reports whether the change is in a count that never varied, which needs no statistics.
func (c Change) isExact() bool {
	least := 2                             // samples
	if c.Unit == record.InstructionsUnit { // one counted run gives every line's
		least = 1
	} else if !c.isAllocation() {
		return false
	}
	constant := func(c *Cell) bool { return len(c.Samples) >= least && slices.Min(c.Samples) == slices.Max(c.Samples) }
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

func (c *Comparison) judge() {
	statistical, exact := c.judged()
	pValues := make([]float64, len(statistical))
	for i, t := range statistical {
		c.weigh(t)
		pValues[i] = t.DecidingP()
	}
	for i, adjusted := range holm(pValues) {
		c.decide(statistical[i], adjusted, len(statistical))
	}
	for _, t := range exact {
		t.Verdict = t.verdict(true)
	}
}

// weigh sets what a change is judged by, besides its medians.
func (c *Comparison) weigh(t Change) {
	sampled := c.Sides[0].isSampled() && c.Sides[t.Side].isSampled()
	if sampled {
		t.Shift = t.shift(c.inTurn && !t.isQuiet())
	}
	switch {
	case t.Suite && !c.inTurn:
		t.Drift = t.drift()
	case t.isBackstop:
		t.Drift = backstopMargin
	case t.isQuiet() && c.inTurn:
		t.Drift = t.clockDrift()
	case t.isQuiet():
		t.Drift = max(t.clockDrift(), t.collectorDrift())
		if sampled {
			t.Shift.alsoByLayout(t)
		}
	case sampled && !c.inTurn:
		t.Drift = t.sampledDrift()
	}
}

// decide gives one of that many changes its verdict.
func (c *Comparison) decide(t Change, adjustedP float64, tests int) {
	if t.Suite && t.isQuiet() && !c.inTurn {
		// A busy host leaves too few quiet samples to pass the correction. The drift guards in its place.
		const rounding = 1.001
		apart := *t.P <= rounding*leastP(len(t.Base().Samples), len(t.Samples))
		t.Verdict = t.verdict(*t.P <= 2*alpha || apart)
		return
	}
	t.AdjustedP, t.Verdict = &adjustedP, t.verdict(adjustedP <= alpha)
	least, cleared := leastP(len(t.Base().Samples), len(t.Samples)), false
	if s := t.Shift; s != nil {
		least, cleared = s.leastP, s.most <= t.Threshold || c.inTurn && !t.isOpen()
	}
	if t.Verdict == Unchanged && !cleared && least*float64(tests) > alpha {
		t.Verdict = TooFew
	}
	if !c.inTurn {
		return
	}
	if t.OnlyAtWorst() {
		t.Verdict = Unchanged
	}
	if c.turn.CutShort && t.Verdict != Regression && !cleared && t.isOpen() {
		t.Verdict = Undecided
	}
	if s := t.Shift; max(len(t.Base().Samples), len(t.Samples)) > c.turn.FirstRounds {
		t.Recheck = &Recheck{Pairs: s.samples, Worsening: s.worsening, AtBest: s.atBest, AdjustedP: adjustedP}
	}
}

// DecidingP returns the p-value that the verdict goes by, before any correction.
func (c Change) DecidingP() float64 {
	if c.Shift != nil {
		return c.Shift.P
	}
	return *c.P
}

// DecidingChange returns the change that the verdict goes by. It is nil for one from 0.
func (c Change) DecidingChange() *float64 {
	if c.Shift != nil && c.Change != nil {
		return &c.Shift.Change
	}
	return c.Change
}

// Size is that of the deciding change, whichever way it goes. It is infinite for a change from 0.
func (c Change) Size() float64 {
	if c.Change == nil {
		return math.Inf(1)
	}
	return math.Abs(*c.DecidingChange())
}

// OnlyAtWorst reports whether a shift passes its threshold although the sides' best samples are alike,
// as when one side has drawn more unkind layouts.
func (c Change) OnlyAtWorst() bool {
	return c.Shift != nil && c.Shift.worsening > c.Threshold && c.Shift.atBest <= c.Threshold/2 &&
		(c.Verdict == Regression || c.Verdict == Unchanged)
}

// worse returns the change that the verdict goes by, with the bad direction positive.
func (c Change) worse() float64 {
	if c.Shift != nil {
		return c.Shift.worsening
	}
	return c.worsening(c.Base().Median, c.Median)
}

func (c Change) verdict(significant bool) Verdict {
	// The margin keeps a change of exactly the threshold from exceeding it by rounding.
	const margin = 1e-12
	switch least := max(c.Threshold, c.Drift) + margin; {
	case significant && c.worse() > least:
		return Regression
	case significant && -c.worse() > least:
		return Improvement
	}
	return Unchanged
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
