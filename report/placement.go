package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// find returns a case's figure, or nil.
func (p *Profile) find(name record.Name) *Measurement {
	switch name.Family {
	case record.Compute:
		return p.Compute[name.DType][name.Policy]
	case record.Memory:
		if m := p.Memory[name.Level][name.Policy]; m != nil {
			return *m.mode(name.Mode)
		}
	default:
		text := name.String()
		for _, list := range [][]*Measurement{p.Ceilings, p.Deep} {
			if i := slices.IndexFunc(list, func(m *Measurement) bool { return m.Benchmark == text }); i >= 0 {
				return list[i]
			}
		}
	}
	return nil
}

// rate returns what that many threads can have of a case, or 0 if it is
// unknown: no more than one core gives each, nor than all cores give together.
func (p *Profile) rate(name record.Name, threads int) float64 {
	name.Policy = roofline.Single
	one := p.find(name)
	name.Policy = roofline.Physical
	switch all := p.find(name); {
	case threads == 1 && one != nil:
		return one.Median
	case threads == 1 || all == nil:
		return 0
	case one == nil || all.Setup != nil && threads >= all.Setup.Workers:
		return all.Median
	default:
		return min(all.Median, float64(threads)*one.Median)
	}
}

func memoryCase(level roofline.Level, mode record.Mode) record.Name {
	return record.Name{Family: record.Memory, Level: level, Mode: mode}
}

// peakOf returns the case that limits a workload's arithmetic, and how many of
// the workload's operations one of that case's is.
func (w *Workload) peakOf() (name record.Name, scale float64, fits bool) {
	kind := w.kind
	switch {
	case record.IsFloat(w.DType):
		kind = record.MultiplyAdd
	case kind == "" && w.DType == roofline.Int64:
		kind = record.Scalar
		w.notef("Its integer work is assumed to be scalar; --work with kind=logic or kind=shuffle picks another ceiling.")
	case kind == "":
		kind = record.MultiplyAdd
		w.notef("Its integer work is assumed to be multiply-adds; --work with kind= picks another ceiling.")
	}
	ceiling := record.Name{Family: record.Ceiling, DType: roofline.Int64, Kind: kind}
	switch kind {
	case record.MultiplyAdd:
		return record.Name{Family: record.Compute, DType: w.DType}, 1, w.DType != roofline.Int64
	case record.Scalar:
		return ceiling, 1, true
	case record.Shuffle:
		ceiling.DType = roofline.Int8
	}
	// A vector instruction takes as long whatever its lanes' size.
	return ceiling, float64(ceiling.DType.Size()) / float64(w.DType.Size()), kind == record.Logic || kind == record.Shuffle
}

// placeUnderRoof finds the lowest of the limits on w.
func (p *Profile) placeUnderRoof(w *Workload) {
	if w.GOPs == 0 {
		return
	}
	const readLimit = "read bandwidth"
	tightest, ramLimit := math.Inf(1), readLimit
	for _, level := range record.Levels() {
		link := w.Traffic[level]
		if link == nil || link.Intensity == nil {
			continue
		}
		bandwidth := p.rate(memoryCase(level, record.Read), w.Threads)
		if mixed := p.mixedRate(w.WritePercent, w.Threads); level == roofline.RAM && w.WritePercent >= 1 && mixed > 0 {
			bandwidth, ramLimit = mixed, fmt.Sprintf("bandwidth with %.0f%% writes", w.WritePercent)
		}
		if bandwidth == 0 {
			w.notef("The profile has no %s read bandwidth for the %s policy, so that link is left out and the true roof may be lower.", level, w.Policy)
			continue
		}
		if link.Attainable = *link.Intensity * bandwidth; link.Attainable < tightest {
			w.Level, tightest = &level, link.Attainable
		}
	}
	peakCase, scale, fits := w.peakOf()
	peak := scale * p.rate(peakCase, w.Threads)
	switch {
	case !fits:
		w.notef("It has no share of a roof: no measured ceiling fits its kind of integer instructions.")
		return
	case peak == 0:
		w.notef("It has no share of a roof: the profile has no %s figure for %s under the %s policy.", record.Describe(peakCase), peakCase.DType, w.Policy)
		return
	case len(w.Traffic) == 0:
		w.notef("Its bytes are unknown, so it has no intensity and is held to the compute roof alone.")
	}

	w.Attainable, w.Bound = new(min(peak, tightest)), new(ComputeBound)
	w.Fraction, w.Saveable = new(w.GOPs / *w.Attainable), w.Nanos*max(0, 1 - w.GOPs / *w.Attainable)
	cores := "one core, as it has one thread"
	if w.Threads > 1 {
		cores = fmt.Sprintf("its %d threads", w.Threads)
	}
	w.Roof = fmt.Sprintf("%s on %s", record.Describe(peakCase), cores)
	if tightest < peak {
		w.Bound = new(MemoryBound)
		w.Roof = fmt.Sprintf("%s %s on %s; that link allows the lowest rate",
			*w.Level, map[bool]string{true: ramLimit, false: readLimit}[*w.Level == roofline.RAM], cores)
	}
	peakCase.Policy = w.Policy
	if setup := p.find(peakCase).Setup; setup != nil && setup.PlainGo {
		w.notef("The roof was measured with plain Go kernels, so tuned code can beat it.")
	}
	p.advise(w)
}
