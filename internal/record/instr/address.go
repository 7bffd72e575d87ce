package instr

import "encoding/binary"

// AddressTaken returns the fixed address that some code, which lies at place, begins by putting into a register.
func AddressTaken(arch string, code []byte, place uint64) (address uint64, found bool) {
	if arch == "arm64" {
		return armAddressTaken(code, place)
	}
	class, _ := Decode(arch, code)
	a := class.Flow.Address
	return place + uint64(a.Offset), class.Flow.Formula == AddressOf && a.Base == 0 && a.Index == 0
}

// armAddressTaken reads an ADRP, which gives the page, and the ADD after it.
func armAddressTaken(code []byte, place uint64) (address uint64, found bool) {
	if len(code) < 8 {
		return 0, false
	}
	adrp, add := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
	pages := int64(int32(adrp<<8)>>13)<<2 | int64(adrp>>29&3)
	found = adrp&0x9F000000 == 0x90000000 && add&0xFFC00000 == 0x91000000 && add>>5&31 == adrp&31
	return place&^0xFFF + uint64(pages<<12) + uint64(add>>10&0xFFF), found
}
