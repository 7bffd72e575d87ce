// Package gate is `compare --git`. It joins what measures two commits to what judges them, and
// has each regression surveyed. Neither of those knows of the other.
package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// Options says what to compare.
type Options struct {
	gitbench.Options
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
	// Places holds the line to look at for each regression, by its title.
	Places map[string]gitbench.Place
}

// open calls use with a session, and a context that ends with the time.
func open(ctx context.Context, options Options, use func(context.Context, *process.Scratch, *gitbench.Session) error) (err error) {
	options.MaxTime = cmp.Or(options.MaxTime, runner.DefaultMaxTime)
	limited, cancel := context.WithTimeout(ctx, options.MaxTime)
	defer cancel()
	defer func() {
		switch {
		case err != nil && ctx.Err() != nil:
			err = errors.New("interrupted")
		case err != nil && limited.Err() != nil:
			err = fmt.Errorf("--max-time of %v ran out before any benchmark had been timed on both sides, or cleared by a run of the full length: "+
				"raise it, or narrow --bench or the packages", options.MaxTime)
		}
	}()
	here, _ := filepath.Abs(options.Dir) // without it, the base's builds are only not reused
	scratch, err := process.NewScratchFor(here)
	if err != nil {
		return err
	}
	defer scratch.Close()
	options.OnlyCounts = options.judgesOnlyCounts()
	session, err := gitbench.Open(limited, scratch, options.Options)
	if err != nil {
		return err
	}
	return use(limited, scratch, session)
}

func (o Options) judgesOnlyCounts() bool {
	units := slices.DeleteFunc(slices.Clone(o.Rules), func(rule record.Rule) bool { return rule.Kind != record.UnitRule })
	return len(units) > 0 && !slices.ContainsFunc(units, func(rule record.Rule) bool { return rule.Text != record.AllocsUnit })
}

// Plan returns what Run would run, and the least time that one benchmark takes. It runs none of the user's code.
func Plan(ctx context.Context, options Options) (plan []record.Planned, each time.Duration, err error) {
	err = open(ctx, options, func(ctx context.Context, _ *process.Scratch, session *gitbench.Session) error {
		plan, each = session.Plan(), session.Forecast()
		return session.CheckPlan(ctx)
	})
	return plan, each, err
}

// Run judges what it has when ctx or the time ends. On an error the result holds the texts so far and no comparison.
func Run(ctx context.Context, options Options) (result Result, err error) {
	err = open(ctx, options, func(ctx context.Context, scratch *process.Scratch, session *gitbench.Session) error {
		return result.take(ctx, scratch, session, options)
	})
	return result, err
}

func (r *Result) take(ctx context.Context, scratch *process.Scratch, session *gitbench.Session, options Options) error {
	if err := session.Link(ctx); err != nil {
		return err
	}
	judge := func(choose func(*compare.Comparison) map[record.BenchmarkID]bool) runner.Judge {
		return func() map[record.BenchmarkID]bool {
			c, err := compareSides(session)
			if err != nil { // a side has no result yet. If that stays so, it is told below
				return nil
			}
			return choose(c)
		}
	}
	err := session.Measure(ctx, gitbench.Judges{Suspects: judge((*compare.Comparison).Suspects), Open: judge((*compare.Comparison).Open)})
	r.Texts, r.Failures = session.Texts(), session.Failures()
	if ctx.Err() != nil {
		err = nil
	}
	if err = cmp.Or(err, session.CheckShared()); err != nil {
		return err
	}
	if r.Comparison, err = compareSides(session); err != nil {
		return err
	}
	if options.Survey != nil && !options.judgesOnlyCounts() { // which is meant to take seconds
		settings := *options.Survey
		settings.Progress, settings.MaxTime = options.Progress, cmp.Or(options.MaxTime, runner.DefaultMaxTime)
		r.explain(ctx, scratch, session, settings)
	}
	r.findPlaces(session)
	return nil
}

// findPlaces takes the line that grew most, or else the benchmark's own.
func (r *Result) findPlaces(session *gitbench.Session) {
	r.Places = map[string]gitbench.Place{}
	for _, change := range r.Regressed() {
		place, _ := session.FindFunction(change.Package, record.FunctionOf(change.Name))
		for _, e := range r.Explained {
			if e.Title != change.Title() || len(e.Functions) == 0 {
				continue
			}
			if grown, found := session.FindLine(change.Package, e.Functions[0].Line.Position, e.Functions[0].Line.Text); found {
				place = grown
			}
		}
		r.Places[change.Title()] = place
	}
}

func compareSides(session *gitbench.Session) (*compare.Comparison, error) {
	var sides []*compare.Side
	for which, text := range session.Texts() {
		result, err := analysis.OfText(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", session.Label(which), err)
		}
		sides = append(sides, &compare.Side{Label: session.Label(which), Result: result})
	}
	return compare.New(sides, nil), nil
}
