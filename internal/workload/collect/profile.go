package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// TakeProfile runs the benchmark alone.
func (b *Benchmark) TakeProfile(ctx context.Context) error {
	// A busy host gives it less of the CPU, and so fewer samples in the same time.
	const mostStretch, shareOfTimeLeft = 3, 3
	stretched := func(cpu time.Duration) time.Duration {
		length := time.Duration(float64(min(cpu, b.ProfileTime)) * min(b.timed.Slowdown(b.side), mostStretch))
		return max(time.Millisecond, min(length, b.timeLeft(ctx)/shareOfTimeLeft))
	}
	length, brief := stretched(b.ProfileTime), stretched(max(briefProfileTime, cmp.Or(b.timed.ShortestRun(), b.ProfileTime)))
	b.Progress(fmt.Sprintf("%s: profiling, for up to %v", b.label, length.Round(time.Second/10)))
	err := b.whyEnded(ctx, b.profile(ctx, length, brief))
	fail(b.Workload, evidence.Profiling, err)
	return err
}

func (b *Benchmark) profile(ctx context.Context, length, brief time.Duration) error {
	path, flags := filepath.Join(b.scratch.Dir, "profile"), b.timed.Alone(b.side)
	// A benchmark may be right only with the number of iterations that the user has fixed.
	isFixed := flags.BenchTime.Iterations > 0
	if !isFixed {
		flags.BenchTime.Length = length
	}
	if b.build.IsHooked() && !isFixed {
		if err := b.profileWhileTimed(ctx, path, flags, brief); err != nil || b.profiled != nil {
			return err
		}
	}
	result, err := b.binary.Run(ctx, append(flags.Args(), "-test.cpuprofile="+path)...)
	if err != nil {
		return fmt.Errorf("run alone and under the profiler's signals, %w", err)
	}
	series := result.Series(b.Name)
	if series == nil {
		return errors.New("run alone, it gave no result")
	}
	p, err := readPlainProfile(path, result, stats.Median(series.Values(record.TimeUnit)))
	if err == nil {
		b.setProfile(p)
		b.Profile.HasSetUp = true
	}
	return err
}

// profileWhileTimed gives nothing for a benchmark that runs where the hook cannot see it.
func (b *Benchmark) profileWhileTimed(ctx context.Context, path string, flags gotest.Flags, brief time.Duration) error {
	const firstCall = 20 * time.Millisecond
	request, err := hook.RequestProfile(path, b.timed.IterationsIn(firstCall, b.side), brief)
	if err != nil {
		return err
	}
	profiled := b.binary
	profiled.Env = slices.Concat(profiled.Env, request)
	var result *gotest.Result
	load := watchLoad(b.Machine.Allowed)
	counters := withCounters(func() { result, err = profiled.Run(ctx, flags.Args()...) })
	if err != nil {
		return fmt.Errorf("run alone and under the profiler's signals, %w", err)
	}
	taken := load.taken(len(load.cpus), result.BusyCores)
	p, err := hook.ReadProfile(path)
	if p == nil {
		return err
	}
	b.setProfile(p)
	b.Profile.Taken, b.untimed = record.Tidy(taken), max(0, result.Elapsed-p.Wall)
	// The counters cannot follow the timer.
	if mostlyTimed := 0.8; float64(p.Wall) > mostlyTimed*float64(result.Elapsed) {
		b.Profile.Counters = counters
	}
	return nil
}

// readPlainProfile takes what `go test -cpuprofile` writes.
func readPlainProfile(path string, run *gotest.Result, nanos float64) (*hook.TimedStacks, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	cpu, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("its CPU profile: %w", err)
	}
	const collectorsShare = 0.4
	p := &hook.TimedStacks{
		Wall: run.Elapsed, User: time.Duration(run.BusyCores * float64(run.Elapsed)),
		Procs: max(1, int(math.Ceil(run.BusyCores-collectorsShare))), Parallel: true,
		Iterations: int(float64(run.Elapsed) / max(nanos, 0.1)),
	}
	for _, s := range cpu.Sample {
		p.Samples = append(p.Samples, hook.Sample{Count: int(s.Value[0]), Frames: framesOf(s.Location)})
	}
	return p, nil
}

func (b *Benchmark) setProfile(p *hook.TimedStacks) {
	// A position-independent program lies elsewhere than its file says.
	var bias uint64
	if anchor, found := b.Target.table.Entry(b.binary.Path, hook.Anchor); found && p.Anchor != 0 {
		bias = p.Anchor - anchor.Address
	}
	recorded := &evidence.Sampled{
		Iterations: p.Iterations, Wall: p.Wall, User: p.User, Kernel: p.Kernel, Queued: p.Queued, PageFaults: p.PageFaults,
		Procs: p.Procs, Parallel: p.Parallel, Unsampled: p.Unsampled(), UntimedBytes: p.UntimedBytes,
	}
	for _, s := range p.Samples {
		isTheHooks := slices.ContainsFunc(s.Frames, func(f hook.Frame) bool { return hook.IsTheHooks(f.Function) })
		if len(s.Frames) > 0 && s.Count > 0 && !isTheHooks {
			stack := b.stackOf(s.Frames, bias)
			b.addCode(stack[0], symbols.Site{Object: b.binary.Path, Address: b.Program.Places[stack[0]].Address})
			recorded.Samples = append(recorded.Samples, evidence.Sample{Stack: stack, Count: s.Count})
		}
	}
	recorded.Samples = merged(recorded.Samples)
	for _, dump := range p.Dumps {
		var goroutines []evidence.Goroutine
		for _, g := range dump {
			goroutines = append(goroutines, evidence.Goroutine{ID: g.ID, State: g.State, Stack: b.stackOf(g.Frames, 0)})
		}
		recorded.Dumps = append(recorded.Dumps, goroutines)
	}
	b.profiled, b.Profile = p, recorded
}

func (b *Benchmark) stackOf(frames []hook.Frame, bias uint64) (stack evidence.Stack) {
	for len(frames) > 0 {
		inlined := max(0, slices.IndexFunc(frames, func(f hook.Frame) bool { return !f.Inlined }))
		var lines []evidence.Frame
		for _, f := range frames[:inlined+1] {
			lines = append(lines, evidence.Frame{Function: cmp.Or(f.Function, "unknown code"), File: f.File, Line: f.Line})
		}
		stack = append(stack, b.placeOnLines(symbols.Site{Object: b.binary.Path, Address: frames[0].Address - bias}, lines))
		frames = frames[inlined+1:]
	}
	return stack
}

// merged has each stack once.
func merged(samples []evidence.Sample) (distinct []evidence.Sample) {
	indexes := map[string]int{}
	for _, s := range samples {
		key := fmt.Sprint(s.Stack, s.InChild)
		if i, seen := indexes[key]; seen {
			distinct[i].Count += s.Count
		} else {
			indexes[key], distinct = len(distinct), append(distinct, s)
		}
	}
	return distinct
}
