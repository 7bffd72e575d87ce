package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Unjudged is a benchmark that was neither judged, added nor removed.
type Unjudged struct {
	Title string
	Why   Reason
}

// benchmark is the rows of one, in all its units.
type benchmark struct {
	title string
	rows  []*Row
}

// cell returns any of a side's cells, or nil.
func (b benchmark) cell(side int) *Cell {
	for _, row := range b.rows {
		if row.Cells[side] != nil {
			return row.Cells[side]
		}
	}
	return nil
}

// idOn takes a side that has it.
func (b benchmark) idOn(side int) record.BenchmarkID {
	return record.BenchmarkID{Package: b.rows[0].Package, Name: b.cell(side).fullName}
}

// cutSurveysOf returns those that were stopped. The time of such a command may be only its limit.
func cutSurveysOf(side *Side) map[record.BenchmarkID]Reason {
	cut := map[record.BenchmarkID]Reason{}
	for _, b := range side.Benchmarks {
		if b.Survey != nil && b.Survey.Cut {
			cut[record.BenchmarkID{Package: b.Package, Name: b.Name}] = NotCounted{Side: side}
		}
	}
	return cut
}

func (c *Comparison) benchmarks() (all []benchmark) {
	places := map[string]int{}
	for _, row := range c.Rows {
		title := row.Title()
		i, seen := places[title]
		if !seen {
			i, places[title], all = len(all), len(all), append(all, benchmark{title: title})
		}
		all[i].rows = append(all[i].rows, row)
	}
	return all
}

// account finds what became of each benchmark that any side has, or knows of.
func (c *Comparison) account() {
	all := c.benchmarks()
	gaps := make([]gaps, len(c.Sides))
	cut := make([]map[record.BenchmarkID]Reason, len(c.Sides))
	for i, side := range c.Sides {
		gaps[i], cut[i] = gapsOf(side), cutSurveysOf(side)
	}
	fates := map[string]bool{}
	for side := 1; side < len(c.Sides); side++ {
		unmatched := unmatchedNames(all, side)
		areSurveys := c.Sides[0].isSurveyed() && c.Sides[side].isSurveyed() && !c.JudgesSuite()
		for _, b := range all {
			before, after := b.cell(0), b.cell(side)
			var why Reason
			switch {
			case before == nil && after == nil || fates[b.title]:
				continue
			case before != nil && after != nil:
				why = cmp.Or(cut[0][b.idOn(0)], cut[side][b.idOn(side)], c.whyUnjudged(b, side))
			case b.rows[0].Suite && areSurveys: // each measured only what it needed of the host
				continue
			case before != nil:
				why = c.whyMissing(b, before, side, gaps[side], unmatched[side])
			default:
				why = c.whyMissing(b, after, 0, gaps[0], unmatched[0])
			}
			switch {
			case why != nil:
				c.Unjudged = append(c.Unjudged, Unjudged{b.title, why})
			case after == nil:
				c.Vanished = append(c.Vanished, b.title)
			case before == nil:
				c.Appeared = append(c.Appeared, b.title)
			default:
				continue
			}
			fates[b.title] = true
		}
	}
	c.accountForGaps(all)
	c.accountForUnfinished()
}

// whyUnjudged returns nil for a benchmark that is judged, and for a case of the suite that is not meant to be.
func (c *Comparison) whyUnjudged(b benchmark, side int) Reason {
	judged := false
	for _, row := range b.rows {
		before, after := row.Cells[0] != nil, row.Cells[side] != nil
		switch {
		case row.Suite:
			return nil
		case before && after:
			judged = judged || row.Judged
		case row.Unit != record.TimeUnit:
		case before:
			return NoTime{Side: c.Sides[side]}
		case after:
			return NoTime{Side: c.Sides[0]}
		}
	}
	if judged {
		return nil
	}
	if c.mixesMethods() {
		return OtherMethod{}
	}
	counts := slices.IndexFunc(b.rows, func(row *Row) bool { return row.Unit == record.InstructionsUnit })
	for _, i := range []int{0, side} {
		isSurvey := surveyIn(c.Sides[i].Result, b.rows[0].Package, b.cell(i).fullName) != nil
		if isSurvey && (counts < 0 || b.rows[counts].Cells[i] == nil) {
			return NotCounted{Side: c.Sides[i]}
		}
	}
	return NoKnownUnit{}
}

// whyMissing returns nil if the side that lacks the benchmark really does not have it.
func (c *Comparison) whyMissing(b benchmark, has *Cell, lacking int, known gaps, unmatched names) Reason {
	row, side := b.rows[0], c.Sides[lacking]
	if row.Suite && (!row.Case.Family.Row().Judged || !c.JudgesSuite()) {
		return nil
	}
	if reason, found := known.find(record.Title(row.Package, has.fullName)); found {
		return NoResult{Side: side, Reason: reason, Suite: row.Suite}
	}
	switch {
	case !row.Suite && unmatched.mayHold(row.Package, has.fullName):
		return Indistinct{}
	case !c.inTurn && side.Diagnostics.MayLackSome:
		return MayBeCutOff{Side: side}
	}
	return nil
}

// accountForGaps lists the benchmarks that no side has a result of.
func (c *Comparison) accountForGaps(all []benchmark) {
	var listed map[string]bool
	for _, side := range c.Sides {
		for _, skip := range side.Skipped {
			if skip.Name.Family != "" {
				continue // no host has all of the suite's cases
			}
			if listed == nil {
				listed = c.titlesAndParents(all)
			}
			if base, _ := record.SplitProcs(skip.Benchmark); !listed[skip.Benchmark] && !listed[base] {
				listed[skip.Benchmark] = true
				c.Unjudged = append(c.Unjudged, Unjudged{skip.Benchmark, NeverRan{Reason: skip.Reason}})
			}
		}
	}
}

func (c *Comparison) titlesAndParents(all []benchmark) map[string]bool {
	titles := map[string]bool{}
	for _, b := range all {
		for side := range c.Sides {
			if cell := b.cell(side); cell != nil {
				for _, title := range lineage(record.Title(b.rows[0].Package, cell.fullName)) {
					titles[title] = true
				}
			}
		}
	}
	return titles
}

// lineage returns a result's title, that without -N, and the titles of its parents.
func lineage(title string) []string {
	base, _ := record.SplitProcs(title)
	titles := []string{title, base}
	for end := strings.LastIndexByte(title, '/'); end > 0; end = strings.LastIndexByte(title[:end], '/') {
		titles = append(titles, title[:end])
	}
	return titles
}

// gaps holds why a side has no result, by title.
type gaps map[string]string

func gapsOf(side *Side) gaps {
	all := gaps{}
	for _, skip := range side.Skipped {
		base, _ := record.SplitProcs(skip.Benchmark)
		all[skip.Benchmark], all[base] = skip.Reason, skip.Reason
	}
	return all
}

func (g gaps) find(title string) (reason string, found bool) {
	for _, candidate := range lineage(title) {
		if reason, found := g[candidate]; found {
			return reason, true
		}
	}
	return "", false
}

// names holds the set of packages of some benchmarks, by their names with and without -N.
type names map[string]map[string]bool

// unmatchedNames returns, for the first side and one other, the benchmarks that only it has.
func unmatchedNames(all []benchmark, other int) map[int]names {
	unmatched := map[int]names{0: {}, other: {}}
	for _, b := range all {
		for side, only := range unmatched {
			if cell := b.cell(side); cell != nil && b.cell(other-side) == nil {
				base, _ := record.SplitProcs(cell.fullName)
				for _, name := range []string{cell.fullName, base} {
					if only[name] == nil {
						only[name] = map[string]bool{}
					}
					only[name][b.rows[0].Package] = true
				}
			}
		}
	}
	return unmatched
}

// mayHold reports whether a benchmark is there under other labels, another -N or no package.
func (n names) mayHold(pkg, name string) bool {
	base, _ := record.SplitProcs(name)
	return slices.ContainsFunc([]string{name, base}, func(name string) bool {
		return n[name][pkg] || n[name][""] || pkg == "" && len(n[name]) > 0
	})
}

// lastPackages returns those of a side that follow the last one that the first side
// has. They may be new, or the first side's text may have been cut just before them.
func (c *Comparison) lastPackages(side *Side) (packages []string) {
	first := map[string]bool{}
	for _, b := range c.Sides[0].Benchmarks {
		first[b.Package] = true
	}
	for _, b := range side.Benchmarks {
		if packages = append(packages, b.Package); first[b.Package] {
			packages = nil
		}
	}
	return slices.Compact(packages)
}
