// Package gate is `compare --git`. It joins what measures two commits to what judges them, and
// has each regression surveyed. Neither of those knows of the other.
package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
)

// Options says what to compare.
type Options struct {
	runner.Options
	Range      string // BASE or BASE..HEAD
	Thresholds compare.Thresholds
	// Units, unless empty, are the only ones to judge.
	Units []string
	// Survey, unless nil, has each regression surveyed on both sides.
	Survey *survey.Settings
}

// Result is the comparison and the samples behind it.
type Result struct {
	*compare.Comparison
	Texts gitbench.Texts
	// Failures quotes each benchmark that failed or hung. The others are compared all the same.
	Failures []error
	// Surveys holds each side's of the regressions.
	Surveys [2]survey.Result
}

// Run judges what it has when ctx or the time ends. On an error the result holds the texts so far and no comparison.
func Run(ctx context.Context, options Options) (result Result, err error) {
	options.MaxTime = cmp.Or(options.MaxTime, runner.DefaultMaxTime)
	limited, cancel := context.WithTimeout(ctx, options.MaxTime)
	defer cancel()
	defer func() {
		switch {
		case err != nil && ctx.Err() != nil:
			err = errors.New("interrupted")
		case err != nil && limited.Err() != nil:
			err = fmt.Errorf("--max-time of %v ran out before any benchmark had run on both sides: "+
				"raise it, or narrow --bench or the packages", options.MaxTime)
		}
	}()
	scratch, err := process.NewScratch()
	if err != nil {
		return result, err
	}
	defer scratch.Close()
	session, err := gitbench.Open(limited, scratch, options.Range, options.Options)
	if err != nil {
		return result, err
	}
	err = session.Measure(limited, func() map[record.BenchmarkID]bool {
		c, err := compareSides(session, options)
		if err != nil { // a side has no result yet. If that stays so, it is told below
			return nil
		}
		return c.Open()
	})
	result.Texts, result.Failures = session.Texts(), session.Failures()
	if limited.Err() != nil {
		err = nil
	}
	if err = cmp.Or(err, session.CheckShared()); err != nil {
		return result, err
	}
	if result.Comparison, err = compareSides(session, options); err == nil && options.Survey != nil {
		settings := *options.Survey
		settings.Progress, settings.MaxTime = options.Progress, options.MaxTime
		result.explain(limited, scratch, session, settings)
	}
	return result, err
}

func compareSides(session *gitbench.Session, options Options) (*compare.Comparison, error) {
	var sides []*compare.Side
	for which, text := range session.Texts() {
		result, err := analysis.OfText(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", session.Label(which), err)
		}
		sides = append(sides, &compare.Side{Label: session.Label(which), Result: result})
	}
	return compare.New(sides, options.Thresholds, options.Units...), nil
}
