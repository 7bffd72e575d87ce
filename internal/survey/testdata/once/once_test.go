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

// slowly takes long enough for the instrumentation to be switched off.
func slowly() {
	var sums [8]uint64
	for i := range uint64(15_000_000) {
		sums[i%8] += i
	}
	sink = sums
}

var sink [8]uint64

func BenchmarkSlowSetUp(b *testing.B) {
	slowly()
	b.ResetTimer()
	for range b.N {
		add(1000)
	}
}

func BenchmarkSlowSetUpInLoop(b *testing.B) {
	slowly()
	for b.Loop() {
		add(1000)
	}
}

func BenchmarkSlowSetUpWhileStopped(b *testing.B) {
	b.StopTimer()
	slowly()
	b.StartTimer()
	for range b.N {
		add(1000)
	}
}
