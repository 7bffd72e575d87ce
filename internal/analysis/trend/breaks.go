package trend

import (
	"math"
	"slices"
)

// possibleBreaks returns the runs at which a segment may begin or end, in order. Trying every pair of runs takes the square
// of their number, so a long history offers only a coarse grid, on which a drift can bend, and the places that look like steps.
func (s sums) possibleBreaks(stepPrice float64) []int {
	const grid = 200
	runs := len(s.y) - 1
	breaks := []int{runs}
	for at := 0; at < runs; at += (runs + grid - 1) / grid {
		breaks = append(breaks, at)
	}
	// Windows of each size overlap by half, so every step lies well inside one that has no other (Kovács and others' seeded intervals).
	for width := 2 * leastRuns; runs > grid && width < 2*runs; width *= 2 {
		for start := 0; start < runs-width/2; start += width / 2 {
			if at, isWorthIt := s.bestStep(start, min(start+width, runs), stepPrice); isWorthIt {
				breaks = append(breaks, at)
			}
		}
	}
	slices.Sort(breaks)
	return slices.Compact(breaks)
}

// bestStep returns where two flat lines fit a stretch best, and whether they beat one line by half of a step's price.
func (s sums) bestStep(start, end int, stepPrice float64) (at int, isWorthIt bool) {
	least := math.Inf(1)
	for i := start + 1; i < end; i++ {
		if cost := s.flatCost(start, i) + s.flatCost(i, end); cost < least {
			at, least = i, cost
		}
	}
	return at, least+stepPrice/2 < s.flatCost(start, end)
}

// flatCost is the squared error of a stretch about its mean.
func (s sums) flatCost(start, end int) float64 {
	total := s.y[end] - s.y[start]
	return s.yy[end] - s.yy[start] - total*total/float64(end-start)
}
