package record

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The limits on a trace. Each of a node's shapes counts as a node.
const (
	MostNodes   = 250_000
	MostThreads = 1 << 20
)

// Trace is the nodes that ONNX Runtime timed in one session, as a saved profile keeps them.
type Trace struct {
	Name string `json:"name"`
	// RunNanos has the time of each run that counts. The first run is cold, and counts only if it is the only one.
	RunNanos []float64 `json:"raw_run_samples"`
	OnlyCold bool      `json:"only_cold,omitempty"`
	// Threads is 0 if the trace does not say, and GivenThreads if the user did not.
	Threads      int `json:"threads,omitempty"`
	GivenThreads int `json:"given_threads,omitempty"`
	// ColdNodes ran, with their shapes, only in the cold run, for ColdNanos. OutsideRuns is the calls that are in no whole run.
	ColdNodes   int     `json:"cold_nodes,omitempty"`
	ColdNanos   float64 `json:"cold_ns,omitempty"`
	OutsideRuns int     `json:"stray_calls,omitempty"`
	// Overlaps says that runs or nodes ran at the same time.
	Overlaps bool    `json:"overlaps,omitempty"`
	Nodes    []*Node `json:"-"`
}

// Node is one of a model's, with one set of shapes.
type Node struct {
	Name     string  `json:"name"`
	Operator string  `json:"operator"`
	Provider string  `json:"provider"`
	Inputs   Tensors `json:"inputs"`
	Outputs  Tensors `json:"outputs"`
	// ConstantBytes is the part of the inputs that the model holds. A weight that was packed is in neither.
	ConstantBytes float64 `json:"constant_bytes,omitempty"`
	// Samples has each call's time, without that of any nodes inside it.
	Samples []float64 `json:"raw_samples"`
}

// RunsOthers tells an operator that has a graph of its own.
func (n *Node) RunsOthers() bool {
	switch n.Operator {
	case "If", "Loop", "Scan", "SequenceMap", "BeamSearch", "WhisperBeamSearch", "GreedySearch", "Sampling":
		return true
	}
	return false
}

// Check refuses what no trace gives.
func (t *Trace) Check() error {
	areTimes := func(nanos []float64) bool {
		return len(nanos) > 0 && !slices.ContainsFunc(nanos, func(v float64) bool { return v != 0 && !IsAmount(v) })
	}
	switch {
	case !areTimes(t.RunNanos) || min(t.Threads, t.GivenThreads) < 0 || max(t.Threads, t.GivenThreads) > MostThreads:
		return errors.New("a trace's runs or threads are missing or out of range")
	case len(t.Nodes) == 0 || len(t.Nodes) > MostNodes:
		return fmt.Errorf("a trace has %d nodes, and must have from 1 to %d", len(t.Nodes), MostNodes)
	}
	for _, n := range t.Nodes {
		if !areTimes(n.Samples) {
			return fmt.Errorf("the times of node %.60q are missing or out of range", n.Name)
		}
	}
	return nil
}

// Tensor is an element type, as ONNX Runtime spells it, and the length of each dimension.
type Tensor struct {
	Type  string
	Shape []float64
}

// Tensors is some as text, such as "float[1,128,768] float[768]". A trace can have a great many.
type Tensors string

// TensorsOf is the inverse of [Tensors.List].
func TensorsOf(list []Tensor) Tensors {
	var text []byte
	for i, t := range list {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(append(text, strings.Join(strings.Fields(t.Type), "_")...), '[')
		for j, length := range t.Shape {
			if j > 0 {
				text = append(text, ',')
			}
			text = strconv.AppendFloat(text, length, 'f', -1, 64)
		}
		text = append(text, ']')
	}
	return Tensors(text)
}

// List reports false for text that is not such a list, or that has a length which no tensor can.
func (t Tensors) List() (list []Tensor, isValid bool) {
	const mostElements = 1 << 50
	for word := range strings.FieldsSeq(string(t)) {
		name, rest, _ := strings.Cut(word, "[")
		lengths, isClosed := strings.CutSuffix(rest, "]")
		tensor, elements := Tensor{Type: name}, 1.0
		for text := range strings.FieldsFuncSeq(lengths, func(r rune) bool { return r == ',' }) {
			length, err := strconv.ParseUint(text, 10, 64)
			if elements *= max(1, float64(length)); err != nil || elements > mostElements {
				return nil, false
			}
			tensor.Shape = append(tensor.Shape, float64(length))
		}
		if !isClosed {
			return nil, false
		}
		list = append(list, tensor)
	}
	return list, true
}
