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
	tuned    *tuning.Parameters

	profile *profile.Profile
	tried   map[roofline.Policy]record.HostCases
	// elsewhere says where the last retake was.
	elsewhere bool
}

// measureHostFor takes the costs that a workload's model needs, and its roofs. It fails only if it is cut off before it has those.
func (s *Surveyor) measureHostFor(ctx context.Context, r *explain.Report) error {
	h := &s.host
	if len(r.Contests) > 0 {
		h.need(ctx, roofline.Single, record.MovingLines)
	}
	costs, roofs := r.CasesNeeded()
	if costs == 0 {
		return nil
	}
	h.need(ctx, roofline.Single, (costs|roofs)&^record.OfRAM)
	h.need(ctx, roofline.Single, (costs|roofs)&record.OfRAM)
	if r.Threads > 1 && h.profile != nil {
		h.need(ctx, roofline.Physical, roofs)
	}
	if err := s.NoteIfCut(ctx, r.Evidence, evidence.Costing); err != nil || h.profile == nil {
		return err
	}
	// With distorted costs the causes are another core's, so they are worth a longer wait than the roofs.
	const forCosts, forRoofs = time.Second, 200 * time.Millisecond
	// A workload that never had the core to itself is held to the roofs as they are.
	if h.retake(ctx, forCosts, pipeline.Distorted) && r.Median(string(record.QuietShare)) > 0 {
		h.retake(ctx, forRoofs, func(p *profile.Profile) []record.Name { return neverQuiet(p, roofs) })
	}
	return nil
}

// glance takes the costs that a neighbour distorts, unless it has them. One often stays for
// seconds, so short tries between a survey's steps find it at rest sooner than a long wait does.
func (h *hostCosts) glance(ctx context.Context) {
	if h.profile != nil {
		h.retake(ctx, 0, pipeline.Distorted)
		return
	}
	part := record.HostPart{Policy: roofline.Single}
	for _, kind := range record.SharedCosts() {
		part.Again = append(part.Again, record.CoreCase(kind))
	}
	if text, taken, err := h.withPart(ctx, part); err == nil {
		h.Text, h.profile = text, taken
	}
}

// measured leaves out mere glances.
func (h *hostCosts) measured() evidence.Host {
	if len(h.tried) == 0 {
		return evidence.Host{}
	}
	return h.Host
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
	if ctx.Err() != nil {
		return
	}
	h.tried[policy] |= cases
	if err != nil {
		h.Problem = cmp.Or(h.Problem, redact.Text(err.Error()))
		return
	}
	h.Text, h.profile = text, with
}

// retake tries the cases that a neighbour has distorted, once and then for as long as its patience lasts.
// It keeps the tries in which the probe found quiet moments, and reports whether no case is left.
func (h *hostCosts) retake(ctx context.Context, patience time.Duration, distorted func(*profile.Profile) []record.Name) bool {
	left := distorted(h.profile)
	for start := time.Now(); len(left) > 0; {
		h.progress("waiting for a neighbour to leave the core")
		h.elsewhere = !h.elsewhere
		text, retaken, err := h.withPart(ctx, record.HostPart{Again: left, Policy: roofline.Single, Elsewhere: h.elsewhere})
		if err != nil {
			break
		}
		if still := distorted(retaken); len(still) < len(left) {
			h.Text, h.profile, left = text, retaken, still
		}
		if time.Since(start) >= patience {
			break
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
