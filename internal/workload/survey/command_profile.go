package survey

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// The functions that stand for time in which the program's code does not run.
const (
	inKernel = "[kernel]"
	inFault  = "[page fault]"
	blocked  = "[blocked]"
)

// madeAtRunTime stands for the file of a JIT's code.
const madeAtRunTime = "memory without a file"

var (
	systemFolders = regexp.MustCompile(
		`^/(?:usr/(?:include|lib|src)|lib|rustc/|rust/deps/)|/\.cargo/registry/|/lib/rustlib/`)
	rustLibrary = regexp.MustCompile(`^<?(?:std|core|alloc|hashbrown|__rustc)::|^_start$`)
	goPlumbing  = regexp.MustCompile(`^(?:runtime|internal/|syscall\.|sync[./]|os\.|[^.]*$)`)
)

// ownerOf takes for the user's code a Go program's main module, and any other code but the system's libraries and headers.
func ownerOf(table *symbols.Table, program string) func(string, causes.Frame) bool {
	var module string
	if info, err := buildinfo.ReadFile(program); err == nil {
		module = info.Main.Path
	}
	return func(object string, frame causes.Frame) bool {
		switch name := frame.Function; {
		case strings.HasPrefix(name, symbols.Unnamed), !filepath.IsAbs(object):
			return false
		case !table.IsGo(object):
			return (object == program || !systemFolders.MatchString(object)) &&
				!systemFolders.MatchString(frame.File) && !rustLibrary.MatchString(name)
		case module == "" || module == "cmd": // one of Go's own, whose code is the standard library
			return !goPlumbing.MatchString(name)
		default:
			name = strings.ReplaceAll(name, "%2e", ".")
			return strings.HasPrefix(name, "main.") || strings.HasPrefix(name, module+".") ||
				strings.HasPrefix(name, module+"/")
		}
	}
}

func (p *program) pseudo(function string, callers causes.Stack) causes.Stack {
	leaf := p.locateLines(symbols.Site{Object: function}, []causes.Frame{{Function: function}})
	return append(causes.Stack{leaf}, callers...)
}

// profile adds up the native runs. It also notes the code that could not be seen into.
func (c *commandRuns) profile(e *evidence) (in causes.Profile) {
	var faults, waits, preemptions int64
	var queued float64
	for _, exit := range c.exits {
		ownFaults, ownWaits, ownPreemptions := exit.Usage()
		faults, waits, preemptions = faults+ownFaults, waits+ownWaits, preemptions+ownPreemptions
		in.Wall, in.Kernel = in.Wall+float64(exit.Elapsed), in.Kernel+float64(exit.SystemTime())
		in.CPU, queued = in.CPU+float64(exit.UserTime()+exit.SystemTime()), queued+float64(exit.Queued)
	}
	graph := newCallGraph(e.program)
	var faulting []causes.Sample
	var inChildren float64
	for _, run := range c.stacks {
		for _, s := range run.Running {
			if in.Samples = append(in.Samples, graph.samplesOf(s)...); s.InChild {
				inChildren += float64(s.Count)
			}
		}
		for _, s := range run.Faulting {
			faulting = append(faulting, graph.samplesOf(s)...)
		}
	}
	c.noteUnseen(e, in.Samples, inChildren)
	c.noteFewSamples(e, time.Duration(in.CPU))
	// The kernel parts a process's time by its ticks, of which a short run has too few.
	in.Kernel = min(in.Kernel, max(0, in.CPU-countOf(in.Samples, nil)*float64(perfevent.SamplePeriod)))
	in.Samples = append(in.Samples, graph.kernelSamples(e, &in, faulting, float64(faults), float64(len(c.exits)))...)
	in.Threads = c.threads(in.Samples)
	// A program that had its core taken away was not waiting: other processes were running. For how long is
	// known of its first thread alone. With several threads, an idle core is only what rounding their number up leaves.
	const noise = 0.1
	isKnown := queued > 0 && inChildren == 0
	if idle := 1 - (in.CPU+queued)/in.Wall; in.Threads == 1 && idle > noise && (waits > preemptions || isKnown) {
		in.Idle, in.Waits = idle, []causes.Sample{{Stack: e.pseudo(blocked, nil), Count: 1, Cause: record.System}}
	}
	if in.Threads > 1 {
		e.notef("It kept %.1f cores busy on average. The shares are of the time that its threads ran, "+
			"and leave out their waiting.", in.CPU/in.Wall)
	}
	return in
}

func (c *commandRuns) noteFewSamples(e *evidence, sampled time.Duration) {
	const enough = 400 // for shares that are good to 5 points
	samples := max(1, int(sampled/perfevent.SamplePeriod))
	if samples >= enough {
		return
	}
	remedy := "Give it more to do"
	if runs := len(c.exits)*enough/samples + 1; time.Duration(runs)*c.exits[0].Elapsed < c.MaxTime && !c.cut {
		remedy += fmt.Sprintf(", or --count %d", runs)
	}
	e.notef("Its runs gave too few samples (about %d), so the shares of its own code are rough. %s.", samples, remedy)
}

func countOf(samples []causes.Sample, wanted func(causes.Stack) bool) (count float64) {
	for _, s := range samples {
		if wanted == nil || wanted(s.Stack) {
			count += s.Count
		}
	}
	return count
}

// threads goes by the cores that were busy, but for those of Go's collector.
func (c *commandRuns) threads(samples []causes.Sample) int {
	var cpu, wall float64
	for _, exit := range c.exits {
		cpu, wall = cpu+float64(exit.UserTime()+exit.SystemTime()), wall+float64(exit.Elapsed)
	}
	background := countOf(samples, causes.Stack.IsBackground) / max(1, countOf(samples, nil))
	const overlap = 0.25
	return max(1, int(math.Ceil(cpu*(1-background)/wall-overlap)))
}

// noteUnseen names the code without symbols, that without a file, and that of other processes.
func (c *commandRuns) noteUnseen(e *evidence, samples []causes.Sample, inChildren float64) {
	const worthNaming, spoilsTheRoof = 0.05, 0.1
	all, unnamed := max(1, countOf(samples, nil)), map[string]float64{}
	for _, s := range samples {
		if strings.HasPrefix(s.Stack[0].Function(), symbols.Unnamed) && !s.Stack.HasMeasuredCause() {
			unnamed[s.Stack[0].Object] += s.Count / all
		}
	}
	for _, object := range slices.Sorted(maps.Keys(unnamed)) {
		switch share := unnamed[object]; {
		case share < worthNaming:
		case object == madeAtRunTime:
			e.notef(
				"%.0f%% of its time in user mode is in code that was made at run time, as by a JIT, and has no names.",
				100*share)
		default:
			e.notef("%.0f%% of its time in user mode is in code of %s that is stripped of its symbols or never had any, "+
				"and so is not told apart by function.", 100*share, filepath.Base(object))
		}
	}
	isOwn := func(s causes.Stack) bool { return s.Blame().Own }
	if countOf(samples, func(s causes.Stack) bool { return isOwn(s) && s.Blame().File == "" }) > countOf(samples, isOwn)/2 {
		e.notef("It has no lines. Build it with -g, or in Rust with debug = true.")
	}
	if len(c.stacks) == 0 {
		return
	}
	run := c.stacks[0]
	if len(run.Children) > 0 {
		e.OtherPath, e.missedWork = inChildren > spoilsTheRoof*all, true
		e.notef(
			"Its children (%.200s) have %.0f%% of the time in user mode. They were sampled, but not followed by the counts.",
			strings.Join(run.Children, ", "), 100*inChildren/all)
	}
	if run.Lost > 0 {
		e.notef("The kernel dropped %d samples of its first run, which came faster than they were read.", run.Lost)
	}
}
