package spec

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The operands of the Core kernels.
const (
	// CoreIntegerA is odd, so that a product never becomes 0, and dense, as Branch's feedback must be.
	CoreIntegerA uint64 = 0xAD93D23594C935A9
	CoreIntegerB uint64 = 1_000_003
	// CoreFloatA is so near 1 that a chain of multiplies or divides stays normal, and has
	// all its bits, so that no divider can finish early.
	CoreFloatA = 1.0000000003141593
	CoreFloatB = 3.0
)

// core describes a kernel that measures the first operation of its body.
func core(kind record.Kind, elem Elem, body []Instr) Kernel {
	k := Kernel{
		Name:  "core_" + string(kind),
		Task:  task.Core(kind),
		Shape: Core,
		Width: elem.Size(),
		Elem:  elem,
		Body:  body,
	}
	if elem == Int32 || elem == Int8 {
		k.Width = 16
	}
	return k
}

// coreKernels takes a mix that leaves the architecture's cores limited by their width and not by their units,
// and what a shuffle needs. Seven chains fit x86's general registers, and twelve its vector ones.
func coreKernels(mix []Op, shuffles ...Feature) []Kernel {
	const integers, vectors, mixedLength = 7, 12, 210
	var mixed []Instr
	for i, op := range slices.Repeat(mix, mixedLength/len(mix)) {
		mixed = append(mixed, Instr{op, i % integers})
	}
	// An add now and then keeps a root away from 1, which some cores find early.
	roots := func(chains, repeat int) []Instr {
		return append(rounds(Root, chains, repeat), rounds(Add, chains, 1)...)
	}
	shuffle := core(record.Shuffle, Int8, rounds(Shuffle, vectors, 10))
	shuffle.Needs = shuffles
	return []Kernel{
		core(record.Width, Int64, mixed),
		core(record.Adds, Int64, rounds(Sum, integers, 30)),
		core(record.Loads, Int64, rounds(Load, integers, 20)),
		core(record.Stores, Int64, rounds(Store, integers, 12)),
		core(record.VectorLoads, Int32, rounds(Load, vectors, 8)),
		core(record.VectorStores, Int32, rounds(Store, vectors, 8)),
		core(record.Jumps, Int64, rounds(Jump, 4, 8)),
		core(record.Calls, Int64, rounds(Call, 1, 16)),
		core(record.Multiplies, Int64, rounds(Product, integers, 12)),
		core(record.Divides, Int64, rounds(Div, 6, 2)),
		core(record.Atomics, Int64, rounds(Atomic, 1, 8)),
		core(record.FloatAdds, Float64, rounds(Add, vectors, 8)),
		core(record.FloatMuls, Float64, rounds(Mul, vectors, 8)),
		core(record.FloatDivides, Float64, rounds(Div, vectors, 2)),
		core(record.SquareRoots, Float64, roots(vectors, 4)),
		core(record.VectorAdds, Int32, rounds(Add, vectors, 10)),
		shuffle,

		core(record.Multiplies.Latency(), Int64, rounds(Mul, 1, 32)),
		core(record.Divides.Latency(), Int64, rounds(Div, 1, 8)),
		core(record.FloatAdds.Latency(), Float64, rounds(Add, 1, 32)),
		core(record.FloatMuls.Latency(), Float64, rounds(Mul, 1, 32)),
		core(record.FloatDivides.Latency(), Float64, rounds(Div, 1, 8)),
		core(record.SquareRoots.Latency(), Float64, roots(1, 12)),
		core(record.VectorAdds.Latency(), Int32, rounds(Add, 1, 32)),
		core(record.VectorLoads.Latency(), Float64, rounds(Follow, 1, 16)),
		core(record.Forwards.Latency(), Int64, rounds(Forward, 1, 16)),
		core(record.FloatForwards.Latency(), Float64, rounds(Forward, 1, 16)),
		core(record.Mispredict, Int64, rounds(Branch, 1, 8)),
	}
}

// coreWork counts the instructions that the kernel measures. A predictor misses half of Branch's.
func (k *Kernel) coreWork() (work int) {
	for _, in := range k.Body {
		if in.Op != Add || k.Body[0].Op == Add {
			work++
		}
	}
	if k.Body[0].Op == Branch {
		return work / 2
	}
	return work
}
