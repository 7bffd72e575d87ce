package compare

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Shift is the change between two sides that the sampler took. It is what decides there, since
// layouts can part a benchmark's samples into two groups, between which a median jumps.
type Shift struct {
	// Change is the median of the changes from a sample of the first side to one of this
	// side: over the pairs that ran back to back, or for quiet figures over all pairs.
	Change float64 `json:"change"`
	// P is the sign test's for the former, and the U-test's for the latter. Between two runs, both count.
	P float64 `json:"p"`

	// These have the bad direction positive. atBest is between each side's best samples.
	worsening, atBest float64
	// least and most bound the worsening, each with about 97% confidence. They are infinite for too few samples.
	least, most float64
	samples     int     // on the side with fewer
	leastP      float64 // that so many could give
}

// Recheck is a Shift that took more than the first rounds to decide. Its JSON form is published.
type Recheck struct {
	Pairs int `json:"pairs"`
	// Worsening is the shift, with the bad direction positive.
	Worsening float64 `json:"worsening"`
	// AtBest is the same between each side's best samples, which are those with a
	// kind layout on a quiet machine. A change of alignment alone leaves it near 0.
	AtBest    float64 `json:"worsening_at_best"`
	AdjustedP float64 `json:"p_holm"`
}

// sigmas is how many standard deviations of a rank the bounds lie from the median.
const sigmas = 1.9

// alsoByLayout adds a sign test of the lines in their order. Two runs of the sampler give their
// n-th lines the same stack, so that finds a change that is no larger than the gap between two groups of layouts.
func (s *Shift) alsoByLayout(c Change) {
	const enough = 10
	if s.samples < enough {
		return
	}
	changes := make([]float64, s.samples)
	for i := range changes {
		changes[i] = c.worsening(c.Base().Samples[i], c.Samples[i])
	}
	s.P = min(1, 2*min(s.P, signTest(changes))) // doubled, since either test may find it
}

func (c Change) shift(inPairs bool) *Shift {
	old := c.Base().Samples
	s := &Shift{samples: min(len(old), len(c.Samples))}
	var changes []float64
	var reach float64 // in ranks
	if n, m := float64(len(old)), float64(len(c.Samples)); inPairs && n == m {
		for i := range old {
			changes = append(changes, c.worsening(old[i], c.Samples[i]))
		}
		reach, s.P, s.leastP = sigmas*math.Sqrt(n)/2, signTest(changes), math.Exp2(1-n)
	} else {
		changes = c.allChanges()
		reach = sigmas * math.Sqrt((n+m+1)/(12*n*m)) * float64(len(changes))
		s.P, s.leastP = *c.P, leastP(len(old), len(c.Samples))
	}
	s.worsening, s.least, s.most = stats.Median(changes), math.Inf(-1), math.Inf(1)
	if share := (reach + 0.25) / float64(len(changes)); share < 0.5 {
		s.least, s.most = stats.Quantile(changes, 0.5-share), stats.Quantile(changes, 0.5+share)
	}
	best := 0.15
	if s.Change = s.worsening; c.Better == record.Higher {
		best, s.Change = 1-best, 0-s.worsening // a plain minus would give -0
	}
	s.atBest = c.worsening(stats.Quantile(old, best), stats.Quantile(c.Samples, best))
	return s
}

// allChanges lets evenly spaced quantiles stand for a side with very many samples.
func (c Change) allChanges() (changes []float64) {
	const most = 100
	thinned := func(samples []float64) []float64 {
		if len(samples) <= most {
			return samples
		}
		quantiles := make([]float64, most)
		for i := range quantiles {
			quantiles[i] = stats.Quantile(samples, (float64(i)+0.5)/most)
		}
		return quantiles
	}
	after := thinned(c.Samples)
	for _, from := range thinned(c.Base().Samples) {
		for _, to := range after {
			changes = append(changes, c.worsening(from, to))
		}
	}
	return changes
}

// signTest returns the two-sided p-value of one sign's being that much more common than the other.
func signTest(changes []float64) float64 {
	var worse, better float64
	for _, change := range changes {
		if change > 0 {
			worse++
		} else if change < 0 {
			better++
		}
	}
	if worse == better {
		return 1
	}
	return min(1, 2*distuv.Binomial{N: worse + better, P: 0.5}.CDF(min(worse, better)))
}
