package explain

import (
	"math/rand/v2"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// callGraph mends sampled stacks from the calls that were counted. A walk of frame
// pointers misses the caller of a function without a frame, and most C code has none at all.
type callGraph struct {
	*program
	callers map[string][]call // by the function that they enter
	// routineCallers is for a routine of which valgrind ran another form than the processor.
	routineCallers map[string][]call
	random         *rand.Rand
}

type call struct {
	from  *instruction
	count float64
}

func newCallGraph(p *program) *callGraph {
	g := &callGraph{
		program: p, callers: map[string][]call{}, routineCallers: map[string][]call{},
		random: rand.New(rand.NewPCG(1, 1)),
	}
	for _, in := range p.code {
		for _, edge := range in.Taken {
			if edge.To != pipeline.Nowhere && edge.Count > 0 && p.code[edge.To].Function() != in.Function() {
				callee := p.code[edge.To].Function()
				g.callers[callee] = append(g.callers[callee], call{in, edge.Count})
				if routine := routineOf(callee); routine != "" {
					g.routineCallers[routine] = append(g.routineCallers[routine], call{in, edge.Count})
				}
			}
		}
	}
	return g
}

// samplesOf may give a stack several sets of callers.
func (g *callGraph) samplesOf(s evidence.Sample) (samples []causes.Sample) {
	walked := g.stackOf(s.Stack).Interrupted()
	if s.InChild { // the counts at its address are the parent's
		uncounted := &causes.Location{Frames: walked[0].Frames, Instruction: pipeline.Nowhere}
		g.places[uncounted], walked[0] = g.places[walked[0]], uncounted
	}
	if len(g.code) == 0 || s.InChild {
		return []causes.Sample{{Stack: walked, Count: float64(s.Count)}}
	}
	const mostDraws = 16
	draws := min(s.Count, mostDraws)
	for range draws {
		samples = append(samples, causes.Sample{Stack: g.mend(walked), Count: float64(s.Count) / float64(draws)})
	}
	return samples
}

func (g *callGraph) mend(walked causes.Stack) causes.Stack {
	stack, isGo := causes.Stack{walked[0]}, g.objectAt(walked[0]).IsGo
	for _, next := range walked[1:] {
		top := stack[len(stack)-1]
		between := g.draw(top, func(c call) bool { return g.enters(next, c.from.Function()) })
		switch {
		case g.enters(next, top.Function()):
		case between != nil:
			stack = append(stack, between)
		case !isGo:
			return g.extend(stack)
		}
		stack = append(stack, next)
	}
	if isGo {
		return stack
	}
	return g.extend(stack)
}

// enters reports whether the instruction at a location was seen to go to a function.
func (g *callGraph) enters(from *causes.Location, function string) bool {
	return from.Instruction != pipeline.Nowhere && slices.ContainsFunc(g.code[from.Instruction].Taken,
		func(edge pipeline.Edge) bool {
			return edge.To != pipeline.Nowhere && g.code[edge.To].Function() == function
		})
}

// extend adds callers by how often each one called.
func (g *callGraph) extend(stack causes.Stack) causes.Stack {
	const deepest = 48
	for len(stack) < deepest {
		caller := g.draw(stack[len(stack)-1], func(c call) bool {
			return !slices.ContainsFunc(stack, func(l *causes.Location) bool { return l.Function() == c.from.Function() })
		})
		if caller == nil {
			break
		}
		stack = append(stack, caller)
	}
	return stack
}

// draw returns nil if no call of the location's function fits.
func (g *callGraph) draw(of *causes.Location, fits func(call) bool) (caller *causes.Location) {
	calls := g.callers[of.Function()]
	if calls == nil {
		calls = g.routineCallers[routineOf(of.Function())]
	}
	var total float64
	for _, c := range calls {
		if !fits(c) {
			continue
		}
		if total += c.count; g.random.Float64()*total < c.count {
			caller = c.from.At
		}
	}
	return caller
}
