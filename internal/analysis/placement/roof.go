package placement

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// findRoof finds the lowest of the limits on w.
func (w *Workload) findRoof(p *profile.Profile) {
	if !w.mayHaveRoof() {
		return
	}
	linkNanos := w.findTightestLink(p)
	peakCase, peak := w.findPeak(p)
	switch {
	case peak == 0:
		w.note(NoPeak{Case: peakCase})
		return
	case len(w.Traffic) == 0:
		w.note(BytesUnknown{})
	}
	roof := &Roof{Attainable: peak, Fraction: w.GOPs / peak, Bound: ComputeBound, Peak: peakCase, PeakGOPs: peak}
	roof.PeakScale = peak / p.Rate(peakCase, w.Threads)
	if linkNanos > w.Ops/peak {
		roof.Attainable, roof.Fraction, roof.Bound = w.Traffic[w.Level].Attainable, linkNanos/w.Nanos, MemoryBound
	}
	roof.Saveable = w.Nanos * max(0, 1-roof.Fraction)
	if roof.Bound == MemoryBound && w.Traffic[w.Level].Writes == nil && w.suitsRoofline() {
		w.note(MixUnknown{Surveyed: w.Source == Surveyed})
	}
	w.Roof = roof
	w.Ceiling = w.findCeiling(p, peak)
	if setup := p.Find(peakCase).Setup; setup != nil && setup.Portable {
		w.note(PlainGoRoof{})
	}
	w.findAdvice(p)
}

// findTightestLink returns the least time that it needs, which is 0 if no link's bandwidth is known.
func (w *Workload) findTightestLink(p *profile.Profile) (nanos float64) {
	const trickle = 0.01 // GB/s, which no link is slow enough to hold back
	for _, level := range record.Levels() {
		link := w.Traffic[level]
		if link == nil || link.Intensity == nil {
			continue
		}
		link.Bandwidth = p.Bandwidth(level, link.Writes, w.Threads)
		if link.Bandwidth == 0 {
			if link.Bytes/w.Nanos > trickle {
				w.note(LinkLeftOut{Level: level, Policy: w.Policy})
			}
			continue
		}
		// Some memory systems carry zeros much faster than data, which only the rate can show it to write.
		if mayOnlyWrite := link.Writes == nil || link.Writes.Share > nearlyAll; mayOnlyWrite && link.Bytes/w.Nanos > aboveRoof*link.Bandwidth {
			link.Bandwidth = max(link.Bandwidth, p.Rate(record.Name{Family: record.Memory, Level: level, Mode: record.Zero}, w.Threads))
		}
		link.Attainable = *link.Intensity * link.Bandwidth
		if least := link.Bytes / link.Bandwidth; least > nanos {
			w.Level, nanos = level, least
		}
	}
	return nanos
}

// findPeak returns the case that limits w's arithmetic, and the rate that it allows, or 0.
// Where the instructions are not known, a guess that the workload beats gives way to the next.
func (w *Workload) findPeak(p *profile.Profile) (record.Name, float64) {
	kind := w.kindOfWork()
	peak := w.peakOf(p, kind)
	isBeaten := peak > 0 && w.GOPs > aboveRoof*peak
	if record.IsFloat(w.DType) {
		// Some cores have adders beside their FMA units.
		withAdds := w.peakOf(p, record.FMAAdd)
		if w.Mix != nil && w.Mix.FMAShare >= mostlyFused {
			withAdds, isBeaten = min(withAdds, peak/w.Mix.FMAShare), true
		}
		if isBeaten && peak > 0 && withAdds > aboveRoof*peak {
			kind, peak = record.FMAAdd, withAdds
		}
	} else if w.kind == "" {
		if logic := w.peakOf(p, record.Logic); isBeaten && logic > peak {
			kind, peak = record.Logic, logic
		}
		w.note(KindAssumed{Kind: kind})
	}
	name, _ := w.peakCase(kind)
	return name, peak
}

// peakOf returns the most operations that w could do with a kind of instructions, or 0 if that was not measured.
func (w *Workload) peakOf(p *profile.Profile, kind record.Kind) float64 {
	name, scale := w.peakCase(kind)
	return scale * p.Rate(name, w.Threads)
}

// peakCase returns the case that limits a kind of arithmetic, and how many of the workload's operations one of that case's is.
func (w *Workload) peakCase(kind record.Kind) (name record.Name, scale float64) {
	ceiling := record.Name{Family: record.Ceiling, DType: roofline.Int64, Policy: w.Policy, Kind: kind}
	isScalar := w.Mix != nil && w.Mix.VectorBits == 0
	switch {
	case kind == record.MultiplyAdd && w.DType != roofline.Int64:
		return record.PeakOf(w.DType, w.Policy), 1
	case kind == record.FMAAdd:
		ceiling.DType = w.DType
	case kind == record.Scalar, isScalar:
		ceiling.Kind = record.Scalar
		return ceiling, 1
	case kind == record.Shuffle:
		ceiling.DType = roofline.Int8
	default: // no instruction is faster than logic, so that also bounds those that the suite has no case for
		ceiling.Kind = record.Logic
	}
	// A vector instruction takes as long whatever its lanes' size.
	return ceiling, float64(ceiling.DType.Size()) / float64(w.DType.Size())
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
