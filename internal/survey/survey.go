// Package survey is `ridgeline survey`. It joins what collects evidence to what explains it, and writes the result as benchmark text.
//
// Package collect judges nothing, and package explain runs nothing. Between the steps of the one, this
// package asks the other what the evidence still lacks: a longer count, or more of the host's costs.
package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Settings is what any survey needs.
type Settings struct {
	collect.Settings
	// MeasureHost returns a run of some of the suite's cases.
	MeasureHost func(context.Context, record.HostPart) ([]byte, error)
}

// Surveyor holds what the surveys of one command share.
type Surveyor struct {
	*collect.Collector
	host  hostCosts
	tuned *tuning.Parameters
}

// New refuses caches that cannot be simulated.
func New(scratch *process.Scratch, settings Settings) (*Surveyor, error) {
	collector, err := collect.New(scratch, settings.Settings)
	tuned := tuning.Default()
	host := hostCosts{
		measure: settings.MeasureHost, progress: settings.Progress, tuned: tuned,
		tried: map[roofline.Policy]record.HostCases{},
	}
	return &Surveyor{collector, host, tuned}, err
}

// Result is some surveys. It is zero if there are none.
type Result struct {
	Evidence *evidence.File
	Reports  []*explain.Report
	// Text holds them, and the host's cases.
	Text []byte
	// Notes names the benchmarks that were skipped.
	Notes []string
}

// Finish adds the host's costs to some evidence, and explains it.
func (s *Surveyor) Finish(file evidence.File) (Result, error) {
	if len(file.Workloads) == 0 {
		return Result{}, nil
	}
	file.Timestamp, file.Host = time.Now().UnixNano(), s.host.measured()
	return Explain(&file)
}

// Explain needs nothing of the machine that collected the evidence.
func Explain(file *evidence.File) (Result, error) {
	reports, err := explain.Explain(file, tuning.Default())
	if err != nil {
		return Result{}, err
	}
	text, err := textOf(file, reports)
	return Result{Evidence: file, Reports: reports, Text: text}, err
}

// Failure returns an error that names each survey that failed or was cut off, as far as its evidence tells.
func (r Result) Failure() error {
	var failures []error
	for _, report := range r.Reports {
		w := report.Evidence
		for _, gap := range w.Gaps {
			if gap.Failed {
				failures = append(failures, fmt.Errorf("%s has no %s: %s", w.Name, gap.Step, gap.Reason))
			}
		}
		failures = append(failures, problemOf(report))
	}
	if r.Evidence != nil && slices.ContainsFunc(bytes.Split([]byte(r.Evidence.Omissions), []byte("\n")), benchtext.IsFailure) {
		failures = append(failures, errors.New("some of the benchmarks failed, or did not build"))
	}
	return errors.Join(failures...)
}

// problemOf returns what is wrong with a survey whose steps all ended well, or nil.
func problemOf(r *explain.Report) error {
	w := r.Evidence
	unsampled, uncounted := w.GapIn(evidence.Profiling), w.GapIn(evidence.Counting)
	switch {
	case r.Problem != nil:
		return fmt.Errorf("%s: %w", w.Name, r.Problem)
	case w.Command != nil && w.Command.Failure != "":
		return fmt.Errorf("the command ended with %s", w.Command.Failure)
	case unsampled != nil && uncounted != nil && !unsampled.Failed && !uncounted.Failed:
		return errors.New("the command could be neither sampled nor counted, so there is only its time")
	}
	return nil
}

// examine explains what there is of a workload so far, without the model.
func (s *Surveyor) examine(w *evidence.Workload) (*explain.Report, error) {
	return explain.Workload(w, nil, s.tuned)
}

// within gives the collecting what is left of MaxTime, less a little for the explanation.
func (s *Surveyor) within(ctx context.Context, spent time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, s.MaxTime-spent-min(time.Second, s.MaxTime/10))
}

// RunCommand gives what it can of a command that fails, together with an error.
func RunCommand(ctx context.Context, settings Settings, command collect.Command) (Result, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	s, err := New(scratch, settings)
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	runs, err := s.RunNatively(ctx, command)
	if err != nil {
		return Result{}, err
	}
	report, err := s.examine(runs.Workload)
	if err != nil {
		return Result{}, err
	}
	var failure error
	if !report.RunsDiffer {
		if report.IsConcurrent() || command.CPU != "" {
			failure = runs.StudyScaling(ctx)
		}
		failure = errors.Join(failure, runs.Count(ctx))
		limited, cancel := s.within(ctx, time.Since(start))
		defer cancel()
		if report, err := s.examine(runs.Workload); err == nil {
			failure = errors.Join(failure, s.measureHostFor(limited, report))
		}
	}
	result, err := s.Finish(evidence.File{Workloads: []*evidence.Workload{runs.Workload}})
	if err != nil {
		return result, err
	}
	return result, errors.Join(failure, problemOf(result.Reports[0]))
}
