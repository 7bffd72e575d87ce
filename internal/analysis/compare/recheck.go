package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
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

// paired returns what the test's pairs say, with the sign test's p-value not yet adjusted.
func (t test) paired() Recheck {
	const best, limit = 0.15, 1e6
	old := t.base().Samples
	changes := make([]float64, min(len(old), len(t.Samples)))
	var worse, better float64
	for i := range changes {
		if changes[i] = t.worsening(old[i], t.Samples[i]); changes[i] > 0 {
			worse++
		} else if changes[i] < 0 {
			better++
		}
	}
	end := best
	if t.Better == Higher {
		end = 1 - best
	}
	finite := func(v float64) float64 { return max(-limit, min(v, limit)) }
	r := Recheck{
		len(changes), finite(quantile(changes, 0.5)), finite(t.worsening(quantile(old, end), quantile(t.Samples, end))), 1,
		quantile(changes, min(1, 0.5+1.65*0.5/math.Sqrt(float64(len(changes))))),
	}
	if worse > better {
		r.AdjustedP = min(1, 2*distuv.Binomial{N: worse + better, P: 0.5}.CDF(better))
	}
	return r
}

// Suspects returns the rows of a comparison of paired samples that are not
// cleared of a regression. It is generous, because a recheck decides.
func (c *Comparison) Suspects() (rows []*Row) {
	statistical, _ := c.tests()
	for _, t := range statistical {
		r := t.paired()
		if t.Verdict == Regression || r.atMost > t.Threshold || r.AtBest > t.Threshold {
			rows = append(rows, t.Row)
		}
	}
	return rows
}

// Confirm lets the rechecks alone decide what has regressed: the samples that
// raised a suspicion would be biased evidence for it. second may be nil.
func (c *Comparison) Confirm(second *Comparison) {
	statistical, _ := c.tests()
	var again []test
	if second != nil {
		varying, constant := second.tests()
		again = slices.Concat(varying, constant)
	}
	var rechecked []test
	var pValues []float64
	suspects := c.Suspects()
	for _, t := range statistical {
		if !slices.Contains(suspects, t.Row) {
			continue
		}
		t.Verdict = TooFew
		if i := slices.IndexFunc(again, func(u test) bool { return u.Title() == t.Title() && u.Unit == t.Unit }); i >= 0 {
			t.Recheck = new(again[i].paired())
			rechecked, pValues = append(rechecked, t), append(pValues, t.Recheck.AdjustedP)
		}
	}
	for i, adjusted := range holm(pValues, len(statistical)) {
		t, r := rechecked[i], rechecked[i].Recheck
		switch r.AdjustedP = adjusted; {
		case adjusted <= alpha && r.Worsening > t.Threshold && r.AtBest > t.Threshold/2:
			t.Verdict = Regression
		case 2*(distuv.Binomial{N: float64(r.Pairs), P: 0.5}).CDF(0)*float64(len(statistical)) <= alpha:
			t.Verdict = Unchanged
		}
	}
}
