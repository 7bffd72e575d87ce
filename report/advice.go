package report

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	nearRoof   = 0.8  // as close as real code usually comes
	aboveRoof  = 1.05 // beyond noise
	worthwhile = 1.15 // the least gain that makes a ceiling the next one

	inOrder   = "Walk memory in order, by swapping loops or laying the data out as it is read."
	moreLoads = "Keep more loads in flight: unroll the loop with several accumulators, read several arrays side by side, or use vector loads."
	simdInGo  = "Go does not vectorize loops: call a library with assembly, such as gonum's BLAS, " +
		"write the loop in Go assembly, or use simd/archsimd with GOEXPERIMENT=simd."
)

func (w *Workload) advisef(format string, args ...any) {
	w.Advice = append(w.Advice, fmt.Sprintf(format, args...))
}

// advise says what the measurements suggest, the first thing to try first.
func (p *Profile) advise(w *Workload) {
	fraction := *w.Fraction
	w.advisef("It reaches %.0f%% of its roof of %.3g GOP/s, which is %s.", 100*fraction, *w.Attainable, w.Roof)
	switch {
	case fraction > aboveRoof:
		p.explainExcess(w)
	case fraction < nearRoof:
		p.adviseOnNextCeiling(w)
	case *w.Bound == ComputeBound:
		w.advisef("It is close to the roof, so only fewer operations or a narrower dtype will help much.")
	}
	if *w.Bound == MemoryBound && fraction <= aboveRoof {
		w.advisef("%s", raiseTheRoof(*w.Level))
	}
	if w.Threads == 1 && fraction >= nearRoof {
		name := record.Name{Family: record.Compute, DType: w.DType}
		if *w.Bound == MemoryBound {
			name = memoryCase(*w.Level, record.Read)
		}
		const everyCore = 1 << 20
		if one, all := p.rate(name, 1), p.rate(name, everyCore); one > 0 && all > worthwhile*one {
			w.advisef("Splitting the work over goroutines on all cores would raise its roof %.1f times.", all/one)
		}
	}
}

func raiseTheRoof(level roofline.Level) string {
	if level == roofline.L1 {
		return "To raise the roof, load less: keep values that are used again in local variables, and work on several rows at once."
	}
	return fmt.Sprintf("To raise the roof, move fewer bytes from %s: work on blocks that fit a nearer cache, fuse passes over the data, or use a narrower dtype.", level)
}

func (p *Profile) explainExcess(w *Workload) {
	if *w.Bound == ComputeBound {
		mixed := p.rate(record.Name{Family: record.Ceiling, DType: w.DType, Kind: record.FMAAdd}, w.Threads)
		if w.GOPs <= aboveRoof*mixed {
			w.advisef("It is above the roof, probably because it mixes adds with FMAs, which this CPU runs at up to %.3g GOP/s.", mixed)
		} else {
			w.advisef("It is above the roof. Probably it uses more threads than it says, its operations are overcounted, or the compiler removed some of them.")
		}
		return
	}
	level := *w.Level
	if mixed := p.rate(memoryCase(level, record.RMW), w.Threads); w.Traffic[level].Bytes/w.Nanos <= aboveRoof*mixed {
		w.advisef("It is above the read roof, probably because it mixes reads and writes, which %s serves at up to %.3g GB/s, "+
			"or because part of its data stays in a nearer cache.", level, mixed)
	} else {
		w.advisef("It is above the roof. Probably its data stays in a nearer cache than %s, or it uses more threads than it says.", level)
	}
}

// step is a ceiling, and how Go code gets there.
type step struct {
	name   string
	gops   float64
	advice string
}

func (p *Profile) adviseOnNextCeiling(w *Workload) {
	next := step{name: "the roof", gops: *w.Attainable, advice: lastStep(w)}
	for _, s := range append(p.computeSteps(w), p.memorySteps(w)...) {
		if !w.wastesLines() && s.gops > worthwhile*w.GOPs && worthwhile*s.gops < next.gops {
			next = s
		}
	}
	w.Next = &Ceiling{Name: next.name, GOPs: next.gops, Speedup: next.gops / w.GOPs}
	w.advisef("Next is %s, at %.3g GOP/s: %.1f times as fast. %s", next.name, next.gops, w.Next.Speedup, next.advice)
}

// wastesLines reports whether the tightest link carries more than the instructions ask for.
func (w *Workload) wastesLines() bool {
	core := w.Traffic[roofline.L1]
	return *w.Bound == MemoryBound && core != nil && core.Bytes > 0 && w.Traffic[*w.Level].Bytes > 1.5*core.Bytes
}

func lastStep(w *Workload) string {
	switch {
	case w.wastesLines():
		return fmt.Sprintf("It fetches %.1f bytes from %s for each that it uses, so it reads with a stride. %s",
			w.Traffic[*w.Level].Bytes/w.Traffic[roofline.L1].Bytes, *w.Level, inOrder)
	case *w.Bound == MemoryBound && *w.Level == roofline.RAM:
		return moreLoads
	case w.kind == record.Scalar || w.kind == "" && w.DType == roofline.Int64:
		return "Work on several independent values in each iteration, so that no instruction waits for the one before."
	case w.VectorBits != nil && *w.VectorBits == 0:
		return simdInGo
	case *w.Bound == MemoryBound:
		return moreLoads
	case w.FMAShare != nil && *w.FMAShare < 0.5 && record.IsFloat(w.DType):
		return "Use fused multiply-adds on the widest vectors."
	}
	return "Use the widest vectors, with at least eight independent accumulators."
}

// computeSteps leaves out the widths that a survey shows the code to have passed.
func (p *Profile) computeSteps(w *Workload) (steps []step) {
	if !record.IsFloat(w.DType) {
		return nil
	}
	for _, row := range []struct {
		kind   record.Kind
		bits   int
		advice string
	}{
		{record.ScalarChain, 0, "It is slower than even one chain of dependent adds, so it waits for something else: " +
			"look for cache misses, divisions, calls and branches."},
		{record.Scalar, 0, "Let no operation wait for the one before: sum into several accumulators, or reorder the loops so that " +
			"the inner one runs along a row. Slice outside the loop to drop bounds checks."},
		{record.SIMD128, 128, simdInGo},
		{record.SIMD256, 256, simdInGo},
		{record.SIMD512, 512, simdInGo},
	} {
		if w.VectorBits != nil && *w.VectorBits > 0 {
			if row.bits < *w.VectorBits {
				continue
			}
			row.advice = "Use wider vectors."
			if row.bits == *w.VectorBits {
				row.advice = "It has that width already, so keep more independent accumulators in registers and load less per operation."
			}
		}
		name := record.Name{Family: record.Ceiling, DType: w.DType, Kind: row.kind}
		steps = append(steps, step{record.Describe(name), p.rate(name, w.Threads), row.advice})
	}
	return steps
}

// memorySteps offers unit stride where a link runs no faster than scattered reads would.
func (p *Profile) memorySteps(w *Workload) []step {
	if w.Level == nil {
		return nil
	}
	intensity := *w.Traffic[*w.Level].Intensity
	through := func(pattern record.Pattern) float64 {
		return intensity * p.rate(record.Name{Family: record.Access, Level: *w.Level, Pattern: pattern}, w.Threads)
	}
	scattered := max(through(record.Random), through(record.Strided))
	// A survey that sees every fetched byte used has ruled strides out.
	if w.GOPs > worthwhile*scattered || w.Source == Surveyed {
		return nil
	}
	return []step{{fmt.Sprintf("unit stride from %s", *w.Level), through(record.UnitStride),
		"Its traffic is no faster than scattered reads would be. " + inOrder}}
}
