// Package instr says what one machine instruction does: its operations, its
// bytes, the registers that it needs, and where control goes next. docs/workloads.md states the rules.
package instr

import (
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Class is the work of one execution of an instruction.
type Class struct {
	Length int

	DType      roofline.DType
	Ops        int
	VectorBits int // 0 for scalar
	FMA        bool
	Kind       record.Kind // of integer work

	Loaded, Stored int
	// Repeats marks a string instruction, whose bytes are for each access that it makes.
	Repeats bool

	Branches bool // it may go to the address at Offset from its own
	Calls    bool // it calls that address
	Offset   int64
	Stops    bool // it never goes on to the next instruction

	Flow Op
}

// Decoder classes the instruction at the start of code. Its error names an
// instruction that it cannot decode or has no rule for.
type Decoder func(code []byte) (Class, error)

// count sets the operations: perLane on each lane of a vector of that many bytes, or on a scalar for 0.
func (c *Class) count(dtype roofline.DType, vectorBytes, perLane int, kind record.Kind) {
	c.DType, c.VectorBits, c.Kind = dtype, 8*vectorBytes, kind
	c.Ops = perLane * max(1, vectorBytes/dtype.Size())
}
