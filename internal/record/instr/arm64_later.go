package instr

import (
	"encoding/binary"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// zeroBlock is the bytes that DC ZVA clears on every Cortex, Neoverse and Apple core.
const zeroBlock = 64

// laterARM64 classes, by their bits, the instructions that Go emits and arm64asm lacks or gives no bytes.
func laterARM64(code []byte) (c Class, known bool) {
	if len(code) < 4 {
		return c, false
	}
	word := binary.LittleEndian.Uint32(code)
	is := func(mask, value uint32) bool { return word&mask == value }
	size, wide := 1<<(word>>30), word>>30&1
	c.Length = 4
	switch {
	case is(0x3FFFFC00, 0x38BFC000): // LDAPR
		c.Loaded = size
	case is(0x3FA07C00, 0x08A07C00), is(0x3F200C00, 0x38200000): // CAS; SWP, LDADD and their like
		c.Loaded, c.Stored = size, size
	case is(0xBFA07C00, 0x08207C00): // CASP
		c.Loaded, c.Stored = 8<<wide, 8<<wide
	case is(0x9FE0FC00, 0x0E809400), is(0x9FC0F400, 0x0F80E000): // SDOT and UDOT, by vector and by element
		c.count(roofline.Int8, 8<<wide, 2, record.MultiplyAdd)
	case is(0xFFFFFFE0, 0xD50B7420): // DC ZVA
		c.Stored = zeroBlock
	default:
		return Class{}, false
	}
	c.laterFlow(word)
	return c, true
}

// laterFlow fills in the Flow. These encodings all have a result in their lowest five bits, and a source in the next.
func (c *Class) laterFlow(word uint32) {
	field := func(shift int) Register { return Register(word >> shift & 31) }
	op := &c.Flow
	if c.Ops > 0 {
		op.Mnemonic, op.Unit, op.Writes = "DOT", record.FloatMuls, []Register{FirstVector + field(0)}
		op.Reads = []Register{op.Writes[0], FirstVector + field(5), FirstVector + field(16)}
		return
	}
	op.Loads, op.Stores, op.Address.Base = c.Loaded, c.Stored, 1+field(5)
	switch {
	case c.Loaded == 0:
		op.Mnemonic, op.Address.Base = "DC", 1+field(0)
	case c.Stored > 0:
		op.Mnemonic, op.Unit, op.Writes = "LSE", record.Atomics, []Register{1 + field(0)}
		if word&0x3F20FC00 == 0x38200000 {
			op.Mnemonic = "LDADD"
		} else if word&0x3F000000 == 0x08000000 { // CAS gives the old value in the place of the expected one
			op.Writes = []Register{1 + field(16)}
		}
		op.Writes = slices.DeleteFunc(op.Writes, func(r Register) bool { return r == StackPointer }) // there, 31 is the zero register
	default:
		op.Mnemonic, op.Formula, op.Writes = "LDAPR", Sum, []Register{1 + field(0)}
	}
}
