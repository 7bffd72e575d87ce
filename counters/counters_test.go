package counters

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/topdown"
)

func TestMetricsComeFromTheBusiestCores(t *testing.T) {
	var r topdown.Reading
	for event, value := range map[topdown.Event]float64{
		topdown.Cycles: 100, topdown.Instructions: 250, "topdown-retiring": 40, "topdown-fe-bound": 30, "topdown-be-bound": 20, "topdown-bad-spec": 10,
	} {
		r.Counts = append(r.Counts, topdown.Count{Scope: "cpu_core", Event: event, Value: &value, Counted: 1},
			topdown.Count{Scope: "cpu_atom", Event: event, Value: new(1.0), Counted: 1})
	}
	r.Analyse(topdown.Pipeline{})
	if got := metrics(r); !maps.Equal(got, map[string]float64{"IPC": 2.5, "retiring-%": 40, "frontend-%": 30, "backend-%": 20, "speculation-%": 10}) {
		t.Errorf("got %v", got)
	}
}

func TestReportAddsNothingWithoutAPMU(t *testing.T) {
	if pmus, _ := filepath.Glob("/sys/bus/event_source/devices/[ca][pr][um]*"); len(pmus) > 0 {
		t.Skip("this host has a PMU")
	}
	if result := testing.Benchmark(Report); len(result.Extra) > 0 {
		t.Errorf("got %v", result.Extra)
	}
}
