package ridgeline_test

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchmarkSweep/kind=…/bytes=N is one core's latency and read bandwidth by size.
// The families after it need -ridgeline.deep.
func BenchmarkSweep(b *testing.B) { runFamily(b, record.Sweep) }

// BenchmarkLoaded/level=RAM/delay_ns=N is latency while the other cores read, with that pause after each 4 KiB.
func BenchmarkLoaded(b *testing.B) { runFamily(b, record.Loaded) }

// BenchmarkChains/level=RAM/chains=N is the time per load of independent chases on one core.
func BenchmarkChains(b *testing.B) { runFamily(b, record.Chains) }

// BenchmarkTLB/pages=…/bytes=N is a chase with one load on each 4 KiB.
func BenchmarkTLB(b *testing.B) { runFamily(b, record.TLB) }

// BenchmarkCoreToCore/from=A/to=B is the time to hand a cache line from one CPU to another.
func BenchmarkCoreToCore(b *testing.B) { runFamily(b, record.CoreToCore) }

// BenchmarkPair/from=A/to=B is the float32 peak of two CPUs together, which shows if they share a core.
func BenchmarkPair(b *testing.B) { runFamily(b, record.Pair) }

// BenchmarkSharing/lines=… is the time of an atomic add while another core adds to the same line, or to its own.
func BenchmarkSharing(b *testing.B) { runFamily(b, record.Sharing) }

// BenchmarkNUMA/kind=…/from=A/to=B is node A's latency and read bandwidth on node B's memory.
func BenchmarkNUMA(b *testing.B) { runFamily(b, record.NUMA) }

// BenchmarkMix/level=RAM/policy=…/write_percent=N is bandwidth by the share of bytes written.
func BenchmarkMix(b *testing.B) { runFamily(b, record.Mix) }

// BenchmarkIntensity/level=…/ops_per_KiB=N is one kernel's float32 rate along the roofline.
func BenchmarkIntensity(b *testing.B) { runFamily(b, record.Intensity) }
