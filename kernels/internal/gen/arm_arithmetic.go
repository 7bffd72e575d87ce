package main

import "github.com/ridgeline-go/ridgeline/kernels/internal/spec"

// armFirstGeneral is the first general register that scalar integer code computes in.
const armFirstGeneral = 3

func (a arm) general() bool { return a.k.Elem == spec.Int64 && a.k.Width == 8 }

// arithmetic keeps the accumulators in the low registers and the operands after them.
func (a arm) arithmetic() {
	a.loadRegisters()
	a.steps(func() {
		for _, in := range a.k.Body {
			a.instruction(in)
		}
	})
	a.storeAccumulators()
}

func (a arm) loadRegisters() {
	a.arg(argRegs, armScratch)
	eachImage(a.k, func(image, register int) {
		if a.general() {
			a.op("MOVD", mem(r(armScratch), image*a.k.Width), r(armFirstGeneral+register))
		} else {
			a.move(load, register, armScratch, image)
		}
	})
}

func (a arm) storeAccumulators() {
	a.arg(argDst, armScratch)
	for i := range a.k.Accumulators() {
		if a.general() {
			a.op("MOVD", r(armFirstGeneral+i), mem(r(armScratch), i*a.k.Width))
		} else {
			a.move(store, i, armScratch, i)
		}
	}
}

func (a arm) instruction(in spec.Instr) {
	elem, acc := a.k.Elem, in.Acc
	x, y := a.k.Accumulators()+spec.OperandA, a.k.Accumulators()+spec.OperandB
	sign := map[spec.Elem]string{spec.Int8: "s", spec.BFloat16: "bf"}[elem]
	switch {
	case a.general():
		a.op("ADD", r(armFirstGeneral+y), r(armFirstGeneral+acc))
	case in.Op == spec.FMA && elem == spec.Int32:
		a.three("mla", elem, acc, x, y)
	case in.Op == spec.FMA:
		a.three("fmla", elem, acc, x, y)
	case in.Op == spec.MulAdd:
		a.three("fmul", elem, acc, acc, x)
		a.three("fadd", elem, acc, acc, y)
	case in.Op == spec.Add:
		a.three("fadd", elem, acc, acc, y)
	case in.Op == spec.Sum:
		a.three("fadd", elem, acc, x, y)
	case in.Op == spec.Dot:
		a.three(sign+"dot", elem, acc, x, y)
	case in.Op == spec.MatMul:
		a.three(sign+"mmla", elem, acc, x, y)
	case in.Op == spec.Xor:
		a.xor(acc, y)
	case in.Op == spec.Shuffle:
		a.word(0x4E000000|int64(x<<16|acc<<5|acc), "tbl v%d.16b, {v%[1]d.16b}, v%d.16b", acc, x)
	}
}
