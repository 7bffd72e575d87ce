package kernels

import (
	"math"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

// twinCore has nothing to do for the operations that only move a value, or only take time.
func twinCore(s *spec.Kernel, args *spec.Args) {
	a := bytesAt(args.Regs, spec.OperandA*s.Width, s.Width)
	b := bytesAt(args.Regs, spec.OperandB*s.Width, s.Width)
	accumulators := bytesAt(args.Dst, 0, s.Accumulators()*s.Width)
	copy(accumulators, bytesAt(args.Regs, spec.FirstAccumulator*s.Width, len(accumulators)))
	if s.Body[0].Op == spec.Branch {
		state := &lanes[uint64](accumulators)[0]
		*state ^= uint64(args.Cursor)
		defer func() { args.Cursor = uintptr(*state) }()
	}
	for range args.Steps {
		for _, in := range s.Body {
			acc := accumulators[in.Acc*s.Width:][:s.Width]
			switch {
			case !in.Op.Changes():
			case in.Op == spec.Follow:
				clear(acc)
			case in.Op == spec.Load:
				copy(acc, bytesAt(args.Regs, (spec.FirstAccumulator+in.Acc)*s.Width, s.Width))
			case s.Elem == spec.Int64:
				lanes[uint64](acc)[0] = twinScalar(in.Op, lanes[uint64](acc)[0])
			case s.Elem == spec.Int32:
				twinInt32(in.Op, lanes[int32](acc), lanes[int32](a), lanes[int32](b))
			case s.Elem == spec.Int8:
				twinInteger(in.Op, acc, a, b)
			case in.Op == spec.Div:
				lanes[float64](acc)[0] /= spec.CoreFloatA
			case in.Op == spec.Root:
				lanes[float64](acc)[0] = math.Sqrt(lanes[float64](acc)[0])
			default:
				twinFloat(in.Op, s.Elem, acc, a, b)
			}
		}
	}
}

func twinScalar(op spec.Op, acc uint64) uint64 {
	a, b := spec.CoreIntegerA, spec.CoreIntegerB
	switch op {
	case spec.Sum:
		return a + b
	case spec.Product:
		return a * b
	case spec.Mul:
		return acc * a
	case spec.Div:
		return (acc + a) / b
	case spec.Branch:
		return acc<<1 ^ a*(acc>>63)
	default:
		return acc + b
	}
}
