package compare

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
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

// peers is cases that the same things disturb.
type peers struct {
	side    int
	level   roofline.Level
	isQuiet bool
	isAlone bool // they have one worker
}

func (c Change) peers() peers {
	return peers{c.Side, c.Case.Level, c.isQuiet(), c.Case.Policy != roofline.Physical && c.Case.Workers <= 1}
}

func (p peers) sharesMemory() bool { return p.level == roofline.L3 || p.level == roofline.RAM }

func (p peers) keepsToOneCore() bool { return p.isAlone && !p.sharesMemory() }

// variation is how much the figures of some peers differ between two runs of the same code, as the standard deviation of a log ratio.
type variation map[peers]float64

// variationOf takes the greater of two estimates. A run is one process in one state of the host, so it can settle anywhere
// among what its peers' samples show. Other tenants' use of L3 and RAM changes more slowly still, which shows in how unevenly the peers moved.
// Some of them may have regressed, so that is measured by how near each lies to the others that moved like it.
func variationOf(changes []Change) variation {
	spreads, moves := map[peers][]float64{}, map[peers][]float64{}
	for _, c := range changes {
		if c.Suite {
			spreads[c.peers()] = append(spreads[c.peers()], c.spread())
			moves[c.peers()] = append(moves[c.peers()], logOf(c.Median)-logOf(c.Base().Median))
		}
	}
	v := variation{}
	for group := range spreads {
		v[group] = math.Sqrt2 * stats.Median(spreads[group])
		const leastPeers = 5
		if len(moves[group]) >= leastPeers && group.sharesMemory() {
			v[group] = max(v[group], stats.PairwiseDeviation(moves[group]))
		}
	}
	return v
}

// spread is the standard deviation of the log of a sample, on the noisier side.
func (c Change) spread() float64 {
	return max(deviationOf(levelsOf(c.Base().Samples, logOf)), deviationOf(levelsOf(c.Samples, logOf)))
}

// deviationOf goes by the interquartile range, which a falsely quiet sample or a changed kernel does not widen.
func deviationOf(values []float64) float64 {
	const ofANormal = 1.349
	return (stats.Quantile(values, 0.75) - stats.Quantile(values, 0.25)) / ofANormal
}

// shift is that of a case's median between two separate runs, of which one may have lacked its CPUs for a share of the time.
func (v variation) shift(c Change, starved float64) stats.Shift {
	const (
		leastDelivered = 6    // samples, to show their spread. A quiet one is the median of many chunks
		otherKernel    = 0.02 // a trial may keep one that is this much slower than the best
	)
	before, after := levelsOf(c.Base().Samples, logOf), levelsOf(c.Samples, logOf)
	if !c.isQuiet() && min(len(before), len(after)) < leastDelivered {
		return stats.Apart(before, after)
	}
	between := max(v[c.peers()], c.spread(), c.siblingsPart())
	if !c.isQuiet() { // two deviations then cover all that the lost time can have cost
		between = max(between, -logOf(1-starved)/2)
	}
	if c.ChangedKernel() {
		between = max(between, otherKernel)
	}
	return stats.BetweenRuns(before, after, c.spread(), between)
}

// siblingsPart is for a delivered figure. A sibling can keep one pace through a run and another through the next, which no sample shows.
func (c Change) siblingsPart() (deviation float64) {
	const whileShared = 0.15
	for _, run := range []*profile.Case{c.cases[0], c.cases[c.Side]} {
		if !c.isQuiet() && run.WasProbed() {
			deviation = max(deviation, whileShared*(1-run.QuietShare()))
		}
	}
	return deviation
}
