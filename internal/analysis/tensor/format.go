package tensor

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// The dtypes that exist only on paper and in traces.
const (
	TF32   roofline.DType = "tf32"
	Float8 roofline.DType = "fp8"
	Float6 roofline.DType = "fp6"
	Float4 roofline.DType = "fp4"
	Int16  roofline.DType = "int16"
	Int4   roofline.DType = "int4"
	Int2   roofline.DType = "int2"
)

// Format is how a tensor's elements are stored.
type Format struct {
	DType roofline.DType
	// Bits is an element's, with its share of a block's scales.
	Bits float64
}

// Read returns some elements as an input.
func (f Format) Read(elements float64) Operand { return Operand{Bytes: elements * f.Bits / 8} }

// Written returns some elements as an output.
func (f Format) Written(elements float64) Operand {
	return Operand{Bytes: elements * f.Bits / 8, Written: true}
}

// Weight returns some elements as a model's weights.
func (f Format) Weight(elements float64) Operand {
	return Operand{Bytes: elements * f.Bits / 8, IsWeight: true}
}

// Plain returns the format that a name stands for, without scales. It takes ONNX Runtime's names too.
func Plain(name string) (format Format, known bool) {
	name = strings.ToLower(name)
	switch name {
	case "float64", "fp64", "f64", "double":
		return Format{roofline.Float64, 64}, true
	case "float32", "fp32", "f32", "float":
		return Format{roofline.Float32, 32}, true
	case "tf32", "tfloat32":
		return Format{TF32, 32}, true
	case "bfloat16", "bf16":
		return Format{roofline.BFloat16, 16}, true
	case "float16", "fp16", "f16", "half", "mlfloat16":
		return Format{roofline.Float16, 16}, true
	case "int64", "uint64":
		return Format{roofline.Int64, 64}, true
	case "int32", "uint32":
		return Format{roofline.Int32, 32}, true
	case "int16", "uint16":
		return Format{Int16, 16}, true
	case "int8", "uint8", "bool":
		return Format{roofline.Int8, 8}, true
	case "int4", "uint4", "int4x2", "uint4x2":
		return Format{Int4, 4}, true
	case "int2", "uint2", "int2x4", "uint2x4":
		return Format{Int2, 2}, true
	}
	// The narrow floats come in many layouts, such as float8_e4m3fn, which all move alike.
	family, _, _ := strings.Cut(strings.Replace(name, "float", "fp", 1), "e")
	switch strings.TrimSuffix(family, "_") {
	case "fp8":
		return Format{Float8, 8}, true
	case "fp6":
		return Format{Float6, 6}, true
	case "fp4":
		return Format{Float4, 4}, true
	}
	return Format{}, false
}

// spelledOut returns what the name of a well-known block format stands for, or else the name.
func spelledOut(name string) string {
	switch strings.ToLower(name) {
	case "mxfp8":
		return "fp8/32/fp8"
	case "mxfp6":
		return "fp6/32/fp8"
	case "mxfp4":
		return "fp4/32/fp8"
	case "nvfp4":
		return "fp4/16/fp8"
	case "q8_0":
		return "int8/32"
	case "q4_0":
		return "int4/32"
	case "q4_1":
		return "int4/32/float16+float16"
	}
	return name
}

const formatNames = "float64, float32, tf32, bfloat16, float16, fp8, fp6, fp4, int64, int32, int16, int8, int4 or int2, " +
	"or a block format such as int4/128, mxfp4 or q4_0"

// ParseFormat reads DTYPE, or DTYPE/BLOCK[/SCALE[+ZERO]] for blocks that each have a scale, in float16 by default, and a zero point.
func ParseFormat(text string) (Format, error) {
	name, blocks, hasBlocks := strings.Cut(spelledOut(strings.TrimSpace(text)), "/")
	format, known := Plain(name)
	if !known {
		return Format{}, fmt.Errorf("dtype %.40q is unknown: choose %s", text, formatNames)
	}
	if !hasBlocks {
		return format, nil
	}
	length, extras, namesScale := strings.Cut(blocks, "/")
	elements, err := strconv.ParseUint(length, 10, 32)
	if err != nil || elements == 0 {
		return Format{}, fmt.Errorf("dtype %.40q has a block of %.20q, which must be a whole number of elements", text, length)
	}
	if !namesScale {
		extras = string(roofline.Float16)
	}
	for name := range strings.SplitSeq(extras, "+") {
		extra, known := Plain(name)
		if !known {
			return Format{}, fmt.Errorf("dtype %.40q has a scale or zero point of %.20q, which is no dtype", text, name)
		}
		format.Bits += extra.Bits / float64(elements)
	}
	return format, nil
}

// precision orders the dtypes: each can stand in for those before it.
func precision(dtype roofline.DType) int {
	for i, d := range [...]roofline.DType{
		Int2, Int4, roofline.Int8, Int16, roofline.Int32, roofline.Int64,
		Float4, Float6, Float8, roofline.Float16, roofline.BFloat16, TF32, roofline.Float32, roofline.Float64,
	} {
		if d == dtype {
			return i
		}
	}
	return -1
}

// ComputeDType returns the widest of some inputs' dtypes, since the others are converted to that. Any float is wider than an integer.
func ComputeDType(inputs ...Format) (widest roofline.DType) {
	for _, input := range inputs {
		if precision(input.DType) > precision(widest) {
			widest = input.DType
		}
	}
	return widest
}

// CanStandIn reports whether a unit for one dtype can do the arithmetic of another.
func CanStandIn(unit, dtype roofline.DType) bool {
	isHalf := func(d roofline.DType) bool { return d == roofline.Float16 || d == roofline.BFloat16 }
	isFloat := func(d roofline.DType) bool { return precision(d) >= precision(Float4) }
	switch {
	case isHalf(unit) && isHalf(dtype): // each has what the other lacks
		return unit == dtype
	case isFloat(unit) && !isFloat(dtype):
		return precision(dtype) <= precision(roofline.Int8)
	}
	return precision(unit) >= precision(dtype)
}
