package projection

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Range is a likely value, and how far it may be off. It is a time, a cost, or how many times as long something takes.
type Range struct{ Low, Likely, High float64 }

func exactly(value float64) Range { return Range{value, value, value} }

// within returns a factor of 1 that may be that many times too high or too low.
func within(times float64) Range { return Range{1 / times, 1, times} }

// noiseOf returns a median's interval as a factor of 1. With too few samples for one, it takes them all.
func noiseOf(s *stats.Summary) Range {
	low, high := s.Bounds()
	if s.Interval == nil && len(s.Samples) > 0 {
		low, high = slices.Min(s.Samples), slices.Max(s.Samples)
	}
	if low <= 0 {
		return exactly(1)
	}
	return Range{low / s.Median, 1, high / s.Median}
}

func (r Range) scaled(by float64) Range { return Range{r.Low * by, r.Likely * by, r.High * by} }

func (r Range) inverse() Range { return Range{1 / r.High, 1 / r.Likely, 1 / r.Low} }

// plus adds the ends up, since the parts of one workload err in the same direction.
func (r Range) plus(other Range) Range {
	return Range{r.Low + other.Low, r.Likely + other.Likely, r.High + other.High}
}

// times takes the errors of two factors to be independent.
func (r Range) times(other Range) Range {
	if r.Likely == 0 {
		return r
	}
	apart := func(end, otherEnd float64) float64 {
		return math.Exp(math.Hypot(math.Log(end/r.Likely), math.Log(otherEnd/other.Likely)))
	}
	return Range{1 / apart(r.Low, other.Low), 1, apart(r.High, other.High)}.scaled(r.Likely * other.Likely)
}

// or widens it to hold other values that cannot be ruled out.
func (r Range) or(values ...float64) Range {
	for _, value := range values {
		r.Low, r.High = min(r.Low, value), max(r.High, value)
	}
	return r
}

// around returns its doubt, about another value.
func (r Range) around(value float64) Range { return r.scaled(value / r.Likely) }
