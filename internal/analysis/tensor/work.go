// Package tensor has the rules for the work of an operation on tensors, and for the least time that it takes on a device.
// A list of operations on paper and the nodes of a trace both go by them.
//
// A multiply-add is two operations, and any other arithmetic on an element is one, even exp or erf.
// Each tensor moves once. So the counts are the least that an implementation can do, and its roof is a bound.
package tensor

import (
	"math"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// The operations on each element.
const (
	// SoftmaxOps is the maximum, a subtraction, exp, the sum and a scaling.
	SoftmaxOps = 5
	// RMSNormOps is a square, its sum, a scaling and the gain.
	RMSNormOps = 4
	// LayerNormOps has the mean, its subtraction and the bias besides.
	LayerNormOps = RMSNormOps + 3
)

// Shape is the length of each dimension. A scalar has none.
type Shape []float64

// Elements multiplies the lengths.
func (s Shape) Elements() float64 {
	elements := 1.0
	for _, length := range s {
		elements *= length
	}
	return elements
}

// Operand is a tensor, or the part of it that an operation touches.
type Operand struct {
	Bytes   float64
	Written bool
	// IsWeight says that it is not touched again before all the model's other weights have been.
	IsWeight bool
}

// Work is what one operation does.
type Work struct {
	Ops   float64
	DType roofline.DType
	// Contracts says that its operations are a matmul's, for which a device may have a unit of its own.
	Contracts bool
	// Skippable is the share of the operations whose factor is known to be zero, such as padding. A kernel may leave them out.
	Skippable float64
	Operands  []Operand
}

// Contraction is the work of results that each add up depth products.
func Contraction(dtype roofline.DType, results, depth float64, operands ...Operand) Work {
	return Work{Ops: 2 * results * depth, DType: dtype, Contracts: true, Operands: operands}
}

// Elementwise is the work of some operations on each of some elements. Reductions, softmax and normalisation are that too.
func Elementwise(dtype roofline.DType, elements, opsOnEach float64, operands ...Operand) Work {
	return Work{Ops: elements * opsOnEach, DType: dtype, Operands: operands}
}

// NeededOps leaves out those that may be skipped.
func (w Work) NeededOps() float64 { return w.Ops * (1 - w.Skippable) }

// Bytes adds its operands up.
func (w Work) Bytes() (bytes float64) {
	for _, operand := range w.Operands {
		bytes += operand.Bytes
	}
	return bytes
}

// WeightBytes adds its weights up.
func (w Work) WeightBytes() (bytes float64) {
	for _, operand := range w.Operands {
		if operand.IsWeight {
			bytes += operand.Bytes
		}
	}
	return bytes
}

// Convolution is the shapes of one. Input, Output and Kernel have only the spatial dimensions.
type Convolution struct {
	Batch, Channels, Filters, Groups float64
	Input, Output, Kernel            Shape
}

// Results returns the elements of its output.
func (c Convolution) Results() float64 { return c.Batch * c.Filters * c.Output.Elements() }

// Depth returns the products in each result, those with padding included.
func (c Convolution) Depth() float64 { return c.Channels / c.Groups * c.Kernel.Elements() }

// Weights returns their number.
func (c Convolution) Weights() float64 { return c.Filters * c.Depth() }

// InputsRead leaves out the elements that a stride longer than the kernel steps over.
func (c Convolution) InputsRead() float64 {
	read := c.Batch * c.Channels
	for i := range c.Input {
		read *= min(c.Input[i], c.Output[i]*c.Kernel[i])
	}
	return read
}

// PaddedShare returns that of its products which fall on padding. before is the padding at the start of each axis.
func (c Convolution) PaddedShare(stride, dilation, before Shape) float64 {
	const longest = 1 << 16 // kernel that is worth going through
	inside := 1.0
	for i, kernel := range c.Kernel {
		if !(kernel >= 1 && kernel <= longest) {
			continue
		}
		products := 0.0
		for tap := range int(kernel) {
			offset := float64(tap)*dilation[i] - before[i]
			first, last := max(0, math.Ceil(-offset/stride[i])), min(c.Output[i]-1, math.Floor((c.Input[i]-1-offset)/stride[i]))
			products += max(0, last-first+1)
		}
		inside *= max(1, products) / (c.Output[i] * kernel)
	}
	return 1 - inside
}
