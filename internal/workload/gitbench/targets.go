package gitbench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// target is one benchmark.
type target struct {
	pkg, name string
	on        [2]*sampling // nil on a side that lacks it, or where it has failed
}

// sampling is how one side takes a sample of a target, and those that it has taken.
type sampling struct {
	args       []string
	iterations float64       // 0 if the sample is by time
	kernel     string        // of a case of the suite
	usual      time.Duration // for one process
	texts      [stages][]byte
}

func (t *target) shared() bool { return t.on[base] != nil && t.on[head] != nil }

// findTargets lists each package's benchmarks on both sides.
func (r *runner) findTargets(ctx context.Context, packages []string) error {
	pattern, err := benchmatch.Compile(r.Bench)
	if err != nil {
		return err
	}
	for _, pkg := range packages {
		for which, s := range r.sides {
			matches := func(function string) bool { return pattern.Within(function) != "" }
			if !slices.ContainsFunc(s.packages[pkg].Benchmarks, matches) {
				continue
			}
			r.Progress(fmt.Sprintf("building %s at %s", pkg, s.label))
			if err := r.listOn(ctx, which, pkg, pattern); err != nil {
				return fmt.Errorf("%s: %w", s.label, err)
			}
		}
	}
	r.shareKernels(ctx)
	return nil
}

func (r *runner) listOn(ctx context.Context, which int, pkg string, pattern benchmatch.Pattern) error {
	s := r.sides[which]
	if err := s.checkOrigin(ctx, pkg); err != nil {
		return err
	}
	binary, err := s.binary(ctx, build{pkg, 0})
	if err != nil {
		return err
	}
	listings, err := binary.List(ctx, pattern, r.SampleTime.String())
	for _, listing := range listings {
		if listing.Failure != nil {
			r.fail(which, pkg, strings.TrimPrefix(listing.Function, "Benchmark"), listing.Failure)
			continue
		}
		for _, gap := range listing.Result.Gaps {
			gap.Package = pkg
			s.gaps = gap.AppendSkip(s.gaps)
		}
		r.addTargets(pkg, which, listing.Result)
	}
	return err
}

// fail records that a benchmark has no result on a side, in a way that the gate cannot pass.
func (r *runner) fail(which int, pkg, name string, failure *gotest.Failure) {
	s := r.sides[which]
	s.gaps = benchtext.Gap{Package: pkg, Name: name, Reason: failure.Why}.AppendFailure(s.gaps)
	r.Failures = append(r.Failures, fmt.Errorf("%s: Benchmark%s of %s: %w", s.label, name, pkg, failure))
}

func (r *runner) target(pkg, name string) *target {
	i := slices.IndexFunc(r.targets, func(t *target) bool { return t.pkg == pkg && t.name == name })
	if i < 0 {
		i, r.targets = len(r.targets), append(r.targets, &target{pkg: pkg, name: name})
	}
	return r.targets[i]
}

func (r *runner) addTargets(pkg string, which int, listing *gotest.Result) {
	const mostIterations = 1e9 // as in package testing
	for _, series := range listing.Others {
		t, s := r.target(pkg, series.Name), &sampling{usual: listing.Elapsed}
		benchtime := r.SampleTime.String()
		if nanos := series.Values(record.TimeUnit); len(nanos) > 0 {
			s.iterations = min(mostIterations, math.Ceil(float64(r.SampleTime)/nanos[0]))
			// Both sides do the same number of iterations, so that fixed costs weigh the same.
			if t.on[base] != nil {
				s.iterations = cmp.Or(t.on[base].iterations, s.iterations)
			}
			s.usual += time.Duration(min(s.iterations*nanos[0], float64(r.MaxTime)))
			benchtime = fmt.Sprintf("%.0fx", s.iterations)
		}
		s.args = append(gotest.Args(gotest.Only(series.Name), benchtime), "-test.benchmem")
		t.on[which] = s
	}
	for _, run := range listing.Runs {
		for _, line := range run.Facts {
			if c := line.Case; c != nil {
				// The kernel is pinned, since a trial in each process would split the samples.
				args := append(gotest.Args(gotest.Only(c.Benchmark), r.SampleTime.String()),
					"-ridgeline.kernel="+c.Kernel)
				r.target(pkg, c.Benchmark).on[which] = &sampling{args: args, kernel: c.Kernel, usual: listing.Elapsed}
			}
		}
	}
}

// shareKernels has the base use the head's choice of kernel where it has that
// one, so that the luck of a trial is not taken for a change.
func (r *runner) shareKernels(ctx context.Context) {
	for _, t := range r.targets {
		if !t.shared() || t.on[base].kernel == t.on[head].kernel {
			continue
		}
		if _, err := r.sides[base].binaries[build{t.pkg, 0}].Run(ctx, t.on[head].args...); err == nil {
			t.on[base].args = t.on[head].args
		}
	}
}

// A sample has hung once it has taken hungFactor times as long as usual and
// hungSlack more. When --max-time ends it sooner, lateSlack is enough to say so.
const (
	hungFactor = 10
	hungSlack  = time.Minute
	lateSlack  = time.Second
)

// sample takes one on one side, and returns its text. If the benchmark gives
// none, that side's record says why, and its earlier samples are dropped.
func (r *runner) sample(ctx context.Context, t *target, which, layout int) ([]byte, error) {
	side, s := r.sides[which], t.on[which]
	binary, err := side.binary(ctx, build{t.pkg, layout})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side.label, err)
	}
	limited, cancel := context.WithTimeout(ctx, hungFactor*s.usual+hungSlack)
	defer cancel()
	start := time.Now()
	result, err := binary.Run(limited, s.args...)
	failure, failed := errors.AsType[*gotest.Failure](err)
	switch took := time.Since(start); {
	case failed:
		r.fail(which, t.pkg, t.name, failure)
	case errors.Is(err, context.DeadlineExceeded) && took > hungFactor*s.usual+lateSlack:
		r.fail(which, t.pkg, t.name, &gotest.Failure{
			Why: "it hung, and was killed",
			Output: fmt.Sprintf("a sample had taken %v, and now ran for %v",
				s.usual.Round(time.Millisecond), took.Round(time.Second)),
		})
	case err != nil:
		return nil, err
	case s.kernel == "" && result.Series(t.name) == nil:
		gap := benchtext.Gap{Package: t.pkg, Name: t.name, Reason: "it ran at first, but gave no result alone or later"}
		side.gaps = gap.AppendFailure(side.gaps)
	default:
		s.usual = result.Elapsed
		return t.own(result), nil
	}
	t.on[which] = nil
	return nil, ctx.Err()
}

// own returns a sample's text without the results of other benchmarks that its pattern could not exclude.
func (t *target) own(result *gotest.Result) (text []byte) {
	if len(result.Others) <= 1 {
		return result.Text
	}
	for line := range bytes.Lines(result.Text) {
		if !bytes.HasPrefix(line, []byte("Benchmark")) || bytes.HasPrefix(line, []byte("Benchmark"+t.name+" ")) {
			text = append(text, line...)
		}
	}
	return text
}
