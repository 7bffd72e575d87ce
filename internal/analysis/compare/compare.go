// Package compare lines up the results of several profiles, and judges their changes.
//
// [New] makes a [Row] of each benchmark and unit, with a [Cell] for each side,
// and gives the cells of the judged rows a verdict. That follows from the sides'
// texts alone, even for two commits that were measured in turn. [Comparison.RunGate]
// and [Comparison.Rank] draw their conclusions from the rows.
package compare

import (
	"math"
	"regexp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Side is one commit or host. Every side is compared with the first.
type Side struct {
	Label string
	*analysis.Result
	Host Host // set by New
	// Shards is nil but on the first of two sides that are pooled from shards.
	Shards ShardsOf
	// figures is nil until KeepOnlyMedians.
	figures []figure
}

// commitAmongLabels also finds any other word that stood in the header.
var commitAmongLabels = regexp.MustCompile(`(?:^| )commit=(\S+)`)

// Commit returns the one that the side's text names, by the runner's line or by a plain "commit:" line, or "".
func (s *Side) Commit() string {
	if s.isSampled() && s.Diagnostics.Samplings[0].Commit != "" {
		return s.Diagnostics.Samplings[0].Commit
	}
	if len(s.Benchmarks) == 0 {
		return ""
	}
	if label := commitAmongLabels.FindStringSubmatch(s.Benchmarks[0].Labels); label != nil {
		return label[1]
	}
	return ""
}

// Comparison is every side against the first.
type Comparison struct {
	Sides           []*Side
	HostDifferences []HostFact
	Rows            []*Row
	// Vanished and Appeared hold the titles of the benchmarks that only some sides have.
	Vanished, Appeared []string
	// Unjudged holds those that are not in either list, nor judged.
	Unjudged []Unjudged
	Controls []Control
	Shares   []Share
	Ranking  *Ranking // set by Rank
	Gate     *Outcome // set by RunGate
	Warnings []Warning
	// Explained holds the benchmarks that both sides have a survey of, and that grew.
	Explained []Explained
	// Unchanged holds the packages that were not run, being the same in two commits.
	Unchanged []string
	// Plan holds each benchmark function of two commits, and Accepted the slowdowns that the head intends.
	Plan     []record.Planned
	Accepted []Accepted

	// inTurn says that the sides are two commits that were measured in turn, and turn how.
	// Each text names all that it lacks, so none can be missing by a cut.
	inTurn bool
	turn   record.Sampling
	// methods counts the ways in which the runner took the sides' results.
	methods   int
	onlyUnits []string
	rules     []record.Rule
}

// Row is one benchmark in one unit.
type Row struct {
	Package string
	Name    string
	Unit    string
	Better  record.Direction
	Suite   bool
	// Judged is false for a unit of unknown direction, a suite case's other units, and a control.
	Judged    bool
	Threshold float64
	Cells     []*Cell // by side; nil where it has no result

	// Case is zero unless the row is the suite's.
	Case      record.Name
	cases     []*profile.Case // by side, for such a row
	quietTime *Row            // for a row of quiet cycles, if there is one
	allocates bool            // for the same
	// usualThreshold is less than Threshold where a slowdown is accepted.
	usualThreshold float64
}

// Cell is one side's samples, and after the first side their change from it.
type Cell struct {
	stats.Summary
	Kernel string
	// Change is relative, and nil where there is none to give: on the first side, and from a median of 0.
	Change *float64
	// P is the U-test's. AdjustedP is the one that the verdict goes by, after Holm's correction.
	P         *float64
	AdjustedP *float64
	// Drift is how far the figure may move between runs of the same code. A smaller change does not count.
	Drift   float64
	Verdict Verdict
	Shift   *Shift

	isDeclaredExact bool
	setup           *profile.Setup
	fullName        string
	// eachIteration, unless nil, is Samples without what a run allocates only once.
	eachIteration []float64
}

// Title names the row's benchmark.
func (r *Row) Title() string { return record.Title(r.Package, r.Name) }

// FullName returns the benchmark's name on a side, with any -N.
func (r *Row) FullName(side int) string { return r.Cells[side].fullName }

// New compares each side with the first. With any onlyUnits, it judges those and no others.
// Two commits' texts have the thresholds and units of their run, which serve where none are given.
func New(sides []*Side, thresholds Thresholds, onlyUnits ...string) *Comparison {
	c := &Comparison{Sides: sides, onlyUnits: onlyUnits, methods: countMethods(sides)}
	c.turn, c.inTurn = turnsOf(sides)
	c.readPlan()
	if len(onlyUnits) == 0 {
		c.onlyUnits = c.rulesOf(record.UnitRule)
	}
	names := alignNames(sides)
	c.describeHosts(names)
	c.collect(names)
	thresholds = c.setThresholds(thresholds)
	for _, change := range c.Changes() {
		change.measure()
	}
	c.findControls()
	c.chooseJudged()
	c.judge()
	c.findAccepted()
	c.account()
	c.findShares(names)
	c.findWarnings(thresholds)
	c.explainOwnSurveys()
	return c
}

// Change is one side's cell against the first side's.
type Change struct {
	*Row
	*Cell
	Side int
}

// Base returns the first side's cell.
func (c Change) Base() *Cell { return c.Cells[0] }

// ChangedKernel reports whether the two sides measured a suite case with different kernels.
func (c Change) ChangedKernel() bool {
	return c.Kernel != "" && c.Base().Kernel != "" && c.Kernel != c.Base().Kernel
}

// Changes returns every cell that has a first side to be compared with, row by row.
func (c *Comparison) Changes() (changes []Change) {
	for _, row := range c.Rows {
		for side, cell := range row.Cells {
			if side > 0 && cell != nil && row.Cells[0] != nil {
				changes = append(changes, Change{row, cell, side})
			}
		}
	}
	return changes
}

// isShared reports whether the first side and any other have the row.
func (r *Row) isShared() bool {
	return r.Cells[0] != nil && slices.ContainsFunc(r.Cells[1:], func(c *Cell) bool { return c != nil })
}

func (c Change) measure() {
	if change := relative(c.Base().Median, c.Median); !math.IsInf(change, 0) {
		c.Change = &change
	}
	c.P = new(stats.UTest(c.Base().Samples, c.Samples))
}

// relative is infinite for a change from zero.
func relative(from, to float64) float64 {
	if from == to {
		return 0
	}
	return (to - from) / math.Abs(from)
}

// worsening returns a change with the bad direction positive. One from zero is very large, but finite.
func (r *Row) worsening(from, to float64) float64 {
	change := relative(from, to)
	if r.Better == record.Higher {
		change = -change
	}
	return max(-largestChange, min(change, largestChange))
}
