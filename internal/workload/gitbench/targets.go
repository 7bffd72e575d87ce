package gitbench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// target is one benchmark, and the arguments that take one sample of it on each side.
type target struct {
	pkg, name string
	args      [2][]string // nil on a side that lacks it
	kernels   [2]string   // of a case of the suite
}

func (t *target) shared() bool { return t.args[base] != nil && t.args[head] != nil }

// findTargets runs each package's benchmarks briefly, which is the only way to
// learn their names, and tells how many iterations make a sample.
func (r *runner) findTargets(ctx context.Context, packages []string) error {
	for _, pkg := range packages {
		for which, s := range r.sides {
			if _, has := s.packages[pkg]; !has {
				continue
			}
			r.Progress(fmt.Sprintf("building %s at %s", pkg, s.label))
			result, err := s.run(ctx, build{pkg, 0}, gotest.Args(cmp.Or(r.Bench, "."), r.SampleTime.String()))
			if err != nil {
				return err
			}
			r.addTargets(pkg, which, result.File)
		}
	}
	if !slices.ContainsFunc(r.targets, (*target).shared) {
		return fmt.Errorf("%s and %s have no benchmark in common that matches %q",
			r.sides[base].label, r.sides[head].label, cmp.Or(r.Bench, "."))
	}
	r.shareKernels(ctx)
	return nil
}

func (r *runner) target(pkg, name string) *target {
	i := slices.IndexFunc(r.targets, func(t *target) bool { return t.pkg == pkg && t.name == name })
	if i < 0 {
		i, r.targets = len(r.targets), append(r.targets, &target{pkg: pkg, name: name})
	}
	return r.targets[i]
}

func (r *runner) addTargets(pkg string, which int, listing *benchtext.File) {
	for _, series := range listing.Others {
		t := r.target(pkg, series.Name)
		// Both sides do the same number of iterations, so that fixed costs weigh the same.
		if t.args[which] = t.args[base]; t.args[which] != nil {
			continue
		}
		benchtime := r.SampleTime.String()
		if nanos := series.Values(record.TimeUnit); len(nanos) > 0 && nanos[0] > 0 {
			benchtime = fmt.Sprintf("%.0fx", min(1e9, math.Ceil(float64(r.SampleTime)/nanos[0])))
		}
		t.args[which] = gotest.Args(gotest.Only(series.Name), benchtime)
	}
	for _, run := range listing.Runs {
		for _, line := range run.Facts {
			if line.Case != nil {
				t := r.target(pkg, line.Case.Benchmark)
				t.kernels[which], t.args[which] = line.Case.Kernel, suiteArgs(t.name, line.Case.Kernel, r.SampleTime)
			}
		}
	}
}

// suiteArgs pins the kernel, since a trial in each process would split the samples.
func suiteArgs(name, kernel string, sampleTime time.Duration) []string {
	return append(gotest.Args(gotest.Only(name), sampleTime.String()), "-ridgeline.kernel="+kernel)
}

// shareKernels has the base use the head's choice of kernel where it has that
// one, so that the luck of a trial is not taken for a change.
func (r *runner) shareKernels(ctx context.Context) {
	for _, t := range r.targets {
		if t.shared() && t.kernels[base] != t.kernels[head] {
			if _, err := r.sides[base].run(ctx, build{t.pkg, 0}, t.args[head]); err == nil {
				t.args[base] = t.args[head]
			}
		}
	}
}
