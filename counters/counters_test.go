package counters

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

func TestMetricsComeFromTheBusiestCores(t *testing.T) {
	var r topdown.Reading
	for event, value := range map[topdown.Event]float64{
		topdown.Cycles: 100, topdown.Instructions: 250, "topdown-retiring": 40,
		"topdown-fe-bound": 30, "topdown-be-bound": 20, "topdown-bad-spec": 10,
	} {
		r.Counts = append(r.Counts, topdown.Count{Scope: "cpu_core", Event: event, Value: &value, Counted: 1},
			topdown.Count{Scope: "cpu_atom", Event: event, Value: new(1.0), Counted: 1})
	}
	r.Analyse(topdown.Pipeline{})
	if got := r.Metrics(); !maps.Equal(got,
		map[string]float64{"IPC": 2.5, "retiring-%": 40, "frontend-%": 30, "backend-%": 20, "speculation-%": 10}) {
		t.Errorf("got %v", got)
	}
}

// measured runs a benchmark that counts with start, and returns its extra metrics.
func measured(start func() func() topdown.Reading) map[string]float64 {
	return testing.Benchmark(func(b *testing.B) {
		report(b, start)
		b.ReportMetric(1, "ran")
	}).Extra
}

func TestReportAddsWhatWasCounted(t *testing.T) {
	got := measured(func() func() topdown.Reading {
		return func() topdown.Reading { return topdown.Reading{Rates: []topdown.Rate{{Name: "IPC", Value: 2.5}}} }
	})
	if want := map[string]float64{"ran": 1, "IPC": 2.5}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReportAddsNothingWithoutAPMU(t *testing.T) {
	if pmus, _ := filepath.Glob("/sys/bus/event_source/devices/[ca][pr][um]*"); len(pmus) > 0 {
		t.Skip("this host has a PMU")
	}
	if got, want := measured(start), map[string]float64{"ran": 1}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
