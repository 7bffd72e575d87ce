package kernels

import (
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// linkCycle joins the lines into one random cycle, in place. The seed is fixed so that runs compare.
//
// With a window, the cycle visits the even lines of each window in turn, and
// then the odd ones. A line that a prefetcher fetches beside another is then of
// no more use than in a cycle over the whole set.
func linkCycle(m Memory, window int) {
	lines := m.Size / m.Line
	node := func(i int) *uintptr { return (*uintptr)(unsafe.Pointer(&m.Bytes[i*m.Line])) }
	random := rand.New(rand.NewPCG(uint64(lines), 1))
	perWindow, sweeps := lines, 1
	if window > 0 {
		perWindow, sweeps = max(2, window/m.Line), 2
	}
	previous := node(0)
	for sweep := range sweeps {
		for start := 0; start+sweep < lines; start += perWindow {
			first, count := start+sweep, (min(perWindow, lines-start)-sweep+sweeps-1)/sweeps
			link(m.Bytes[first*m.Line:], sweeps*m.Line, count, random.Uint64())
			// Swapping two nodes' links joins their cycles.
			*previous, *node(first) = *node(first), *previous
			previous = node(first)
		}
	}
}

// link joins count nodes, stride bytes apart, into one cycle. It scrambles the numbers up
// to the next power of two, and visits in that order those that are nodes. Unlike a
// shuffle it only writes, and nothing waits for a cache miss.
func link(nodes []byte, stride, count int, key uint64) {
	node := func(i uint64) *uintptr { return (*uintptr)(unsafe.Pointer(&nodes[int(i)*stride])) }
	width := bits.Len(uint(count - 1))
	var first uintptr
	previous := &first
	var batch [256]uint64
	for next := uint64(0); next>>width == 0; {
		n := 0
		for ; n < len(batch) && next>>width == 0; next++ {
			batch[n] = scramble(next+key, width)
			n += int((batch[n] - uint64(count)) >> 63) // a branch would often be mispredicted
		}
		for _, i := range batch[:n] {
			*previous, previous = uintptr(unsafe.Pointer(node(i))), node(i)
		}
	}
	*previous = first
}

// scramble is a bijection on the numbers of that many bits.
func scramble(x uint64, width int) uint64 {
	mask, shift := uint64(1)<<width-1, width/2+1
	x = x * 0x9E3779B97F4A7C15 & mask
	x = (x ^ x>>shift) * 0xBF58476D1CE4E5B9 & mask
	x = (x ^ x>>shift) * 0x94D049BB133111EB & mask
	return x ^ x>>shift
}
