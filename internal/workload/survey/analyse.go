package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
)

// evidence is what has been gathered of one workload, and the report that it goes into.
type evidence struct {
	*Report
	*program
	ranAnywhere callgrind.Trace
}

func (e *evidence) noteUncounted(why error) {
	e.Uncounted = true
	reason, _, _ := strings.Cut(why.Error(), "\n")
	e.notef("No instructions were counted, so only allocation, system calls and contention can be told from the rest: %s.",
		strings.TrimSuffix(reason, ":"))
}

// explain splits the time by cause.
func (s *Surveyor) explain(ctx context.Context, e *evidence, profile causes.Profile) {
	in := &causes.Input{Profile: profile, Code: instructionsOf(e.code), Nanos: e.nanos()}
	in.Cycles = e.median(string(record.QuietCycles))
	in.Quiet, e.threads = in.Cycles > 0, profile.Threads
	if len(e.code) > 0 && !e.Cut {
		e.placeStrays(in.Samples)
		var err error
		if in.Core, err = s.core(ctx, e.code); err != nil {
			e.notef("The host's costs could not be measured, so the code's own time is not explained: %v.", err)
		} else if s.host.isDistorted() {
			e.notef("A neighbour was on the core whenever the host's costs were measured, " +
				"so stalls may pass for instructions.")
		}
	}
	if !in.Quiet { // the best moments come nearest to the core that the model has
		ghz := cmp.Or(in.Core, &pipeline.Core{GHz: 1}).GHz
		in.Cycles = slices.Min(e.timed.Values(record.TimeUnit)) * ghz
		if in.Core != nil && e.fastestCycles > 0 {
			in.Cycles = e.fastestCycles
		}
		in.Nanos = in.Cycles / ghz
		if notably := 0.8; in.Core != nil && in.Nanos < notably*e.nanos() {
			e.notef("Its causes and cycles are those of its best moments, when it took %.0f%% less time. What slows it "+
				"otherwise, such as a neighbour or another of its threads, is not among them.", 100*(1-in.Nanos/e.nanos()))
		}
	}
	if e.explanation = causes.Explain(in); e.explanation == nil {
		e.notef("Its timer ran too briefly for a profile, so it has no causes.")
	}
}

// describe fills the report in.
func (e *evidence) describe(remarks *compiler.Remarks) {
	e.Parts, e.counted = []record.Part{}, e.code
	if len(e.code) > 0 {
		e.describeCounts()
	}
	e.findParts()
	e.findFunctions(remarks)
	if e.explanation == nil {
		return
	}
	e.Lines = e.explanation.HotLines()
	for _, f := range e.explanation.Findings() {
		switch f.Cause {
		case record.Allocation:
			f.Decisions = escapesAt(remarks, f.Blame)
		case record.Issue, record.Dependency:
			if f.Within == "" {
				f.Decisions = e.decisionsIn(e.codeOf(f.Blame.Region()), remarks)
			}
		}
		e.Causes = append(e.Causes, f.Finding)
	}
}

func (e *evidence) describeCounts() {
	e.total = tally(e.code)
	e.Instructions, e.Writes, e.Numeric = e.total.Instructions, e.total.Writes, e.total.Numeric
	if slices.ContainsFunc(e.code, func(in *instruction) bool { return in.Function() == "syscall.forkExec" }) &&
		e.Command == "" {
		e.missedWork = true
		e.notef("It starts other processes, whose time is in its figure and whose work is not counted.")
	}
	e.compareWithDeclared()
	if e.threads > 1 {
		e.notef(
			"It keeps %d threads at work. The simulation gives them all one core's caches, so the traffic beyond L1 is rough.",
			e.threads)
	}
}

// codeOf returns a loop's own instructions, or those of a function that are in no loop.
func (p *program) codeOf(region causes.Region) []*instruction {
	return slices.DeleteFunc(slices.Clone(p.code), func(in *instruction) bool { return in.Region() != region })
}
