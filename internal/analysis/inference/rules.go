package inference

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Gap is why a node's work is not known.
type Gap string

// The gaps. The zero value is none.
const (
	NoRule       Gap = "there is no rule for the operator"
	NoShapes     Gap = "the trace has no shapes; a later ONNX Runtime writes them"
	OddShapes    Gap = "the shapes or types do not fit the operator's rule"
	PackedKernel Gap = "a packed weight hides the kernel's size. Trace it with the session entry session.disable_prepacking=1"
	NoEquation   Gap = "the equation is not in the trace"
	SharedCache  Gap = "the length of the past is not in the shapes"
)

// rule finds the work of a call from its tensors.
type rule func(*call) (tensor.Work, Gap)

func blockQuantised() []string { return []string{"MatMulNBits", "MatMulBnb4", "MatMulFpQ4"} }

// rules returns those of ONNX's operators and of ONNX Runtime's own, by name.
func rules() map[string]rule {
	all := map[string]rule{}
	add := func(r rule, operators string) {
		for name := range strings.FieldsSeq(operators) {
			all[name] = r
		}
	}
	add(matmul(lastOfA, asStored), "MatMul")
	add(matmul(maybeTransposed, asStored), "Gemm FusedGemm FusedMatMul TransposeMatMul FusedMatMulActivation")
	add(matmul(lastOfA, inBytes), "MatMulInteger MatMulIntegerToFloat DynamicQuantizeMatMul QLinearMatMul")
	add(matmul(maybeTransposed, inBytes), "QGemm")
	add(matmul(lastOfA, inNibbles), strings.Join(blockQuantised(), " "))
	add(convolution, "Conv FusedConv NhwcConv NhwcFusedConv ConvInteger QLinearConv")
	add(transposedConvolution, "ConvTranspose")
	add(attention, "Attention QAttention MultiHeadAttention")
	add(groupedAttention, "GroupQueryAttention")
	add(recurrence(4, asStored), "LSTM")
	add(recurrence(4, inBytes), "DynamicQuantizeLSTM")
	add(recurrence(3, asStored), "GRU")
	add(recurrence(1, asStored), "RNN")
	add(func(*call) (tensor.Work, Gap) { return tensor.Work{}, NoEquation }, "Einsum")

	add(onElements(1), `Add Sub Mul Div Pow Mod Neg Abs Sign Sqrt Reciprocal Exp Log Erf Floor Ceil Round Min Max Sum Mean
		Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid Relu Softplus Softsign Shrink ThresholdedRelu
		Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor Not IsNaN IsInf Where BitShift BitwiseAnd BitwiseOr BitwiseXor BitwiseNot
		QLinearAdd QLinearMul QLinearSigmoid QLinearLeakyRelu QLinearWhere CumSum BiasAdd
		ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceLogSum ArgMax ArgMin TopK QLinearReduceMean
		MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool NhwcMaxPool QLinearAveragePool QLinearGlobalAveragePool`)
	add(onElements(2), `Clip LeakyRelu PRelu Elu Selu Celu Swish QuickGelu BatchNormalization QuantizeLinear DequantizeLinear
		ReduceL2 ReduceSumSquare ReduceLogSumExp`)
	add(onElements(3), "HardSigmoid Mish RotaryEmbedding LpNormalization")
	add(onElements(4), "HardSwish DynamicQuantizeLinear")
	add(onElements(5), "Gelu FastGelu")
	add(onElements(6), "BiasGelu")
	add(onElements(tensor.SoftmaxOps), "Softmax LogSoftmax QLinearSoftmax BiasSoftmax")
	add(onElements(tensor.RMSNormOps), "RMSNormalization SimplifiedLayerNormalization")
	add(onElements(tensor.RMSNormOps+1), "SkipSimplifiedLayerNormalization")
	add(onElements(tensor.LayerNormOps), "LayerNormalization InstanceNormalization GroupNormalization GroupNorm")
	add(onElements(tensor.LayerNormOps+1), "SkipLayerNormalization")
	add(picking(tensor.LayerNormOps+1), "EmbedLayerNormalization QEmbedLayerNormalization")

	add(picking(0), `Gather GatherElements GatherND GatherBlockQuantized Slice Split Compress Concat QLinearConcat Transpose Expand Tile Pad
		Resize Upsample GridSample DepthToSpace SpaceToDepth ReorderInput ReorderOutput Cast CastLike Trilu OneHot EyeLike
		ConstantOfShape Range ReverseSequence`)
	add(scattering, "ScatterND ScatterElements Scatter TensorScatter")
	add(func(*call) (tensor.Work, Gap) { return tensor.Work{}, "" }, "Reshape Squeeze Unsqueeze Flatten Identity Dropout Shape Size Constant")
	return all
}

// value is a tensor of a known type.
type value struct {
	tensor.Format
	tensor.Shape
	isConstant bool
}

func (v value) bytes() float64 { return v.Read(v.Elements()).Bytes }

// last returns the length of a dimension, where 1 is the last. It is 1 for one that it lacks.
func (v value) last(nth int) float64 {
	if nth > len(v.Shape) {
		return 1
	}
	return v.Shape[len(v.Shape)-nth]
}

// call is a node's tensors. It has an input and an output at least.
type call struct{ inputs, outputs []value }

// workOf applies a rule, which is nil if there is none.
func workOf(n *record.Node, r rule) (tensor.Work, Gap) {
	switch {
	case n.RunsOthers(): // the nodes inside it have the work
		return tensor.Work{}, ""
	case r == nil:
		return tensor.Work{}, NoRule
	case n.Inputs == "" && n.Outputs == "":
		return tensor.Work{}, NoShapes
	}
	c := &call{valuesOf(n.Inputs), valuesOf(n.Outputs)}
	if c.inputs == nil || c.outputs == nil {
		return tensor.Work{}, OddShapes
	}
	if !slices.ContainsFunc(c.outputs, func(v value) bool { return v.Elements() > 0 }) {
		return tensor.Work{}, ""
	}
	c.markConstants(n.ConstantBytes)
	work, gap := r(c)
	if gap == "" && !(work.Ops >= 0 && work.Ops < 1e30 && work.Bytes() < 1e30) {
		return tensor.Work{}, OddShapes
	}
	return work, gap
}

// valuesOf returns nil unless it knows them all.
func valuesOf(tensors record.Tensors) (values []value) {
	list, _ := tensors.List()
	for _, t := range list {
		format, known := tensor.Plain(t.Type)
		if !known {
			return nil
		}
		values = append(values, value{Format: format, Shape: t.Shape})
	}
	return values
}

// firstDType returns "" if it is not known.
func firstDType(tensors record.Tensors) roofline.DType {
	name, _, _ := strings.Cut(string(tensors), "[")
	format, _ := tensor.Plain(name)
	return format.DType
}

// markConstants has only their total to go by. It takes the largest inputs that fit into that, and of equal ones the last.
func (c *call) markConstants(total float64) {
	largestFirst := make([]*value, len(c.inputs))
	for i := range c.inputs {
		largestFirst[len(c.inputs)-1-i] = &c.inputs[i]
	}
	slices.SortStableFunc(largestFirst, func(a, b *value) int { return cmp.Compare(b.bytes(), a.bytes()) })
	for _, input := range largestFirst {
		if input.isConstant = input.bytes() <= total; input.isConstant {
			total -= input.bytes()
		}
	}
}

// operands has each tensor move whole.
func (c *call) operands() []tensor.Operand {
	all := make([]tensor.Operand, 0, len(c.inputs)+len(c.outputs)+1)
	for _, v := range c.inputs {
		all = append(all, tensor.Operand{Bytes: v.bytes(), IsWeight: v.isConstant})
	}
	for _, v := range c.outputs {
		all = append(all, v.Written(v.Elements()))
	}
	return all
}

func largest(values []value) value {
	return slices.MaxFunc(values, func(a, b value) int { return cmp.Compare(a.bytes(), b.bytes()) })
}

// onElements goes by the larger of an input and the output, which covers both broadcasts and reductions.
// A pooling's window is not in the trace, so it counts as one look at each input.
func onElements(opsOnEach float64) rule {
	return func(c *call) (tensor.Work, Gap) {
		elements := max(c.inputs[0].Elements(), c.outputs[0].Elements())
		work := tensor.Elementwise(largest(c.inputs).DType, elements, opsOnEach, c.operands()...)
		for i, v := range c.inputs { // a table, such as a rotary embedding's, is not read whole
			work.Operands[i].Bytes = min(work.Operands[i].Bytes, v.Read(elements).Bytes)
		}
		return work, ""
	}
}

// picking reads no more of an input than it writes, as a lookup in a table or a slice does.
func picking(opsOnEach float64) rule {
	return func(c *call) (tensor.Work, Gap) {
		written := 0.0
		for _, v := range c.outputs {
			written += v.Elements()
		}
		work := tensor.Elementwise(c.outputs[0].DType, c.outputs[0].Elements(), opsOnEach, c.operands()...)
		for i, v := range c.inputs {
			if v.Elements() > written { // and the part that it reads may be the same each time
				work.Operands[i] = v.Read(written)
			}
		}
		return work, ""
	}
}

// scattering may work in place, so only its updates have to move.
func scattering(c *call) (tensor.Work, Gap) {
	updates := 0.0
	for _, v := range c.inputs[1:] {
		if v.DType == c.outputs[0].DType {
			updates = v.Elements()
		}
	}
	return tensor.Work{Operands: []tensor.Operand{c.outputs[0].Read(updates), c.outputs[0].Written(updates)}}, ""
}
