package record

import "github.com/ridgeline-go/ridgeline/roofline"

// The units that package testing reports.
const (
	TimeUnit   = "ns/op"
	RateUnit   = "MB/s"
	BytesUnit  = "B/op"
	AllocsUnit = "allocs/op"
)

// The workload units besides those of roofline.DType and roofline.Level.
const (
	FootprintUnit = "footprint-B"
	ThreadsUnit   = "threads"
	IPCUnit       = "IPC"
)

// CounterUnits returns the units that package counters reports.
func CounterUnits() []string { return append([]string{IPCUnit}, TopDownUnits()...) }

// TopDownUnits returns the units of the first-level shares, in package topdown's order.
func TopDownUnits() []string {
	return []string{"retiring-%", "frontend-%", "backend-%", "speculation-%"}
}

// MainDType picks the dtype by which code is judged: its commonest float,
// unless integer operations outnumber that twenty to one, since index
// arithmetic alone often outnumbers it. It returns "" for no operations.
func MainDType(ops map[roofline.DType]float64) (main roofline.DType) {
	const floatWeight = 20
	most := 0.0
	for _, dtype := range AllDTypes() {
		weighted := ops[dtype]
		if IsFloat(dtype) {
			weighted *= floatWeight
		}
		if weighted > most {
			main, most = dtype, weighted
		}
	}
	return main
}

// Survey is what counting a benchmark's instructions found, besides the
// metrics on its result lines, which it follows.
type Survey struct {
	Benchmark string `json:"benchmark"` // as on those lines, without "Benchmark"
	Instructions
	// WritePercent is the share of the traffic with RAM that is written.
	WritePercent float64 `json:"ram_write_percent,omitempty"`
	// OtherPath says that the counted run executed other code than the timed one.
	OtherPath bool     `json:"other_code_path,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Parts     []Part   `json:"parts"`
}

// Instructions describes the instructions that do the main dtype's operations.
type Instructions struct {
	VectorBits int     `json:"vector_bits"` // the commonest width; 0 is scalar
	FMAShare   float64 `json:"fma_share"`
	Kind       Kind    `json:"kind,omitempty"` // of integer work
}

// Part is a function, or a loop without the loops inside it. Counts are per iteration of the benchmark.
type Part struct {
	Name      string                     `json:"name"`
	Position  string                     `json:"position"` // file:line
	TimeShare float64                    `json:"time_share"`
	Ops       map[roofline.DType]float64 `json:"ops"`
	Bytes     roofline.Traffic           `json:"bytes"`
	Instructions
}
