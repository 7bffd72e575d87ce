package pipeline

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// LineBytes is the size of the lines that a [Core]'s costs are for.
const LineBytes = 64

// Core is a host's costs, in cycles.
type Core struct {
	GHz float64
	// PerCycle holds the Core family's rates, and Cycles its times.
	PerCycle, Cycles map[record.Kind]float64

	L1Latency, L1BytesPerCycle float64
	Latency                    ByLevel
	// Read, Write and Scattered are the cycles from one line to the next, with as many in flight as can be.
	Read, Write, Scattered ByLevel
	// HasRAM is false if the costs of RAM are a guess, which will do only for a few first touches.
	HasRAM bool
}

// CoreOf gives the core at its best, since a neighbour comes and goes. It returns nil if the profile lacks a cost.
func CoreOf(p *profile.Profile, tuned tuning.Core) *Core {
	clock := p.Find(record.Name{Family: record.Clock, Policy: roofline.Single})
	if clock == nil {
		return nil
	}
	c := &Core{GHz: clock.Median, PerCycle: map[record.Kind]float64{}, Cycles: map[record.Kind]float64{}}
	figure := func(name record.Name) float64 { return c.perCycle(p.Find(name)) }
	var needed []float64
	for _, kind := range record.CoreRates() {
		c.PerCycle[kind] = figure(record.CoreCase(kind))
		needed = append(needed, c.PerCycle[kind])
	}
	for _, kind := range record.CoreTimes() {
		c.Cycles[kind] = figure(record.CoreCase(kind))
		if kind != record.VectorLoads.Latency() { // which saved profiles may lack
			needed = append(needed, c.Cycles[kind])
		}
	}
	at := func(family record.Family, level roofline.Level, mode record.Mode, pattern record.Pattern) float64 {
		return figure(record.Name{Family: family, Level: level, Policy: roofline.Single, Mode: mode, Pattern: pattern})
	}
	c.L1Latency = at(record.Latency, roofline.L1, "", "")
	c.L1BytesPerCycle = at(record.Memory, roofline.L1, record.Read, "")
	for i, level := range FarLevels() {
		c.Latency[i] = at(record.Latency, level, "", "")
		c.Read[i], c.Write[i] = at(record.Memory, level, record.Read, ""), at(record.Memory, level, record.Write, "")
		c.Scattered[i] = cmp.Or(at(record.Access, level, "", record.Random), c.Read[i])
		for _, rate := range []*float64{&c.Read[i], &c.Write[i], &c.Scattered[i]} {
			if *rate > 0 {
				*rate = LineBytes / *rate
			}
		}
	}
	c.HasRAM = true
	for _, costs := range []*ByLevel{&c.Latency, &c.Read, &c.Write, &c.Scattered} {
		c.HasRAM = c.HasRAM && costs[len(costs)-1] > 0
		costs.fillIn(tuned.SlowestRAM)
		needed = append(needed, costs[:]...)
	}
	if slices.Contains(append(needed, c.L1Latency, c.L1BytesPerCycle), 0) {
		return nil
	}
	return c
}

// fillIn has a level that the host lacks stand for the one behind it. RAM is not measured for code that stays in the caches.
func (b *ByLevel) fillIn(beyondCaches float64) {
	last := len(b) - 1
	b[last] = cmp.Or(b[last], beyondCaches*slices.Max(b[:]))
	for level := last - 1; level >= 0; level-- {
		b[level] = cmp.Or(b[level], b[level+1])
	}
}

// Distorted returns the shared costs that had a busy sibling beside them in every sample.
func Distorted(p *profile.Profile) (names []record.Name) {
	const mostlyQuiet = 0.8 // a short sample may be that, and still have too few chunks for a quiet figure
	for _, kind := range record.SharedCosts() {
		if c := p.Find(record.CoreCase(kind)); c != nil && c.Quiet == nil && c.WasProbed() && slices.Max(c.QuietShares) < mostlyQuiet {
			names = append(names, c.Name)
		}
	}
	return names
}

// perCycle returns a rate per cycle or a time in cycles, or 0 for a nil case.
func (c *Core) perCycle(measured *profile.Case) float64 {
	if measured == nil {
		return 0
	}
	isTime := measured.Name.Unit().Facts().Better == record.Lower
	// Without a quiet figure, the best sample comes nearest to one.
	takeBest := measured.Quiet == nil
	measured = measured.AtBest()
	summary, scale := measured.Second, 1.0
	if summary == nil {
		summary, scale = &measured.Summary, 1/c.GHz
		if isTime {
			scale = c.GHz
		}
	}
	switch {
	case !takeBest:
		return summary.Median * scale
	case isTime:
		return slices.Min(summary.Samples) * scale
	default:
		return slices.Max(summary.Samples) * scale
	}
}

func (c *Core) latencyOf(unit record.Kind) float64 {
	switch unit {
	case "", record.Calls:
		return 0
	case record.Adds:
		return 1
	case record.Shuffle:
		return c.Cycles[record.VectorAdds.Latency()]
	case record.Atomics:
		return 1 / c.PerCycle[unit]
	}
	return c.Cycles[unit.Latency()]
}
