package roofline

import (
	"maps"
	"math"
	"testing"
)

func TestReportSurvivesResetTimer(t *testing.T) {
	result := testing.Benchmark(func(b *testing.B) {
		Work{DType: Float32, Ops: 2, Bytes: Traffic{L1: 12, RAM: 0}, Footprint: 64, Threads: 3}.Report(b)
		b.ResetTimer()
	})
	want := map[string]float64{"float32-ops/op": 2, "core-B/op": 12, "RAM-B/op": 0, "footprint-B": 64, "threads": 3}
	if !maps.Equal(result.Extra, want) {
		t.Errorf("got %v", result.Extra)
	}
}

func TestSenselessWorkIsRefused(t *testing.T) {
	for _, w := range []Work{
		{Ops: 1}, {DType: Int8}, {DType: Int8, Ops: math.NaN()}, {DType: Int8, Ops: 1, Threads: -1},
		{DType: Int8, Ops: 1, Bytes: Traffic{"L4": 1}}, {DType: Int8, Ops: 1, Bytes: Traffic{L2: math.Inf(1)}},
	} {
		if _, err := w.metrics(); err == nil {
			t.Errorf("%+v was accepted", w)
		}
	}
}
