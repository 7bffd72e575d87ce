package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// leastQuietSamples is the fewest that show whether one of them was falsely quiet.
const leastQuietSamples = 2

// judgedUnits returns the one unit in which each of the suite's cases is judged: the steadiest that the sides have.
func (c *Comparison) judgedUnits() map[record.Name]record.Unit {
	units := map[record.Name]record.Unit{}
	for _, row := range c.Rows {
		if unit := record.Unit(row.Unit); row.Suite && row.isShared() && row.steadiness() > 0 {
			if best, found := units[row.Case]; !found || row.steadiness() > steadiness(row.Case, best) {
				units[row.Case] = unit
			}
		}
	}
	return units
}

// steadiness ranks a case's units. It is 0 for one that is never judged.
func steadiness(name record.Name, unit record.Unit) int {
	return 1 + slices.Index([]record.Unit{name.Unit(), name.PerCycleUnit(), name.PerCycleUnit().Quiet()}, unit)
}

func (r *Row) steadiness() int {
	if r.isQuiet() && !r.hasEnoughQuiet() {
		return 0
	}
	return steadiness(r.Case, record.Unit(r.Unit))
}

// hasEnoughQuiet lets a lone sample show that nothing changed. A falsely quiet one would hardly match the other side.
func (r *Row) hasEnoughQuiet() bool {
	isFew, agree := false, true
	for side, c := range r.cases {
		switch {
		case c == nil:
		case r.Cells[side] == nil:
			return false
		default:
			isFew = isFew || len(r.Cells[side].Samples) < leastQuietSamples
			agree = agree && math.Abs(relative(r.Cells[0].Median, r.Cells[side].Median)) <= r.Threshold
		}
	}
	return !isFew || agree
}

func (r *Row) isQuiet() bool {
	return record.Unit(r.Unit).Delivered() != record.Unit(r.Unit)
}

// changedMethod tells a chase that one release keeps within windows and another does not.
func (r *Row) changedMethod() bool {
	windows := map[int64]bool{}
	for _, c := range r.cases {
		if c != nil && c.Setup != nil {
			windows[c.Setup.Window] = true
		}
	}
	return len(windows) > 1
}

// The least drift between two runs of one binary, where samples within a run do not show it.
const (
	// Other tenants' use of L3 and RAM changes over minutes.
	sharedDrift = 0.15
	// Each run gets other pages, and the host may back them with small ones.
	pagingDrift = 0.25
	// A sibling can keep one pace through a run and another through the next.
	siblingDrift = 0.30
)

// mostDrift keeps wild samples from excusing any change at all. Past it, significance decides.
const mostDrift = 0.35

// judgeCase is for a case of the suite in two separate runs. What does not pass its drift is unchanged.
func (c Change) judgeCase(adjustedP float64, tests int) {
	significant := adjustedP <= alpha
	if c.isQuiet() {
		// A busy host leaves too few quiet samples to pass the correction. The drift guards in its place.
		significant = c.Shift.P <= max(2*alpha, c.Shift.leastP*(1+rounding))
	} else {
		c.AdjustedP = &adjustedP
	}
	switch {
	case significant:
		c.Verdict = c.verdictOfSize(c.Shift.worsening)
	case !c.isQuiet() && c.Shift.leastP*float64(tests) > alpha:
		c.Verdict = TooFew
	case c.Shift.worsening > max(c.Large(), mostDrift):
		c.Verdict = Undecided
	default:
		c.Verdict = Unchanged
	}
}

// caseDrift returns how far a suite case may move between two runs of the same code.
func (c Change) caseDrift() float64 {
	drift := deliveredDrift(c)
	if c.isQuiet() {
		// Quiet samples agree but for a few that were falsely quiet, and those must not hide a change.
		drift = 4 * max(scatter(c.Base().Samples), scatter(c.Samples))
	}
	drift = min(drift, mostDrift)
	name := c.Case
	scatters := name.Unit() == record.NsPerLoad || name.Pattern == record.Random || name.Pattern == record.Strided
	sharesMemory := name.Level == roofline.RAM || name.Level == roofline.L3 || name.Family.Row().Tier == record.Deep
	switch {
	case !c.isQuiet() && (wasShared(c.cases[0]) || wasShared(c.cases[c.Side])):
		return max(drift, siblingDrift)
	case sharesMemory && scatters:
		return max(drift, pagingDrift)
	case sharesMemory && (!c.isQuiet() || name.Pattern != ""): // nor do the prefetchers settle alike in every run
		return max(drift, sharedDrift)
	}
	return drift
}

// deliveredDrift allows for a run's conditions to settle anywhere in the range
// that its samples wander over, and a little beyond.
func deliveredDrift(c Change) float64 {
	const beyond = 1.25
	return beyond * max(wander(c.Base().Samples), wander(c.Samples))
}

// wander is the range of the middle four fifths of the samples, over their median.
func wander(samples []float64) float64 {
	return (stats.Quantile(samples, 0.9) - stats.Quantile(samples, 0.1)) / cmp.Or(math.Abs(stats.Median(samples)), 1)
}

// scatter is the samples' median distance from their median, over that.
func scatter(samples []float64) float64 {
	return stats.MedianDeviation(samples) / math.Abs(stats.Median(samples))
}

func wasShared(c *profile.Case) bool { return c.WasProbed() && c.QuietShare() < 0.5 }

// WithinDrift reports whether a change passes its threshold, but not the drift between runs.
func (c Change) WithinDrift() bool {
	return c.Verdict == Unchanged && c.Size() > c.Threshold && c.Size() <= c.Drift
}
