package reach

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// digest stands for a symbol's bytes, the names of the symbols that it refers to, and the contents of those that have none.
// It owes nothing to addresses, files or lines.
type digest [sha256.Size]byte

func (p *program) digestOf(s *symbol) *digest {
	if s.isDigesting {
		p.fail(errors.New("some nameless data refers to itself"))
		return &digest{}
	}
	if s.digest == nil {
		s.isDigesting = true
		var all [][]byte
		for _, definition := range s.definitions {
			all = append(all, p.contentsOf(definition))
		}
		// How many packages have a copy makes no difference.
		slices.SortFunc(all, bytes.Compare)
		s.digest, s.isDigesting = new(digest(sha256.Sum256(bytes.Join(slices.CompactFunc(all, bytes.Equal), nil)))), false
	}
	return s.digest
}

func (p *program) contentsOf(s goobject.Symbol) []byte {
	attributes, data, relocations := s.Attributes(), s.Data(), s.Relocations()
	if s.IsType() {
		attributes = nil // its size has its methods in it
		data, relocations = p.withoutMethods(s)
	}
	contents := appendPart(slices.Clone(attributes), data)
	addTarget := func(r goobject.Reference) {
		switch target := p.resolve(s, r); {
		case target == nil:
			contents = appendPart(contents, nil)
		case target.name == "":
			contents = appendPart(contents, p.digestOf(target)[:])
		default:
			contents = appendPart(contents, []byte(target.name))
		}
	}
	for _, r := range relocations {
		if r.Type == p.numbers.UsesType || r.Type == p.numbers.InitOrder { // the order is compared as a whole
			continue
		}
		for _, field := range []int64{int64(r.Offset), int64(r.Size), int64(r.Type), r.Addend} {
			contents = binary.AppendVarint(contents, field)
		}
		addTarget(r.Target)
	}
	for _, r := range s.CollectorData() {
		addTarget(r)
	}
	return contents
}

func appendPart(to, part []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(part))), part...)
}

// differs reports whether the other side lacks a named symbol, or has it with other contents.
func (p *program) differs(s *symbol, other *program) bool {
	if s.name == "" { // it is a part of those that refer to it
		return false
	}
	if s.isChanged == nil {
		theirs := other.find(s.name)
		isShared := len(s.definitions) == len(theirs.definitions) &&
			!s.is(func(d goobject.Symbol) bool { return !slices.Contains(theirs.definitions, d) })
		s.isChanged = new(!isShared && (*p.digestOf(s) != *other.digestOf(theirs) || !p.pairNameless(s, theirs, other)))
	}
	return *s.isChanged
}

// pairNameless takes two symbols with the same digest, and pairs the variables without a name that they point to. It reports
// false if one has another partner already: what is one piece of memory on this side is then two on the other.
func (p *program) pairNameless(mine, theirs *symbol, other *program) bool {
	if len(mine.definitions) != 1 || len(theirs.definitions) != 1 { // only code and constants have copies
		return true
	}
	isPair, partners := true, other.linksOf(theirs).targets
	for i, target := range p.linksOf(mine).targets {
		switch {
		case target.name != "" || target.is(goobject.Symbol.IsHashed) || i >= len(partners):
		case target.partner == nil:
			target.partner = partners[i]
			isPair = p.pairNameless(target, partners[i], other) && isPair
		case target.partner != partners[i]:
			isPair = false
		}
	}
	return isPair
}
