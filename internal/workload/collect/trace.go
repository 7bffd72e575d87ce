package collect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	// countedWork is the native CPU time of the iterations that are counted at first, and countedWall the most that they may wait.
	countedWork, countedWall = time.Millisecond, 200 * time.Millisecond
	// An iteration beyond longestWarmUp fills the nearer caches too soon to need one, and is costly to repeat.
	longestWarmUp = 4 * time.Millisecond
	// slowSetUp takes longer under the instrumentation than switching that off and on does.
	slowSetUp = 2 * time.Millisecond
	// mostSpans limits the stops of the timer, each of which costs a file.
	mostSpans = 12
	// startUp is about how long valgrind takes to translate a program.
	startUp = time.Second
)

// Count runs the benchmark under callgrind, unless that cannot be done or would not end in time.
func (b *Benchmark) Count(ctx context.Context) error {
	plan, why := b.planCounts(1), b.uncounted
	if needed := b.forecast(plan, callgrind.UsuallySlower); why == nil && needed > b.timeLeft(ctx) {
		why = b.tooSlowToCount(plan, needed)
	}
	if canCount := why == nil; !canCount {
		leaveOut(b.Workload, evidence.Counting, why)
		return nil
	}
	err := b.count(ctx, plan)
	fail(b.Workload, evidence.Counting, err)
	return err
}

// CountMore replaces the counts by those of that many times the first work. It reports whether it did.
func (b *Benchmark) CountMore(ctx context.Context, times float64) bool {
	plan := b.planCounts(times)
	return plan.Iterations > b.Counts.Iterations && b.canAfford(ctx, plan) && b.count(ctx, plan) == nil
}

func (b *Benchmark) tooSlowToCount(plan hook.Counting, needed time.Duration) error {
	var remedy string
	switch {
	case b.hasTimedSetUp():
		remedy = "call b.ResetTimer after its set-up, or "
	case plan.Iterations == 1:
		remedy = "give an iteration less to do, or "
	}
	return fmt.Errorf("under callgrind it would take about %v; %sraise --max-time", needed.Round(time.Second), remedy)
}

// canAfford is for runs that the survey can do without, so it leaves room for a forecast that is too low.
func (b *Benchmark) canAfford(ctx context.Context, plan hook.Counting) bool {
	return 2*b.forecast(plan, callgrind.UsuallySlower) < b.timeLeft(ctx)
}

func (b *Benchmark) hasTimedSetUp() bool { return b.profiled.Call.OfOne > 2*b.each(b.profiled.Wall) }

// each returns an iteration's part of a time of the profile.
func (b *Benchmark) each(total time.Duration) time.Duration {
	return total / time.Duration(max(1, b.profiled.Iterations))
}

func (b *Benchmark) planCounts(times float64) hook.Counting {
	p := b.profiled
	share := min(float64(countedWork)/float64(max(1, p.User)), float64(countedWall)/float64(max(1, p.Wall)))
	if p.Spans > mostSpans {
		share = min(share, mostSpans/float64(p.Spans))
	}
	const mostIterations = 1e9 // as in package testing
	plan := hook.Counting{
		Iterations: int(max(1, min(math.Ceil(times*share*float64(p.Iterations)), mostIterations))),
		From:       p.Call.From, SkipsSetUp: p.Call.Untimed > slowSetUp,
	}
	if b.each(p.User) < longestWarmUp || b.hasTimedSetUp() {
		plan.WarmUp = (plan.Iterations + 3) / 4
	}
	return plan
}

// cachesToSimulate leaves out an outer one that holds all the benchmark's memory.
func (b *Benchmark) cachesToSimulate() []callgrind.Cache {
	holdsAll := func(c callgrind.Cache) bool { // the margin is for sets that fill unevenly
		return c != b.caches[0] && b.profiled.PeakBytes > 0 && b.profiled.PeakBytes < c.Size()*3/4
	}
	return slices.DeleteFunc(slices.Clone(b.caches), holdsAll)
}

// forecast returns the time of all the runs, if callgrind is that many times as slow.
func (b *Benchmark) forecast(plan hook.Counting, slower float64) time.Duration {
	p, iterations := b.profiled, float64(plan.Iterations+plan.WarmUp)
	if plan.RepeatsWarmUp() {
		iterations += float64(plan.WarmUp)
	}
	share := iterations / float64(max(1, p.Iterations))
	timedSetUps := 2 * max(0, p.Call.OfOne-b.each(p.Wall))
	instrumented, uncounted := share*float64(p.User)+float64(timedSetUps), b.untimed+b.each(p.Wall)
	run := float64(startUp) + slower*instrumented + share*float64(p.Wall) + callgrind.SlowerUncounted*float64(uncounted)
	turns := math.Ceil(float64(len(b.cachesToSimulate())) / float64(runtime.GOMAXPROCS(0)))
	return time.Duration(turns * run * b.timed.Slowdown(b.side))
}

func (b *Benchmark) count(ctx context.Context, plan hook.Counting) error {
	b.Progress(fmt.Sprintf("%s: counting %d× under callgrind, for about %v",
		b.label, plan.Iterations, b.forecast(plan, callgrind.UsuallySlower).Round(time.Second)))
	runs, simulated := make([]cacheRun, len(b.caches)), b.cachesToSimulate()
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, cache := range b.caches {
		if runs[i].Cache = cache; slices.Contains(simulated, cache) {
			group.Go(func() error { return b.traceSteadily(running, plan, &runs[i], i == 0) })
		}
	}
	if err := group.Wait(); err != nil {
		return b.whyEnded(ctx, err)
	}
	b.setCounts(runs, plan.Iterations)
	return nil
}

// traceSteadily gives the misses a second run, with a longer warm-up, where they may only be those of filling the cache.
func (b *Benchmark) traceSteadily(ctx context.Context, plan hook.Counting, run *cacheRun, flow bool) (err error) {
	const mostLonger = 10
	if run.trace, err = b.trace(ctx, plan, callgrind.Run{Cache: run.Cache, Flow: flow}); err != nil || !b.build.IsHooked() {
		return err
	}
	needed := b.warmUpNeeded(plan, run)
	if run.cold = needed > plan.WarmUp; !run.cold {
		return nil
	}
	plan.WarmUp = min(needed, mostLonger*plan.Iterations)
	if !b.canAfford(ctx, plan) {
		return nil
	}
	warmed, err := b.trace(ctx, plan, callgrind.Run{Cache: run.Cache})
	if err != nil {
		return nil //nolint:nilerr // the first run stands, and is marked as cold
	}
	run.trace.TakeMisses(warmed)
	run.cold = b.warmUpNeeded(plan, run) > plan.WarmUp
	return nil
}

// warmUpNeeded returns how many iterations would fill the cache, or 0 if its filling makes no difference.
func (b *Benchmark) warmUpNeeded(plan hook.Counting, run *cacheRun) int {
	const tolerance, instructionsPerMiss = 0.01, 2000
	total, lines := run.trace.Total(), float64(run.Size()/run.Line)
	// With the collector held back, each line that is allocated is a new one, however long it runs.
	allocated := b.timed.AllocatedBytes(b.side) * float64(plan.Iterations) / float64(run.Line)
	misses := total.ReadMisses + max(0, total.WriteMisses-2*allocated)
	each := misses / float64(plan.Iterations)
	if filling := min(misses, lines-each*float64(plan.WarmUp)); filling <= tolerance*misses || instructionsPerMiss*filling < total.Executed {
		return 0
	}
	return int(math.Ceil(1.25 * lines / each))
}

// trace counts only the timed instructions.
func (b *Benchmark) trace(ctx context.Context, plan hook.Counting, run callgrind.Run) (callgrind.Trace, error) {
	dir, err := os.MkdirTemp(b.scratch.Dir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	run.Output, run.Waits = filepath.Join(dir, "out"), b.build.IsHooked()
	counted, flags := b.binary, b.timed.Alone(b.side)
	counted.Under, counted.Env = run.Args(callgrind.DumpAtTimer), slices.Concat(counted.Env, callgrind.GoEnv())
	if flags.BenchTime = (gotest.BenchTime{Iterations: plan.Iterations}); run.Waits {
		var request string
		request, flags.BenchTime = plan.Request()
		counted.Env = append(counted.Env, request)
	}
	const slack = 20 * time.Second
	limit := slack + 2*b.forecast(plan, callgrind.MostSlower)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch result, err := counted.Run(limited, flags.Args()...); {
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("under valgrind it had not ended after %v, which is far longer than it should take", limit.Round(time.Second))
	case err != nil:
		return nil, callgrind.Explain(err)
	case result.Series(b.Name) == nil:
		return nil, errors.New("under valgrind, it was skipped or had another name")
	}
	return b.timer.Read(run.Output)
}
