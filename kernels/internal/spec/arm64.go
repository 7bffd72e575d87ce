package spec

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The arm64 extensions. NEON itself is always there.
const (
	FP16    Feature = "FP16"
	DotProd Feature = "DotProd"
	I8MM    Feature = "I8MM"
	BF16    Feature = "BF16"
	SVE     Feature = "SVE"
	SVEI8MM Feature = "SVEI8MM"
	SVEBF16 Feature = "SVEBF16"
	// ZVA64 says that DC ZVA is allowed, and zeroes 64 bytes.
	ZVA64 Feature = "ZVA64"
)

// ARM64 returns the arm64 kernels, for SVE vectors of that many bytes. SVE is
// the default only where it is wider than NEON.
func ARM64(sveBytes int) []Kernel {
	neon := isa{name: "neon", width: 16}
	sve := isa{name: "sve", width: sveBytes, needs: []Feature{SVE}, scalable: true}
	// Four pipes with a latency of four need 16 accumulators; 28 leave room for
	// slower operations, and for a multiply followed by an add.
	const many = 28
	vector := func(set, half, dot, bf16, i8mm isa) []Kernel {
		return []Kernel{
			compute(set, Float64, "fma", rounds(FMA, many, 2)),
			compute(set, Float32, "fma", rounds(FMA, many, 2)),
			compute(half, Float16, "fma", rounds(FMA, many, 2)),
			compute(bf16, BFloat16, "dot", rounds(Dot, many, 2)),
			compute(dot, Int8, "dot", rounds(Dot, many, 2)),
			compute(set, Int32, "muladd", rounds(FMA, many, 2)),
			matrix(bf16, BFloat16, rounds(MatMul, many, 2)),
			matrix(i8mm, Int8, rounds(MatMul, many, 2)),
			ceiling(set, Int64, record.Logic, rounds(Xor, many, 3)),
		}
	}
	fixed := append(memoryKernels(neon), vector(neon, neon.with("neon", FP16),
		neon.with("neon", DotProd), neon.with("neon", BF16), neon.with("neon", I8MM))...)
	scalable := append(streamKernels(sve), vector(sve, sve, sve, sve.with("sve", SVEBF16), sve.with("sve", SVEI8MM))...)
	table := slices.Concat(fixed, scalable)
	if sveBytes > neon.width {
		table = slices.Concat(scalable, fixed)
	}
	for _, elem := range []Elem{Float64, Float32} {
		table = append(table,
			ceiling(scalar(elem), elem, record.ScalarChain, rounds(Add, 1, 32)),
			ceiling(scalar(elem), elem, record.Scalar, rounds(MulAdd, many, 2)),
			ceiling(neon, elem, record.SIMD128, rounds(MulAdd, many, 2)),
			ceiling(neon, elem, record.FMAAdd, fmaWithAdds(24)),
		)
		for _, kind := range []record.Kind{record.SIMD256, record.SIMD512} {
			if kind.VectorBits() != 8*sveBytes {
				continue
			}
			wide := ceiling(sve, elem, kind, rounds(MulAdd, many, 2))
			wide.Name = "sve_" + string(elem) + "_muladd"
			table = append(table, wide)
		}
	}
	zeroLines := lineWise("dc_zva_zero", task.Move(record.Zero), Write, ZeroLine)
	zeroLines.Needs = []Feature{ZVA64}
	return append(slices.Concat(table, intensityKernels(neon, 24), chases("scalar"), coreKernels([]Op{Sum, Load, Aside, Sum, Load, Sum, Aside})),
		zeroLines,
		ceiling(scalar(Int64), Int64, record.Scalar, rounds(Add, 11, 12)),
		ceiling(neon, Int8, record.Shuffle, rounds(Shuffle, many, 3)),
		clock(),
	)
}
