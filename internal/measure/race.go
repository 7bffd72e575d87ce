package measure

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

const (
	// tie is a difference between kernels that is not worth another choice from one run to the next.
	tie = 0.004
	// mostDoubt is the most by which the kernel that is kept may seem slower than the best. A roof must not be beaten by more.
	mostDoubt = 0.02
	// leastScores is the fewest from which their noise can be told.
	leastScores = 3
	// sure is the standard errors from which a difference is taken to be real. The test is looked at after every round.
	sure = 3
)

// scores is the logarithms of one kernel's rates, one for each round that gave one.
type scores []float64

// race compares kernels by the levels of their scores.
type race struct {
	scores []scores // by kernel, in order of preference
	// quantile is the one that is a kernel's level. It is high, since a neighbour or a bad place only ever lowers a score.
	quantile float64
}

func (r race) level(i int) float64 { return stats.Quantile(r.scores[i], r.quantile) }

// fewest returns the number of scores that every kernel has.
func (r race) fewest() int {
	return len(slices.MinFunc(r.scores, func(a, b scores) int { return len(a) - len(b) }))
}

// noise estimates a score's standard deviation from all the kernels', since each has too few.
func (r race) noise() float64 {
	const madToDeviation = 1.48
	var distances []float64
	for _, own := range r.scores {
		if len(own) >= leastScores {
			middle := stats.Median(own)
			for _, score := range own {
				if score != middle { // the median's own distance says nothing
					distances = append(distances, math.Abs(score-middle))
				}
			}
		}
	}
	if len(distances) == 0 {
		return 0
	}
	return madToDeviation * stats.Median(distances)
}

// leader returns -1 while no kernel has enough scores.
func (r race) leader() int {
	best := -1
	for i, own := range r.scores {
		if len(own) >= leastScores && (best < 0 || r.level(i) > r.level(best)) {
			best = i
		}
	}
	return best
}

// behind returns how far a kernel trails the leader, and the standard error of that, which is infinite without enough scores.
func (r race) behind(i int) (gap, standardError float64) {
	const quartileOverMean = 1.36
	best := r.leader()
	if best < 0 || len(r.scores[i]) < leastScores {
		return 0, math.Inf(1)
	}
	return r.level(best) - r.level(i),
		quartileOverMean * r.noise() * math.Sqrt(1/float64(len(r.scores[i]))+1/float64(len(r.scores[best])))
}

// hasLost reports whether a kernel is surely slower than the leader, by more than a tie.
func (r race) hasLost(i int) bool {
	gap, standardError := r.behind(i)
	return gap > max(tie, sure*standardError)
}

// isDecided reports whether more rounds could not show the winner to be too slow.
func (r race) isDecided() bool {
	if len(r.scores) == 1 {
		return true
	}
	if r.fewest() < leastScores {
		return false
	}
	gap, standardError := r.behind(r.winner())
	return gap+sure*standardError < mostDoubt
}

// winner returns the first kernel that noise could put level with the leader, within mostDoubt.
func (r race) winner() int {
	for i, own := range r.scores {
		if gap, standardError := r.behind(i); len(own) >= leastScores && gap <= max(tie, min(standardError, mostDoubt)) {
			return i
		}
	}
	return 0
}
