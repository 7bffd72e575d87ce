package entitle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
)

// Kind is a sort of operation.
type Kind string

// The kinds.
const (
	Einsum      Kind = "einsum"
	Convolution Kind = "convolution"
	Pooling     Kind = "pooling"
	Elementwise Kind = "elementwise"
	Reduction   Kind = "reduction"
	Softmax     Kind = "softmax"
	LayerNorm   Kind = "layernorm"
	RMSNorm     Kind = "rmsnorm"
)

func (k Kind) canonical() Kind {
	switch k {
	case "", "matmul":
		return Einsum
	case "conv":
		return Convolution
	case "pool":
		return Pooling
	case "reduce":
		return Reduction
	case "norm", "normalisation", "normalization":
		return LayerNorm
	}
	return k
}

// Operation is one of a list. docs/reference/entitle.md describes its keys.
type Operation struct {
	Name   string  `json:"name"`
	Kind   Kind    `json:"kind"`
	Einsum string  `json:"einsum"`
	Shape  Extents `json:"shape"` // of its first input
	// DTypes has those of the inputs and then of the output, or one for all.
	DTypes       Extents `json:"dtypes"`
	ComputeDType string  `json:"compute_dtype"`
	Repeat       Extent  `json:"repeat"`
	// Fused says that an input comes straight from the operation before.
	Fused bool `json:"fused"`
	// Weights says that the inputs after the first are kept between runs, and that each repeat has its own.
	Weights bool `json:"weights"`

	OpsPerElement *float64 `json:"ops_per_element"`
	// OpsShare is the part of the operations that is needed, such as half under a causal mask.
	OpsShare *float64 `json:"ops_share"`
	Over     Extents  `json:"over"`
	window
}

// UnmarshalJSON names the operation in its errors.
func (o *Operation) UnmarshalJSON(data []byte) error {
	type plain Operation
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*plain)(o))
	if err == nil {
		return nil
	}
	var named struct{ Name string }
	if json.Unmarshal(data, &named) != nil || named.Name == "" {
		return fmt.Errorf("operation %.60s: %w", bytes.Join(bytes.Fields(data), []byte(" ")), err)
	}
	return fmt.Errorf("operation %.60q: %w", named.Name, err)
}

// sized is an operation once its sizes are known.
type sized struct {
	// Work has an operand for each input, and then one for the output.
	tensor.Work
	// inputs and output are in elements.
	inputs []float64
	output float64
	matmul *tensor.Matmul
}

// resolver turns a list's operations into work, for one choice of sizes.
type resolver struct {
	*sizes
	// dtypes holds the spec's own names for dtypes.
	dtypes map[string]string
}

func (r resolver) resolve(o *Operation) (s sized, err error) {
	if err := o.checkKeys(); err != nil {
		return s, err
	}
	switch kind := o.Kind.canonical(); kind {
	case Einsum:
		s, err = r.einsum(o)
	case Convolution:
		s, err = r.convolution(o)
	default:
		s, err = r.onElements(o, kind)
	}
	if err != nil {
		return s, err
	}
	s.Ops *= *cmp.Or(o.OpsShare, new(1.0))
	if o.ComputeDType != "" {
		format, err := r.format(o.ComputeDType)
		s.DType = format.DType
		return s, err
	}
	return s, nil
}

// checkKeys refuses a key that the kind would not read, since its author expects something of it.
func (o *Operation) checkKeys() error {
	kind := o.Kind.canonical()
	onElements := []Kind{Elementwise, Reduction, Softmax, LayerNorm, RMSNorm, Pooling}
	switch {
	case kind != Einsum && kind != Convolution && !slices.Contains(onElements, kind):
		return fmt.Errorf("kind %.40q is unknown: choose from %v", o.Kind, append([]Kind{Einsum, Convolution}, onElements...))
	case kind == Einsum && o.Einsum == "":
		return errors.New(`it needs an "einsum", or a "kind" and a "shape"`)
	case kind != Einsum && o.Shape == nil:
		return errors.New(`it needs a "shape"`)
	case o.OpsPerElement != nil && !(*o.OpsPerElement >= 0 && *o.OpsPerElement <= largestSize):
		return fmt.Errorf("ops_per_element is %g, and must be from 0 to 1e12", *o.OpsPerElement)
	case o.OpsShare != nil && !(*o.OpsShare > 0 && *o.OpsShare <= 1):
		return fmt.Errorf("ops_share is %g, and must be above 0 and at most 1", *o.OpsShare)
	}
	slides := kind == Convolution || kind == Pooling
	for _, key := range []struct {
		name            string
		isGiven, isRead bool
	}{
		{"einsum", o.Einsum != "", kind == Einsum},
		{"shape", o.Shape != nil, kind != Einsum},
		{"ops_per_element", o.OpsPerElement != nil, slices.Contains(onElements, kind)},
		{"over", o.Over != nil, kind == Reduction},
		{"filters", o.Filters != "", kind == Convolution},
		{"groups", o.Groups != "", kind == Convolution},
		{"kernel", o.Kernel != nil, slides},
		{"stride", o.Stride != nil, slides},
		{"padding", o.Padding != nil, slides},
		{"dilation", o.Dilation != nil, slides},
	} {
		if key.isGiven && !key.isRead {
			return fmt.Errorf("%q does not go with the kind %s", key.name, kind)
		}
	}
	return nil
}

func (r resolver) format(name string) (tensor.Format, error) {
	format, err := tensor.ParseFormat(cmp.Or(r.dtypes[name], name))
	if err != nil && len(r.dtypes) > 0 {
		return format, fmt.Errorf("%w. The spec's own names are %.200s", err, strings.Join(slices.Sorted(maps.Keys(r.dtypes)), ", "))
	}
	return format, err
}

// formats returns one for each input, and one for the output.
func (r resolver) formats(o *Operation, inputs int) ([]tensor.Format, error) {
	names := o.DTypes
	if len(names) == 1 {
		names = slices.Repeat(names, inputs+1)
	}
	if len(names) != inputs+1 {
		return nil, fmt.Errorf(`it has %d "dtypes", and needs %d: one for each input and then the output's, or one for all`, len(names), inputs+1)
	}
	formats := make([]tensor.Format, len(names))
	for i, name := range names {
		var err error
		if formats[i], err = r.format(string(name)); err != nil {
			return nil, err
		}
	}
	return formats, nil
}

// operands returns those of some inputs and an output, which each move whole.
func operands(formats []tensor.Format, inputs []float64, output float64, hasWeights bool) (all []tensor.Operand) {
	for i, elements := range inputs {
		all = append(all, formats[i].Read(elements))
		all[i].IsWeight = hasWeights && i > 0
	}
	return append(all, formats[len(inputs)].Written(output))
}

func (r resolver) einsum(o *Operation) (s sized, err error) {
	e, err := parseEinsum(o.Einsum, r.sizes)
	if err != nil {
		return s, err
	}
	formats, err := r.formats(o, len(e.inputs))
	if err != nil {
		return s, err
	}
	for _, input := range e.inputs {
		s.inputs = append(s.inputs, e.elements(input))
	}
	s.output, s.matmul = e.elements(e.output), e.matmul(formats)
	s.Work = tensor.Work{
		Ops: e.ops(), DType: tensor.ComputeDType(formats[:len(e.inputs)]...), Contracts: e.contracts(),
		Operands: operands(formats, s.inputs, s.output, o.Weights),
	}
	return s, nil
}

// onElements takes the kinds whose operations are so many for each element of a shape.
func (r resolver) onElements(o *Operation, kind Kind) (s sized, err error) {
	dimensions := r.spelled(o.Shape)
	shape, err := r.shapeOf(dimensions, 1)
	if err != nil {
		return s, err
	}
	inputs := 1
	if kind == Elementwise || kind == LayerNorm || kind == RMSNorm {
		inputs = max(1, len(o.DTypes)-1)
	}
	formats, err := r.formats(o, inputs)
	if err != nil {
		return s, err
	}
	elements, opsOnEach := shape.Elements(), 1.0
	s.inputs, s.output = slices.Repeat([]float64{elements}, inputs), elements
	for i := 1; i < inputs && kind != Elementwise; i++ { // a norm's gain and bias
		s.inputs[i] = shape[max(0, len(shape)-1):].Elements()
	}
	switch kind {
	case Softmax:
		opsOnEach = tensor.SoftmaxOps
	case LayerNorm:
		opsOnEach = tensor.LayerNormOps
	case RMSNorm:
		opsOnEach = tensor.RMSNormOps
	case Reduction:
		s.output, err = r.reduced(dimensions, shape, o.Over)
	case Pooling:
		var pool tensor.Convolution
		pool, _, err = r.slide(o, shape)
		s.output = pool.Batch * pool.Channels * pool.Output.Elements()
		elements = s.output * pool.Kernel.Elements()
	}
	s.Work = tensor.Elementwise(tensor.ComputeDType(formats[:len(s.inputs)]...), elements, *cmp.Or(o.OpsPerElement, &opsOnEach),
		operands(formats, s.inputs, s.output, o.Weights)...)
	return s, err
}

// reduced returns the elements that are left of a shape. Without any sizes to reduce over, it takes the last.
func (r resolver) reduced(dimensions Extents, shape tensor.Shape, over Extents) (float64, error) {
	if over == nil && len(shape) > 0 {
		return shape[:len(shape)-1].Elements(), nil
	}
	left, names := slices.Clone(shape), slices.Clone(dimensions)
	for _, name := range r.spelled(over) {
		at := slices.Index(names, name)
		if at < 0 {
			return 0, fmt.Errorf("it reduces over size %.40q, which its shape (%s) does not have", name, joined(dimensions))
		}
		left, names = slices.Delete(left, at, at+1), slices.Delete(names, at, at+1)
	}
	return left.Elements(), nil
}

func joined(extents Extents) string {
	words := make([]string, len(extents))
	for i, extent := range extents {
		words[i] = string(extent)
	}
	return strings.Join(words, " ")
}
