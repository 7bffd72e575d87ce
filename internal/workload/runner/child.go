package runner

import (
	"bufio"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// child is one side's process in one round.
type child struct {
	side  int
	build *Build

	orders  *os.File // nil without the hook
	reports chan hook.Report
	pauser  *pauser
	output  progress
	kill    context.CancelFunc
	exited  chan struct{}

	// report awaits an order. It is nil while the process works, and after its end.
	report hook.Report
	// begun is the benchmark that a report of a beginning is about.
	begun  string
	visits []*visit
	names  namesakes
	// shortened says that a benchmark has run for less than the full length, and hung that the runner ended the process.
	shortened bool
	hung      error
	// queued is for how long it had waited for a CPU at its last report, if it is probed.
	queued time.Duration

	// These are set before exited is closed.
	result *gotest.Result
	err    error
}

// start returns once the process runs, or has failed to.
func (s *Subject) start(ctx context.Context, side int) (*child, error) {
	build := s.Sides[side]
	c := &child{
		side: side, build: build, reports: make(chan hook.Report), exited: make(chan struct{}), names: namesakes{},
		output: progress{functions: build.Benchmarks, announced: make(chan struct{}, 1)}, pauser: &pauser{},
	}
	binary, args := build.Binary, s.flagsFor(build).Args()
	started := make(chan struct{})
	watcher := gotest.Watcher{Output: &c.output, Started: func(p process.Running) {
		c.pauser.Running = p
		close(started)
	}}
	ctx, c.kill = context.WithCancel(ctx)
	if build.IsHooked() && runtime.GOOS != "windows" {
		var err error
		if watcher.Files, err = c.connect(ctx); err != nil {
			c.kill()
			return nil, err
		}
		binary.Env = append(slices.Clone(binary.Env), hook.RequestSteps(build.layout))
	} else {
		args = append(args, "-test.v") // only -v tells of a skip, and of what is running
	}
	go func() {
		defer close(c.exited)
		c.result, c.err = binary.Watch(ctx, watcher, args...)
	}()
	select {
	case <-started:
	case <-c.exited:
	}
	for _, file := range watcher.Files {
		file.Close()
	}
	return c, nil
}

// connect returns the process's ends of what the hook needs.
func (c *child) connect(ctx context.Context) (files []*os.File, err error) {
	reports, theirReports, errReports := os.Pipe()
	theirOrders, orders, errOrders := os.Pipe()
	page, errPage := c.pauser.sharePage(c.build.dir)
	if err := errors.Join(errReports, errOrders, errPage); err != nil {
		for _, file := range []*os.File{reports, theirReports, theirOrders, orders, page} {
			file.Close()
		}
		return nil, err
	}
	c.orders = orders
	context.AfterFunc(ctx, func() {
		reports.Close()
		orders.Close()
	})
	go func() {
		for reader := bufio.NewReader(reports); ; {
			report, err := hook.ReadReport(reader)
			if err != nil {
				return // its end shows in its exit
			}
			select {
			case c.reports <- report:
			case <-ctx.Done():
				return
			}
		}
	}()
	return []*os.File{theirReports, theirOrders, page}, nil
}

// end kills the process if it still runs.
func (c *child) end() {
	c.kill()
	<-c.exited
	c.pauser.close()
}

// visit returns the one under way, or the last.
func (c *child) visit() *visit {
	if len(c.visits) == 0 {
		return nil
	}
	return c.visits[len(c.visits)-1]
}
