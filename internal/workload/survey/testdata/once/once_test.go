package once

import (
	"sync"
	"testing"
)

// add does one floating-point operation for each of n.
//
//go:noinline
func add(n int) (sum float64) {
	for range n {
		sum += 0.1
	}
	return sum
}

func lazy() func() { return sync.OnceFunc(func() { add(200_000) }) }

func BenchmarkLazyInLoop(b *testing.B) {
	initialize := lazy()
	for b.Loop() {
		initialize()
		add(1000)
	}
}

var initialize = lazy()

func BenchmarkLazyAfterReset(b *testing.B) {
	b.ResetTimer()
	for range b.N {
		initialize()
		add(1000)
	}
}

func BenchmarkTimedSetUp(b *testing.B) {
	add(200_000)
	for range b.N {
		add(1000)
	}
}
