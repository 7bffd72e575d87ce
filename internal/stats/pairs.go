package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Paired is for the log ratios of pairs of samples. Its bounds and its p-value hold however often they are looked at
// while pairs come in, so sampling may stop as soon as they are clear. They assume only that a pair is
// as likely to err upwards as downwards by any amount, which holds if the two sides are treated alike.
//
// The method is a bet. To test that the shift is at most m, start with 1 and stake part of it on each pair's lying above m.
// If the shift is m or less, the game is at best fair, and the chance of ever holding 20 is at most 1 in 20 (Ville's inequality).
// So each bound holds with 95% confidence. The estimate is the mean of the middle half of the pairs.
func Paired(logRatios []float64) Shift {
	const odds = 20
	sorted := slices.Sorted(slices.Values(logRatios))
	mirrored := make([]float64, len(sorted))
	for i, v := range sorted {
		mirrored[len(sorted)-1-i] = -v
	}
	quarter := len(sorted) / 4
	return Shift{
		Estimate: stat.Mean(sorted[quarter:len(sorted)-quarter], nil),
		Low:      lowerBound(sorted, odds),
		High:     -lowerBound(mirrored, odds),
		P:        min(1, 2/max(winnings(sorted, 0), winnings(mirrored, 0))),
		LeastP:   min(1, 2/winnings(slices.Repeat([]float64{math.Inf(1)}, len(sorted)), 0)),
	}
}

const (
	// A pair wins or loses in proportion to its distance from m, up to a scale. The best scale depends on the noise,
	// so the money is split evenly over several, from leastScale upwards, each twice the last.
	leastScale, scales = 0.005, 6
)

// bet is a share of the money, and the most of it that one pair can win or lose.
type bet struct{ share, stake float64 }

// bets keeps most for a bold stake, which decides a clear case in six pairs. That one loses in the long run if a
// quarter of the pairs are wild, as where a loop's alignment halves its speed. The cautious ones then win in the end.
func bets() []bet { return []bet{{0.8, 0.9}, {0.15, 0.45}, {0.05, 0.2}} }

// winnings returns what the bets on the values' lying above m end with.
func winnings(values []float64, m float64) (total float64) {
	for _, b := range bets() {
		for i := range scales {
			wealth, scale := b.share/scales, math.Ldexp(leastScale, i)
			for _, v := range values {
				wealth *= 1 + b.stake*max(-1, min((v-m)/scale, 1))
			}
			total += wealth
		}
	}
	return total
}

// lowerBound returns the greatest m that the bets reject. Winnings fall as m rises, so it is found by halving.
func lowerBound(sorted []float64, odds float64) float64 {
	const halvings = 40
	low, high := sorted[0]-math.Ldexp(leastScale, scales), sorted[len(sorted)-1]
	if winnings(sorted, low) < odds {
		return math.Inf(-1)
	}
	for range halvings {
		if middle := (low + high) / 2; winnings(sorted, middle) >= odds {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
