// Package counters adds hardware counters to a benchmark's result line.
package counters

import (
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Report counts the whole process from now until the benchmark returns, so call
// it just before the loop. It adds the metric IPC and, where the CPU has them,
// the top-down shares retiring-%, frontend-%, backend-% and speculation-%.
// On a host without counters it does nothing.
func Report(b *testing.B) { report(b, start) }

func report(b *testing.B, start func() (finish func() topdown.Reading)) {
	finish := start()
	b.Cleanup(func() {
		for unit, value := range metrics(finish()) {
			b.ReportMetric(value, unit)
		}
	})
}

// metrics speaks of the kind of core that ran the most cycles.
func metrics(r topdown.Reading) map[string]float64 {
	scope, values := r.BusiestScope(), map[string]float64{}
	for _, rate := range r.Rates {
		if rate.Scope == scope && rate.Name == record.IPCUnit {
			values[record.IPCUnit] = rate.Value
		}
	}
	for _, shares := range r.TopDown {
		for i, c := range shares.Categories {
			if shares.Scope == scope {
				values[record.TopDownUnits()[i]] = c.Percent
			}
		}
	}
	return values
}
