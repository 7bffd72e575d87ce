package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// RoofName says which limit applies to a workload that has a roof, and why.
func (w *Workload) RoofName() string {
	cores := "one core, as it has one thread"
	if w.Threads > 1 {
		cores = fmt.Sprintf("its %d threads", w.Threads)
	}
	if w.Roof.Bound == ComputeBound {
		return fmt.Sprintf("%s on %s", phrase.Limit(w.Roof.Peak), cores)
	}
	return fmt.Sprintf("%s %s on %s", w.Level, w.Traffic[w.Level].Writes.Bandwidth(), cores)
}

// Name is that of the instructions that set it.
func (c *Ceiling) Name() string {
	switch c.Unit {
	case record.Divides, record.FloatDivides:
		return "divides"
	case record.SquareRoots:
		return "square roots"
	}
	width := "scalar code"
	if c.VectorBits > 0 {
		width = fmt.Sprintf("%d-bit code", c.VectorBits)
	}
	if c.Fused {
		return width + " with FMA"
	}
	return width + " without FMA"
}

// Name is that of its ceiling.
func (step *Step) Name() string {
	if step.Ceiling == (record.Name{}) {
		return "the roof"
	}
	return phrase.Limit(step.Ceiling)
}

// Verdict says in a few words what holds a workload back.
func (w *Workload) Verdict() string {
	switch {
	case len(w.Contests) > 0 && w.Scaling.Holder == record.Holder(w.Contests[0].Kind):
		return strings.TrimSuffix(phrase.Contested(w.Contests[0])+": "+w.Contests[0].Name, ": ")
	case w.IsExplained() && slices.Contains(w.Advice, Advice(Reaches{})):
		return fmt.Sprintf("%s; at %s of its roof", phrase.Causes(w.Causes), phrase.Percent(w.Roof.Fraction))
	case w.IsExplained():
		return phrase.Causes(w.Causes)
	case w.Roof == nil:
		return phrase.None
	case w.Roof.Bound == MemoryBound:
		return fmt.Sprintf("at %s of %s's roof", phrase.Percent(w.Roof.Fraction), w.Level)
	}
	return fmt.Sprintf("at %s of the compute roof", phrase.Percent(w.Roof.Fraction))
}
