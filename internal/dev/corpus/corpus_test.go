package corpus

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// pair runs its benchmark once with the cause, and once with it removed.
type pair struct {
	name      string
	benchmark func(b *testing.B, removed bool)
	causes    []record.Cause
}

func newPair(name string, benchmark func(*testing.B, bool), causes ...record.Cause) pair {
	return pair{name, benchmark, causes}
}

func run(b *testing.B, pairs ...pair) {
	for _, p := range pairs {
		var causes []string
		for _, cause := range p.causes {
			causes = append(causes, string(cause))
		}
		name := "cause=" + strings.Join(causes, ",") + "/case=" + p.name
		b.Run(name+"/version=with", func(b *testing.B) { p.benchmark(b, false) })
		b.Run(name+"/version=without", func(b *testing.B) { p.benchmark(b, true) })
	}
}

func BenchmarkKnown(b *testing.B) {
	run(b,
		newPair("grow", grow, record.Allocation),
		newPair("nodes", nodes, record.Allocation),
		newPair("concat", concat, record.Allocation),
		newPair("box", box, record.Allocation),
		newPair("write", write, record.System),
		newPair("clock", clock, record.System),
		newPair("mutex", mutex, record.Contention),
		newPair("channel", channel, record.Contention),
		newPair("filter", filter, record.Branches),
		newPair("dispatch", dispatch, record.Branches),
		newPair("chase", chase, record.MemoryLatency),
		newPair("gather", gather, record.MemoryLatency),
		newPair("stream", stream, record.Bandwidth),
		newPair("field", field, record.Bandwidth),
		newPair("columns", columns, record.Bandwidth),
		newPair("sum", sum, record.Dependency),
		newPair("hash", hashing, record.Dependency),
		newPair("modulo", modulo, record.ExecutionUnit),
		newPair("divide", divide, record.ExecutionUnit),
		newPair("root", root, record.ExecutionUnit),
		newPair("call", call, record.Issue),
		newPair("bounds", bounds, record.Issue),
		newPair("keep", keep, record.Allocation, record.Branches),
		newPair("sieve", sieve, record.Branches, record.ExecutionUnit),
	)
}

// The sizes of data, in items.
const (
	// small fits in L1.
	small = 2 << 10
	// unlearnable is more branches than a predictor can learn by heart.
	unlearnable = 400_000
	// hugeBytes outgrows the caches.
	hugeBytes = 256 << 20
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomOf[T uint8 | uint32 | uint64 | float64](n, below int) []T {
	random, values := newRandom(), make([]T, n)
	for i := range values {
		values[i] = T(random.IntN(below))
	}
	return values
}

// touched returns a slice whose pages are all its own.
func touched(n int) []uint64 {
	const wordsInAPage = 512
	values := make([]uint64, n)
	for i := 0; i < n; i += wordsInAPage {
		values[i] = 1
	}
	return values
}

// scattered visits each number below a power of two once, in no order that a prefetcher follows.
func scattered(i, n uint32) uint32 { return (i*1664525 + 1013904223) & (n - 1) }

// choose returns the version of a function to run.
func choose[F any](removed bool, with, without F) F {
	if removed {
		return without
	}
	return with
}
