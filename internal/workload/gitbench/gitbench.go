// Package gitbench measures two commits in turn. Each sample is a process of
// its own, run right beside its counterpart, so that drift hits both.
//
// A side is a checkout, or the working tree. A package that differs between them becomes a pair of
// the sampler's subjects. After the first rounds, only the benchmarks that are still in doubt go on, each
// round on new layouts. All that is learnt goes into each side's text, and the verdict follows from those alone.
package gitbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/sampler"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
)

// Defaults. On a shared machine, many short samples see through noise better than a few long ones.
const (
	DefaultCount      = 4
	DefaultSampleTime = 10 * time.Millisecond
	DefaultMaxTime    = 10 * time.Minute
)

const base, head = 0, 1

// Options says what to compare.
type Options struct {
	Dir        string // "" for the current folder
	Range      string // BASE or BASE..HEAD
	Packages   []string
	Bench      string
	Tags       string
	Count      int
	SampleTime time.Duration
	MaxTime    time.Duration
	Thresholds compare.Thresholds
	Progress   func(message string)
	// Survey, unless nil, has each regression surveyed on both sides.
	Survey *survey.Settings
}

// Check refuses what cannot be measured.
func (o Options) Check() error {
	if o.Count < 1 || o.SampleTime < time.Millisecond || o.MaxTime <= 0 {
		return errors.New("--count must be 1 or more, --benchtime 1ms or more, and --max-time positive")
	}
	return nil
}

// Texts holds the benchmark text of the base and of the head.
type Texts [2][]byte

// Result is the comparison and the samples behind it.
type Result struct {
	*compare.Comparison
	// All holds every sample, and Rechecks those after the first rounds.
	All, Rechecks Texts
	// Failures quotes each benchmark that failed or hung. The others are compared all the same.
	Failures []error
	// Surveys holds each side's of the regressions.
	Surveys [2]survey.Result
}

type runner struct {
	Options
	Result
	sides     [2]*side
	pairs     []pair
	unchanged []string // import paths
	started   time.Time
	cutShort  bool
}

// Run leaves the repository as it found it, however it ends. On an error the
// result holds the texts so far and no comparison.
func Run(ctx context.Context, options Options) (Result, error) {
	options.Count = cmp.Or(options.Count, DefaultCount)
	options.SampleTime = cmp.Or(options.SampleTime, DefaultSampleTime)
	options.MaxTime, options.Bench = cmp.Or(options.MaxTime, DefaultMaxTime), cmp.Or(options.Bench, ".")
	r := &runner{Options: options, started: time.Now()}
	limited, cancel := context.WithTimeout(ctx, r.MaxTime)
	defer cancel()
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	r.Comparison, err = r.run(limited, scratch)
	r.cutShort = r.cutShort || err != nil
	r.All, r.Rechecks = r.texts(0), r.texts(r.Count)
	r.gatherFailures()
	if err == nil {
		r.explain(limited, scratch)
		err = ctx.Err()
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case limited.Err() != nil:
		detail := strings.TrimSuffix(strings.TrimSuffix(err.Error(), limited.Err().Error()), ": ")
		err = fmt.Errorf("--max-time of %v ran out before the first round was done (%s), so every benchmark "+
			"is undecided: raise it, or narrow --bench or the packages", r.MaxTime, cmp.Or(detail, "while sampling"))
	}
	return r.Result, err
}

func (r *runner) run(ctx context.Context, scratch *process.Scratch) (*compare.Comparison, error) {
	packages, err := r.open(ctx, scratch)
	if err != nil {
		return nil, err
	}
	lab, err := sampler.NewLab(scratch, r.Bench, r.SampleTime)
	if err != nil {
		return nil, err
	}
	if err := r.findPairs(ctx, lab, packages); err != nil {
		return nil, err
	}
	if _, shared := r.wanted(nil); shared+len(r.unchanged) == 0 {
		return nil, r.nothingInCommon()
	}
	return r.measure(ctx)
}

func (r *runner) gatherFailures() {
	for _, p := range r.pairs {
		for which, s := range p {
			for i := 0; s != nil && i < len(s.Failures); i++ {
				r.Failures = append(r.Failures, fmt.Errorf("%s: %w", r.sides[which].label, s.Failures[i]))
			}
		}
	}
}

func (r *runner) nothingInCommon() error {
	text := fmt.Sprintf("%s and %s have no benchmark in common that matches %q and ran on both",
		r.sides[base].label, r.sides[head].label, r.Bench)
	for _, p := range r.pairs {
		for which, s := range p {
			// Before any sample, a subject's text is only why some benchmarks have none.
			if s != nil && len(s.Failures) == 0 && len(s.Text(0)) > 0 {
				text += fmt.Sprintf("\nOn %s:\n%s", r.sides[which].label, process.Excerpt(s.Text(0)))
			}
		}
	}
	return errors.New(text)
}

// open returns the import paths of the packages that either side has.
func (r *runner) open(ctx context.Context, scratch *process.Scratch) (packages []string, err error) {
	from, to, _ := strings.Cut(r.Range, "..")
	if from == "" || strings.HasPrefix(to, ".") {
		return nil, fmt.Errorf("--git %q: want BASE or BASE..HEAD; for a merge base, pass $(git merge-base A B)",
			r.Range)
	}
	repo, err := openRepository(ctx, scratch, r.Dir)
	if err != nil {
		return nil, err
	}
	if len(r.Packages) == 0 {
		r.Packages = []string{"."}
	}
	if i := slices.IndexFunc(r.Packages, filepath.IsAbs); i >= 0 {
		return nil, fmt.Errorf("name %s by a relative or an import path: an absolute one is the same code on both sides",
			r.Packages[i])
	}
	tool := gotest.Tool{Scratch: scratch, Tags: r.Tags}
	for which, revision := range []string{from, to} {
		r.sides[which], err = openSide(ctx, repo, tool, revision, filepath.Join(scratch.Dir, fmt.Sprint(which)))
		if err != nil {
			return nil, err
		}
	}
	for _, pattern := range r.Packages {
		var found []string
		for _, s := range r.sides {
			paths, err := s.list(ctx, pattern)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.label, err)
			}
			found = append(found, paths...)
		}
		if len(found) == 0 && !strings.Contains(pattern, "...") && r.sides[head].absent[pattern] {
			return nil, fmt.Errorf("neither side has the package %s", pattern)
		}
		packages = append(packages, found...)
	}
	slices.Sort(packages)
	return slices.Compact(packages), nil
}
