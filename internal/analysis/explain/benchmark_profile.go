package explain

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// profile makes the input of package causes.
func (r *Report) profile() causes.NativeRun {
	p := r.Evidence.Profile
	in := causes.NativeRun{
		Wall: float64(p.Wall), CPU: float64(p.User + p.Kernel), Kernel: float64(p.Kernel), Queued: float64(p.Queued),
		Iterations: float64(p.Iterations),
	}
	if r.Evidence.Command != nil {
		r.commandProfile(&in)
		return in
	}
	in.PageFaults = float64(p.PageFaults)
	for _, s := range p.Samples {
		in.Samples = append(in.Samples, causes.Sample{Stack: r.stackOf(s.Stack).Interrupted(), Count: float64(s.Count)})
	}
	r.findWaits(&in)
	if samples := countOf(in.Samples, nil); samples < enoughSamples/2 && len(in.Waits) == 0 {
		r.note(ThinProfile{Samples: int(samples)})
	}
	if untimed := float64(p.UntimedBytes); untimed > 0 {
		in.UntimedGarbage = untimed / (untimed + r.Median(record.BytesUnit)*in.Iterations)
	}
	if p.HasSetUp {
		in.Iterations = 0
		r.note(ProfileHasSetUp{})
	} else if p.Iterations > 0 {
		r.compareWithTimedRuns(in)
	}
	return in
}

// compareWithTimedRuns notices a benchmark that needs what earlier ones leave, since it is profiled without them.
func (r *Report) compareWithTimedRuns(in causes.NativeRun) {
	times := r.timed.Values(record.TimeUnit)
	// Either may have waited for a CPU, so each is taken at its nearest to the other.
	slowest, fastest := in.Wall/in.Iterations, max(0, in.Wall-in.Queued)/in.Iterations
	switch quickest := min(slices.Min(times), r.nanos()); {
	case fastest > r.tuned.Profile.OtherWork*slices.Max(times):
		r.note(UnlikeAlone{Times: fastest / r.nanos()})
	case slowest*r.tuned.Profile.OtherWork < quickest:
		r.note(UnlikeAlone{Times: slowest / r.nanos()})
	}
}

// goroutine is one in a dump.
type goroutine struct {
	id    int
	state string
	stack causes.Stack
}

// findWaits counts a benchmark's threads, and finds where they wait. It goes by the goroutines
// that could run and not by the CPU time that they got, which depends on the machine's load.
func (r *Report) findWaits(in *causes.NativeRun) {
	p, dumps := r.Evidence.Profile, r.workers()
	in.Threads = max(1, p.Procs)
	if !p.Parallel {
		// A dump has to wait for a free CPU, so it misses goroutines that keep them all busy for a moment and end.
		in.Threads = min(in.Threads, max(usualThreads(dumps), int(math.Round(r.busyCores(in.Samples)))))
	}
	for _, workers := range dumps {
		waiting := slices.DeleteFunc(slices.Clone(workers), goroutine.wantsToRun)
		idle := float64(in.Threads - (len(workers) - len(waiting)))
		// One that only waits for the others is not what holds them up.
		if others := slices.DeleteFunc(slices.Clone(waiting), goroutine.awaitsOthers); len(others) > 0 {
			waiting = others
		}
		if idle <= 0 || len(waiting) == 0 {
			continue
		}
		in.Idle += idle / float64(in.Threads*len(dumps))
		for _, g := range waiting {
			in.Waits = append(in.Waits, causes.Sample{Stack: g.stack, Count: idle / float64(len(waiting)), Cause: g.awaits()})
		}
	}
}

var blockedByOthers = regexp.MustCompile(`^(?:chan |select|sleep|sync\.)`)

// awaits returns the cause of a wait that the goroutine asked for. Any other is the runtime's doing, and lasts as long as the host makes it.
func (g goroutine) awaits() record.Cause {
	switch {
	case g.state == "syscall", g.state == "IO wait":
		return record.System
	case blockedByOthers.MatchString(g.state), g.state == "semacquire" && strings.Contains(g.stack[0].Frames[0].Function, "runtime_Semacquire"):
		return record.Contention
	}
	return ""
}

func (g goroutine) wantsToRun() bool { return g.awaits() == "" }

func (g goroutine) awaitsOthers() bool { return strings.Contains(g.state, "WaitGroup") }

// workers keeps the benchmark's own goroutines, and any other that was seen to move. A server's idle ones never do.
func (r *Report) workers() [][]goroutine {
	type sighting struct {
		state string
		at    causes.Frame
	}
	dumps := make([][]goroutine, len(r.Evidence.Profile.Dumps))
	stayed, first := map[int]int{}, map[int]sighting{}
	for i, dump := range r.Evidence.Profile.Dumps {
		for _, recorded := range dump {
			g := goroutine{recorded.ID, recorded.State, r.stackOf(recorded.Stack)}
			// The two sides of an iter.Pull are one thread, and the one that runs stands for both.
			if g.isTestings() || g.state == "coroutine" {
				continue
			}
			now := sighting{g.state, g.stack[0].Frames[0]}
			if _, seen := first[g.id]; !seen {
				first[g.id] = now
			}
			if first[g.id] == now && g.state != "running" && g.state != "runnable" {
				stayed[g.id]++
			}
			dumps[i] = append(dumps[i], g)
		}
	}
	runsBenchmark := func(l *causes.Location) bool { return strings.HasPrefix(l.Function(), "testing.(*B).") }
	for i := range dumps {
		dumps[i] = slices.DeleteFunc(dumps[i], func(g goroutine) bool {
			return stayed[g.id] == len(dumps) && !slices.ContainsFunc(g.stack, runsBenchmark)
		})
	}
	return dumps
}

// isTestings tells one that waits in package testing, or is the runtime's.
func (g goroutine) isTestings() bool {
	for _, location := range g.stack {
		for _, f := range location.Frames {
			if !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "sync.") {
				return strings.HasPrefix(f.Function, "testing.") && !g.wantsToRun()
			}
		}
	}
	return true
}

// usualThreads passes over the moments in which one goroutine has woken another and not yet gone to sleep.
func usualThreads(dumps [][]goroutine) int {
	active := make([]float64, len(dumps))
	for i, workers := range dumps {
		for _, g := range workers {
			if g.wantsToRun() || g.state == "syscall" {
				active[i]++
			}
		}
	}
	return max(1, int(math.Round(stats.Median(active))))
}
