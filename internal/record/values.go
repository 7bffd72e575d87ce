package record

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Mode is how a Memory case uses its working set.
type Mode string

// The modes. The last four exist at RAM only.
const (
	Read    Mode = "read"
	Write   Mode = "write"
	Copy    Mode = "copy"
	RMW     Mode = "rmw"
	WriteNT Mode = "write_nt"
	CopyNT  Mode = "copy_nt"
	Triad   Mode = "triad"
	Zero    Mode = "zero"
)

// Modes returns the modes that are measured at level.
func Modes(level roofline.Level) []Mode {
	if level == roofline.RAM {
		return []Mode{Read, Write, Copy, RMW, WriteNT, CopyNT, Triad, Zero}
	}
	return []Mode{Read, Write, Copy, RMW}
}

// Kind is the sort of instructions that a Ceiling case runs, or the variant of another family.
type Kind string

// The kinds.
const (
	ScalarChain Kind = "scalar_chain"
	Scalar      Kind = "scalar"
	SIMD128     Kind = "simd128"
	SIMD256     Kind = "simd256"
	SIMD512     Kind = "simd512"
	FMAAdd      Kind = "fma_add"
	Logic       Kind = "logic"
	Shuffle     Kind = "shuffle"

	// Sorts of a workload's integer work that no Ceiling case measures.
	MultiplyAdd Kind = "multiply_add" // held to the Compute roof
	Unmatched   Kind = "other"

	OfLatency  Kind = "latency" // Sweep and NUMA
	OfReads    Kind = "read"
	SmallPages Kind = "small" // TLB
	HugePages  Kind = "huge"
	OneLine    Kind = "shared" // Sharing
	OwnLines   Kind = "separate"
)

// VectorBits returns the width that a SIMD kind names, and 0 for any other.
func (k Kind) VectorBits() int {
	switch k {
	case SIMD128:
		return 128
	case SIMD256:
		return 256
	case SIMD512:
		return 512
	}
	return 0
}

// FloatKinds returns the ceilings of float32 and float64 below the peak, the lowest first.
func FloatKinds() []Kind { return []Kind{ScalarChain, Scalar, SIMD128, SIMD256, SIMD512} }

// Pattern is the order in which an Access case reads.
type Pattern string

// The patterns.
const (
	Random     Pattern = "random"
	Strided    Pattern = "strided"
	UnitStride Pattern = "unit"
	Prefetch   Pattern = "prefetch"
	Streams    Pattern = "streams"
	Remote     Pattern = "remote"
)

// WritePercents returns the shares of writes in the Mix family.
func WritePercents() []int { return []int{0, 20, 33, 43, 50, 100} }

// CacheLevels returns the levels before RAM, nearest first.
func CacheLevels() []roofline.Level { return []roofline.Level{roofline.L1, roofline.L2, roofline.L3} }

// Levels returns the memory levels, nearest first.
func Levels() []roofline.Level { return append(CacheLevels(), roofline.RAM) }

// CacheNumber returns 1 for L1 and so on, and 0 for anything that is not a cache.
func CacheNumber(level roofline.Level) int { return slices.Index(CacheLevels(), level) + 1 }

// DTypes returns the dtypes of the Compute family.
func DTypes() []roofline.DType {
	return []roofline.DType{
		roofline.Float64, roofline.Float32, roofline.BFloat16, roofline.Float16, roofline.Int8, roofline.Int32,
	}
}

// AllDTypes returns the dtypes that a workload can have, floats first.
func AllDTypes() []roofline.DType { return append(DTypes(), roofline.Int64) }

// IsFloat tells floating-point dtypes from integer ones.
func IsFloat(d roofline.DType) bool {
	return d != roofline.Int8 && d != roofline.Int32 && d != roofline.Int64
}

// Policies returns the policies that every host has.
func Policies() []roofline.Policy { return []roofline.Policy{roofline.Single, roofline.Physical} }

// PolicyFor returns the one whose roofs are for that many threads.
func PolicyFor(threads int) roofline.Policy {
	if threads > 1 {
		return roofline.Physical
	}
	return roofline.Single
}

// ClassPolicy returns the policy of one core of the nth further kind, from 1.
func ClassPolicy(n int) roofline.Policy { return roofline.Policy("class" + strconv.Itoa(n)) }

// policyRank is -1 for an unknown policy.
func policyRank(policy roofline.Policy) int {
	named := append(Policies(), roofline.Logical)
	class, err := strconv.ParseUint(strings.TrimPrefix(string(policy), "class"), 10, 8)
	if err == nil && class > 0 && policy == ClassPolicy(int(class)) {
		return len(named) - 1 + int(class)
	}
	return slices.Index(named, policy)
}

// ComparePolicies orders policies as the tables do.
func ComparePolicies(a, b roofline.Policy) int {
	return cmp.Or(policyRank(a)-policyRank(b), cmp.Compare(a, b))
}

// Intensities returns the operations per KiB of the Intensity family.
func Intensities() []int { return []int{128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768} }

// MostSampledCores limits the families that measure every pair of cores.
const MostSampledCores = 16

// The windows of the chases that stay within the reach of a TLB, even on 4 KiB pages.
const (
	FirstTLBWindow = 128 << 10 // the smallest first-level TLBs in servers have 48 entries
	LastTLBWindow  = 4 << 20   // and the smallest last-level ones 1,280
)
