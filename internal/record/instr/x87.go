package instr

import (
	"cmp"
	"regexp"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

var (
	x87Adds    = regexp.MustCompile(`^F(?:I?(?:ADD|SUBR?)P?|[IU]?COMI?P*|TST|RNDINT)$`)
	x87Divides = regexp.MustCompile(`^F(?:I?DIVR?P?|PREM1?)$`)
	// The transcendental functions count as one operation, and as the slowest class that is measured.
	x87Slowest    = regexp.MustCompile(`^F(?:SQRT|SIN|COS|SINCOS|PA?TAN|2XM1|YL2X(?:P1)?)$`)
	x87Multiplies = regexp.MustCompile(`^F(?:I?MULP?|SCALE)$`)
	x87Stores     = regexp.MustCompile(`^F(?:[IBN]?ST|N?SAVE|XSAVE)`)
	x87SetsFlags  = regexp.MustCompile(`^FU?COMIP?$`)
)

// x87 classes an instruction of the old floating-point unit, which C compilers use for long double. Its arithmetic counts
// as scalar float64. The model does not follow its stack of registers, so it sees no chain through them.
func (c *Class) x87(in x86asm.Inst, name string) {
	op := &c.Flow
	op.Mnemonic = name
	switch {
	case x87Adds.MatchString(name):
		op.Unit = record.FloatAdds
	case x87Multiplies.MatchString(name):
		op.Unit = record.FloatMuls
	case x87Divides.MatchString(name):
		op.Unit = record.FloatDivides
	case x87Slowest.MatchString(name):
		op.Unit = record.SquareRoots
	}
	if op.Unit != "" {
		c.count(roofline.Float64, 0, 1, "")
	}
	if x87SetsFlags.MatchString(name) {
		op.Writes = []Register{Flags}
	}
	i := slices.IndexFunc(in.Args[:], func(arg x86asm.Arg) bool { _, is := arg.(x86asm.Mem); return is })
	if i < 0 {
		return
	}
	const extended = 10 // for which x86asm gives no size
	if bytes := cmp.Or(in.MemBytes, extended); x87Stores.MatchString(name) {
		c.Stored = bytes
	} else {
		c.Loaded = bytes
	}
	op.Address, op.Loads, op.Stores = x86Address(in.Args[i].(x86asm.Mem), in.Len), c.Loaded, c.Stored
}
