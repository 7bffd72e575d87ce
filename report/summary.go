package report

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

const confidence = 0.95

// Summary is a set of samples and their statistics, which are benchstat's.
type Summary struct {
	Samples []float64 `json:"raw_samples"` // in the order taken
	Median  float64   `json:"median"`
	// Dispersion is the interquartile range.
	Dispersion float64 `json:"dispersion"`
	// Interval bounds the median with 95% confidence. It is nil under 6 samples.
	Interval *Interval `json:"interval"`
}

// Interval is a confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func summarize(samples []float64) Summary {
	s := Summary{Samples: samples}
	if len(samples) == 1 {
		s.Median = samples[0]
	}
	if len(samples) <= 1 {
		return s
	}
	sorted := benchmath.NewSample(slices.Clone(samples), &benchmath.DefaultThresholds)
	stats := benchmath.AssumeNothing.Summary(sorted, confidence)
	s.Median, s.Dispersion = stats.Center, quantile(sorted.Values, 0.75)-quantile(sorted.Values, 0.25)
	if !math.IsInf(stats.Lo, 0) && !math.IsInf(stats.Hi, 0) {
		s.Interval = &Interval{stats.Lo, stats.Hi}
	}
	return s
}

// quantile interpolates between order statistics, as NumPy does by default.
func quantile(sorted []float64, p float64) float64 {
	index, fraction := math.Modf(p * float64(len(sorted)-1))
	low, high := sorted[int(index)], sorted[min(int(index)+1, len(sorted)-1)]
	return low + float64(fraction*(high-low)) // unfused, so that every host gets the same bits
}
