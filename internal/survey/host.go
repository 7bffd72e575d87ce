package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// hostCosts is what has been measured of the host so far.
type hostCosts struct {
	evidence.Host
	measure  func(context.Context, record.HostPart) ([]byte, error)
	progress func(string)
	tuned    *tuning.Parameters

	profile *profile.Profile
	tried   []record.HostPart
	// waited is the time that has gone on retakes.
	waited time.Duration
}

// measureHostFor takes the costs that a workload's model needs, and then its roof.
func (s *Surveyor) measureHostFor(ctx context.Context, w *evidence.Workload) {
	r, err := s.examine(w)
	if err != nil || len(r.CostsNeeded()) == 0 {
		return
	}
	h, roofs := &s.host, r.RoofsNeeded()
	for _, cases := range r.CostsNeeded() {
		h.need(ctx, onOneCore(cases))
	}
	h.awaitQuiet(ctx, func(p *profile.Profile) (int, record.HostCases) { return pipeline.Distorted(p), record.CoreAgain })
	if h.profile == nil {
		return
	}
	for _, cases := range roofs {
		if h.need(ctx, onOneCore(cases)); r.Threads > 1 {
			h.need(ctx, record.HostPart{Cases: cases, Policy: roofline.Physical})
		}
	}
	if r.Median(string(record.QuietShare)) > 0 { // the neighbour does rest, so a roof that it distorted is too low
		h.awaitQuiet(ctx, func(p *profile.Profile) (int, record.HostCases) { return neverQuiet(p, roofs) })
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
			cases = explain.PeaksOf(name.DType)
		default:
			continue
		}
		if slices.Contains(needed, cases) {
			count, retake = count+1, cases
		}
	}
	return count, retake
}

func onOneCore(cases record.HostCases) record.HostPart {
	return record.HostPart{Cases: cases, Policy: roofline.Single}
}

// need measures a part once. If the time runs out, the next workload that needs it may have more.
func (h *hostCosts) need(ctx context.Context, part record.HostPart) {
	if slices.Contains(h.tried, part) {
		return
	}
	h.progress("measuring this host's costs")
	text, with, err := h.withPart(ctx, part)
	switch {
	case err == nil:
		h.Text, h.profile, h.tried = text, with, append(h.tried, part)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		h.Problem = cmp.Or(h.Problem, "--max-time ran out")
	case ctx.Err() != nil:
		h.Problem = cmp.Or(h.Problem, "it was interrupted")
	default:
		h.Problem, h.tried = redact.Text(err.Error()), append(h.tried, part)
	}
}

// awaitQuiet retakes the cases that a neighbour distorts, which a function counts and selects.
// It keeps the retakes in which the probe found quiet moments.
func (h *hostCosts) awaitQuiet(ctx context.Context, distorted func(*profile.Profile) (int, record.HostCases)) {
	const patience, mostInAll = 3 * time.Second, 30 * time.Second
	start := time.Now()
	for h.profile != nil && time.Since(start) < min(patience, mostInAll-h.waited) {
		before, cases := distorted(h.profile)
		if before == 0 {
			break
		}
		h.progress("waiting for a neighbour to leave the core")
		text, retaken, err := h.withPart(ctx, onOneCore(cases))
		if err != nil {
			break
		}
		if after, _ := distorted(retaken); after < before {
			h.Text, h.profile = text, retaken
		}
	}
	h.waited += time.Since(start)
}

// withPart returns what there is so far with a part more.
func (h *hostCosts) withPart(ctx context.Context, part record.HostPart) (string, *profile.Profile, error) {
	more, err := h.measure(ctx, part)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", nil, err
	}
	text := h.Text + string(more)
	host, err := explain.HostOf(evidence.Host{Text: text}, h.tuned)
	if err != nil {
		return "", nil, err
	}
	return text, host.Profile, nil
}
