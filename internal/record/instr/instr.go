// Package instr says what one machine instruction does: its operations, its
// bytes, the registers that it needs, and where control goes next. docs/method/survey.md states the rules.
package instr

import (
	"errors"
	"fmt"
	"strings"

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

// Decode classes the instruction at the start of some code for a GOARCH.
func Decode(arch string, code []byte) (Class, error) {
	switch {
	case len(code) == 0:
		return Class{}, errors.New("code that is in no file")
	case arch == "amd64":
		return X86(code)
	case arch == "arm64":
		return ARM64(code)
	}
	return Class{}, fmt.Errorf("code for %.20q, for which there are no rules", arch)
}

// IsHiddenByValgrind tells an instruction of an extension that valgrind does not offer, so that a program takes another path there.
func IsHiddenByValgrind(arch string, code []byte) bool {
	const evex = 0x62
	class, err := Decode(arch, code)
	name := strings.TrimPrefix(class.Flow.Mnemonic, "V")
	return len(code) > 0 && (err != nil || arch == "amd64" && (code[0] == evex || strings.HasPrefix(name, "SHA") || strings.HasPrefix(name, "GF2")))
}

// count sets the operations: perLane on each lane of a vector of that many bytes, or on a scalar for 0.
func (c *Class) count(dtype roofline.DType, vectorBytes, perLane int, kind record.Kind) {
	c.DType, c.VectorBits, c.Kind = dtype, 8*vectorBytes, kind
	c.Ops = perLane * max(1, vectorBytes/dtype.Size())
}
