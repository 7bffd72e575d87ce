package measure

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/curve"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// PlanHere plans a run on this host. Where that declares no cache sizes, a
// short sweep finds them first.
func PlanHere(ctx context.Context, options Options) (*Plan, error) {
	host := topology.Detect()
	plan, err := NewPlan(host, options)
	guessed := func(c topology.Cache) bool {
		return c.Confidence == topology.Fallback && c.Kind != topology.Instruction
	}
	if err != nil || !slices.ContainsFunc(withOverrides(host, options.Caches).Caches, guessed) {
		return plan, err
	}
	levels, err := probe(ctx, host, plan.Options)
	if err != nil {
		return nil, err
	}
	return NewPlan(withProbed(host, levels), options)
}

// probe returns no levels where the sweep cannot run.
func probe(ctx context.Context, host *topology.Host, options Options) ([]curve.Level, error) {
	const rounds = 3
	plan, err := NewPlan(host, Options{
		Bench: "Sweep/kind=latency", SampleTime: 20 * time.Millisecond,
		CPU: options.CPU, Budget: options.Budget,
	})
	if err != nil {
		return nil, nil // the typical sizes stand, with their warning
	}
	s, err := Open(ctx, plan, io.Discard)
	if err != nil {
		return nil, err
	}
	defer s.release()
	bytes, nanos := make([]float64, len(s.Cases)), make([]float64, len(s.Cases))
	for round := range rounds {
		for i, c := range s.Cases {
			// Noise only ever adds latency, so the least is the best guess.
			if sample := s.Sample(ctx, c, 1); len(sample) > 0 && (round == 0 || sample[0].Value < nanos[i]) {
				bytes[i], nanos[i] = float64(c.Name.Bytes), sample[0].Value
			}
		}
	}
	if ctx.Err() != nil || slices.Contains(nanos, 0) {
		return nil, ctx.Err()
	}
	return curve.Fit(bytes, nanos), nil
}

// withProbed gives the undeclared caches the sizes found, marked as inferred.
func withProbed(host *topology.Host, levels []curve.Level) *topology.Host {
	sizes := map[roofline.Level]int64{}
	for i := 0; i < min(len(levels)-1, 3); i++ {
		if c := host.CacheOf(host.Allowed[0], i+1); c == nil || c.Confidence == topology.Fallback {
			sizes[record.Levels()[i]] = int64(levels[i].Bytes) / minWorkingSet * minWorkingSet
		}
	}
	probed := withOverrides(host, sizes)
	if len(sizes) > 0 {
		probed.Warnings = append(slices.Clone(host.Warnings),
			"The host does not declare its cache sizes, so a short probe on one core inferred them. "+
				"They vary from run to run; --cache LEVEL=SIZE fixes them.")
	}
	return probed
}
