package explain

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/remedy"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// ruleLines is the user's lines as package remedy takes them.
type ruleLines map[causes.Frame]*remedy.Line

func newRuleLines(lines sourceLines, sites []*allocationSite) ruleLines {
	all := ruleLines{}
	for _, function := range lines.byFunction() {
		beside := make([]*remedy.Line, len(function))
		for i, l := range function {
			ops := make([]instr.Op, len(l.code))
			for j, in := range l.code {
				ops[j] = in.Op
			}
			beside[i] = &remedy.Line{Frame: l.Frame, Runs: l.runs, Cumulative: l.cumulative, Instructions: ops, Beside: beside}
			all[l.Frame] = beside[i]
		}
	}
	for _, site := range sites {
		if site.Own {
			all[site.Frame].Allocations = site.kinds
		}
	}
	return all
}

// costsOf gives each line its time, by the function of another's that it is spent in.
func (all ruleLines) costsOf(charges []causes.Charge, code []*instruction) (costs []*remedy.Cost) {
	type key struct {
		line   *remedy.Line
		called string
	}
	known := map[key]*remedy.Cost{}
	for _, c := range charges {
		line, path := all.pathOf(c)
		if line == nil {
			continue
		}
		if at := c.Stack[0].Instruction; at != pipeline.Nowhere {
			path.Unit = code[at].Unit
		}
		k := key{line, c.Stack.Blame().Within}
		if k.called == "" && c.Cause == record.Allocation && len(line.Allocations) > 0 { // a heap profile has none of the runtime's frames
			k.called = line.Allocations[0].Called
		}
		if known[k] == nil {
			known[k] = &remedy.Cost{Line: line, Called: k.called}
			costs = append(costs, known[k])
		}
		known[k].Paths = append(known[k].Paths, path)
		if k.called == "" {
			line.OwnShare += c.Share
		}
	}
	return costs
}

// pathOf returns no line for a stack without one of the user's.
func (all ruleLines) pathOf(c causes.Charge) (line *remedy.Line, path remedy.Path) {
	path = remedy.Path{Cause: c.Cause, Share: c.Share, Blocked: c.Blocked, Fault: c.Fault}
	for _, frame := range c.Stack.Frames {
		if line != nil && path.CalledBy == "" {
			path.CalledBy = frame.Function
		}
		switch {
		case frame.Own && line != nil:
			path.Caller = all[frame]
			return line, path
		case frame.Own:
			line = all[frame]
		case line == nil:
			path.Functions = append(path.Functions, frame.Function)
		}
	}
	return line, path
}

// findRemedies comes after the causes, whose findings those are.
func (r *Report) findRemedies(lines sourceLines, sites []*allocationSite, findings []causes.Finding) {
	all := newRuleLines(lines, sites)
	in := remedy.Input{Costs: all.costsOf(r.explanation.Sampled(), r.code), RunsOnce: r.Command != "", Samples: float64(r.explanation.Samples())}
	for _, c := range in.Costs {
		c.Nanos = c.Share() * r.explanation.Nanos()
	}
	for i, f := range findings {
		if f.Blame.Own && !f.Cause.IsMeasured() && f.Savable > 0 {
			in.Limits = append(in.Limits, remedy.Limit{Finding: r.Causes[i], Line: all[f.Blame.Frame], Local: f.Local, Savable: f.Savable})
		}
	}
	if r.Scaling != nil {
		memory := cmp.Or(r.Evidence.Parallel.Memory, &evidence.Memory{})
		in.Sharing = &remedy.Sharing{Speedups: *r.Scaling, Contests: r.Contests, Moving: r.moving, LineBytes: memory.LineBytes}
	}
	r.Remedies = remedy.Find(in, r.tuned)
	// What has one root with a cause goes with it.
	for i := range r.Causes {
		for _, found := range r.Remedies {
			if f := &r.Causes[i]; f.Cause == found.Cause && f.Cause != record.Unexplained && f.Likely < found.Likely {
				f.Gain = found.Gain
			}
		}
	}
}
