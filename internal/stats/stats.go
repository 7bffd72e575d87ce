// Package stats holds the project's one median, its one quantile, and its tests of a shift between two sides.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat"
)

const confidence = 0.95

// Summary is a set of samples and their statistics, which are benchstat's.
type Summary struct {
	Samples []float64 // in the order taken
	Median  float64
	// Dispersion is the interquartile range.
	Dispersion float64
	// Interval bounds the median with 95% confidence. It is nil under 6 samples.
	Interval *Interval
}

// Interval is a confidence interval.
type Interval struct {
	Low  float64
	High float64
}

// Summarize keeps samples, and leaves their order alone.
func Summarize(samples []float64) Summary {
	if len(samples) <= 1 {
		return Summary{Samples: samples, Median: Median(samples)}
	}
	sorted := newSample(samples)
	found := benchmath.AssumeNothing.Summary(sorted, confidence)
	s := Summary{Samples: samples, Median: found.Center}
	s.Dispersion = max(0, Quantile(sorted.Values, 0.75)-Quantile(sorted.Values, 0.25))
	if !math.IsInf(found.Lo, 0) && !math.IsInf(found.Hi, 0) {
		s.Interval = &Interval{found.Lo, found.Hi}
	}
	return s
}

// Bounds returns the interval, or without one the median twice.
func (s *Summary) Bounds() (low, high float64) {
	if s.Interval == nil {
		return s.Median, s.Median
	}
	return s.Interval.Low, s.Interval.High
}

// Median is benchstat's. It is 0 for no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	below, above := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	if below == above { // and may be infinite
		return below
	}
	return below + (above-below)/2
}

// MedianDeviation returns the median of the values' distances from their median.
func MedianDeviation(values []float64) float64 {
	median, distances := Median(values), make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - median)
	}
	return Median(distances)
}

// Quantile interpolates between finite values, of which there must be one or
// more: the least is at p = 0, the median at 0.5 and the greatest at 1.
func Quantile(values []float64, p float64) float64 {
	// gonum places each value at its cumulative weight, so the first must weigh nothing.
	weights := slices.Repeat([]float64{1}, len(values))
	weights[0] = 0
	if !slices.IsSorted(values) {
		values = slices.Sorted(slices.Values(values))
	}
	return stat.Quantile(p, stat.LinInterp, values, weights)
}

// newSample copies, because benchmath sorts in place.
func newSample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// RelativeSpread returns the interval's farther end, relative to the median. It is 0 without either.
func (s *Summary) RelativeSpread() float64 {
	if s.Interval == nil || s.Median == 0 {
		return 0
	}
	return max(s.Interval.High-s.Median, s.Median-s.Interval.Low) / math.Abs(s.Median)
}
