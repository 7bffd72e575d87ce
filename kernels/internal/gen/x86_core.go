package main

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// core keeps Args in BX and the accumulators' places in R15, since a divide takes AX and DX.
func (x x86) core() {
	name, move := x.registers()
	n := x.k.Accumulators()
	x.loadRegisters()
	x.op("MOVQ", "AX", "BX")
	x.op("MOVQ", mem("BX", argDst), "R15")
	branches := x.k.Body[0].Op == spec.Branch
	if branches {
		x.op("XORQ", mem("BX", argCursor), name(0))
	}
	// Each accumulator's place starts with its value, which is what Load finds there.
	for i := range n {
		x.op(move, name(i), mem("R15", i*x.k.Width))
	}
	if x.k.Body[0].Op == spec.Follow {
		x.op("XORL", "DX", "DX")
		x.op("MOVQ", "DX", mem("R15", 0))
	}
	x.steps(func() {
		for i, in := range x.k.Body {
			x.coreInstruction(in, fmt.Sprint("past", i))
		}
	})
	if branches {
		x.op("MOVQ", name(0), mem("BX", argCursor))
	}
	x.op("MOVQ", "BX", "AX")
	x.storeAccumulators()
}

func (x x86) coreInstruction(in spec.Instr, label string) {
	name, move := x.registers()
	first := x.k.Accumulators()
	acc, a, b := name(in.Acc), name(first+spec.OperandA), name(first+spec.OperandB)
	place, integer := mem("R15", in.Acc*x.k.Width), move == "MOVQ"
	switch {
	case in.Op == spec.Load:
		x.op(move, place, acc)
	case in.Op == spec.Follow:
		x.op(move, "(R15)(DX*1)", acc)
		x.op("MOVQ", acc, "DX")
	case in.Op == spec.Store:
		x.op(move, acc, place)
	case in.Op == spec.Forward:
		x.op(move, acc, place)
		x.op(move, place, acc)
	case in.Op == spec.Jump:
		x.op("JMP", label)
		x.op("PCALIGN", "$32")
		x.label(label)
		x.op("ADDQ", b, acc)
	case in.Op == spec.Call:
		x.op("CALL", returnsAtOnce)
		x.op("PCALIGN", "$32") // calls that are packed closer than in real code overfill the predictor's entry
	case in.Op == spec.Atomic:
		x.op("LOCK")
		x.op("ADDQ", b, place)
	case in.Op == spec.Branch:
		x.op("ADDQ", acc, acc)
		x.op("JCC", label)
		x.op("XORQ", a, acc)
		x.label(label)
	case in.Op == spec.Sum:
		x.op("LEAQ", "("+b+")("+a+"*1)", acc) // a is R13, which as a base needs a displacement, and that is slow
	case in.Op == spec.Product:
		x.op("IMUL3Q", imm(int(spec.CoreIntegerB)), a, acc)
	case in.Op == spec.Mul && integer:
		x.op("IMULQ", a, acc)
	case in.Op == spec.Div && integer:
		x.op("LEAQ", "("+acc+")("+a+"*1)", "AX")
		x.op("XORL", "DX", "DX")
		x.op("DIVQ", b)
		x.op("MOVQ", "AX", acc)
	case in.Op == spec.Div:
		x.op("DIVSD", a, acc)
	case in.Op == spec.Root:
		x.op("SQRTSD", acc, acc)
	default:
		x.instruction(in, first)
	}
}
