package gitbench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
)

// explain surveys each regression on both sides. Whatever goes wrong is only a warning.
func (r *runner) explain(ctx context.Context, scratch *process.Scratch) {
	regressed := r.Regressed()
	if len(regressed) == 0 || r.Survey == nil {
		return
	}
	settings := *r.Survey
	settings.Progress = r.Progress
	surveyor, problem := survey.New(scratch, settings)
	targets := map[*sampler.Subject]*survey.Target{}
	var reports [2][]*survey.Report
	for _, change := range regressed {
		var both [2]*survey.Report
		err := problem
		for which := 0; which < len(both) && err == nil; which++ {
			both[which], err = r.surveyOne(ctx, surveyor, targets, change, which)
		}
		if err != nil {
			r.warnUnexplained(ctx, change.Title(), err)
			continue
		}
		reports[base], reports[head] = append(reports[base], both[base]), append(reports[head], both[head])
	}
	if len(reports[base]) == 0 {
		return
	}
	var results [2]*analysis.Result
	for which := range results {
		surveyed, err := surveyor.Collect(reports[which])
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

func (r *runner) surveyOne(ctx context.Context, surveyor *survey.Surveyor, targets map[*sampler.Subject]*survey.Target,
	change compare.Change, which int) (*survey.Report, error) {
	i := slices.IndexFunc(r.pairs, func(p pair) bool { return p[which] != nil && p[which].ImportPath == change.Package })
	if i < 0 || r.pairs[i][which].Find(change.FullName(which)) == nil {
		return nil, errors.New("it cannot be run alone")
	}
	subject := r.pairs[i][which]
	label := fmt.Sprintf("surveying %s at %s", change.Name, r.sides[which].label)
	if targets[subject] == nil {
		r.Progress(label + ": building")
		target, err := surveyor.Open(ctx, subject)
		if err != nil {
			return nil, err
		}
		targets[subject] = target
	}
	report, err := targets[subject].Survey(ctx, subject.Find(change.FullName(which)), label)
	if report != nil { // a profile without counts will do
		return report, nil
	}
	return nil, err
}

func (r *runner) warnUnexplained(ctx context.Context, title string, err error) {
	if ctx.Err() != nil {
		err = errors.New("--max-time ran out")
	}
	r.Warn(compare.NotSurveyed{Title: title, Why: err})
}
