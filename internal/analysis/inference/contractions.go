package inference

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// ONNX Runtime packs a constant weight when a session starts, and then leaves it out of the node's inputs.
// The rules here work such a weight out from the other shapes.

// weighting returns how an operator with some input stores its weights, and what it computes in.
type weighting func(input value) (weights tensor.Format, dtype roofline.DType)

func asStored(input value) (tensor.Format, roofline.DType) { return input.Format, input.DType }

func inBytes(value) (tensor.Format, roofline.DType) {
	return tensor.Format{DType: roofline.Int8, Bits: 8}, roofline.Int8
}

// inNibbles has to guess at both, since they are attributes. Nearly all such weights have 4 bits, and int8 is the fastest way to use them.
func inNibbles(value) (tensor.Format, roofline.DType) {
	return tensor.Format{DType: tensor.Int4, Bits: 4}, roofline.Int8
}

// depthFinder returns a matmul's K.
type depthFinder func(a, result value) float64

func lastOfA(a, _ value) float64 { return a.last(1) }

// maybeTransposed finds K as what A has beside the result's rows and batches, wherever that stands.
func maybeTransposed(a, result value) float64 {
	if len(a.Shape) < 2 || len(result.Shape) < 2 {
		return a.last(1)
	}
	rows := result.last(2)
	isInOrder := a.last(1) == rows || a.last(2) == rows
	for nth := 3; nth <= len(a.Shape); nth++ {
		isInOrder = isInOrder && (a.last(nth) == result.last(nth) || a.last(nth) == 1)
	}
	if isInOrder {
		return a.last(1) * a.last(2) / rows
	}
	return a.Elements() * result.last(1) / result.Elements()
}

func matmul(depthOf depthFinder, weighted weighting) rule {
	return func(c *call) (tensor.Work, Gap) {
		a, result := c.inputs[0], c.outputs[0]
		depth := depthOf(a, result)
		if depth != math.Trunc(depth) {
			return tensor.Work{}, OddShapes
		}
		format, dtype := weighted(a)
		operands := c.operands()
		if !slices.ContainsFunc(c.inputs[1:], func(v value) bool { return isB(v, a, result, depth) }) {
			operands = append(operands, format.Weight(depth*result.last(1)))
		}
		return tensor.Contraction(dtype, result.Elements(), depth, operands...), ""
	}
}

// isB tells a matmul's second matrix from a bias, scales and zero points.
func isB(v, a, result value, depth float64) bool {
	columns := result.last(1)
	isVector := slices.Equal(v.Shape, tensor.Shape{depth}) && len(result.Shape) < len(a.Shape)
	isMatrix := len(v.Shape) > 1 && slices.Contains(v.Shape, depth) && slices.Contains(v.Shape, columns) && v.Elements() >= depth*columns
	isInBlocks := len(v.Shape) == 3 && v.Shape[0] == columns && v.DType == roofline.Int8
	return isVector || isMatrix || isInBlocks
}

func convolution(c *call) (tensor.Work, Gap) {
	x, y := c.inputs[0], c.outputs[0]
	rank := len(x.Shape)
	if rank < 3 || len(y.Shape) != rank {
		return tensor.Work{}, OddShapes
	}
	// A tensor that is added to the result has the same rank too.
	at := slices.IndexFunc(c.inputs[1:], func(w value) bool {
		return len(w.Shape) == rank && (w.Shape[0] == y.Shape[1] || w.Shape[0] == y.last(1)) && (w.isConstant || !slices.Equal(w.Shape, y.Shape))
	})
	if at < 0 {
		return tensor.Work{}, PackedKernel
	}
	w := c.inputs[1+at]
	conv := tensor.Convolution{Batch: x.Shape[0], Channels: x.Shape[1], Filters: w.Shape[0], Input: x.Shape[2:], Output: y.Shape[2:], Kernel: w.Shape[2:]}
	fitsChannelsFirst := conv.Filters == y.Shape[1] && math.Mod(x.Shape[1], w.Shape[1]) == 0
	if !fitsChannelsFirst && conv.Filters == y.last(1) {
		conv.Channels, conv.Input, conv.Output = x.last(1), x.Shape[1:rank-1], y.Shape[1:rank-1]
	}
	conv.Groups = conv.Channels / w.Shape[1] // which shows nowhere else
	work := tensor.Contraction(x.DType, conv.Results(), conv.Depth(), c.operands()...)
	work.Operands[0].Bytes, work.Skippable = x.Read(conv.InputsRead()).Bytes, paddedShare(conv)
	return work, ""
}

// paddedShare takes the stride and the padding from the sizes, and the kernel to have no holes.
func paddedShare(c tensor.Convolution) float64 {
	var stride, dilation, before tensor.Shape
	for i, kernel := range c.Kernel {
		step := max(1, math.Round(c.Input[i]/c.Output[i]))
		overhang := max(0, (c.Output[i]-1)*step+kernel-c.Input[i])
		stride, dilation, before = append(stride, step), append(dilation, 1), append(before, math.Ceil(overhang/2))
	}
	return c.PaddedShare(stride, dilation, before)
}

func transposedConvolution(c *call) (tensor.Work, Gap) {
	x := c.inputs[0]
	if len(c.inputs) < 2 || len(c.inputs[1].Shape) != len(x.Shape) || len(x.Shape) < 3 {
		return tensor.Work{}, PackedKernel
	}
	return tensor.Contraction(x.DType, x.Elements(), c.inputs[1].Shape[1:].Elements(), c.operands()...), ""
}

// attend is the work of queries that each meet some keys: their scores, and the sum of the values. A mask may let half be skipped.
func attend(c *call, queries, keys float64) tensor.Work {
	work := tensor.Contraction(c.outputs[0].DType, 2*c.outputs[0].Elements(), keys, c.operands()...)
	work.Skippable = min(max(queries-1, 0)/max(keys, 1), 1) / 2
	return work
}

// positions returns the length of a sequence that is [batch, positions, …] or [batch, heads, positions, size].
func positions(v value) float64 {
	if len(v.Shape) == 4 {
		return v.last(2)
	}
	return v.Shape[1]
}

func attention(c *call) (tensor.Work, Gap) {
	q, result := c.inputs[0], c.outputs[0]
	if len(q.Shape) < 3 || len(result.Shape) < 3 {
		return tensor.Work{}, OddShapes
	}
	hasKeys := len(c.inputs) > 1 && len(c.inputs[1].Shape) >= 3 && c.inputs[1].DType == q.DType
	keys := positions(q)
	if hasKeys {
		keys = positions(c.inputs[1])
	}
	if len(c.outputs) > 1 && len(c.outputs[1].Shape) >= 4 { // the past and the new ones together
		present := c.outputs[1]
		if present.last(2) > keys && c.takes(present) {
			return tensor.Work{}, SharedCache
		}
		keys = max(keys, present.last(2))
	}
	work := attend(c, positions(q), keys)
	if !hasKeys && len(q.Shape) == 3 {
		project(c, &work)
	}
	return work, ""
}

// takes reports whether an input has the shape of an output.
func (c *call) takes(output value) bool {
	return slices.ContainsFunc(c.inputs, func(v value) bool { return slices.Equal(v.Shape, output.Shape) })
}

// project adds the matmul of ONNX Runtime's own Attention, which makes its queries, keys and values itself.
func project(c *call, work *tensor.Work) {
	x, columns := c.inputs[0], 3*c.outputs[0].last(1)
	isWeight := func(v value) bool { return len(v.Shape) == 2 && v.Shape[0] == x.last(1) && v.Bits == x.Bits }
	if at := slices.IndexFunc(c.inputs, isWeight); at >= 0 {
		columns = c.inputs[at].last(1)
	} else {
		work.Operands = append(work.Operands, x.Weight(x.last(1)*columns))
	}
	projection := tensor.Contraction(x.DType, x.Elements()/x.last(1)*columns, x.last(1))
	work.Skippable *= work.Ops / max(work.Ops+projection.Ops, 1)
	work.Ops, work.DType = work.Ops+projection.Ops, x.DType
}

func groupedAttention(c *call) (tensor.Work, Gap) {
	if len(c.outputs) < 2 || len(c.outputs[0].Shape) != 3 || len(c.outputs[1].Shape) != 4 {
		return tensor.Work{}, OddShapes
	}
	queries, present := positions(c.outputs[0]), c.outputs[1]
	if positions(present) > queries && c.takes(present) {
		return tensor.Work{}, SharedCache
	}
	work := attend(c, queries, positions(present))
	for i, v := range c.inputs {
		if len(v.Shape) == 2 { // a rotary table, of which it reads a row for each query
			work.Operands[i] = v.Read(min(v.Elements(), queries*v.last(1)))
		}
	}
	return work, ""
}

// recurrence has each gate take the input and the state at each step.
func recurrence(gates float64, weighted weighting) rule {
	return func(c *call) (tensor.Work, Gap) {
		x, y := c.inputs[0], c.outputs[0]
		if len(x.Shape) != 3 || len(y.Shape) < 3 {
			return tensor.Work{}, OddShapes
		}
		hidden, directions := y.last(1), y.last(3)
		format, dtype := weighted(x)
		operands := c.operands()
		for _, depth := range [...]float64{x.last(1), hidden} {
			shape := tensor.Shape{directions, gates * hidden, depth}
			if !slices.ContainsFunc(c.inputs[1:], func(v value) bool { return len(v.Shape) == 3 && v.Elements() == shape.Elements() }) {
				operands = append(operands, format.Weight(shape.Elements()))
			}
		}
		return tensor.Contraction(dtype, x.Shape[0]*x.Shape[1]*directions*gates*hidden, x.last(1)+hidden, operands...), ""
	}
}
