package compare

import (
	"math"
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// isSampled reports whether the sampler took the side's results.
func (s *Side) isSampled() bool { return len(s.Diagnostics.Samplings) > 0 }

// turns returns the facts of two commits that were measured in turn, if the sides are exactly those.
func (c *Comparison) turns() (facts record.Sampling, inTurn bool) {
	if len(c.Sides) != 2 || !c.Sides[0].isSampled() || !c.Sides[1].isSampled() {
		return facts, false
	}
	facts = c.Sides[0].Diagnostics.Samplings[0]
	isOther := func(s record.Sampling) bool { return s.Timestamp != facts.Timestamp || s.FirstRounds == 0 }
	all := slices.Concat(c.Sides[0].Diagnostics.Samplings, c.Sides[1].Diagnostics.Samplings)
	if slices.ContainsFunc(all, isOther) {
		return record.Sampling{}, false
	}
	return facts, true
}

func (c *Comparison) findUnchanged() {
	for _, facts := range c.Sides[0].Diagnostics.Samplings {
		if c.inTurn && facts.Unchanged != "" {
			c.Unchanged = append(c.Unchanged, facts.Unchanged)
		}
	}
}

var ofTime = regexp.MustCompile(`(?i)(^|-)(ns|us|µs|ms|sec|cycles)(/|$)|/(s|sec|cycle)$|FLOPS$`)

// isTimed tells the units that follow from a benchmark's time.
func (r *Row) isTimed() bool { return ofTime.MatchString(r.Unit) }

func (b benchmark) row(unit record.Unit) *Row {
	if i := slices.IndexFunc(b.rows, func(r *Row) bool { return r.Unit == string(unit) }); i >= 0 {
		return b.rows[i]
	}
	return nil
}

func (b benchmark) allocates() bool {
	bytes := b.row(record.BytesUnit)
	return bytes != nil && bytes.Cells[0] != nil && bytes.Cells[0].Median > 0
}

// chooseTimes has quiet cycles speak for a user's benchmark's time, where there are enough of them.
func (c *Comparison) chooseTimes() {
	all := c.benchmarks()
	needed := samplesNeeded(3 * len(all)) // each may be judged in its allocations too
	for _, b := range all {
		cycles := b.row(record.QuietCycles)
		if b.rows[0].Suite {
			continue
		}
		useQuiet := cycles != nil && cycles.Judged && c.hasEnoughQuiet(b, cycles, needed)
		for _, row := range b.rows {
			switch {
			case row == cycles:
				row.Judged, row.quietTime = useQuiet, b.row(record.QuietTime)
				row.allocates = b.allocates()
			case useQuiet && c.inTurn && row.Unit == record.TimeUnit:
				row.isBackstop = true
			case row.Unit == string(record.QuietTime), useQuiet && row.isTimed():
				row.Judged = false
			}
			row.mayBeQuiet = b.row(record.QuietShare) != nil
		}
	}
}

func (c *Comparison) hasEnoughQuiet(b benchmark, cycles *Row, needed int) bool {
	const leastToClear = 4
	fewest, lacksNone := math.MaxInt, true
	for side, cell := range cycles.Cells {
		switch first := b.cell(side); {
		case cell != nil:
			fewest, lacksNone = min(fewest, len(cell.Samples)), lacksNone && len(cell.Samples) >= len(first.Samples)
		case first != nil:
			return false
		}
	}
	if fewest >= needed || lacksNone {
		return true
	}
	// A few can clear it or call for more rounds, but they must not hide what its time plainly shows.
	time := b.row(record.TimeUnit)
	if !c.inTurn || fewest < leastToClear || time == nil || !time.isShared() {
		return false
	}
	return Change{time, time.Cells[1], 1}.shift(true).P > leastP(needed, needed)
}

// clockDrift returns the change in quiet cycles that could be the clock's, with the threshold.
// Time that is spent at RAM takes more cycles of a faster clock, and fewer of a slower one.
func (c Change) clockDrift() float64 {
	const steady = 0.005
	if c.quietTime == nil || c.quietTime.Cells[0] == nil || c.quietTime.Cells[c.Side] == nil {
		return 0
	}
	clock := func(side int) float64 { return c.Cells[side].Median / c.quietTime.Cells[side].Median }
	rise := relative(clock(0), clock(c.Side))
	if !(math.Abs(rise) > steady) || math.IsInf(rise, 0) || rise*c.worse() < 0 {
		return 0
	}
	return c.Threshold + math.Abs(rise)
}

// collectorDrift is for quiet cycles of two separate runs. The collector works on a core that the probe does
// not see, so its cost follows the host, and a run's conditions can settle anywhere among those of its samples.
func (c Change) collectorDrift() float64 {
	if !c.allocates {
		return 0
	}
	spread := func(cell *Cell) float64 { return cell.Dispersion / cell.Median }
	return c.Threshold + max(spread(c.Base()), spread(c.Cell))/2
}

// sampledDrift is for a user's benchmark between two runs of the sampler.
func (c Change) sampledDrift() float64 {
	if !c.isTimed() {
		return 0
	}
	return min(mostDrift, max(sharedDrift, deliveredDrift(c)))
}

// backstopMargin is the least change of a time that counts although its quiet cycles are judged.
// Pairs that ran back to back can show a cost that chunks are too short to meet.
const backstopMargin = 0.10

// isOpen reports whether more pairs could change the verdict.
func (c Change) isOpen() bool {
	const (
		leastToConfirm = 10 // layouts, so that a few unlucky ones are not blamed on the change
		// Past these, a benchmark that looks fine is let go although its interval is still wide.
		mostToClearQuiet, mostToClearPlain = 16, 12
		mostToAwaitQuiet                   = 36
	)
	s, most := c.Shift, mostToClearPlain
	if c.isQuiet() {
		most = mostToClearQuiet
	}
	looksFine := s.worsening < c.Threshold/2 && s.atBest < c.Threshold
	switch {
	case c.Verdict == Regression:
		return s.samples < leastToConfirm || s.least <= max(c.Threshold, c.Drift)
	case c.isBackstop:
		const hint = 0.25
		return s.worsening > max(c.Threshold, c.Drift) && s.atBest > c.Threshold && s.P <= hint
	case -s.worsening > c.Threshold && c.Verdict != Improvement && s.samples < most:
		return true
	case s.most <= c.Threshold:
		return false
	case c.mayBeQuiet && c.isTimed() && !c.isQuiet() && s.samples < mostToAwaitQuiet: // the core may yet become quiet
		return true
	}
	if s.worsening <= 0 { // which is further from the threshold
		most = most * 2 / 3
	}
	return s.samples < most || !looksFine
}

// Open returns the rows of two commits, measured in turn, that need more pairs.
func (c *Comparison) Open() (rows []*Row) {
	statistical, _ := c.judged()
	for _, t := range statistical {
		if t.Shift != nil && t.isOpen() {
			rows = append(rows, t.Row)
		}
	}
	return rows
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
		case change.Side != side || !change.Judged || change.Shift != nil:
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
