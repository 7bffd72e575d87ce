package survey

import (
	"cmp"
	"context"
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
	whyEnded func(context.Context, error) error
	tuned    *tuning.Parameters

	profile *profile.Profile
	tried   map[roofline.Policy]record.HostCases
}

// measureFor takes the costs that a workload's model needs, and its roofs.
func (h *hostCosts) measureFor(ctx context.Context, r *explain.Report) {
	costs, roofs := r.CasesNeeded()
	if costs == 0 {
		return
	}
	h.need(ctx, roofline.Single, (costs|roofs)&^record.OfRAM)
	h.need(ctx, roofline.Single, (costs|roofs)&record.OfRAM)
	if h.profile == nil {
		return
	}
	if r.Threads > 1 {
		h.need(ctx, roofline.Physical, roofs)
	}
	// The roofs take longer, and a workload that never had the core to itself is held to them as they are.
	if h.retake(ctx, pipeline.Distorted) && r.Median(string(record.QuietShare)) > 0 {
		h.retake(ctx, func(p *profile.Profile) []record.Name { return neverQuiet(p, roofs) })
	}
}

// neverQuiet returns the cases of some roofs that have no quiet figure.
func neverQuiet(p *profile.Profile, roofs record.HostCases) (names []record.Name) {
	for _, c := range p.Cases {
		var cases record.HostCases
		switch name := c.Name; {
		case c.Quiet != nil || !c.WasProbed() || name.Policy != roofline.Single:
		case name.Family == record.Memory && name.Level != roofline.RAM:
			cases = record.CacheModes
		case name.Family == record.Compute, name.Family == record.Ceiling:
			cases = explain.PeaksOf(name.DType)
		}
		if roofs.Has(cases) {
			names = append(names, c.Name)
		}
	}
	return names
}

// need measures cases once. If the time runs out, the next workload that needs them may have more.
func (h *hostCosts) need(ctx context.Context, policy roofline.Policy, cases record.HostCases) {
	if cases &^= h.tried[policy]; cases == 0 {
		return
	}
	h.progress("measuring this host's costs")
	text, with, err := h.withPart(ctx, record.HostPart{Cases: cases, Policy: policy})
	if ctx.Err() == nil {
		h.tried[policy] |= cases
	}
	if err != nil {
		h.Problem = cmp.Or(h.Problem, redact.Text(h.whyEnded(ctx, err).Error()))
		return
	}
	h.Text, h.profile = text, with
}

// retake goes on with the cases that a neighbour has distorted, and reports whether none is left.
// It keeps the retakes in which the probe found quiet moments.
func (h *hostCosts) retake(ctx context.Context, distorted func(*profile.Profile) []record.Name) bool {
	// A neighbour that has not rested by then often stays for many seconds.
	const patience = 250 * time.Millisecond
	left := distorted(h.profile)
	for start := time.Now(); len(left) > 0 && time.Since(start) < patience; {
		h.progress("waiting for a neighbour to leave the core")
		text, retaken, err := h.withPart(ctx, record.HostPart{Again: left, Policy: roofline.Single})
		if err != nil {
			break
		}
		if still := distorted(retaken); len(still) < len(left) {
			h.Text, h.profile, left = text, retaken, still
		}
	}
	return len(left) == 0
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
