package main

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// arm emits one kernel. R0 holds the Args, R1 counts steps and R2 is scratch.
// Go's assembler lacks so many vector instructions that all are encoded here,
// each with its standard spelling beside it for a test to assemble.
type arm struct {
	*listing
	k *spec.Kernel
}

const armScratch = 2

func emitARM64(out *listing, k *spec.Kernel) {
	a := arm{out, k}
	a.op("MOVD", "args+0(FP)", "R0")
	if k.Scalable {
		a.word(0x2518E3E0, "ptrue p0.b")
	}
	switch k.Shape {
	case spec.Stream:
		if k.Means == spec.ZeroLine {
			a.zeroLines()
		} else {
			a.stream()
		}
	case spec.Walk:
		a.walk()
	case spec.Chase:
		a.chase()
	case spec.Core:
		a.core()
	case spec.Arithmetic:
		a.arithmetic()
	}
	a.op("RET")
}

func r(n int) string { return fmt.Sprint("R", n) }

func (a arm) word(code int64, format string, args ...any) {
	fmt.Fprintf(a, "\tWORD $0x%08X // %s\n", code, fmt.Sprintf(format, args...))
}

func (a arm) arg(field, register int) { a.op("MOVD", mem("R0", field), r(register)) }

// steps wraps body in the loop that runs Args.Steps times.
func (a arm) steps(body func()) {
	a.arg(argSteps, 1)
	a.loop("step")
	body()
	a.op("SUBS", "$1", "R1", "R1")
	a.op("BNE", "step")
}

// transfer says which way a register moves.
type transfer int

const (
	store transfer = iota
	load
)

// move transfers register v at index times its own size from base.
func (a arm) move(t transfer, v, base, index int) {
	name, operands := []string{"str", "ldr"}[t], int64(base<<5|v)
	if a.k.Scalable {
		a.word([]int64{0xE5804000, 0x85804000}[t]|int64(index>>3<<16|index&7<<10)|operands,
			"%s z%d, [x%d, #%d, mul vl]", name, v, base, index)
		return
	}
	opcode := map[int]int64{4: 0xBD000000, 8: 0xFD000000, 16: 0x3D800000}[a.k.Width]
	a.word(opcode|int64(t)<<22|int64(index)<<10|operands, "%s %c%d, [x%d, #%d]", name,
		"sd q"[a.k.Width/8+a.k.Width/16], v, base, index*a.k.Width)
}

// movePair transfers registers v and v+1. NEON needs one instruction for both,
// and has only that form of a non-temporal store.
func (a arm) movePair(t transfer, v, base, index int) {
	bypass := a.k.NonTemporal && t == store
	switch {
	case a.k.Scalable && bypass:
		for i := range 2 {
			a.word(0xE590E000|int64((index+i)<<16|base<<5|(v+i)),
				"stnt1d {z%d.d}, p0, [x%d, #%d, mul vl]", v+i, base, index+i)
		}
	case a.k.Scalable:
		a.move(t, v, base, index)
		a.move(t, v+1, base, index+1)
	default:
		name, opcode := []string{"stp", "ldp"}[t], 0xAD000000|int64(t)<<22
		if bypass {
			name, opcode = "stnp", 0xAC000000
		}
		a.word(opcode|int64(index<<15|(v+1)<<10|base<<5|v), "%s q%d, q%d, [x%d, #%d]",
			name, v, v+1, base, index*a.k.Width)
	}
}

// encoding is a three-register instruction: for NEON, for SVE, and on scalars.
type encoding struct {
	neon, sve, scalar int64
	// The lane letters of the result and of the inputs.
	result, inputs string
	predicated     bool // under SVE
}

func armEncoding(mnemonic string, elem spec.Elem) encoding {
	return map[string]encoding{
		"fadd float64":    {0x4E60D400, 0x65C00000, 0x1E602800, "d", "d", false},
		"fadd float32":    {0x4E20D400, 0x65800000, 0x1E202800, "s", "s", false},
		"fmul float64":    {0x6E60DC00, 0x65C00800, 0x1E600800, "d", "d", false},
		"fmul float32":    {0x6E20DC00, 0x65800800, 0x1E200800, "s", "s", false},
		"fdiv float64":    {0, 0, 0x1E601800, "d", "d", false},
		"add int32":       {0x4EA08400, 0, 0, "s", "s", false},
		"fmla float64":    {0x4E60CC00, 0x65E00000, 0, "d", "d", true},
		"fmla float32":    {0x4E20CC00, 0x65A00000, 0, "s", "s", true},
		"fmla float16":    {0x4E400C00, 0x65600000, 0, "h", "h", true},
		"mla int32":       {0x4EA09400, 0x04804000, 0, "s", "s", true},
		"sdot int8":       {0x4E809400, 0x44800000, 0, "s", "b", false},
		"smmla int8":      {0x4E80A400, 0x45009800, 0, "s", "b", false},
		"bfdot bfloat16":  {0x6E40FC00, 0x64608000, 0, "s", "h", false},
		"bfmmla bfloat16": {0x6E40EC00, 0x6460E400, 0, "s", "h", false},
		"eor int8":        {0x6E201C00, 0, 0, "b", "b", false},
		"eor int64":       {0, 0x04A03000, 0, "d", "d", false},
	}[mnemonic+" "+string(elem)]
}

// three emits d = n op m, or for a multiply-add d += n op m.
func (a arm) three(mnemonic string, elem spec.Elem, d, n, m int) {
	e, registers := armEncoding(mnemonic, elem), int64(m<<16|n<<5|d)
	switch lanes := map[string]string{"b": "16b", "h": "8h", "s": "4s", "d": "2d"}; {
	case a.k.Scalable:
		predicate := map[bool]string{true: "p0/m, "}[e.predicated]
		a.word(e.sve|registers, "%s z%d.%s, %sz%d.%s, z%d.%[6]s", mnemonic, d, e.result, predicate, n, e.inputs, m)
	case a.k.Width < 16:
		a.word(e.scalar|registers, "%s %s%d, %[2]s%[4]d, %[2]s%[5]d", mnemonic, e.result, d, n, m)
	default:
		a.word(e.neon|registers, "%s v%d.%s, v%d.%s, v%d.%[5]s", mnemonic, d, lanes[e.result], n, lanes[e.inputs], m)
	}
}

func (a arm) xor(d, m int) {
	a.three("eor", map[bool]spec.Elem{true: spec.Int64, false: spec.Int8}[a.k.Scalable], d, d, m)
}
