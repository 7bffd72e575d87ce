package record

import "github.com/ridgeline-go/ridgeline/roofline"

// Unit is the unit of a metric on a result line.
type Unit string

// The suite's units.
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
)

// UnitLines tells other tools which way is better for each of the suite's units.
const UnitLines = `Unit GB/s better=higher
Unit B/cycle better=higher
Unit GOP/s better=higher
Unit OP/cycle better=higher
Unit ns/load better=lower
Unit cycles/load better=lower
Unit GHz better=higher
Unit ns/hop better=lower
Unit ns/add better=lower
`

// Unit returns the case's main unit.
func (n Name) Unit() Unit {
	switch n.Family {
	case Latency, Loaded, Chains, TLB:
		return NsPerLoad
	case Sweep, NUMA:
		return map[Kind]Unit{OfLatency: NsPerLoad, OfReads: GBps}[n.Kind]
	case CoreToCore:
		return NsPerHop
	case Sharing:
		return NsPerAdd
	case Compute, Ceiling, Matrix, Pair, Intensity:
		return GOPs
	case Clock:
		return GHz
	default:
		return GBps
	}
}

// SecondUnit returns the case's other unit, or "".
func (n Name) SecondUnit() Unit {
	if n.Family == Loaded {
		return GBps // the traffic beside the chase
	}
	return n.PerCycleUnit()
}

// PerCycleUnit is "" for the cases that may reach past the caches, and so do not follow the core's clock.
func (n Name) PerCycleUnit() Unit {
	switch unit := n.Unit(); {
	case n.Level == roofline.RAM || unit == GHz || n.Family == Sweep || n.Family.IsDeep():
		return ""
	case unit == NsPerLoad:
		return CyclesPerLoad
	case unit == GOPs:
		return OpsPerCycle
	default:
		return BytesPerCycle
	}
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
