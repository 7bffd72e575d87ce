package compare

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/growth"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Explained is where a benchmark's time went on a side, by two surveys.
type Explained struct {
	Title string
	Side  int
	// IsRegression is false for a benchmark that only has surveys.
	IsRegression bool
	*growth.Growth
}

// Regressed returns one change for each of the user's benchmarks that has a regression.
func (c *Comparison) Regressed() (changes []Change) {
	for _, units := range c.RegressionsByBenchmark() {
		if !units[0].Suite {
			changes = append(changes, units[0])
		}
	}
	return changes
}

func surveyIn(result *analysis.Result, pkg, name string) *record.Survey {
	for _, b := range result.Benchmarks {
		if b.Survey != nil && b.Package == pkg && b.Name == name {
			return b.Survey
		}
	}
	return nil
}

// Explain takes surveys of the sides, which may be the sides' own results. It changes no verdict.
func (c *Comparison) Explain(surveys ...*analysis.Result) {
	regressions := c.Regressed()
	for _, change := range c.Changes() {
		if change.Suite || change.Unit != record.TimeUnit {
			continue
		}
		before := surveyIn(surveys[0], change.Package, change.FullName(0))
		after := surveyIn(surveys[change.Side], change.Package, change.FullName(change.Side))
		if before == nil || after == nil {
			continue
		}
		regressed := slices.ContainsFunc(regressions, func(other Change) bool {
			return other.Side == change.Side && other.Title() == change.Title()
		})
		// Work that moved into a function of a faster benchmark is not growth to explain.
		if change.Verdict == Improvement && !regressed {
			continue
		}
		if g := growth.Between(before, after); g != nil && (regressed || len(g.Functions) > 0) {
			c.Explained = append(c.Explained, Explained{change.Title(), change.Side, regressed, g})
		}
	}
}

// explainOwnSurveys spares the search where the first side has no survey.
func (c *Comparison) explainOwnSurveys() {
	var results []*analysis.Result
	for _, side := range c.Sides {
		results = append(results, side.Result)
	}
	if c.Sides[0].isSurveyed() {
		c.Explain(results...)
	}
}

func (s *Side) isSurveyed() bool {
	return slices.ContainsFunc(s.Benchmarks, func(b *profile.Benchmark) bool { return b.Survey != nil })
}
