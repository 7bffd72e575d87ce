package placement

import (
	"math"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// findRoof finds the lowest of the limits on w.
func (w *Workload) findRoof(p *profile.Profile) {
	if !w.mayHaveRoof() {
		return
	}
	tightest, mixed := w.findTightestLink(p)
	if !record.IsFloat(w.DType) && w.kind == "" {
		w.note(KindAssumed{Kind: w.kindOfWork()})
	}
	peakCase, scale, fits := w.peakCase()
	peakCase.Policy = w.Policy
	peak := scale * p.Rate(peakCase, w.Threads)
	switch {
	case !fits:
		w.note(NoCeilingFits{})
		return
	case peak == 0:
		w.note(NoPeak{Case: peakCase})
		return
	case len(w.Traffic) == 0:
		w.note(BytesUnknown{})
	}
	roof := &Roof{Attainable: min(peak, tightest), Bound: ComputeBound, Peak: peakCase}
	roof.Fraction = w.GOPs / roof.Attainable
	roof.Saveable = w.Nanos * max(0, 1-roof.Fraction)
	if tightest < peak {
		roof.Bound, roof.Mixed = MemoryBound, mixed && w.Level == roofline.RAM
	}
	if !w.roofApplies(roof) {
		w.note(OffRoofline{})
		return
	}
	w.Roof = roof
	if setup := p.Find(peakCase).Setup; setup != nil && setup.Portable {
		w.note(PlainGoRoof{})
	}
	w.findAdvice(p)
}

// findTightestLink returns its rate, which is infinite if no link's is known,
// and whether RAM was held to a mix of reads and writes.
func (w *Workload) findTightestLink(p *profile.Profile) (tightest float64, mixed bool) {
	tightest = math.Inf(1)
	for _, level := range record.Levels() {
		link := w.Traffic[level]
		if link == nil || link.Intensity == nil {
			continue
		}
		bandwidth := p.Rate(record.ReadAt(level, w.Policy), w.Threads)
		if level == roofline.RAM && w.WritePercent >= 1 {
			if rate := p.MixedRate(w.WritePercent, w.Threads); rate > 0 {
				bandwidth, mixed = rate, true
			}
		}
		if bandwidth == 0 {
			w.note(LinkLeftOut{Level: level, Policy: w.Policy})
			continue
		}
		link.Attainable = *link.Intensity * bandwidth
		if link.Attainable < tightest {
			w.Level, tightest = level, link.Attainable
		}
	}
	return tightest, mixed
}

// peakCase returns the case that limits a workload's arithmetic, and how many of
// the workload's operations one of that case's is.
func (w *Workload) peakCase() (name record.Name, scale float64, fits bool) {
	ceiling := record.Name{Family: record.Ceiling, DType: roofline.Int64, Kind: w.kindOfWork()}
	switch ceiling.Kind {
	case record.MultiplyAdd:
		return record.PeakOf(w.DType, ""), 1, w.DType != roofline.Int64
	case record.Scalar:
		return ceiling, 1, true
	case record.Shuffle:
		ceiling.DType = roofline.Int8
	case record.Logic:
	default:
		return ceiling, 0, false
	}
	// A vector instruction takes as long whatever its lanes' size.
	return ceiling, float64(ceiling.DType.Size()) / float64(w.DType.Size()), true
}

func (w *Workload) kindOfWork() record.Kind {
	switch {
	case record.IsFloat(w.DType):
		return record.MultiplyAdd
	case w.kind != "":
		return w.kind
	case w.DType == roofline.Int64:
		return record.Scalar
	}
	return record.MultiplyAdd
}
