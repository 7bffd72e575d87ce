package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkClock/policy=… is the core clock in GHz, from a chain of one-cycle adds.
func BenchmarkClock(b *testing.B) { runFamily(b, record.Clock) }

// BenchmarkCompute/dtype=…/policy=… is the peak of vector multiply-adds, in GOP/s.
func BenchmarkCompute(b *testing.B) { runFamily(b, record.Compute) }

// BenchmarkCeiling/dtype=…/policy=…/kind=… is the peak of other instruction mixes, in GOP/s.
func BenchmarkCeiling(b *testing.B) { runFamily(b, record.Ceiling) }

// BenchmarkMatrix/dtype=…/policy=… is the peak of a matrix unit, in GOP/s.
func BenchmarkMatrix(b *testing.B) { runFamily(b, record.Matrix) }
