package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	// glimpseLength is that of each benchmark in a trace with no run of the full length.
	glimpseLength = 10 * time.Millisecond
	// tracePatience is short, since what a trace gives up on is only timed.
	tracePatience = 15 * time.Second
)

// TraceRequest asks which of some functions a binary's benchmarks enter, and which of some files they open.
type TraceRequest struct {
	// Benchmarks holds the functions to run, named as in "BenchmarkFoo".
	Benchmarks []string
	// InFull holds the results that run for the full length. The others run briefly.
	InFull           []string
	Functions, Files []string
}

// Met is some of those. A file counts even if another process has opened it meanwhile.
type Met struct {
	Functions, Files []string
	// IsSkipped says that a benchmark or one of its sub-benchmarks was.
	IsSkipped bool
}

// Add returns both.
func (m Met) Add(more Met) Met {
	return Met{slices.Concat(m.Functions, more.Functions), slices.Concat(m.Files, more.Files), m.IsSkipped || more.IsSkipped}
}

// Trace is the answer. It has only the benchmark functions that ran to their end without a failure.
type Trace struct {
	AtStartup  Met
	Benchmarks map[string]Met
	// Results holds their names, as a [Benchmark] has them, and InFull those that ran for the full length.
	Results, InFull []string
	// Startup is how long the process took to come to its first benchmark.
	Startup time.Duration
}

// Add takes in another of the same binary.
func (t *Trace) Add(more Trace) {
	if t.AtStartup = t.AtStartup.Add(more.AtStartup); t.Benchmarks == nil {
		t.Benchmarks = map[string]Met{}
	}
	for function, met := range more.Benchmarks {
		t.Benchmarks[function] = t.Benchmarks[function].Add(met)
	}
	t.InFull = append(t.InFull, more.InFull...)
	t.Results = append(t.Results, slices.DeleteFunc(more.Results, func(name string) bool { return slices.Contains(t.Results, name) })...)
}

// tracer notes what a subject's one process meets.
type tracer struct {
	traps hook.Traps
	opens *opens
	// current is the benchmark function that has begun last, or "" before the first.
	current string
	started time.Time
	startup time.Duration
	met     map[string]Met
	err     error
}

// CanTrace reports whether its binary can answer a [TraceRequest].
func (b *Build) CanTrace() bool { return b.canRun() && b.IsHooked() && b.hasTraps }

// Trace runs benchmarks untimed, and leaves the build as it was. Those of different builds may run at once.
func (r *Runner) Trace(ctx context.Context, build *Build, request TraceRequest) (Trace, error) {
	dir, err := os.MkdirTemp(build.dir, "")
	if err != nil {
		return Trace{}, err
	}
	defer os.RemoveAll(dir)
	traps, err := hook.NewTraps(filepath.Join(dir, "traps"), request.Functions)
	if err != nil {
		return Trace{}, err
	}
	opens, err := watchOpens(request.Files)
	if err != nil {
		return Trace{}, err
	}
	defer opens.close()
	own := &Build{Package: build.Package, Binary: build.Binary, dir: dir}
	own.Binary.Env = append(slices.Clone(own.Binary.Env), traps.Request(), "TMPDIR="+dir, "TMP="+dir)
	s := r.NewSubject(own)
	s.tracer = &tracer{traps: traps, opens: opens, met: map[string]Met{}, started: time.Now()}
	if len(request.InFull) == 0 {
		s.stateLength = glimpseLength
	}
	s.Narrow(Scope{Needs: func(string) []string { return nil }, Owns: func(name string) bool { return slices.Contains(request.InFull, name) }})
	s.Admit(request.Benchmarks...)
	s.plan(Goal{}, nil)
	children, err := s.lead(ctx, []int{0})
	if err != nil {
		return Trace{}, err
	}
	return s.traceOf(children[0])
}

// begin gives what has been met so far to the function before.
func (t *tracer) begin(function string) {
	t.startup = cmp.Or(t.startup, time.Since(t.started))
	entered, errTraps := t.traps.Take()
	opened, errOpens := t.opens.take()
	t.met[t.current] = t.met[t.current].Add(Met{Functions: entered, Files: opened})
	t.current, t.err = function, cmp.Or(t.err, errTraps, errOpens)
}

func (s *Subject) traceOf(c *child) (Trace, error) {
	t := s.tracer
	if t.begin(t.current); t.err != nil || c.result == nil {
		return Trace{}, cmp.Or(t.err, c.err)
	}
	trace := Trace{AtStartup: t.met[""], Benchmarks: t.met, Startup: t.startup}
	delete(trace.Benchmarks, "")
	if !c.output.ended {
		delete(trace.Benchmarks, t.current)
	}
	for _, gap := range c.result.Gaps {
		if met, hasRun := trace.Benchmarks[record.FunctionOf(gap.Name)]; hasRun {
			trace.Benchmarks[record.FunctionOf(gap.Name)] = met.Add(Met{IsSkipped: true})
		}
	}
	for _, failure := range s.failuresOf(c) {
		if failure.name == "" {
			return Trace{}, failure.Failure
		}
		delete(trace.Benchmarks, record.FunctionOf(failure.name))
	}
	names, _ := c.samples()
	trace.Results = slices.DeleteFunc(names, func(name string) bool {
		_, isWhole := trace.Benchmarks[record.FunctionOf(name)]
		return !isWhole
	})
	trace.InFull = slices.DeleteFunc(slices.Clone(trace.Results), func(name string) bool { return !s.owns(name) })
	return trace, nil
}
