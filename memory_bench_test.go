package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkMemory/level=…/policy=…/mode=… is bandwidth, in GB/s.
func BenchmarkMemory(b *testing.B) { runFamily(b, record.Memory) }

// BenchmarkScaling/level=…/workers=N is read bandwidth by core count, in GB/s.
func BenchmarkScaling(b *testing.B) { runFamily(b, record.Scaling) }

// BenchmarkAccess/level=…/policy=…/pattern=… is read bandwidth by order of access, in GB/s.
func BenchmarkAccess(b *testing.B) { runFamily(b, record.Access) }
