package wording

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

const namesShown = 2

// Abridge names the first two, and counts the rest. A third alone is named too.
func Abridge(names []string) string {
	if more := More(names); more != "" {
		names = append(names[:namesShown:namesShown], more)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// More returns the words that [Abridge] has for the rest, or "".
func More(names []string) string {
	if len(names) <= namesShown+1 {
		return ""
	}
	return fmt.Sprintf("%d more", len(names)-namesShown)
}

// NamesInWarning returns all that a warning's sentence abridges.
func NamesInWarning(warning profile.Warning) []string {
	switch w := warning.(type) {
	case interface{ Cases() profile.Some }:
		if !w.Cases().All {
			return Each(w.Cases().Names, record.Name.String)
		}
	case profile.NoFigure:
		return w.Benchmarks
	}
	return nil
}

// NamesInComparisonWarning is as [NamesInWarning].
func NamesInComparisonWarning(warning compare.Warning) []string {
	switch w := warning.(type) {
	case compare.InputNote:
		return NamesInWarning(w.Note)
	case compare.UnitMissing:
		return w.Titles
	case compare.KernelsChanged:
		return Each(w.Changes,
			func(c compare.Change) string { return fmt.Sprintf("%s (%s to %s)", c.Name, c.Base().Kernel, c.Kernel) })
	case compare.ConditionsChanged:
		return w.Names
	case compare.MethodChanged:
		return w.Names
	case compare.NotCleared:
		return Each(w.Changes, undecided)
	}
	return nil
}

// NamesInObstacle is as [NamesInWarning].
func NamesInObstacle(obstacle compare.Obstacle) []string {
	switch o := obstacle.(type) {
	case compare.OtherConditions:
		return o.Names
	case compare.TooFewSamples:
		return o.Names
	case compare.OutOfTime:
		return o.Names
	case compare.MayBeLarge:
		return Each(o.Changes, undecided)
	case compare.UnitNotJudged:
		return o.Titles
	case compare.NotJudged:
		return o.Titles
	case compare.Removed:
		return o.Titles
	case compare.PackagesMissing:
		return o.Packages
	}
	return nil
}
