package goobject

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// Symbol is a function or a piece of data in one object, or only a name that the object refers to.
type Symbol struct {
	Object        *Object
	block, number int
}

func (s Symbol) entry() []byte { return s.Object.blocks[s.block][s.number*symbolBytes:][:symbolBytes] }

// Name is as the linker has it. It may be empty.
func (s Symbol) Name() string { return string(s.Object.text(s.entry())) }

// Kind says which section it goes into. See [Numbers].
func (s Symbol) Kind() uint8 { return s.entry()[10] }

// Attributes holds its ABI, kind, flags, size and alignment.
func (s Symbol) Attributes() []byte { return s.entry()[textBytes:] }

// IsDefined is false for a mere name.
func (s Symbol) IsDefined() bool { return s.block != undefinedBlock }

// IsHashed reports whether the linker knows it by its contents, as it does a string.
func (s Symbol) IsHashed() bool { return s.block == shortHashedBlock || s.block == hashedBlock }

// CallsMethodsByReflection tells a function that can call any exported method.
func (s Symbol) CallsMethodsByReflection() bool { return s.entry()[11]&(1<<5) != 0 }

// IsType tells the descriptor of a Go type.
func (s Symbol) IsType() bool { return s.entry()[11]&(1<<6) != 0 }

// IsItab tells the table of methods that a type has for an interface.
func (s Symbol) IsItab() bool { return s.entry()[12]&(1<<1) != 0 }

// part returns the symbol's entries in a block.
func (s Symbol) part(index, block, entryBytes int) []byte {
	if !s.IsDefined() {
		return nil
	}
	o := s.Object
	at := 4 * (o.firstOf(s.block) + s.number)
	return o.blocks[block][entryBytes*word(o.blocks[index], at) : entryBytes*word(o.blocks[index], at+4)]
}

// Data is its bytes, with zeros where the linker will put an address. Zeros at the end may be left out.
func (s Symbol) Data() []byte { return s.part(dataIndex, dataBlock, 1) }

// Relocation is a place in a symbol that refers to another. One of size 0 only tells the linker something.
type Relocation struct {
	Offset int32
	Size   uint8
	Type   uint16 // see [Numbers]
	// IsWeak says that it does not keep its target in the program.
	IsWeak bool
	Addend int64
	Target Reference
}

func referenceAt(entry []byte) Reference {
	return Reference{binary.LittleEndian.Uint32(entry), binary.LittleEndian.Uint32(entry[4:])}
}

// Relocations returns them in the order of their offsets.
func (s Symbol) Relocations() (all []Relocation) {
	const weak = 1 << 15
	for entry := range slices.Chunk(s.part(relocationIndex, relocationsBlock, relocationBytes), relocationBytes) {
		kind := binary.LittleEndian.Uint16(entry[5:])
		all = append(all, Relocation{
			Offset: int32(binary.LittleEndian.Uint32(entry)), Size: entry[4], Type: kind &^ weak, IsWeak: kind&weak != 0,
			Addend: int64(binary.LittleEndian.Uint64(entry[7:])), Target: referenceAt(entry[15:]),
		})
	}
	return all
}

// CollectorData returns what tells the collector where a variable or a function's frame has pointers.
func (s Symbol) CollectorData() (all []Reference) {
	const goType, functionData = 0, 2 // the other kinds say where the source is
	for entry := range slices.Chunk(s.part(auxiliaryIndex, auxiliariesBlock, auxiliaryBytes), auxiliaryBytes) {
		if entry[0] == goType || entry[0] == functionData {
			all = append(all, referenceAt(entry[1:]))
		}
	}
	return all
}

// Prefix returns what stands for a package in the names of its symbols.
func Prefix(importPath string) string {
	var prefix []byte
	lastPart := strings.LastIndexByte(importPath, '/')
	for i, c := range []byte(importPath) {
		if c <= ' ' || c >= 0x7f || c == '%' || c == '"' || c == '.' && i > lastPart {
			prefix = fmt.Appendf(prefix, "%%%02x", c)
		} else {
			prefix = append(prefix, c)
		}
	}
	return string(prefix)
}
