package survey

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// hostCosts is what has been measured of the host so far.
type hostCosts struct {
	text     []byte
	profile  *profile.Profile
	measured []record.HostPart
	problem  error
	// waited is the time that has gone on retakes.
	waited time.Duration
}

// core returns the host's costs for some code.
func (s *Surveyor) core(ctx context.Context, code []*instruction) (*pipeline.Core, error) {
	s.need(ctx, onOneCore(record.CoreAndCaches))
	if reachesRAM(code) {
		s.need(ctx, onOneCore(record.MainMemory))
	}
	s.awaitQuiet(ctx, func(p *profile.Profile) (int, record.HostCases) { return pipeline.Distorted(p), record.CoreAgain })
	if s.host.problem != nil {
		return nil, s.host.problem
	}
	if core := pipeline.CoreOf(s.host.profile); core != nil {
		return core, nil
	}
	return nil, errors.New("some of its kernels cannot run here")
}

// reachesRAM passes over a few first touches.
func reachesRAM(code []*instruction) bool {
	const instructionsPerByte = 2000
	total := tally(code)
	return instructionsPerByte*total.Bytes[roofline.RAM] > total.Executed
}

// measureRoof takes the peaks of the dtypes that a workload and its numeric parts have, and the levels that it reaches.
func (s *Surveyor) measureRoof(ctx context.Context, r *Report) {
	if s.host.profile == nil || len(r.counted) == 0 {
		return
	}
	needed := []record.HostCases{record.CacheModes, peaksOf(record.MainDType(r.total.Ops))}
	for _, part := range r.Parts {
		if part.Numeric {
			needed = append(needed, peaksOf(record.MainDType(part.Ops)))
		}
	}
	if reachesRAM(r.counted) {
		needed = append(needed, record.RAMModes)
	}
	for _, cases := range needed {
		s.need(ctx, onOneCore(cases))
		if r.threads > 1 {
			s.need(ctx, record.HostPart{Cases: cases, Policy: roofline.Physical})
		}
	}
	if r.median(string(record.QuietShare)) > 0 { // the neighbour does rest, so a roof that it distorted is too low
		s.awaitQuiet(ctx, func(p *profile.Profile) (int, record.HostCases) { return neverQuiet(p, needed) })
	}
}

// neverQuiet counts the cases of a roof that have no quiet figure, and returns a selection that has one of them.
func neverQuiet(p *profile.Profile, needed []record.HostCases) (count int, retake record.HostCases) {
	for _, c := range p.Cases {
		var cases record.HostCases
		switch name := c.Name; {
		case c.Quiet != nil || !c.WasProbed() || name.Policy != roofline.Single:
			continue
		case name.Family == record.Memory && name.Level != roofline.RAM:
			cases = record.CacheModes
		case name.Family == record.Compute, name.Family == record.Ceiling:
			cases = peaksOf(name.DType)
		default:
			continue
		}
		if slices.Contains(needed, cases) {
			count, retake = count+1, cases
		}
	}
	return count, retake
}

func peaksOf(dtype roofline.DType) record.HostCases {
	switch dtype {
	case roofline.Float32:
		return record.Float32Peaks
	case roofline.Float64:
		return record.Float64Peaks
	}
	return record.IntegerPeaks
}

func onOneCore(cases record.HostCases) record.HostPart {
	return record.HostPart{Cases: cases, Policy: roofline.Single}
}

// need measures a part once.
func (s *Surveyor) need(ctx context.Context, part record.HostPart) {
	h := &s.host
	if h.problem == nil && !slices.Contains(h.measured, part) {
		s.Progress("measuring this host's costs")
		h.measured = append(h.measured, part)
		h.text, h.profile, h.problem = s.withPart(ctx, part)
	}
}

// awaitQuiet retakes the cases that a neighbour distorts, which a function counts and selects.
// It keeps the retakes in which the probe found quiet moments.
func (s *Surveyor) awaitQuiet(ctx context.Context, distorted func(*profile.Profile) (int, record.HostCases)) {
	const patience, mostInAll = 3 * time.Second, 30 * time.Second
	h, start := &s.host, time.Now()
	for h.profile != nil && time.Since(start) < min(patience, mostInAll-h.waited) {
		before, cases := distorted(h.profile)
		if before == 0 {
			break
		}
		s.Progress("waiting for a neighbour to leave the core")
		text, retaken, err := s.withPart(ctx, onOneCore(cases))
		if err != nil {
			break
		}
		if after, _ := distorted(retaken); after < before {
			h.text, h.profile = text, retaken
		}
	}
	h.waited += time.Since(start)
}

func (h *hostCosts) isDistorted() bool { return h.profile != nil && pipeline.Distorted(h.profile) > 0 }

// withPart returns what there is so far, and unless it fails, a part more.
func (s *Surveyor) withPart(ctx context.Context, part record.HostPart) ([]byte, *profile.Profile, error) {
	more, err := s.MeasureHost(ctx, part)
	if err != nil {
		return s.host.text, s.host.profile, err
	}
	text := slices.Concat(s.host.text, more)
	result, err := analysis.OfText(bytes.NewReader(text))
	if err != nil {
		return s.host.text, s.host.profile, err
	}
	return text, result.Profile, nil
}
