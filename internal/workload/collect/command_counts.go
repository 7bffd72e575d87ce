package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Count runs the command under callgrind, unless that cannot be done or would not end in time.
func (r *Runs) Count(ctx context.Context) error {
	// A part of the time is kept for the host's costs.
	left := (r.MaxTime - time.Since(r.began)) * 9 / 10
	forARun, why := max(0, left)/time.Duration(len(r.caches)), callgrind.WhyNot()
	switch {
	case why != nil:
	case len(r.stacks) > 0 && r.stacks[0].Replaced:
		why = fmt.Errorf("it turns into %s, where valgrind does not follow; survey that itself", filepath.Base(r.program()))
	case !r.stopped && forARun < r.leastForARun():
		why = fmt.Errorf("under callgrind it would not end within --max-time, even with the counting stopped; "+
			"give it less to do, or a --max-time of %v", (2*r.leastForARun()*time.Duration(len(r.caches))+r.exits[0].Elapsed).Truncate(time.Second)+time.Second)
	}
	if why != nil {
		leaveOut(r.Workload, evidence.Counting, why)
		return nil
	}
	limit := forARun - r.timeToFinish()
	if r.stopped {
		const toStart = 3 * time.Second
		limit = max(startUp, min(r.command.For+toStart, forARun))
	}
	err := r.whyEnded(ctx, r.count(ctx, limit))
	fail(r.Workload, evidence.Counting, err)
	return err
}

// timeToFinish forecasts a whole run under callgrind with the counting stopped.
func (r *Runs) timeToFinish() time.Duration {
	return r.exits[0].Elapsed + (callgrind.SlowerUncounted-1)*r.exits[0].UserTime()
}

// leastForARun leaves a quarter of it for counting.
func (r *Runs) leastForARun() time.Duration { return r.timeToFinish() * 4 / 3 }

// count runs the command for one cache after another, since two runs at once could meet in its files.
func (r *Runs) count(ctx context.Context, limit time.Duration) error {
	r.Progress(r.forecast(limit))
	runs, wasCut := make([]cacheRun, len(r.caches)), false
	for i, cache := range r.caches {
		r.Progress(fmt.Sprintf("counting under callgrind, run %d of %d", i+1, len(runs)))
		trace, cut, err := r.trace(ctx, limit, callgrind.Run{Cache: cache, Flow: i == 0, PerProcess: true, Stoppable: !r.stopped})
		if err != nil {
			return err
		}
		if runs[i], wasCut = (cacheRun{Cache: cache, trace: trace}), wasCut || cut; i > 0 {
			runs[i].trace = runs[0].trace.Clone()
			runs[i].trace.TakeMisses(trace)
		}
	}
	if r.setCounts(runs, 1); wasCut {
		r.Counts.StoppedAfter = limit
	}
	return nil
}

func (r *Runs) forecast(limit time.Duration) string {
	if r.stopped {
		return fmt.Sprintf("each counted run is asked to stop after %v", limit.Round(time.Second/10))
	}
	user := r.exits[0].UserTime()
	least, most := (startUp + callgrind.LeastSlower*user).Round(time.Second), (2*startUp + callgrind.MostSlower*user).Round(time.Second)
	text := fmt.Sprintf("counting all of a run should take %v to %v", least, most)
	if most > limit {
		return text + fmt.Sprintf(". After %v the counting stops, and the command goes on to its end", limit.Round(time.Second/10))
	}
	return text
}

// runCounted stops the counting after limit. It stops the program only if that does not end by itself.
func (r *Runs) runCounted(ctx context.Context, limit time.Duration, run callgrind.Run) (exit process.Exit, cut bool, err error) {
	command := process.Command{Env: callgrind.GoEnv()}
	if !run.Stoppable {
		command.Args = append(run.Args(callgrind.DumpWithin(limit), "--"), r.command.Args...)
		exit, err = r.run(ctx, limit, command, io.Discard)
		if errors.Is(err, context.DeadlineExceeded) {
			return exit, true, nil
		}
		return exit, false, err
	}
	running, ended := context.WithCancel(ctx)
	var stopping sync.WaitGroup
	command.Args = append(run.Args("--"), r.command.Args...)
	command.Started = func(started process.Running) {
		stopping.Go(func() {
			select {
			case <-running.Done():
			case <-time.After(limit):
				cut = true
				// If that fails, the run only takes longer.
				_, _ = r.scratch.Output(running, process.Command{Args: run.StopCounting(started.PID)})
			}
		})
	}
	// One that hangs only here must not hold the survey for ever.
	const slack, mostLonger = 20 * time.Second, 10
	longest := limit + slack + mostLonger*r.timeToFinish()
	if exit, err = r.run(ctx, longest, command, io.Discard); errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("under valgrind it had not ended after %v, which is far longer than it should take", longest.Round(time.Second))
	}
	ended()
	stopping.Wait()
	return exit, cut, err
}

func (r *Runs) trace(ctx context.Context, limit time.Duration,
	run callgrind.Run) (trace callgrind.Trace, cut bool, err error) {
	dir, err := os.MkdirTemp(r.scratch.Dir, "")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	run.Output = filepath.Join(dir, "out")
	exit, cut, err := r.runCounted(ctx, limit, run)
	if err != nil {
		return nil, false, err
	}
	if (run.Stoppable || !cut) && exit.String() != r.exits[0].String() {
		return nil, false, callgrind.Explain(fmt.Errorf("it ended with %v:\n%s", exit, process.Excerpt(r.printed)))
	}
	trace, ended, err := callgrind.ReadProcess(run.Output, exit.Pid())
	switch {
	case err != nil:
		return nil, false, err
	case !cut && !ended:
		return nil, false, errors.New("it turns into another program, where valgrind does not follow; survey that itself")
	case len(trace) == 0:
		return nil, false, fmt.Errorf("callgrind had written nothing after %v; raise --max-time", limit)
	}
	return trace, cut, nil
}
