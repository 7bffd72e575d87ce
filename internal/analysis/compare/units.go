package compare

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// chooseJudged marks the rows that get a verdict.
func (c *Comparison) chooseJudged() {
	var sharesSuite, sharesOthers bool
	for _, row := range c.Rows {
		if row.isShared() {
			sharesSuite, sharesOthers = sharesSuite || row.Suite, sharesOthers || !row.Suite
		}
	}
	// The runner's few cases of the suite are controls even where no other benchmark is shared.
	hasControls := !c.inTurn && slices.ContainsFunc(c.Sides, (*Side).isSampled)
	units := c.judgedUnits()
	for _, row := range c.Rows {
		row.Judged = row.isJudged(sharesSuite && sharesOthers || hasControls, units[row.Case])
	}
	all := c.benchmarks()
	// Each benchmark may be judged in its allocations too.
	needed := samplesNeeded(3 * len(all))
	for _, b := range all {
		if !b.rows[0].Suite {
			b.takeOutOnce()
			c.chooseTime(b, needed)
		}
	}
	for _, row := range c.Rows {
		if len(c.onlyUnits) > 0 {
			row.Judged = slices.Contains(c.onlyUnits, row.Unit) && row.Better != "" && row.isShared()
		}
		// A count of instructions owes nothing to how the times were taken.
		if !row.Suite && row.Unit != record.InstructionsUnit && c.mixesMethods() {
			row.Judged = false
		}
	}
}

func (r *Row) isJudged(suiteIsControl bool, suiteUnit record.Unit) bool {
	switch {
	case r.Better == "" || !r.isShared():
		return false
	case !r.Suite:
		return !describesWork(r.Unit)
	case suiteIsControl || !r.Case.Family.Row().Judged || r.changedMethod():
		return false
	}
	return r.Unit == string(suiteUnit)
}

func (r *Row) isAllocation() bool { return r.Unit == record.AllocsUnit || r.Unit == record.BytesUnit }

// isTimed tells the units that follow from a benchmark's time.
func (r *Row) isTimed() bool { return ofTime.MatchString(r.Unit) }

func (b benchmark) row(unit record.Unit) *Row {
	if i := slices.IndexFunc(b.rows, func(r *Row) bool { return r.Unit == string(unit) }); i >= 0 {
		return b.rows[i]
	}
	return nil
}

// chooseTime has quiet cycles speak for a user's benchmark's time, where every side has enough of them.
func (c *Comparison) chooseTime(b benchmark, needed int) {
	cycles := b.row(record.QuietCycles)
	useQuiet := cycles != nil && cycles.Judged
	for side := range c.Sides {
		if lines := b.cell(side); useQuiet && lines != nil {
			useQuiet = cycles.Cells[side] != nil && len(cycles.Cells[side].Samples) >= min(needed, len(lines.Samples))
		}
	}
	for _, row := range b.rows {
		switch {
		case row == cycles:
			row.Judged, row.quietTime, row.allocates = useQuiet, b.row(record.QuietTime), b.allocates()
		case row.Unit == string(record.QuietTime), useQuiet && row.isTimed():
			row.Judged = false
		}
	}
}

// allocates reports whether it does so on the first side, since an allocation that a change adds is no excuse for it.
func (b benchmark) allocates() bool {
	// Under one allocation in an iteration shows only in the bytes.
	return slices.ContainsFunc(b.rows, func(row *Row) bool {
		return row.isAllocation() && row.Cells[0] != nil && stats.Median(row.Cells[0].judged()) > 0
	})
}

// takeOutOnce has allocations judged without what a run allocates only once, since that part follows the host's speed.
func (b benchmark) takeOutOnce() {
	for _, row := range b.rows {
		once := b.row(record.Unit(record.OnceUnit(row.Unit)))
		if !row.isAllocation() || once == nil {
			continue
		}
		for side, cell := range row.Cells {
			if part := once.Cells[side]; cell != nil && part != nil && len(part.Samples) == len(cell.Samples) {
				cell.eachIteration = floats.SubTo(make([]float64, len(cell.Samples)), cell.Samples, part.Samples)
			}
		}
	}
}

// unitObstacles names each unit that was asked for, and that some benchmark was not judged in although a side has it.
func (c *Comparison) unitObstacles() (obstacles []Obstacle) {
	all := c.benchmarks()
	for _, unit := range c.onlyUnits {
		missing, found := UnitNotJudged{Unit: unit}, false
		for _, b := range all {
			row := b.row(record.Unit(unit))
			found = found || row != nil && row.Judged
			for side := 1; row != nil && side < len(c.Sides); side++ {
				if b.cell(0) != nil && b.cell(side) != nil && (row.Cells[0] == nil) != (row.Cells[side] == nil) {
					missing.Titles = append(missing.Titles, b.title)
					break
				}
			}
		}
		if !found && len(all) > 0 || len(missing.Titles) > 0 {
			obstacles = append(obstacles, missing)
		}
	}
	return obstacles
}
