// Package survey finds why a Go benchmark takes as long as it does, and its operations and bytes, with no annotation.
//
// Time comes from the sampler, and is split by a profile that runs only while the benchmark's timer does.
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

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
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
	err := record.Line{Sampling: &record.Sampling{Timestamp: time.Now().UnixNano()}}.Write(&text)
	text.WriteString(record.SamplingUnitLines() + record.SurveyUnitLines())
	for _, r := range reports {
		err = errors.Join(err, r.write(&text))
	}
	text.Write(s.host.text)
	return Result{Reports: reports, Text: text.Bytes()}, err
}

// Options says which benchmarks to survey.
type Options struct {
	Settings
	Dir      string // "" for the current folder
	Packages []string
	Bench    string
	Tags     string
}

// Run goes on past a benchmark that cannot be surveyed, and returns the errors of all such.
func Run(ctx context.Context, options Options) (Result, error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	s, err := New(scratch, options.Settings)
	if err != nil {
		return Result{}, err
	}
	subjects, failures := s.open(ctx, options)
	var reports []*Report
	var notes []string
	for _, subject := range subjects {
		surveyed, err := s.surveyAll(ctx, subject)
		reports, failures = append(reports, surveyed...), slices.Concat(failures, subject.Failures, []error{err})
		for _, gap := range subject.Gaps {
			notes = append(notes, fmt.Sprintf("%s is not surveyed: %s.", gap.Name, gap.Reason))
		}
	}
	result, err := s.Collect(reports)
	result.Notes, err = notes, cmp.Or(ctx.Err(), errors.Join(append(failures, err)...))
	if len(reports) == 0 && err == nil {
		err = errors.New(cmp.Or(strings.Join(notes, "\n"), fmt.Sprintf("no benchmark there matches %q", options.Bench)))
	}
	return result, err
}

// open builds the packages, and lists their benchmarks.
func (s *Surveyor) open(ctx context.Context, options Options) (subjects []*sampler.Subject, failures []error) {
	const sampleTime = 20 * time.Millisecond
	lab, err := sampler.NewLab(s.scratch, cmp.Or(options.Bench, "."), sampleTime)
	if err != nil {
		return nil, []error{err}
	}
	packages, err := gotest.Tool{Scratch: s.scratch, Tags: options.Tags}.List(ctx, options.Dir, options.Packages...)
	if err != nil {
		return nil, []error{err}
	}
	var all []string
	for _, pkg := range packages {
		if all = append(all, pkg.Benchmarks...); len(lab.Functions(pkg)) == 0 {
			continue
		}
		s.Progress("building " + pkg.ImportPath)
		subject, err := lab.Open(ctx, pkg)
		if err == nil {
			err = subject.List(ctx)
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		subjects = append(subjects, subject)
	}
	if len(subjects)+len(failures) == 0 {
		where := "those packages"
		if len(packages) == 1 {
			where = packages[0].ImportPath
		}
		failures = []error{fmt.Errorf("no benchmark in %s matches %q. There are:\n%s",
			where, options.Bench, cmp.Or(process.Excerpt([]byte(strings.Join(all, "\n"))), "none"))}
	}
	return subjects, failures
}

func (s *Surveyor) surveyAll(ctx context.Context, subject *sampler.Subject) (reports []*Report, err error) {
	if len(subject.Benchmarks) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	target, err := s.Open(ctx, subject)
	if err == nil {
		err = s.time(ctx, subject)
	}
	if err != nil {
		return nil, err
	}
	var failures []error
	for i, b := range subject.Benchmarks {
		if b.Failed || ctx.Err() != nil {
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

// time takes six samples on three layouts, and for a while more of a benchmark that is short of quiet figures.
// Without any, more samples bring its best one nearer to a quiet core's.
func (s *Surveyor) time(ctx context.Context, subject *sampler.Subject) error {
	const layouts, least, most, patience = 3, 2, 6, 300 * time.Millisecond
	for layout := range layouts { // so that the building is over before the first sample
		if err := subject.Link(ctx, layout); err != nil {
			return err
		}
	}
	for layout := range layouts {
		s.Progress(fmt.Sprintf("timing %s, on layout %d of %d", subject.ImportPath, layout+1, layouts))
		if err := subject.Link(ctx, layout); err != nil {
			return err
		}
		deadline := time.Now().Add(patience * time.Duration(len(subject.Benchmarks)))
		for attempt := 0; attempt < least || attempt < most && time.Now().Before(deadline); attempt++ {
			open := slices.DeleteFunc(slices.Clone(subject.Benchmarks), func(b *sampler.Benchmark) bool {
				_, cycles := subject.Figures(b)
				return b.Failed || attempt >= least && len(cycles) > layout
			})
			if err := subject.Sample(ctx, open, layout); err != nil {
				return err
			}
		}
	}
	return nil
}
