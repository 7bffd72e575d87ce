package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Figure is a value with the interval that its samples allow it. Any statement that two things differ rests on two of these.
type Figure struct{ Value, Low, High float64 }

// Figure has the median's interval. For too few samples to have one it takes Student's, and a lone sample allows anything.
func (s *Summary) Figure() Figure { return s.PickedFrom(1) }

// PickedFrom is like [Summary.Figure], for the best or the worst of that many. One of many is odd
// by chance alone, so its interval is made wide enough to hold for them all (Bonferroni's correction).
func (s *Summary) PickedFrom(candidates int) Figure {
	f := Figure{Value: s.Median, Low: math.Inf(-1), High: math.Inf(1)}
	if n := float64(len(s.Samples)); n > 1 {
		f.Low, f.High = s.Bounds()
		if s.Interval == nil || candidates > 1 {
			student := distuv.StudentsT{Sigma: stat.StdDev(s.Samples, nil) / math.Sqrt(n), Nu: n - 1}
			margin := student.Quantile(1 - (1-confidence)/2/float64(candidates))
			f.Low, f.High = min(f.Low, s.Median-margin), max(f.High, s.Median+margin)
		}
	}
	if len(s.Samples) > 0 && slices.Min(s.Samples) >= 0 {
		f.Low = max(f.Low, 0)
	}
	return f
}

// Over returns how many times as great a positive figure is as another. It lies above 1 only if their intervals are apart.
func (f Figure) Over(other Figure) Figure {
	return Figure{Value: f.Value / other.Value, Low: f.Low / other.High, High: f.High / other.Low}
}

// Times scales it by a positive factor.
func (f Figure) Times(factor float64) Figure {
	return Figure{f.Value * factor, f.Low * factor, f.High * factor}
}

// Holds reports whether the interval allows a value.
func (f Figure) Holds(value float64) bool { return f.Low <= value && value <= f.High }

// Overlaps reports whether the two may be the same.
func (f Figure) Overlaps(other Figure) bool { return f.Low <= other.High && other.Low <= f.High }

// IsBounded is false where the samples set no upper limit.
func (f Figure) IsBounded() bool { return !math.IsInf(f.High, 1) }
