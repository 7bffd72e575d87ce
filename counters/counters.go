// Package counters adds hardware counters to a benchmark's result line.
package counters

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// Report counts the whole process from now until the benchmark returns, so call
// it just before the loop. It adds the metric IPC and, where the CPU has them,
// the top-down shares retiring-%, frontend-%, backend-% and speculation-%.
// On a host without counters it does nothing.
func Report(b *testing.B) { report(b, start) }

func report(b *testing.B, start func() (finish func() topdown.Reading)) {
	finish := start()
	b.Cleanup(func() {
		reading := finish()
		for unit, value := range reading.Metrics() {
			b.ReportMetric(value, unit)
		}
	})
}
