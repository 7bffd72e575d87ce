package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

const (
	armPasses, armStride = 3, 4
	armFirstPointer      = 5
	armConstant, armSink = 31, 28 // vector registers; the sink takes a pair
)

func (a arm) stream() {
	k := a.k
	pointer := func(array, stream int) int { return armFirstPointer + array*k.Streams + stream }
	if k.Computes() {
		a.loadRegisters()
	} else if k.Move != spec.Read && k.Move != spec.Copy {
		a.arg(argRegs, armScratch)
		a.move(load, armConstant-1, armScratch, spec.Constant)
		a.move(load, armConstant, armScratch, spec.Constant)
	}
	a.arg(argPasses, armPasses)
	a.arg(argStride, armStride)
	a.WriteString("pass:\n")
	for array, field := range arrayFields(k.Move) {
		a.arg(field, pointer(array, 0))
		for s := 1; s < k.Streams; s++ {
			a.op("ADD", r(armStride), r(pointer(array, s-1)), r(pointer(array, s)))
		}
	}
	perStream := k.Vectors / k.Streams
	a.steps(func() {
		for v := 0; v < k.Vectors; v += 2 {
			s, index := v/perStream, v%perStream
			for array := 0; k.Prefetch > 0 && index*k.Width%spec.LineBytes == 0 && array < k.Arrays(); array++ {
				a.op("PRFM", mem(r(pointer(array, s)), index*k.Width+k.Prefetch), "PLDL1KEEP")
			}
			if k.Computes() || s < k.ReadOnly {
				a.movePair(load, armSink, pointer(0, s), index)
			} else {
				a.moveVectors(v, index, func(array int) int { return pointer(array, s) })
			}
			for _, in := range slices.Concat(share(k, v), share(k, v+1)) {
				a.instruction(in)
			}
		}
		for p := armFirstPointer; p < pointer(k.Arrays(), 0); p++ {
			if k.Scalable {
				a.word(0x04205000|int64(p<<16|perStream<<5|p), "addvl x%d, x%[1]d, #%d", p, perStream)
			} else {
				a.op("ADD", imm(k.Advance()), r(p))
			}
		}
	})
	a.op("SUBS", "$1", r(armPasses), r(armPasses))
	a.op("BNE", "pass")
	if k.Computes() {
		a.storeAccumulators()
	} else if k.Move == spec.Read {
		a.fold(k.Vectors)
	}
}

func (a arm) zeroLines() {
	a.arg(argPasses, armPasses)
	a.WriteString("pass:\n")
	a.arg(argDst, armFirstPointer)
	a.steps(func() {
		for range a.k.Vectors {
			a.word(0xD50B7420|armFirstPointer, "dc zva, x%d", armFirstPointer)
			a.op("ADD", imm(spec.LineBytes), r(armFirstPointer))
		}
	})
	a.op("SUBS", "$1", r(armPasses), r(armPasses))
	a.op("BNE", "pass")
}

// moveVectors emits the work on vectors v and v+1.
func (a arm) moveVectors(v, index int, base func(array int) int) {
	const second = 16 // triad's other source goes from here up
	pair := func(each func(v int)) { each(v); each(v + 1) }
	switch a.k.Move {
	case spec.Read:
		a.movePair(load, v, base(0), index)
		return
	case spec.Write:
		// A pair is two neighbouring registers, so the constant is in both.
		v = armConstant - 1
	case spec.Copy:
		a.movePair(load, v, base(1), index)
	case spec.Update:
		a.movePair(load, v, base(0), index)
		pair(func(v int) { a.three("fadd", spec.Float64, v, v, armConstant) })
	case spec.Triad:
		a.movePair(load, v, base(1), index)
		a.movePair(load, second+v%8, base(2), index)
		pair(func(v int) { a.three("fmla", spec.Float64, v, second+v%8, armConstant) })
	}
	a.movePair(store, v, base(0), index)
}

// fold leaves the XOR of the last step's loads as the result.
func (a arm) fold(registers int) {
	for v := 1; v < registers; v++ {
		a.xor(0, v)
	}
	a.arg(argRegs, armScratch)
	a.move(store, 0, armScratch, spec.Result)
}

// walk keeps the unmasked offset in R5, so the mask is off the dependency chain.
func (a arm) walk() {
	const address, perLine = 7, 4
	a.arg(argSrc, 3)
	a.arg(argStride, 4)
	a.arg(argCursor, 5)
	a.op("MOVD", imm(a.k.Increment*spec.LineBytes), "R8")
	a.steps(func() {
		for line := range spec.WalkLines {
			if a.k.Multiplier > 1 {
				a.op("ADD", fmt.Sprintf("R5<<%d", bits.TrailingZeros(uint(a.k.Multiplier-1))), "R5", "R5")
			}
			a.op("ADD", "R8", "R5")
			a.op("AND", "R4", "R5", "R6")
			a.op("ADD", "R3", "R6", r(address))
			a.movePair(load, line*perLine, address, 0)
			a.movePair(load, line*perLine+2, address, 2)
		}
	})
	a.op("MOVD", "R6", mem("R0", argCursor))
	a.fold(spec.WalkLines * perLine)
}

func (a arm) chase() {
	a.arg(argSrc, 3)
	a.steps(func() {
		for range spec.ChaseLoads {
			a.op("MOVD", "(R3)", "R3")
		}
	})
	a.op("MOVD", "R3", mem("R0", argSrc))
}
