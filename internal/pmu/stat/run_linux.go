package stat

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

type counting struct {
	Options
	run     topdown.Run
	session *perfevent.Session
	tree    *perfevent.Tree
	start   time.Time
	last    perfevent.Snapshot
}

// Run runs the command to its end, and returns its counts and its exit status.
// A command that a signal ended has the status that a shell would give it.
func Run(options Options) (*topdown.Run, int, error) {
	// The child inherits the counters of the thread that forks it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := &counting{Options: options, run: topdown.Run{
		Command:  filepath.Base(options.Command[0]),
		Detailed: slices.Contains(options.Groups, perfevent.TopDown2),
	}}
	request := perfevent.Request{Groups: options.Groups}
	if options.PerCore {
		request.CPUs = onlineCPUs()
	}
	c.session = perfevent.Open(perfevent.Live(), request)
	defer c.session.Close()
	if options.Tree {
		c.tree = c.session.WatchTree(onlineCPUs())
	}

	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(s) { // as under nohup, where the child must go on ignoring it
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	cmd := exec.Command(options.Command[0], options.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = options.Stdin, options.Stdout, options.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	first := c.session.Snapshot()
	c.start, c.last = time.Now(), first
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	c.wait(cmd, signals)

	elapsed := time.Since(c.start)
	if c.Interval > 0 {
		c.closeInterval()
	}
	end := c.session.Snapshot()
	c.run.Usage = usage(cmd.ProcessState, elapsed)
	c.run.Counts = c.session.Between(first, end)
	c.run.Cores = c.session.Cores(end)
	for _, core := range c.run.Cores {
		core.Seconds = elapsed.Seconds()
	}
	if c.tree != nil {
		c.run.Processes = c.tree.Finish(cmd.Process.Pid)
	}
	c.run.Notes = c.session.Notes()
	c.run.Analyse(c.session.Pipeline())
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return &c.run, 128 + int(status.Signal()), nil
	}
	return &c.run, cmd.ProcessState.ExitCode(), nil
}

func onlineCPUs() []int {
	text, _ := os.ReadFile("/sys/devices/system/cpu/online")
	if list, _ := cpulist.Parse(string(text)); len(list) > 0 {
		return list
	}
	list, _ := cpulist.Parse("0-" + strconv.Itoa(runtime.NumCPU()-1))
	return list
}

func (c *counting) wait(cmd *exec.Cmd, signals <-chan os.Signal) {
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		close(done)
	}()
	intervals, drains := time.Tick(c.Interval), time.Tick(0)
	if c.tree != nil {
		drains = time.Tick(200 * time.Millisecond)
	}
	for {
		select {
		case <-done:
			return
		case <-intervals:
			c.closeInterval()
		case <-drains:
			c.tree.Drain()
		case s := <-signals:
			// The terminal sends its own signals to the child too.
			if fromKeyboard := s == unix.SIGINT || s == unix.SIGQUIT; !fromKeyboard || !inForeground() {
				_ = cmd.Process.Signal(s) // it may have just ended
			}
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

func (c *counting) closeInterval() {
	now, interval := c.session.Snapshot(), &topdown.Reading{End: time.Since(c.start).Seconds()}
	interval.Seconds, interval.Counts, c.last = interval.End, c.session.Between(c.last, now), now
	if n := len(c.run.Intervals); n > 0 {
		interval.Seconds -= c.run.Intervals[n-1].End
	}
	c.run.Intervals = append(c.run.Intervals, interval)
}

func usage(state *os.ProcessState, elapsed time.Duration) topdown.Usage {
	const block, kibibyte = 512, 1024
	child := state.SysUsage().(*syscall.Rusage)
	var own syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &own) // cannot fail with these arguments
	return topdown.Usage{
		Elapsed: new(elapsed.Seconds()), User: new(state.UserTime().Seconds()),
		System:    new(state.SystemTime().Seconds()),
		Voluntary: new(float64(child.Nvcsw)), Involuntary: new(float64(child.Nivcsw)),
		MinorFaults: new(float64(child.Minflt)), MajorFaults: new(float64(child.Majflt)),
		BytesIn: new(block * float64(child.Inblock)), BytesOut: new(block * float64(child.Oublock)),
		PeakMemory: new(kibibyte * float64(child.Maxrss)), PeakIsBound: child.Maxrss <= own.Maxrss,
	}
}
