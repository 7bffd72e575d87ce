package habits

import (
	"slices"
	"testing"
)

type row struct {
	id   int
	rest [63]int
}

//go:noinline
func (r row) key() int { return r.id }

func BenchmarkCopies(b *testing.B) {
	rows, sum := make([]row, 50), 0
	for b.Loop() {
		for i := range rows {
			sum += rows[i].key()
		}
	}
}

func BenchmarkSeldom(b *testing.B) {
	const size, each = 200_000, 20_000
	batch, value, iterations := make([]uint32, size), uint32(1), 0
	for b.Loop() {
		for i := range each {
			value = value*1664525 + 1013904223
			batch[(iterations*each+i)%size] = value
		}
		if iterations++; iterations%500 == 0 {
			slices.Sort(batch)
		}
	}
}
