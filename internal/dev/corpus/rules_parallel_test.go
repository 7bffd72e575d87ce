package corpus

import (
	"sync"
	"sync/atomic"
	"testing"
)

func neighbours(b *testing.B, padded bool) {
	const wordsInALine = 8
	counts, stride := make([]atomic.Uint64, 1<<12), choose(padded, 1, wordsInALine)
	var started atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		own := int(started.Add(1)-1) * stride % len(counts)
		for state := uint64(1); pb.Next(); state = churn(state) {
			counts[own].Add(state)
		}
	})
}

//go:noinline
func churnLong(state uint64) uint64 {
	for range 500 {
		state = churn(state)
	}
	return state
}

func section(b *testing.B, shortened bool) {
	var lock sync.Mutex
	var total uint64
	b.RunParallel(func(pb *testing.PB) {
		for state := uint64(1); pb.Next(); {
			if shortened {
				state = churnLong(state)
			}
			lock.Lock()
			if !shortened {
				state = churnLong(state)
			}
			total += state
			lock.Unlock()
		}
	})
}
