package main

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// x86 emits one kernel. AX holds the Args and CX counts steps.
type x86 struct {
	*listing
	k *spec.Kernel
}

func emitAMD64(out *listing, k *spec.Kernel) {
	x := x86{out, k}
	x.op("MOVQ", "args+0(FP)", "AX")
	switch k.Shape {
	case spec.Stream:
		if k.Means == spec.RepString {
			x.repString()
		} else {
			x.stream()
		}
	case spec.Walk:
		x.walk()
	case spec.Chase:
		x.chase()
	case spec.Core:
		x.core()
	case spec.Arithmetic:
		if k.Body[0].Op == spec.TileMul {
			x.tiles()
		} else {
			x.arithmetic()
		}
	}
	if x.avx() {
		x.op("VZEROUPPER")
	}
	x.op("RET")
}

func (x x86) avx() bool { return x.k.Width > 16 && x.k.Means == spec.Vectors }

// reg names vector register n at the kernel's width.
func (x x86) reg(n int) string {
	return fmt.Sprintf("%c%d", "XYZ"[x.k.Width/32], n)
}

// move emits a load, a store or a register copy.
func (x x86) move(mnemonic, from, to string) {
	if x.avx() {
		mnemonic = "V" + mnemonic
	}
	x.op(mnemonic, from, to)
}

// update emits dst = dst op src.
func (x x86) update(mnemonic, src, dst string) {
	if x.avx() {
		x.op("V"+mnemonic, src, dst, dst)
		return
	}
	x.op(mnemonic, src, dst)
}

// steps wraps body in the loop that runs Args.Steps times.
func (x x86) steps(body func()) {
	x.op("MOVQ", mem("AX", argSteps), "CX")
	x.loop("step")
	body()
	x.op("DECQ", "CX")
	x.op("JNZ", "step")
}

// handEncoded is a register-to-register instruction that Go's assembler lacks
// or encodes in the wrong form.
type handEncoded struct {
	name              string
	opmap, pp, opcode byte
}

// evex emits the 512-bit form of in.
func (x x86) evex(in handEncoded, dst, a, b int) {
	x.bytes(fmt.Sprintf("%s Z%d, Z%d, Z%d", in.name, b, a, dst), 0x62,
		clearBit(dst, 3)<<7|clearBit(b, 4)<<6|clearBit(b, 3)<<5|clearBit(dst, 4)<<4|in.opmap,
		byte(^a&15)<<3|4|in.pp,
		0x40|clearBit(a, 4)<<3,
		in.opcode, modRM(dst, b))
}

// vex emits the 256-bit form of in.
func (x x86) vex(in handEncoded, dst, a, b int) {
	x.bytes(fmt.Sprintf("{vex} %s Y%d, Y%d, Y%d", in.name, b, a, dst), 0xC4,
		clearBit(dst, 3)<<7|0x40|clearBit(b, 3)<<5|in.opmap,
		byte(^a&15)<<3|4|in.pp,
		in.opcode, modRM(dst, b))
}

// clearBit is 1 where that bit of n is 0: both prefixes store register bits inverted.
func clearBit(n, bit int) byte { return byte(^n >> bit & 1) }

func modRM(reg, rm int) byte { return 0xC0 | byte(reg&7)<<3 | byte(rm&7) }

func (x x86) bytes(comment string, code ...byte) {
	separator := "\t"
	for _, b := range code {
		fmt.Fprintf(x, "%sBYTE $0x%02X", separator, b)
		separator = "; "
	}
	fmt.Fprintf(x, " // %s\n", comment)
}
