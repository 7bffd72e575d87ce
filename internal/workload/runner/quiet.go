package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// agreement is how far the chunks' time may be from the whole runs', at the median of the processes.
const agreement = 0.10

// byKind parts the chunks by whether the collector was at work in them, with the commoner kind first.
func (v *visit) byKind() (usual, others []hook.Chunk) {
	for _, c := range slices.Concat(v.chunks...) {
		if c.Collecting {
			others = append(others, c)
		} else {
			usual = append(usual, c)
		}
	}
	if len(others) > len(usual) {
		return others, usual
	}
	return usual, others
}

// quietChunks returns those of the usual kind that had the core to themselves.
func (v *visit) quietChunks(fullWidth float64) (settled []hook.Chunk) {
	usual, _ := v.byKind()
	for _, stretch := range v.chunks {
		for i := range quiet.Settled(probesOf(stretch), fullWidth) {
			if c := stretch[i]; !c.Preempted && c.Collecting == usual[0].Collecting {
				settled = append(settled, c)
			}
		}
	}
	return settled
}

// allOverUsual is an iteration's cost in all the chunks, over that in those of the usual kind. Chunks with a
// collection are too few, and too seldom quiet, to be counted by the quiet ones among them. But neighbours slow
// both kinds alike, so this ratio can be taken from them all.
func (v *visit) allOverUsual() float64 {
	usual, others := v.byKind()
	if len(others) == 0 {
		return 1
	}
	cost := func(kind []hook.Chunk) float64 {
		if own := slices.DeleteFunc(slices.Clone(kind), func(c hook.Chunk) bool { return c.Preempted }); len(own) > 0 {
			kind = own
		}
		return mean(kind, nanoseconds)
	}
	share := float64(len(others)) / float64(len(usual)+len(others))
	return 1 - share + share*cost(others)/cost(usual)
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
		scale := s.visit.allOverUsual()
		s.quiet.cycles, s.quiet.nanoseconds = scale*mean(settled, hook.Chunk.Cycles), scale*mean(settled, nanoseconds)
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
			usual, _ := s.visit.byKind()
			againstRun = append(againstRun, math.Log(s.chunksOverRun()))
			if settled := s.visit.quietChunks(b.subject.runner.gauge.FullWidth()); len(settled) >= quiet.LeastChunks {
				missedBursts = append(missedBursts, burstShare(usual)-burstShare(settled))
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
	// A chunk's wait may have fallen in its timer or in the probes around it.
	inChunks := mean(slices.Concat(s.visit.chunks...), func(c hook.Chunk) float64 {
		if c.Preempted {
			return min(c.Nanoseconds, float64(c.CPU))
		}
		return c.Nanoseconds
	})
	// Several threads can wait at once, and one can while another works.
	run := s.visit.last()
	ownShare := 1 - float64(max(0, min(s.visit.runQueued, run.Wall-run.CPU)))/float64(max(1, run.Wall))
	return inChunks / (s.value(record.TimeUnit) * ownShare)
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
	case v.end.OwnIterations:
		return "it changes b.N"
	case len(v.steps) == 0:
		return "its number of iterations is fixed"
	case len(v.chunks) == 0:
		return cmp.Or(v.whyUnprobed(), "it was not probed")
	}
	var busy []float64
	for _, c := range slices.Concat(v.chunks...) {
		// A wait for the CPU is the host's doing.
		if !c.Preempted {
			busy = append(busy, float64(c.CPU)/float64(max(1, c.Wall)))
		}
	}
	const leastBusy = 0.8
	if len(busy) > 0 && stats.Median(busy) < leastBusy {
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

// WidthAtFastest returns the core's, as the probes found it on either side of the fastest run, or 0.
func (b *Benchmark) WidthAtFastest(side int) (width float64) {
	fastest := math.Inf(1)
	for _, p := range b.accepted() {
		s := p.samples[side]
		if v := s.visit; v != nil && len(v.steps) > 0 && s.value(record.TimeUnit) < fastest {
			fastest, width = s.value(record.TimeUnit), (v.steps[max(0, len(v.steps)-2)].Width+v.last().Width)/2
		}
	}
	return width
}
