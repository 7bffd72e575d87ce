package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	chunkLength = 200 * time.Microsecond
	// longestChunk is the most that two probes can vouch for.
	longestChunk = 5 * time.Millisecond
	// A sample takes up to mostStretches of chunks, each on another CPU, for the sake of enoughQuiet ones.
	mostStretches, enoughQuiet = 3, 40
	// agreement is how far the chunks' time may be from the whole runs', at the median of the processes.
	agreement = 0.10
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

func (v *visit) chunkOrder() hook.Order {
	run := v.last()
	// A chunk starts with the caches as its set-up has left them, so it is no shorter than that.
	each := min(max(chunkLength, v.setUp()), longestChunk/2)
	iterations := float64(each) * float64(run.Iterations) / float64(max(1, run.Timed))
	// Together they need as many collections as a short run does.
	length := min(v.length, shortLengthOf(run))
	return hook.Order{Verb: hook.RunSplit, Iterations: int(min(max(1, iterations), mostIterations)), Length: length}
}

func (v *visit) addChunks(chunks hook.Chunks) {
	iterations := float64(v.chunkOrder().Iterations)
	for i := range chunks {
		chunks[i].Work = iterations
	}
	v.chunks = append(v.chunks, chunks)
}

func (v *visit) needsChunks(isQuietEnough func(*visit) bool) bool {
	return len(v.chunks) == 0 || !isQuietEnough(v) && len(v.chunks) < mostStretches
}

// isQuietEnough also shows the gauge the latest chunks.
func (r *Runner) isQuietEnough(v *visit) bool {
	r.gauge.Observe(probesOf(v.chunks[len(v.chunks)-1]))
	return len(v.quietChunks(r.gauge.FullWidth())) >= enoughQuiet
}

func probesOf(chunks []hook.Chunk) []quiet.Chunk {
	probes := make([]quiet.Chunk, len(chunks))
	for i, c := range chunks {
		probes[i] = c.Chunk
	}
	return probes
}

func (v *visit) quietChunks(fullWidth float64) (settled []hook.Chunk) {
	for _, stretch := range v.chunks {
		for i := range quiet.Settled(probesOf(stretch), fullWidth) {
			if !stretch[i].Preempted {
				settled = append(settled, stretch[i])
			}
		}
	}
	return settled
}

// quietFigure is an iteration's cost in one process's quiet chunks.
type quietFigure struct {
	cycles, nanoseconds float64 // 0 if there were too few
	share               float64 // of the chunks
	// fullWidth is the one that it holds for, which later probes may correct.
	fullWidth float64
}

func (s *sample) quietFigure(fullWidth float64) quietFigure {
	if s.visit == nil || s.quiet.fullWidth == fullWidth {
		return s.quiet
	}
	s.quiet = quietFigure{fullWidth: fullWidth, share: quiet.Share(probesOf(slices.Concat(s.visit.chunks...)), fullWidth)}
	if settled := s.visit.quietChunks(fullWidth); len(settled) >= quiet.LeastChunks {
		s.quiet.cycles, s.quiet.nanoseconds = mean(settled, hook.Chunk.Cycles), mean(settled, nanoseconds)
	}
	return s.quiet
}

func nanoseconds(c hook.Chunk) float64 { return c.Nanoseconds }

// mean returns an iteration's share of some chunks' total.
func mean(chunks []hook.Chunk, of func(hook.Chunk) float64) float64 {
	var total, iterations float64
	for _, c := range chunks {
		total, iterations = total+of(c), iterations+c.Work
	}
	return total / iterations
}

// WhyPlain returns why a side's benchmark can have no quiet figures, or "".
func (b *Benchmark) WhyPlain(side int) string {
	build := b.subject.Sides[side]
	if why := cmp.Or(build.misfit, build.noProbe); why != "" {
		return why
	}
	if e := b.subject.excuses[b.Name]; e.forbidsChunks() {
		return e.chunksFailed
	}
	if b.isHarmedByChunks() {
		return "it reports a metric that may come from its own clock, which would count the probes"
	}
	// A busy host can make any one process look odd, so a reason must hold for most.
	pairs, votes := b.accepted(), map[string]int{}
	var againstRun, missedBursts []float64
	for _, p := range pairs {
		s := p.samples[side]
		why := s.whyPlain()
		if votes[why]++; why != "" && 2*votes[why] > len(pairs) {
			return why
		}
		if why == "" {
			all := slices.Concat(s.visit.chunks...)
			againstRun = append(againstRun, math.Log(s.chunksOverRun()))
			if settled := s.visit.quietChunks(b.subject.runner.gauge.FullWidth()); len(settled) >= quiet.LeastChunks {
				missedBursts = append(missedBursts, burstShare(all)-burstShare(settled))
			}
		}
	}
	switch {
	case isClearOfZero(againstRun, math.Log1p(agreement)):
		return fmt.Sprintf("in chunks it takes %.2f times as long as in a whole run, so they do other work",
			math.Exp(stats.Median(againstRun)))
	case isClearOfZero(missedBursts, agreement/2):
		return "part of its cost comes in bursts, which the quiet chunks miss"
	}
	return ""
}

// chunksOverRun compares an iteration's time in all the chunks with that in the run,
// both without the time for which other programs had the CPU.
func (s *sample) chunksOverRun() float64 {
	// Several threads can wait at once, and one can while another works.
	ownShare := func(wall, cpu, queued time.Duration) float64 {
		return 1 - float64(max(0, min(queued, wall-cpu)))/float64(max(1, wall))
	}
	v := s.visit
	chunks, run := slices.Concat(v.chunks...), v.last()
	var wall, cpu time.Duration
	for _, c := range chunks {
		wall, cpu = wall+c.Wall, cpu+c.CPU
	}
	inChunks := mean(chunks, nanoseconds) * ownShare(wall, cpu, v.chunksQueued)
	return inChunks / (s.value(record.TimeUnit) * ownShare(run.Wall, run.CPU, v.runQueued))
}

// isClearOfZero reports whether the median is further from 0 than the margin, with three in four values on its side.
func isClearOfZero(values []float64, margin float64) bool {
	return math.Abs(stats.Median(values)) > margin && stats.Quantile(values, 0.25)*stats.Quantile(values, 0.75) > 0
}

// burstShare returns the share of the chunks' time that goes on those which no neighbour could have slowed so much.
func burstShare(chunks []hook.Chunk) float64 {
	const beyondAnyNeighbour = 3
	var times []float64
	for _, c := range chunks {
		if !c.Preempted {
			times = append(times, c.Nanoseconds)
		}
	}
	usual, bursts := stats.Median(times), 0.0
	for _, time := range times {
		if time > beyondAnyNeighbour*usual {
			bursts += time
		}
	}
	return bursts / floats.Sum(times)
}

func (s *sample) whyPlain() string {
	v := s.visit
	switch {
	case v == nil:
		return "it ran where the probe could not see it, such as in another process"
	case v.end.OwnTime:
		return "it reports its own ns/op"
	case len(v.steps) == 0:
		return "its number of iterations is fixed"
	case len(v.chunks) == 0:
		return cmp.Or(v.whyUnprobed(), "it was not probed")
	}
	var busy []float64
	for _, c := range slices.Concat(v.chunks...) {
		busy = append(busy, float64(c.CPU)/float64(max(1, c.Wall)))
	}
	const leastBusy = 0.8
	if stats.Median(busy) < leastBusy {
		return "it sleeps or waits"
	}
	return ""
}

// FastestCycles returns an iteration's cost in the fastest stretch of chunks, whatever the probes say, or 0.
// That is no figure to report, but without quiet chunks it comes nearest to a core that is not shared.
func (b *Benchmark) FastestCycles(side int) (least float64) {
	// A stretch is long enough to hold the collector's share of a small heap.
	const stretch = 50
	if b.WhyPlain(side) != "" {
		return 0
	}
	for _, p := range b.accepted() {
		if s := p.samples[side]; s.whyPlain() == "" {
			for chunks := range slices.Chunk(slices.Concat(s.visit.chunks...), stretch) {
				if cycles := mean(chunks, hook.Chunk.Cycles); len(chunks) == stretch && (least == 0 || cycles < least) {
					least = cycles
				}
			}
		}
	}
	return least
}
