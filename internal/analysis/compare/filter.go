package compare

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
)

// Filter leaves each side only the benchmarks that a -bench pattern matches. A side's failures stay its own.
func Filter(sides []*Side, bench string) error {
	pattern, err := benchmatch.Compile(bench)
	if err != nil {
		return err
	}
	matches := func(name string) bool {
		base, _ := record.SplitProcs(name)
		return pattern.Match(base) || pattern.Match(name)
	}
	left := 0
	for _, side := range sides {
		side.Keep(matches)
		side.Workloads = slices.DeleteFunc(side.Workloads, func(w *placement.Workload) bool { return !matches(w.Name) })
		side.figures = slices.DeleteFunc(side.figures, func(f figure) bool { return !matches(f.name()) })
		left += len(side.Cases) + len(side.Benchmarks) + len(side.figures)
	}
	if left == 0 {
		return fmt.Errorf("no benchmark matches %q", bench)
	}
	return nil
}
