package compare

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Reason is why a benchmark was not judged. Its sentence is a clause.
type Reason = phrase.Finding

// NoResult is a side that has the benchmark, which did not run there.
type NoResult struct {
	Side   *Side
	Reason string
	Suite  bool
}

func (c NoResult) Sentence() string { return fmt.Sprintf("on %s, %s", c.Side.Label, c.Reason) }

// NeverRan says that no side has a result.
type NeverRan struct{ Reason string }

func (c NeverRan) Sentence() string { return "no side has a result: " + c.Reason }

// MayBeCutOff is a side that lacks the benchmark, and whose text is not whole.
type MayBeCutOff struct{ Side *Side }

func (c MayBeCutOff) Sentence() string {
	return c.Side.Label + " lacks it, but failed or may be cut off"
}

// Indistinct says that both sides have the name, but under labels, packages or -N that do not line up.
type Indistinct struct{}

func (Indistinct) Sentence() string {
	return "both sides have the name, but their labels, packages or -N suffixes do not line up"
}

// NoTime is a side that lacks the time that the other has.
type NoTime struct{ Side *Side }

func (c NoTime) Sentence() string { return c.Side.Label + " gives no time" }

// NotCounted is a side whose survey was cut, had no valgrind, or missed some of the work.
type NotCounted struct{ Side *Side }

func (c NotCounted) Sentence() string {
	return "the survey on " + c.Side.Label + " lacks a whole count of instructions; its notes say why"
}

// OtherMethod says that the sides were sampled in different ways.
type OtherMethod struct{}

func (OtherMethod) Sentence() string {
	return "the sides were sampled by different methods, whose figures differ; measure the older one again"
}

// Unfinished says that the time ran out before all of a function had run.
type Unfinished struct{}

func (Unfinished) Sentence() string { return "--max-time or a signal came first" }

// NoKnownUnit says that the sides share no unit whose direction is known.
type NoKnownUnit struct{}

func (NoKnownUnit) Sentence() string {
	return `the sides share no unit whose direction is known; a line such as "Unit NAME better=lower" gives one`
}
