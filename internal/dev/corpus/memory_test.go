package corpus

import "testing"

// line fills a cache line.
type line struct {
	next  uint32
	value uint64
	_     [48]byte
}

const hugeLines = hugeBytes / 64

//go:noinline
func follow(lines []line, at uint32, steps int) (uint32, uint64) {
	var total uint64
	for range steps {
		total += lines[at].value
		at = lines[at].next
	}
	return at, total
}

func chase(b *testing.B, removed bool) {
	lines := make([]line, hugeLines)
	for i := range uint32(hugeLines) {
		lines[i].next = choose(removed, scattered(i, hugeLines), (i+1)%hugeLines)
	}
	var at uint32
	for b.Loop() {
		at, _ = follow(lines, at, 20_000)
	}
}

//go:noinline
func lookUp(table []uint64, at, step uint32, n int) (next uint32, total uint64) {
	for range n {
		at = (at*step + 1) & uint32(len(table)-1)
		total += table[at]
	}
	return at, total
}

func gather(b *testing.B, removed bool) {
	table, at := touched(hugeBytes/8), uint32(0)
	for b.Loop() {
		at, _ = lookUp(table, at, choose[uint32](removed, 1664525, 1), 100_000)
	}
}

//go:noinline
func total(values []uint64) uint64 {
	var a, b uint64
	for ; len(values) >= 8; values = values[8:] {
		a += values[0] + values[1] + values[2] + values[3]
		b += values[4] + values[5] + values[6] + values[7]
	}
	return a + b
}

func stream(b *testing.B, removed bool) {
	values := touched(hugeBytes / 8)
	for b.Loop() {
		for start := 0; start < len(values); start += small {
			total(values[choose(removed, start, 0):][:small])
		}
	}
}

//go:noinline
func totalEvery(values []uint64, stride int) (total uint64) {
	for i := 0; i < len(values); i += stride {
		total += values[i]
	}
	return total
}

// field reads one word of each record, or the same words from a slice of their own.
func field(b *testing.B, removed bool) {
	stride := choose(removed, 8, 1)
	values := touched(hugeLines * stride)
	for b.Loop() {
		totalEvery(values, stride)
	}
}

//go:noinline
func totalOfGrid(grid []uint64, n, outer, inner int) (total uint64) {
	for i := range n {
		for j := range n {
			total += grid[i*outer+j*inner]
		}
	}
	return total
}

func columns(b *testing.B, removed bool) {
	const n = 2000
	grid := touched(n * n)
	for b.Loop() {
		totalOfGrid(grid, n, choose(removed, 1, n), choose(removed, n, 1))
	}
}
