package team

import (
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// Adds is a loop of integer adds.
type Adds struct {
	Loop    Loop
	PerStep int

	rate float64 // per nanosecond, at its last reading
}

// probeTime is the least length of each part of a probe. One tick of the timer is 0.4% of it at most.
func probeTime(tick time.Duration) time.Duration { return max(4*time.Microsecond, 250*tick) }

// probe reads the core's clock, and its width if the job asks for that.
func (j *Job) probe(now func() time.Duration, length time.Duration) quiet.Probe {
	const usualGHz, usualWidth = 3, 4
	// Stores that bypass the cache take a moment to drain, and hold up the timer's own.
	j.Clock.Loop.Run(int(length) * usualGHz / 2 / j.Clock.PerStep)
	p := quiet.Probe{GHzBefore: j.Clock.perNanosecond(now, length, usualGHz)}
	if j.Width != nil {
		p.AddsPerNanosecond = j.Width.perNanosecond(now, length, usualWidth*usualGHz)
		p.GHzAfter = j.Clock.perNanosecond(now, length, usualGHz)
	}
	return p
}

// perNanosecond times the adds that take that long at the usual rate, or at the last one if that was higher.
// It returns 0 if an interruption spoilt the reading.
func (a *Adds) perNanosecond(now func() time.Duration, length time.Duration, usual float64) float64 {
	const mostOverUsual = 4 // a spoilt reading can be any size
	steps := int(float64(length)*min(max(usual, a.rate), mostOverUsual*usual)) / a.PerStep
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
	a.rate = float64(steps*a.PerStep) / float64(elapsed)
	return a.rate
}
