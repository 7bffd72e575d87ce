package compare

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Control is how one part of the machine differs on a side from the first, by the suite's results.
type Control struct {
	Side  string   `json:"side"`
	Part  HostPart `json:"part"`
	Cases int      `json:"cases"`
	// Change is the median over the cases, with faster positive.
	Change float64 `json:"change"`
	// Moved says that it is over 5%, and that at least half the cases changed significantly.
	Moved bool `json:"moved"`
}

// HostPart is a part of the machine, as the comparison's JSON spells it.
type HostPart string

// partOf returns "" for a case that is no control.
func partOf(name record.Name) HostPart {
	switch name.Family.Row().Control {
	case record.ClockControl:
		return "clock"
	case record.ComputeControl:
		return "compute"
	case record.LatencyControl:
		return "latency"
	case record.BandwidthControl:
		if name.Level == roofline.RAM {
			return "RAM bandwidth"
		}
		return "cache bandwidth"
	}
	return ""
}

// findControls uses rates per second, not per cycle, since that is what other code feels.
func (c *Comparison) findControls() {
	type key struct {
		side int
		part HostPart
	}
	var order []key
	gains, significant := map[key][]float64{}, map[key]int{}
	for _, change := range c.Changes() {
		k := key{change.Side, partOf(change.Case)}
		// Two surveys of one comparison share one measurement of the host.
		isOneMeasurement := slices.Equal(change.Base().Samples, change.Samples) && c.Sides[0].isSurveyed()
		if k.part == "" || change.Unit != string(change.Case.Unit()) || isOneMeasurement {
			continue
		}
		if gains[k] == nil {
			order = append(order, k)
		}
		gains[k] = append(gains[k], -change.worsening(change.Base().Median, change.Median))
		if *change.P < alpha {
			significant[k]++
		}
	}
	slices.SortStableFunc(order, func(a, b key) int { return a.side - b.side })
	for _, k := range order {
		control := Control{
			Side: c.Sides[k.side].Label, Part: k.part, Cases: len(gains[k]),
			Change: stats.Median(gains[k]),
		}
		control.Moved = math.Abs(control.Change) > DefaultThreshold && 2*significant[k] >= control.Cases
		c.Controls = append(c.Controls, control)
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
		source    placement.Source
	}
	index := map[key]int{}
	for i, side := range c.Sides {
		for _, w := range side.Workloads {
			k := key{w.Package, names.name(i, w.Package, w.Name), w.Source}
			if _, seen := index[k]; !seen {
				index[k] = len(c.Shares)
				c.Shares = append(c.Shares,
					Share{k.name, k.pkg, make([]*float64, len(c.Sides)), make([]*float64, len(c.Sides))})
			}
			if share := c.Shares[index[k]]; w.Roof != nil {
				share.Nanos[i], share.Fractions[i] = &w.Nanos, &w.Roof.Fraction
			} else {
				share.Nanos[i] = &w.Nanos
			}
		}
	}
	c.Shares = slices.DeleteFunc(c.Shares, func(s Share) bool {
		return s.Fractions[0] == nil || !slices.ContainsFunc(s.Fractions[1:], func(f *float64) bool { return f != nil })
	})
}
