// Package record is what the measuring and the reporting side share: the
// benchmarks' names, their units, and the "# ridgeline" lines.
package record

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Family is a top-level benchmark, without the "Benchmark" prefix.
type Family string

// The families.
const (
	Memory  Family = "Memory"
	Scaling Family = "Scaling"
	Latency Family = "Latency"
	Compute Family = "Compute"
	Ceiling Family = "Ceiling"
	Access  Family = "Access"
	Clock   Family = "Clock"
)

// Mode is how a Memory case uses its working set.
type Mode string

// The modes. The last three exist at RAM only.
const (
	Read    Mode = "read"
	Write   Mode = "write"
	Copy    Mode = "copy"
	RMW     Mode = "rmw"
	WriteNT Mode = "write_nt"
	CopyNT  Mode = "copy_nt"
	Triad   Mode = "triad"
)

// Kind is the sort of instructions that a Ceiling case runs.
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
)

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

// Levels returns the memory levels, nearest first.
func Levels() []roofline.Level {
	return []roofline.Level{roofline.L1, roofline.L2, roofline.L3, roofline.RAM}
}

// CacheNumber returns 1 for L1 and so on, and 0 for anything that is no cache.
func CacheNumber(level roofline.Level) int { return slices.Index(Levels()[:3], level) + 1 }

// Policies returns the policies that every host has.
func Policies() []roofline.Policy { return []roofline.Policy{roofline.Single, roofline.Physical} }

// DTypes returns the dtypes of the Compute family.
func DTypes() []roofline.DType {
	return []roofline.DType{roofline.Float64, roofline.Float32, roofline.BFloat16, roofline.Float16, roofline.Int8, roofline.Int32}
}

// Modes returns the modes that are measured at level.
func Modes(level roofline.Level) []Mode {
	if level == roofline.RAM {
		return []Mode{Read, Write, Copy, RMW, WriteNT, CopyNT, Triad}
	}
	return []Mode{Read, Write, Copy, RMW}
}

// Name is a case's name. Fields that its family lacks are zero.
type Name struct {
	Family  Family
	Level   roofline.Level
	Policy  roofline.Policy
	Mode    Mode
	DType   roofline.DType
	Kind    Kind
	Pattern Pattern
	Workers int
}

// segment ties a key in a name to its field.
type segment struct {
	key    string
	text   *string
	number *int
}

// segments returns the parts of the name after the family, or nil for an unknown family.
func (n *Name) segments() []segment {
	level := segment{key: "level", text: (*string)(&n.Level)}
	policy := segment{key: "policy", text: (*string)(&n.Policy)}
	dtype := segment{key: "dtype", text: (*string)(&n.DType)}
	switch n.Family {
	case Memory:
		return []segment{level, policy, {key: "mode", text: (*string)(&n.Mode)}}
	case Scaling:
		return []segment{level, {key: "workers", number: &n.Workers}}
	case Latency:
		return []segment{level, policy}
	case Compute:
		return []segment{dtype, policy}
	case Ceiling:
		return []segment{dtype, policy, {key: "kind", text: (*string)(&n.Kind)}}
	case Access:
		return []segment{level, policy, {key: "pattern", text: (*string)(&n.Pattern)}}
	case Clock:
		return []segment{policy}
	}
	return nil
}

// Sub returns the name of the sub-benchmark within its family.
func (n Name) Sub() string {
	var parts []string
	for _, s := range n.segments() {
		if s.number != nil {
			parts = append(parts, s.key+"="+strconv.Itoa(*s.number))
		} else {
			parts = append(parts, s.key+"="+*s.text)
		}
	}
	return strings.Join(parts, "/")
}

func (n Name) String() string { return string(n.Family) + "/" + n.Sub() }

// ParseName is the inverse of Name.String. It accepts only names that the suite can print.
func ParseName(text string) (Name, bool) {
	family, rest, _ := strings.Cut(text, "/")
	n := Name{Family: Family(family)}
	segments := n.segments()
	for _, s := range segments {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		value := strings.TrimPrefix(part, s.key+"=")
		if s.number != nil {
			*s.number, _ = strconv.Atoi(value)
		} else {
			*s.text = value
		}
		if value == "" || s.number != nil && *s.number < 1 {
			return Name{}, false
		}
	}
	if segments == nil || n.String() != text || !n.known() {
		return Name{}, false
	}
	return n, true
}

func (n Name) known() bool {
	return among(n.Level, Levels()...) && among(n.Policy, Policies()...) && among(n.Mode, Modes(n.Level)...) &&
		among(n.DType, AllDTypes()...) &&
		among(n.Kind, ScalarChain, Scalar, SIMD128, SIMD256, SIMD512, FMAAdd, Logic, Shuffle) &&
		among(n.Pattern, Random, Strided, UnitStride, Prefetch, Streams, Remote)
}

func among[T ~string](value T, choices ...T) bool {
	return value == "" || slices.Contains(choices, value)
}

// ComparePolicies orders policies as the tables do: single first.
func ComparePolicies(a, b roofline.Policy) int {
	return cmp.Or(slices.Index(Policies(), a)-slices.Index(Policies(), b), cmp.Compare(a, b))
}
