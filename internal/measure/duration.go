package measure

import (
	"fmt"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// sampleTime is shorter for the families that only add detail to the roof.
func (p *Plan) sampleTime(c *Case) time.Duration {
	length := p.Options.SampleTime
	switch c.tier() {
	case record.Detail:
		length /= 3
	case record.Curve:
		length /= 6
	}
	return max(minSampleTime, length)
}

// Estimate returns about how long the run will take, from its samples, their
// warm-ups, the trials, and the touching and linking of memory at a slow host's pace.
// Waiting for quiet cores can add half to the samples' time.
func (p *Plan) Estimate() time.Duration {
	const nanosPerLinkedByte = 2
	var total time.Duration
	for _, c := range p.Cases {
		total += time.Duration(p.Options.Count) * p.estimateSample(c)
		if len(c.candidates) > 2 && c.Name.Family == record.Memory {
			total += p.trial().estimate(len(c.candidates))
		}
	}
	var largest int64
	for _, b := range (layout{}).with(p.Cases...) {
		largest = max(largest, b.size())
	}
	return total + time.Duration(largest*nanosPerLinkedByte)
}

func (p *Plan) estimateSample(c *Case) time.Duration {
	const bytesPerNanosecond, overhead = 10, 500 * time.Microsecond
	sample := p.sampleTime(c) + c.warmUp.time + overhead
	if c.warmUp.primed {
		sample *= 2
	}
	if first := c.Workers[0]; c.warmUp.passes > 0 {
		touched := first.Bytes / int64(max(1, first.line/64))
		sample += time.Duration(2 * touched / bytesPerNanosecond)
	}
	return sample
}

// Forecast says what the run is about to do.
func (p *Plan) Forecast() string {
	return fmt.Sprintf("Measuring %d cases in %d rounds, which should take about %v.",
		len(p.Cases), p.Options.Count, p.Estimate().Round(time.Second))
}
