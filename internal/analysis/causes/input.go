// Package causes splits a workload's measured time by what it is spent on.
//
// A profile's stacks show allocation, system calls and contention by themselves. The rest is
// the code's own time. Package pipeline estimates that from counts, and since a simulated
// predictor and cache are worse than real ones, their stalls are fitted to the time that was measured.
// The samples alone say how much time each function and loop has. What the model cannot fill stays unexplained.
//
// The result is a list of [Charge]s, from which the findings, the hot lines and each function's causes follow.
package causes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Input is all that is known of a workload.
type Input struct {
	NativeRun
	// Code and Core are nil if nothing was counted.
	Code []Instruction
	Core *pipeline.Core
	// Nanos and Cycles are an iteration's. Quiet says that they are from quiet chunks, and not just the best that was seen.
	Nanos, Cycles float64
	Quiet         bool
	// Narrowed is how many times as wide Core is as what a neighbour left of it meanwhile, or 0.
	Narrowed float64
}

// NativeRun is what a native run showed. Its times are in nanoseconds, over the whole run.
type NativeRun struct {
	Samples []Sample
	// Waits is where threads were found waiting, and Idle the share of the threads that were.
	Waits []Sample
	Idle  float64

	Threads           int
	Wall, CPU, Kernel float64
	// Queued is how long threads were ready and had no CPU.
	Queued float64
	// Iterations is 0 if it is not known.
	Iterations, PageFaults float64
	// UntimedGarbage is the share of all that was allocated with the timer stopped. So much of the collector's work is not the workload's.
	UntimedGarbage float64
	// AsSampled leaves every sample where it is, as pprof does. Nothing is dropped, and the runtime's work is charged to no line.
	AsSampled bool
	// SharesNothing says that its threads were seen not to meet, so that its locks and atomics are the code's own time.
	SharesNothing bool
}

func (p *NativeRun) mayContend() bool { return p.Threads > 1 && !p.SharesNothing }

// Sample is a stack that was seen Count times.
type Sample struct {
	Stack Stack
	Count float64
	// Cause is "" if the stack must tell.
	Cause record.Cause
	// Fault says that it is the kernel's time for a page fault.
	Fault bool
}

// Stack starts with the innermost location.
type Stack []*Location

// Location is an address, and the lines that it stands for.
type Location struct {
	// Frames starts with the innermost inlined function, and is never empty.
	Frames []Frame
	// Instruction is its index in the code, or [pipeline.Nowhere].
	Instruction int
	// Loop is 1 more than the index of the first instruction of its innermost loop, or 0.
	Loop int
}

// Frame is a line of a function.
type Frame = evidence.Frame

// Instruction is one that was counted.
type Instruction struct {
	pipeline.Instruction
	At *Location
}

// Function returns the one that holds it.
func (in *Instruction) Function() string { return in.At.Function() }

// Region returns its loop, or else its function.
func (in *Instruction) Region() Region { return in.At.Region() }

// Function returns the one whose machine code holds the location.
func (l *Location) Function() string { return l.Frames[len(l.Frames)-1].Function }

// isOwn tells one with a line of the user's.
func (l *Location) isOwn() bool {
	return slices.ContainsFunc(l.Frames, func(f Frame) bool { return f.Own })
}

// Region is a loop without the loops inside it or, with a Loop of 0, a function.
type Region struct {
	Function string
	Loop     int
}

// Region returns the location's loop, or else its function.
func (l *Location) Region() Region { return Region{l.Function(), l.Loop} }

// Frames yields them all, the innermost first.
func (s Stack) Frames(yield func(*Location, Frame) bool) {
	for _, location := range s {
		for _, frame := range location.Frames {
			if !yield(location, frame) {
				return
			}
		}
	}
}

// Quote returns a line as a survey tells of it.
func Quote(line Frame) record.Quoted {
	return record.Quoted{
		Position: line.Position(), Function: fmt.Sprintf("%.200s", evidence.ShortName(line.Function)), Code: strings.TrimSpace(line.Text),
	}
}

// Blame is the line that a stack's time is charged to.
type Blame struct {
	*Location
	Frame
	// Within is the function that the line calls, if the time is spent in another's code.
	Within string
}

// switchesStacks tells the runtime's functions that only carry a call on.
func switchesStacks(function string) bool {
	return function == "runtime.systemstack" || function == "runtime.mcall" || function == "runtime.goexit"
}

// Blame finds the innermost line of the user's own. Without one, it takes the innermost that has no measured cause.
func (s Stack) Blame() Blame {
	hasOwn := slices.ContainsFunc(s, (*Location).isOwn)
	var within string
	var foreign Blame
	for location, frame := range s.Frames {
		if frame.Own {
			return Blame{location, frame, within}
		}
		if switchesStacks(frame.Function) && foreign.Location != nil {
			continue
		}
		if !hasOwn && (foreign.Location == nil || causeOf(within) != "") {
			foreign = Blame{location, frame, within}
		}
		if !IsCopy(frame.Function) {
			within = frame.Function
		}
	}
	return foreign
}
