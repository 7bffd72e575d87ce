package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// Run goes on past a benchmark that cannot be surveyed, and returns the errors of all such. An interrupt keeps what was finished.
func Run(ctx context.Context, settings Settings, benchmarks runner.Options) (Result, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	s, err := New(scratch, settings)
	if err != nil {
		return Result{}, err
	}
	benchmarks.Progress, benchmarks.MaxTime = s.Progress, s.MaxTime
	r, err := runner.New(ctx, scratch, benchmarks)
	if err != nil {
		return Result{}, err
	}
	r.Probes, r.MostStretches, r.OneLayout, r.LongestRun = true, 2, true, s.MaxTime
	subjects, err := r.OpenAll(ctx)
	if err == nil {
		err = s.CheckOwn(ctx, subjects)
	}
	if err != nil {
		return Result{}, err
	}
	file := evidence.File{Compiler: runner.Facts(subjects, 0).Compiler}
	var notes []string
	var failures []error
	for _, subject := range subjects {
		err := s.surveyAll(ctx, r, subject, &file)
		failures = slices.Concat(failures, subject.Sides[0].Failures, []error{err})
		for i, gap := range subject.Sides[0].Gaps {
			if !gap.Failed {
				notes = append(notes, fmt.Sprintf("%s is not surveyed: %s.", gap.Name, gap.Reason))
			}
			// What follows is the benchmark's own words, which may quote its environment.
			subject.Sides[0].Gaps[i].Reason, _, _ = strings.Cut(gap.Reason, ": ")
		}
		file.Omissions += string(subject.Omissions(0))
	}
	result, err := s.Finish(file)
	for _, report := range result.Reports {
		failures = append(failures, problemOf(report))
	}
	result.Notes, err = notes, cmp.Or(ctx.Err(), errors.Join(append(failures, err)...))
	if len(file.Workloads) == 0 && err == nil {
		err = errors.New(cmp.Or(strings.Join(notes, "\n"), fmt.Sprintf("no benchmark there matches %q", r.Flags.Bench)))
	}
	return result, err
}

// surveyAll adds a package's benchmarks to a file.
func (s *Surveyor) surveyAll(ctx context.Context, r *runner.Runner, subject *runner.Subject, file *evidence.File) error {
	if ctx.Err() != nil || !subject.CanRun() {
		return ctx.Err()
	}
	s.Progress("building " + subject.ImportPath + " for its survey")
	target, err := s.Open(ctx, subject, 0)
	if err != nil {
		return err
	}
	start := time.Now()
	failures := []error{s.time(ctx, r, subject)}
	// One that failed has had no more than its own time.
	spent := max(0, time.Since(start)-time.Duration(len(subject.Sides[0].Failures))*s.MaxTime) / time.Duration(max(1, len(subject.Benchmarks)))
	for i, b := range subject.Benchmarks {
		if len(b.Lines(0)) == 0 {
			continue
		}
		w := collect.Timed(subject, b, 0)
		if _, err := s.examine(w); err != nil {
			file.Omissions += string(benchtext.Gap{Package: subject.ImportPath, Name: b.Name, Reason: err.Error(), Failed: true}.Append(nil))
			failures = append(failures, fmt.Errorf("%s: %w", b.Name, err))
			continue
		}
		if file.Workloads = append(file.Workloads, w); ctx.Err() != nil {
			continue
		}
		label := fmt.Sprintf("[%d/%d] %s", i+1, len(subject.Benchmarks), b.Name)
		if err := s.Survey(ctx, target.Begin(w, b, label), spent); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", b.Name, err))
		}
	}
	return errors.Join(failures...)
}

// time leaves most of each benchmark's MaxTime to the other steps, once a first round has shown how many there are.
func (s *Surveyor) time(ctx context.Context, r *runner.Runner, subject *runner.Subject) error {
	const samples = 6 // the fewest that give a median an interval
	subjects, start := []*runner.Subject{subject}, time.Now()
	if err := r.Sample(ctx, subjects, runner.Goal{}); err != nil {
		return err
	}
	deadline := start.Add(time.Duration(len(subject.Benchmarks)) * s.MaxTime / 2)
	err := r.Sample(ctx, subjects, runner.Goal{Least: cmp.Or(r.Flags.Count, samples), Deadline: deadline})
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

// Survey takes the steps that follow the timing, on which some of MaxTime has been spent. The evidence keeps those that were finished.
func (s *Surveyor) Survey(ctx context.Context, b *collect.Benchmark, spent time.Duration) error {
	ctx, cancel := s.within(ctx, spent)
	defer cancel()
	glance := func() {
		if b.CanCount() {
			s.host.glance(ctx)
		}
	}
	glance()
	if err := b.TakeProfile(ctx); err != nil {
		return err
	}
	unsampled := b.SampleHeap(ctx)
	if report, err := s.examine(b.Workload); err == nil && report.IsConcurrent() {
		unsampled = cmp.Or(unsampled, b.StudyScaling(ctx))
	}
	glance()
	report, err := s.count(ctx, b)
	b.AddSource(ctx)
	if err == nil {
		err = s.measureHostFor(ctx, report)
	}
	return cmp.Or(err, unsampled)
}

// count tries again with more iterations while the samples show work that the counts have missed.
func (s *Surveyor) count(ctx context.Context, b *collect.Benchmark) (*explain.Report, error) {
	const forTheHost = 5 * time.Second
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-min(forTheHost, time.Until(deadline)/3)))
	defer cancel()
	if err := b.Count(ctx); err != nil {
		return nil, err
	}
	report, err := s.examine(b.Workload)
	for _, times := range []float64{10, 100} {
		if err != nil || !report.MissedSeldomWork || !b.CountMore(ctx, times) {
			break
		}
		report, err = s.examine(b.Workload)
	}
	return report, err
}
