// Package pipeline estimates where an out-of-order core spends its cycles on some code,
// from how often each instruction ran, mispredicted and missed.
//
// There is no trace of the run, so [NewModel] makes short ones up: walks through the
// code that take each branch as often as it was taken. A walk computes with made-up
// values, which shows the loads that wait for a store and those that a prefetcher can follow.
//
// [Model.Estimate] times the walks on a [Core]. Each event waits for the latest of those that it
// needs, so one path of events decides the time. Its cycles are charged to the instructions along it.
package pipeline

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Instruction is an Op in a program. Its counts are for one iteration of the workload.
type Instruction struct {
	instr.Op
	Place    uint64 // its address
	Executed float64
	// Next is the index of the instruction after it, or [Nowhere].
	Next int
	// Taken is where else it went. For a return, that is after the calls of its function.
	Taken       []Edge
	Mispredicts float64
	// Repeated says that it goes the same ways in every iteration.
	Repeated bool
	// ReadMisses and WriteMisses are in lines.
	ReadMisses, WriteMisses ByLevel
	// StringBytes is what a string instruction moves each time.
	StringBytes float64

	// Overhead marks what inlining or the removal of a bounds check would take away.
	Overhead bool
	// Group is the index of its [Setting].
	Group int
}

// Scale multiplies its counts. It leaves a copy's edges alone.
func (in *Instruction) Scale(by float64) {
	in.Executed, in.Mispredicts, in.Taken = by*in.Executed, by*in.Mispredicts, slices.Clone(in.Taken)
	for i := range in.Taken {
		in.Taken[i].Count *= by
	}
	for level := range in.ReadMisses {
		in.ReadMisses[level] *= by
		in.WriteMisses[level] *= by
	}
}

// MissesEachTime tells one that takes steps of a line or more, and itself uses little of each.
func (in *Instruction) MissesEachTime() bool {
	return in.ReadMisses.Total()+in.WriteMisses.Total() > in.Executed/2 && in.StringBytes == 0 &&
		4*max(in.Loads, in.Stores) < LineBytes
}

// Nowhere stands for code that did not run, or that is not to be modelled.
const Nowhere = -1

// Edge is a way that was taken Count times.
type Edge struct {
	To    int
	Count float64
}

// ByLevel has a figure for each of [FarLevels].
type ByLevel [3]float64

// FarLevels returns those that serve a miss of L1.
func FarLevels() []roofline.Level { return record.Levels()[1:] }

// Total adds the levels up.
func (b ByLevel) Total() float64 { return b[0] + b[1] + b[2] }
