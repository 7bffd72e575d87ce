package profile

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// onceEach returns the runs in their order, each less what a fuller one holds too.
func (p *Profile) onceEach(runs []*Run) []*Run {
	fullestFirst := slices.Clone(runs)
	slices.SortStableFunc(fullestFirst, func(a, b *Run) int {
		return cmp.Or(len(b.Diagnostics.Runs)-len(a.Diagnostics.Runs), b.sampleCount()-a.sampleCount())
	})
	trimmed := make(map[*Run]*Run, len(runs))
	var counted []*Run
	for _, r := range fullestFirst {
		trimmed[r] = r
		if !r.hasFacts() {
			continue
		}
		var overlapping []*Run
		for _, earlier := range counted {
			if earlier.sharesRunWith(r) {
				overlapping = append(overlapping, earlier)
			}
		}
		if len(overlapping) > 0 {
			trimmed[r] = r.without(overlapping)
			p.Diagnostics.note(RepeatedRun{Source: r.Source})
		}
		counted = append(counted, r)
	}
	once := make([]*Run, len(runs))
	for i, r := range runs {
		once[i] = trimmed[r]
	}
	return once
}

func (r *Run) sampleCount() (n int) {
	for _, c := range r.Cases {
		n += len(c.Samples)
	}
	return n
}

func (r *Run) sharesRunWith(other *Run) bool {
	return slices.ContainsFunc(r.Diagnostics.Runs,
		func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
}

// without returns a copy that lacks the others' runs and samples. A merged
// profile does not say which run a sample is from, so samples are told by their values.
func (r *Run) without(others []*Run) *Run {
	rest := new(*r)
	d := &rest.Diagnostics
	held := map[record.Name]Series{}
	for _, other := range others {
		d.Runs = slices.DeleteFunc(slices.Clone(d.Runs),
			func(t int64) bool { return slices.Contains(other.Diagnostics.Runs, t) })
		for _, c := range other.Cases {
			held[c.Name] = held[c.Name].followedBy(c.Series())
		}
	}
	// Nor does it give each run's rounds.
	left, all := len(d.Runs), len(r.Diagnostics.Runs)
	d.RoundsPlanned, d.RoundsCompleted = d.RoundsPlanned*left/all, d.RoundsCompleted*left/all
	d.Partial = d.Partial && left > 0
	rest.Cases = nil
	for _, c := range r.Cases {
		if own := c.Series().without(held[c.Name]); len(own.Main) > 0 && left > 0 {
			rest.Cases = append(rest.Cases, NewCase(c.Name, c.Setup, own))
		}
	}
	return rest
}

// without matches whole samples, since a value alone can repeat by chance.
func (s Series) without(other Series) Series {
	delivered := minus([3][]float64{s.Main, s.Second, s.QuietShares},
		[3][]float64{other.Main, other.Second, other.QuietShares})
	quiet := minus([3][]float64{s.Quiet, s.QuietPerCycle}, [3][]float64{other.Quiet, other.QuietPerCycle})
	return Series{
		Main: delivered[0], Second: delivered[1], QuietShares: delivered[2], Quiet: quiet[0], QuietPerCycle: quiet[1],
	}
}

// minus returns the rows of a table that another lacks. A column that is
// shorter than the first cannot be lined up with it, and so is left out.
func minus(own, theirs [3][]float64) (rest [3][]float64) {
	isWhole := func(table [3][]float64, column int) bool { return len(table[column]) == len(table[0]) }
	row := func(table [3][]float64, i int) (values [3]float64) {
		for column := range table {
			if isWhole(own, column) && isWhole(theirs, column) {
				values[column] = table[column][i]
			}
		}
		return values
	}
	held := map[[3]float64]int{}
	for i := range theirs[0] {
		held[row(theirs, i)]++
	}
	for i := range own[0] {
		if key := row(own, i); held[key] > 0 {
			held[key]--
			continue
		}
		for column := range own {
			if isWhole(own, column) {
				rest[column] = append(rest[column], own[column][i])
			}
		}
	}
	return rest
}
