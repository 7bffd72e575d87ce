package hook

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

// Figure is an iteration's cost in one process's quiet chunks.
type Figure struct {
	Cycles, Nanoseconds float64 // 0 if there were too few
	Share               float64 // of the chunks

	// lumps is how far the chunks' mean lies above their median, as a share of that.
	lumps float64
}

// Quiet works the figure out, for cores of that width. It is from the median chunk, which interrupts do not move.
//
// Chunks in which the collector ran are never chosen or dropped by the probe, since its
// worker may be the very sibling that the probe sees. They add what they cost beside the others.
func (s *Series) Quiet(fullWidth float64) Figure {
	probes := s.Probes()
	var settled []chunk
	for i := range quiet.Settled(probes, fullWidth) {
		settled = append(settled, s.chunks[i])
	}
	f := Figure{Share: quiet.Share(probes, fullWidth)}
	calm, rest := withoutCollector(settled), withoutCollector(s.chunks)
	switch {
	case len(calm) >= quiet.LeastChunks:
		f.Cycles = stats.Median(cyclesOf(calm))
		f.lumps = max(meanCycles(withoutStalls(calm))/f.Cycles-1, rareLumps(withoutStalls(rest)))
		f.Cycles *= max(1, meanNanos(withoutStalls(s.chunks))/meanNanos(withoutStalls(rest)))
	case len(settled) >= quiet.LeastChunks && 2*len(rest) < len(s.chunks): // the collector hardly ever stops
		f.Cycles, calm = meanCycles(withoutStalls(settled)), settled
	default:
		return f
	}
	f.Nanoseconds = f.Cycles * meanNanos(calm) / meanCycles(calm)
	return f
}

// FastestCycles returns an iteration's cost in the faster chunks, whatever the probes say, or 0 if there are too few.
// That is no figure to report, but without quiet chunks it comes nearest to a core that is not shared.
func (s *Series) FastestCycles() float64 {
	const faster = 0.1
	rest := withoutCollector(s.chunks)
	if len(rest) < quiet.LeastChunks {
		return 0
	}
	collector := max(1, meanNanos(withoutStalls(s.chunks))/meanNanos(withoutStalls(rest)))
	return stats.Quantile(cyclesOf(rest), faster) * collector * (1 + rareLumps(withoutStalls(rest)))
}

// rareLumps returns what the chunks that no sibling could slow so much add to the others.
// They may be too rare to be among the quiet ones, and too long for both their probes to be.
func rareLumps(chunks []chunk) float64 {
	const beyondAnySibling = 3
	usual := medianNanos(chunks)
	extra := sum(chunks, func(c chunk) float64 {
		if c.Nanoseconds > beyondAnySibling*usual*c.Work {
			return c.Nanoseconds - usual*c.Work
		}
		return 0
	})
	return extra / (meanNanos(chunks)*iterations(chunks) - extra)
}

// WithLumps gives one benchmark's figures back the costs that come only now and then, such as the
// flush of a buffer. Those lift the mean chunk in every process, and the host's interrupts do so only in some.
func WithLumps(figures []Figure) []Figure {
	// Between these, the figures pass smoothly from the median to the mean.
	const hosts, own = 0.06, 0.16
	var lumps []float64
	for _, f := range figures {
		if f.Cycles > 0 {
			lumps = append(lumps, f.lumps)
		}
	}
	const leastProcesses = 3
	if len(lumps) < leastProcesses {
		return figures
	}
	weight := min(1, max(0, (stats.Quantile(lumps, 0.2)-hosts)/(own-hosts)))
	figures = slices.Clone(figures)
	for i, f := range figures {
		figures[i].Cycles, figures[i].Nanoseconds = f.Cycles*(1+weight*f.lumps), f.Nanoseconds*(1+weight*f.lumps)
	}
	return figures
}

// withoutStalls cuts short the chunks in which the process was off its CPU for a good part of the time.
// Another process or the host had it then: a benchmark that waits has no quiet figure.
func withoutStalls(chunks []chunk) []chunk {
	chunks = slices.Clone(chunks)
	for i, c := range chunks {
		if c.cpu < leastBusy*c.wall && c.cpu > 0 {
			chunks[i].Nanoseconds *= c.cpu / c.wall
		}
	}
	return chunks
}

func withoutCollector(chunks []chunk) []chunk {
	return slices.DeleteFunc(slices.Clone(chunks), func(c chunk) bool { return c.collecting })
}

func sum(chunks []chunk, of func(chunk) float64) (total float64) {
	for _, c := range chunks {
		total += of(c)
	}
	return total
}

func iterations(chunks []chunk) float64 { return sum(chunks, func(c chunk) float64 { return c.Work }) }

func meanCycles(chunks []chunk) float64 { return sum(chunks, chunk.Cycles) / iterations(chunks) }

func meanNanos(chunks []chunk) float64 {
	return sum(chunks, func(c chunk) float64 { return c.Nanoseconds }) / iterations(chunks)
}

func cyclesOf(chunks []chunk) []float64 {
	cycles := make([]float64, len(chunks))
	for i, c := range chunks {
		cycles[i] = c.Cycles() / c.Work
	}
	return cycles
}

func medianNanos(chunks []chunk) float64 {
	nanos := make([]float64, len(chunks))
	for i, c := range chunks {
		nanos[i] = c.Nanoseconds / c.Work
	}
	return stats.Median(nanos)
}
