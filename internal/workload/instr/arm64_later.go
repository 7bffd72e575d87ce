package instr

import (
	"encoding/binary"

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
	return c, true
}
