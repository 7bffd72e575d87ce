package pipeline

import (
	"math/rand/v2"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// values is a walk's made-up registers and memory, and the step that wrote each.
type values struct {
	random    *rand.Rand
	registers [instr.Registers]value
	memory    map[uint64]value
}

type value struct {
	bits uint64
	step int32
	// size is that of a store, in bytes.
	size int
}

// unknownBits keeps made-up values small, so that a counter times a made-up length is still a stride.
const unknownBits = 24

func newValues(random *rand.Rand) *values {
	v := &values{random: random, memory: map[uint64]value{}}
	for r := instr.Register(1); r < instr.Registers; r++ {
		v.forget(r)
	}
	v.registers[0].step = noStep
	return v
}

func (v *values) forget(r instr.Register) {
	v.registers[r] = value{bits: scramble(v.random.Uint64()), step: noStep}
}

// scramble gives odd numbers. Multiplied again and again by an even one, a value would come to rest.
func scramble(bits uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	bits = (bits + 1) * odd
	return (bits^bits>>29)*odd>>(64-unknownBits) | 1
}

// skipCall stands for a function that is not walked. A caller keeps what it needs on the stack.
func (v *values) skipCall(call *Instruction) {
	v.registers[call.Stepped].bits -= uint64(call.Step)
	for r := instr.Register(1); r < instr.Registers; r++ {
		if r != instr.StackPointer {
			v.forget(r)
		}
	}
}

func (v *values) execute(in *Instruction, number int32) step {
	base, index := v.registers[in.Address.Base], v.registers[in.Address.Index]
	s := step{address: [2]int32{base.step, index.step}, stored: noStep, sameLine: noStep}
	s.place = base.bits + index.bits*uint64(in.Address.Scale) + uint64(in.Address.Offset)
	if in.Address.Base == 0 && in.Address.Index == 0 {
		s.place += in.Place
	}
	operands := make([]uint64, 0, 4)
	for _, r := range in.Reads {
		operands = append(operands, v.registers[r].bits)
		if producer := v.registers[r].step; producer != noStep {
			s.data = append(s.data, producer)
		}
	}
	if in.Loads > 0 {
		loaded, written := v.memory[s.place]
		if !written {
			loaded = value{bits: scramble(s.place), step: noStep}
			if 8*in.Loads < unknownBits {
				loaded.bits &= 1<<(8*in.Loads) - 1
			}
		}
		s.stored, s.straddles = v.latestStore(s.place, in.Loads)
		if in.Stores > 0 { // memory is then the first operand
			operands = append([]uint64{loaded.bits}, operands...)
		} else {
			operands = append(operands, loaded.bits)
		}
	}
	result := value{compute(&in.Op, operands, s.place), number, in.Stores}
	if in.Stores > 0 {
		v.memory[s.place] = result
		for inside := word; inside+word <= in.Stores; inside += word {
			v.memory[s.place+uint64(inside)] = value{scramble(result.bits + uint64(inside)), number, in.Stores - inside}
		}
	}
	for i, r := range in.Writes {
		// A second result, such as the other half of a pair, is another value.
		if v.registers[r] = result; i > 0 {
			v.registers[r].bits = scramble(result.bits)
		}
	}
	v.registers[in.Stepped].bits += uint64(in.Step)
	return s
}

// word is the step in which the inside of a wide access is followed.
const word = 8

// latestStore returns the last one of any bytes of a load, and whether it lacks some of the others.
func (v *values) latestStore(place uint64, size int) (step int32, straddles bool) {
	step = noStep
	for inside := 0; inside < size; inside += word {
		if stored, written := v.memory[place+uint64(inside)]; written && stored.step > step {
			step, straddles = stored.step, inside > 0 || stored.size < size
		}
	}
	return step, straddles
}

func compute(op *instr.Op, operands []uint64, address uint64) uint64 {
	var sum, mixed uint64
	product := uint64(1)
	for _, operand := range operands {
		sum, product, mixed = sum+operand, product*operand, scramble(mixed^operand)
	}
	const allBits = ^uint64(0)
	constant := uint64(op.Constant)
	switch {
	case op.Formula == instr.Sum:
		return sum + constant
	case op.Formula == instr.Difference && len(operands) > 0:
		return 2*operands[0] - sum - constant
	case op.Formula == instr.Product:
		return product * max(1, constant)
	case op.Formula == instr.ShiftRight:
		return sum >> constant
	case op.Formula == instr.SignMask:
		return allBits
	case op.Formula == instr.Masked && slices.Contains(operands, allBits):
		return sum - allBits + constant
	case op.Formula == instr.Masked:
		return sum
	case op.Formula == instr.AddressOf:
		return address
	}
	return mixed
}
