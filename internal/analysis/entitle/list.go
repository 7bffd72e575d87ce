package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// Size is a named size and its value.
type Size struct {
	Name  string
	Value float64
}

// Pass is all of a list's operations, for one choice of sizes.
type Pass struct {
	// Swept holds the sizes that differ between passes, and Sizes them all, by name.
	Swept, Sizes []Size
	Steps        []*Step
	// These add the steps up.
	Ops, Bytes, LaunchSeconds, MinSeconds float64
	// WeightBytes is that of all the weights, in all their repeats.
	WeightBytes float64
}

// MemoryBoundSeconds returns the time of the steps that are, without their launches.
func (p *Pass) MemoryBoundSeconds() (seconds float64) {
	for _, step := range p.Steps {
		if step.IsMemoryBound() {
			seconds += step.MinSeconds - step.LaunchSeconds
		}
	}
	return seconds
}

// OverlappedSeconds is like MinSeconds, but lets each operation's arithmetic overlap the bytes of those that are fused with it.
func (p *Pass) OverlappedSeconds() float64 {
	total := p.LaunchSeconds
	var compute float64
	links := map[string]float64{}
	for i, step := range p.Steps {
		compute += step.Repeat * step.ComputeTime
		for _, traffic := range step.Traffic {
			links[traffic.Link] += step.Repeat * traffic.Time()
		}
		if i+1 == len(p.Steps) || !p.Steps[i+1].Fused {
			total += slices.Max(slices.AppendSeq([]float64{compute}, maps.Values(links)))
			compute, links = 0, map[string]float64{}
		}
	}
	return total
}

// Step is an operation with its repeats.
type Step struct {
	Name   string
	Kind   Kind
	Repeat float64
	Fused  bool
	// Once is the work of one repeat, and Limits what holds that back.
	Once tensor.Work
	tensor.Limits
	// Tiles is for a matmul on a profile.
	Tiles []tensor.Tile

	// These have the repeats in them, and MinSeconds has LaunchSeconds.
	Ops, Bytes, LaunchSeconds, MinSeconds float64
}

// Bound says whether its arithmetic or a link needs longer.
func (s *Step) Bound() placement.Bound {
	if s.IsMemoryBound() {
		return placement.MemoryBound
	}
	return placement.ComputeBound
}

// pass works a list out for one value of each swept size.
func (s *Spec) pass(device tensor.Device, swept []Size) (*Pass, error) {
	var overrides []Size
	for _, sweep := range s.Sweeps {
		overrides = append(overrides, Size{sweep.Name, sweep.Values[0]})
	}
	r := resolver{newSizes(s.Sizes, append(overrides, swept...)), s.DTypes}
	p := &Pass{Swept: swept}
	resolved := make([]sized, len(s.Operations))
	for i := range s.Operations {
		if err := p.add(r, &s.Operations[i], resolved[:i+1]); err != nil {
			return nil, fmt.Errorf("operation %.60q: %w", nameOf(s.Operations, i), err)
		}
		p.Steps[i].Name = nameOf(s.Operations, i)
	}
	for _, size := range overrides {
		_, isInSpec := s.Sizes[size.Name]
		if _, isUsed := r.known[size.Name]; !isInSpec && !isUsed {
			return nil, fmt.Errorf("--size: no operation has a size %.40q; the spec's are %.200s", size.Name, newSizes(s.Sizes, nil).names())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		value, err := r.named(name)
		if err != nil {
			return nil, err
		}
		p.Sizes = append(p.Sizes, Size{name, value})
	}
	for i, step := range p.Steps {
		step.Once = resolved[i].Work
		p.WeightBytes += step.Repeat * step.Once.WeightBytes()
	}
	for i, step := range p.Steps {
		if err := s.time(step, device, p.WeightBytes); err != nil {
			return nil, fmt.Errorf("operation %.60q: %w", step.Name, err)
		}
		if s.cores != nil && resolved[i].matmul != nil {
			step.Tiles = tilesUnder(step.Peak.Rate, s.cores.Tiles(*resolved[i].matmul))
		}
		p.Ops += step.Ops
		p.Bytes += step.Bytes
		p.LaunchSeconds += step.LaunchSeconds
		p.MinSeconds += step.MinSeconds
	}
	return p, nil
}

func nameOf(operations []Operation, i int) string {
	return cmp.Or(operations[i].Name, string(operations[i].Kind.canonical())+" "+strconv.Itoa(i+1))
}

// add resolves an operation into the last of some, and appends its step.
func (p *Pass) add(r resolver, o *Operation, resolved []sized) (err error) {
	last := len(resolved) - 1
	if resolved[last], err = r.resolve(o); err != nil {
		return err
	}
	step := &Step{Kind: o.Kind.canonical(), Fused: o.Fused}
	if step.Repeat, err = r.valueOf(cmp.Or(o.Repeat, "1"), 1); err != nil {
		return fmt.Errorf("repeat: %w", err)
	}
	p.Steps = append(p.Steps, step)
	if !o.Fused {
		return nil
	}
	if last == 0 {
		return errors.New("it is fused, but no operation comes before it")
	}
	before, maker, taker := p.Steps[last-1], &resolved[last-1], &resolved[last]
	taken := slices.Index(taker.inputs, maker.output)
	if taken >= 0 && taker.Operands[taken].IsWeight {
		taken = -1
	}
	switch {
	case taken < 0:
		return fmt.Errorf("it is fused, but no input has the size of what %.60q makes: %.0f elements, against %.0f",
			before.Name, maker.output, taker.inputs[0])
	case step.Repeat != before.Repeat:
		return fmt.Errorf("it is fused, but its repeat is %g, and that of %.60q is %g", step.Repeat, before.Name, before.Repeat)
	}
	maker.Operands[len(maker.Operands)-1].Bytes, taker.Operands[taken].Bytes = 0, 0
	return nil
}

func (s *Spec) time(step *Step, device tensor.Device, allWeights float64) error {
	step.Limits = device.Limits(step.Once, allWeights)
	step.Ops, step.Bytes = step.Repeat*step.Once.Ops, step.Repeat*step.Once.Bytes()
	switch {
	case !(step.Ops < largest && step.Bytes < largest):
		return errors.New("its sizes multiply to more than the limit of 1e30")
	case step.Ops > 0 && step.Peak.Rate == 0 && s.cores != nil:
		return fmt.Errorf("it computes in %s, and the profile has no peak for that or for a wider dtype (--policy, --count)", step.Once.DType)
	case step.Ops > 0 && step.Peak.Rate == 0:
		return fmt.Errorf("it computes in %s, and no peak is for that or for a wider dtype: "+
			"add one to compute.ops_per_s_by_dtype, or give the operation a compute_dtype", step.Once.DType)
	}
	if s.LaunchSeconds != nil && !step.Fused {
		step.LaunchSeconds = step.Repeat * *s.LaunchSeconds
	}
	step.MinSeconds = step.Repeat*step.Time() + step.LaunchSeconds
	return nil
}

// tilesUnder holds each tile's rate to a peak.
func tilesUnder(peak float64, tiles []tensor.Tile) []tensor.Tile {
	for i := range tiles {
		tiles[i].Attainable = min(tiles[i].Attainable, peak)
	}
	return tiles
}
