package roofline

import (
	"fmt"
	"math"
)

// Traffic is the bytes that cross each link, reloads included. At L1 it is the
// bytes that instructions load and store. Give the links that you know.
type Traffic map[Level]float64

// Work is what one iteration of a benchmark does.
type Work struct {
	DType DType
	Ops   float64 // a multiply-add is two
	Bytes Traffic

	// Written is optional: the part of a link's bytes that is written, and 0 if it is only read.
	// A link without it is held to the bandwidth of the best mix of reads and writes.
	Written Traffic
	// OutOfPlace is optional: the work does not read what it writes over.
	OutOfPlace bool

	Footprint int64 // optional: the size of the data in bytes
	Threads   int   // optional: the threads at work, if more than one
}

// Benchmark is the part of *testing.B that Report uses.
type Benchmark interface {
	Cleanup(func())
	Fatal(args ...any)
	Helper()
	ReportMetric(n float64, unit string)
}

// Report adds the work to the benchmark's result line, from which `ridgeline
// report` places it on the roofline. Call it anywhere in the benchmark: it
// reports at the end, so ResetTimer and Loop do not wipe it. Work that makes no
// sense fails the benchmark.
func (w Work) Report(b Benchmark) {
	b.Helper()
	metrics, err := w.metrics()
	if err != nil {
		b.Fatal("roofline.Work: ", err)
		return
	}
	b.Cleanup(func() {
		for unit, value := range metrics {
			b.ReportMetric(value, unit)
		}
	})
}

func (w Work) metrics() (map[string]float64, error) {
	switch {
	case w.DType.Size() == 0:
		return nil, fmt.Errorf("unknown DType %q", w.DType)
	case !(w.Ops > 0) || math.IsInf(w.Ops, 0):
		return nil, fmt.Errorf("the Ops field is %v, and must be positive and finite", w.Ops)
	case w.Footprint < 0 || w.Threads < 0:
		return nil, fmt.Errorf("the Footprint (%d) or Threads (%d) is negative", w.Footprint, w.Threads)
	}
	metrics := map[string]float64{w.DType.Unit(): w.Ops}
	for level, bytes := range w.Bytes {
		if level.Unit() == "" {
			return nil, fmt.Errorf("unknown link %q", level)
		}
		if !(bytes >= 0) || math.IsInf(bytes, 0) {
			return nil, fmt.Errorf("the bytes at %s are %v, and must be finite and not negative", level, bytes)
		}
		metrics[level.Unit()] = bytes
	}
	for level, written := range w.Written {
		if bytes, found := w.Bytes[level]; !found || !(written >= 0 && written <= bytes) {
			return nil, fmt.Errorf("the bytes written at %s are %v, and must be a part of its Bytes", level, written)
		}
		metrics["written-"+level.Unit()] = written
	}
	if w.OutOfPlace {
		metrics["out-of-place"] = 1
	}
	if w.Footprint > 0 {
		metrics["footprint-B"] = float64(w.Footprint)
	}
	if w.Threads > 0 {
		metrics["threads"] = float64(w.Threads)
	}
	return metrics, nil
}
