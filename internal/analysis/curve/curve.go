// Package curve finds the memory levels in a curve of latency against size.
package curve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

const (
	mostLevels = 5
	// A level is at least this much slower than the one before. TLB misses add less.
	leastStep = 1.9
	// A level has three sizes in a row within this ratio; the slope between two levels has not.
	flatness = 1.35
	plateau  = 3
)

// Level is a plateau of the curve.
type Level struct {
	Nanos float64
	// Bytes is the size at which latency is halfway to the next level's, on a
	// logarithmic scale. It is 0 for the last level.
	Bytes float64
}

// Fit splits the curve, whose sizes must ascend, into as many levels as it
// clearly shows. It fits steps to the logarithm of latency by least absolute
// deviation, which one noisy size cannot move.
func Fit(bytes, nanos []float64) []Level {
	logs := make([]float64, len(nanos))
	for i := range nanos {
		// The median of three neighbours drops a spike and keeps a step.
		logs[i] = math.Log(nanos[i])
		if i > 0 && i < len(nanos)-1 {
			logs[i] = math.Log(stats.Median(nanos[i-1 : i+2]))
		}
	}
	splits := bestSplits(logs)
	for _, ends := range slices.Backward(splits) {
		if levels := describe(bytes, logs, ends); levels != nil {
			return levels
		}
	}
	return nil
}

// bestSplits returns, for one step and more, where each step of the best fit ends.
func bestSplits(y []float64) (splits [][]int) {
	type fit struct {
		cost float64
		ends []int
	}
	best := map[int]fit{0: {}} // by the number of points covered
	for range mostLevels {
		longer := map[int]fit{}
		for end := 1; end <= len(y); end++ {
			for start := 0; start < end-1; start++ {
				before, reachable := best[start]
				if !reachable {
					continue
				}
				cost := before.cost + floats.Distance(y[start:end],
					slices.Repeat([]float64{stats.Median(y[start:end])}, end-start), 1)
				if found, exists := longer[end]; !exists || cost < found.cost {
					longer[end] = fit{cost, append(slices.Clone(before.ends), end)}
				}
			}
		}
		if best = longer; best[len(y)].ends != nil {
			splits = append(splits, best[len(y)].ends)
		}
	}
	return splits
}

// describe returns nil unless every step is a level.
func describe(bytes, logs []float64, ends []int) (levels []Level) {
	var heights []float64
	start := 0
	for i, end := range ends {
		step, height := logs[start:end], stats.Median(logs[start:end])
		if i < len(ends)-1 && !hasPlateau(step) || i > 0 && height-heights[i-1] < math.Log(leastStep) {
			return nil
		}
		if i > 0 {
			levels[i-1].Bytes = crossing(bytes, logs, start, (heights[i-1]+height)/2)
		}
		levels, heights, start = append(levels, Level{Nanos: math.Exp(height)}), append(heights, height), end
	}
	return levels
}

func hasPlateau(step []float64) bool {
	for i := plateau; i <= len(step); i++ {
		if floats.Max(step[i-plateau:i])-floats.Min(step[i-plateau:i]) < math.Log(flatness) {
			return true
		}
	}
	return false
}

// crossing interpolates where the curve passes height, between the points on either side of a step's edge.
func crossing(bytes, logs []float64, edge int, height float64) float64 {
	share := 0.5
	if rise := logs[edge] - logs[edge-1]; rise > 0 {
		share = min(1, max(0, (height-logs[edge-1])/rise))
	}
	return bytes[edge-1] * math.Pow(bytes[edge]/bytes[edge-1], share)
}
