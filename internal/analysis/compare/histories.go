package compare

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Histories lines up many sides without comparing them, and sets their hosts. It returns the rows to follow
// over time: one for each benchmark's speed, and those of its other units that are not always 0.
func Histories(sides []*Side, thresholds Thresholds, defaultThreshold float64) (rows []*Row) {
	c := &Comparison{Sides: sides}
	names := alignNames(sides)
	c.describeHosts(names)
	c.collect(names)
	suiteIsControl := slices.ContainsFunc(c.Rows, func(r *Row) bool { return !r.Suite })
	for _, b := range c.benchmarks() {
		if first := b.rows[0]; first.Suite && (suiteIsControl || !first.Case.Family.Row().Judged) {
			continue
		}
		speed := b.steadiest()
		for _, row := range b.rows {
			isOther := !row.Suite && !row.isTimed() && row.Better != "" &&
				slices.ContainsFunc(row.Cells, func(cell *Cell) bool { return cell != nil && cell.Median != 0 })
			if row == speed || isOther || row.Unit == record.TimeUnit && row.outlasts(speed) {
				row.Threshold = thresholds.of(row, defaultThreshold)
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// outlasts reports whether the row has two runs in a row that another lacks. The change
// that costs a benchmark its quiet figures, such as a sleep, can show only in its time.
func (r *Row) outlasts(other *Row) bool {
	alone := func(side int) bool { return r.Cells[side] != nil && other.Cells[side] == nil }
	for side := 1; other != nil && side < len(r.Cells); side++ {
		if alone(side-1) && alone(side) {
			return true
		}
	}
	return false
}

// steadiest returns the best unit for a benchmark's speed that most of its runs have, or nil.
func (b benchmark) steadiest() *Row {
	const most = 0.7
	runs := func(r *Row) (n float64) {
		for _, cell := range r.Cells {
			if cell != nil {
				n++
			}
		}
		return n
	}
	units := []record.Unit{record.QuietCycles, record.TimeUnit}
	if name := b.rows[0].Case; b.rows[0].Suite {
		units = []record.Unit{name.PerCycleUnit().Quiet(), name.PerCycleUnit(), name.Unit()}
	}
	for _, unit := range units {
		if row := b.row(unit); row != nil && runs(row) >= most*runs(b.rows[0]) {
			return row
		}
	}
	if i := slices.IndexFunc(b.rows, func(r *Row) bool { return r.isTimed() && r.Better != "" }); i >= 0 {
		return b.rows[i]
	}
	return nil
}
