package record

import "github.com/ridgeline-go/ridgeline/roofline"

// The kinds of the Core family that are rates: instructions that wait for nothing.
const (
	Width        Kind = "width" // a mix that no one kind of unit holds up
	Adds         Kind = "add"
	Loads        Kind = "load"
	Stores       Kind = "store"
	VectorLoads  Kind = "vector_load" // of 16 bytes. Its latency takes in the move back to an integer register
	VectorStores Kind = "vector_store"
	Jumps        Kind = "jump" // taken
	Calls        Kind = "call" // each with its return
	Multiplies   Kind = "multiply"
	Divides      Kind = "divide"
	Atomics      Kind = "atomic"
	FloatAdds    Kind = "float_add"
	FloatMuls    Kind = "float_multiply"
	FloatDivides Kind = "float_divide"
	SquareRoots  Kind = "square_root"
	VectorAdds   Kind = "vector_add"
)

// The kinds that are only times.
const (
	// Forwards and FloatForwards are a load of what was just stored.
	Forwards      Kind = "forward"
	FloatForwards Kind = "float_forward"
	Mispredict    Kind = "mispredict"
)

// Latency returns the kind in which each such instruction waits for the one before.
func (k Kind) Latency() Kind { return k + "_latency" }

// CoreCase returns the name of a kind's case.
func CoreCase(kind Kind) Name { return Name{Family: Core, Kind: kind} }

// CoreRates returns the kinds that are in instructions per cycle.
func CoreRates() []Kind {
	return []Kind{
		Width, Adds, Loads, Stores, VectorLoads, VectorStores, Jumps, Calls, Multiplies, Divides, Atomics,
		FloatAdds, FloatMuls, FloatDivides, SquareRoots, VectorAdds, Shuffle,
	}
}

// CoreTimes returns the kinds that are in cycles.
func CoreTimes() (kinds []Kind) {
	for _, k := range []Kind{
		Multiplies, Divides, FloatAdds, FloatMuls, FloatDivides, SquareRoots, VectorAdds, VectorLoads, Forwards, FloatForwards,
	} {
		kinds = append(kinds, k.Latency())
	}
	return append(kinds, Mispredict)
}

// byCoreKind gives the rates one unit and the times another.
func byCoreKind(rate, time Unit) map[Kind]Unit {
	units := map[Kind]Unit{}
	for _, k := range CoreRates() {
		units[k] = rate
	}
	for _, k := range CoreTimes() {
		units[k] = time
	}
	return units
}

// SharedCosts returns the kinds that most code has, and that a busy sibling slows most.
func SharedCosts() []Kind {
	return []Kind{Width, Adds, Loads, Stores, Jumps, Calls, VectorLoads, VectorStores}
}

// HostPart is a set of the suite's cases that a survey measures when it first needs them.
type HostPart struct {
	Cases  HostCases
	Policy roofline.Policy
	// Again, in the place of Cases, is some that a neighbour has distorted.
	Again []Name
	// Elsewhere takes them on the next core of the same kind, whose neighbour may be at rest.
	Elsewhere bool
}

// HostCases is a set of selections.
type HostCases uint

// The selections.
const (
	CoreAndCaches HostCases = 1 << iota
	MainMemory
	// The rest are for roofs.
	IntegerPeaks
	Float32Peaks
	Float64Peaks
	CacheModes
	RAMModes
	// MovingLines is what two cores pay for sharing one.
	MovingLines

	// OfRAM is those that need a working set beyond the caches.
	OfRAM = MainMemory | RAMModes
)

// Has reports whether it has any of some.
func (c HostCases) Has(some HostCases) bool { return c&some != 0 }
