// Package quiet finds the moments in which a core ran one thread alone.
//
// On a shared host, another tenant often runs on the SMT sibling of a core, and
// no counter of the OS shows it. A [Probe] does: beside a busy sibling, the core
// does fewer independent adds in a cycle. That number is its width.
//
// Work is timed in chunks, with a probe between each two. A [Gauge] finds the
// full width from all the probes, and a [Tally] keeps the chunks between probes
// of that width. A chunk's own speed plays no part: choosing by it would report luck.
package quiet

import (
	"iter"
	"math"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// tolerance is how far two readings may differ and still be the same. It allows for a coarse timer.
const tolerance = 0.01

func same(a, b float64) bool { return math.Abs(a-b) <= tolerance*b && b > 0 }

// Probe is one reading of a core. A part that could not be read is 0.
type Probe struct {
	// GHzBefore and GHzAfter are from a chain of dependent adds, on either side of the independent ones.
	GHzBefore, GHzAfter float64
	AddsPerNanosecond   float64
}

// GHz is the core's clock.
func (p Probe) GHz() float64 { return (p.GHzBefore + p.GHzAfter) / 2 }

// Width is in adds per cycle. It is 0 if the clock did not hold still: a
// sibling or an interrupt that slowed the chain would make the core look wider.
func (p Probe) Width() float64 {
	if !same(p.GHzBefore, p.GHzAfter) {
		return 0
	}
	return p.AddsPerNanosecond / p.GHz()
}

// Chunk is a stretch of work, and the probes on either side of it.
type Chunk struct {
	Before, After     Probe
	Work, Nanoseconds float64
}

// Cycles is how many the chunk took.
func (c Chunk) Cycles() float64 { return c.Nanoseconds * (c.Before.GHz() + c.After.GHz()) / 2 }

// IsQuiet reports whether both probes found the full width, at one clock.
func (c Chunk) IsQuiet(fullWidth float64) bool {
	return same(c.Before.Width(), fullWidth) && same(c.After.Width(), fullWidth) && same(c.Before.GHz(), c.After.GHz())
}

// Settled yields the places of the quiet chunks that are not at an end of their stretch. The first brings
// back what the sibling pushed out of the caches, and near either end the sibling may stir between probes.
func Settled(series []Chunk, fullWidth float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		stretch := 0
		for i, c := range series {
			if stretch++; !c.IsQuiet(fullWidth) {
				stretch = 0
			}
			if stretch >= 3 && !yield(i-1) {
				return
			}
		}
	}
}

// Share returns that of the chunks that are quiet.
func Share(series []Chunk, fullWidth float64) float64 {
	return float64(count(series, fullWidth)) / float64(max(1, len(series)))
}

func count(series []Chunk, fullWidth float64) (quiet int) {
	for _, c := range series {
		if c.IsQuiet(fullWidth) {
			quiet++
		}
	}
	return quiet
}

// LeastChunks is the fewest whose median a sibling that woke between two probes seldom moves.
const LeastChunks = 5

// Tally gathers the quiet chunks of one worker. Its zero value is ready.
type Tally struct {
	Chunks, Quiet int

	perNanosecond, perCycle []float64
}

// Add takes consecutive chunks.
func (t *Tally) Add(series []Chunk, fullWidth float64) {
	t.Chunks, t.Quiet = t.Chunks+len(series), t.Quiet+count(series, fullWidth)
	for i := range Settled(series, fullWidth) {
		c := series[i]
		t.perNanosecond, t.perCycle = append(t.perNanosecond, c.Work/c.Nanoseconds), append(t.perCycle, c.Work/c.Cycles())
	}
}

// Rated returns how many chunks gave a rate.
func (t *Tally) Rated() int { return len(t.perCycle) }

// Enough reports whether that many make a figure.
func (t *Tally) Enough() bool { return t.Rated() >= LeastChunks }

// Rates returns the median work per nanosecond and per cycle. The median leaves interrupts out.
func (t *Tally) Rates() (perNanosecond, perCycle float64) {
	return stats.Median(t.perNanosecond), stats.Median(t.perCycle)
}
