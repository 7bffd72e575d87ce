package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Shift is the change that a verdict goes by.
type Shift struct {
	// Change is that of the medians, as in benchstat, unless the runner took both sides. Layouts can
	// part its samples into two groups, between which a median jumps, so there it is from all of them.
	Change float64
	// Low and High bound it. They are nil where there are too few samples, or the change is from 0.
	Low  *float64
	High *float64
	P    float64
	// Paired says that each sample was taken in turns with one of the first side.
	Paired bool

	// worsening is the change with the bad direction positive, and best and worst are its bounds.
	worsening, best, worst float64
	leastP                 float64 // that so many samples could give
	ofMedians              bool
}

// IsOfMedians reports whether it is the change that benchstat shows.
func (s *Shift) IsOfMedians() bool { return s.ofMedians }

// Worst returns the end of the interval that lies in the bad direction, as a size. It may be infinite.
func (s *Shift) Worst() float64 { return s.worst }

func (c *Comparison) shiftOf(t Change, ofSuite variation) *Shift {
	from, to := t.Base().judged(), t.judged()
	// A metric of the user's may be negative, and then it has no logarithm. Its differences serve instead.
	level, change := logOf, changeOf
	if slices.Min(from) < 0 || slices.Min(to) < 0 {
		scale := max(math.Abs(stats.Median(from)), math.SmallestNonzeroFloat32)
		level, change = func(v float64) float64 { return v / scale }, func(v float64) float64 { return v }
	}
	s := &Shift{Paired: c.isPaired() && len(from) == len(to)}
	var found stats.Shift
	if before, after := levelsOf(from, level), levelsOf(to, level); s.Paired {
		floats.Sub(after, before)
		found = stats.Paired(after)
	} else if t.Suite {
		found = ofSuite.shift(t, max(c.Sides[0].StarvedShare(), c.Sides[t.Side].StarvedShare()))
	} else {
		found = stats.Apart(before, after)
	}
	s.Change, s.P, s.leastP = min(change(found.Estimate), largestChange), found.P, found.LeastP
	if slices.Min(from) == 0 && stats.Median(from) == 0 && s.Change > 0 { // however many of the others are 0 too
		s.Change = largestChange
	}
	if s.ofMedians = !c.Sides[0].isSampled() || !c.Sides[t.Side].isSampled() || t.Suite && !s.Paired; s.ofMedians {
		s.Change = max(-largestChange, min(relative(stats.Median(from), stats.Median(to)), largestChange))
	}
	low, high := change(found.Low), change(found.High)
	if !math.IsInf(found.Low, 0) && !math.IsInf(found.High, 0) && high < largestChange {
		s.Low, s.High = &low, &high
	}
	s.worsening, s.best, s.worst = s.Change, low, high
	if t.Better == record.Higher {
		s.worsening, s.best, s.worst = -s.Change, -high, -low
	}
	if math.IsInf(found.Low, 0) {
		s.worst = math.Inf(1)
	}
	return s
}

func levelsOf(values []float64, level func(float64) float64) []float64 {
	levels := make([]float64, len(values))
	for i, v := range values {
		levels[i] = level(v)
	}
	return levels
}

// largestChange stands for one from 0. It is above any threshold.
const largestChange = 1e12

// logOf puts 0 so far down that any change from it is the largest.
func logOf(v float64) float64 { return math.Log(max(v, 1e-30)) }

// changeOf undoes the difference of two logarithms, without the last digits that those have spoilt.
func changeOf(difference float64) float64 {
	const digits = 1e12
	return math.Round(digits*math.Expm1(difference)) / digits
}

// judged returns the samples that a verdict goes by.
func (c *Cell) judged() []float64 {
	if c.eachIteration != nil {
		return c.eachIteration
	}
	return c.Samples
}

// DecidingP returns the p-value that the verdict goes by, before any correction.
func (c Change) DecidingP() float64 {
	if c.Shift != nil {
		return c.Shift.P
	}
	return *c.P
}

// DecidingChange returns the change that the verdict goes by. It is nil for one from 0.
func (c Change) DecidingChange() *float64 {
	switch {
	case c.Shift != nil && math.Abs(c.Shift.Change) >= largestChange:
		return nil
	case c.Shift != nil:
		return &c.Shift.Change
	case c.Judged && c.LeavesOutOnce():
		if change := relative(c.Base().judged()[0], c.judged()[0]); !math.IsInf(change, 0) {
			return &change
		}
		return nil
	}
	return c.Change
}

// MediansAgree reports whether the two medians show the deciding change, to a point or a fifth of it. That change
// may be from pairs, or leave out what is allocated once, and then the medians can even move the other way.
func (c Change) MediansAgree() bool {
	const point, part = 0.01, 0.2
	deciding := c.DecidingChange()
	if deciding == nil || c.Change == nil {
		return deciding == c.Change
	}
	return *deciding**c.Change >= 0 && math.Abs(*deciding-*c.Change) <= max(point, part*math.Abs(*deciding))
}

// LeavesOutOnce reports whether the change is judged without what a run allocates only once.
func (c Change) LeavesOutOnce() bool { return c.Base().eachIteration != nil || c.eachIteration != nil }

// Size is that of the deciding change, whichever way it goes. It is infinite for a change from 0.
func (c Change) Size() float64 {
	if change := c.DecidingChange(); change != nil {
		return math.Abs(*change)
	}
	return math.Inf(1)
}
