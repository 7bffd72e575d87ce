package compare

import (
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Control is how one part of the machine differs on a side from the first, by the suite's results.
type Control struct {
	Side  string
	Part  HostPart
	Cases int
	// Level, unless "", is one that moved though most of the part's cases did not. Cases and Speed are then that level's.
	Level roofline.Level
	// Speed is how many times as fast it is there. Its value and its bounds are each the median of the cases'.
	Speed stats.Figure
	// size is the change in the cases' own units, which a benchmark's time can follow.
	size float64
}

// Name is that of its part, with any level.
func (c Control) Name() string {
	return strings.TrimSuffix(string(c.Part)+" of "+string(c.Level), " of ")
}

// Moved says that its interval shows a change, of over 5%.
func (c Control) Moved() bool {
	return !c.Speed.Holds(1) && math.Abs(c.Speed.Value-1) > DefaultThreshold
}

// IsSteady says that it has not moved, and that its interval leaves no room for a large change. It may be neither.
func (c Control) IsSteady() bool {
	return !c.Moved() && max(1-c.Speed.Low, c.Speed.High-1) <= 2*DefaultThreshold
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
	cases := map[key][]Change{}
	for _, change := range c.Changes() {
		k := key{change.Side, partOf(change.Case)}
		// Two surveys of one comparison share one measurement of the host.
		isOneMeasurement := slices.Equal(change.Base().Samples, change.Samples) && c.Sides[0].isSurveyed()
		if k.part == "" || change.Unit != string(change.Case.Unit()) || isOneMeasurement {
			continue
		}
		if cases[k] == nil {
			order = append(order, k)
		}
		cases[k] = append(cases[k], change)
	}
	slices.SortStableFunc(order, func(a, b key) int { return a.side - b.side })
	for _, k := range order {
		whole := controlOf(c.Sides[k.side].Label, k.part, cases[k])
		c.Controls = append(c.Controls, whole.orMovedLevel(cases[k]))
	}
}

// orMovedLevel keeps the other levels' cases from outvoting those of one.
func (c Control) orMovedLevel(cases []Change) Control {
	for _, level := range record.Levels() {
		own := slices.DeleteFunc(slices.Clone(cases), func(change Change) bool { return change.Case.Level != level })
		if part := controlOf(c.Side, c.Part, own); len(own) > 0 && part.Moved() && !c.Moved() {
			part.Level, part.size = level, c.size
			return part
		}
	}
	return c
}

func controlOf(side string, part HostPart, cases []Change) Control {
	var values, lows, highs, sizes []float64
	for _, change := range cases {
		speed := change.Figure().Over(change.Base().Figure())
		if change.Better == record.Lower {
			speed = change.Base().Figure().Over(change.Figure())
		}
		values = append(values, speed.Value)
		lows = append(lows, speed.Low)
		highs = append(highs, speed.High)
		sizes = append(sizes, change.worsening(change.Base().Median, change.Median))
	}
	return Control{
		Side: side, Part: part, Cases: len(cases), size: math.Abs(stats.Median(sizes)),
		Speed: stats.Figure{Value: stats.Median(values), Low: stats.Median(lows), High: stats.Median(highs)},
	}
}

// Share is a workload against each side's own roof. If its time changed and
// its share did not, the machine changed and not the code.
type Share struct {
	Name      string
	Package   string
	Nanos     []*float64 // by side
	Fractions []*float64 // by side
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
