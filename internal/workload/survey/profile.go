package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// defaultProfileTime gives 500 samples on a kernel that ticks 250 times a second.
const defaultProfileTime = 2 * time.Second

func (t *Target) profile(ctx context.Context, b *runner.Benchmark, r *Report) (*hook.Profile, error) {
	path := filepath.Join(t.scratch.Dir, "profile")
	flags := b.Alone(t.side)
	// A benchmark may be right only with the number of iterations that the user has fixed.
	isFixed := flags.BenchTime.Iterations > 0
	if !isFixed {
		flags.BenchTime.Length = cmp.Or(t.ProfileTime, defaultProfileTime)
	}
	args := flags.Args()
	if t.build.IsHooked() && !isFixed {
		const firstCall = 20 * time.Millisecond
		request, err := hook.RequestProfile(path, b.IterationsIn(firstCall, t.side))
		if err != nil {
			return nil, err
		}
		profiled := t.binary
		profiled.Env = slices.Concat(profiled.Env, request)
		var result *gotest.Result
		counters := withCounters(func() { result, err = profiled.Run(ctx, args...) })
		if err != nil {
			return nil, fmt.Errorf("run alone, %w", err)
		}
		p, err := hook.ReadProfile(path)
		// The counters cannot follow the timer.
		const mostlyTimed = 0.8
		if p != nil && float64(p.Wall) > mostlyTimed*float64(result.Elapsed) {
			r.counters = counters
		}
		if p != nil || err != nil {
			return p, err
		}
	}
	r.notef("Its profile could not follow its timer, so it includes the set-up.")
	result, err := t.binary.Run(ctx, append(args, "-test.cpuprofile="+path)...)
	if err != nil {
		return nil, fmt.Errorf("run alone, %w", err)
	}
	if result.Series(b.Name) == nil {
		return nil, errors.New("run alone, it gave no result")
	}
	return readPlainProfile(path, result)
}

// readPlainProfile takes what `go test -cpuprofile` writes.
func readPlainProfile(path string, run *gotest.Result) (*hook.Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	cpu, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("its CPU profile: %w", err)
	}
	const collectorsShare = 0.4
	p := &hook.Profile{
		Wall: run.Elapsed, User: time.Duration(run.BusyCores * float64(run.Elapsed)),
		Procs: max(1, int(math.Ceil(run.BusyCores-collectorsShare))), Parallel: true,
	}
	for _, s := range cpu.Sample {
		sample := hook.Sample{Count: int(s.Value[0])}
		for _, location := range s.Location {
			for i, line := range location.Line {
				sample.Frames = append(sample.Frames, hook.Frame{
					Address: location.Address, Inlined: i < len(location.Line)-1,
					Function: symbols.WithoutTypeArguments(line.Function.Name),
					File:     line.Function.Filename, Line: int(line.Line),
				})
			}
		}
		p.Samples = append(p.Samples, sample)
	}
	return p, nil
}

func (t *Target) inputOf(p *hook.Profile, program *program) causes.Profile {
	// A position-independent program lies elsewhere than its file says.
	var bias uint64
	if anchor, found := t.table.Entry(t.binary.Path, hook.Anchor); found && p.Anchor != 0 {
		bias = p.Anchor - anchor.Address
	}
	stackOf := func(frames []hook.Frame) (stack causes.Stack) {
		for len(frames) > 0 {
			inlined := max(0, slices.IndexFunc(frames, func(f hook.Frame) bool { return !f.Inlined }))
			var lines []causes.Frame
			for _, f := range frames[:inlined+1] {
				lines = append(lines,
					causes.Frame{Function: cmp.Or(f.Function, "unknown code"), File: f.File, Line: f.Line})
			}
			at := symbols.Site{Object: t.binary.Path, Address: frames[0].Address - bias}
			stack, frames = append(stack, program.locateLines(at, lines)), frames[inlined+1:]
		}
		return stack
	}
	in := causes.Profile{
		Wall: float64(p.Wall), CPU: float64(p.User + p.Kernel), Kernel: float64(p.Kernel),
		PageFaults: float64(p.PageFaults),
	}
	for _, s := range p.Samples {
		if len(s.Frames) > 0 && !isTheHooks(s.Frames) {
			in.Samples = append(in.Samples, causes.Sample{Stack: stackOf(s.Frames), Count: float64(s.Count)})
		}
	}
	findWaits(p, &in, stackOf)
	return in
}

func isTheHooks(frames []hook.Frame) bool {
	return slices.ContainsFunc(frames, func(f hook.Frame) bool {
		return strings.HasPrefix(f.Function, "testing.rlCollect") || f.Function == "testing.rlUsageNow"
	})
}
