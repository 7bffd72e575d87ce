package measure

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Costs measures a part of what a survey needs of the host, as an incidental run.
func Costs(ctx context.Context, caches map[roofline.Level]int64, part record.HostPart) ([]byte, error) {
	options := Options{Bench: patternOf(part), Policies: []roofline.Policy{part.Policy}, Count: 3, SampleTime: minSampleTime, Caches: caches}
	options.Deep = part.Cases.Has(record.MovingLines)
	switch {
	case len(part.Again) > 0:
		const samples = 24 // so that some may fall in a quiet moment
		options.Count = max(options.Count, samples/len(part.Again))
	case part.Cases.Has(record.OfRAM), part.Policy != roofline.Single: // whose rates take longer to settle
		options.SampleTime = 3 * time.Millisecond
	}
	if part.Elsewhere {
		options.CPU = secondCore(topology.Detect())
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

// secondCore returns a CPU of one that is as fast as the first, or nil.
func secondCore(host *topology.Host) *int {
	cores, err := usableCores(host, nil)
	if err != nil || len(cores) < 2 || cores[1].Class != cores[0].Class {
		return nil
	}
	return &cores[1].cpu
}

// patternOf spells a part as -bench does.
func patternOf(part record.HostPart) string {
	var patterns []string
	for cases, pattern := range map[record.HostCases]string{
		record.CoreAndCaches: "Clock|Core|" + costsAt("L[123]"),
		record.MainMemory:    costsAt("RAM"),
		record.IntegerPeaks:  "Compute/int|Ceiling/int",
		record.Float32Peaks:  "Compute/float32|Ceiling/float32",
		record.Float64Peaks:  "Compute/float64|Ceiling/float64",
		record.CacheModes:    "Memory/=L[123]$",
		record.MovingLines:   "Sharing",
		record.RAMModes:      "Memory/RAM//=(read|write|copy|rmw|zero)",
	} {
		if part.Cases.Has(cases) {
			patterns = append(patterns, pattern)
		}
	}
	for _, name := range part.Again {
		patterns = append(patterns, strings.ReplaceAll(name.String(), "/", "$/")+"$")
	}
	slices.Sort(patterns)
	return strings.Join(patterns, "|")
}

func costsAt(levels string) string {
	return strings.ReplaceAll("Latency/%|Memory/%//(read|write)$|Access/%//random", "%", "="+levels+"$")
}
