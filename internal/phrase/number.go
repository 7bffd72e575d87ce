package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// None stands where there is no figure.
const None = "–"

// Number writes v to four significant digits, or all of its whole ones.
func Number(v float64) string { return Significant(v, 4) }

// Short writes v to three significant digits, for sentences and labels.
func Short(v float64) string { return Significant(v, 3) }

// Significant writes v to that many significant digits, or all of its whole ones.
func Significant(v float64, digits int) string {
	switch size := math.Abs(v); {
	case v == 0:
		return "0"
	case !(size >= 1e-9 && size < 1e15):
		return strconv.FormatFloat(v, 'g', digits, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	default:
		// 0.999 is rounded up to a number with one more digit before the point.
		rounded := roundedTo(size, digits)
		return strconv.FormatFloat(v, 'f', max(0, digits-1-int(math.Floor(math.Log10(rounded)))), 64)
	}
}

// Spread writes the interval's farther end, relative to the median, as benchstat does. It does not round a narrow one to nothing.
func Spread(s *stats.Summary) string {
	switch {
	case s.Interval == nil:
		return None
	case s.Interval.Low == s.Interval.High:
		return "±0%"
	case s.Median == 0:
		return "?"
	}
	const least, whole = 0.01, 0.95 // percent
	percent := 100 * s.RelativeSpread()
	if percent < whole {
		return "±" + Rounded(max(percent, least), 1) + "%"
	}
	return fmt.Sprintf("±%.0f%%", percent)
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Duration writes nanoseconds in the unit that suits them.
func Duration(nanos float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for math.Abs(nanos) >= 999.5 && len(units) > 1 {
		nanos, units = nanos/1000, units[1:]
	}
	return Short(nanos) + " " + units[0]
}

// Scaled writes a value to four digits, with an SI prefix on its unit.
func Scaled(value float64, unit string) string { return prefixed(value, unit, 4) }

// Amount is like Scaled, with three digits.
func Amount(value float64, unit string) string { return prefixed(value, unit, 3) }

func prefixed(value float64, unit string, digits int) string {
	value, prefix := humanize.ComputeSI(value)
	return Significant(value, digits) + " " + prefix + unit
}

// Percent writes a share, with a decimal only where it is small.
func Percent(share float64) string {
	if share < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// WholePercent writes a share that is known no better than that.
func WholePercent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Grouped writes a count to three significant digits, with commas between its thousands.
func Grouped(count float64) string {
	if !(count >= 1000 && count < 1e18) {
		return Short(count)
	}
	return humanize.Comma(int64(roundedTo(count, 3)))
}

// Counted is like Grouped, but keeps all the digits of a whole number that is short.
func Counted(count float64) string {
	if count == math.Trunc(count) && math.Abs(count) < 1e5 {
		return humanize.Comma(int64(count))
	}
	return Grouped(count)
}

// Bytes writes an amount that may be a mean.
func Bytes(bytes float64) string {
	const kibibyte = 1 << 10
	if bytes < kibibyte {
		return Short(bytes) + " B"
	}
	return bytesize.Rough(int64(min(bytes, 1<<62)))
}

// Times writes how often something happens.
func Times(count float64) string {
	if count == 1 {
		return "once"
	}
	return Counted(count) + " times"
}

// Signed writes a relative change.
func Signed(change float64) string {
	if change >= 10 {
		return fmt.Sprintf("%+.0f%%", 100*change)
	}
	return fmt.Sprintf("%+.1f%%", math.Round(1000*change)/10+0) // adding zero turns -0 into 0
}

// Changes writes the ends of an interval of those. A wide one needs no decimals.
func Changes(low, high float64) string {
	const wide = 0.2
	if high-low > wide {
		return fmt.Sprintf("%+.0f%% to %+.0f%%", math.Floor(100*low), math.Ceil(100*high))
	}
	return Signed(low) + " to " + Signed(high)
}

// YesOrNo writes a truth value.
func YesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func roundedTo(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return rounded
}

// Rounded writes v to that many significant digits, with zeros for its other whole ones.
func Rounded(v float64, digits int) string {
	rounded := roundedTo(v, digits)
	if size := math.Abs(rounded); v != math.Trunc(v) && size >= 1e-9 && size < 1e15 {
		return strconv.FormatFloat(rounded, 'f', max(0, digits-1-int(math.Floor(math.Log10(size)))), 64)
	}
	return Significant(rounded, digits)
}

// Measured writes a median with the digits that its interval bears out. It is the one way to write a median.
func Measured(s *stats.Summary) string { return MeasuredLike(s.Median, s) }

// MeasuredLike writes a value with the digits of a median. A count that never varied has them all, and any other long number an SI prefix.
func MeasuredLike(value float64, s *stats.Summary) string {
	const long = 1e5
	digits := 3
	switch spread := s.RelativeSpread(); {
	case len(s.Samples) == 1 && value != math.Trunc(value):
	case len(s.Samples) > 0 && slices.Min(s.Samples) == slices.Max(s.Samples):
		if value >= long && value < 1e15 {
			return humanize.Comma(int64(math.Round(value)))
		}
		return Number(value)
	case s.Interval != nil && spread < 0.001:
		digits = 4
	case spread > 0.1:
		digits = 2
	}
	if value < long || value >= 1e15 {
		return Rounded(value, digits)
	}
	scaled, prefix := humanize.ComputeSI(roundedTo(value, digits))
	return Rounded(scaled, digits) + prefix
}

// WithSpread writes a median, and its interval if it has one.
func WithSpread(s *stats.Summary) string {
	return strings.TrimSuffix(Measured(s)+" "+Spread(s), " "+None)
}

// RoughDuration is for an estimate.
func RoughDuration(nanos float64) string {
	number, unit, _ := strings.Cut(Duration(roundedTo(nanos, 2)), " ")
	value, _ := strconv.ParseFloat(number, 64)
	return Rounded(value, 2) + " " + unit
}

// Ratio writes how many times as great one figure is as another.
func Ratio(times float64) string {
	if times < 9.995 {
		return fmt.Sprintf("%.2f×", times)
	}
	return Rounded(times, 2) + "×"
}

// Seconds is like Duration.
func Seconds(seconds float64) string { return Duration(seconds * 1e9) }

// Rate writes operations per second.
func Rate(perSecond float64) string { return Amount(perSecond, "OP/s") }
