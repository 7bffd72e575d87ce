package record

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Unit is the unit of a metric on a result line.
type Unit string

// The suite's units. Each has an entry in suiteUnits.
const (
	GBps          Unit = "GB/s"
	BytesPerCycle Unit = "B/cycle"
	GOPs          Unit = "GOP/s"
	OpsPerCycle   Unit = "OP/cycle"
	NsPerLoad     Unit = "ns/load"
	CyclesPerLoad Unit = "cycles/load"
	GHz           Unit = "GHz"
	NsPerHop      Unit = "ns/hop"
	NsPerAdd      Unit = "ns/add"

	NsPerInstruction     Unit = "ns/instr"
	CyclesPerInstruction Unit = "cycles/instr"
)

// QuietShare is the share of a sample's chunks in which the core ran no other thread, from 0 to 1.
const QuietShare Unit = "quiet-share"

const quietPrefix = "quiet-"

// Quiet returns the unit of the same figure from the quiet chunks alone. It is "" for "".
func (u Unit) Quiet() Unit {
	if u == "" {
		return ""
	}
	return quietPrefix + u
}

// Delivered is the inverse of Quiet. It leaves any other unit as it is.
func (u Unit) Delivered() Unit { return Unit(strings.TrimPrefix(string(u), quietPrefix)) }

// Direction says which way is better. It is "" where that is unknown.
type Direction string

// The directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// UnitFacts describes one of the suite's units.
type UnitFacts struct {
	Unit   Unit
	Better Direction
	// Key and WorkKey are how a profile's JSON spells the unit and the work that it counts.
	Key, WorkKey string
}

func suiteUnits() []UnitFacts {
	return []UnitFacts{
		{GBps, Higher, "gbps", "useful_bytes"},
		{BytesPerCycle, Higher, "", ""},
		{GOPs, Higher, "gops", "operations"},
		{OpsPerCycle, Higher, "", ""},
		{NsPerLoad, Lower, "ns_per_load", "loads"},
		{CyclesPerLoad, Lower, "", ""},
		{GHz, Higher, "ghz", "operations"},
		{NsPerHop, Lower, "ns_per_hop", "operations"},
		{NsPerAdd, Lower, "ns_per_add", "operations"},
		{NsPerInstruction, Lower, "ns_per_instr", "operations"},
		{CyclesPerInstruction, Lower, "", ""},
	}
}

// Facts returns the zero value for a unit that is not the suite's.
func (u Unit) Facts() UnitFacts {
	for _, facts := range suiteUnits() {
		if facts.Unit == u {
			return facts
		}
	}
	return UnitFacts{}
}

// UnitLines tells other tools which way is better for each of the suite's units.
func UnitLines() string {
	var lines strings.Builder
	for _, facts := range suiteUnits() {
		fmt.Fprintf(&lines, "Unit %s better=%s\n", facts.Unit, facts.Better)
		fmt.Fprintf(&lines, "Unit %s better=%s\n", facts.Unit.Quiet(), facts.Better)
	}
	return lines.String()
}

// Unit returns the case's main unit.
func (n Name) Unit() Unit {
	row := n.Family.Row()
	if row.UnitByKind != nil {
		return row.UnitByKind[n.Kind]
	}
	return row.Unit
}

// PerCycleUnit is "" for the cases that may reach past the caches, and so do not follow the core's clock.
func (n Name) PerCycleUnit() Unit {
	if n.Level == roofline.RAM {
		return ""
	}
	row := n.Family.Row()
	return cmp.Or(row.PerCycleByKind[n.Kind], row.PerCycle)
}

// SecondUnit returns the case's other unit, or "".
func (n Name) SecondUnit() Unit {
	if beside := n.Family.Row().Beside; beside != "" {
		return beside
	}
	return n.PerCycleUnit()
}

// AreMeasurements reports whether the suite could have measured the values.
// The bounds keep sums, ratios and logarithms of them finite.
func AreMeasurements(values ...float64) bool {
	for _, v := range values {
		if !(v > 1e-12 && v < 1e12) {
			return false
		}
	}
	return true
}

// AreShares reports whether the values lie from 0 to 1.
func AreShares(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(v >= 0 && v <= 1) })
}

// IsSample reports whether any benchmark's metric can take the value, with sums and ratios staying finite.
func IsSample(v float64) bool { return math.Abs(v) < 1e100 }

// IsAmount reports whether v can be an amount of work or of time, with its ratios staying finite.
func IsAmount(v float64) bool { return v > 1e-9 && v < 1e30 }
