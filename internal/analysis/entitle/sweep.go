package entitle

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// The limits on a list.
const (
	mostOperations = 1000
	mostPasses     = 100
)

// Sweep is the values to try for one size.
type Sweep struct {
	Name   string
	Values []float64
}

// ListResult is the entitlement of a list of operations.
type ListResult struct {
	Spec   *Spec
	Device tensor.Device
	// Passes has one for each combination of the swept sizes, of which the last changes fastest.
	Passes  []*Pass
	Changes []BoundChange
	// Fraction is the share of the roof, or 0 without a measured time.
	Fraction float64
}

// BoundChange is where an operation's bound changes as a size grows.
type BoundChange struct {
	Operation string
	// Size is the least at which the new bound holds, and Others holds any other sizes that are swept.
	Size     Size
	Others   []Size
	From, To placement.Bound
}

// IsList tells a spec with a list of operations from one with a single one.
func (s *Spec) IsList() bool { return s.Operations != nil }

// SolveList is [Spec.Solve] for a list.
func (s *Spec) SolveList() (*ListResult, error) {
	if err := cmp.Or(s.checkNumbers(), s.checkList(), s.checkDevice()); err != nil {
		return nil, err
	}
	device, err := s.device()
	if err != nil {
		return nil, err
	}
	r := &ListResult{Spec: s, Device: device}
	for _, sizes := range s.combinations() {
		p, err := s.pass(device, sizes)
		if err != nil {
			return nil, err
		}
		r.Passes = append(r.Passes, p)
	}
	if s.Seconds != nil {
		r.Fraction = r.Passes[0].MinSeconds / *s.Seconds
	}
	r.findChanges()
	return r, nil
}

func (s *Spec) checkList() error {
	passes := 1
	for i, sweep := range s.Sweeps {
		if slices.ContainsFunc(s.Sweeps[:i], func(other Sweep) bool { return other.Name == sweep.Name }) {
			return fmt.Errorf("--size names %.40q twice: give its values in one list", sweep.Name)
		}
		passes = min(passes*len(sweep.Values), mostPasses+1)
	}
	switch {
	case s.Op.isGiven():
		return errors.New(`the spec has a list ("ops"), so "op" and the flags for one operation ` +
			"(--ops, --bytes, --matmul, --tile, --dtype, --writes) do not go with it")
	case len(s.Operations) == 0:
		return errors.New(`the list of operations ("ops") is empty`)
	case len(s.Operations) > mostOperations:
		return fmt.Errorf(`the list has %d operations, and the limit is %d: use "repeat"`, len(s.Operations), mostOperations)
	case passes > mostPasses:
		return fmt.Errorf("--size makes more than the limit of %d combinations", mostPasses)
	case passes > 1 && s.Seconds != nil:
		return errors.New("a measured time (time_s, --time) is for one choice of sizes, so it does not go with a sweep")
	}
	return nil
}

// combinations leaves out the sizes that have one value.
func (s *Spec) combinations() [][]Size {
	all := [][]Size{nil}
	for _, sweep := range s.Sweeps {
		if len(sweep.Values) == 1 {
			continue
		}
		var longer [][]Size
		for _, sizes := range all {
			for _, value := range sweep.Values {
				longer = append(longer, append(slices.Clip(sizes), Size{sweep.Name, value}))
			}
		}
		all = longer
	}
	return all
}

// findChanges looks between each pass and the next along each swept size.
func (r *ListResult) findChanges() {
	for axis := range r.Passes[0].Swept {
		for _, from := range r.Passes {
			if to := r.next(from, axis); to != nil {
				r.bisect(from, to, axis)
			}
		}
	}
}

// next returns the pass that differs only in having the next greater value of one size, or nil.
func (r *ListResult) next(from *Pass, axis int) (next *Pass) {
	for _, p := range r.Passes {
		moved := slices.Clone(from.Swept)
		moved[axis] = p.Swept[axis]
		value := p.Swept[axis].Value
		if slices.Equal(moved, p.Swept) && value > from.Swept[axis].Value && (next == nil || value < next.Swept[axis].Value) {
			next = p
		}
	}
	return next
}

// bisect narrows the gap between two passes for as long as a bound differs across it.
func (r *ListResult) bisect(from, to *Pass, axis int) {
	var changes []BoundChange
	for i, step := range from.Steps {
		if step.Bound() != to.Steps[i].Bound() {
			changes = append(changes, BoundChange{
				Operation: step.Name, From: step.Bound(), To: to.Steps[i].Bound(),
				Size: to.Swept[axis], Others: slices.Delete(slices.Clone(to.Swept), axis, axis+1),
			})
		}
	}
	if changes == nil {
		return
	}
	if middle := r.between(from, to, axis); middle != nil {
		r.bisect(from, middle, axis)
		r.bisect(middle, to, axis)
		return
	}
	r.Changes = append(r.Changes, changes...)
}

// between returns a pass near the middle of two, or nil. A spec may take only some sizes, such as the multiples of its heads.
func (r *ListResult) between(from, to *Pass, axis int) *Pass {
	const farthest = 4096
	low, high := from.Swept[axis].Value, to.Swept[axis].Value
	middle, swept := math.Floor((low+high)/2), slices.Clone(from.Swept)
	for away := 0.0; away <= min(farthest, high-middle); away++ {
		for _, value := range slices.Compact([]float64{middle - away, middle + away}) {
			if value <= low || value >= high {
				continue
			}
			swept[axis].Value = value
			if p, err := r.Spec.pass(r.Device, swept); err == nil {
				return p
			}
		}
	}
	return nil
}
