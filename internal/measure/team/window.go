package team

import (
	"sync/atomic"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
)

const (
	// chunkTime is the least that a call to a kernel should take: long enough to
	// hide the timer, short enough not to hold up the collector.
	chunkTime = 100 * time.Microsecond
	// probeSpacing, in lengths of a probe, makes the clock probes cost a quarter of a percent.
	probeSpacing = 400
)

// Loop is something to time, such as a bound kernel.
type Loop interface{ Run(steps int) }

// Attempter is a Loop whose steps may come to nothing, as when it waits for
// another worker. Its successes count in place of its steps.
type Attempter interface {
	Loop
	// Successes returns those of the last Run.
	Successes() int
}

// Job is one worker's part in a measurement.
type Job struct {
	CPU  int
	Loop Loop
	// Slow asks for a core of a slower class, where workers cannot be pinned to one.
	Slow bool
	// Prime, unless nil, runs before the warm-up.
	Prime func()
	// WarmSteps is the least work to do, untimed, before the window.
	WarmSteps int
	// Clock, unless nil, takes ClockCycles core cycles per step.
	Clock       Loop
	ClockCycles int

	chunk int // steps per call, kept from window to window
}

// Result is what one worker did in a window.
type Result struct {
	Steps float64
	GHz   float64 // 0 without a clock
	// Pinned says that the worker was bound to its CPU, and on it at both ends.
	Pinned bool
	// OffCPU is the share of the time for which the worker did not run.
	OffCPU float64
}

// window is the span in which work counts. It opens once every worker is warm.
type window struct {
	length  time.Duration
	warm    time.Duration
	cold    atomic.Int32
	opening atomic.Int64 // on the timer; 0 until it is known
}

// Measure runs the jobs together. Each warms up for at least warm, and keeps
// running until the common window closes, so none ever has the machine to itself.
func (t *Team) Measure(jobs []*Job, warm, length time.Duration) []Result {
	defer Reserve(len(jobs))()
	w := &window{length: length, warm: warm}
	w.cold.Store(int32(len(jobs)))
	cpus := make([]int, len(jobs))
	for i, job := range jobs {
		cpus[i] = job.CPU
	}
	results := make([]Result, len(jobs))
	timer := newTimer()
	t.Do(cpus, func(i int) { results[i] = jobs[i].run(w, timer) })
	return results
}

func (j *Job) run(w *window, now timer) Result {
	if j.Slow {
		defer steerToSlowCores()()
	}
	result := Result{Pinned: isPinned(j.CPU)}
	began, cpuBefore := now.read(), threadTime()
	j.warmUp(now, began+w.warm)
	if w.cold.Add(-1) == 0 {
		w.opening.Store(int64(now.read()) + 1)
	}
	var probes clockProbes
	attempter, _ := j.Loop.(Attempter)
	for start := now.read(); ; {
		j.Loop.Run(j.chunk)
		end := now.read()
		opening := time.Duration(w.opening.Load())
		if opening != 0 {
			// A chunk that straddles an edge counts in proportion.
			closing := opening + w.length
			if inside := min(end, closing) - max(start, opening); inside > 0 {
				done := j.chunk
				if attempter != nil {
					done = attempter.Successes()
				}
				result.Steps += float64(done) * float64(inside) / float64(end-start)
			}
			if j.Clock != nil && (end >= probes.next || end >= closing) {
				probes.take(j, now.read, probeTime(now.tick()), w.length/time.Duration(len(probes.ghz)-2))
			}
			if end >= closing {
				break
			}
		}
		start = end
	}
	if cpuBefore >= 0 {
		result.OffCPU = max(0, 1-float64(threadTime()-cpuBefore)/float64(now.read()-began))
	}
	result.GHz = stats.Median(probes.ghz[:probes.count])
	result.Pinned = result.Pinned && isPinned(j.CPU)
	return result
}

// warmUp also finds the chunk size. It never shrinks the chunk, because an
// interruption would make a small one look long.
func (j *Job) warmUp(now timer, until time.Duration) {
	if j.Prime != nil {
		j.Prime()
	}
	j.chunk = max(j.chunk, 1)
	for done, long, start := 0, 0, now.read(); done < j.WarmSteps || start < until || long < 2; {
		j.Loop.Run(j.chunk)
		done += j.chunk
		end := now.read()
		long++
		if end-start < chunkTime {
			j.chunk, long = 2*j.chunk, 0
		}
		start = end
	}
}

// clockProbes holds readings of the core clock, taken between chunks, where it
// is still the clock that the kernel ran at.
type clockProbes struct {
	ghz   [64]float64
	count int
	next  time.Duration
}

// probeTime is long enough that one tick of the timer is 0.4% of it.
func probeTime(tick time.Duration) time.Duration { return max(5*time.Microsecond, 250*tick) }

func (p *clockProbes) take(j *Job, now func() time.Duration, length, leastGap time.Duration) {
	const assumedGHz = 3
	steps := int(length) * assumedGHz / j.ClockCycles
	// The first call drains the kernel's pipeline. The next two differ only in
	// length, which cancels the cost of the call and the timer.
	j.Clock.Run(1)
	t0 := now()
	j.Clock.Run(1)
	t1 := now()
	j.Clock.Run(1 + steps)
	t2 := now()
	if elapsed := (t2 - t1) - (t1 - t0); elapsed > 0 && p.count < len(p.ghz) {
		p.ghz[p.count] = float64(steps*j.ClockCycles) / float64(elapsed)
		p.count++
	}
	p.next = t2 + max(leastGap, probeSpacing*length)
}

// NewSpinner returns a function that keeps its CPU busy for a time.
func NewSpinner() func(time.Duration) {
	now := newTimer()
	return func(d time.Duration) {
		for end := now.read() + d; now.read() < end; { //nolint:revive // the waiting is the work
		}
	}
}
