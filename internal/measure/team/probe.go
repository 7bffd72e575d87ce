package team

import (
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// Adds is a loop of integer adds.
type Adds struct {
	Loop    Loop
	PerStep int
}

// probeTime is the length of each part of a probe. One tick of the timer is 0.4% of it at most.
func probeTime(tick time.Duration) time.Duration { return max(4*time.Microsecond, 250*tick) }

// probe reads the core's clock, and its width if the job asks for that.
func (j *Job) probe(now func() time.Duration, length time.Duration) quiet.Probe {
	const usualGHz, usualWidth = 3, 4
	cycles := int(length) * usualGHz
	// Stores that bypass the cache take a moment to drain, and hold up the timer's own.
	j.Clock.Loop.Run(cycles / 2 / j.Clock.PerStep)
	p := quiet.Probe{GHzBefore: j.Clock.perNanosecond(now, cycles)}
	if j.Width != nil {
		p.AddsPerNanosecond = j.Width.perNanosecond(now, usualWidth*cycles)
		p.GHzAfter = j.Clock.perNanosecond(now, cycles)
	}
	return p
}

// perNanosecond times about that many adds. It returns 0 if an interruption spoilt the reading.
func (a *Adds) perNanosecond(now func() time.Duration, adds int) float64 {
	steps := adds / a.PerStep
	// The first call drains the pipeline of what ran before. The next two differ
	// only in length, which cancels the cost of the call and the timer.
	a.Loop.Run(1)
	t0 := now()
	a.Loop.Run(1)
	t1 := now()
	a.Loop.Run(1 + steps)
	t2 := now()
	elapsed := (t2 - t1) - (t1 - t0)
	if elapsed <= 0 {
		return 0
	}
	return float64(steps*a.PerStep) / float64(elapsed)
}
