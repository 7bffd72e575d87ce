// Package kinds has a benchmark of each kind that the runner must take.
package kinds

import (
	"os"
	"testing"
	"time"
)

var (
	sink  int
	kept  []byte
	ready bool
)

func TestMain(m *testing.M) {
	ready = true
	os.Exit(m.Run())
}

func work(steps int) {
	for i := range steps {
		sink = sink*3 + i
	}
}

func BenchmarkLoop(b *testing.B) {
	if !ready {
		b.Fatal("TestMain has not run")
	}
	for b.Loop() {
		work(100)
	}
}

func BenchmarkN(b *testing.B) {
	b.SetBytes(100)
	for range b.N {
		work(100)
	}
	b.ReportMetric(7, "own/op")
	b.ReportMetric(float64(os.Getpid()), "pid")
}

func BenchmarkSub(b *testing.B) {
	b.Run("a", BenchmarkLoop)
	b.Run("b-7", BenchmarkN)
}

func BenchmarkStops(b *testing.B) {
	for range b.N {
		b.StopTimer()
		work(50_000)
		b.StartTimer()
		work(50_000)
	}
}

func BenchmarkAllocates(b *testing.B) {
	for b.Loop() {
		kept = make([]byte, 1024)
	}
}

func BenchmarkSlowSetUpLoop(b *testing.B) {
	time.Sleep(50 * time.Millisecond)
	BenchmarkLoop(b)
}

func BenchmarkSlowSetUpN(b *testing.B) {
	time.Sleep(30 * time.Millisecond)
	b.ResetTimer()
	BenchmarkN(b)
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			_ = time.Now()
		}
	})
}

func BenchmarkSleeps(b *testing.B) {
	for b.Loop() {
		time.Sleep(time.Millisecond)
	}
}

func BenchmarkLong(b *testing.B) {
	for b.Loop() {
		time.Sleep(10 * time.Millisecond)
	}
}

func BenchmarkOwnTime(b *testing.B) { b.ReportMetric(5, "ns/op") }

var calls int

func BenchmarkFewCalls(b *testing.B) {
	if calls++; calls > 12 {
		b.Fatal("called too often")
	}
	BenchmarkN(b)
}
