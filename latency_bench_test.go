package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkLatency/level=…/policy=… is the time of a dependent load, in ns/load.
func BenchmarkLatency(b *testing.B) { runFamily(b, record.Latency) }
