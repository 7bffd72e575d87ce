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
	Matrix  Family = "Matrix"
	Sweep   Family = "Sweep"

	// These need --deep.
	Loaded     Family = "Loaded"
	Chains     Family = "Chains"
	TLB        Family = "TLB"
	CoreToCore Family = "CoreToCore"
	Pair       Family = "Pair"
	Sharing    Family = "Sharing"
	NUMA       Family = "NUMA"
	Mix        Family = "Mix"
	Intensity  Family = "Intensity"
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

	OfLatency  Kind = "latency" // Sweep and NUMA
	OfReads    Kind = "read"
	SmallPages Kind = "small" // TLB
	HugePages  Kind = "huge"
	OneLine    Kind = "shared" // Sharing
	OwnLines   Kind = "separate"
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
	// Amount is what the family varies: bytes, a delay, chains, a share of writes or an intensity.
	Amount   int64
	From, To int // CPUs, or NUMA nodes
}

// segment ties a key in a name to its field: text with its choices, or a number with its least value.
type segment struct {
	key   string
	text  *string
	valid func(string) bool

	number *int
	amount *int64
	least  int64
}

func word[T ~string](key string, text *string, choices ...T) segment {
	return segment{key: key, text: text, valid: func(value string) bool { return slices.Contains(choices, T(value)) }}
}

// segments returns the parts of the name after the family, or nil for an unknown family.
func (n *Name) segments() []segment {
	level := word("level", (*string)(&n.Level), Levels()...)
	dtype := word("dtype", (*string)(&n.DType), AllDTypes()...)
	policy := segment{key: "policy", text: (*string)(&n.Policy), valid: func(text string) bool { return policyRank(roofline.Policy(text)) >= 0 }}
	kind := func(key string, choices ...Kind) segment { return word(key, (*string)(&n.Kind), choices...) }
	amount := func(key string, least int64) segment { return segment{key: key, amount: &n.Amount, least: least} }
	from, to := segment{key: "from", number: &n.From}, segment{key: "to", number: &n.To}
	switch n.Family {
	case Memory:
		return []segment{level, policy, {key: "mode", text: (*string)(&n.Mode), valid: func(string) bool { return slices.Contains(Modes(n.Level), n.Mode) }}}
	case Scaling:
		return []segment{level, {key: "workers", number: &n.Workers, least: 1}}
	case Latency:
		return []segment{level, policy}
	case Compute, Matrix:
		return []segment{dtype, policy}
	case Ceiling:
		return []segment{dtype, policy, kind("kind", ScalarChain, Scalar, SIMD128, SIMD256, SIMD512, FMAAdd, Logic, Shuffle)}
	case Access:
		return []segment{level, policy, word("pattern", (*string)(&n.Pattern), Random, Strided, UnitStride, Prefetch, Streams, Remote)}
	case Clock:
		return []segment{policy}
	case Sweep:
		return []segment{kind("kind", OfLatency, OfReads), amount("bytes", 1)}
	case Loaded:
		return []segment{level, amount("delay_ns", 0)}
	case Chains:
		return []segment{level, amount("chains", 1)}
	case TLB:
		return []segment{kind("pages", SmallPages, HugePages), amount("bytes", 1)}
	case CoreToCore, Pair:
		return []segment{from, to}
	case Sharing:
		return []segment{kind("lines", OneLine, OwnLines)}
	case NUMA:
		return []segment{kind("kind", OfLatency, OfReads), from, to}
	case Mix:
		return []segment{level, policy, amount("write_percent", 0)}
	case Intensity:
		return []segment{level, amount("ops_per_KiB", 1)}
	}
	return nil
}

func (s segment) value() string {
	switch {
	case s.number != nil:
		return strconv.Itoa(*s.number)
	case s.amount != nil:
		return strconv.FormatInt(*s.amount, 10)
	}
	return *s.text
}

func (s segment) set(value string) bool {
	if s.text != nil {
		*s.text = value
		return s.valid(value)
	}
	const largest = 1 << 50
	number, err := strconv.ParseInt(value, 10, 64)
	if s.number != nil {
		*s.number = int(number)
	} else {
		*s.amount = number
	}
	return err == nil && number >= s.least && number < largest
}

// Sub returns the name of the sub-benchmark within its family.
func (n Name) Sub() string {
	var parts []string
	for _, s := range n.segments() {
		parts = append(parts, s.key+"="+s.value())
	}
	return strings.Join(parts, "/")
}

func (n Name) String() string { return string(n.Family) + "/" + n.Sub() }

// ParseName is the inverse of Name.String. It accepts only names that the suite can print.
func ParseName(text string) (Name, bool) {
	family, rest, _ := strings.Cut(text, "/")
	if !strings.Contains(rest, "=") { // as with most other benchmarks, which can be many
		return Name{}, false
	}
	n := Name{Family: Family(family)}
	segments := n.segments()
	for _, s := range segments {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if !s.set(strings.TrimPrefix(part, s.key+"=")) {
			return Name{}, false
		}
	}
	if segments == nil || n.String() != text {
		return Name{}, false
	}
	return n, true
}

// ClassPolicy returns the policy of one core of the nth further kind, from 1.
func ClassPolicy(n int) roofline.Policy { return roofline.Policy("class" + strconv.Itoa(n)) }

// policyRank is -1 for an unknown policy.
func policyRank(policy roofline.Policy) int {
	if n, err := strconv.ParseUint(strings.TrimPrefix(string(policy), "class"), 10, 8); err == nil && n > 0 && policy == ClassPolicy(int(n)) {
		return 2 + int(n)
	}
	return slices.Index([]roofline.Policy{roofline.Single, roofline.Physical, roofline.Logical}, policy)
}

// ComparePolicies orders policies as the tables do.
func ComparePolicies(a, b roofline.Policy) int {
	return cmp.Or(policyRank(a)-policyRank(b), cmp.Compare(a, b))
}

// IsDeep tells the families that need --deep.
func (f Family) IsDeep() bool {
	return slices.Contains([]Family{Loaded, Chains, TLB, CoreToCore, Pair, Sharing, NUMA, Mix, Intensity}, f)
}

// IsMain tells the families that make the roof from those that add detail, which take shorter samples.
func (f Family) IsMain() bool {
	return slices.Contains([]Family{Memory, Scaling, Latency, Compute, Matrix, Clock}, f)
}

// WritePercents returns the shares of writes in the Mix family.
func WritePercents() []int64 { return []int64{0, 20, 33, 43, 50, 100} }
