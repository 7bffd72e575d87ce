package gitbench

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/reach"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// tracing is one process's part. A function that its trace lacks is judged by its code.
type tracing struct {
	*packagePlan
	which     int
	functions []*function
	inFull    []string // results
	trace     runner.Trace
}

// lane is the tracings of one package on one side. They share a folder, and so run one at a time.
type lane []*tracing

// runLanes gives what has failed a second try alone, since another process may have held its port or its lock.
func (s *Session) runLanes(ctx context.Context, lanes []lane) {
	const most = 4 // since each may need much memory, and all the CPUs
	_ = atMostAtOnce(min(runtime.GOMAXPROCS(0), most), lanes, func(l lane) error {
		for _, t := range l {
			t.trace, _ = s.trace(ctx, t, t.functions) // the second try tells why
		}
		return nil
	})
	for _, t := range slices.Concat(lanes...) {
		lost := slices.DeleteFunc(slices.Clone(t.functions), func(f *function) bool {
			_, hasRun := t.trace.Benchmarks[f.name]
			return hasRun || f.suspicion.Kind == record.OnOneSide
		})
		if len(lost) == 0 || ctx.Err() != nil {
			continue
		}
		again, err := s.trace(ctx, t, lost)
		if err != nil && ctx.Err() == nil {
			s.runner.Progress(fmt.Sprintf("a trace of %s failed, so more of it is timed: %.200s", t.importPath, err))
		}
		t.trace.Add(again)
	}
}

// trace runs some functions, with those that may leave them something.
func (s *Session) trace(ctx context.Context, t *tracing, functions []*function) (runner.Trace, error) {
	request := runner.TraceRequest{Functions: t.answer.Watched(t.which), InFull: t.inFull}
	for _, file := range s.changedData(t.packagePlan, nil) {
		request.Files = append(request.Files, s.sides[t.which].path(file))
	}
	for _, f := range functions {
		request.Benchmarks = append(append(request.Benchmarks, f.Earlier...), f.name)
	}
	request.Benchmarks = slices.Compact(slices.Sorted(slices.Values(request.Benchmarks)))
	return s.runner.Trace(ctx, t.builds[t.which], request)
}

func (p *packagePlan) canTrace() bool {
	return p.answer != nil && p.subject != nil && p.builds[Base].CanTrace() && p.builds[Head].CanTrace()
}

func (s *Session) traceable() []*packagePlan {
	return slices.DeleteFunc(slices.Clone(s.packages), func(p *packagePlan) bool { return !p.canTrace() })
}

// traceBriefly finds most of the suspects that meet a change. It clears none.
func (s *Session) traceBriefly(ctx context.Context) {
	var lanes []lane
	for _, p := range s.traceable() {
		suspects := slices.DeleteFunc(slices.Clone(p.functions), func(f *function) bool { return !s.mayOwn(f) })
		for which := range p.builds {
			lanes = append(lanes, lane{{packagePlan: p, which: which, functions: suspects}})
		}
	}
	s.runLanes(ctx, lanes)
	for _, t := range slices.Concat(lanes...) {
		t.traces[t.which] = t.trace
	}
	for _, p := range s.traceable() {
		// Each of the other functions would take longer to start than to time.
		if p.traces[Head].Startup > s.Forecast() {
			p.traces = [2]runner.Trace{}
		}
		s.settle(p)
	}
}

// traceInFull runs those that have met no change so far.
func (s *Session) traceInFull(ctx context.Context) {
	var lanes []lane
	for _, p := range s.traceable() {
		both := s.dealTracings(p)
		lanes = append(lanes, both[:]...)
	}
	s.runLanes(ctx, lanes)
	for _, t := range slices.Concat(lanes...) {
		t.keep()
	}
	for _, p := range s.traceable() {
		s.settle(p)
		for _, f := range p.functions {
			f.isCleared = s.mayOwn(f) && !f.runs()
		}
	}
}

// dealTracings gives each function a process of its own, since changed code that runs only once would show only in the first.
// Either side will do, for as long as one meets no change, the other would do the same. But only a side that has a file can watch it.
func (s *Session) dealTracings(p *packagePlan) (lanes [2]lane) {
	needed, results := s.sidesWithOwnFiles(p), [2]int{}
	for _, group := range p.groups(func(f *function) bool { return s.mayOwn(f) && !f.isTimed }) {
		inFull, sides := s.ownResults(p, group), needed
		if len(inFull) == 0 {
			continue
		}
		if len(sides) == 0 {
			sides = []int{slices.Index(results[:], min(results[Base], results[Head]))}
		}
		for _, which := range sides {
			lanes[which] = append(lanes[which], &tracing{packagePlan: p, which: which, functions: group, inFull: inFull})
			results[which] += len(inFull)
		}
	}
	return lanes
}

// sidesWithOwnFiles returns those that have a file that the package may read, and that the other lacks.
func (s *Session) sidesWithOwnFiles(p *packagePlan) (sides []int) {
	for which := range s.sides {
		if slices.ContainsFunc(s.changedData(p, nil), func(file string) bool {
			_, err := os.Stat(s.sides[1-which].path(file))
			return err != nil
		}) {
			sides = append(sides, which)
		}
	}
	return sides
}

// ownResults returns this shard's of some functions, and of those that prepare for them.
func (s *Session) ownResults(p *packagePlan, functions []*function) []string {
	owns := s.owner(p)
	return slices.DeleteFunc(slices.Clone(p.traces[Head].Results), func(name string) bool {
		isWanted := func(f *function) bool {
			return f.name == record.FunctionOf(name) || slices.Contains(f.Needs, record.FunctionOf(name))
		}
		return !slices.ContainsFunc(functions, isWanted) || owns != nil && !owns(name)
	})
}

// keep adds a trace in full to its side's. A function that it lacks a result of is taken as never traced.
func (t *tracing) keep() {
	all := &t.traces[t.which]
	maps.DeleteFunc(t.trace.Benchmarks, func(function string, _ runner.Met) bool {
		_, isTraced := all.Benchmarks[function]
		return !isTraced
	})
	all.Add(t.trace)
	for _, name := range t.inFull {
		if !slices.Contains(t.trace.InFull, name) {
			delete(all.Benchmarks, record.FunctionOf(name))
		}
	}
}

// entered returns what the traces say of the code.
func (p *packagePlan) entered() (traces [2]reach.Trace) {
	for which, trace := range p.traces {
		traces[which] = reach.Trace{AtStartup: trace.AtStartup.Functions, Entered: map[string][]string{}}
		for function, met := range trace.Benchmarks {
			traces[which].Entered[function] = met.Functions
		}
	}
	return traces
}

// openedBy returns the changed files that a function or the start-up was seen to open.
func (s *Session) openedBy(p *packagePlan, f *function) []string {
	return slices.DeleteFunc(slices.Clone(s.changed), func(file string) bool {
		for which, trace := range p.traces {
			if slices.Contains(trace.AtStartup.Add(trace.Benchmarks[f.name]).Files, s.sides[which].path(file)) {
				return false
			}
		}
		return true
	})
}

// wasSkipped tells a function of which some part did not run in a trace. It is timed, so that the report tells of the skip.
func (p *packagePlan) wasSkipped(f *function) bool {
	return p.traces[Base].Benchmarks[f.name].IsSkipped || p.traces[Head].Benchmarks[f.name].IsSkipped
}
