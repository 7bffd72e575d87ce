package record

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Segment is one "key=value" part of a name, tied to its field of Name.
type Segment struct {
	Key string

	format  func(*Name) string
	parse   func(n *Name, value string) (valid bool)
	compare func(a, b *Name) int
}

// ranked makes a segment of words. rank orders them, and is negative for one that is not valid.
func ranked[T ~string](key string, field func(*Name) *T, rank func(*Name) int) Segment {
	return Segment{
		Key:    key,
		format: func(n *Name) string { return string(*field(n)) },
		parse: func(n *Name, value string) bool {
			*field(n) = T(value)
			return rank(n) >= 0
		},
		compare: func(a, b *Name) int { return rank(a) - rank(b) },
	}
}

func word[T ~string](key string, field func(*Name) *T, choices ...T) Segment {
	return ranked(key, field, func(n *Name) int { return slices.Index(choices, *field(n)) })
}

func number[T int | int64](key string, field func(*Name) *T, least int64) Segment {
	const limit = 1 << 50
	return Segment{
		Key:    key,
		format: func(n *Name) string { return strconv.FormatInt(int64(*field(n)), 10) },
		parse: func(n *Name, value string) bool {
			parsed, err := strconv.ParseInt(value, 10, 64)
			*field(n) = T(parsed)
			return err == nil && parsed >= least && parsed < limit
		},
		compare: func(a, b *Name) int { return cmp.Compare(*field(a), *field(b)) },
	}
}

func level() Segment {
	return word("level", func(n *Name) *roofline.Level { return &n.Level }, Levels()...)
}

func dtype() Segment {
	return word("dtype", func(n *Name) *roofline.DType { return &n.DType }, AllDTypes()...)
}

func policy() Segment {
	rank := func(n *Name) int { return policyRank(n.Policy) }
	return ranked("policy", func(n *Name) *roofline.Policy { return &n.Policy }, rank)
}

// mode must come after the level, which decides what modes there are.
func mode() Segment {
	rank := func(n *Name) int { return slices.Index(Modes(n.Level), n.Mode) }
	return ranked("mode", func(n *Name) *Mode { return &n.Mode }, rank)
}

func kind(key string, choices ...Kind) Segment {
	return word(key, func(n *Name) *Kind { return &n.Kind }, choices...)
}

func pattern() Segment {
	field := func(n *Name) *Pattern { return &n.Pattern }
	return word("pattern", field, Random, Strided, UnitStride, Prefetch, Streams, Remote)
}

func workers() Segment { return number("workers", func(n *Name) *int { return &n.Workers }, 1) }

func size() Segment { return number("bytes", func(n *Name) *int64 { return &n.Bytes }, 1) }

func delay() Segment { return number("delay_ns", func(n *Name) *int64 { return &n.DelayNanos }, 0) }

func chains() Segment { return number("chains", func(n *Name) *int { return &n.Chains }, 1) }

func writePercent() Segment {
	return number("write_percent", func(n *Name) *int { return &n.WritePercent }, 0)
}

func opsPerKiB() Segment { return number("ops_per_KiB", func(n *Name) *int { return &n.OpsPerKiB }, 1) }

func from() Segment { return number("from", func(n *Name) *int { return &n.From }, 0) }

func to() Segment { return number("to", func(n *Name) *int { return &n.To }, 0) }
