package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// Target is a package whose benchmarks are surveyed.
type Target struct {
	*Surveyor
	side   int
	build  *runner.Build
	binary gotest.Binary

	// uncounted, unless nil, is why this machine cannot count.
	uncounted error
	table     symbols.Table
	timer     callgrind.Timer

	remarks compiler.Remarks
	asked   []string // the packages whose remarks those are
}

// Open builds what a package's surveys need.
func (s *Surveyor) Open(ctx context.Context, subject *runner.Subject, side int) (t *Target, err error) {
	ctx, cancel := context.WithTimeout(ctx, max(s.MaxTime, runner.DefaultMaxTime))
	defer cancel()
	t = &Target{Surveyor: s, side: side, build: subject.Sides[side], uncounted: callgrind.WhyNot()}
	// valgrind reads DWARF slowly, so that goes into a twin.
	if t.binary, err = t.build.LinkWithSymbols(ctx, "surveyed", "-w"); err != nil {
		return nil, err
	}
	t.askCompiler(ctx, subject.ImportPath)
	if canCount := t.uncounted == nil; !canCount {
		return t, nil
	}
	twin, err := t.build.LinkWithSymbols(ctx, "described", "-w=0 -compressdwarf=false")
	if err != nil {
		return nil, err
	}
	t.table.Twins = map[string]string{t.binary.Path: twin.Path}
	t.timer, t.uncounted = callgrind.FindTimer(&t.table, t.binary.Path, hook.Baseline)
	return t, nil
}

// askCompiler leaves a finding without the compiler's words if it fails.
func (t *Target) askCompiler(ctx context.Context, packages ...string) {
	packages = slices.DeleteFunc(packages, func(path string) bool { return slices.Contains(t.asked, path) })
	if len(packages) > 0 {
		t.asked = append(t.asked, packages...)
		_ = t.build.Recompile(ctx, compiler.Flag, packages, t.remarks.Read)
	}
}

// isOwn takes the package's whole module for the user's code, and in the standard library the package alone.
func (t *Target) isOwn(_ string, frame causes.Frame) bool {
	pkg := t.build.Package
	if pkg.Module.Path == "" {
		dir := filepath.Dir(frame.File)
		return dir == pkg.Dir || filepath.ToSlash(dir) == pkg.ImportPath
	}
	inside, isInside := strings.CutPrefix(frame.File, filepath.ToSlash(cmp.Or(pkg.Module.Dir, pkg.Dir))+"/")
	// With -trimpath, a file's name starts with its module's.
	return isInside && !strings.HasPrefix(inside, "vendor/") ||
		strings.HasPrefix(frame.File, pkg.Module.Path+"/") || strings.HasPrefix(frame.File, pkg.Module.Path+"@")
}

// Survey takes a benchmark that has been sampled. If only the counting fails, it returns both the rest and an error.
func (t *Target) Survey(ctx context.Context, b *runner.Benchmark, label string) (*Report, error) {
	r, err := newReport(t.build.Header(), b.Lines(t.side))
	if err != nil {
		return nil, err
	}
	r.compiler, r.whyPlain, r.fastestCycles = t.build.GoVersion, b.WhyPlain(t.side), b.FastestCycles(t.side)
	t.Progress(label + ": profiling")
	var profile *hook.Profile
	if err := t.within(ctx, func(ctx context.Context) (err error) {
		profile, err = t.profile(ctx, b, r)
		return err
	}); err != nil {
		return nil, err
	}
	e := &evidence{Report: r, program: newProgram(&t.table, t.isOwn)}
	problem := t.uncounted
	if problem == nil {
		plan := t.planCounts(b, r.nanos(), profile)
		t.Progress(fmt.Sprintf("%s: counting %d× under callgrind", label, plan.iterations))
		err = t.within(ctx, func(ctx context.Context) error {
			return t.addCounts(ctx, e, profile.PeakBytes, func(ctx context.Context, run callgrind.Run) (counts, error) {
				return t.steadyTrace(ctx, plan, run)
			})
		})
		problem = err
	}
	if problem != nil {
		e.noteUncounted(problem)
	}
	input := t.inputOf(profile, e.program)
	if input.Threads > 1 && r.whyPlain == "" {
		err = errors.Join(err, r.dropQuiet(runner.HasCompany))
	}
	t.explain(ctx, e, input)
	t.askCompiler(ctx, e.ownPackages()...)
	e.describe(&t.remarks)
	t.measureRoof(ctx, r)
	return r, err
}

var errInterrupted = errors.New("it was interrupted")

// within gives one part of a survey its time.
func (s *Surveyor) within(ctx context.Context, part func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.MaxTime)
	defer cancel()
	switch err := part(limited); {
	case err != nil && ctx.Err() != nil:
		return errInterrupted
	case err != nil && limited.Err() != nil:
		return fmt.Errorf("it took longer than the --max-time of %v", s.MaxTime)
	default:
		return err
	}
}

// ownPackages returns those of the user's in which it spends time.
func (e *evidence) ownPackages() (paths []string) {
	if e.explanation == nil {
		return nil
	}
	for _, c := range e.explanation.Charges {
		blame := c.Stack.Blame()
		path := strings.TrimSuffix(causes.PackageOf(blame.Frame.Function), "_test")
		if blame.Own && c.Share > leastShare && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// compareWithDeclared points out where the benchmark's own roofline.Work is off.
func (r *Report) compareWithDeclared() {
	compare := func(unit string, counted, tolerance float64) {
		if declared := r.median(unit); declared > 0 && math.Abs(counted/declared-1) > tolerance {
			r.notef("It declares %.0f %s, and %.0f were counted.", declared, unit, counted)
		}
	}
	for _, dtype := range record.AllDTypes() {
		compare(dtype.Unit(), r.total.Ops[dtype], 0.01)
	}
	for _, level := range record.Levels() {
		compare(level.Unit(), r.total.Bytes[level], 0.1)
	}
}
