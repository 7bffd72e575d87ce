// Package evidence is what a survey observed, before anything is made of it, and the file that holds that.
//
// Package collect fills it in, and package explain reads it. It has only the lines and the instructions
// that ran, and no environment, arguments or absolute paths. docs/reference/formats.md describes the file.
package evidence

import (
	"cmp"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// File is the surveys of one command.
type File struct {
	Timestamp int64 `json:"unix_timestamp_ns"`
	// Compiler built the benchmarks.
	Compiler  string      `json:"compiler,omitempty"`
	Workloads []*Workload `json:"workloads"`
	// Omissions is benchmark text that names what gave no result.
	Omissions string `json:"omissions,omitempty"`
	Host      Host   `json:"host"`
}

// Host is the cases of the suite that the workloads needed.
type Host struct {
	Text string `json:"text,omitempty"`
	// Problem is why some could not be measured.
	Problem string `json:"problem,omitempty"`
}

// Workload is a benchmark, or a command of which one run is an iteration.
type Workload struct {
	Name string `json:"name"` // without "Benchmark"
	// Arch is the GOARCH of its machine code.
	Arch     string    `json:"arch"`
	Timing   Timing    `json:"timing"`
	Command  *Command  `json:"command,omitempty"`
	Profile  *Sampled  `json:"profile,omitempty"`
	Heap     *Heap     `json:"heap,omitempty"`
	Counts   *Counts   `json:"counts,omitempty"`
	Parallel *Parallel `json:"parallel,omitempty"`
	Remarks  []Remark  `json:"compiler_remarks,omitempty"`
	Gaps     []Gap     `json:"gaps,omitempty"`
	Program  Program   `json:"program"`
}

// Timing is the timed runs, as benchmark text.
type Timing struct {
	Header  string   `json:"header"`
	Results []string `json:"results"`
	// WhyPlain is why it can have no quiet time.
	WhyPlain string `json:"why_plain,omitempty"`
	// FastestCycles is an iteration's in its best moments, or 0.
	FastestCycles float64 `json:"fastest_cycles,omitempty"`
	// Width is the adds in a cycle that the core had to give around the fastest run, or 0. A neighbour takes up to half.
	Width float64 `json:"width,omitempty"`
}

// Command is what only a program has.
type Command struct {
	Name string `json:"name"`
	// UserTimes has each native run's.
	UserTimes []time.Duration `json:"user_times_ns"`
	// Failure is how it ended, unless that was well.
	Failure string `json:"failure,omitempty"`
	// StoppedAfter is 0 if it ended by itself.
	StoppedAfter time.Duration `json:"stopped_after_ns,omitempty"`
	Children     []string      `json:"children,omitempty"`
}

// Step is a part of a survey that may give nothing.
type Step string

// The steps.
const (
	Profiling    Step = "profile"
	HeapSampling Step = "allocation sites"
	Counting     Step = "counts"
	Costing      Step = "costs of the host"
	Scaling      Step = "scaling"
	Addressing   Step = "addresses"
	Waiting      Step = "waits"
)

// Gap says why a step gave nothing.
type Gap struct {
	Step   Step   `json:"step"`
	Reason string `json:"reason"`
	// Failed is false for a step that could not be begun, as for want of valgrind.
	Failed bool `json:"failed,omitempty"`
}

// GapIn returns nil for a step without one.
func (w *Workload) GapIn(step Step) *Gap {
	if i := slices.IndexFunc(w.Gaps, func(g Gap) bool { return g.Step == step }); i >= 0 {
		return &w.Gaps[i]
	}
	return nil
}

// Sampled is what happened while a benchmark's timer ran, or in all native runs of a command.
type Sampled struct {
	Iterations int           `json:"iterations"`
	Wall       time.Duration `json:"wall_ns"`
	User       time.Duration `json:"user_ns"`
	Kernel     time.Duration `json:"kernel_ns"`
	// Queued is how long its threads were ready and had no CPU. Of a command, it is only the first thread's.
	Queued time.Duration `json:"queued_ns,omitempty"`
	// Taken is how many of its CPUs other programs had meanwhile, on average.
	Taken      float64  `json:"taken_cpus,omitempty"`
	PageFaults int64    `json:"page_faults"`
	Samples    []Sample `json:"samples"`

	// Procs is a benchmark's GOMAXPROCS, and Parallel says that it keeps them all at work.
	Procs    int  `json:"procs,omitempty"`
	Parallel bool `json:"parallel,omitempty"`
	// Unsampled is the CPU time of threads that ended too soon to be sampled.
	Unsampled time.Duration `json:"unsampled_ns,omitempty"`
	// UntimedBytes were allocated while the timer was stopped between iterations.
	UntimedBytes int64 `json:"untimed_bytes,omitempty"`
	// HasSetUp says that the profile could not follow the timer.
	HasSetUp bool `json:"has_set_up,omitempty"`
	// Dumps holds every goroutine at each of some moments.
	Dumps [][]Goroutine `json:"dumps,omitempty"`
	// Counters holds the hardware's top-down metrics, by unit.
	Counters map[string]float64 `json:"counters,omitempty"`

	// A command's samples are of user mode alone, and each stands for Period. Faulting is sampled at its page faults.
	Period      time.Duration `json:"period_ns,omitempty"`
	Faulting    []Sample      `json:"faulting,omitempty"`
	Lost        int           `json:"lost_samples,omitempty"`
	Waits       int64         `json:"waits,omitempty"`
	Preemptions int64         `json:"preemptions,omitempty"`
}

// Sample is a stack that was seen Count times.
type Sample struct {
	Stack Stack `json:"stack"`
	Count int   `json:"count"`
	// InChild says that it is of another process than the command's own.
	InChild bool `json:"in_child,omitempty"`
}

// Stack starts with the innermost place.
type Stack []PlaceID

// Goroutine is one at some moment.
type Goroutine struct {
	ID int `json:"id"`
	// State is "running", "runnable", "syscall" or what it waits for, such as "chan receive".
	State string `json:"state"`
	Stack Stack  `json:"stack"`
}

// Heap is what some iterations allocated.
type Heap struct {
	Iterations int         `json:"iterations"`
	Allocated  []Allocated `json:"allocated"`
}

// Allocated is some objects of one stack. That has none of the runtime's own functions.
type Allocated struct {
	Stack   Stack   `json:"stack"`
	Objects float64 `json:"objects"`
	Bytes   float64 `json:"bytes"`
	// By is the runtime's function that the stack calls, and Type the one that it hands over. Either is "" if it is not known.
	By   string `json:"by,omitempty"`
	Type string `json:"type,omitempty"`
}

// Stacks yields those of the profile with their shares of its samples, and then those of the heap with their shares of its bytes.
func (w *Workload) Stacks(yield func(Stack, float64) bool) {
	samples, allocated := cmp.Or(w.Profile, &Sampled{}).Samples, cmp.Or(w.Heap, &Heap{}).Allocated
	var count, bytes float64
	for _, s := range samples {
		count += float64(s.Count)
	}
	for _, a := range allocated {
		bytes += a.Bytes
	}
	for _, s := range samples {
		if !yield(s.Stack, float64(s.Count)/count) {
			return
		}
	}
	for _, a := range allocated {
		if !yield(a.Stack, a.Bytes/max(1, bytes)) {
			return
		}
	}
}

// Counts is what callgrind counted in some iterations.
type Counts struct {
	Iterations int `json:"iterations"`
	// StoppedAfter is 0 unless the counts are only those of a command's start.
	StoppedAfter time.Duration `json:"stopped_after_ns,omitempty"`
	Caches       []Cache       `json:"caches"`
	Instructions []Instruction `json:"instructions"`
}

// Cache is a level that was simulated. What misses it crosses the link from the level behind.
type Cache struct {
	Size   int64          `json:"size_bytes"`
	Line   int64          `json:"line_bytes"`
	Behind roofline.Level `json:"behind"`
	// Guessed says that the host declares no size, and Cold that some misses may only be those of filling it.
	Guessed bool `json:"guessed,omitempty"`
	Cold    bool `json:"cold,omitempty"`
}

// Instruction is one that was counted.
type Instruction struct {
	At          PlaceID `json:"at"`
	Executed    float64 `json:"executed"`
	Reads       float64 `json:"reads,omitempty"`
	Writes      float64 `json:"writes,omitempty"`
	Mispredicts float64 `json:"mispredicts,omitempty"`
	Taken       []Jump  `json:"taken,omitempty"`
	// Misses is by cache, without any last ones that had none.
	Misses []Misses `json:"misses,omitempty"`
	// ChecksBounds marks a branch whose other way leads straight to a panic.
	ChecksBounds bool `json:"checks_bounds,omitempty"`
}

// Jump is a branch or a call that was taken Count times.
type Jump struct {
	To    PlaceID `json:"to"`
	Count float64 `json:"count"`
}

// Misses is an instruction's in one cache, in lines.
type Misses struct {
	Reads      float64 `json:"reads,omitempty"`
	Writes     float64 `json:"writes,omitempty"`
	WriteBacks float64 `json:"write_backs,omitempty"`
}

// Remark is the compiler's reason for an escape on a line, or for not inlining the function that is declared there.
type Remark struct {
	Kind    record.DecisionKind `json:"kind"`
	Frame   FrameID             `json:"frame"`
	Subject string              `json:"subject,omitempty"`
	Reason  string              `json:"reason"`
}
