package published

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Model is a trace of ONNX Runtime. Its figures are those of a mean run.
type Model struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Threads is those that its roofs are for.
	Threads int `json:"threads"`
	NodeSum
	// Operators starts with the one that has the most time.
	Operators []Operator `json:"operators"`
	Notes     []string   `json:"notes"`
	// Trace is what the trace says besides its nodes, as a JSON object.
	Trace json.RawMessage `json:"trace"`
}

// Operator is a model's nodes of one kind.
type Operator struct {
	Name string `json:"name"`
	NodeSum
}

// NodeSum adds up some nodes' medians, each as often as it is called in a run.
type NodeSum struct {
	Nodes int     `json:"nodes"`
	Nanos float64 `json:"ns_per_run"`
	// Ruled is the part of Nanos in nodes whose work is known. Ops and Bytes are of those.
	Ruled float64 `json:"ns_with_rule"`
	Ops   float64 `json:"ops"`
	Bytes float64 `json:"bytes"`
	// Roofed is the part in nodes that have a roof. Least and Saveable are of those.
	Roofed   float64 `json:"ns_with_roof"`
	Least    float64 `json:"min_ns"`
	Saveable float64 `json:"saveable_ns"`
}

// Node is what a workload has of a trace.
type Node struct {
	Operator string `json:"operator"`
	Provider string `json:"provider"`
	// Inputs and Outputs are such as "float[1,128,768] float[768]".
	Inputs  string  `json:"inputs"`
	Outputs string  `json:"outputs"`
	Calls   float64 `json:"calls_per_run"`
	// HasRule is false if its work is not known. Its operations and bytes are then 0, but its time stands.
	HasRule bool    `json:"has_rule"`
	Bytes   float64 `json:"bytes_per_op"`
}

// savedNode is an entry of a profile's nodes.
type savedNode struct {
	// Model is an index into the models.
	Model int `json:"model"`
	record.Node
}

func (p *Profile) addModels(r *analysis.Result) error {
	for i, m := range r.Models {
		trace, err := json.Marshal(m.Trace)
		if err != nil {
			return err
		}
		p.Models = append(p.Models, &Model{
			Name: m.Name, Runs: len(m.RunNanos), Threads: m.Threads, NodeSum: publishSum(&m.Total), Notes: wording.ModelNotes(m), Trace: trace,
			Operators: convert(m.Operators, func(s *inference.Sum) Operator { return Operator{s.First.Operator, publishSum(s)} }),
		})
		for _, n := range m.Nodes {
			w := publishNode(m, n)
			w.project(r.Elsewhere.OfNode(m, n))
			p.Workloads = append(p.Workloads, w)
		}
		for _, n := range m.Trace.Nodes {
			saved, err := json.Marshal(savedNode{i, *n})
			if err != nil {
				return err
			}
			p.Nodes = append(p.Nodes, saved)
		}
	}
	return nil
}

func publishSum(s *inference.Sum) NodeSum {
	return NodeSum{s.Nodes, s.Nanos, s.Ruled, s.Ops, s.Bytes, s.Roofed, s.Least, s.Saveable}
}

func publishNode(m *inference.Model, n *inference.Node) *Workload {
	const giga = 1e9
	w := &Workload{
		Name: n.Name, Package: m.Name, Source: Traced, Policy: m.Policy(), Threads: m.Threads,
		Nanos: n.Nanos, Ops: n.Ops, GOPs: n.GOPs(), Saveable: n.Saveable(), Traffic: map[roofline.Level]*Link{},
		Node:   &Node{n.Operator, n.Provider, string(n.Inputs), string(n.Outputs), n.Calls, n.Gap == "", n.Bytes()},
		Causes: []Cause{}, Advice: []string{}, Notes: wording.NodeNotes(m, n), Parts: []*Workload{},
	}
	if slices.Contains(record.AllDTypes(), n.DType) {
		w.DType = n.DType
	}
	if n.Least() == 0 {
		return w
	}
	for _, t := range n.Limits.Traffic {
		w.Traffic[roofline.Level(t.Link)] = &Link{
			Bytes: t.Bytes, Intensity: new(n.Ops / t.Bytes), WritePercent: new(record.Tidy(100 * t.Written / t.Bytes)),
			Bandwidth: t.Bandwidth / giga, Attainable: n.Ops / t.Time() / giga,
		}
	}
	w.Level, w.Attainable, w.Fraction = unlessZero(n.Level()), new(n.Ops/n.Least()), unlessZero(n.Fraction())
	w.Bound, w.Roof = new(ComputeBound), wording.NodeRoof(m, n)
	if n.Limits.IsMemoryBound() {
		w.Bound = new(MemoryBound)
	}
	return w
}

func restoreTraces(models []*Model, nodes []savedNode) ([]*record.Trace, error) {
	traces := make([]*record.Trace, len(models))
	for i, m := range models {
		if traces[i] = &(record.Trace{}); m == nil || json.Unmarshal(m.Trace, traces[i]) != nil {
			return nil, errors.New("a model has no trace")
		}
	}
	for i, n := range nodes {
		if n.Model < 0 || n.Model >= len(traces) {
			return nil, errors.New("a node is of no model")
		}
		traces[n.Model].Nodes = append(traces[n.Model].Nodes, &nodes[i].Node)
	}
	for _, trace := range traces {
		if err := trace.Check(); err != nil {
			return nil, err
		}
	}
	return traces, nil
}
