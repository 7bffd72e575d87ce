package measure

import (
	"context"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Metric is one value on a result line.
type Metric struct {
	Value float64
	Unit  record.Unit
}

// rates is what a case's workers did in one sample.
type rates struct {
	perNanosecond rate
	perCycle      rate // zero without a clock
}

const sampleAttempts = 8

// Sample measures c for n sample times. It prints nothing. It returns no
// metrics if ctx ends first, or if the workers got nothing done.
func (s *Session) Sample(ctx context.Context, c *Case, n int) []Metric {
	b := s.bound[c]
	var r rates
	// On a busy host a worker can be off its CPU for all of a short sample: retake it at twice the length.
	for attempt := 0; attempt < sampleAttempts && r.perNanosecond.first == 0 && ctx.Err() == nil; attempt++ {
		r = s.measure(ctx, b, c.warmUp.time, time.Duration(n)*s.sampleTime(c)<<attempt)
	}
	if ctx.Err() != nil || r.perNanosecond.first == 0 {
		return nil
	}
	if b.unpinned && s.team.Pinned(c.cpus()) {
		s.pending = append(s.pending, record.Line{Unpinned: c.Name.String()})
	}
	b.unpinned = false
	return c.metrics(r)
}

func (c *Case) metrics(r rates) []Metric {
	figure, second := c.metric(c.Workers, r.perNanosecond)
	if r.perCycle.total > 0 {
		second, _ = c.metric(c.Workers, r.perCycle)
	}
	metrics := []Metric{{figure, c.Name.Unit()}}
	if second > 0 {
		metrics = append(metrics, Metric{second, c.Name.SecondUnit()})
	}
	return metrics
}

// measure times b for length, in as many windows as the quota and a prompt
// answer to ctx call for.
func (s *Session) measure(ctx context.Context, b *binding, warm, length time.Duration) rates {
	longest := s.quota.longestWindow(len(b.jobs))
	if b.primed {
		longest = min(longest, primedWindow)
	}
	windows := (length + longest - 1) / longest
	window := length / windows
	var sum rates
	clocked := true
	for n := time.Duration(0); n < windows && ctx.Err() == nil; n++ {
		var results []team.Result
		s.quota.run(ctx, len(b.jobs), func() { results = s.team.Measure(b.jobs, warm, window) })
		for i, result := range results {
			perNanosecond := result.Steps * float64(b.work[i]) / float64(window*windows)
			sum.perNanosecond.add(i, perNanosecond)
			sum.perCycle.add(i, perNanosecond/result.GHz)
			clocked = clocked && result.GHz > 0
			b.unpinned = b.unpinned || !result.Pinned
			s.noise.observe(window, result.OffCPU)
		}
	}
	if !clocked {
		sum.perCycle = rate{}
	}
	return sum
}

func (r *rate) add(worker int, work float64) {
	r.total += work
	if worker == 0 {
		r.first += work
	}
}
