package placement

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	nearRoof   = 0.8  // as close as real code usually comes
	aboveRoof  = 1.05 // beyond noise
	nearlyAll  = 0.9  // of some bytes
	worthwhile = 1.15 // the least gain that makes a ceiling the next one
)

// findAdvice lists the first thing to try first.
func (w *Workload) findAdvice(p *profile.Profile) {
	fraction := w.Roof.Fraction
	if !w.suitsRoofline() && fraction < nearRoof {
		return
	}
	w.adviseOnWidth()
	w.advise(Reaches{})
	switch {
	case fraction > aboveRoof:
		w.advise(AboveTheRoof{})
	case w.IsExplained() || w.Ops == 0: // its causes say what to do
	case fraction < nearRoof:
		w.Next = w.nextStep(p)
		w.advise(TakeNextStep{})
	case w.Roof.Bound == ComputeBound:
		w.advise(AtThePeak{})
	}
	if ram := w.Traffic[roofline.RAM]; w.Roof.Bound == MemoryBound && w.Level == roofline.RAM && fraction < nearRoof &&
		ram.Writes != nil && ram.Writes.OutOfPlace {
		w.advise(WriteAround{})
	}
	if w.Roof.Bound == MemoryBound && fraction <= aboveRoof && !w.IsExplained() {
		w.advise(MoveFewerBytes{})
	}
	if w.Threads == 1 && fraction >= nearRoof {
		w.adviseOnCores(p)
	}
}

func (w *Workload) adviseOnCores(p *profile.Profile) {
	const everyCore = 1 << 20
	limit := record.PeakOf(w.DType, "")
	if w.Roof.Bound == MemoryBound {
		limit = record.ReadAt(w.Level, "")
	}
	if one, all := p.Rate(limit, 1), p.Rate(limit, everyCore); one > 0 && all > worthwhile*one {
		w.advise(UseAllCores{Gain: all / one})
	}
}

// nextStep returns the lowest ceiling that is worth reaching, or else the roof.
func (w *Workload) nextStep(p *profile.Profile) *Step {
	next := Step{GOPs: w.Roof.Attainable, Remedy: w.lastRemedy()}
	for _, step := range w.computeSteps(p) {
		if next.Remedy != w.stopStriding() && step.GOPs > worthwhile*w.GOPs && worthwhile*step.GOPs < next.GOPs {
			next = step
		}
	}
	next.Speedup = next.GOPs / w.GOPs
	return &next
}

// FetchedPerUsed returns the bytes that the tightest link carries for each that instructions ask for, or 0.
func (w *Workload) FetchedPerUsed() float64 {
	core := w.Traffic[roofline.L1]
	if w.Level == "" || core == nil || core.Bytes == 0 {
		return 0
	}
	return w.Traffic[w.Level].Bytes / core.Bytes
}

func (w *Workload) lastRemedy() Remedy {
	const wasteful = 1.5
	memoryBound := w.Roof.Bound == MemoryBound
	switch {
	case memoryBound && w.FetchedPerUsed() > wasteful:
		return w.stopStriding()
	case memoryBound && w.Level == roofline.RAM:
		return KeepLoadsInFlight
	case w.kind == record.Scalar || w.kind == "" && w.DType == roofline.Int64:
		return Interleave
	case w.Mix != nil && w.Mix.VectorBits == 0:
		return UseSIMD
	case memoryBound:
		return KeepLoadsInFlight
	case w.Mix != nil && w.Mix.FMAShare < mostlyFused && record.IsFloat(w.DType):
		return UseFMA
	}
	return UseWidestVectors
}

// computeSteps leaves out the widths that a survey shows the code to have passed.
func (w *Workload) computeSteps(p *profile.Profile) (steps []Step) {
	if !record.IsFloat(w.DType) {
		return nil
	}
	ownBits := 0
	if w.Mix != nil {
		ownBits = w.Mix.VectorBits
	}
	for _, kind := range record.FloatKinds() {
		if kind.VectorBits() >= ownBits {
			name := record.Name{Family: record.Ceiling, DType: w.DType, Kind: kind}
			steps = append(steps, Step{Ceiling: name, GOPs: p.Rate(name, w.Threads), Remedy: remedyFor(kind, ownBits)})
		}
	}
	return steps
}

func remedyFor(ceiling record.Kind, ownBits int) Remedy {
	switch {
	case ceiling == record.ScalarChain:
		return FindTheWait
	case ceiling == record.Scalar:
		return BreakChains
	case ownBits == 0:
		return UseSIMD
	case ownBits == ceiling.VectorBits():
		return AddAccumulators
	}
	return UseWiderVectors
}
