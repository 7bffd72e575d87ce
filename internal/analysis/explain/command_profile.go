package explain

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// The functions that stand for time in which the program's code does not run.
const (
	inKernel = "[kernel]"
	inFault  = "[page fault]"
	Blocked  = "[blocked]"
)

// describeCommand notes how it ended, and whether its runs are alike.
func (r *Report) describeCommand() {
	c := r.Evidence.Command
	r.Command, r.Cut = c.Name, c.StoppedAfter > 0
	switch {
	case r.Cut:
		r.note(Stopped{After: c.StoppedAfter})
	case c.Failure != "":
		r.note(Failed{Exit: c.Failure})
	}
	if len(c.UserTimes) < 2 {
		return
	}
	first := c.UserTimes[0]
	nearest := min(max(first, slices.Min(c.UserTimes[1:])), slices.Max(c.UserTimes[1:]))
	if r.RunsDiffer = float64(max(first, nearest))-r.tuned.Profile.Ticks > r.tuned.Profile.OtherWork*float64(min(first, nearest)); r.RunsDiffer {
		r.note(FirstRunDiffers{First: first, Later: nearest})
	}
}

// commandProfile takes the native runs together. It also notes the code that could not be seen into.
func (r *Report) commandProfile(in *causes.NativeRun) {
	p, graph := r.Evidence.Profile, newCallGraph(r.program)
	var faulting []causes.Sample
	var inChildren float64
	for _, s := range p.Samples {
		if in.Samples = append(in.Samples, graph.samplesOf(s)...); s.InChild {
			inChildren += float64(s.Count)
		}
	}
	for _, s := range p.Faulting {
		faulting = append(faulting, graph.samplesOf(s)...)
	}
	r.noteUnseen(in.Samples, inChildren)
	r.noteFewSamples()
	// The kernel parts a process's time by its ticks, of which a short run has too few.
	in.Kernel = min(in.Kernel, max(0, in.CPU-countOf(in.Samples, nil)*float64(p.Period)))
	in.Samples = append(in.Samples, r.kernelSamples(graph, in, faulting)...)
	in.Threads = r.commandThreads(in.Samples)
	// A program that had its core taken away was not waiting: other processes were running. For how long is
	// known of its first thread alone. With several threads, an idle core is only what rounding their number up leaves.
	isKnown := in.Queued > 0 && inChildren == 0
	if idle := 1 - (in.CPU+in.Queued)/in.Wall; in.Threads == 1 && idle > r.tuned.Profile.Notable && (p.Waits > p.Preemptions || isKnown) {
		in.Idle, in.Waits = idle, []causes.Sample{{Stack: r.pseudo(Blocked, nil), Count: 1, Cause: record.System}}
	}
	if in.Threads > 1 {
		r.note(WaitsLeftOut{Cores: in.CPU / in.Wall})
	}
}

// enoughSamples give shares that are good to 5 points.
const enoughSamples = 400

func (r *Report) noteFewSamples() {
	const patience = 30 * time.Second
	p := r.Evidence.Profile
	few := FewSamples{Samples: max(1, int((p.User+p.Kernel)/p.Period))}
	if few.Samples >= enoughSamples {
		return
	}
	if times := enoughSamples/few.Samples + 1; float64(times)*float64(p.Wall) < float64(patience) && !r.Cut {
		few.Runs = times * p.Iterations
	}
	r.note(few)
}

func countOf(samples []causes.Sample, wanted func(causes.Stack) bool) (count float64) {
	for _, s := range samples {
		if wanted == nil || wanted(s.Stack) {
			count += s.Count
		}
	}
	return count
}

func (r *Report) commandThreads(samples []causes.Sample) int {
	return int(max(1, math.Ceil(r.busyCores(samples)-r.tuned.Profile.Overlap)))
}

// busyCores leaves out those of Go's collector.
func (r *Report) busyCores(samples []causes.Sample) float64 {
	const most = 1 << 16
	p := r.Evidence.Profile
	background := countOf(samples, causes.Stack.IsBackground) / max(1, countOf(samples, nil))
	return min(float64(p.User+p.Kernel)*(1-background)/float64(max(1, p.Wall)), most)
}

// noteUnseen names the code without symbols, that without a file, and that of other processes.
func (r *Report) noteUnseen(samples []causes.Sample, inChildren float64) {
	const worthNaming = 0.05
	all, unnamed := max(1, countOf(samples, nil)), map[string]float64{}
	for _, s := range samples {
		if strings.HasPrefix(s.Stack[0].Function(), evidence.Unnamed) && !r.classes.HasMeasuredCause(s.Stack) {
			unnamed[r.objectAt(s.Stack[0]).Name] += s.Count / all
		}
	}
	for _, object := range slices.Sorted(maps.Keys(unnamed)) {
		if unnamed[object] >= worthNaming {
			r.note(NoSymbols{Share: unnamed[object], Object: object})
		}
	}
	isOwn := func(s causes.Stack) bool { return s.Blame().Own }
	if countOf(samples, func(s causes.Stack) bool { return isOwn(s) && s.Blame().File == "" }) > countOf(samples, isOwn)/2 {
		r.note(NoLines{})
	}
	if children := r.Evidence.Command.Children; len(children) > 0 {
		r.OtherPath, r.MissedWork = inChildren > r.tuned.Profile.Notable*all, true
		r.note(HasChildren{Names: children, Share: inChildren / all})
	}
	if lost := r.Evidence.Profile.Lost; lost > 0 {
		r.note(SamplesLost{Samples: lost})
	}
}
