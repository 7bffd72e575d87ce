package kernels

import (
	"math"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// lanes views memory as values of one type.
func lanes[T uint16 | uint32 | uint64 | int32 | float32 | float64](b []byte) []T {
	var lane T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(lane)))
}

// aligned returns n zero bytes that start on a page boundary.
func aligned(n int) []byte {
	b := make([]byte, n+page)
	skip := -int(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) & (page - 1)
	return b[skip : skip+n]
}

// registerImages returns a kernel's operands. They differ from lane to lane
// and stay finite, normal and non-zero however long it runs: a is below 1, so
// acc*a+b converges, and acc += a*b stops growing once it outgrows the product.
// Few bits are set, so a short run is exact even in float16.
func registerImages(k *spec.Kernel) []byte {
	images := aligned(k.Registers() * k.Width)
	image := func(i int) []byte { return images[i*k.Width:][:k.Width] }
	if !k.Computes() {
		if !k.Zeros {
			fill(image(spec.Constant), spec.Float64, func(int) float64 { return 0.5 })
		}
		return images
	}
	switch k.Elem {
	case spec.Int8, spec.Int32, spec.Int64:
		// Small bytes: products cannot saturate, and a serves as shuffle indices.
		for i := range images {
			images[i] = byte(1 + (i*7+i/k.Width)%100)
		}
		for i := range k.Width {
			image(spec.OperandA)[i] = byte((i*5 + 3) % 16)
		}
		ones := lanes[uint16](image(spec.Ones))
		for i := range ones {
			ones[i] = 1
		}
	default:
		fill(image(spec.OperandA), k.Elem, func(i int) float64 { return 0.75 - 0.25*float64(i%2) })
		fill(image(spec.OperandB), k.Elem, func(i int) float64 { return float64(1 + i%3) })
		accumulator := k.Elem
		if accumulator == spec.BFloat16 {
			accumulator = spec.Float32
		}
		fill(images[spec.FirstAccumulator*k.Width:], accumulator, func(i int) float64 { return float64(17 + i%29) })
	}
	switch {
	case k.Body[0].Op == spec.TileMul:
		configureTiles(image(spec.Ones))
	case k.Shape == spec.Core && k.Elem == spec.Int64:
		lanes[uint64](images)[spec.OperandA], lanes[uint64](images)[spec.OperandB] = spec.CoreIntegerA, spec.CoreIntegerB
	case k.Shape == spec.Core && k.Elem == spec.Float64:
		lanes[float64](images)[spec.OperandA], lanes[float64](images)[spec.OperandB] = spec.CoreFloatA, spec.CoreFloatB
	}
	return images
}

// configureTiles writes the operand of LDTILECFG: palette 1, with eight tiles of full size.
func configureTiles(config []byte) {
	const tiles, rowBytesAt, rowsAt = 8, 16, 48
	clear(config)
	config[0] = 1
	for tile := range tiles {
		config[rowBytesAt+2*tile], config[rowsAt+tile] = spec.TileRowBytes, spec.TileRows
	}
}

func fill(b []byte, elem spec.Elem, value func(lane int) float64) {
	for i := range len(b) / elem.Size() {
		setFloat(b, elem, i, value(i))
	}
}

// The difference between the exponent biases of float32 and float16, in place.
const float16Rebias = (127 - 15) << 10

// setFloat stores a lane. The 16-bit types take only positive normal values
// that they hold exactly.
func setFloat(b []byte, elem spec.Elem, lane int, v float64) {
	switch elem {
	case spec.Float64:
		lanes[float64](b)[lane] = v
	case spec.Float32:
		lanes[float32](b)[lane] = float32(v)
	case spec.BFloat16:
		lanes[uint16](b)[lane] = uint16(math.Float32bits(float32(v)) >> 16)
	default:
		lanes[uint16](b)[lane] = uint16(math.Float32bits(float32(v))>>13 - float16Rebias)
	}
}

func getFloat(b []byte, elem spec.Elem, lane int) float64 {
	switch elem {
	case spec.Float64:
		return lanes[float64](b)[lane]
	case spec.Float32:
		return float64(lanes[float32](b)[lane])
	case spec.BFloat16:
		return float64(math.Float32frombits(uint32(lanes[uint16](b)[lane]) << 16))
	default:
		return float64(math.Float32frombits((uint32(lanes[uint16](b)[lane]) + float16Rebias) << 13))
	}
}
