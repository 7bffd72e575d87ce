package main

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// stream gives each stream a pointer of its own, because indexed stores lose
// an address port on Haswell and Skylake.
func (x x86) stream() {
	k := x.k
	pointers := []string{"DI", "SI", "DX", "R8", "R9", "R10", "R11", "R12"}[:k.Arrays()*k.Streams]
	if k.Move != spec.Read && k.Move != spec.Copy {
		x.op("MOVQ", mem("AX", argRegs), "BX")
		x.move("MOVUPS", mem("BX", spec.Constant*k.Width), x.reg(15))
	}
	if k.Computes() {
		x.loadRegisters()
	}
	x.op("MOVQ", mem("AX", argPasses), "BX")
	x.op("MOVQ", mem("AX", argSteps), "R13")
	x.op("IMUL3Q", imm(k.Advance()), "R13", "R14")
	for array, field := range arrayFields(k.Move) {
		own := pointers[array*k.Streams:][:k.Streams]
		x.op("MOVQ", mem("AX", field), own[0])
		for s := 1; s < k.Streams; s++ {
			x.op("MOVQ", own[s-1], own[s])
			x.op("ADDQ", mem("AX", argStride), own[s])
		}
	}
	x.steps(func() {
		perStream := k.Vectors / k.Streams
		for v := range k.Vectors {
			s, offset := v/perStream, v%perStream*k.Width
			for array := range k.Arrays() {
				if k.Prefetch > 0 && offset%spec.LineBytes == 0 {
					x.op("PREFETCHT0", mem(pointers[array*k.Streams+s], offset+k.Prefetch))
				}
			}
			if k.Computes() || s < k.ReadOnly {
				x.move("MOVAPS", mem(pointers[s], offset), x.reg(14))
			} else {
				x.moveVector(v, func(array int) string { return mem(pointers[array*k.Streams+s], offset) })
			}
			for _, in := range share(k, v) {
				x.instruction(in, k.Accumulators())
			}
		}
		for _, p := range pointers {
			x.op("ADDQ", imm(k.Advance()), p)
		}
	})
	// A pass through L1 takes under 200 cycles, so starting the next must cost no loads.
	for _, p := range pointers {
		x.op("SUBQ", "R14", p)
	}
	x.op("MOVQ", "R13", "CX")
	x.op("DECQ", "BX")
	x.op("JNZ", "step")
	if k.NonTemporal {
		x.op("SFENCE")
	}
	if k.Computes() {
		x.storeAccumulators()
	} else if k.Move == spec.Read {
		x.fold(min(k.Vectors, spec.VectorRegisters))
	}
}

// repString leaves a whole pass to the microcode, which needs the length to choose its fastest way.
func (x x86) repString() {
	x.op("MOVQ", "AX", "DX") // STOSQ stores AX
	x.op("MOVQ", mem("DX", argRegs), "BX")
	x.op("MOVQ", mem("BX", spec.Constant*x.k.Width), "AX")
	x.op("MOVQ", mem("DX", argPasses), "BX")
	instruction, bytes := "STOSQ", 8
	if x.k.Move == spec.Copy {
		instruction, bytes = "MOVSB", 1
	}
	x.loop("pass")
	x.op("MOVQ", mem("DX", argDst), "DI")
	x.op("MOVQ", mem("DX", argSrc), "SI")
	x.op("IMUL3Q", imm(x.k.Advance()/bytes), mem("DX", argSteps), "CX")
	x.op("REP; " + instruction)
	x.op("DECQ", "BX")
	x.op("JNZ", "pass")
}

// moveVector emits the work on vector v, whose address in each array is at(array).
func (x x86) moveVector(v int, at func(array int) string) {
	store, constant, scratch := "MOVAPS", x.reg(15), x.reg(v%8)
	if x.k.NonTemporal {
		store = "MOVNTPS"
	}
	switch x.k.Move {
	case spec.Read:
		x.move("MOVAPS", at(0), x.reg(v%spec.VectorRegisters))
		return
	case spec.Write:
		scratch = constant
	case spec.Copy:
		x.move("MOVAPS", at(1), scratch)
	case spec.Update:
		x.fromMemory("ADDPD", at(0), constant, scratch)
	case spec.Triad:
		x.fromMemory("MULPD", at(2), constant, scratch)
		x.update("ADDPD", at(1), scratch)
	}
	x.move(store, scratch, at(0))
}

// fromMemory emits dst = address op src.
func (x x86) fromMemory(mnemonic, address, src, dst string) {
	if x.avx() {
		x.op("V"+mnemonic, address, src, dst)
		return
	}
	x.op("MOVAPS", address, dst)
	x.op(mnemonic, src, dst)
}

// fold leaves the XOR of the last step's loads as the result. Doing it outside
// the loop keeps the loop to loads alone.
func (x x86) fold(registers int) {
	for v := 1; v < registers; v++ {
		x.update("XORPS", x.reg(v), x.reg(0))
	}
	x.op("MOVQ", mem("AX", argRegs), "BX")
	x.move("MOVUPS", x.reg(0), mem("BX", spec.Result*x.k.Width))
}

// walk keeps the unmasked offset in DX, so the mask is off the dependency chain.
func (x x86) walk() {
	k := x.k
	perLine := spec.LineBytes / k.Width
	x.op("MOVQ", mem("AX", argSrc), "SI")
	x.op("MOVQ", mem("AX", argStride), "R8")
	x.op("MOVQ", mem("AX", argCursor), "DX")
	x.steps(func() {
		for line := range spec.WalkLines {
			next := mem("DX", k.Increment*spec.LineBytes)
			if k.Multiplier > 1 {
				next += fmt.Sprintf("(DX*%d)", k.Multiplier-1)
			}
			x.op("LEAQ", next, "DX")
			x.op("MOVQ", "DX", "DI")
			x.op("ANDQ", "R8", "DI")
			for v := range perLine {
				x.move("MOVAPS", mem("SI", v*k.Width)+"(DI*1)", x.reg(line*perLine+v))
			}
		}
	})
	x.op("MOVQ", "DI", mem("AX", argCursor))
	x.fold(spec.WalkLines * perLine)
}

func (x x86) chase() {
	x.op("MOVQ", mem("AX", argSrc), "SI")
	x.steps(func() {
		for range spec.ChaseLoads {
			x.op("MOVQ", "(SI)", "SI")
		}
	})
	x.op("MOVQ", "SI", mem("AX", argSrc))
}
