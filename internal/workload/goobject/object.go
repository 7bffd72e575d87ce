package goobject

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
)

// Object is one object file.
type Object struct {
	data   []byte
	blocks [blockCount][]byte
}

// The blocks of an object, in their order.
const (
	_ = iota
	packagesBlock
	_
	ownBlock // symbols that other packages refer to by number
	shortHashedBlock
	hashedBlock
	byNameBlock // symbols that are referred to by name
	undefinedBlock
	_
	_
	_
	relocationIndex
	auxiliaryIndex
	dataIndex
	relocationsBlock
	auxiliariesBlock
	dataBlock
	_
	blockCount
)

// The sizes of the blocks' entries.
const textBytes, symbolBytes, relocationBytes, auxiliaryBytes = 8, 21, 23, 9

func word(data []byte, offset int) int { return int(binary.LittleEndian.Uint32(data[offset:])) }

// parseObject checks every offset, so that no method can fail.
func parseObject(data []byte) (*Object, error) {
	const offsetsAt = 20
	if !bytes.HasPrefix(data, []byte("\x00go120ld")) {
		return nil, errors.New("its format is not one that is known")
	}
	if len(data) < offsetsAt+4*(blockCount+1) {
		return nil, errCut
	}
	o := &Object{data: data}
	for i := range o.blocks {
		from, to := word(data, offsetsAt+4*i), word(data, offsetsAt+4*i+4)
		if from < 0 || from > to || to > len(data) {
			return nil, errCut
		}
		o.blocks[i] = data[from:to]
	}
	isSound := o.hasTexts(packagesBlock, textBytes) &&
		o.hasIndex(relocationIndex, relocationsBlock, relocationBytes) &&
		o.hasIndex(auxiliaryIndex, auxiliariesBlock, auxiliaryBytes) && o.hasIndex(dataIndex, dataBlock, 1)
	for block := ownBlock; block <= undefinedBlock; block++ {
		isSound = isSound && o.hasTexts(block, symbolBytes)
	}
	if !isSound {
		return nil, errCut
	}
	return o, nil
}

// hasTexts checks a block whose entries each begin with a string.
func (o *Object) hasTexts(block, entryBytes int) bool {
	for entry := range slices.Chunk(o.blocks[block], entryBytes) {
		if len(entry) < entryBytes || uint64(word(entry, 0))+uint64(word(entry, 4)) > uint64(len(o.data)) {
			return false
		}
	}
	return true
}

// hasIndex checks a block that says where each symbol's entries lie in another.
func (o *Object) hasIndex(index, block, entryBytes int) bool {
	defined := o.firstOf(undefinedBlock)
	if len(o.blocks[index]) < 4*(defined+1) {
		return false
	}
	previous := 0
	for i := range defined + 1 {
		next := word(o.blocks[index], 4*i)
		if next < previous {
			return false
		}
		previous = next
	}
	return previous <= len(o.blocks[block])/entryBytes
}

func (o *Object) text(entry []byte) []byte { return o.data[word(entry, 4):][:word(entry, 0)] }

func (o *Object) count(block int) int { return len(o.blocks[block]) / symbolBytes }

// firstOf returns the number of a block's first symbol, among all.
func (o *Object) firstOf(block int) (first int) {
	for earlier := ownBlock; earlier < block; earlier++ {
		first += o.count(earlier)
	}
	return first
}

// Named yields the symbols that it defines, but for those that are known only by their contents.
func (o *Object) Named() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		for _, block := range []int{ownBlock, byNameBlock} {
			for i := range o.count(block) {
				if !yield(Symbol{o, block, i}) {
					return
				}
			}
		}
	}
}

// Reference is how one symbol names another. The zero value names none.
type Reference struct{ space, number uint32 }

// The spaces that are no imported package's.
const (
	byNameSpace = 1<<31 - 1 - iota
	shortHashedSpace
	hashedSpace
	builtinSpace
	ownSpace
)

// Builtin returns the number of one of the runtime's symbols that the compiler knows, such as runtime.newobject.
func (r Reference) Builtin() (number int, is bool) { return int(r.number), r.space == builtinSpace }

// Resolve returns the symbol for a reference of this object's that is not zero or a builtin.
// compiled gives the compiler's object of an imported package by its [Prefix], or nil.
func (o *Object) Resolve(r Reference, compiled func(prefix string) *Object) (Symbol, error) {
	s := Symbol{o, ownBlock, int(r.number)}
	switch r.space {
	case ownSpace:
	case shortHashedSpace:
		s.block = shortHashedBlock
	case hashedSpace:
		s.block = hashedBlock
	case byNameSpace:
		if s.block = byNameBlock; s.number >= o.count(byNameBlock) {
			s.block, s.number = undefinedBlock, s.number-o.count(byNameBlock)
		}
	default:
		if int(r.space) >= len(o.blocks[packagesBlock])/textBytes || int(r.space) < 0 {
			return s, errCut
		}
		prefix := string(o.text(o.blocks[packagesBlock][int(r.space)*textBytes:]))
		if s.Object = compiled(prefix); s.Object == nil {
			return s, errors.New("it refers to " + prefix + ", which is not at hand")
		}
	}
	if s.number < 0 || s.number >= s.Object.count(s.block) {
		return s, errCut
	}
	return s, nil
}
