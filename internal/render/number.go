package render

import (
	"fmt"
	"math"
	"strconv"

	"github.com/ridgeline-go/ridgeline/report"
)

const none = "–"

// Number writes v to four significant digits, or all of its whole ones.
func Number(v float64) string { return significant(v, 4) }

// Short writes v to three significant digits, for sentences and labels.
func Short(v float64) string { return significant(v, 3) }

func significant(v float64, digits int) string {
	switch size := math.Abs(v); {
	case v == 0:
		return "0"
	case !(size >= 1e-5 && size < 1e15):
		return strconv.FormatFloat(v, 'g', digits, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	default:
		return strconv.FormatFloat(v, 'f', max(0, digits-1-int(math.Floor(math.Log10(size)))), 64)
	}
}

// Spread writes the interval as benchstat does: its farther end, relative to the median.
func Spread(s *report.Summary) string {
	switch {
	case s.Interval == nil:
		return none
	case s.Interval.Low == s.Interval.High:
		return "±0%"
	case s.Median == 0:
		return "?"
	}
	return fmt.Sprintf("±%.0f%%", 100*max(s.Interval.High-s.Median, s.Median-s.Interval.Low)/math.Abs(s.Median))
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
