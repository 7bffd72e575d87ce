package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Claim is a statement that one figure is greater than another. Every such statement about the host is
// made here, so that none says more than the intervals hold.
type Claim struct {
	Ratio stats.Figure
	// Most, unless 0, is the greatest ratio that is possible.
	Most float64
	// Says words the claim for a ratio such as "1.9", without its full stop.
	Says func(times string) string
	// Question follows "This run cannot tell", as "whether sharing a line slows an add" does.
	Question string
}

// CannotTell starts the sentence of a claim that the samples do not show.
const CannotTell = "This run cannot tell "

// Sentence makes the claim with its interval, or says why it cannot be made.
func (c Claim) Sentence() string {
	const rounding = 1.05 // a ratio that would be printed as the greatest possible one is not above it
	r, why := c.Ratio, ""
	switch {
	case c.Most > 0 && r.Low > rounding*c.Most:
		why = fmt.Sprintf("its figures differ by more than the %s times that is possible, so something disturbed them", Short(c.Most))
	case r.Low > 1:
		if c.Most > 0 {
			r = stats.Figure{Value: min(r.Value, c.Most), Low: min(r.Low, c.Most), High: min(r.High, c.Most)}
		}
		digits := digitsOf(r.Low)
		return c.Says(Rounded(r.Value, digits)) + bounds(r, digits) + "."
	case r.High < 1:
		why = "its figures lie the other way round, so something disturbed them"
	case r.Low == 0:
		why = "its samples are too few, or too far apart"
	default:
		why = "the intervals of its figures overlap"
	}
	return CannotTell + c.Question + ": " + why + "."
}

// bounds returns "" for an interval that is lost in the rounding.
func bounds(r stats.Figure, digits int) string {
	low, high := Rounded(r.Low, digits), Rounded(r.High, digits)
	switch {
	case !r.IsBounded():
		return " (at least " + low + ")"
	case low == high:
		return ""
	}
	return fmt.Sprintf(" (its interval is %s to %s)", low, high)
}

// Factor writes how many times as great something is.
func Factor(times float64) string { return Rounded(times, digitsOf(times)) }

// digitsOf gives a factor a third digit where two would hide its difference from 1.
func digitsOf(times float64) int {
	if times > 0.95 && times < 1.1 {
		return 3
	}
	return 2
}

// Extent writes the least and the greatest of some medians, and says so if those may be the same.
func Extent(all []*stats.Summary, unit string) string {
	byMedian := func(a, b *stats.Summary) int { return cmp.Compare(a.Median, b.Median) }
	least, greatest := slices.MinFunc(all, byMedian), slices.MaxFunc(all, byMedian)
	text := fmt.Sprintf("from %s to %s %s", Measured(least), Measured(greatest), unit)
	switch {
	case Measured(least) == Measured(greatest):
		return strings.TrimSuffix(Measured(least)+" "+unit+" "+Spread(least), " "+None)
	case least.PickedFrom(len(all)).Overlaps(greatest.PickedFrom(len(all))):
		return text + ", which this run cannot tell apart"
	}
	return text
}
