package roofline_test

import (
	"fmt"
	"testing"

	"github.com/ridgeline-go/ridgeline/roofline"
)

func ExampleWork() {
	const n = 1000
	x, y := make([]float64, n), make([]float64, n)
	// In a test file, this is func BenchmarkAxpy(b *testing.B).
	axpy := func(b *testing.B) {
		roofline.Work{DType: roofline.Float64, Ops: 2 * n, Bytes: roofline.Traffic{roofline.L1: 24 * n}}.Report(b)
		for b.Loop() {
			for i := range x {
				y[i] += 3 * x[i]
			}
		}
	}
	fmt.Println(testing.Benchmark(axpy).Extra)
	// Output: map[core-B/op:24000 float64-ops/op:2000]
}
