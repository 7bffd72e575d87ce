package placement

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Ceiling is the most that a surveyed workload's own sort of instructions can do, where that is well under the peak.
type Ceiling struct {
	GOPs float64
	// Unit is the busy unit that sets it, such as the divider. If it is "", the two below do.
	Unit       record.Kind
	VectorBits int // 0 is scalar
	Fused      bool
}

// mostlyFused is the share of the operations in FMAs from which code counts as using them.
const mostlyFused = 0.5

// findCeiling returns nil if only the roof holds w.
func (w *Workload) findCeiling(p *profile.Profile, peak float64) *Ceiling {
	slowUnits := []record.Kind{record.Divides, record.FloatDivides, record.SquareRoots}
	var c Ceiling
	switch {
	case w.Mix == nil || w.Ops == 0:
		return nil
	case w.leadsWith(record.ExecutionUnit) && slices.Contains(slowUnits, w.Causes[0].Kind):
		// Their cost depends on the operands, so it is taken from the time that the survey found them to have.
		c = Ceiling{GOPs: w.GOPs / w.Causes[0].Share, Unit: w.Causes[0].Kind}
	case record.IsFloat(w.DType):
		c = Ceiling{VectorBits: w.Mix.VectorBits, Fused: w.Mix.FMAShare >= mostlyFused}
		c.GOPs = w.rateOfWidth(p, c)
		if w.Roof.Bound == MemoryBound && w.hasWidestVectors(p) { // and FMAs would move no byte less
			return nil
		}
	}
	if !record.IsAmount(c.GOPs) || worthwhile*c.GOPs > peak || w.GOPs > aboveRoof*c.GOPs {
		return nil
	}
	return &c
}

func (w *Workload) hasWidestVectors(p *profile.Profile) bool {
	widest := 0
	for _, c := range p.Family(record.Ceiling) {
		widest = max(widest, c.Name.Kind.VectorBits())
	}
	return widest > 0 && w.Mix.VectorBits >= widest
}

// rateOfWidth returns 0 if the profile cannot tell.
func (w *Workload) rateOfWidth(p *profile.Profile, c Ceiling) float64 {
	kind := record.Scalar
	if c.VectorBits > 0 {
		kinds := record.FloatKinds()
		i := slices.IndexFunc(kinds, func(k record.Kind) bool { return k.VectorBits() == c.VectorBits })
		if i < 0 {
			return 0
		}
		kind = kinds[i]
	}
	unfused := p.Rate(record.Name{Family: record.Ceiling, DType: w.DType, Kind: kind}, w.Threads)
	// The suite has narrow FMAs in no case of their own. They go through the multipliers.
	var fused float64
	if multiplies := p.Find(record.CoreCase(record.FloatMuls)); multiplies != nil {
		fused = 2 * multiplies.Median * float64(w.Threads*max(1, c.VectorBits/8/w.DType.Size()))
	}
	if c.Fused && fused > 0 {
		return max(fused, unfused)
	}
	return cmp.Or(unfused, fused)
}

// adviseOnWidth comes before the causes where the causes can only say that there are many instructions, or say nothing.
func (w *Workload) adviseOnWidth() {
	if w.Ceiling == nil || w.Ceiling.Unit != "" || !w.numeric || w.Roof.Fraction >= nearRoof || w.leadsWith(record.Bandwidth) {
		return
	}
	isVector := w.Ceiling.VectorBits > 0
	if w.leadsWith(record.Unexplained) || isVector && (w.leadsWith(record.Issue) || w.leadsWith(record.ExecutionUnit)) {
		w.Advice = slices.Insert(w.Advice, len(w.Remedies), Advice(IsNarrow{}))
	} else {
		w.advise(IsNarrow{})
	}
}
