package record

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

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
	// OutOfPlaceUnit is 1 for work that does not read what it writes over.
	OutOfPlaceUnit = "out-of-place"
	IPCUnit        = "IPC"
	// InstructionsUnit is counted under valgrind, without the runtime's work in the background.
	InstructionsUnit = "instructions/op"
)

// WrittenUnit returns the unit of the part of a link's bytes that is written.
func WrittenUnit(level roofline.Level) string { return "written-" + level.Unit() }

// SurveyUnitLines tells other tools which way is better for what a survey counts.
func SurveyUnitLines() string { return fmt.Sprintf("Unit %s better=%s\n", InstructionsUnit, Lower) }

// Tidy drops the digits that only show rounding.
func Tidy(v float64) float64 { return math.Round(v*1e3) / 1e3 }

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
	Writes
	// WritePercent is the share of the traffic with RAM that is written. Only a survey without Writes has it.
	WritePercent float64 `json:"ram_write_percent,omitempty"`
	// OtherPath says that the counted run executed other code than the timed one.
	OtherPath bool     `json:"other_code_path,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	// Doubts is how many of the first notes are reasons to distrust all of it.
	Doubts int    `json:"doubts,omitempty"`
	Parts  []Part `json:"parts"`

	// Causes is empty in a survey of the first release.
	Causes []Finding `json:"causes,omitempty"`
	Lines  []HotLine `json:"lines,omitempty"`
	Model  *Model    `json:"model,omitempty"`
	// Remedies and Sites start with the greatest. Listing is the source of the hottest functions.
	Remedies []Remedy         `json:"remedies,omitempty"`
	Sites    []AllocationSite `json:"allocation_sites,omitempty"`
	Listing  []ListedLine     `json:"listing,omitempty"`
	// Scaling is nil for one goroutine. Contests starts with the greatest.
	Scaling  *Speedups `json:"scaling,omitempty"`
	Contests []Contest `json:"sharing,omitempty"`
	// Empty says that its loop does nothing, so that it has no causes.
	Empty bool `json:"empty,omitempty"`
	// Uncounted says that it has only what a profile shows.
	Uncounted bool `json:"uncounted,omitempty"`
	// Numeric says that it is the kind of code that a roofline is for.
	Numeric bool `json:"numeric,omitempty"`
	// Command is "" for a benchmark. Cut says that the counts are only those of its start.
	Command string `json:"command,omitempty"`
	Cut     bool   `json:"cut,omitempty"`

	// Measure is "" unless it is of a pprof profile. All of that is then an iteration, and a heap's shares are of its bytes.
	Measure Measure `json:"measure,omitempty"`

	// Functions is for comparisons, and Samples is how many the profile had.
	Functions []Function `json:"functions,omitempty"`
	Samples   int        `json:"profile_samples,omitempty"`
	// Declared holds the digests of all the functions of the user's packages that ran.
	Declared []string `json:"declared,omitempty"`
	// Continued says that the line only holds more of the lists of the survey before it.
	Continued bool `json:"continued,omitempty"`
}

// Measure is what a pprof profile adds up.
type Measure string

// The measures.
const (
	CPUTime        Measure = "cpu"
	BytesAllocated Measure = "allocated"
	BytesInUse     Measure = "in_use"
)

// IsOfHeap tells those that have no time.
func (m Measure) IsOfHeap() bool { return m == BytesAllocated || m == BytesInUse }

// Model is how far the model's time for the code's own instructions was from the measured one, as a share of that,
// before it was fitted. Error is with all the mispredicts and misses that were simulated.
type Model struct {
	Error              float64 `json:"error"`
	ErrorWithoutStalls float64 `json:"error_without_stalls"`
}

// Split returns the survey as lines that are short enough.
func (s Survey) Split() []Line {
	first := s
	first.Parts, first.Functions, first.Declared = []Part{}, nil, nil
	first.Lines, first.Remedies, first.Sites, first.Listing, first.Contests = nil, nil, nil, nil, nil
	const few, many = 8, 1000
	return slices.Concat([]Line{{Survey: &first}},
		continued(s.Benchmark, s.Parts, few, func(to *Survey, some []Part) { to.Parts = some }),
		continued(s.Benchmark, s.Functions, 1, func(to *Survey, some []Function) { to.Functions = some }),
		continued(s.Benchmark, s.Lines, few, func(to *Survey, some []HotLine) { to.Lines = some }),
		continued(s.Benchmark, s.Remedies, 1, func(to *Survey, some []Remedy) { to.Remedies = some }),
		continued(s.Benchmark, s.Contests, 1, func(to *Survey, some []Contest) { to.Contests = some }),
		continued(s.Benchmark, s.Sites, few, func(to *Survey, some []AllocationSite) { to.Sites = some }),
		continued(s.Benchmark, s.Listing, few, func(to *Survey, some []ListedLine) { to.Listing = some }),
		continued(s.Benchmark, s.Declared, many, func(to *Survey, some []string) { to.Declared = some }),
	)
}

func continued[T any](benchmark string, list []T, inALine int, set func(*Survey, []T)) (lines []Line) {
	for some := range slices.Chunk(list, inALine) {
		more := &Survey{Benchmark: benchmark, Continued: true}
		set(more, some)
		lines = append(lines, Line{Survey: more})
	}
	return lines
}

// Continue adds a line that [Survey.Split] has parted from it.
func (s *Survey) Continue(more *Survey) {
	s.Parts = append(s.Parts, more.Parts...)
	s.Functions = append(s.Functions, more.Functions...)
	s.Lines = append(s.Lines, more.Lines...)
	s.Remedies = append(s.Remedies, more.Remedies...)
	s.Contests = append(s.Contests, more.Contests...)
	s.Sites = append(s.Sites, more.Sites...)
	s.Listing = append(s.Listing, more.Listing...)
	s.Declared = append(s.Declared, more.Declared...)
}

// Instructions describes the instructions that do the main dtype's operations.
type Instructions struct {
	VectorBits int     `json:"vector_bits"` // the commonest width; 0 is scalar
	FMAShare   float64 `json:"fma_share"`
	Kind       Kind    `json:"kind,omitempty"` // of integer work
}

// Writes is the part of some traffic that goes away from the core.
type Writes struct {
	Written roofline.Traffic `json:"written,omitempty"`
	// Unread is the part of that whose lines a write brought in.
	Unread roofline.Traffic `json:"written_unread,omitempty"`
}

// Part is a function, or a loop without the loops inside it. Counts are per iteration of the benchmark.
type Part struct {
	Name      string                     `json:"name"`
	Position  string                     `json:"position"` // file:line
	TimeShare float64                    `json:"time_share"`
	Ops       map[roofline.DType]float64 `json:"ops"`
	Bytes     roofline.Traffic           `json:"bytes"`
	Writes
	Instructions
	Executed float64 `json:"instructions,omitempty"`
	Numeric  bool    `json:"numeric,omitempty"`

	// CumulativeShare includes all that it calls. AskedShare is the allocation, system calls and
	// contention that its lines asked for, and LentShare the part of TimeShare that another's did.
	CumulativeShare float64 `json:"cumulative_share,omitempty"`
	AskedShare      float64 `json:"asked_share,omitempty"`
	LentShare       float64 `json:"lent_share,omitempty"`
	// SavableShare is what would go with its costliest cause.
	SavableShare float64      `json:"savable_share,omitempty"`
	Causes       []CauseShare `json:"causes,omitempty"`
}

// LoopPrefix comes before its function's name in that of a loop.
const LoopPrefix = "loop in "

// IsLoop is false for a function.
func (p Part) IsLoop() bool { return strings.HasPrefix(p.Name, LoopPrefix) }

// Spent returns the share of the time that its causes split: its own, and that which it asked for.
func (p Part) Spent() float64 { return max(0, p.TimeShare-p.LentShare) + p.AskedShare }
