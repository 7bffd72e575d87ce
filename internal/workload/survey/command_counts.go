package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// timeForARun is a counted run's part of the time.
func (c *commandRuns) timeForARun() time.Duration {
	return c.MaxTime / time.Duration(len(c.surveyor.caches))
}

// timeToFinish forecasts a whole run under callgrind with the counting stopped.
func (c *commandRuns) timeToFinish() time.Duration {
	const slower = 5
	return c.exits[0].Elapsed + (slower-1)*c.exits[0].UserTime()
}

// timeToCount leaves a run the time to finish. It is 0 if that would leave too little to count.
func (c *commandRuns) timeToCount() time.Duration {
	if c.timeThatWouldDo() > c.MaxTime {
		return 0
	}
	return c.timeForARun() - c.timeToFinish()
}

// timeThatWouldDo is the least MaxTime that leaves a quarter of each run for counting.
func (c *commandRuns) timeThatWouldDo() time.Duration {
	return (c.timeToFinish() * time.Duration(len(c.surveyor.caches)) * 4 / 3).Truncate(time.Second) + time.Second
}

// count runs the command for one cache after another, since two runs at once could meet in its files.
func (c *commandRuns) count(ctx context.Context, e *evidence) error {
	caches, limit := c.surveyor.caches, c.timeToCount()
	if c.cut {
		const toStart = 3 * time.Second
		limit = min(c.For+toStart, c.timeForARun())
	}
	c.Progress(c.forecast(limit))
	all := make([]counts, len(caches))
	for i, cache := range caches {
		c.Progress(fmt.Sprintf("counting under callgrind, run %d of %d", i+1, len(caches)))
		trace, cut, err := c.trace(ctx, limit, callgrind.Run{Cache: cache, Flow: i == 0, PerProcess: true, Stoppable: !c.cut})
		if err != nil {
			return err
		}
		if cut && !e.Cut {
			e.Cut = true
			e.notef("Its counting was stopped after %v. So its counts are those of its start: they give each loop's intensity, "+
				"but no rate and no estimated cause. Give it less to do, or raise --max-time.", limit.Round(time.Second/10))
		}
		all[i] = counts{counted: trace, whole: trace, iterations: 1}
		matchExecutions(trace, all[0].counted)
	}
	return e.readCounts(all, caches)
}

func (c *commandRuns) forecast(limit time.Duration) string {
	if c.cut {
		return fmt.Sprintf("each counted run is asked to stop after %v", limit.Round(time.Second/10))
	}
	// callgrind is this much slower than a core that stalls often, and than one that seldom does.
	const leastSlower, mostSlower, start = 50, 400, time.Second
	user := c.exits[0].UserTime()
	least, most := (start + leastSlower*user).Round(time.Second), (2*start + mostSlower*user).Round(time.Second)
	text := fmt.Sprintf("counting all of a run should take %v to %v", least, most)
	if most > limit {
		return text + fmt.Sprintf(". After %v the counting stops, and the command goes on to its end", limit.Round(time.Second/10))
	}
	return text
}

// runCounted stops the counting after limit. It stops the program only if that does not end by itself.
func (c *commandRuns) runCounted(ctx context.Context, limit time.Duration, run callgrind.Run) (exit process.Exit, cut bool, err error) {
	command := process.Command{Env: callgrind.GoEnv()}
	if !run.Stoppable {
		command.Args = append(run.Args(callgrind.DumpWithin(limit), "--"), c.Args...)
		exit, err = c.run(ctx, limit, command, io.Discard)
		if errors.Is(err, context.DeadlineExceeded) {
			return exit, true, nil
		}
		return exit, false, err
	}
	running, ended := context.WithCancel(ctx)
	var stopping sync.WaitGroup
	command.Args = append(run.Args("--"), c.Args...)
	command.Started = func(started process.Running) {
		stopping.Go(func() {
			select {
			case <-running.Done():
			case <-time.After(limit):
				cut = true
				// If that fails, the run only takes longer.
				_, _ = c.surveyor.scratch.Output(running, process.Command{Args: run.StopCounting(started.PID)})
			}
		})
	}
	exit, err = c.run(ctx, 0, command, io.Discard)
	ended()
	stopping.Wait()
	return exit, cut, err
}

func (c *commandRuns) trace(ctx context.Context, limit time.Duration,
	run callgrind.Run) (trace callgrind.Trace, cut bool, err error) {
	dir, err := os.MkdirTemp(c.surveyor.scratch.Dir, "")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	run.Output = filepath.Join(dir, "out")
	exit, cut, err := c.runCounted(ctx, limit, run)
	if err != nil {
		return nil, false, err
	}
	if (run.Stoppable || !cut) && exit.String() != c.exits[0].String() {
		return nil, false, callgrind.Explain(fmt.Errorf("it ended with %v:\n%s", exit, process.Excerpt(c.printed)))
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

// matchExecutions scales a run's misses to how often each instruction ran in the first, since two runs need not be alike.
func matchExecutions(trace, first callgrind.Trace) {
	for site, e := range trace {
		scale := first.Executed(site) / cmp.Or(e.Executed, 1)
		e.ReadMisses, e.WriteMisses, e.WriteBacks = scale*e.ReadMisses, scale*e.WriteMisses, scale*e.WriteBacks
	}
}
