// Package survey finds why a Go benchmark takes as long as it does, and its operations and bytes, with no annotation.
//
// Time comes from the runner, and is split by a profile that runs only while the benchmark's timer does.
// Counts come from runs under callgrind, with each executed instruction decoded and classed.
// Package causes explains the one by the other, and all is written as benchmark text.
package survey

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

// Settings is what any survey needs.
type Settings struct {
	// Caches overrides the sizes of the simulated caches, which are this host's.
	Caches map[roofline.Level]int64
	// MeasureHost returns a run of some of the suite's cases.
	MeasureHost func(context.Context, record.HostPart) ([]byte, error)
	// ProfileTime is how long a benchmark is profiled, or 0 for the default.
	ProfileTime time.Duration
	// MaxTime bounds each part of one survey: the timing, the profile, the counting. It is 0 for the default.
	MaxTime time.Duration
	// Progress is told of each step as it starts.
	Progress func(message string)

	// machine has the caches to simulate. It is this host, except in tests.
	machine *topology.Host
}

// Surveyor holds what the surveys of one command share.
type Surveyor struct {
	Settings
	scratch *process.Scratch
	caches  []callgrind.Cache
	host    hostCosts
}

// New refuses caches that cannot be simulated.
func New(scratch *process.Scratch, settings Settings) (*Surveyor, error) {
	if settings.machine == nil {
		settings.machine = topology.Detect()
	}
	settings.MaxTime = cmp.Or(settings.MaxTime, DefaultMaxTime)
	caches, err := callgrind.CachesOf(settings.machine, settings.Caches)
	return &Surveyor{Settings: settings, scratch: scratch, caches: caches}, err
}

// Result is some surveys.
type Result struct {
	Reports []*Report
	// Text holds them, and the host's cases.
	Text []byte
	// Notes names the benchmarks that were skipped.
	Notes []string
}

// Collect writes the reports' text.
func (s *Surveyor) Collect(reports []*Report) (Result, error) {
	if len(reports) == 0 {
		return Result{}, nil
	}
	var text bytes.Buffer
	facts := record.Sampling{Timestamp: time.Now().UnixNano(), Method: record.WholeRuns, Compiler: reports[0].compiler}
	err := record.Line{Sampling: &facts}.Write(&text)
	text.WriteString(record.SamplingUnitLines() + record.SurveyUnitLines())
	for _, r := range reports {
		err = errors.Join(err, r.write(&text))
	}
	text.Write(s.host.text)
	return Result{Reports: reports, Text: text.Bytes()}, err
}

// Run goes on past a benchmark that cannot be surveyed, and returns the errors of all such.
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
	r.Probes = true
	subjects, err := r.OpenAll(ctx)
	if err != nil {
		return Result{}, err
	}
	var reports []*Report
	var notes []string
	var failures []error
	var omissions []byte
	for _, subject := range subjects {
		surveyed, err := s.surveyAll(ctx, r, subject)
		build := subject.Sides[0]
		reports, failures = append(reports, surveyed...), slices.Concat(failures, build.Failures, []error{err})
		omissions = slices.Concat(omissions, subject.Omissions(0), unsurveyed(subject, surveyed))
		for _, gap := range build.Gaps {
			if !gap.Failed {
				notes = append(notes, fmt.Sprintf("%s is not surveyed: %s.", gap.Name, gap.Reason))
			}
		}
	}
	result, err := s.Collect(reports)
	if len(reports) > 0 {
		result.Text = append(result.Text, omissions...)
	}
	result.Notes, err = notes, cmp.Or(ctx.Err(), errors.Join(append(failures, err)...))
	if len(reports) == 0 && err == nil {
		err = errors.New(cmp.Or(strings.Join(notes, "\n"), fmt.Sprintf("no benchmark there matches %q", r.Flags.Bench)))
	}
	return result, err
}

// unsurveyed returns text that names the benchmarks that were timed and have no report, so that no gate takes them for removed.
func unsurveyed(subject *runner.Subject, reports []*Report) (text []byte) {
	for _, b := range subject.Benchmarks {
		isReported := slices.ContainsFunc(reports, func(r *Report) bool { return r.Benchmark == b.Name })
		if !isReported && subject.Find(b.Name, 0) != nil {
			gap := benchtext.Gap{Package: subject.ImportPath, Name: b.Name, Reason: "its survey did not finish", Failed: true}
			text = gap.Append(text)
		}
	}
	return text
}

// timedSamples is the fewest that give a median an interval.
const timedSamples = 6

// time gives each benchmark MaxTime, once a first round has shown how many there are.
func (s *Surveyor) time(ctx context.Context, r *runner.Runner, subject *runner.Subject) error {
	subjects := []*runner.Subject{subject}
	if err := r.Sample(ctx, subjects, runner.Goal{}); err != nil {
		return err
	}
	deadline := time.Now().Add(time.Duration(len(subject.Benchmarks)) * s.MaxTime)
	err := r.Sample(ctx, subjects, runner.Goal{Least: cmp.Or(r.Flags.Count, timedSamples), Deadline: deadline})
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

func (s *Surveyor) surveyAll(ctx context.Context, r *runner.Runner, subject *runner.Subject) (reports []*Report, err error) {
	if err := s.time(ctx, r, subject); err != nil || !subject.HasPairs() {
		return nil, err
	}
	target, err := s.Open(ctx, subject, 0)
	if err != nil {
		return nil, err
	}
	var failures []error
	for i, b := range subject.Benchmarks {
		if subject.Find(b.Name, 0) == nil || ctx.Err() != nil {
			continue
		}
		report, err := target.Survey(ctx, b, fmt.Sprintf("[%d/%d] %s", i+1, len(subject.Benchmarks), b.Name))
		if report != nil {
			reports = append(reports, report)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", b.Name, err))
		}
	}
	return reports, errors.Join(failures...)
}
