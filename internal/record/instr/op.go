package instr

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Register is 0 for none.
type Register uint8

// The registers of any architecture. The general ones start at 1.
const (
	StackPointer Register = 32
	FirstVector  Register = 33
	Flags        Register = 65
	Registers             = 66 // how many there are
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
	// SignMask is taken to have all bits set, as it has where Go steps a slice that is not yet empty.
	SignMask
	// Masked is the other operand of such a mask, and otherwise a Sum without the constant: an index that wraps round keeps its step.
	Masked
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

// HasVectors reports whether it uses a register of the floating-point and vector unit, which has ports of its own.
func (op *Op) HasVectors() bool {
	return slices.ContainsFunc(op.Reads, Register.IsVector) || slices.ContainsFunc(op.Writes, Register.IsVector)
}
