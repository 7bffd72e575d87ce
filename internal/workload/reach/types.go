package reach

import (
	"bytes"
	"encoding/binary"
	"go/token"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// A type's descriptor ends with the table of its methods. A method is added far more often than it can
// make a difference to other code, so the table is no part of the type's digest, and is compared by itself.

// methodBytes is the size of an entry, whose signature comes after its name.
const methodBytes, signatureOffset = 16, 4

// withoutMethods returns a type's bytes and relocations as they would be if it had no methods. If it cannot tell, it keeps them.
func (p *program) withoutMethods(s goobject.Symbol) (data []byte, relocations []goobject.Relocation) {
	data, relocations = s.Data(), s.Relocations()
	first := slices.IndexFunc(relocations, func(r goobject.Relocation) bool { return r.Type == p.numbers.Method })
	if first < 0 {
		return bytes.TrimRight(data, "\x00"), relocations
	}
	// The table's header has its length at 4, the number of exported ones at 6, and the distance to it at 8.
	const headerBytes, lengthAt, distanceAt = 16, 4, 8
	table := int(relocations[first].Offset) - signatureOffset
	for header := table - headerBytes; header >= 0 && table <= len(data); header -= 4 {
		length, distance := binary.LittleEndian.Uint16(data[header+lengthAt:]), binary.LittleEndian.Uint32(data[header+distanceAt:])
		if int(distance) == table-header && table+methodBytes*int(length) == len(data) {
			data = slices.Clone(data[:table])
			clear(data[header+lengthAt : header+distanceAt])
			return bytes.TrimRight(data, "\x00"), slices.DeleteFunc(relocations, func(r goobject.Relocation) bool { return int(r.Offset) >= table })
		}
	}
	return data, relocations
}

// asksFor reports whether a type is an interface that has a method: a name with the signature right after it.
func (p *program) asksFor(s *symbol, id methodID) bool {
	if l := p.linksOf(s); !l.isType || !slices.Contains(l.targets, id.signature) {
		return false
	}
	definition := s.definitions[0]
	relocations := definition.Relocations()
	for i := 1; i < len(relocations); i++ {
		r := relocations[i]
		if r.Type == p.numbers.Method || p.resolve(definition, r.Target) != id.signature {
			continue
		}
		if name := p.resolve(definition, relocations[i-1].Target); name != nil && len(name.definitions) > 0 && decodeName(name.definitions[0].Data()) == id.name {
			return true
		}
	}
	return false
}

// ownMethods returns those of a type that the other side's lacks.
func (p *program) ownMethods(s *symbol, other *program) []method {
	if l := p.linksOf(s); l.own == nil && len(l.methods) > 0 {
		theirs := other.linksOf(other.find(s.name)).methods
		l.own = slices.DeleteFunc(slices.Clone(l.methods), func(m method) bool {
			return slices.ContainsFunc(theirs, func(t method) bool { return t.name == m.name && t.signature.title() == m.signature.title() })
		})
	}
	return s.links.own
}

func (s *symbol) title() string {
	if s == nil {
		return ""
	}
	return s.name
}

// typesWithOtherMethods returns those in an interface that have a method on this side
// only, where that can show: to reflection, or to an assertion of an interface that has it.
func (w *walk) typesWithOtherMethods(other *program) (types []*symbol) {
	for _, s := range w.inInterfaces {
		for _, m := range w.ownMethods(s, other) {
			if !w.markOf(s).isReached { // reflection could get to it only through a method that is never called
				break
			}
			asks := func(reached *symbol) bool { return w.asksFor(reached, m.methodID) }
			if w.reflects && token.IsExported(m.name) || w.called[methodID{name: m.name}] || slices.ContainsFunc(w.reached, asks) {
				types = append(types, s)
				break
			}
		}
	}
	return types
}

// decodeName reads a name as types have it: a byte of flags, a length and the text.
func decodeName(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	length, size := binary.Uvarint(data[1:])
	if size <= 0 || length > uint64(len(data[1+size:])) {
		return ""
	}
	return string(data[1+size:][:length])
}
