// Package compare lines up the results of several profiles, and judges their changes.
package compare

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/ridgeline-go/ridgeline/report"
)

// Side is one commit or host. Every side is compared with the first.
type Side struct {
	Label   string          `json:"label"`
	Host    Host            `json:"host"`
	Profile *report.Profile `json:"-"`
}

// Comparison is the JSON form of `ridgeline compare`.
type Comparison struct {
	SchemaVersion int     `json:"schema_version"`
	Sides         []*Side `json:"sides"`
	// HostDifferences names the facts of Host in which the sides differ.
	HostDifferences []string  `json:"host_differences"`
	Rows            []*Row    `json:"rows"`
	Vanished        []string  `json:"vanished"`
	Appeared        []string  `json:"appeared"`
	Controls        []Control `json:"controls"`
	Shares          []Share   `json:"workloads"`
	Ranking         *Ranking  `json:"ranking,omitempty"`
	Gate            *Outcome  `json:"gate,omitempty"`
	Warnings        []string  `json:"warnings"`
}

// Row is one benchmark in one unit.
type Row struct {
	Package string    `json:"package"`
	Name    string    `json:"name"`
	Unit    string    `json:"unit"`
	Better  Direction `json:"better"`
	Suite   bool      `json:"suite"`
	// Judged is false for a unit of unknown direction, a suite case's second unit, and a control.
	Judged    bool    `json:"judged"`
	Threshold float64 `json:"threshold"`
	Cells     []*Cell `json:"cells"` // by side; null where it has no result
}

// Cell is one side's samples, and after the first side their change from it.
type Cell struct {
	report.Summary
	Kernel string `json:"kernel,omitempty"`
	// Change is relative, and nil where there is none to give: on the first side, and from a median of 0.
	Change *float64 `json:"change"`
	// P is benchstat's, and AdjustedP is that after Holm's correction.
	P         *float64 `json:"p"`
	AdjustedP *float64 `json:"p_holm"`
	Verdict   Verdict  `json:"verdict,omitempty"`
	Recheck   *Recheck `json:"recheck,omitempty"`

	setup    *report.Setup
	fullName string
}

// Title names the row's benchmark.
func (r *Row) Title() string {
	if r.Package == "" {
		return r.Name
	}
	return r.Package + "." + r.Name
}

// FullName returns the benchmark's name on a side, with any -N.
func (r *Row) FullName(side int) string { return r.Cells[side].fullName }

// New compares each side with the first.
func New(sides []*Side, thresholds Thresholds) *Comparison {
	c := &Comparison{
		SchemaVersion: 1, Sides: sides, HostDifferences: []string{}, Rows: []*Row{}, Vanished: []string{}, Appeared: []string{},
		Controls: []Control{}, Shares: []Share{}, Warnings: []string{},
	}
	names := alignNames(sides)
	c.describeHosts(names)
	c.collect(names)
	for _, row := range c.Rows {
		row.Threshold = thresholds.of(row)
		for _, cell := range row.compared() {
			cell.compareWith(row.Cells[0])
		}
	}
	c.chooseJudged()
	c.judge()
	c.findControls()
	c.findShares(names)
	c.warn(thresholds)
	return c
}

// compared returns the cells that have a first side to be compared with.
func (r *Row) compared() []*Cell {
	if r.Cells[0] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Cells[1:]), func(c *Cell) bool { return c == nil })
}

func (c *Cell) compareWith(base *Cell) {
	if change := relative(base.Median, c.Median); !math.IsInf(change, 0) {
		c.Change = &change
	}
	sample := func(c *Cell) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(c.Samples), &benchmath.DefaultThresholds)
	}
	c.P = new(benchmath.AssumeNothing.Compare(sample(base), sample(c)).P)
}

// relative is infinite for a change from zero.
func relative(from, to float64) float64 {
	if from == to {
		return 0
	}
	return (to - from) / math.Abs(from)
}

// worsening returns a change with the bad direction positive.
func (r *Row) worsening(from, to float64) float64 {
	if r.Better == Higher {
		return -relative(from, to)
	}
	return relative(from, to)
}

func quantile(values []float64, p float64) float64 {
	sorted := slices.SortedFunc(slices.Values(values), cmp.Compare)
	position := p * float64(len(sorted)-1)
	low, high := sorted[int(position)], sorted[int(math.Ceil(position))]
	if math.IsInf(low, 0) || math.IsInf(high, 0) {
		return low
	}
	return (low + high) / 2
}
