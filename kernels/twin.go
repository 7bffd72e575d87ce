package kernels

import (
	"crypto/subtle"
	"slices"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// twin returns the slow, plain reading of a kernel's description.
func (k Kernel) twin() entry {
	s := &k.spec
	return func(args *spec.Args) {
		switch s.Shape {
		case spec.Stream:
			if s.Computes() {
				twinArithmetic(s, args, args.Steps*args.Passes)
			} else {
				twinStream(s, args, k.Portable)
			}
		case spec.Walk:
			twinWalk(s, args)
		case spec.Chase:
			for range int(args.Steps) * s.Work() {
				args.Src = *(*unsafe.Pointer)(args.Src)
			}
		case spec.Core:
			twinCore(s, args)
		case spec.Arithmetic:
			twinArithmetic(s, args, args.Steps)
		}
	}
}

func bytesAt(p unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, offset)), n)
}

// twinStream leaves as a read's result the XOR of the vectors that the last step
// leaves in registers, or with foldAll of all the last pass's.
func twinStream(s *spec.Kernel, args *spec.Args, foldAll bool) {
	constant := *(*float64)(args.Regs)
	result := bytesAt(args.Regs, spec.Result*s.Width, s.Width)
	perStream := s.Vectors / s.Streams
	for range args.Passes {
		for step := range int(args.Steps) {
			if step == 0 || !foldAll {
				clear(result)
			}
			for v := range s.Vectors {
				offset := v/perStream*int(args.Stride) + step*s.Advance() + v%perStream*s.Width
				if s.Move == spec.Read {
					if v >= s.Vectors-spec.VectorRegisters {
						subtle.XORBytes(result, result, bytesAt(args.Src, offset, s.Width))
					}
					continue
				}
				if v/perStream < s.ReadOnly {
					continue
				}
				vector := func(p unsafe.Pointer) []float64 { return lanes[float64](bytesAt(p, offset, s.Width)) }
				twinMove(s.Move, vector(args.Dst), vector(args.Src), vector(args.Src2), constant)
			}
		}
	}
}

func twinMove(move spec.Move, dst, src, src2 []float64, k float64) {
	for i := range dst {
		switch move {
		case spec.Write:
			dst[i] = k
		case spec.Copy:
			dst[i] = src[i]
		case spec.Update:
			dst[i] += k
		default:
			dst[i] = src[i] + k*src2[i]
		}
	}
}

func twinWalk(s *spec.Kernel, args *spec.Args) {
	result := bytesAt(args.Regs, spec.Result*s.Width, s.Width)
	for range args.Steps {
		clear(result)
		for range spec.WalkLines {
			args.Cursor = (args.Cursor*uintptr(s.Multiplier) + uintptr(s.Increment*spec.LineBytes)) & args.Stride
			for vector := range slices.Chunk(bytesAt(args.Src, int(args.Cursor), spec.LineBytes), s.Width) {
				subtle.XORBytes(result, result, vector)
			}
		}
	}
}

func twinArithmetic(s *spec.Kernel, args *spec.Args, steps uintptr) {
	a := bytesAt(args.Regs, spec.OperandA*s.Width, s.Width)
	b := bytesAt(args.Regs, spec.OperandB*s.Width, s.Width)
	accumulators := bytesAt(args.Dst, 0, s.Accumulators()*s.Width)
	copy(accumulators, bytesAt(args.Regs, spec.FirstAccumulator*s.Width, len(accumulators)))
	for range steps {
		for _, in := range s.Body {
			acc := accumulators[in.Acc*s.Width:][:s.Width]
			switch {
			case in.Op == spec.MatMul || in.Op == spec.TileMul:
				twinMatrix(in.Op, s.Elem, acc, a, b)
			case s.Elem == spec.Int32:
				twinInt32(in.Op, lanes[int32](acc), lanes[int32](a), lanes[int32](b))
			case s.Elem == spec.Int8 || s.Elem == spec.Int64:
				twinInteger(in.Op, acc, a, b)
			default:
				twinFloat(in.Op, s.Elem, acc, a, b)
			}
		}
	}
}

func twinInt32(op spec.Op, acc, a, b []int32) {
	for i := range acc {
		switch op {
		case spec.MulAdd:
			acc[i] = acc[i]*a[i] + b[i]
		case spec.Mul:
			acc[i] *= a[i]
		case spec.Add:
			acc[i] += b[i]
		default:
			acc[i] += a[i] * b[i]
		}
	}
}

func twinInteger(op spec.Op, acc, a, b []byte) {
	switch op {
	case spec.Add:
		lanes[uint64](acc)[0] += lanes[uint64](b)[0]
	case spec.Sum:
		lanes[uint64](acc)[0] = lanes[uint64](a)[0] + lanes[uint64](b)[0]
	case spec.Xor:
		subtle.XORBytes(acc, acc, b)
	case spec.Shuffle:
		before := slices.Clone(acc)
		for i := range acc {
			acc[i] = before[i&^15+int(a[i])]
		}
	default:
		for i := range a {
			lanes[int32](acc)[i/4] += int32(a[i]) * int32(int8(b[i]))
		}
	}
}

func twinFloat(op spec.Op, elem spec.Elem, acc, a, b []byte) {
	for i := range len(a) / elem.Size() {
		x, y := getFloat(a, elem, i), getFloat(b, elem, i)
		switch op {
		case spec.FMA:
			setFloat(acc, elem, i, getFloat(acc, elem, i)+x*y)
		case spec.MulAdd:
			setFloat(acc, elem, i, getFloat(acc, elem, i)*x)
			setFloat(acc, elem, i, getFloat(acc, elem, i)+y)
		case spec.Mul:
			setFloat(acc, elem, i, getFloat(acc, elem, i)*x)
		case spec.Add:
			setFloat(acc, elem, i, getFloat(acc, elem, i)+y)
		case spec.Sum:
			setFloat(acc, elem, i, x+y)
		default:
			lanes[float32](acc)[i/2] += float32(x * y)
		}
	}
}

// twinMatrix builds a matrix product from the 32-bit dot products of Dot.
func twinMatrix(op spec.Op, elem spec.Elem, acc, a, b []byte) {
	const word = 4
	dot := func(result, left, right int) {
		sum, x, y := acc[word*result:][:word], a[word*left:][:word], b[word*right:][:word]
		if elem == spec.Int8 {
			twinInteger(spec.Dot, sum, x, y)
		} else {
			twinFloat(spec.Dot, elem, sum, x, y)
		}
	}
	for result := range len(acc) / word {
		if op == spec.TileMul {
			row, column := result/spec.TileRows, result%spec.TileRows
			for k := range spec.TileRows {
				dot(result, row*spec.TileRows+k, k*spec.TileRows+column)
			}
			continue
		}
		segment, row, column := result&^3, result>>1&1, result&1
		for k := range 2 {
			dot(result, segment+2*row+k, segment+2*column+k)
		}
	}
}
