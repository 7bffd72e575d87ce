package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Host is what has been measured of the machine.
type Host struct {
	// Profile is nil if that is nothing, and Core if a cost is missing.
	Profile *profile.Profile
	Core    *pipeline.Core
	problem string
}

// HostOf reads a host's cases.
func HostOf(measured evidence.Host, tuned *tuning.Parameters) (*Host, error) {
	h := &Host{problem: cmp.Or(measured.Problem, "some of its kernels cannot run here")}
	if measured.Text != "" {
		result, err := analysis.OfText(strings.NewReader(measured.Text))
		if err != nil {
			return nil, fmt.Errorf("the host's costs: %w", err)
		}
		h.Profile, h.Core = result.Profile, pipeline.CoreOf(result.Profile, tuned.Core)
	}
	return h, nil
}

// coreOn returns nil if the host lacks a cost that the code needs.
func (r *Report) coreOn(h *Host) *pipeline.Core {
	switch {
	case h.Core == nil, r.reachesRAM() && !h.Core.HasRAM:
		r.note(NoCosts{Why: cmp.Or(r.Evidence.GapIn(evidence.Costing), &evidence.Gap{Reason: h.problem}).Reason})
		return nil
	case len(pipeline.Distorted(h.Profile)) > 0:
		r.note(CostsDistorted{})
	}
	return h.Core
}

// CasesNeeded returns those of the suite that the model of its code takes, and those of its roofs:
// the peaks of the dtypes that it and its numeric parts have, and the levels that it reaches.
func (r *Report) CasesNeeded() (costs, roofs record.HostCases) {
	if len(r.code) == 0 || r.Cut || r.Empty || r.explanation == nil {
		return 0, 0
	}
	costs, roofs = record.CoreAndCaches, record.CacheModes|PeaksOf(record.MainDType(r.Total.Ops))
	for _, part := range r.Parts {
		if part.Numeric {
			roofs |= PeaksOf(record.MainDType(part.Ops))
		}
	}
	if r.reachesRAM() {
		return costs | record.MainMemory, roofs | record.RAMModes
	}
	return costs, roofs
}

// reachesRAM passes over a few first touches.
func (r *Report) reachesRAM() bool {
	return r.limits.InstructionsPerRAMByte*r.Total.Bytes[roofline.RAM] > r.Total.Executed
}

// PeaksOf returns the cases that have a dtype's.
func PeaksOf(dtype roofline.DType) record.HostCases {
	switch dtype {
	case roofline.Float32:
		return record.Float32Peaks
	case roofline.Float64:
		return record.Float64Peaks
	}
	return record.IntegerPeaks
}
