package compare

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Control is how one part of the machine differs on a side from the first, by the suite's results.
type Control struct {
	Side  string `json:"side"`
	Part  string `json:"part"`
	Cases int    `json:"cases"`
	// Change is the median over the cases, with faster positive.
	Change float64 `json:"change"`
	// Moved says that it is over 5%, and that at least half the cases changed significantly.
	Moved bool `json:"moved"`
}

// partOf returns "" for the families that only add detail.
func partOf(name record.Name) string {
	switch {
	case name.Family == record.Clock:
		return "clock"
	case name.Family == record.Compute:
		return "compute"
	case name.Family == record.Latency:
		return "latency"
	case name.Family != record.Memory:
		return ""
	case name.Level == roofline.RAM:
		return "RAM bandwidth"
	}
	return "cache bandwidth"
}

// findControls uses rates per second, not per cycle, since that is what other code feels.
func (c *Comparison) findControls() {
	for side := 1; side < len(c.Sides); side++ {
		var parts []string
		gains, significant := map[string][]float64{}, map[string]int{}
		for _, row := range c.Rows {
			name, _ := record.ParseName(row.Name)
			part, base, cell := partOf(name), row.Cells[0], row.Cells[side]
			if !row.Suite || part == "" || row.Unit != string(name.Unit()) || base == nil || cell == nil {
				continue
			}
			if gains[part] == nil {
				parts = append(parts, part)
			}
			gains[part] = append(gains[part], -row.worsening(base.Median, cell.Median))
			if *cell.P < alpha {
				significant[part]++
			}
		}
		for _, part := range parts {
			cases, change := len(gains[part]), quantile(gains[part], 0.5)
			c.Controls = append(c.Controls, Control{c.Sides[side].Label, part, cases, change, math.Abs(change) > defaultThreshold && 2*significant[part] >= cases})
		}
	}
}

// Share is a workload against each side's own roof. If its time changed and
// its share did not, the machine changed and not the code.
type Share struct {
	Name      string     `json:"name"`
	Package   string     `json:"package"`
	Nanos     []*float64 `json:"ns_per_op"`        // by side
	Fractions []*float64 `json:"fraction_of_roof"` // by side
}

func (c *Comparison) findShares(names suffixes) {
	type key struct {
		pkg, name string
		source    report.Source
	}
	index := map[key]int{}
	for i, side := range c.Sides {
		for _, w := range side.Profile.Workloads {
			k := key{w.Package, names.name(i, w.Package, w.Name), w.Source}
			if _, seen := index[k]; !seen {
				index[k] = len(c.Shares)
				c.Shares = append(c.Shares, Share{k.name, k.pkg, make([]*float64, len(c.Sides)), make([]*float64, len(c.Sides))})
			}
			c.Shares[index[k]].Nanos[i], c.Shares[index[k]].Fractions[i] = &w.Nanos, w.Fraction
		}
	}
	c.Shares = slices.DeleteFunc(c.Shares, func(s Share) bool {
		return s.Fractions[0] == nil || !slices.ContainsFunc(s.Fractions[1:], func(f *float64) bool { return f != nil })
	})
}
