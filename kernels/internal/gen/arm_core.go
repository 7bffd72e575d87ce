package main

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// The registers that a Core kernel may overwrite, past its operands.
const armTemporary, armStatus = "R14", "R15"

func (a arm) core() {
	a.loadRegisters()
	branches, state := a.k.Body[0].Op == spec.Branch, r(armFirstGeneral)
	if branches {
		a.arg(argCursor, armScratch)
		a.op("EOR", r(armScratch), state)
	}
	// Each accumulator's place starts with its value, which is what Load finds there.
	a.storeAccumulators()
	if a.k.Body[0].Op == spec.Follow {
		a.op("MOVD", "ZR", armTemporary)
		a.op("MOVD", "ZR", mem(r(armScratch), 0))
	}
	a.steps(func() {
		for i, in := range a.k.Body {
			if a.general() {
				a.integerInstruction(in, fmt.Sprint("past", i))
			} else {
				a.vectorInstruction(in)
			}
		}
	})
	if branches {
		a.op("MOVD", state, mem("R0", argCursor))
	}
	a.storeAccumulators()
}

func (a arm) integerInstruction(in spec.Instr, label string) {
	first := armFirstGeneral + a.k.Accumulators()
	acc, x, y := r(armFirstGeneral+in.Acc), r(first+spec.OperandA), r(first+spec.OperandB)
	place := mem(r(armScratch), in.Acc*a.k.Width)
	switch in.Op {
	case spec.Load:
		a.op("MOVD", place, acc)
	case spec.Store:
		a.op("MOVD", acc, place)
	case spec.Forward:
		a.op("MOVD", acc, place)
		a.op("MOVD", place, acc)
	case spec.Jump:
		a.op("B", label)
		a.op("PCALIGN", "$32")
		a.label(label)
		a.op("ADD", y, acc)
	case spec.Call:
		a.op("CALL", returnsAtOnce)
	case spec.Atomic:
		// Every arm64 has these. One that fails is not tried again, since nothing else has the line.
		a.op("LDAXR", "("+r(armScratch)+")", armTemporary)
		a.op("ADD", y, armTemporary)
		a.op("STLXR", armTemporary, "("+r(armScratch)+")", armStatus)
	case spec.Branch:
		a.op("ADDS", acc, acc, acc)
		a.op("BCC", label)
		a.op("EOR", x, acc)
		a.label(label)
	case spec.Sum:
		a.op("ADD", y, x, acc)
	case spec.Aside:
		a.op("VADD", "V0.S2", "V1.S2", fmt.Sprintf("V%d.S2", 2+in.Acc))
	case spec.Product:
		a.op("MUL", y, x, acc)
	case spec.Mul:
		a.op("MUL", x, acc)
	case spec.Div:
		a.op("ADD", x, acc)
		a.op("UDIV", y, acc)
	}
}

func (a arm) vectorInstruction(in spec.Instr) {
	acc, first := in.Acc, a.k.Accumulators()
	switch {
	case in.Op == spec.Load:
		a.move(load, acc, armScratch, acc)
	case in.Op == spec.Follow:
		a.op("FMOVD", "("+r(armScratch)+")("+armTemporary+")", fmt.Sprint("F", acc))
		a.op("FMOVD", fmt.Sprint("F", acc), armTemporary)
	case in.Op == spec.Store:
		a.move(store, acc, armScratch, acc)
	case in.Op == spec.Forward:
		a.move(store, acc, armScratch, acc)
		a.move(load, acc, armScratch, acc)
	case in.Op == spec.Mul:
		a.three("fmul", spec.Float64, acc, acc, first+spec.OperandA)
	case in.Op == spec.Div:
		a.three("fdiv", spec.Float64, acc, acc, first+spec.OperandA)
	case in.Op == spec.Root:
		a.word(0x1E61C000|int64(acc<<5|acc), "fsqrt d%d, d%[1]d", acc)
	case in.Op == spec.Add && a.k.Elem == spec.Int32:
		a.three("add", spec.Int32, acc, acc, first+spec.OperandB)
	default:
		a.instruction(in)
	}
}
