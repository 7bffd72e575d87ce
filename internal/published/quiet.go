package published

import (
	"encoding/json"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
)

// Quiet is a measurement in the chunks in which its cores ran no other thread:
// what they can do, where the measurement itself is what the host delivered.
// It has a sample for each of the measurement's that had enough such chunks.
type Quiet struct {
	Summary
	// PerCycle is nil where the measurement's is.
	PerCycle *Summary
	// Share is the share of the chunks that were quiet, over all samples, from 0 to 1.
	Share float64
}

type quietJSON struct {
	Median          float64   `json:"median"`
	MedianPerCycle  *float64  `json:"median_per_cycle"`
	Samples         []float64 `json:"raw_samples"`
	PerCycleSamples []float64 `json:"raw_per_cycle_samples"`
	Share           float64   `json:"share"`
}

// MarshalJSON leaves out the intervals, which follow from the samples.
func (q *Quiet) MarshalJSON() ([]byte, error) {
	saved := quietJSON{Median: q.Median, Samples: q.Samples, PerCycleSamples: []float64{}, Share: q.Share}
	if q.PerCycle != nil {
		saved.MedianPerCycle, saved.PerCycleSamples = &q.PerCycle.Median, q.PerCycle.Samples
	}
	return json.Marshal(saved)
}

func publishQuiet(c *profile.Case) *Quiet {
	if c.Quiet == nil {
		return nil
	}
	q := &Quiet{Summary: SummaryOf(c.Quiet.Summary), Share: c.QuietShare()}
	if c.Quiet.Second != nil {
		q.PerCycle = new(SummaryOf(*c.Quiet.Second))
	}
	return q
}
