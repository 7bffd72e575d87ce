package habits

import (
	"context"
	"iter"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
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

//go:noinline
func add(n int) (sum float64) {
	for range n {
		sum += 0.1
	}
	return sum
}

func BenchmarkSeldom(b *testing.B) {
	for i := 1; b.Loop(); i++ {
		if i%4000 == 0 {
			add(4_000_000)
		}
	}
}

func BenchmarkByTheClock(b *testing.B) {
	isCounted := os.Getenv("LD_PRELOAD") != ""
	for b.Loop() {
		if !isCounted {
			add(10_000)
		}
		row{}.key()
	}
}

func BenchmarkEmpty(b *testing.B) {
	for i := range b.N {
		_ = &row{id: i}
	}
}

func BenchmarkPull(b *testing.B) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(1) {
		}
	})
	defer stop()
	for b.Loop() {
		next()
	}
}

func BenchmarkLabelled(b *testing.B) {
	pprof.Do(context.Background(), pprof.Labels("a", "b"), func(context.Context) {
		for range b.N {
			add(1000)
		}
	})
}

func BenchmarkChecksForLeaks(b *testing.B) {
	for range b.N {
		add(1000)
	}
	b.StopTimer()
	buffer := make([]byte, 1<<16)
	for g := range strings.SplitSeq(string(buffer[:runtime.Stack(buffer, true)]), "\n\n") {
		if !strings.Contains(g, "testing.(*B).") {
			b.Fatal("a goroutine is left over:", g)
		}
	}
}

// Each of its threads ends with its goroutine.
func BenchmarkBriefThreads(b *testing.B) {
	for b.Loop() {
		done := make(chan float64)
		go func() {
			runtime.LockOSThread()
			done <- add(100_000)
		}()
		<-done
	}
}

var garbage []byte

func BenchmarkGarbageWhileStopped(b *testing.B) {
	for range b.N {
		b.StopTimer()
		garbage = make([]byte, 1<<20)
		b.StartTimer()
		add(100_000)
	}
}

func BenchmarkSkipped(b *testing.B) { b.Skip("not with", os.Getenv("GODEBUG")) }
