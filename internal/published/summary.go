package published

import (
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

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

// SummaryOf shares the samples.
func SummaryOf(s stats.Summary) Summary {
	return Summary{s.Samples, s.Median, s.Dispersion, (*Interval)(s.Interval)}
}
