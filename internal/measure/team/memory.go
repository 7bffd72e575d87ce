package team

import (
	"errors"
	"math"
	"os"
	"unsafe"
)

// Granule is the size to which memory is rounded, and that of a huge page on most hosts.
const Granule = 2 << 20

// Block is memory outside the Go heap where the platform has such, so that it
// neither counts towards the collector's pacing nor outlives Free.
type Block struct {
	Bytes    []byte
	PageSize int
	// Wanders, unless nil, says why the kernel may move the pages of a block that was to stay.
	Wanders error

	mapping []byte
}

// Huge reports whether the host granted huge pages.
func (b *Block) Huge() bool { return b.PageSize > os.Getpagesize() }

// Placement says how a block is to be backed.
type Placement struct {
	SmallPages bool
	// Stay keeps the pages on the node where they are first touched, though a CPU of another node uses them.
	Stay bool
}

// Allocate returns size bytes, a multiple of Granule, that the calling thread
// has filled, which puts them on its NUMA node. The values are distinct float64
// between 1 and 2: zero or equal pages may be shared, and then read too fast.
func Allocate(bytes int64, placement Placement) (*Block, error) {
	b, err := Map(bytes)
	if err != nil {
		return nil, err
	}
	advise(b.Bytes, !placement.SmallPages)
	if placement.Stay {
		b.Wanders = stay(b.Bytes)
	}
	fill(b.Bytes)
	b.PageSize = pageSize(b.Bytes)
	return b, nil
}

// Map returns a block that has its addresses but no memory yet. That is enough to meet the process's limits.
func Map(bytes int64) (*Block, error) {
	alignment := int(min(HugePage(), max(bytes, Granule)))
	if bytes > int64(math.MaxInt-2*alignment) {
		return nil, errors.New("larger than the address space")
	}
	size := int(bytes)
	mapping, err := reserve(size + alignment + Granule)
	if err != nil {
		return nil, err
	}
	skip := alignment - int(uintptr(unsafe.Pointer(&mapping[0]))%uintptr(alignment))
	return &Block{Bytes: mapping[skip : skip+size], mapping: mapping}, nil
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
