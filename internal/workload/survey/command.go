package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
	"github.com/ridgeline-go/ridgeline/topology"
)

// DefaultMaxTime is how long each part of a survey may take.
const DefaultMaxTime = 2 * time.Minute

// mostRuns limits the native and the counted runs together, since each may have its effects.
const mostRuns = 10

// Command is a program to survey. One run of it is one iteration.
type Command struct {
	Settings
	Args []string
	// Count is that of the native runs, or 0 for enough to profile it, within mostRuns.
	Count int
	// For, unless 0, is how long a run may take before it is asked to stop.
	For time.Duration
	// Stdin is given to each run, and Output takes what the first one prints.
	Stdin  *os.File
	Output io.Writer

	// sample is nil but in tests.
	sample func(cpus []int, run func() (pid int)) (*perfevent.Stacks, error)
}

// commandRuns is the survey of a command while it is under way.
type commandRuns struct {
	Command
	surveyor *Surveyor
	stdin    *process.Replay

	mostNative int
	exits      []process.Exit // of the native runs
	stacks     []*perfevent.Stacks
	// refused is why nothing was sampled, and cut says that a native run was stopped after For.
	refused error
	cut     bool
	// printed is the end of what the last run printed.
	printed []byte
}

// RunCommand gives what it can of a command that fails, together with an error.
func RunCommand(ctx context.Context, command Command) (Result, error) {
	if runtime.GOOS != "linux" {
		return Result{}, errors.New("surveying a command needs Linux")
	}
	if _, err := exec.LookPath(command.Args[0]); err != nil {
		return Result{}, err
	}
	scratch, err := process.NewScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.Close()
	c := &commandRuns{Command: command}
	c.MaxTime = cmp.Or(c.MaxTime, DefaultMaxTime)
	if c.sample == nil {
		c.sample = perfevent.Sample
	}
	if c.surveyor, err = New(scratch, command.Settings); err != nil {
		return Result{}, err
	}
	if c.stdin, err = scratch.NewReplay(c.Stdin); err != nil {
		return Result{}, err
	}
	report, failure := c.survey(ctx)
	if report == nil {
		return Result{}, cmp.Or(ctx.Err(), failure)
	}
	result, err := c.surveyor.Collect([]*Report{report})
	return result, errors.Join(failure, err)
}

func (c *commandRuns) survey(ctx context.Context) (*Report, error) {
	uncounted, counted := callgrind.WhyNot(), 0
	if uncounted == nil {
		counted = len(c.surveyor.caches)
	}
	c.mostNative = cmp.Or(c.Count, mostRuns-counted)
	c.Progress(fmt.Sprintf("the command runs at most %d times: up to %d natively, and %d under callgrind. "+
		"Each run gets the same input, and only the first one's output is shown", c.mostNative+counted, c.mostNative, counted))
	// An interrupt keeps the runs that were finished.
	if err := c.runNatively(ctx); err != nil && (ctx.Err() == nil || len(c.exits) == 0) {
		return nil, err
	}
	r, err := c.newReport()
	if err != nil {
		return nil, err
	}
	table := &symbols.Table{}
	e := &evidence{Report: r, program: newProgram(table, ownerOf(table, c.program()))}
	failure := c.noteEnd(e)
	switch {
	case uncounted != nil:
	case len(c.stacks) > 0 && c.stacks[0].Replaced:
		uncounted = fmt.Errorf("it turns into %s, where valgrind does not follow; survey that itself", filepath.Base(c.program()))
	case !c.cut && c.timeToCount() <= 0:
		uncounted = fmt.Errorf("under callgrind it would not end within --max-time, even with the counting stopped; "+
			"give it less to do, or a --max-time of %v", c.timeThatWouldDo())
	default:
		if uncounted = c.count(ctx, e); uncounted != nil && ctx.Err() != nil {
			uncounted = errInterrupted
		}
		failure = errors.Join(failure, uncounted)
	}
	if uncounted != nil {
		e.noteUncounted(uncounted)
	}
	if c.refused != nil {
		e.notef("It could not be sampled, so it has counts but no times by function and no causes: %v.", c.refused)
		e.threads = c.threads(nil)
	} else {
		c.surveyor.explain(ctx, e, c.profile(e))
	}
	e.describe(&compiler.Remarks{})
	c.surveyor.measureRoof(ctx, r)
	return r, failure
}

// run returns context.DeadlineExceeded for a run that was stopped after limit, which is 0 for none. A failing exit is no error.
func (c *commandRuns) run(ctx context.Context, limit time.Duration, command process.Command,
	output io.Writer) (process.Exit, error) {
	limited := ctx
	if limit > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	} else {
		defer time.AfterFunc(c.MaxTime, func() {
			c.Progress("still waiting for the command to end. If it never does, interrupt it, and give --for D")
		}).Stop()
	}
	stdin, done, err := c.stdin.Open()
	if err != nil {
		return process.Exit{}, err
	}
	command.Stdin, command.IsUsers = stdin, true
	var printed process.Transcript
	exit, err := c.surveyor.scratch.Stream(limited, command, func(r io.Reader) error {
		_, err := io.Copy(io.MultiWriter(&printed, output), r)
		return err
	})
	c.printed = printed.Bytes()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return exit, cmp.Or(ctx.Err(), done(), err)
}

func (c *commandRuns) runNatively(ctx context.Context) error {
	cpus := topology.Detect().Allowed
	for start := time.Now(); c.wantsAnotherRun(time.Since(start)); {
		output := io.Discard
		if len(c.exits) == 0 {
			output = c.Output
		} else if len(c.exits) == 1 {
			c.Progress("sampling further runs")
		}
		var exit process.Exit
		var stacks *perfevent.Stacks
		var err error
		run := func() (pid int) {
			if exit, err = c.run(ctx, c.For, process.Command{Args: c.Args}, output); exit.ProcessState != nil {
				pid = exit.Pid()
			}
			return pid
		}
		if stacks, c.refused = c.sample(cpus, run); c.refused != nil {
			run()
		}
		if c.cut = errors.Is(err, context.DeadlineExceeded); err != nil && !c.cut {
			return err
		}
		if c.cut {
			exit.Elapsed = c.For // without its shutting down
		}
		if !c.cut && len(c.exits) > 0 && exit.String() != c.exits[0].String() {
			return fmt.Errorf("its first run ended with %v and a later one with %v, so its runs are not alike; "+
				"--count 1 runs it once natively:\n%s", c.exits[0], exit, process.Excerpt(c.printed))
		}
		if c.exits = append(c.exits, exit); stacks != nil {
			c.stacks = append(c.stacks, stacks)
		}
	}
	return nil
}

func (c *commandRuns) wantsAnotherRun(spent time.Duration) bool {
	const forAnInterval, patience = 6, 10 * time.Second
	switch runs := len(c.exits); {
	case runs == 0:
		return true
	case c.cut || runs >= c.mostNative || spent+c.exits[0].Elapsed > c.MaxTime:
		return false
	case c.Count > 0:
		return true
	case runs < forAnInterval:
		return spent < patience
	default:
		return spent < cmp.Or(c.ProfileTime, defaultProfileTime)
	}
}

// program returns the file that the command runs.
func (c *commandRuns) program() string {
	if len(c.stacks) > 0 && c.stacks[0].Program != "" {
		return c.stacks[0].Program
	}
	path, _ := exec.LookPath(c.Args[0])
	path, _ = process.RealPath(path)
	return path
}

// unfitForAName also has the dash, since a name that ends in one and digits is read as GOMAXPROCS.
var unfitForAName = regexp.MustCompile(`[^\pL\pN_.+]`)

func (c *commandRuns) newReport() (*Report, error) {
	name := unfitForAName.ReplaceAllString(filepath.Base(c.Args[0]), "_")
	var lines []string
	for _, exit := range c.exits {
		lines = append(lines, fmt.Sprintf("BenchmarkCommand/%s\t1\t%d %s", name, exit.Elapsed, record.TimeUnit))
	}
	header := fmt.Sprintf("goos: %s\ngoarch: %s\npkg:\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, topology.Detect().Model)
	r, err := newReport(header, lines)
	if err == nil {
		r.Command = name
	}
	return r, err
}

// noteEnd returns an error for a command that failed.
func (c *commandRuns) noteEnd(e *evidence) error {
	switch {
	case c.cut:
		e.Cut = true
		e.notef("It was stopped after %v, so its time is only that of its start.", c.For)
	case !c.exits[0].Success():
		e.failed = true
		e.notef("It ended with %v, so this may be the survey of a failure.", c.exits[0])
		return fmt.Errorf("the command ended with %v", c.exits[0])
	}
	return nil
}
