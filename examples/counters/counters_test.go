package counters

import (
	"sync/atomic"
	"testing"
)

type counter interface {
	hit()
	miss()
}

// count has every other goroutine hit, and the rest miss.
func count(b *testing.B, c counter) {
	var started atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		hits := started.Add(1)%2 == 1
		for pb.Next() {
			if hits {
				c.hit()
			} else {
				c.miss()
			}
		}
	})
}

func BenchmarkStats(b *testing.B) { count(b, new(stats)) }

func BenchmarkPadded(b *testing.B) { count(b, new(paddedStats)) }
