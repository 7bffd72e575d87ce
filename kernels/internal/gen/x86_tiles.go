package main

import (
	"encoding/binary"
	"fmt"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// tiles configures AMX on entry and releases it before returning. No tile state
// then outlives the call, in which the scheduler cannot move the goroutine; the
// operating system saves that state across a signal.
func (x x86) tiles() {
	const none, f3, f2 = 0, 2, 3 // opcode prefixes
	k, n := x.k, x.k.Accumulators()
	amx := func(comment string, prefix byte, third int, code ...byte) {
		x.bytes(comment, append([]byte{0xC4, 0xE2, byte(^third&15)<<3 | prefix}, code...)...)
	}
	offset := func(image int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(image*k.Width)) }
	// The operand is offset(BX)(DX*1), where DX is the distance between rows.
	rows := func(mnemonic string, prefix byte, tile, image int) {
		amx(fmt.Sprintf("%s TMM%d, image %d", mnemonic, tile, image), prefix, 0,
			append([]byte{0x4B, 0x84 | byte(tile)<<3, 0x13}, offset(image)...)...)
	}
	x.op("MOVQ", mem("AX", argRegs), "BX")
	x.op("MOVQ", imm(spec.TileRowBytes), "DX")
	amx("LDTILECFG", none, 0, append([]byte{0x49, 0x83}, offset(spec.Ones)...)...)
	eachImage(k, func(image, tile int) { rows("TILELOADD", f2, tile, image) })
	x.steps(func() {
		for _, in := range k.Body {
			mnemonic, prefix, opcode := "TDPBSSD", byte(f2), byte(0x5E)
			if k.Elem == spec.BFloat16 {
				mnemonic, prefix, opcode = "TDPBF16PS", f3, 0x5C
			}
			amx(fmt.Sprintf("%s TMM%d, TMM%d, TMM%d", mnemonic, n+1, n, in.Acc), prefix, n+1, opcode, modRM(in.Acc, n))
		}
	})
	x.op("MOVQ", mem("AX", argDst), "BX")
	for tile := range n {
		rows("TILESTORED", f3, tile, tile)
	}
	amx("TILERELEASE", none, 0, 0x49, 0xC0)
}
