// Package roofline is the roofline model: code can run no faster than the
// processor computes, nor than a memory link feeds it. The package imports only
// the standard library.
package roofline

// Level is a level of the memory hierarchy, and the link from it towards the core.
type Level string

// The levels.
const (
	L1  Level = "L1"
	L2  Level = "L2"
	L3  Level = "L3"
	RAM Level = "RAM"
)

// DType is the type of the elements that arithmetic works on.
type DType string

// The dtypes. Int64 has ceilings but no multiply-add roof.
const (
	Float64  DType = "float64"
	Float32  DType = "float32"
	BFloat16 DType = "bfloat16"
	Float16  DType = "float16"
	Int8     DType = "int8"
	Int32    DType = "int32"
	Int64    DType = "int64"
)

// Policy says which cores work.
type Policy string

// The policies. One core of each further kind is "class1", "class2" and so on.
const (
	Single   Policy = "single"   // one core of the fastest class
	Physical Policy = "physical" // one thread on each physical core
	Logical  Policy = "logical"  // one on each hardware thread, SMT siblings included
)

// Roof is a compute limit and one link's bandwidth, in operations and bytes
// per the same unit of time.
type Roof struct {
	Peak      float64
	Bandwidth float64
}

// Ridge returns the intensity, in operations per byte, at which the link stops being the limit.
func (r Roof) Ridge() float64 { return r.Peak / r.Bandwidth }

// Attainable returns the highest rate that code of that intensity can reach.
func (r Roof) Attainable(intensity float64) float64 { return min(r.Peak, intensity*r.Bandwidth) }

// Size returns the bytes in one element, or 0 for an unknown dtype.
func (d DType) Size() int {
	switch d {
	case Float64, Int64:
		return 8
	case Float32, Int32:
		return 4
	case BFloat16, Float16:
		return 2
	case Int8:
		return 1
	}
	return 0
}

// Unit returns the benchmark unit of operations on d, such as "float32-ops/op".
func (d DType) Unit() string { return string(d) + "-ops/op" }

// Unit returns the benchmark unit of the bytes that cross the link from l, or "" for an unknown level.
func (l Level) Unit() string {
	switch l {
	case L1:
		return "core-B/op"
	case L2, L3, RAM:
		return string(l) + "-B/op"
	}
	return ""
}
