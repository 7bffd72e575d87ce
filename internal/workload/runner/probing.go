package runner

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	chunkLength = 200 * time.Microsecond
	// longestChunk is the most that two probes can vouch for.
	longestChunk = 5 * time.Millisecond
	// A sample takes up to mostStretches of chunks, each on another CPU, until the quiet ones add up to enoughQuiet.
	mostStretches, enoughQuiet = 6, 8 * time.Millisecond
)

// HasCompany is the reason for a benchmark that needs more than the one core that a probe sees.
const HasCompany = "it works with other goroutines or threads"

// whyUnprobed returns why the timed run shows that chunks would be of no use, or "".
func (v *visit) whyUnprobed() string {
	run := v.last()
	const mostCores = 1.3
	switch {
	case run.IsParallel:
		return "it uses RunParallel"
	case run.Timed > longestChunk*time.Duration(run.Iterations):
		return "its iterations take over 5 ms"
	case v.setUp() > longestChunk:
		return "its set-up is too slow to repeat for each chunk; b.Loop would run it once"
	case float64(run.CPU-run.Collector) > mostCores*float64(run.Wall):
		return HasCompany
	}
	return ""
}

// setUp returns the least that a call of a b.N function takes with its timer off.
func (v *visit) setUp() time.Duration {
	if v.last().IsLoop {
		return 0
	}
	least := time.Duration(math.MaxInt64)
	for _, step := range v.steps {
		least = min(least, step.Wall-step.Timed)
	}
	return least
}

// needsSingleCalls tells a b.N function that has not yet shown what a call costs besides its iterations.
func (v *visit) needsSingleCalls() bool { return !v.last().IsLoop && v.singleCalls == nil }

// timedSetUp returns what a call surely takes besides its iterations, with the timer on.
func (v *visit) timedSetUp() time.Duration {
	if len(v.singleCalls) == 0 {
		return 0
	}
	const hostsSwing = 2
	run, quickest := v.last(), slices.MinFunc(v.singleCalls, func(a, b hook.Chunk) int { return cmp.Compare(a.Nanoseconds, b.Nanoseconds) })
	return max(0, time.Duration(quickest.Nanoseconds)-hostsSwing*run.Timed/time.Duration(run.Iterations))
}

func (v *visit) chunkOrder() hook.Order {
	if v.needsSingleCalls() {
		return hook.Order{Verb: hook.RunSplit, Iterations: 1, Length: longestChunk / 2}
	}
	run := v.last()
	// A chunk starts with the caches as its set-up has left them, so it is no
	// shorter than that. A set-up that is timed must be a hundredth of it.
	each := min(max(chunkLength, v.setUp(), 100*v.timedSetUp()), longestChunk/2)
	iterations := float64(each) * float64(run.Iterations) / float64(max(1, run.Timed))
	// Together they need as many collections as a short run does.
	length := min(v.length, shortLengthOf(run))
	return hook.Order{Verb: hook.RunSplit, Iterations: int(min(max(1, iterations), mostIterations)), Length: length}
}

func (v *visit) addChunks(chunks hook.Chunks) {
	if v.needsSingleCalls() {
		v.singleCalls = append(hook.Chunks{}, chunks...)
		return
	}
	iterations := float64(v.chunkOrder().Iterations)
	for i := range chunks {
		chunks[i].Work = iterations
	}
	v.chunks = append(v.chunks, chunks)
}

func (v *visit) needsChunks(isQuietEnough func(*visit) bool) bool {
	return len(v.chunks) == 0 || !isQuietEnough(v) && len(v.chunks) < v.mostStretches
}

// isQuietEnough also shows the gauge the latest chunks.
func (r *Runner) isQuietEnough(v *visit) bool {
	r.gauge.Observe(probesOf(v.chunks[len(v.chunks)-1]))
	settled, total := v.quietChunks(r.gauge.FullWidth()), time.Duration(0)
	for _, c := range settled {
		total += time.Duration(c.Nanoseconds)
	}
	return len(settled) >= quiet.LeastChunks && total >= enoughQuiet
}

func probesOf(chunks []hook.Chunk) []quiet.Chunk {
	probes := make([]quiet.Chunk, len(chunks))
	for i, c := range chunks {
		probes[i] = c.Chunk
	}
	return probes
}
