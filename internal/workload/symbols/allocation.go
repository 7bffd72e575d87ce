package symbols

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// Allocation returns the function of Go's runtime that is called at a site, and the type that it is given. Either may be "".
func (t *Table) Allocation(within Site, arch string) (called, typeName string) {
	_, entry := t.Function(within)
	for at := (Site{within.Object, entry}); entry != 0 && at.Address <= within.Address; {
		code := t.Code(at)
		class, err := instr.Decode(arch, code)
		if err != nil {
			break
		}
		if address, found := instr.AddressTaken(arch, code, at.Address); found {
			if name := t.object(at.Object).typeAt(address); name != "" {
				typeName = name
			}
		}
		next := at.Plus(int64(class.Length))
		if class.Calls && next.Address > within.Address {
			if called, _ = t.Function(at.Plus(class.Offset)); strings.HasPrefix(called, "runtime.") {
				return called, typeName
			}
		}
		// No register outlives a call, and the compiler takes a type's address in the block that needs it.
		if class.Flow.Control != instr.Straight {
			typeName = ""
		}
		at = next
	}
	return "", ""
}

// goTypes is the part of a Go program that describes its types.
type goTypes struct {
	address uint64
	data    []byte
}

// typeAt returns "" for an address that has no abi.Type. That layout has stood since Go 1.17.
func (o *object) typeAt(address uint64) string {
	const (
		flagsAt, alignAt, kindAt, nameAt, size = 20, 21, 23, 40, 48
		extraStar, kindMask, lastKind          = 2, 31, 26
	)
	data, offset := o.types.data, address-o.types.address
	if offset%8 != 0 || offset >= uint64(len(data)) || uint64(len(data))-offset < size {
		return ""
	}
	described := data[offset:]
	name, kind := uint64(binary.LittleEndian.Uint32(described[nameAt:]))+1, described[kindAt]&kindMask
	if name >= uint64(len(data)) || kind == 0 || kind > lastKind || !slices.Contains([]byte{1, 2, 4, 8}, described[alignAt]) {
		return ""
	}
	length, width := binary.Uvarint(data[name:])
	if width <= 0 || length == 0 || length > uint64(len(data[name:])-width) {
		return ""
	}
	text := string(data[name:][width:][:length])
	if described[flagsAt]&extraStar != 0 {
		return text[1:]
	}
	return text
}
