package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
)

// printTrends makes up histories in which each run draws each benchmark's figure from its measured ones.
func printTrends(measured map[string][]float64) error {
	const histories, runs, step = 100, 60, 1.05
	titles := slices.Sorted(maps.Keys(measured))
	if len(titles) == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 1))
	var placed, falseSteps int
	for history := range histories {
		victim, at := history%len(titles), 5+random.IntN(runs-10)
		var sides []*compare.Side
		for run := range runs {
			var text strings.Builder
			for i, title := range titles {
				value := measured[title][random.IntN(len(measured[title]))]
				if i == victim && run >= at {
					value *= step
				}
				fmt.Fprintf(&text, "BenchmarkB%d 1 %v quiet-cycles/op\n", i, value)
			}
			result, err := analysis.OfText(strings.NewReader(text.String() + "PASS\n"))
			if err != nil {
				return err
			}
			sides = append(sides, &compare.Side{Result: result})
		}
		found, others := false, false
		t, err := trend.New(sides, true, nil)
		if err != nil {
			return err
		}
		for i, s := range t.Series {
			for _, step := range s.Steps {
				found = found || i == victim && max(step.Side-at, at-step.Side) <= 1
				others = others || i != victim
			}
		}
		if found {
			placed++
		}
		if others {
			falseSteps++
		}
	}
	fmt.Printf("\nIn %d histories of %d runs with that noise, a 5%% step was placed within one run in %d. "+
		"Any of the other %d benchmarks had a false step in %d.\n", histories, runs, placed, len(titles)-1, falseSteps)
	return nil
}
