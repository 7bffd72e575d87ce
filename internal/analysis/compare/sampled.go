package compare

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// isSampled reports whether the runner took the side's results.
func (s *Side) isSampled() bool { return len(s.Diagnostics.Samplings) > 0 }

// turnsOf returns the facts of two commits that were measured in turn, if the sides are exactly those.
func turnsOf(sides []*Side) (facts record.Sampling, inTurn bool) {
	if len(sides) != 2 || !sides[0].isSampled() || !sides[1].isSampled() {
		return facts, false
	}
	facts = sides[0].Diagnostics.Samplings[0]
	areShards := sides[0].Shards != nil // of which each has been checked
	isOther := func(s record.Sampling) bool {
		return s.Timestamp != facts.Timestamp && !areShards || s.FirstRounds == 0
	}
	if slices.ContainsFunc(slices.Concat(sides[0].Diagnostics.Samplings, sides[1].Diagnostics.Samplings), isOther) {
		return record.Sampling{}, false
	}
	return facts, true
}

// isPaired reports whether the sides' nth lines ran in turns. Those of the earlier method only ran one after the other.
func (c *Comparison) isPaired() bool { return c.inTurn && c.turn.Method == record.WholeRuns }

// mixesMethods reports whether the runner took some results in one way, and others in another.
func (c *Comparison) mixesMethods() bool { return c.methods > 1 }

func countMethods(sides []*Side) int {
	methods := map[record.Method]bool{}
	for _, side := range sides {
		for _, facts := range side.Diagnostics.Samplings {
			methods[facts.Method] = true
		}
	}
	return len(methods)
}

// driftOf returns how far a figure may move between two runs of the same code.
//
// Pairs have none. But a run of the runner lasts a minute or so, and a host keeps its state for longer. So a whole run
// can settle anywhere among its own samples, and can move as far as the host's own figures have.
func (c *Comparison) driftOf(t Change) float64 {
	switch {
	case t.Shift.Paired:
		return 0
	case t.Suite && t.Shift.Low != nil:
		return (*t.Shift.High - *t.Shift.Low) / 2
	case t.Suite || t.Shift.ofMedians || !t.isTimed():
		return 0
	}
	own := max(t.Base().Dispersion/t.Base().Median, t.Dispersion/t.Median)
	if !t.isQuiet() {
		return own + c.hostChange(t.Side)
	}
	rise := t.clockRise()
	if t.allocates {
		// New objects go through the cache that all cores share, whose other users no probe of this core can see.
		// They show in the controls, and in the clock, which falls as the processor gets busier.
		return own + c.hostChange(t.Side) + math.Abs(rise)
	}
	// Time that is spent at RAM takes more cycles of a faster clock, and fewer of a slower one.
	if rise*t.Shift.worsening > 0 {
		return own/2 + math.Abs(rise)*(1+t.Threshold)
	}
	return own / 2
}

// driftBeyondInterval returns what the rule must add to the interval. That of a suite case has its drift in it.
func (c Change) driftBeyondInterval() float64 {
	if c.Suite {
		return 0
	}
	return c.Drift
}

// clockRise returns the change of the clock at which the quiet cycles were counted, or 0 if that is not known.
func (c Change) clockRise() float64 {
	if c.quietTime == nil || c.quietTime.Cells[0] == nil || c.quietTime.Cells[c.Side] == nil {
		return 0
	}
	clock := func(side int) float64 { return c.Cells[side].Median / c.quietTime.Cells[side].Median }
	if rise := relative(clock(0), clock(c.Side)); !math.IsInf(rise, 0) && !math.IsNaN(rise) {
		return rise
	}
	return 0
}

// hostChange returns the most that any part of the host moved between the first side and another, by the controls.
func (c *Comparison) hostChange(side int) (most float64) {
	for _, control := range c.Controls {
		if control.Side == c.Sides[side].Label {
			most = max(most, control.size)
		}
	}
	return most
}

// looksLikeTheMachine tells plain files in which most times moved and no allocation did.
// A change to the code seldom touches most benchmarks, and a busy neighbour touches all.
func (c *Comparison) looksLikeTheMachine(side int) (found LikeTheMachine, does bool) {
	const leastBenchmarks, noticeable = 3, 0.02
	found.Side = c.Sides[side]
	// Controls tell better.
	if slices.ContainsFunc(c.Controls, func(control Control) bool { return control.Side == found.Side.Label }) {
		return found, false
	}
	for _, change := range c.Changes() {
		moved := change.Change == nil || *change.P < alpha && math.Abs(*change.Change) > noticeable
		switch {
		case change.Side != side || !change.Judged || change.Shift != nil && !change.Shift.ofMedians:
		case change.Unit == record.AllocsUnit && moved:
			return found, false
		case change.Unit == record.TimeUnit:
			if found.Benchmarks++; moved {
				found.Moved++
			}
		}
	}
	return found, found.Moved >= leastBenchmarks && 2*found.Moved >= found.Benchmarks
}
