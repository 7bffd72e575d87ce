// Package bench stands in for `go test -bench`. It samples the user's benchmarks in
// rounds until each one's figure is certain enough, and writes ordinary benchmark text.
package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
)

// Defaults.
const (
	DefaultSampleTime = 20 * time.Millisecond
	DefaultMaxTime    = 10 * time.Minute
)

// When sampling stops. Ten samples on each side let one change in thousands be significant.
const (
	leastSamples = 10
	// A quiet figure is done once its interval is within quietPrecision, and a plain one within plainPrecision.
	quietPrecision, plainPrecision = 0.01, 0.02
	// mostSamples ends one whose processes simply differ, and mostRounds one on a core that is seldom quiet.
	mostSamples, mostRounds = 16, 24
)

// Options says what to sample.
type Options struct {
	Dir        string // "" for the current folder
	Packages   []string
	Bench      string
	Tags       string
	Count      int // 0 for as many as it takes
	SampleTime time.Duration
	MaxTime    time.Duration
	// EachRound, unless nil, is called when nothing else runs.
	EachRound func(context.Context)
	Progress  func(message string)
}

// Check refuses what cannot be measured.
func (o Options) Check() error {
	if o.SampleTime < time.Millisecond || o.MaxTime <= 0 {
		return errors.New("--benchtime must be 1ms or more, and --max-time positive")
	}
	return nil
}

// Result is what was sampled.
type Result struct {
	Text []byte
	// Notes says which benchmarks have only plain figures, and whether time ran out.
	Notes []string
	// Failures quotes each package that did not build, and each benchmark that failed or hung.
	Failures []error
}

type runner struct {
	Options
	Result
	facts    record.Sampling
	subjects []*sampler.Subject
	unbuilt  []byte
}

// Run returns the samples so far even with an error.
func Run(ctx context.Context, options Options) (Result, error) {
	options.SampleTime = cmp.Or(options.SampleTime, DefaultSampleTime)
	options.MaxTime = cmp.Or(options.MaxTime, DefaultMaxTime)
	options.Bench = cmp.Or(options.Bench, ".")
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	r := &runner{Options: options, facts: record.Sampling{Timestamp: time.Now().UnixNano()}}
	r.facts.Commit, r.facts.Modified = commitOf(ctx, scratch, r.Dir)
	if err = r.open(ctx, scratch); err == nil {
		err = r.sample(ctx)
	}
	if ctx.Err() != nil {
		err, r.facts.CutShort = errors.New("interrupted"), true
	}
	return r.Result, errors.Join(err, r.write())
}

// commitOf returns "" outside a git repository.
func commitOf(ctx context.Context, scratch *process.Scratch, dir string) (commit string, modified bool) {
	git := func(args ...string) string {
		output, err := scratch.Output(ctx,
			process.Command{Dir: dir, Args: append([]string{"git", "--no-optional-locks"}, args...)})
		if err != nil {
			return ""
		}
		return output
	}
	return git("rev-parse", "--verify", "HEAD"), git("status", "--porcelain", "--untracked-files=no") != ""
}

func (r *runner) open(ctx context.Context, scratch *process.Scratch) error {
	lab, err := sampler.NewLab(scratch, r.Bench, r.SampleTime)
	if err != nil {
		return err
	}
	packages, err := gotest.Tool{Scratch: scratch, Tags: r.Tags}.List(ctx, r.Dir, r.Packages...)
	if err != nil {
		return err
	}
	packages = slices.DeleteFunc(packages, func(p gotest.Package) bool { return len(lab.Functions(p)) == 0 })
	if len(packages) == 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("No benchmark there matches %q.", r.Bench))
	}
	for i, pkg := range packages {
		r.Progress(fmt.Sprintf("building and listing %s (%d of %d)", pkg.ImportPath, i+1, len(packages)))
		s, err := lab.Open(ctx, pkg)
		if err != nil && ctx.Err() == nil {
			r.Failures = append(r.Failures, err)
			r.unbuilt = fmt.Appendf(r.unbuilt, "FAIL\t%s [build failed]\n", pkg.ImportPath)
			continue
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		r.subjects = append(r.subjects, s)
		if err := s.List(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sample always finishes its first round, so that no benchmark goes without a result.
func (r *runner) sample(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, r.MaxTime)
	defer cancel()
	var lastRound time.Duration
	for round := range cmp.Or(r.Count, mostRounds) {
		start, within := time.Now(), limited
		if round == 0 {
			within = ctx
		}
		left := sampler.Left(limited, lastRound, cmp.Or(r.Count, leastSamples)-round, cmp.Or(r.Count, mostRounds)-round)
		sampled, err := r.round(within, round, left)
		if err != nil && ctx.Err() == nil && sampler.OutOfTime(within) {
			r.facts.CutShort = true
			r.Notes = append(r.Notes, fmt.Sprintf("--max-time of %v ended the sampling in round %d.", r.MaxTime, round+1))
			return nil
		}
		if err != nil || !sampled {
			return err
		}
		lastRound = time.Since(start)
	}
	return nil
}

func (r *runner) round(ctx context.Context, round int, left string) (sampled bool, err error) {
	var subjects []*sampler.Subject
	open, total := map[*sampler.Subject][]*sampler.Benchmark{}, 0
	for _, s := range r.subjects {
		open[s] = slices.DeleteFunc(slices.Clone(s.Benchmarks),
			func(b *sampler.Benchmark) bool { return b.Failed || r.Count == 0 && isDone(s, b) })
		if total += len(open[s]); len(open[s]) > 0 {
			subjects = append(subjects, s)
		}
	}
	if total == 0 {
		return false, nil
	}
	r.Progress(fmt.Sprintf("round %d, with %d still to sample%s", round+1, total, left))
	if err := sampler.LinkAll(ctx, subjects, round); err != nil {
		return false, err
	}
	for attempt := 0; attempt == 0 || attempt < sampler.Attempts && r.Count == 0; attempt++ {
		for _, s := range subjects {
			if err := s.Sample(ctx, open[s], round); err != nil {
				return false, err
			}
			open[s] = slices.DeleteFunc(open[s], func(b *sampler.Benchmark) bool { return !s.LacksQuiet(b) })
		}
	}
	if r.EachRound != nil {
		r.EachRound(ctx)
	}
	return true, nil
}

func isDone(s *sampler.Subject, b *sampler.Benchmark) bool {
	nanos, cycles := s.Figures(b)
	if s.WhyPlain(b) != "" || len(nanos) == 0 {
		return b.Samples() >= mostSamples ||
			b.Samples() >= leastSamples && (len(nanos) == 0 || isWithin(nanos, plainPrecision))
	}
	return len(cycles) >= mostSamples || len(cycles) >= leastSamples && isWithin(cycles, quietPrecision)
}

func isWithin(samples []float64, precision float64) bool {
	summary := stats.Summarize(samples)
	low, high := summary.Bounds()
	return high-low <= 2*precision*summary.Median
}

func (r *runner) write() error {
	var body bytes.Buffer
	for _, s := range r.subjects {
		body.Write(s.Text(0))
		r.Failures = append(r.Failures, s.Failures...)
		for _, name := range s.Lost {
			r.Notes = append(r.Notes, record.Title(s.ImportPath, name)+
				" is left out: it did not run under that name in every process.")
		}
		for _, plain := range s.Plain() {
			r.Notes = append(r.Notes,
				fmt.Sprintf("%s has no quiet figure: %s.", record.Title(s.ImportPath, plain.Benchmark), plain.Reason))
		}
	}
	if body.Write(r.unbuilt); body.Len() == 0 {
		return nil
	}
	var text bytes.Buffer
	err := record.Line{Sampling: &r.facts}.Write(&text)
	text.WriteString(record.SamplingUnitLines())
	r.Text = append(text.Bytes(), body.Bytes()...)
	return err
}
