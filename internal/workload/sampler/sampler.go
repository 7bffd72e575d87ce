// Package sampler takes samples of the user's benchmarks whose spread is their real uncertainty.
//
// Each sample comes from a process of its own, and each round of them from a binary with its
// functions in another order and its stack in another place. The binaries
// carry the hook, so a sample also has quiet figures where it can.
//
// A [Lab] holds what all packages share. A [Subject] is one package of one commit:
// it lists its benchmarks, samples them a batch at a time, and writes their text.
package sampler

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Lab is for one goroutine at a time, but for [Subject.Link].
type Lab struct {
	scratch    *process.Scratch
	pattern    benchmatch.Pattern
	bench      string
	sampleTime time.Duration

	gauge    quiet.Gauge
	hooks    map[string]preparedHook // by GOROOT
	subjects int
}

type preparedHook struct {
	builder gotest.Builder
	err     error
}

// NewLab refuses a pattern that is not valid.
func NewLab(scratch *process.Scratch, bench string, sampleTime time.Duration) (*Lab, error) {
	pattern, err := benchmatch.Compile(bench)
	return &Lab{
		scratch: scratch, pattern: pattern, bench: bench, sampleTime: sampleTime,
		gauge: quiet.Gauge{Floor: quiet.FloorHere()}, hooks: map[string]preparedHook{},
	}, err
}

// Functions returns those of a package's benchmark functions that the pattern can match.
func (l *Lab) Functions(pkg gotest.Package) []string {
	return slices.DeleteFunc(slices.Compact(slices.Clone(pkg.Benchmarks)),
		func(function string) bool { return l.pattern.Within(function) == "" })
}

// Subject is a package whose benchmarks are sampled.
type Subject struct {
	gotest.Package
	Benchmarks []*Benchmark
	// Failures quotes each function that failed or hung. The others are sampled all the same.
	Failures []error
	// Lost names those that gave a result only when they were listed, as when a name holds a port.
	Lost []string
	// Gaps holds those that were skipped, or gave no result.
	Gaps []benchtext.Gap

	lab *Lab
	builds
	// unhooked is why no benchmark can have quiet figures, or "".
	unhooked string
	// together has one process run all the functions.
	together bool
	header   []string // the lines that testing prints first, and any Unit lines
	gaps     []byte   // benchmark text that names those without a result
}

// Benchmark is one that gives a result line.
type Benchmark struct {
	Name string // without "Benchmark", with any -N
	// Failed says that it has no result after all.
	Failed bool

	function   *function
	iterations int    // of its usual run
	kernel     string // of a case of the suite
	samples    []*sample
}

// function is a top-level benchmark, and how it must be run.
type function struct {
	name string
	// whole says that it runs with all its matching sub-benchmarks, and uncut, unless "", why it runs without the hook.
	whole bool
	uncut string
	usual time.Duration // for one process
}

// Open builds a package's first binary, with the hook if that fits.
func (l *Lab) Open(ctx context.Context, pkg gotest.Package) (*Subject, error) {
	l.subjects++
	s := &Subject{Package: pkg, lab: l}
	s.stem = filepath.Join(l.scratch.Dir, fmt.Sprint("subject", l.subjects))
	env, err := pkg.GoEnv(ctx)
	if err != nil {
		return nil, err
	}
	prepared, found := l.hooks[env.GOROOT]
	if !found {
		prepared.builder, prepared.err = hook.Prepare(ctx, pkg, s.stem+"-hook")
		l.hooks[env.GOROOT] = prepared
	}
	if misfit, is := errors.AsType[hook.Misfit](prepared.err); is {
		s.unhooked = string(misfit)
	} else if prepared.err != nil {
		return nil, prepared.err
	} else {
		s.unhooked, s.hooked = hook.WhyNoProbe(env), true
	}
	return s, s.buildFirst(ctx, prepared.builder, env)
}

// Find returns a benchmark that has not failed, or nil.
func (s *Subject) Find(name string) *Benchmark {
	if i := slices.IndexFunc(s.Benchmarks, func(b *Benchmark) bool { return b.Name == name && !b.Failed }); i >= 0 {
		return s.Benchmarks[i]
	}
	return nil
}

// Samples returns how many the benchmark has.
func (b *Benchmark) Samples() int { return len(b.samples) }

// Forget drops the sample of a round, if there is one.
func (b *Benchmark) Forget(round int) {
	b.samples = slices.DeleteFunc(b.samples, func(s *sample) bool { return s.round == round })
}

// Align has a benchmark's two versions do the same number of iterations, so that fixed costs weigh the same.
// The suite's cases get the same kernel if the base has the head's, so that the luck of a trial is not taken for a change.
func Align(ctx context.Context, base *Subject, before, after *Benchmark) {
	fewer := min(before.iterations, after.iterations)
	before.iterations, after.iterations = fewer, fewer
	if before.kernel != after.kernel {
		if _, err := base.first.Run(ctx, base.suiteArgs(after)...); err == nil {
			before.kernel = after.kernel
		}
	}
}
