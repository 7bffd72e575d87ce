package measure

import (
	"cmp"
	"context"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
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

const (
	sampleAttempts = 8
	// A working set that moves does so after each shortWindow, but at most mostMoves times in a sample.
	shortWindow = 26 // chunks
	mostMoves   = 16
)

// Sample measures c for n sample times, and returns its main metric first. It
// prints nothing. It returns no metrics if ctx ends first, or if the workers got nothing done.
func (s *Session) Sample(ctx context.Context, c *Case, n int) []Metric {
	defer s.putDataBack(c)
	b, length := s.bound[c], time.Duration(n)*s.sampleTime(c)
	if s.stopsEarly && n == 1 && b.isKnown() { // more are a length that the user has named
		length = min(length, team.TimeFor(shortWindow))
	}
	s.prepareSettling(c, b)
	tallies := make([]quiet.Tally, len(b.jobs))
	var r rates
	// On a busy host a worker can be off its CPU for all of a short sample: retake it at twice the length.
	for attempt := 0; attempt < sampleAttempts && r.perNanosecond.first == 0 && ctx.Err() == nil; attempt++ {
		r = s.measure(ctx, b, c.warmUp.time, length<<attempt, tallies)
	}
	if r.perNanosecond.first == 0 {
		return nil
	}
	metrics := c.metrics(r)
	if s.probes(c) {
		metrics = append(metrics, s.quietMetrics(ctx, c, length, tallies)...)
	}
	if ctx.Err() != nil {
		return nil
	}
	if b.unpinned && s.team.Pinned(c.cpus()) {
		s.pending = append(s.pending, record.Line{Unpinned: c.Name.String()})
	}
	b.unpinned = false
	b.samples++
	b.slowest, b.fastest = min(cmp.Or(b.slowest, r.perNanosecond.total), r.perNanosecond.total), max(b.fastest, r.perNanosecond.total)
	return metrics
}

// prepareSettling gives a worker longer if its last sample was of another level, which has pushed this one's data out.
func (s *Session) prepareSettling(c *Case, b *binding) {
	for _, job := range b.jobs {
		if c.warmUp.settles {
			job.Settling = refilling
		}
		if c.warmUp.settles && s.hasSettled[job.CPU] {
			job.Settling = settling
		}
		s.hasSettled[job.CPU] = c.warmUp.settles
	}
}

// isKnown reports whether the samples so far agree so well that short ones will do.
func (b *binding) isKnown() bool {
	const leastSamples, agreement = 3, 1.02
	return b.samples >= leastSamples && b.fastest < agreement*b.slowest
}

func (c *Case) metrics(r rates) []Metric {
	figure, second := c.metric(c.Workers, r.perNanosecond)
	if r.perCycle.total > 0 && c.Name.PerCycleUnit() != "" {
		second, _ = c.metric(c.Workers, r.perCycle)
	}
	metrics := []Metric{{figure, c.Name.Unit()}}
	if second > 0 {
		metrics = append(metrics, Metric{second, c.Name.SecondUnit()})
	}
	return metrics
}

// quietMetrics gives only the share unless every worker has had enough quiet chunks since the last figure.
func (s *Session) quietMetrics(ctx context.Context, c *Case, length time.Duration, tallies []quiet.Tally) []Metric {
	b, share := s.bound[c], 0.0
	s.awaitQuiet(ctx, c, length, tallies)
	for _, t := range tallies {
		share += float64(t.Quiet) / float64(max(1, t.Chunks))
	}
	shareMetric := Metric{share / float64(len(tallies)), record.QuietShare}
	if !b.held.complete(tallies) {
		b.held.keep(tallies)
		return []Metric{shareMetric}
	}
	var r rates
	for i, t := range b.held.take(tallies) {
		perNanosecond, perCycle := t.Rates()
		r.perNanosecond.add(i, perNanosecond*float64(b.work[i]))
		r.perCycle.add(i, perCycle*float64(b.work[i]))
	}
	metrics := c.metrics(r)
	for i := range metrics {
		metrics[i].Unit = metrics[i].Unit.Quiet()
	}
	s.coreWatch.rely(b.jobs)
	b.quietSamples++
	return append(metrics, shareMetric)
}

// measure times b for length, in as many windows as the quota and a prompt
// answer to ctx call for. It adds any probed chunks to the workers' tallies.
func (s *Session) measure(ctx context.Context, b *binding, warm, length time.Duration, tallies []quiet.Tally) rates {
	longest := s.quota.longestWindow(len(b.jobs))
	if b.primed {
		longest = min(longest, primedWindow)
	}
	if b.movable != nil {
		longest = min(longest, max(team.TimeFor(shortWindow), length/mostMoves))
	}
	windows := (length + longest - 1) / longest
	window := length / windows
	var sum rates
	clocked := true
	for n := time.Duration(0); n < windows && ctx.Err() == nil; n++ {
		b.move()
		if b.movable != nil && n > 0 {
			warm = 0 // the clock has settled
		}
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
		if b.jobs[0].Width != nil {
			s.coreWatch.observe(b.jobs, results, tallies)
			for i, m := range b.movable {
				var own quiet.Tally
				own.Add(results[i].Series, s.coreWatch.classOf[b.jobs[i].CPU].width)
				if !m.roams {
					m.judge(&own)
				}
			}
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
