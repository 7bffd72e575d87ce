package collect

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// Target is a package whose benchmarks are surveyed.
type Target struct {
	*Collector
	side   int
	build  *runner.Build
	binary gotest.Binary

	dirs    packageDirs
	sources sourceFiles

	// uncounted, unless nil, is why this machine cannot count.
	uncounted error
	table     symbols.Table
	timer     callgrind.Timer

	remarks compiler.Remarks
	asked   []string // the packages whose remarks those are
}

// Open builds what a package's surveys need.
func (c *Collector) Open(ctx context.Context, subject *runner.Subject, side int) (*Target, error) {
	ctx, cancel := context.WithTimeout(ctx, max(c.MaxTime, runner.DefaultMaxTime))
	defer cancel()
	t := &Target{Collector: c, side: side, build: subject.Sides[side], uncounted: callgrind.WhyNot(), remarks: compiler.Remarks{}}
	t.sources = sourcesBuiltAt(time.Now())
	var asking sync.WaitGroup
	defer asking.Wait()
	asking.Go(func() { t.askCompiler(ctx, subject.ImportPath) })
	var linking errgroup.Group
	var twin gotest.Binary
	linking.Go(func() (err error) {
		t.dirs, err = c.dirsOf(ctx, t.build.Package)
		return err
	})
	linking.Go(func() (err error) {
		t.binary, err = t.build.LinkWithSymbols(ctx, "surveyed", "-w")
		return err
	})
	if t.uncounted != nil {
		return t, linking.Wait()
	}
	linking.Go(func() (err error) {
		twin, err = t.linkTwin(ctx)
		return err
	})
	if err := linking.Wait(); err != nil {
		return nil, err
	}
	t.table.Describe(t.binary.Path, twin.Path)
	t.timer, t.uncounted = callgrind.FindTimer(&t.table, t.binary.Path, hook.Baseline, hook.Begins)
	return t, nil
}

// linkTwin keeps the DWARF out of the binary that runs, since valgrind reads it slowly.
func (t *Target) linkTwin(ctx context.Context) (gotest.Binary, error) {
	return t.build.LinkWithSymbols(ctx, "described", "-w=0 -compressdwarf=false")
}

// describeBinary links that twin if nothing has needed it yet.
func (t *Target) describeBinary(ctx context.Context) error {
	if t.table.Twins != nil {
		return nil
	}
	twin, err := t.linkTwin(ctx)
	if err == nil {
		t.table.Describe(t.binary.Path, twin.Path)
	}
	return err
}

// CanCount reports whether this machine can count its instructions.
func (t *Target) CanCount() bool { return t.uncounted == nil }

// Timed returns the evidence of a benchmark that the runner has sampled. Until its other steps are taken, they count as interrupted.
func Timed(subject *runner.Subject, b *runner.Benchmark, side int) *evidence.Workload {
	build := subject.Sides[side]
	w := &evidence.Workload{Name: b.Name, Arch: build.Arch, Timing: evidence.Timing{
		Header: build.Header(), Results: b.Lines(side), WhyPlain: redact.Text(b.WhyPlain(side)),
		FastestCycles: b.FastestCycles(side), Width: b.WidthAtFastest(side),
	}}
	fail(w, evidence.Profiling, errInterrupted)
	return w
}

// Benchmark is one whose evidence is being collected.
type Benchmark struct {
	*Target
	*recorder
	timed *runner.Benchmark
	label string
	// profiled is nil until it has a profile.
	profiled *hook.TimedStacks
	// untimed is the rest of that run: the start of the program, and the set-up.
	untimed time.Duration
}

// Begin goes on from what [Timed] has returned. The label starts its messages.
func (t *Target) Begin(w *evidence.Workload, timed *runner.Benchmark, label string) *Benchmark {
	return &Benchmark{Target: t, recorder: newRecorder(w, &t.table, t.dirs.find, t.sources), timed: timed, label: label}
}
