package spec

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The x86-64 extensions, spelled as cpuid spells them.
const (
	SSSE3      Feature = "SSSE3"
	SSE4       Feature = "SSE4"
	AVX        Feature = "AVX"
	AVX2       Feature = "AVX2"
	FMA3       Feature = "FMA3"
	AVXVNNI    Feature = "AVXVNNI"
	AVX512F    Feature = "AVX512F"
	AVX512BW   Feature = "AVX512BW"
	AVX512DQ   Feature = "AVX512DQ"
	AVX512VNNI Feature = "AVX512VNNI"
	AVX512BF16 Feature = "AVX512BF16"
	AVX512FP16 Feature = "AVX512FP16"
	AMXBF16    Feature = "AMXBF16"
	AMXINT8    Feature = "AMXINT8"
)

// AMD64 returns the x86-64 kernels. Within a task, the first that the CPU can
// run is the default.
func AMD64() []Kernel {
	sse := isa{name: "sse", width: 16}
	avx := isa{name: "avx", width: 32, needs: []Feature{AVX}}
	avx2 := isa{name: "avx2", width: 32, needs: []Feature{AVX2}}
	fma := isa{name: "avx2", width: 32, needs: []Feature{AVX2, FMA3}}
	avx512 := isa{name: "avx512", width: 64, needs: []Feature{AVX512F, AVX512DQ}}
	avx512bw := avx512.with("avx512", AVX512BW)
	amx := isa{width: TileRows * TileRowBytes}

	table := append(intensityKernels(avx512, 12), intensityKernels(fma, 12)...)
	for _, set := range []isa{avx512, avx, sse} {
		table = append(table, memoryKernels(set)...)
	}
	read := task.Move(record.Read)
	table = append(table,
		// Long steps leave a pass through L1 few branches to mispredict.
		withStep(stream(avx512, read, Read, 1), 4096, "long"),
		withStep(stream(avx, read, Read, 1), 4096, "long"),
		// A short step keeps each load's stride within what the L1 prefetcher follows steadily.
		withStep(stream(avx, task.Access(record.UnitStride), Read, 1), 256, "short"),

		lineWise("rep_stos_write", task.ByString(record.Write), Write, RepString),
		lineWise("rep_movs_copy", task.ByString(record.Copy), Copy, RepString),
		lineWise("rep_stos_zero", task.ByString(record.Zero), Write, RepString),
	)
	table = slices.Concat(table, chases("scalar"), coreKernels([]Op{Sum, Load, Sum, Sum, Load}, SSSE3))
	// Twelve accumulators cover two pipes with a latency of five, and a
	// multiply followed by an add needs two more.
	for _, elem := range []Elem{Float64, Float32} {
		table = append(table,
			compute(avx512, elem, "fma", rounds(FMA, 24, 2)),
			compute(fma, elem, "fma", rounds(FMA, 12, 4)),
			compute(avx, elem, "muladd", staggered(14, 3)),
			compute(sse, elem, "muladd", staggered(14, 3)),

			ceiling(scalar(elem), elem, record.ScalarChain, rounds(Add, 1, 32)),
			ceiling(scalar(elem), elem, record.Scalar, staggered(14, 3)),
			ceiling(sse, elem, record.SIMD128, staggered(14, 3)),
			ceiling(avx, elem, record.SIMD256, staggered(14, 3)),
			ceiling(avx512, elem, record.SIMD512, rounds(MulAdd, 28, 2)),
			ceiling(avx512, elem, record.FMAAdd, fmaWithAdds(20)),
			ceiling(fma, elem, record.FMAAdd, fmaWithAdds(10)),
		)
	}
	return append(table,
		compute(avx512.with("avx512", AVX512BF16), BFloat16, "dot", rounds(Dot, 24, 2)),
		compute(avx512.with("avx512", AVX512FP16), Float16, "fma", rounds(FMA, 24, 2)),
		compute(avx512.with("avx512", AVX512VNNI), Int8, "vnni", rounds(Dot, 24, 2)),
		compute(avx2.with("avx", AVXVNNI), Int8, "vnni", rounds(Dot, 12, 4)),
		compute(avx512bw, Int8, "madd", rounds(WideDot, 12, 2)),
		compute(avx2, Int8, "madd", rounds(WideDot, 12, 2)),
		compute(avx512, Int32, "muladd", staggered(28, 2)),
		compute(avx2, Int32, "muladd", staggered(14, 3)),
		compute(sse.with("sse", SSE4), Int32, "muladd", staggered(14, 3)),

		// Six of the eight tiles accumulate: a multiply takes 52 cycles, and one can start every 16.
		matrix(amx.with("amx", AMXBF16), BFloat16, rounds(TileMul, 6, 1)),
		matrix(amx.with("amx", AMXINT8), Int8, rounds(TileMul, 6, 1)),

		ceiling(scalar(Int64), Int64, record.Scalar, rounds(Add, 9, 15)),
		unchainedAdds(9, 15),
		ceiling(avx512, Int64, record.Logic, rounds(Xor, 24, 3)),
		ceiling(avx2, Int64, record.Logic, rounds(Xor, 14, 5)),
		ceiling(sse, Int64, record.Logic, rounds(Xor, 14, 5)),
		ceiling(avx512bw, Int8, record.Shuffle, rounds(Shuffle, 24, 3)),
		ceiling(avx2, Int8, record.Shuffle, rounds(Shuffle, 14, 5)),
		ceiling(sse.with("sse", SSSE3), Int8, record.Shuffle, rounds(Shuffle, 14, 5)),

		clock(),
	)
}
