package collect

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// scalingRuns is those of mostRuns that a command with several threads gives to its scaling: two on fewer CPUs, and one for its addresses.
const scalingRuns = 3

// looksParallel goes by its first run, and errs on the side of a Go program whose collector is busy.
// Threads that take turns at a lock keep only one CPU busy, but so does one goroutine that moves between threads.
func (r *Runs) looksParallel() bool {
	const several = 1.25
	if len(r.exits) == 0 || r.stopped || len(r.Machine.Allowed) < 2 {
		return false
	}
	if len(r.stacks) > 0 && r.stacks[0].BusyThreads > 1 {
		if _, err := buildinfo.ReadFile(r.program()); err != nil {
			return true
		}
	}
	return r.exits[0].BusyCores() > several
}

// fewerCPUs returns how many each of those runs gets. Without --cpu, there is room for only two.
func (r *Runs) fewerCPUs() []int {
	most := len(r.Machine.Allowed)
	if r.command.CPU == "" {
		return []int{1, most / 2}
	}
	counts := cpuCounts(r.command.CPU, most)
	return counts[:len(counts)-1]
}

// StudyScaling runs a command that has several threads on fewer CPUs, and finds what those share.
func (r *Runs) StudyScaling(ctx context.Context) error {
	first, fewer := r.exits[0], r.fewerCPUs()
	cpuTime := first.UserTime() + first.SystemTime()
	switch {
	case !r.looksParallel() && r.command.CPU == "", r.stopped, len(fewer) == 0:
		return nil
	case r.command.Count > 0 && r.command.CPU == "":
		leaveOut(r.Workload, evidence.Scaling, errors.New("--count leaves no runs for that; give --cpu too"))
		return nil
	case time.Since(r.began)+time.Duration(len(fewer))*cpuTime+first.Elapsed > r.MaxTime/2:
		leaveOut(r.Workload, evidence.Scaling, errors.New("there was no time to run it on fewer CPUs; raise --max-time"))
		return nil
	}
	r.Progress("running it on fewer CPUs")
	var points []evidence.Point
	for _, cpus := range fewer {
		var exit process.Exit
		var err error
		load := watchLoad(r.Machine.Allowed[:cpus])
		confining := confinedTo(load.cpus, func() { exit, err = r.runAgain(ctx) })
		if err = errors.Join(confining, err); err != nil {
			leaveOut(r.Workload, evidence.Scaling, r.whyEnded(ctx, err))
			return ctx.Err()
		}
		if at := slices.IndexFunc(points, func(p evidence.Point) bool { return p.CPUs == cpus }); at < 0 {
			points = append(points, evidence.Point{CPUs: cpus})
		}
		addRound(&points[len(points)-1], float64(exit.Elapsed), load.taken(cpus, exit.BusyCores()))
	}
	r.Parallel = &evidence.Parallel{Points: append(points, r.onAll)}
	var failure error
	err := r.sampleAddresses(r.Collector, 1, cpuTime, func() (pid int) {
		var exit process.Exit
		if exit, failure = r.runAgain(ctx); exit.ProcessState != nil {
			pid = exit.Pid()
		}
		return pid
	}, func(time.Duration) bool { return true })
	if failure != nil {
		r.Parallel.Memory, err = nil, failure
	}
	leaveOut(r.Workload, evidence.Addressing, r.whyEnded(ctx, err))
	r.nameSubjects()
	return ctx.Err()
}

// runAgain refuses a run that ends otherwise than the first.
func (r *Runs) runAgain(ctx context.Context) (process.Exit, error) {
	exit, err := r.run(ctx, r.command.For, process.Command{Args: r.command.Args}, io.Discard)
	if err == nil && exit.String() != r.exits[0].String() {
		err = fmt.Errorf("its first run ended with %v and a later one with %v", r.exits[0], exit)
	}
	return exit, err
}

// checkCPUList refuses a list for a command that this machine cannot give it.
func checkCPUList(list string, available int) error {
	for word := range strings.SplitSeq(list, ",") {
		if count, err := strconv.Atoi(strings.TrimSpace(word)); list != "" && (err != nil || count < 1 || count > available) {
			return fmt.Errorf("--cpu %q: want numbers of CPUs from 1 to %d, such as 1,2", list, available)
		}
	}
	return nil
}
