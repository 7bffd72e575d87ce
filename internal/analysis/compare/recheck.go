package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Recheck is a suspect's second measurement, on builds with other code layouts.
// Its samples come in pairs that ran back to back.
type Recheck struct {
	Pairs int `json:"pairs"`
	// Worsening is the median over the pairs, with the bad direction positive.
	Worsening float64 `json:"worsening"`
	// AtBest is the same between each side's best samples, which are those with a
	// kind layout on a quiet machine. A change of alignment alone leaves it near 0.
	AtBest    float64 `json:"worsening_at_best"`
	AdjustedP float64 `json:"p_holm"`

	atMost float64 // an upper bound on Worsening, with about 95% confidence
}

// paired returns what the change's pairs say, with the sign test's p-value not yet adjusted.
func (c Change) paired() Recheck {
	old := c.Base().Samples
	changes := make([]float64, min(len(old), len(c.Samples)))
	var worse, better float64
	for i := range changes {
		changes[i] = c.worsening(old[i], c.Samples[i])
		if changes[i] > 0 {
			worse++
		} else if changes[i] < 0 {
			better++
		}
	}
	best := 0.15
	if c.Better == record.Higher {
		best = 1 - best
	}
	// A sample's median lies within this many ranks of the true one, with 95% confidence on one side.
	upper := min(1, 0.5+1.65*0.5/math.Sqrt(float64(len(changes))))
	r := Recheck{
		Pairs:     len(changes),
		Worsening: stats.Median(changes),
		AtBest:    c.worsening(stats.Quantile(old, best), stats.Quantile(c.Samples, best)),
		AdjustedP: 1,
		atMost:    stats.Quantile(changes, upper),
	}
	if worse > better {
		r.AdjustedP = signTest(worse, better)
	}
	return r
}

// signTest returns the two-sided p-value of one sign's being that much more common than the other.
func signTest(commoner, rarer float64) float64 {
	return min(1, 2*distuv.Binomial{N: commoner + rarer, P: 0.5}.CDF(rarer))
}

// Suspects returns the rows of a comparison of paired samples that are not
// cleared of a regression. It is generous, because a recheck decides.
func (c *Comparison) Suspects() (rows []*Row) {
	statistical, _ := c.judged()
	for _, t := range statistical {
		if t.isSuspect() {
			rows = append(rows, t.Row)
		}
	}
	return rows
}

func (c Change) isSuspect() bool {
	switch r := c.paired(); {
	case c.Verdict == Regression:
		return true
	case c.isAllocation(): // a busy machine cannot hide a change in these
		return *c.P <= alpha && r.Worsening > c.Threshold
	default:
		return r.atMost > c.Threshold || r.AtBest > c.Threshold
	}
}

// Confirm lets the rechecks alone decide what has regressed: the samples that
// raised a suspicion would be biased evidence for it. second may be nil.
func (c *Comparison) Confirm(second *Comparison) {
	statistical, _ := c.judged()
	var again []Change
	if second != nil {
		varying, constant := second.judged()
		again = slices.Concat(varying, constant)
	}
	var rechecked []Change
	var pValues []float64
	suspects := c.Suspects()
	for _, t := range statistical {
		if !slices.Contains(suspects, t.Row) {
			continue
		}
		t.Verdict = TooFew
		if i := slices.IndexFunc(again,
			func(u Change) bool { return u.Title() == t.Title() && u.Unit == t.Unit }); i >= 0 {
			t.Recheck = new(again[i].paired())
			rechecked, pValues = append(rechecked, t), append(pValues, t.Recheck.AdjustedP)
		}
	}
	for i, adjusted := range holm(pValues, len(statistical)) {
		t, r := rechecked[i], rechecked[i].Recheck
		r.AdjustedP = adjusted
		switch {
		case adjusted <= alpha && r.Worsening > t.Threshold && r.AtBest > t.Threshold/2:
			t.Verdict = Regression
		case signTest(float64(r.Pairs), 0)*float64(len(statistical)) <= alpha:
			t.Verdict = Unchanged
		}
	}
}

// RanOutOfTime marks what more time could have decided: the changes with too few
// samples, and those that the rechecks so far have neither confirmed nor cleared. second may be nil.
func (c *Comparison) RanOutOfTime(second *Comparison) {
	var open []*Row
	if second != nil {
		open = second.Suspects()
	}
	for _, t := range c.Changes() {
		isOpen := func(row *Row) bool { return row.Title() == t.Title() && row.Unit == t.Unit }
		if t.Verdict == TooFew || t.Verdict == Unchanged && t.Recheck != nil && slices.ContainsFunc(open, isOpen) {
			t.Verdict = Undecided
		}
	}
}
