package pipeline

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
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
}

// CoreOf gives the core at its best, since a neighbour comes and goes. It returns nil if the profile lacks a cost.
func CoreOf(p *profile.Profile) *Core {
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
		needed = append(needed, c.Cycles[kind])
	}
	at := func(family record.Family, level roofline.Level, mode record.Mode, pattern record.Pattern) float64 {
		return figure(record.Name{Family: family, Level: level, Policy: roofline.Single, Mode: mode, Pattern: pattern})
	}
	c.L1Latency, c.L1BytesPerCycle = at(
		record.Latency,
		roofline.L1,
		"",
		"",
	), at(
		record.Memory,
		roofline.L1,
		record.Read,
		"",
	)
	// A level that the host lacks serves no misses, and stands for the one behind it.
	var latency, read, write, scattered float64
	for i, level := range slices.Backward(FarLevels()) {
		latency = cmp.Or(at(record.Latency, level, "", ""), latency)
		read = cmp.Or(at(record.Memory, level, record.Read, ""), read)
		write = cmp.Or(at(record.Memory, level, record.Write, ""), write)
		scattered = cmp.Or(at(record.Access, level, "", record.Random), scattered, read)
		c.Latency[i], c.Read[i], c.Write[i], c.Scattered[i] = latency, LineBytes/read, LineBytes/write, LineBytes/scattered
		needed = append(needed, latency, read, write)
	}
	if slices.Contains(append(needed, c.L1Latency, c.L1BytesPerCycle), 0) {
		return nil
	}
	return c
}

// IsQuiet reports whether a profile has quiet figures for the costs that a neighbour raises most.
func IsQuiet(p *profile.Profile) bool {
	return !slices.ContainsFunc(
		[]record.Kind{record.Width, record.Adds, record.Loads, record.Jumps, record.Calls, record.Mispredict},
		func(kind record.Kind) bool {
			c := p.Find(record.CoreCase(kind))
			return c != nil && c.Quiet == nil
		},
	)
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

// window is how many instructions can be in flight. No kernel measures it, but it grows with the width.
func (c *Core) window() int {
	const cyclesOfWork = 40
	return max(1, int(cyclesOfWork*c.PerCycle[record.Width]))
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
