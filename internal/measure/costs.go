package measure

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Costs measures a part of what a survey needs of the host, as an incidental run.
func Costs(ctx context.Context, caches map[roofline.Level]int64, part record.HostPart) ([]byte, error) {
	options := Options{
		Policies: []roofline.Policy{part.Policy}, Count: 3, SampleTime: 3 * time.Millisecond, Caches: caches,
	}
	switch part.Cases {
	case record.CoreAndCaches:
		options.Bench = "Clock|Core|" + costsAt("L[123]")
	case record.CoreAgain:
		options.Bench, options.Count, options.SampleTime = slowedBySibling(), 12, minSampleTime
	case record.MainMemory:
		options.Bench = costsAt("RAM")
	case record.IntegerPeaks:
		options.Bench = "Compute/int|Ceiling/int"
	case record.Float32Peaks:
		options.Bench = "Compute/float32|Ceiling/float32"
	case record.Float64Peaks:
		options.Bench = "Compute/float64|Ceiling/float64"
	case record.CacheModes:
		options.Bench = "Memory/=L[123]$"
	case record.RAMModes:
		options.Bench = "Memory/RAM//=(read|write|copy|rmw|zero)"
	}
	plan, err := PlanHere(ctx, options)
	if err != nil {
		return nil, err
	}
	plan.incidental = true
	var text bytes.Buffer
	err = Run(ctx, plan, &text)
	return text.Bytes(), err
}

func costsAt(levels string) string {
	return strings.ReplaceAll("Latency/%|Memory/%//(read|write)$|Access/%//random", "%", "="+levels+"$")
}

func slowedBySibling() string {
	var kinds []string
	for _, kind := range append(record.SharedCosts(), record.Stores, record.VectorLoads, record.VectorStores) {
		kinds = append(kinds, string(kind))
	}
	return "Core/=(" + strings.Join(kinds, "|") + ")$"
}
