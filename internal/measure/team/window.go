package team

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

const (
	// leastChunk is the least that a call to a kernel should take: long enough to hide
	// the timer, and short enough to fit between a sibling's bursts and not to hold up the collector.
	leastChunk = 100 * time.Microsecond
	// chunkOverProbe, in parts of a probe, keeps most of the time for the work where the timer is coarse.
	chunkOverProbe = 12
	// clockSpacing, in parts of a probe, is for jobs that read only the clock. Workers
	// that share a cache or RAM must seldom pause, since the others would gain by it.
	clockSpacing = 400
)

func chunkTime(tick time.Duration) time.Duration {
	return max(leastChunk, chunkOverProbe*probeTime(tick))
}

// TimeFor returns how long a window must be to hold that many chunks with their probes. A coarse timer makes both longer.
func TimeFor(chunks int) time.Duration {
	const partsOfAProbe = 4
	tick := newTimer().tick()
	return time.Duration(chunks) * (chunkTime(tick) + partsOfAProbe*probeTime(tick))
}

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
	// Settling, unless 0, has the warm-up go on for at least that long, and until the rate has stopped rising.
	Settling time.Duration
	// Pass, unless 0, is the steps that visit its memory once.
	Pass int
	// LeastSteps is the fewest to do in one call.
	LeastSteps int
	// Clock, unless nil, is a chain of adds that take a cycle each.
	Clock *Adds
	// Width, unless nil, is independent adds. With it, a whole probe follows every chunk.
	Width *Adds

	chunk int // steps per call, kept from window to window
}

// Result is what one worker did in a window.
type Result struct {
	// Steps is at the pace of the time that the probes left.
	Steps float64
	GHz   float64 // 0 without a clock
	// Series holds the window's chunks, with their work in steps, if the job has a Width.
	// It is valid until the team's next measurement.
	Series []quiet.Chunk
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

// overlap returns how much of a span lies in the window.
func (w *window) overlap(start, end time.Duration) time.Duration {
	opening := time.Duration(w.opening.Load())
	if opening == 0 {
		return 0
	}
	return max(0, min(end, opening+w.length)-max(start, opening))
}

func (w *window) closedBy(now time.Duration) bool {
	opening := time.Duration(w.opening.Load())
	return opening != 0 && now >= opening+w.length
}

// notebook is where a worker keeps a window's readings, so that it allocates nothing meanwhile.
type notebook struct {
	series []quiet.Chunk
	ghz    []float64
}

func (n *notebook) open(length time.Duration) {
	// Chunks can become shorter than they were in the warm-up. Those that do not fit go unprobed.
	if most := int(4*length/leastChunk) + 4; cap(n.series) < most {
		n.series, n.ghz = make([]quiet.Chunk, most), make([]float64, most)
	}
	n.series, n.ghz = n.series[:0], n.ghz[:0]
}

func (n *notebook) addClock(p quiet.Probe) {
	if p.GHzBefore > 0 {
		n.ghz = append(n.ghz, p.GHzBefore)
	}
}

// Measure runs the jobs together. Each warms up for at least warm, and keeps
// running until the common window closes, so none ever has the machine to itself.
func (t *Team) Measure(jobs []*Job, warm, length time.Duration) []Result {
	defer Reserve(len(jobs))()
	w := &window{length: length, warm: warm}
	w.cold.Store(int32(len(jobs)))
	cpus, notebooks := make([]int, len(jobs)), make([]*notebook, len(jobs))
	for i, job := range jobs {
		cpus[i], notebooks[i] = job.CPU, &t.worker(job.CPU).notebook
		notebooks[i].open(length)
	}
	results := make([]Result, len(jobs))
	timer := newTimer()
	t.Do(cpus, func(i int) { results[i] = jobs[i].run(w, timer, notebooks[i]) })
	for i, notes := range notebooks {
		results[i].Series, results[i].GHz = notes.series, stats.Median(notes.ghz)
	}
	return results
}

func (j *Job) run(w *window, now timer, notes *notebook) Result {
	if j.Slow {
		defer steerToSlowCores()()
	}
	result := Result{Pinned: isPinned(j.CPU)}
	began, cpuBefore := now.read(), threadTime()
	j.warmUp(now, began+w.warm)
	if j.Settling > 0 && w.warm > 0 {
		j.settle(now)
	}
	if w.cold.Add(-1) == 0 {
		w.opening.Store(int64(now.read()) + 1)
	}
	result.Steps = j.work(w, now, notes)
	if cpuBefore >= 0 {
		result.OffCPU = max(0, 1-float64(threadTime()-cpuBefore)/float64(now.read()-began))
	}
	result.Pinned = result.Pinned && isPinned(j.CPU)
	return result
}

// work runs chunks and probes until the window closes, and returns Result.Steps.
func (j *Job) work(w *window, now timer, notes *notebook) float64 {
	var steps float64
	var working, nextProbe time.Duration
	var last quiet.Probe
	attempter, _ := j.Loop.(Attempter)
	part := probeTime(now.tick())
	for start := now.read(); !w.closedBy(start); {
		j.Loop.Run(j.chunk)
		end, done := now.read(), float64(j.chunk)
		if attempter != nil {
			done = float64(attempter.Successes())
		}
		// A chunk that straddles an edge counts in proportion.
		inside := w.overlap(start, end)
		if inside > 0 {
			steps, working = steps+done*float64(inside)/float64(end-start), working+inside
		}
		if j.Clock == nil || inside == 0 || end < nextProbe || len(notes.ghz) == cap(notes.ghz) {
			start = end
			continue
		}
		probe := j.probe(now.read, part)
		if j.Width == nil {
			nextProbe = end + clockSpacing*part
		} else if len(notes.ghz) > 0 {
			notes.series = append(notes.series,
				quiet.Chunk{Before: last, After: probe, Work: done, Nanoseconds: float64(end - start)})
		}
		notes.addClock(probe)
		last, start = probe, now.read()
	}
	// The worker may have been off its CPU for the whole window, or interrupted in its only probe.
	const retakes = 3
	for range retakes {
		if j.Clock != nil && len(notes.ghz) == 0 {
			notes.addClock(j.probe(now.read, part))
		}
	}
	if working == 0 {
		return 0
	}
	return steps * float64(w.length) / float64(working)
}

// warmUp also finds the chunk size. It never shrinks the chunk, because an
// interruption would make a small one look long.
func (j *Job) warmUp(now timer, until time.Duration) {
	if j.Prime != nil {
		j.Prime()
	}
	least := chunkTime(now.tick())
	// A size stands once two chunks in a row have been long enough. An earlier window's counts as one.
	long := min(1, j.chunk+j.LeastSteps)
	j.chunk = max(j.chunk, j.LeastSteps, 1)
	for done, start := 0, now.read(); done < j.WarmSteps || start < until || long < 2; {
		j.Loop.Run(j.chunk)
		done += j.chunk
		end := now.read()
		long++
		switch took := end - start; {
		case took < least/2:
			j.chunk, long = 2*j.chunk, 0
		case took < least:
			j.chunk, long = j.chunk+j.chunk/4+1, 0
		}
		start = end
	}
	// Parts of passes change the loop's pattern of branches, which can cost a mispredict in each pass through L1.
	if j.Pass > 0 && j.chunk > j.Pass {
		j.chunk = (j.chunk + j.Pass - 1) / j.Pass * j.Pass
	}
}

// settle runs until no chunk has set a record for a third of all that time. A slow rise sets records seldom, but sets them.
func (j *Job) settle(now timer) {
	const gain, longest = 1.003, 25 * time.Millisecond
	began, record := now.read(), time.Duration(math.MaxInt64)
	for start, setAt := began, began; start-began < longest && (start-began < j.Settling || start-setAt < (setAt-began)/2); {
		j.Loop.Run(j.chunk)
		took := now.read() - start
		if start += took; gain*float64(took) < float64(record) {
			record, setAt = took, start
		}
	}
}

// NewSpinner returns a function that keeps its CPU busy for a time.
func NewSpinner() func(time.Duration) {
	now := newTimer()
	return func(d time.Duration) {
		for end := now.read() + d; now.read() < end; { //nolint:revive // the waiting is the work
		}
	}
}
