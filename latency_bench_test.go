package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkLatency/level=…/policy=… is the time of a dependent load, in ns/load.
func BenchmarkLatency(b *testing.B) { runFamily(b, record.Latency) }

// BenchmarkWindowed/level=RAM/policy=single is the same over 4 MiB at a time, which needs almost no page walks.
func BenchmarkWindowed(b *testing.B) { runFamily(b, record.Windowed) }
