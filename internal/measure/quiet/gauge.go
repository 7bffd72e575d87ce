package quiet

import (
	"math"

	"github.com/klauspost/cpuid/v2"
)

const (
	binsPerTolerance = 4
	binWidth         = tolerance / binsPerTolerance // on a logarithmic scale
	bins             = 1120                         // from 1 add a cycle to 16

	// A cluster has this many chunks and this share of all, and this many times more than lie just beside it.
	leastCluster      = 12
	leastClusterShare = 0.001
	contrast          = 3
)

// Gauge finds the full width of one kind of core.
type Gauge struct {
	// Floor is a width that the core is known to pass when it is alone. Without
	// it, the level beside a sibling that never rests could be taken for the full width.
	Floor float64

	counts [bins]int
	total  int
}

// Observe counts the chunks whose two probes agree, which chance seldom makes them do.
func (g *Gauge) Observe(series []Chunk) {
	for _, c := range series {
		if width := c.After.Width(); width >= max(1, g.Floor) && c.IsQuiet(width) {
			if bin := int(math.Log(width) / binWidth); bin < bins {
				g.counts[bin]++
				g.total++
			}
		}
	}
}

// FullWidth returns the centre of the highest tight cluster so far, or 0 if there is none.
func (g *Gauge) FullWidth() float64 {
	const span = 2*binsPerTolerance + 1
	least := max(leastCluster, int(leastClusterShare*float64(g.total)))
	for bin := bins - 1; bin >= 0; bin-- {
		if g.counts[bin] == 0 {
			continue
		}
		centre := g.medianAround(bin)
		inside := g.around(centre)
		if inside >= least && inside >= contrast*max(g.around(centre-span), g.around(centre+span)) {
			return math.Exp((float64(centre) + 0.5) * binWidth)
		}
	}
	return 0
}

// near returns the bins within the tolerance of one, and the number of the first.
func (g *Gauge) near(bin int) (counts []int, first int) {
	clamp := func(bin int) int { return min(max(bin, 0), bins) }
	first = clamp(bin - binsPerTolerance)
	return g.counts[first:clamp(bin+binsPerTolerance+1)], first
}

func (g *Gauge) around(bin int) (total int) {
	counts, _ := g.near(bin)
	for _, count := range counts {
		total += count
	}
	return total
}

// medianAround moves from a bin to the middle of the cluster that it is at the edge of.
func (g *Gauge) medianAround(bin int) int {
	const moves = 4
	for range moves {
		counts, first := g.near(bin)
		half := (g.around(bin) + 1) / 2
		for i := 0; half > 0; i++ {
			half, bin = half-counts[i], first+i
		}
	}
	return bin
}

// zen5Floor is just under the 5.07 that chains of adds reach on that core's six units.
// A sibling that only spins leaves 4.74 of them.
const zen5Floor = 4.95

// FloorHere returns the Floor of this host's cores, for the probe that the suite uses.
func FloorHere() float64 {
	const zen, zen5 = 0x17, 0x1A
	cpu := &cpuid.CPU
	isAMD, isIntel := cpu.IsVendor(cpuid.AMD) || cpu.IsVendor(cpuid.Hygon), cpu.IsVendor(cpuid.Intel)
	switch {
	case isAMD && cpu.Family >= zen5:
		return zen5Floor
	case isAMD && cpu.Family >= zen:
		return 3.8 // of four units
	case isIntel && cpu.Has(cpuid.AVX2):
		return 3.4 // of four units or more; a busy sibling leaves three at most
	case isIntel && cpu.Has(cpuid.AVX):
		return 2.5 // of three
	}
	return 0 // few others have SMT
}
