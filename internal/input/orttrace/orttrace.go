// Package orttrace reads the profile that ONNX Runtime writes with enable_profiling.
//
// That is a Chrome trace: a JSON list with an event for each call of a node, and one for each run of the model.
// It can be very long, so it is read one event at a time.
package orttrace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// A list of events, bare or as a trace viewer saves it.
var start = regexp.MustCompile(`(?s)^\s*(?:\[\s*[{\]]|\{.*"traceEvents"\s*:\s*\[)`)

// MayStart reports whether a file that begins with some text is a trace.
func MayStart(head []byte) bool { return start.Match(head) }

// event has its times in microseconds.
type event struct {
	Category string   `json:"cat"`
	Name     string   `json:"name"`
	Thread   id       `json:"tid"`
	Start    *float64 `json:"ts"`
	Duration *float64 `json:"dur"`
	Args     struct {
		Operator      string          `json:"op_name"`
		Provider      string          `json:"provider"`
		Index         id              `json:"node_index"`
		ConstantBytes json.RawMessage `json:"parameter_size"`
		Inputs        json.RawMessage `json:"input_type_shape"`
		Outputs       json.RawMessage `json:"output_type_shape"`
		Pool          json.RawMessage `json:"thread_scheduling_stats"`
	} `json:"args"`
}

// id is a number or a string, and is only compared.
type id = json.RawMessage

// reader collects the events of a trace.
type reader struct {
	trace   record.Trace
	nodes   map[string]int32 // by all that must be equal for two calls to be of one node
	threads map[string]int32
	key     []byte
	calls   []call
	runs    []span
}

// Read takes decoded text.
func Read(name string, text io.Reader) (*record.Trace, error) {
	const largestEvent = 4 << 20
	r := &reader{trace: record.Trace{Name: name}, nodes: map[string]int32{}, threads: map[string]int32{}}
	stream := input.NewJSONStream(text, errors.New("an event is larger than the limit of 4 MiB"))
	events := 0
	readEvents := func() error {
		for stream.More() {
			var e event
			stream.Allow(largestEvent)
			events++
			if err := stream.Decode(&e); err != nil {
				return err
			}
			if err := r.add(&e); err != nil {
				return err
			}
		}
		_, err := stream.Token()
		return err
	}
	stream.Allow(largestEvent)
	switch err := inList(stream, readEvents); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the trace is cut off at event %d", events)
	case err != nil:
		return nil, fmt.Errorf("the trace cannot be read at event %d: %w", events, err)
	case len(r.calls) == 0:
		return nil, errors.New("this list has no timed node of ONNX Runtime: set enable_profiling, run the model a few times, and call end_profiling")
	}
	r.divide()
	if len(r.trace.Nodes) == 0 {
		return nil, errors.New("the trace has no node in a run after the first, which is cold")
	}
	return &r.trace, r.trace.Check()
}

// inList calls read inside the list of events, and passes over the rest.
func inList(stream *input.JSONStream, read func() error) error {
	first, err := stream.Token()
	if first == json.Delim('[') {
		err = read()
	} else if err == nil {
		err = inMembers(stream, read)
	}
	if err != nil {
		return err
	}
	return stream.End()
}

func inMembers(stream *input.JSONStream, read func() error) error {
	for stream.More() {
		key, err := stream.Token()
		if err == nil && key != "traceEvents" {
			err = stream.Decode(new(json.RawMessage))
		} else if err == nil {
			if _, err = stream.Token(); err == nil {
				err = read()
			}
		}
		if err != nil {
			return err
		}
	}
	_, err := stream.Token()
	return err
}

func (r *reader) add(e *event) error {
	// Older releases also have an event for the fence on each side of a call.
	isFence := strings.HasSuffix(e.Name, "_fence_before") || strings.HasSuffix(e.Name, "_fence_after")
	isRun, isCall := e.Category == "Session" && e.Name == "model_run", e.Category == "Node" && !isFence
	switch {
	case !isRun && !isCall:
		return nil
	case e.Start == nil:
		return fmt.Errorf("%.60q has no ts, which tells its run", e.Name)
	case e.Duration == nil || *e.Duration != 0 && !record.IsAmount(*e.Duration*1e3):
		return fmt.Errorf("the dur of %.60q is missing, negative or out of range", e.Name)
	case isRun:
		r.runs = append(r.runs, span{*e.Start, *e.Duration})
		return nil
	}
	node, err := r.nodeOf(e)
	if err != nil {
		return fmt.Errorf("%.60q: %w", e.Name, err)
	}
	thread, isKnown := r.threads[string(e.Thread)]
	if !isKnown {
		thread = int32(len(r.threads))
		r.threads[string(e.Thread)] = thread
	}
	r.calls = append(r.calls, call{span{*e.Start, *e.Duration}, node, thread})
	if e.Args.Pool != nil {
		// Threads that have not run yet all have one key, so a map would lose them. Without a pool, it is "".
		r.trace.Threads = max(r.trace.Threads, 1+bytes.Count(e.Args.Pool, []byte(`"num_run"`)))
	}
	return nil
}

func (r *reader) nodeOf(e *event) (int32, error) {
	args := &e.Args
	r.key = r.key[:0]
	for _, part := range [...]string{e.Name, args.Operator, args.Provider, string(args.Index), string(args.Inputs), string(args.Outputs)} {
		r.key = append(append(r.key, part...), 0)
	}
	if at, isKnown := r.nodes[string(r.key)]; isKnown {
		return at, nil
	}
	if len(r.nodes) == record.MostNodes {
		return 0, fmt.Errorf("there are more than the limit of %d nodes, where each of a node's shapes counts: trace fewer runs", record.MostNodes)
	}
	inputs, errInputs := tensorsOf(args.Inputs)
	outputs, errOutputs := tensorsOf(args.Outputs)
	if errInputs != nil || errOutputs != nil {
		return 0, errors.New(`its input_type_shape or output_type_shape is not a list such as [{"float": [1, 768]}]`)
	}
	constant, _ := strconv.ParseUint(strings.Trim(string(args.ConstantBytes), `"`), 10, 64) // without it, no input is taken for a weight
	r.trace.Nodes = append(r.trace.Nodes, &record.Node{
		Name: strings.TrimSuffix(e.Name, "_kernel_time"), Operator: args.Operator, Provider: args.Provider,
		Inputs: inputs, Outputs: outputs, ConstantBytes: float64(constant),
	})
	r.nodes[string(r.key)] = int32(len(r.nodes))
	return int32(len(r.nodes) - 1), nil
}

func tensorsOf(text json.RawMessage) (record.Tensors, error) {
	var byType []map[string][]float64
	if text != nil {
		if err := json.Unmarshal(text, &byType); err != nil {
			return "", err
		}
	}
	var list []record.Tensor
	for _, one := range byType {
		if len(one) != 1 {
			return "", errors.New("not one type")
		}
		for name, shape := range one {
			list = append(list, record.Tensor{Type: name, Shape: shape})
		}
	}
	return record.TensorsOf(list), nil
}
