package main

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// arithmetic keeps the accumulators in the low registers and the operands
// after them.
func (x x86) arithmetic() {
	name, move := x.registers()
	n := x.k.Accumulators()
	x.loadRegisters()
	x.steps(func() {
		for _, in := range x.k.Body {
			switch {
			case move != "MOVQ":
				x.instruction(in, n)
			case in.Op == spec.Sum:
				x.op("LEAQ", "("+name(n+spec.OperandA)+")("+name(n+spec.OperandB)+"*1)", name(in.Acc))
			default:
				x.op("ADDQ", name(n+spec.OperandB), name(in.Acc))
			}
		}
	})
	x.storeAccumulators()
}

// registers returns how to name and to move the registers that the kernel computes in.
func (x x86) registers() (name func(int) string, move string) {
	switch {
	case x.k.Elem == spec.Int64 && x.k.Width == 8:
		general := []string{"DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}
		if x.k.Shape == spec.Core {
			general = general[1:]
		}
		return func(n int) string { return general[n] }, "MOVQ"
	case x.k.Width == 8:
		return x.reg, "MOVSD"
	case x.k.Width == 4:
		return x.reg, "MOVSS"
	}
	return x.reg, "MOVUPS"
}

func (x x86) loadRegisters() {
	name, move := x.registers()
	x.op("MOVQ", mem("AX", argRegs), "BX")
	eachImage(x.k, func(image, register int) { x.move(move, mem("BX", image*x.k.Width), name(register)) })
}

func (x x86) storeAccumulators() {
	name, move := x.registers()
	x.op("MOVQ", mem("AX", argDst), "BX")
	for i := range x.k.Accumulators() {
		x.move(move, name(i), mem("BX", i*x.k.Width))
	}
}

// instruction emits one vector or floating-point update. The operands start at register first.
func (x x86) instruction(in spec.Instr, first int) {
	acc, a, b := x.reg(in.Acc), x.reg(first+spec.OperandA), x.reg(first+spec.OperandB)
	switch in.Op {
	case spec.FMA:
		if x.k.Elem == spec.Float16 {
			x.evex(handEncoded{"VFMADD231PH", 6, 1, 0xB8}, in.Acc, first, first+1)
		} else {
			x.op("VFMADD231"+x.floatSuffix(), b, a, acc)
		}
	case spec.MulAdd:
		x.update("MUL"+x.floatSuffix(), a, acc)
		x.update("ADD"+x.floatSuffix(), b, acc)
	case spec.Mul:
		if x.k.Elem == spec.Int32 {
			x.update("PMULLD", a, acc)
		} else {
			x.update("MUL"+x.floatSuffix(), a, acc)
		}
	case spec.Add:
		if x.k.Elem == spec.Int32 {
			x.update(x.spelling("PADDL", "PADDD", "PADDD"), b, acc)
		} else {
			x.update("ADD"+x.floatSuffix(), b, acc)
		}
	case spec.Sum:
		x.op("VADD"+x.floatSuffix(), b, a, acc)
	case spec.Dot:
		switch {
		case x.k.Elem == spec.BFloat16:
			x.evex(handEncoded{"VDPBF16PS", 2, 2, 0x52}, in.Acc, first, first+1)
		case slices.Contains(x.k.Needs, spec.AVXVNNI):
			// Go would emit the EVEX form, which faults without AVX-512.
			x.vex(handEncoded{"VPDPBUSD", 2, 1, 0x50}, in.Acc, first, first+1)
		default:
			x.op("VPDPBUSD", b, a, acc)
		}
	case spec.WideDot:
		scratch := x.reg(first + spec.FirstAccumulator)
		x.op("VPMADDUBSW", b, a, scratch)
		x.update("PMADDWD", x.reg(first+spec.Ones), scratch)
		x.update("PADDD", scratch, acc)
	case spec.Xor:
		x.update(x.spelling("PXOR", "PXOR", "PXORQ"), b, acc)
	case spec.Shuffle:
		x.update("PSHUFB", a, acc)
	}
}

// spelling picks the mnemonic for 16-, 32- or 64-byte registers.
func (x x86) spelling(byWidth ...string) string { return byWidth[x.k.Width/32] }

func (x x86) floatSuffix() string {
	packing, precision := "P", "S"
	if x.k.Width == x.k.Elem.Size() {
		packing = "S"
	}
	if x.k.Elem == spec.Float64 {
		precision = "D"
	}
	return packing + precision
}
