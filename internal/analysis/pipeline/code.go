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
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Register is 0 for none.
type Register uint8

// The registers of any architecture. The general ones start at 1.
const (
	StackPointer Register = 32
	FirstVector  Register = 33
	Flags        Register = 65
	registers             = 66
)

// IsVector tells the registers that floats are in too.
func (r Register) IsVector() bool { return r >= FirstVector && r < Flags }

// Op is how an instruction goes through the core.
type Op struct {
	Mnemonic string
	// Unit is the class whose costs it has. It is "" for a move, which takes no unit.
	Unit record.Kind
	// Reads leaves out the registers of the address.
	Reads, Writes []Register
	// Formula gives what it writes or stores.
	Formula  Formula
	Constant int64

	Address       Address
	Loads, Stores int // bytes
	// Stepped has Step added to it afterwards, at no cost.
	Stepped Register
	Step    int64

	Control Control
}

// Address is Base + Index × Scale + Offset. With neither register, Offset is from the instruction.
type Address struct {
	Base, Index Register
	Scale       int64
	Offset      int64
}

// Formula says how a result follows from the values that an instruction reads and loads.
// It need only tell a steady step from a scattered one.
type Formula int

// The formulas.
const (
	Scrambled  Formula = iota // in no way that a prefetcher could follow
	Sum                       // of them all and the constant
	Difference                // the first, less the others and the constant
	Product                   // of them all, and of the constant unless that is 0
	ShiftRight                // by the constant
	AddressOf
)

// Control is where an instruction can send the core.
type Control int

// The controls.
const (
	Straight Control = iota
	Branch
	Jump
	Call
	Return
	SystemCall
)

// Instruction is an Op in a program. Its counts are for one iteration of the workload.
type Instruction struct {
	Op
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
