package gitbench

import (
	"context"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
)

// pair is one package on the two sides. A side that lacks it, or its benchmarks, is nil.
type pair [2]*sampler.Subject

// findPairs builds and lists each package on both sides, unless it is the same on both.
func (r *runner) findPairs(ctx context.Context, lab *sampler.Lab, packages []string) error {
	changed, err := r.changedFiles(ctx)
	if err != nil {
		return err
	}
	for _, pkg := range packages {
		p, unchanged, err := r.openPair(ctx, lab, pkg, changed)
		if err != nil {
			return err
		}
		if unchanged {
			r.unchanged = append(r.unchanged, pkg)
			continue
		}
		r.pairs = append(r.pairs, p)
		for which, s := range p {
			if s == nil {
				continue
			}
			r.Progress(fmt.Sprintf("listing %s at %s", pkg, r.sides[which].label))
			if err := s.List(ctx); err != nil {
				return fmt.Errorf("%s: %w", r.sides[which].label, err)
			}
		}
		for _, after := range p.shared() {
			sampler.Align(ctx, p[base], p[base].Find(after.Name), after)
		}
	}
	return nil
}

func (r *runner) openPair(ctx context.Context, lab *sampler.Lab, pkg string,
	changed []string) (p pair, unchanged bool, err error) {
	var inputs [2]*inputs
	for which, s := range r.sides {
		if len(lab.Functions(s.packages[pkg])) == 0 {
			continue
		}
		if inputs[which], err = s.inputsOf(ctx, pkg); err != nil {
			return p, false, fmt.Errorf("%s: %w", s.label, err)
		}
	}
	sameData := inputs[base] != nil && inputs[head] != nil && !inputs[head].mayRead(changed)
	if sameData && inputs[base].sameSources(inputs[head]) {
		return p, true, nil
	}
	for which, s := range r.sides {
		if inputs[which] == nil {
			continue
		}
		r.Progress(fmt.Sprintf("building %s at %s", pkg, s.label))
		if p[which], err = lab.Open(ctx, s.packages[pkg]); err != nil {
			return p, false, fmt.Errorf("%s: %w", s.label, err)
		}
	}
	return p, sameData && sameProgram(p[base].Binary(), p[head].Binary()), nil
}

// shared returns the head's benchmarks that the base has too, and that have failed on neither.
func (p pair) shared() []*sampler.Benchmark {
	if p[base] == nil || p[head] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p[head].Benchmarks),
		func(b *sampler.Benchmark) bool { return b.Failed || p[base].Find(b.Name) == nil })
}

// lone returns a side's benchmarks that the other has no result of.
func (p pair) lone(which int) []*sampler.Benchmark {
	if p[which] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p[which].Benchmarks),
		func(b *sampler.Benchmark) bool {
			return b.Failed || p[1-which] != nil && p[1-which].Find(b.Name) != nil
		})
}

// versions returns a side's own of some of the head's benchmarks.
func (p pair) versions(which int, benchmarks []*sampler.Benchmark) (own []*sampler.Benchmark) {
	for _, b := range benchmarks {
		if version := p[which].Find(b.Name); version != nil {
			own = append(own, version)
		}
	}
	return own
}
