package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/topology"
)

// mostRuns limits the native and the counted runs together, since each may have its effects.
const mostRuns = 10

// Command is a program to survey. One run of it is one iteration.
type Command struct {
	Args []string
	// Count is that of the native runs, or 0 for enough to profile it, within mostRuns.
	Count int
	// CPU, unless "", lists the numbers of CPUs to time it on.
	CPU string
	// For, unless 0, is how long a run may take before it is asked to stop.
	For time.Duration
	// Stdin is given to each run, and Output takes what the first one prints.
	Stdin  *os.File
	Output io.Writer

	// Sample is [perfevent.Sample] if it is nil.
	Sample func(cpus []int, run func() (pid int)) (*perfevent.Stacks, error)
}

// Runs is a command whose evidence is being collected.
type Runs struct {
	*Collector
	*recorder
	command Command
	stdin   *process.Replay
	began   time.Time

	exits  []process.Exit // of the native runs
	stacks []*perfevent.Stacks
	// refused is why nothing was sampled, and stopped says that a native run was stopped after For.
	refused error
	stopped bool
	// onAll has the times of the native runs.
	onAll evidence.Point
	// printed is the end of what the last run printed.
	printed []byte
}

// RunNatively times and profiles a command. An interrupt keeps the runs that were finished.
func (c *Collector) RunNatively(ctx context.Context, command Command) (_ *Runs, err error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("surveying a command needs Linux")
	}
	if _, err := exec.LookPath(command.Args[0]); err != nil {
		return nil, err
	}
	if err := checkCPUList(command.CPU, len(c.Machine.Allowed)); err != nil {
		return nil, err
	}
	if command.Sample == nil {
		command.Sample = perfevent.Sample
	}
	r := &Runs{Collector: c, command: command, began: time.Now()}
	if r.stdin, err = c.scratch.NewReplay(command.Stdin); err != nil {
		return nil, err
	}
	native, counted := r.mostRuns()
	if command.CPU != "" {
		native += len(r.fewerCPUs()) + 1
	}
	c.Progress(fmt.Sprintf("the command runs at most %d times: up to %d natively, and %d under callgrind. "+
		"Each run gets the same input, and only the first one's output is shown", native+counted, native, counted))
	if err := r.runNatively(ctx); err != nil && (ctx.Err() == nil || len(r.exits) == 0) {
		return nil, cmp.Or(ctx.Err(), err)
	}
	r.record()
	return r, nil
}

func (r *Runs) mostRuns() (native, counted int) {
	if callgrind.WhyNot() == nil {
		counted = len(r.caches)
	}
	return cmp.Or(r.command.Count, mostRuns-counted), counted
}

// run returns context.DeadlineExceeded for a run that was stopped after limit, which is 0 for none. A failing exit is no error.
func (r *Runs) run(ctx context.Context, limit time.Duration, command process.Command,
	output io.Writer) (process.Exit, error) {
	limited := ctx
	if limit > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	} else {
		defer time.AfterFunc(r.MaxTime, func() {
			r.Progress("still waiting for the command to end. If it never does, interrupt it, and give --for D")
		}).Stop()
	}
	stdin, done, err := r.stdin.Open()
	if err != nil {
		return process.Exit{}, err
	}
	command.Stdin, command.IsUsers = stdin, true
	var printed process.Transcript
	exit, err := r.scratch.Stream(limited, command, func(stream io.Reader) error {
		_, err := io.Copy(io.MultiWriter(&printed, output), stream)
		return err
	})
	r.printed = printed.Bytes()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return exit, cmp.Or(ctx.Err(), done(), err)
}

func (r *Runs) runNatively(ctx context.Context) error {
	cpus := topology.Detect().Allowed
	for start := time.Now(); r.wantsAnotherRun(time.Since(start)); {
		output := io.Discard
		if len(r.exits) == 0 {
			output = r.command.Output
		} else if len(r.exits) == 1 {
			r.Progress("sampling further runs")
		}
		var exit process.Exit
		var stacks *perfevent.Stacks
		var err error
		run := func() (pid int) {
			if exit, err = r.run(ctx, r.command.For, process.Command{Args: r.command.Args}, output); exit.ProcessState != nil {
				pid = exit.Pid()
			}
			return pid
		}
		load := watchLoad(r.Machine.Allowed)
		if stacks, r.refused = r.command.Sample(cpus, run); r.refused != nil {
			run()
		}
		if r.stopped = errors.Is(err, context.DeadlineExceeded); err != nil && !r.stopped {
			return err
		}
		if r.stopped {
			exit.Elapsed = r.command.For // without its shutting down
		}
		if !r.stopped && len(r.exits) > 0 && exit.String() != r.exits[0].String() {
			return fmt.Errorf("its first run ended with %v and a later one with %v, so its runs are not alike; "+
				"--count 1 runs it once natively:\n%s", r.exits[0], exit, process.Excerpt(r.printed))
		}
		r.onAll.CPUs = len(load.cpus)
		addRound(&r.onAll, float64(exit.Elapsed), load.taken(r.onAll.CPUs, exit.BusyCores()))
		if r.exits = append(r.exits, exit); stacks != nil {
			r.stacks = append(r.stacks, stacks)
		}
	}
	return nil
}

func (r *Runs) wantsAnotherRun(spent time.Duration) bool {
	const forAnInterval, patience = 6, 10 * time.Second
	most, counted := r.mostRuns()
	if r.looksParallel() && r.command.Count == 0 && r.command.CPU == "" {
		most -= scalingRuns
	}
	share := r.MaxTime
	if counted > 0 && r.command.Count == 0 { // the counts need the rest
		share /= 4
	}
	switch runs := len(r.exits); {
	case runs == 0:
		return true
	case r.stopped || runs >= most || spent+r.exits[0].Elapsed > share:
		return false
	case r.command.Count > 0:
		return true
	case runs < forAnInterval:
		return spent < patience
	default:
		return spent < r.ProfileTime
	}
}

// program returns the file that the command runs.
func (r *Runs) program() string {
	if len(r.stacks) > 0 && r.stacks[0].Program != "" {
		return r.stacks[0].Program
	}
	path, _ := exec.LookPath(r.command.Args[0])
	path, _ = process.RealPath(path)
	return path
}
