package survey

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// countedRun is how a benchmark is run under callgrind, which is some 600 times as slow.
type countedRun struct {
	benchmark  string
	flags      gotest.Flags
	iterations int
	// warmUp leaves out what only a first iteration does. For a long one, that is little, and costly to leave out.
	warmUp bool
}

func (t *Target) planCounts(b *runner.Benchmark, nanos float64, profile *hook.Profile) countedRun {
	const work, longestWarmUp, mostSpans = 1500 * time.Microsecond, 4 * time.Millisecond, 12
	if profile.Parallel { // valgrind runs one thread at a time
		nanos *= float64(profile.Procs)
	}
	iterations := float64(work) / nanos
	// Each stop of the timer costs a file.
	if profile.Spans > mostSpans {
		iterations = min(iterations, mostSpans*float64(profile.Iterations)/float64(profile.Spans))
	}
	return countedRun{b.Name, b.Alone(t.side), int(math.Ceil(iterations)), t.build.IsHooked() && nanos < float64(longestWarmUp)}
}

// steadyTrace corrects for what the set-up left in the cache, which can add up
// to the cache's size to the write-backs. Where that matters, a run of twice
// the length less the first leaves the traffic of the steady state.
func (t *Target) steadyTrace(ctx context.Context, plan countedRun, run callgrind.Run) (counts, error) {
	const tolerance = 0.01
	first, err := t.trace(ctx, plan, run)
	if err != nil {
		return first, err
	}
	total, lines := first.counted.Total(), float64(run.Cache.Size()/run.Cache.Line)
	doubt, traffic := min(lines, total.WriteBacks, total.Writes), total.ReadMisses+total.WriteBacks
	if doubt < tolerance*traffic || traffic < lines || doubt < tolerance*tolerance*total.Executed {
		return first, nil
	}
	run.Flow, plan.iterations = false, 2*plan.iterations
	second, err := t.trace(ctx, plan, run)
	for at, e := range first.counted {
		if longer := second.counted[at]; longer != nil {
			e.ReadMisses, e.WriteBacks = max(0, longer.ReadMisses-e.ReadMisses), max(0, longer.WriteBacks-e.WriteBacks)
		}
	}
	return first, err
}

// trace counts only the timed instructions, and no set-up.
func (t *Target) trace(ctx context.Context, plan countedRun, run callgrind.Run) (counts, error) {
	c := counts{iterations: float64(plan.iterations)}
	dir, err := os.MkdirTemp(t.scratch.Dir, "")
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(dir)
	run.Output = filepath.Join(dir, "out")
	variable, benchTime := hook.RequestCounting(plan.iterations, plan.warmUp)
	counted := t.binary
	counted.Under, counted.Env = run.Args(callgrind.DumpAtTimer), slices.Concat(counted.Env, callgrind.GoEnv(), []string{variable})
	plan.flags.BenchTime = benchTime
	result, err := counted.Run(ctx, plan.flags.Args()...)
	switch {
	case err != nil:
		return c, callgrind.Explain(err)
	case result.Series(plan.benchmark) == nil:
		return c, errors.New("under valgrind, it was skipped or had another name")
	}
	c.counted, c.whole, err = t.timer.Read(run.Output)
	return c, err
}
