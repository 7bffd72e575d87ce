package shares

import (
	"sync"
	"sync/atomic"
	"testing"
)

type stats struct {
	mu           sync.Mutex
	hits, misses atomic.Int64
}

var total struct{ before, count atomic.Int64 }

func BenchmarkAll(b *testing.B) {
	s := new(stats)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			s.hits.Add(1)
			s.misses.Add(1)
			total.count.Add(1)
			s.wait()
		}
	})
}

//go:noinline
func (s *stats) wait() {
	s.mu.Lock()
	defer s.mu.Unlock()
}
