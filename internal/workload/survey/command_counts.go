package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// count runs the command for one cache after another, since two runs at once could meet in its files.
func (c *commandRuns) count(ctx context.Context, e *evidence) error {
	caches := c.surveyor.caches
	limit := c.MaxTime / time.Duration(len(caches))
	c.Progress(c.forecast(limit))
	all := make([]counts, len(caches))
	for i, cache := range caches {
		c.Progress(fmt.Sprintf("counting under callgrind, run %d of %d", i+1, len(caches)))
		trace, cut, err := c.trace(ctx, limit, callgrind.Run{Cache: cache, Flow: i == 0, PerProcess: true})
		if err != nil {
			return err
		}
		if cut && !e.Cut {
			e.Cut = true
			e.notef(
				"Its counted run was cut after %v. So its counts are those of its start: they give each loop's intensity, "+
					"but no rate and no estimated cause. Give it less to do, or raise --max-time.",
				limit.Round(time.Second/10))
		}
		all[i] = counts{counted: trace, whole: trace, iterations: 1}
		matchExecutions(trace, all[0].counted)
	}
	return e.readCounts(all, caches)
}

func (c *commandRuns) forecast(limit time.Duration) string {
	// callgrind is this much slower than a core that stalls often, and than one that seldom does.
	const leastSlower, mostSlower, start = 50, 400, time.Second
	user := c.exits[0].UserTime()
	least, most := (start + leastSlower*user).Round(time.Second), (2*start + mostSlower*user).Round(time.Second)
	text := fmt.Sprintf("each counted run should take %v to %v", least, most)
	if most > limit {
		return text + fmt.Sprintf(", and is cut after %v", limit.Round(time.Second/10))
	}
	return text
}

func (c *commandRuns) trace(ctx context.Context, limit time.Duration,
	run callgrind.Run) (trace callgrind.Trace, cut bool, err error) {
	dir, err := os.MkdirTemp(c.surveyor.scratch.Dir, "")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	run.Output = filepath.Join(dir, "out")
	args := append(run.Args(callgrind.DumpWithin(limit), "--"), c.Args...)
	exit, err := c.run(ctx, limit, process.Command{Args: args, Env: callgrind.GoEnv()}, io.Discard)
	if cut = errors.Is(err, context.DeadlineExceeded); err != nil && !cut {
		return nil, false, err
	}
	if !cut && exit.String() != c.exits[0].String() {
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
	return trace, !ended, nil
}

// matchExecutions scales a run's misses to how often each instruction ran in the first, since two runs need not be alike.
func matchExecutions(trace, first callgrind.Trace) {
	for site, e := range trace {
		scale := first.Executed(site) / cmp.Or(e.Executed, 1)
		e.ReadMisses, e.WriteMisses, e.WriteBacks = scale*e.ReadMisses, scale*e.WriteMisses, scale*e.WriteBacks
	}
}
