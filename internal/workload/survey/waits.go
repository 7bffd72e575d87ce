package survey

import (
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// findWaits counts a benchmark's threads, and finds where they wait. It goes by the goroutines
// that could run and not by the CPU time that they got, which depends on the machine's load.
func findWaits(p *hook.Profile, in *causes.Profile, stackOf func([]hook.Frame) causes.Stack) {
	dumps := workersOf(p.Dumps)
	in.Threads = max(1, p.Procs)
	if !p.Parallel {
		in.Threads = min(in.Threads, usualThreads(dumps))
	}
	for _, workers := range dumps {
		waiting := slices.DeleteFunc(slices.Clone(workers), canRun)
		idle := float64(in.Threads - (len(workers) - len(waiting)))
		// One that only waits for the others is not what holds them up.
		if others := slices.DeleteFunc(slices.Clone(waiting), awaitsOthers); len(others) > 0 {
			waiting = others
		}
		if idle <= 0 {
			continue
		}
		in.Idle += idle / float64(in.Threads*len(dumps))
		for _, g := range waiting {
			in.Waits = append(in.Waits,
				causes.Sample{Stack: stackOf(g.Frames), Count: idle / float64(len(waiting)), Cause: causeOfWait(g)})
		}
	}
}

func canRun(g hook.Goroutine) bool { return g.State == "running" || g.State == "runnable" }

func awaitsOthers(g hook.Goroutine) bool { return strings.Contains(g.State, "WaitGroup") }

func causeOfWait(g hook.Goroutine) record.Cause {
	switch {
	case strings.Contains(g.State, "GC"), strings.Contains(g.State, "garbage"):
		return record.Allocation
	case g.State == "syscall", g.State == "IO wait":
		return record.System
	}
	return record.Contention
}

// workersOf keeps the benchmark's own goroutines, and any other that was seen to move. A server's idle ones never do.
func workersOf(dumps [][]hook.Goroutine) (workers [][]hook.Goroutine) {
	type sighting struct {
		state string
		at    hook.Frame
	}
	stayed, first := map[int]int{}, map[int]sighting{}
	for i, dump := range dumps {
		dumps[i] = slices.DeleteFunc(dump, func(g hook.Goroutine) bool { return isTheHooks(g.Frames) || isTestings(g) })
		for _, g := range dumps[i] {
			now := sighting{g.State, g.Frames[0]}
			if _, seen := first[g.ID]; !seen {
				first[g.ID] = now
			}
			if first[g.ID] == now && !canRun(g) {
				stayed[g.ID]++
			}
		}
	}
	runsBenchmark := func(f hook.Frame) bool { return strings.HasPrefix(f.Function, "testing.(*B).") }
	for _, dump := range dumps {
		workers = append(workers, slices.DeleteFunc(dump, func(g hook.Goroutine) bool {
			return stayed[g.ID] == len(dumps) && !slices.ContainsFunc(g.Frames, runsBenchmark)
		}))
	}
	return workers
}

// isTestings tells one that waits in package testing, or is the runtime's.
func isTestings(g hook.Goroutine) bool {
	for _, f := range g.Frames {
		if !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "sync.") {
			return strings.HasPrefix(f.Function, "testing.") && !canRun(g)
		}
	}
	return true
}

// usualThreads passes over the moments in which one goroutine has woken another and not yet gone to sleep.
func usualThreads(dumps [][]hook.Goroutine) int {
	if len(dumps) == 0 {
		return 1
	}
	active := make([]float64, len(dumps))
	for i, workers := range dumps {
		for _, g := range workers {
			if canRun(g) || g.State == "syscall" {
				active[i]++
			}
		}
	}
	return max(1, int(math.Round(stats.Median(active))))
}
