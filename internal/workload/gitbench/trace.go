package gitbench

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/reach"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// tracesAtOnce is small, since each may need much memory and all the CPUs.
func tracesAtOnce() int { return min(runtime.GOMAXPROCS(0), 4) }

// tracing is one process's part. If it fails its trace is empty, and so its functions are judged by their code.
type tracing struct {
	*packagePlan
	which     int
	functions []*function
	inFull    []string
	trace     runner.Trace
}

// runTracings gives what has failed a second try alone, since another process may have held its port or its lock.
func (s *Session) runTracings(ctx context.Context, all []*tracing) {
	_ = atMostAtOnce(tracesAtOnce(), all, func(t *tracing) error {
		t.trace, _ = s.trace(ctx, t, t.functions) // the second try tells why
		return nil
	})
	for _, t := range all {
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
	request := runner.TraceRequest{Functions: t.answer.Watched(t.which)}
	for _, file := range s.changedData(t.packagePlan, nil) {
		request.Files = append(request.Files, s.sides[t.which].path(file))
	}
	for _, f := range functions {
		request.Benchmarks = append(append(request.Benchmarks, f.Earlier...), f.name)
		request.InFull = append(request.InFull, resultsOf(f, t.inFull)...)
	}
	request.Benchmarks = slices.Compact(slices.Sorted(slices.Values(request.Benchmarks)))
	return s.runner.Trace(ctx, t.builds[t.which], request)
}

func resultsOf(f *function, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return record.FunctionOf(name) != f.name })
}

func (p *packagePlan) functionsThat(fit func(*function) bool) []*function {
	return slices.DeleteFunc(slices.Clone(p.functions), func(f *function) bool { return !fit(f) })
}

func (p *packagePlan) canTrace() bool {
	return p.answer != nil && p.subject != nil && p.builds[Base].CanTrace() && p.builds[Head].CanTrace()
}

// traceBriefly runs each suspect on both sides, since code that only the base has is a change too.
func (s *Session) traceBriefly(ctx context.Context) {
	var all []*tracing
	for _, p := range s.packages {
		for which := 0; p.canTrace() && which < len(p.builds); which++ {
			all = append(all, &tracing{packagePlan: p, which: which, functions: p.functionsThat(s.mayOwn)})
		}
	}
	s.runTracings(ctx, all)
	for _, t := range all {
		if t.traces[t.which] = t.trace; t.which == Head {
			s.settle(t.packagePlan)
		}
	}
}

// traceInFull runs those that have met no change so far. For as long as the head meets none, the base would do the same.
func (s *Session) traceInFull(ctx context.Context) {
	var all []*tracing
	for _, p := range s.packages {
		if p.canTrace() {
			all = append(all, s.dealTracings(p)...)
		}
	}
	s.runTracings(ctx, all)
	for _, t := range all {
		t.keep()
	}
	for _, p := range s.packages {
		if !p.canTrace() {
			continue
		}
		s.settle(p)
		for _, f := range p.functions {
			f.isCleared = s.mayOwn(f) && !f.runs()
		}
	}
}

// dealTracings divides this shard's results of a package, in their order.
func (s *Session) dealTracings(p *packagePlan) (tracings []*tracing) {
	owns := s.owner(p)
	results := slices.DeleteFunc(slices.Clone(p.traces[Head].Results), func(name string) bool {
		f := p.function(record.FunctionOf(name))
		return f == nil || f.isTimed || !s.mayOwn(f) || owns != nil && !owns(name)
	})
	for part := range slices.Chunk(results, max(1, (len(results)+tracesAtOnce()-1)/tracesAtOnce())) {
		functions := p.functionsThat(func(f *function) bool { return len(resultsOf(f, part)) > 0 })
		tracings = append(tracings, &tracing{packagePlan: p, which: Head, inFull: part, functions: functions})
	}
	return tracings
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
			if path := s.sides[which].path(file); slices.Contains(trace.AtStartup.Files, path) || slices.Contains(trace.Benchmarks[f.name].Files, path) {
				return false
			}
		}
		return true
	})
}

// keep adds a trace in full to the head's. A function that it lacks a result of is taken as never traced.
func (t *tracing) keep() {
	head := &t.traces[Head]
	head.AtStartup = head.AtStartup.Add(t.trace.AtStartup)
	for function, met := range t.trace.Benchmarks {
		if earlier, hasRun := head.Benchmarks[function]; hasRun {
			head.Benchmarks[function] = earlier.Add(met)
		}
	}
	for _, name := range t.inFull {
		if !slices.Contains(t.trace.InFull, name) {
			delete(head.Benchmarks, record.FunctionOf(name))
		}
	}
}
