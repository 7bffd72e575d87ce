// Package inference places the nodes of a traced model under a host's roof.
//
// A trace has each node's operator, shapes and times, and none of its attributes. A rule for the operator turns the
// shapes into work, as package tensor counts it. A node whose work that cannot tell keeps its time, and has a [Gap].
package inference

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Model is a trace under a roof.
type Model struct {
	*record.Trace
	// Threads is those that its roofs are for.
	Threads int
	// Device has no links if the input has no results of the suite.
	Device tensor.Device
	// Named has each node with all its shapes, the most time to save first. Nodes has those shapes, in that order.
	Named []*Sum
	Nodes []*Node
	// Operators starts with the most time.
	Operators []*Sum
	Total     Sum
}

// Node is one with one set of shapes. Its work and its times are those of one call.
type Node struct {
	*record.Node
	// HasNamesakes says that only its shapes may tell it from another.
	HasNamesakes bool
	// Calls is the mean in a run.
	Calls float64
	// Nanos is the median, and Low and High its interval, or the median again.
	Nanos, Low, High float64

	// Work has only a dtype if there is a Gap.
	tensor.Work
	Gap Gap
	// Limits is nil if it has no roof.
	Limits *tensor.Limits

	// otherWeights is the bytes of all the weights that are read between two of its calls.
	otherWeights float64
	// named is its index in [Model.Named].
	named int
}

// Place holds each node to the host at its best, since a trace cannot tell when a neighbour had the core.
func Place(p *profile.Profile, trace *record.Trace) *Model {
	m := &Model{Trace: trace, Threads: cmp.Or(trace.GivenThreads, trace.Threads, 1), Nodes: make([]*Node, len(trace.Nodes))}
	m.Device = tensor.CoresFor(p.AtBest(), m.Threads).Device()
	byOperator, namesakes := rules(), map[string]int{}
	for i, traced := range trace.Nodes {
		times := stats.Summarize(traced.Samples)
		n := &Node{Node: traced, Calls: float64(len(traced.Samples)) / float64(len(trace.RunNanos)), Nanos: times.Median}
		n.Low, n.High = times.Bounds()
		n.Work, n.Gap = workOf(traced, byOperator[traced.Operator])
		if n.Gap != "" {
			n.DType = firstDType(traced.Inputs)
		}
		m.Nodes[i] = n
		namesakes[n.Name]++
	}
	m.findOtherWeights()
	for _, n := range m.Nodes {
		n.HasNamesakes, n.Limits = namesakes[n.Name] > 1, n.LimitsOn(m.Device)
	}
	m.rank()
	return m
}

// findOtherWeights counts a node in a loop as meeting only some of the weights outside that loop.
func (m *Model) findOtherWeights() {
	type usage struct{ calls, bytes float64 }
	var names []string // in a fixed order, for sums that repeat to the last bit
	byName := map[string]usage{}
	for _, n := range m.Nodes {
		known, isKnown := byName[n.Name]
		if !isKnown {
			names = append(names, n.Name)
		}
		byName[n.Name] = usage{known.calls + float64(len(n.Samples)), max(known.bytes, n.WeightBytes())}
	}
	byCalls := map[float64]float64{}
	for _, n := range m.Nodes {
		calls := byName[n.Name].calls
		if _, isKnown := byCalls[calls]; !isKnown && n.WeightBytes() > 0 {
			for _, name := range names {
				byCalls[calls] += byName[name].bytes * min(1, byName[name].calls/calls)
			}
		}
		n.otherWeights = byCalls[calls]
	}
}

// IsOnTheCPU is false for a node of an accelerator, and of a provider that may use one or have threads of its own.
func (n *Node) IsOnTheCPU() bool { return n.Provider == "CPUExecutionProvider" }

// LimitsOn returns nil unless its work is known, it ran on the CPU, and the device has a peak and a link for it.
func (n *Node) LimitsOn(device tensor.Device) *tensor.Limits {
	if n.Gap != "" || !n.IsOnTheCPU() || len(device.Links) == 0 {
		return nil
	}
	limits := device.Limits(n.Work, n.otherWeights)
	if n.Ops > 0 && limits.Peak.Rate == 0 {
		return nil
	}
	return &limits
}

// Least returns the nanoseconds that its roof allows, or 0 without one.
func (n *Node) Least() float64 {
	if n.Limits == nil {
		return 0
	}
	return n.Limits.Time() * 1e9
}

// Fraction returns its share of its roof. It is 0 if it has none, or no work, or was too brief for the trace's clock.
func (n *Node) Fraction() float64 {
	if n.Nanos == 0 {
		return 0
	}
	return n.Least() / n.Nanos
}

// GOPs returns its rate, or 0.
func (n *Node) GOPs() float64 {
	if n.Nanos == 0 {
		return 0
	}
	return n.Ops / n.Nanos
}

// Level returns that of its tightest link, or "".
func (n *Node) Level() roofline.Level {
	if n.Limits == nil {
		return ""
	}
	return roofline.Level(n.Limits.Tightest().Link)
}

// GuessesBits tells a node whose weights' width and arithmetic are attributes.
func (n *Node) GuessesBits() bool {
	return slices.Contains(blockQuantised(), n.Operator)
}

// Saveable returns the nanoseconds of a call that reaching its roof would save.
func (n *Node) Saveable() float64 {
	if n.Limits == nil {
		return 0
	}
	return max(0, n.Nanos-n.Least())
}

// IsAboveRoof allows for the noise of both the roof and the node.
func (n *Node) IsAboveRoof() bool {
	const beyondNoise = 1.1
	return n.Fraction() > beyondNoise
}

// Policy returns that of its roofs.
func (m *Model) Policy() roofline.Policy { return record.PolicyFor(m.Threads) }
