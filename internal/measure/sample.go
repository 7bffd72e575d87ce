package measure

import (
	"context"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Metric is one value on a result line.
type Metric struct {
	Value float64
	Unit  record.Unit
}

// rates is the work of all of a case's workers together.
type rates struct {
	perNanosecond float64
	perCycle      float64 // 0 without a clock
	firstSteps    float64 // the first worker's steps per nanosecond
}

// primed reports whether the case is a chase that L3 might hold. Once other
// tenants evict part of one, it slows down, loses more, and never recovers: 19 ns
// became 170 ns within milliseconds on a shared Zen 5. So it runs in short
// windows, each after a fast pass that brings the lines back.
func (c *Case) primed() bool {
	return c.task == chaseTask && (c.Name.Level == roofline.L3 || c.Name.Family == record.Sweep || c.Name.Family == record.TLB)
}

// inRAM reports whether the case works on memory past every cache.
func inRAM(name record.Name) bool {
	return name.Level == roofline.RAM || name.Family == record.NUMA
}

const primedWindow = 1500 * time.Microsecond

// newJob has a cache case refill its cache, which other cases have used since
// the last sample. An L3 that only takes what L2 evicts needs several passes.
func newJob(c *Case, w Worker, loop *kernels.Loop) *team.Job {
	// Past this size one pass must do, and a chase warms up for no longer than it takes to replace any L2.
	const large, longestWarmUp = 16 << 20, 1024
	passes := 3
	if w.Bytes > large && c.Name.Level == "" {
		passes = 1
	}
	job := &team.Job{CPU: w.CPU, Loop: loop}
	switch {
	case inRAM(c.Name):
	case c.primed():
		// A quarter of a pass replaces what priming left in L2.
		job.WarmSteps = min(loop.Pass/4, longestWarmUp)
		job.Prime = func() {
			for range passes {
				loop.Prime()
			}
		}
	default:
		job.WarmSteps = passes * loop.Pass
	}
	return job
}

// warmTime lets the clock settle after the case before, and at RAM flushes what
// that case left in the caches.
func warmTime(c *Case) time.Duration {
	switch {
	case inRAM(c.Name):
		return 2 * time.Millisecond
	case c.primed():
		return 0
	case c.Name.Family == record.Sweep:
		return time.Millisecond / 4
	default:
		return time.Millisecond
	}
}

const sampleAttempts = 8

// Sample measures c for n sample times. It prints nothing. It returns no
// metrics if ctx ends first, or if the workers got nothing done.
func (s *Session) Sample(ctx context.Context, c *Case, n int) []Metric {
	b := s.bound[c]
	var r rates
	// On a busy host a worker can be off its CPU for all of a short sample: retake it at twice the length.
	for attempt := 0; attempt < sampleAttempts && r.firstSteps == 0 && ctx.Err() == nil; attempt++ {
		r = s.measure(ctx, b, warmTime(c), time.Duration(n)*s.sampleTime(c)<<attempt)
	}
	if ctx.Err() != nil || r.firstSteps == 0 {
		return nil
	}
	if b.unpinned && s.team.Pinned(c.cpus()) {
		s.pending = append(s.pending, record.Line{Unpinned: c.Name.String()})
	}
	b.unpinned = false

	if c.Name.Family == record.Loaded {
		loads := r.firstSteps * float64(s.chaser[0].Work)
		traffic := r.perNanosecond - r.firstSteps*float64(b.kernel.Work) + loads*float64(c.Workers[0].line)
		return []Metric{{1 / loads, c.Name.Unit()}, {traffic, c.Name.SecondUnit()}}
	}
	workers := float64(len(c.Workers))
	value := func(rate float64) float64 {
		switch c.Name.Unit() {
		case record.NsPerLoad, record.NsPerAdd:
			return workers / rate
		case record.NsPerHop:
			return 1 / rate
		case record.GHz:
			return rate / workers
		default:
			return rate
		}
	}
	metrics := []Metric{{value(r.perNanosecond), c.Name.Unit()}}
	if r.perCycle > 0 {
		metrics = append(metrics, Metric{value(r.perCycle), c.Name.PerCycleUnit()})
	}
	return metrics
}

// measure times b for length, in as many windows as the quota and a prompt
// answer to ctx call for.
func (s *Session) measure(ctx context.Context, b *binding, warm, length time.Duration) rates {
	longest := s.quota.longestWindow(len(b.jobs))
	if b.jobs[0].Prime != nil {
		longest = min(longest, primedWindow)
	}
	windows := (length + longest - 1) / longest
	window := length / windows
	var sum rates
	clocked := true
	for i := time.Duration(0); i < windows && ctx.Err() == nil; i++ {
		var results []team.Result
		s.quota.run(ctx, len(b.jobs), func() { results = s.team.Measure(b.jobs, warm, window) })
		sum.firstSteps += results[0].Steps / float64(window*windows)
		for _, result := range results {
			rate := result.Steps * float64(b.kernel.Work) / float64(window*windows)
			sum.perNanosecond += rate
			sum.perCycle += rate / result.GHz
			clocked = clocked && result.GHz > 0
			b.unpinned = b.unpinned || !result.Pinned
			s.noise.observe(window, result.OffCPU)
		}
	}
	if !clocked {
		sum.perCycle = 0
	}
	return sum
}
