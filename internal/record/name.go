package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Name is a case's name. Fields that its family lacks are zero.
type Name struct {
	Family  Family
	Level   roofline.Level
	Policy  roofline.Policy
	Mode    Mode
	DType   roofline.DType
	Kind    Kind
	Pattern Pattern

	Workers      int
	Bytes        int64 // the working set
	DelayNanos   int64 // the pause after each 4 KiB that is read
	Chains       int
	WritePercent int
	OpsPerKiB    int
	From, To     int // CPUs, or NUMA nodes
}

// ReadAt returns the name of a level's read bandwidth.
func ReadAt(level roofline.Level, policy roofline.Policy) Name {
	return Name{Family: Memory, Level: level, Policy: policy, Mode: Read}
}

// PeakOf returns the name of a dtype's multiply-add peak.
func PeakOf(dtype roofline.DType, policy roofline.Policy) Name {
	return Name{Family: Compute, DType: dtype, Policy: policy}
}

// Under returns the same case under another policy.
func (n Name) Under(policy roofline.Policy) Name {
	n.Policy = policy
	return n
}

// Values returns the value of each segment.
func (n Name) Values() []string {
	var values []string
	for _, s := range n.Family.Row().Segments {
		values = append(values, s.format(&n))
	}
	return values
}

// Variant returns whichever of the mode, the kind and the pattern the name has.
func (n Name) Variant() string { return string(n.Mode) + string(n.Kind) + string(n.Pattern) }

// Sub returns the name of the sub-benchmark within its family.
func (n Name) Sub() string {
	var parts []string
	for _, s := range n.Family.Row().Segments {
		parts = append(parts, s.Key+"="+s.format(&n))
	}
	return strings.Join(parts, "/")
}

func (n Name) String() string { return string(n.Family) + "/" + n.Sub() }

// ParseName is the inverse of Name.String. It accepts only names that the suite can print.
func ParseName(text string) (Name, bool) {
	family, rest, _ := strings.Cut(text, "/")
	segments := Family(family).Row().Segments
	if segments == nil {
		return Name{}, false
	}
	n := Name{Family: Family(family)}
	for _, s := range segments {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if !s.parse(&n, strings.TrimPrefix(part, s.Key+"=")) {
			return Name{}, false
		}
	}
	if n.String() != text {
		return Name{}, false
	}
	return n, true
}

// CompareNames orders cases as a profile lists them: by section, and within one
// that is keyed, segment by segment. The cases of one list are all equal.
func CompareNames(a, b Name) int {
	row := a.Family.Row()
	if order := int(row.Section - b.Family.Row().Section); order != 0 || row.Section.IsList() {
		return order
	}
	for _, s := range row.Segments {
		if order := s.compare(&a, &b); order != 0 {
			return order
		}
	}
	return 0
}

// SplitProcs parts any benchmark's name from its "-N" suffix, which may be GOMAXPROCS.
func SplitProcs(name string) (base, suffix string) {
	stem := strings.TrimRight(name, "0123456789")
	if len(stem) < 2 || stem == name || !strings.HasSuffix(stem, "-") {
		return name, ""
	}
	return name[:len(stem)-1], name[len(stem)-1:]
}

// Matches reports whether a user's expression matches a benchmark's name, with
// or without "Benchmark" and -N. It takes the name as a result has it.
func Matches(re *regexp.Regexp, name string) bool {
	base, _ := SplitProcs(name)
	return slices.ContainsFunc([]string{name, base, "Benchmark" + name, "Benchmark" + base}, re.MatchString)
}

// Title names a benchmark among those of several packages.
func Title(pkg, name string) string {
	if pkg == "" {
		return name
	}
	return pkg + "." + name
}
