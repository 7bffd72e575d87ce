package orttrace

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// span is in microseconds.
type span struct{ start, duration float64 }

func (s span) end() float64 { return s.start + s.duration }

// call is one of a node.
type call struct {
	span
	node, thread int32
}

// tick is how far rounding to whole microseconds can move an end.
const tick = 2

// divide gives each node its calls in the runs that count.
func (r *reader) divide() {
	t := &r.trace
	slices.SortStableFunc(r.calls, func(a, b call) int { return cmp.Compare(a.start, b.start) })
	if len(r.runs) == 0 {
		r.inferRuns()
	}
	slices.SortStableFunc(r.runs, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	r.findOverlaps()
	r.takeOutNested()

	firstCounted := min(1, len(r.runs)-1)
	t.OnlyCold = firstCounted == 0
	for _, run := range r.runs[firstCounted:] {
		t.RunNanos = append(t.RunNanos, run.duration*1e3)
	}
	lastEnd := slices.MaxFunc(r.runs, func(a, b span) int { return cmp.Compare(a.end(), b.end()) }).end()
	cold := map[int32]float64{}
	for _, c := range r.calls {
		switch run := sort.Search(len(r.runs), func(i int) bool { return r.runs[i].start > c.start }) - 1; {
		case run < 0 || c.start > lastEnd+tick:
			t.OutsideRuns++
		case run < firstCounted:
			cold[c.node] += c.duration * 1e3
		default:
			t.Nodes[c.node].Samples = append(t.Nodes[c.node].Samples, c.duration*1e3)
		}
	}
	for i, node := range t.Nodes {
		if nanos, wasCold := cold[int32(i)]; wasCold && node.Samples == nil {
			t.ColdNodes++
			t.ColdNanos += nanos
		}
	}
	t.Nodes = slices.DeleteFunc(t.Nodes, func(n *record.Node) bool { return n.Samples == nil })
}

// inferRuns is for a trace that was filtered down to its nodes. A run begins whenever the first node comes again.
func (r *reader) inferRuns() {
	for _, c := range r.calls {
		if r.trace.Nodes[c.node].Name == r.trace.Nodes[r.calls[0].node].Name {
			r.runs = append(r.runs, c.span)
		}
		last := &r.runs[len(r.runs)-1]
		last.duration = max(last.duration, c.end()-last.start)
	}
}

// findOverlaps looks for a call that begins while another thread's is under way.
func (r *reader) findOverlaps() {
	latest := r.calls[0]
	for _, c := range r.calls {
		if c.thread != latest.thread && c.start+tick < latest.end() {
			r.trace.Overlaps = true
		}
		if c.end() > latest.end() {
			latest = c
		}
	}
}

// takeOutNested leaves a loop or a branch only its own time, so that none counts twice.
func (r *reader) takeOutNested() {
	type parent struct {
		*call
		end float64
	}
	open := make([][]parent, len(r.threads))
	for i := range r.calls {
		c := &r.calls[i]
		parents := open[c.thread]
		for len(parents) > 0 && (c.start >= parents[len(parents)-1].end || c.end() > parents[len(parents)-1].end+tick) {
			parents = parents[:len(parents)-1]
		}
		if len(parents) > 0 {
			innermost := parents[len(parents)-1]
			innermost.duration = max(0, innermost.duration-c.duration)
		}
		if r.trace.Nodes[c.node].RunsOthers() {
			parents = append(parents, parent{c, c.end()})
		}
		open[c.thread] = parents
	}
}
