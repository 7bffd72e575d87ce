// Package topdown turns event counts into rates, and into shares of the
// pipeline's slots. It makes no system calls, so it works on any OS and on saved counts.
package topdown

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Event names what is counted, in lower case and where possible as perf does.
type Event string

// Events that mean the same on every processor.
const (
	TaskClock  Event = "task-clock" // in milliseconds
	Faults     Event = "page-faults"
	Switches   Event = "context-switches"
	Migrations Event = "cpu-migrations"

	Cycles       Event = "cycles"
	Instructions Event = "instructions"
	Branches     Event = "branches"
	BranchMisses Event = "branch-misses"
	// IndirectBranches leaves out returns.
	ConditionalBranches Event = "conditional-branches"
	IndirectBranches    Event = "indirect-branches"

	L1DAccesses Event = "l1-dcache-loads"
	L1DMisses   Event = "l1-dcache-load-misses"
	L1IAccesses Event = "l1-icache-loads"
	L1IMisses   Event = "l1-icache-load-misses"
	L2Accesses  Event = "l2-accesses"
	L2Misses    Event = "l2-misses"
	L3Accesses  Event = "llc-loads"
	L3Misses    Event = "llc-load-misses"
	// On AMD, those are demand requests only, and the L2 prefetcher's are these.
	L2PrefetchHits      Event = "l2_pf_hit_l2"
	L2PrefetchesFromL3  Event = "l2_pf_miss_l2_hit_l3"
	L2PrefetchesFromRAM Event = "l2_pf_miss_l2_l3"
	OpCacheAccesses     Event = "opcache-accesses"
	OpCacheHits         Event = "opcache-hits"
	OpCacheMisses       Event = "opcache-misses"
	DTLBMisses          Event = "dtlb-load-misses"
	ITLBMisses          Event = "itlb-load-misses"
	DRAMLines           Event = "dram-lines" // of 64 bytes
	FLOPs               Event = "flops"
)

// Count is one event's total.
type Count struct {
	// Scope is the PMU on a hybrid CPU or outside the cores, and any modifier. Only counts of one scope are combined.
	Scope string `json:"scope,omitempty"`
	Event Event  `json:"event"`
	// Value is scaled to the whole time. It is nil if the event did not count, and Missing says why.
	Value   *float64 `json:"value"`
	Missing string   `json:"missing,omitempty"`
	Unit    string   `json:"unit,omitempty"`
	// Counted is the share of the time for which it had a counter.
	Counted float64 `json:"counted"`
	// Deviation is the relative standard error over repeated runs.
	Deviation float64 `json:"deviation,omitempty"`
}

// Reading is the counts of a run, an interval or a core, and what follows from them.
type Reading struct {
	Label   string   `json:"label,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
	End     float64  `json:"end_s,omitempty"` // of an interval
	Counts  []Count  `json:"counts"`
	Rates   []Rate   `json:"rates"`
	TopDown []Shares `json:"topdown"`

	// Given holds percentages that perf has already worked out, by scope and by its metric's name.
	Given map[string]map[string]float64 `json:"-"`
	// doubts says why figures that its counts would give are left out.
	doubts []string
}

// Run is one command.
type Run struct {
	Command string `json:"command"`
	Repeats int    `json:"repeats,omitempty"`
	Usage   Usage  `json:"usage"`
	Reading
	Cores     []*Reading `json:"cores,omitempty"`
	Intervals []*Reading `json:"intervals,omitempty"`
	Processes []*Process `json:"processes,omitempty"`
	Notes     []string   `json:"notes"`
	// Detailed says that the second level is wanted, and with it SMT contention.
	Detailed bool `json:"-"`
	// ByThread says that Cores holds threads.
	ByThread bool `json:"-"`
}

// Usage is what the kernel tells of any process. What is unknown is nil.
type Usage struct {
	Elapsed     *float64 `json:"elapsed_s"`
	User        *float64 `json:"user_s"`
	System      *float64 `json:"system_s"`
	BusyCores   *float64 `json:"busy_cores"`
	Voluntary   *float64 `json:"voluntary_switches"`
	Involuntary *float64 `json:"involuntary_switches"`
	// A major fault waits for a disk, and a minor one does not.
	MinorFaults *float64 `json:"minor_faults"`
	MajorFaults *float64 `json:"major_faults"`
	BytesIn     *float64 `json:"block_input_bytes"`
	BytesOut    *float64 `json:"block_output_bytes"`
	PeakMemory  *float64 `json:"peak_memory_bytes"`
	// PeakIsBound says that the true peak is at most PeakMemory: the kernel counts from before the exec.
	PeakIsBound bool `json:"peak_memory_is_upper_bound,omitempty"`
}

// Process is a node of the process tree.
type Process struct {
	PID      int        `json:"pid"`
	Name     string     `json:"name"`
	Elapsed  *float64   `json:"elapsed_s"` // nil if it outlived the command
	CPU      *float64   `json:"cpu_s"`     // of its own threads
	Children []*Process `json:"children,omitempty"`
}

// Analyse fills in all that follows from the run's counts.
func (r *Run) Analyse(pipeline Pipeline) {
	if u := &r.Usage; u.Elapsed != nil && *u.Elapsed > 0 {
		r.Seconds = *u.Elapsed
		if u.User != nil && u.System != nil {
			u.BusyCores = new((*u.User + *u.System) / *u.Elapsed)
		}
	}
	for _, reading := range slices.Concat([]*Reading{&r.Reading}, r.Cores, r.Intervals) {
		reading.Analyse(pipeline)
	}
	r.Notes = append(append([]string{}, r.Notes...), r.doubts...)
}

// Analyse fills in the rates and the top-down shares.
func (r *Reading) Analyse(pipeline Pipeline) {
	r.Counts, r.Rates, r.TopDown = append([]Count{}, r.Counts...), []Rate{}, []Shares{}
	r.doubts = nil
	var scopes []string
	for _, c := range r.Counts {
		scopes = append(scopes, c.Scope)
	}
	for scope := range r.Given {
		scopes = append(scopes, scope)
	}
	slices.Sort(scopes)
	for _, scope := range slices.Compact(scopes) {
		v := r.view(scope)
		r.Rates = append(r.Rates, v.rates(pipeline)...)
		slots, known := givenSlots(r.Given[scope])
		if !known {
			slots, known = v.slots(pipeline)
		}
		if known {
			r.TopDown = append(r.TopDown, slots.Shares(scope))
		}
	}
}

// Metrics returns those of a benchmark's result line. They speak of the kind of core that ran the most cycles.
func (r *Reading) Metrics() map[string]float64 {
	scope, values := r.BusiestScope(), map[string]float64{}
	for _, rate := range r.Rates {
		if rate.Scope == scope && rate.Name == record.IPCUnit {
			values[record.IPCUnit] = rate.Value
		}
	}
	for _, shares := range r.TopDown {
		for i, c := range shares.Categories {
			if shares.Scope == scope {
				values[record.TopDownUnits()[i]] = c.Percent
			}
		}
	}
	return values
}
