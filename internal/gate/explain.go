package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// explainer surveys regressions.
type explainer struct {
	*survey.Surveyor
	session *gitbench.Session
	targets map[*runner.Build]*collect.Target
}

// mostSurveyed keeps the verdict from waiting. One edit often slows many benchmarks, and each survey takes seconds.
const mostSurveyed = 3

// explain surveys the largest regressions on both sides. Whatever goes wrong is only a warning.
func (r *Result) explain(ctx context.Context, scratch *process.Scratch, session *gitbench.Session, settings survey.Settings) {
	surveyor, problem := survey.New(scratch, settings)
	e := explainer{surveyor, session, map[*runner.Build]*collect.Target{}}
	var files [2]evidence.File
	regressed := r.Regressed()
	slices.SortStableFunc(regressed, func(a, b compare.Change) int { return cmp.Compare(b.Size(), a.Size()) })
	if len(regressed) > mostSurveyed {
		r.Warn(compare.NotSurveyed{Title: "the smaller regressions", Why: fmt.Errorf("only the %d largest get one", mostSurveyed)})
		regressed = regressed[:mostSurveyed]
	}
	for _, change := range regressed {
		var both [2]*evidence.Workload
		err := problem
		for which := 0; which < len(both) && err == nil; which++ {
			both[which], err = e.survey(ctx, change, which)
		}
		if err != nil {
			r.warnUnexplained(ctx, change.Title(), err)
			continue
		}
		for which, w := range both {
			files[which].Workloads = append(files[which].Workloads, w)
			files[which].Compiler = session.Subject(change.Package).Sides[which].GoVersion
		}
	}
	if len(files[gitbench.Base].Workloads) == 0 {
		return
	}
	var results [2]*analysis.Result
	for which := range results {
		surveyed, err := surveyor.Finish(files[which])
		if err == nil {
			results[which], err = analysis.OfText(bytes.NewReader(surveyed.Text))
		}
		if err != nil {
			r.warnUnexplained(ctx, "the regressions", err)
			return
		}
		r.Surveys[which] = surveyed
	}
	r.Explain(results[:]...)
}

func (e explainer) survey(ctx context.Context, change compare.Change, which int) (*evidence.Workload, error) {
	subject := e.session.Subject(change.Package)
	if subject == nil || subject.Find(change.FullName(which), which) == nil {
		return nil, errors.New("it cannot be run alone")
	}
	build, label := subject.Sides[which], fmt.Sprintf("surveying %s at %s", change.Name, e.session.Label(which))
	if e.targets[build] == nil {
		e.Progress(label + ": building")
		target, err := e.Open(ctx, subject, which)
		if err != nil {
			return nil, err
		}
		e.targets[build] = target
	}
	timed := subject.Find(change.FullName(which), which)
	w := collect.Timed(subject, timed, which)
	err := e.Survey(ctx, e.targets[build].Begin(w, timed, label), 0)
	if w.Profile != nil && ctx.Err() == nil { // a profile without counts will do
		return w, nil
	}
	return nil, errors.Join(err, ctx.Err())
}

func (r *Result) warnUnexplained(ctx context.Context, title string, err error) {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = errors.New("--max-time ran out")
	case ctx.Err() != nil:
		err = errors.New("it was interrupted")
	}
	r.Warn(compare.NotSurveyed{Title: title, Why: err})
}
