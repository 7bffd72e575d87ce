package runner

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// visit is one process's way through one benchmark.
type visit struct {
	name  string // as a [Benchmark] has it
	begin hook.Begin
	began time.Time
	// fidelity is what the run amounts to, given how the benchmarks before it ran.
	fidelity fidelity
	// iterations is b.N of its timed run, or 0 if that is still to be found.
	iterations int
	length     time.Duration // of a full run
	probes     bool
	// These are as in the [Runner].
	onlyCounts    bool
	mostStretches int

	stage  stage // of the order that it was given last
	steps  []hook.Step
	chunks [][]hook.Chunk // each stretch of them
	// singleCalls are chunks of one iteration, which go before those.
	singleCalls hook.Chunks
	end         *hook.End
	// runQueued is for how long its threads waited for a CPU in its last step.
	runQueued time.Duration
	// alone says that no other side is in the benchmark meanwhile, and paused that it was held up within a call.
	alone, paused bool
	// followsOthers says that another side goes on after its first call, so that this one's is no result either.
	followsOthers bool
	// looks counts how often the process was looked at while it took turns, and idleLooks how often it was waiting then.
	looks, idleLooks int
}

// stage is how far a visit has come. A side waits for the others before it goes on to the next.
type stage int

const (
	beginning stage = iota
	warmingUp
	timing
	probing
	ending
)

const (
	// mostIterations and mostGrowth, from one step to the next, are as in package testing.
	mostIterations, mostGrowth = 1e9, 100
	// warmUpShare is the part of a run's iterations that goes before it, and searchShare the part
	// of the full length from which the pace is taken.
	warmUpShare, searchShare = 0.2, 0.05
	// leastLength is the part of the full length that a run must reach. A host can get twice as fast after the search.
	leastLength = 0.5
	// leastCounted iterations tell their own allocations from the set-up's and the runtime's, if a full run has as many.
	leastCounted = 16
	// mostWallShare bounds a run whose timer is mostly stopped, in full lengths.
	mostWallShare = 5
)

// last returns the latest step.
func (v *visit) last() hook.Step { return v.steps[len(v.steps)-1] }

// propose returns the order that follows its latest step or chunks.
func (v *visit) propose(isQuietEnough func(*visit) bool) (stage, hook.Order) {
	run := func(iterations int) hook.Order { return hook.Order{Verb: hook.Run, Iterations: iterations} }
	switch {
	case !v.isTimed() && v.iterations == 0:
		return v.search()
	case !v.isTimed() && v.stage == beginning && v.fidelity > brief:
		return warmingUp, run(max(1, int(warmUpShare*float64(v.iterations))))
	case !v.isTimed():
		return timing, run(v.iterations)
	case v.probes && v.whyUnprobed() == "" && v.needsChunks(isQuietEnough):
		return probing, v.chunkOrder()
	}
	return ending, hook.Order{Verb: hook.Finish}
}

// isTimed reports whether the latest step is the one that gives the result.
func (v *visit) isTimed() bool {
	step := v.last()
	switch {
	case v.stage > timing:
		return true
	case v.stage == beginning: // as under go test, a first iteration that takes the full length is the result
		isLong := step.Timed >= v.length && (!v.onlyCounts || step.Timed >= fullLength)
		return isLong && !v.followsOthers || v.fidelity == brief && v.iterations == 1
	case v.iterations > 0, v.onlyCounts:
		return v.stage == timing
	}
	return v.lengthsOf(step) >= leastLength || step.Iterations >= mostIterations
}

// lengthsOf returns how many full lengths a step took.
func (v *visit) lengthsOf(step hook.Step) float64 {
	wall := step.Wall
	if !step.IsLoop {
		setUp := slices.MinFunc(v.steps, func(a, b hook.Step) int { return int(a.Wall - b.Wall) })
		wall -= setUp.Wall
	}
	return max(float64(step.Timed), float64(wall)/mostWallShare) / float64(v.length)
}

// search finds b.N much as package testing does. It never goes by the first call, which may be slow for being the first.
func (v *visit) search() (stage, hook.Order) {
	step := v.last()
	took := max(v.lengthsOf(step), 1e-9)
	if v.stage == beginning {
		took = max(float64(step.Timed), 1) / float64(v.length)
	}
	next, share := timing, 1.0
	if v.stage == beginning || took < searchShare {
		next, share = warmingUp, 1.5*searchShare
	}
	growth := min(share/took, mostGrowth)
	iterations := int(min(math.Ceil(growth*float64(step.Iterations)), mostIterations))
	if v.onlyCounts && next == timing {
		iterations = max(iterations, min(leastCounted, step.Iterations*int(fullLength/max(1, step.Timed))))
	}
	return next, hook.Order{Verb: hook.Run, Iterations: iterations}
}

// beginSearchTogether keeps one side's slow first call from being paired with another's warm run.
func beginSearchTogether(visits []*visit) {
	if slices.ContainsFunc(visits, func(v *visit) bool { return v.stage == beginning && !v.isTimed() }) {
		for _, v := range visits {
			v.followsOthers = true
		}
	}
}

// endSearchTogether lets a run that was long enough on one side stand on all that had as many iterations.
// Another would have no company, and the pair would show how the host had changed.
func endSearchTogether(visits []*visit) {
	visits = slices.DeleteFunc(visits, func(v *visit) bool { return v.stage != timing })
	for _, v := range visits {
		isItsMatch := func(other *visit) bool { return other.isTimed() && other.last().Iterations == v.last().Iterations }
		if slices.ContainsFunc(visits, isItsMatch) {
			v.iterations = v.last().Iterations
		}
	}
}

// alike gives the sides the same number of iterations, so that they meet the same inputs and fixed costs
// weigh the same. Sides that are far apart keep their own, or the faster one's run would be too short.
func alike(iterations []int) []int {
	const farApart = 2
	known := slices.DeleteFunc(slices.Clone(iterations), func(n int) bool { return n == 0 })
	iterations = slices.Clone(iterations)
	for i, n := range iterations {
		if n > 0 && n <= farApart*slices.Min(known) {
			iterations[i] = slices.Min(known)
		}
	}
	return iterations
}

// iterationsFor returns b.N for a side's run in this round, or 0 if that is still to be found.
func (b *Benchmark) iterationsFor(side int) int {
	iterations := float64(alike(b.fullIterations)[side])
	if iterations == 0 {
		return 0
	}
	switch b.next {
	case brief:
		iterations *= min(1, float64(briefLength)/float64(b.subject.runner.length()))
	case short:
		length := max(b.shortTime, b.subject.runner.linkingShare)
		iterations *= min(float64(length)/float64(b.fullTime), 1-leastSaving)
	}
	// With one b.N, every run would end at the same point between two collections.
	const dither = 0.3
	_, phase := math.Modf(float64(b.subject.round) * math.Phi)
	iterations *= 1 + dither*(phase-0.5)
	return int(min(max(1, math.Round(iterations)), mostIterations))
}

func (r *Runner) length() time.Duration {
	if given := r.Flags.BenchTime.Length; given > 0 {
		return given
	}
	if r.OnlyCounts {
		return countingLength
	}
	return fullLength
}

// inFullRun returns how many iterations `go test` would make on a side.
func (b *Benchmark) inFullRun(side int) int {
	iterations, r := alike(b.fullIterations)[side], b.subject.runner
	if r.OnlyCounts && r.Flags.BenchTime.String() == "" {
		return int(min(float64(iterations)*float64(fullLength)/float64(max(1, b.fullTime)), mostIterations))
	}
	return iterations
}

// Slowdown returns how many times as long its runs took on a side for waiting for a CPU.
func (b *Benchmark) Slowdown(side int) float64 {
	var cpu, queued time.Duration
	for _, p := range b.pairs {
		if v := p.samples[side].visit; v != nil && len(v.steps) > 0 {
			cpu, queued = cpu+v.last().CPU, queued+max(0, min(v.runQueued, v.last().Wall-v.last().CPU))
		}
	}
	return 1 + float64(queued)/float64(max(1, cpu))
}

// ShortestRun returns how long a run must be to give the figures of a full one, or 0 if no shorter one is known to.
func (b *Benchmark) ShortestRun() time.Duration {
	if b.leastFidelity() > short {
		return 0
	}
	return b.shortTime
}

// AllocatedBytes returns an iteration's in its first run on a side.
func (b *Benchmark) AllocatedBytes(side int) (bytes float64) {
	for _, m := range b.pairs[0].samples[side].metrics {
		if m.unit == record.BytesUnit {
			bytes, _ = strconv.ParseFloat(m.value, 64)
		}
	}
	return bytes
}

// IterationsIn returns how many take about that long on a side.
func (b *Benchmark) IterationsIn(length time.Duration, side int) int {
	share := float64(length) / float64(b.subject.runner.length())
	return int(max(1, min(share*float64(b.fullIterations[side]), mostIterations)))
}
