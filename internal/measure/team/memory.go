package team

import (
	"errors"
	"math"
	"os"
	"unsafe"
)

// HugePage is the size to which memory is rounded and aligned.
const HugePage = 2 << 20

// Block is memory outside the Go heap where the platform has such, so that it
// neither counts towards the collector's pacing nor outlives Free.
type Block struct {
	Bytes    []byte
	PageSize int

	mapping []byte
}

// Huge reports whether the host granted huge pages.
func (b *Block) Huge() bool { return b.PageSize > os.Getpagesize() }

// Allocate returns size bytes, a multiple of HugePage, that the calling thread
// has filled, which puts them on its NUMA node. The values are distinct float64
// between 1 and 2: zero or equal pages may be shared, and then read too fast.
// It asks for huge pages, or else for small ones.
func Allocate(bytes int64, huge bool) (*Block, error) {
	if bytes > math.MaxInt-2*HugePage {
		return nil, errors.New("larger than the address space")
	}
	size := int(bytes)
	mapping, err := reserve(size + 2*HugePage)
	if err != nil {
		return nil, err
	}
	skip := HugePage - int(uintptr(unsafe.Pointer(&mapping[0]))%HugePage)
	b := &Block{Bytes: mapping[skip : skip+size], mapping: mapping}
	advise(b.Bytes, huge)
	fill(b.Bytes)
	b.PageSize = pageSize(b.Bytes)
	return b, nil
}

// Refill writes data over the first bytes of the block again, after a kernel has zeroed them.
func (b *Block) Refill(bytes int64) {
	// An odd number of words, so that neighbouring pages differ.
	const patternBytes = 64<<10 - 8
	own := b.Bytes[:bytes]
	pattern := own[:min(len(own), patternBytes)]
	fill(pattern)
	for rest := own[len(pattern):]; len(rest) > 0; {
		rest = rest[copy(rest, pattern):]
	}
}

func fill(b []byte) {
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&b[0])), len(b)/8)
	const one, mantissa, scramble = 0x3FF << 52, 1<<52 - 1, 0x9E3779B97F4A7C15
	for i := range words {
		words[i] = one | uint64(i)*scramble&mantissa
	}
}

// Node returns the NUMA node that holds the block, or -1 if that is unknown or not one.
func (b *Block) Node() int { return nodeOf(b.Bytes) }

// Free returns the memory to the system.
func (b *Block) Free() { release(b.mapping) }
