package trend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
)

// Order says how the runs were put in order.
type Order int

// The orders.
const (
	AsGiven Order = iota
	ByNumber
	ByTime
)

// inOrder returns the runs with the oldest commit first.
//
// A shell sorts names by their letters, which puts run10 before run2 and says nothing of names that are hashes.
// A run's time is a guide, but a job may be run again later. So names that are numbered decide, and the time
// decides among other sorted names. Any other order is the user's own, and must agree with the times unless it has labels.
func inOrder(sides []*compare.Side, labelled bool) ([]*compare.Side, Order, error) {
	byLabel := func(a, b *compare.Side) int { return strings.Compare(a.Label, b.Label) }
	// Most locales pass over case and punctuation.
	byLetters := func(a, b *compare.Side) int { return strings.Compare(letters(a.Label), letters(b.Label)) }
	isSorted := slices.IsSortedFunc(sides, byLabel) || slices.IsSortedFunc(sides, byLetters)
	timed := slices.DeleteFunc(slices.Clone(sides), func(s *compare.Side) bool { return timeOf(s) == 0 })
	early := outOfTime(timed)
	switch {
	case labelled || len(timed) == len(sides) && early < 0:
	case isSorted && areNumbered(sides):
		if numbered := slices.SortedStableFunc(slices.Values(sides), byNumbers); !slices.Equal(numbered, sides) {
			return numbered, ByNumber, nil
		}
	case early < 0:
	case isSorted && len(timed) == len(sides):
		slices.SortStableFunc(timed, func(a, b *compare.Side) int { return cmp.Compare(timeOf(a), timeOf(b)) })
		return timed, ByTime, nil
	default:
		return nil, AsGiven, fmt.Errorf("%s was measured before %s, but is named after it. Name the files with the "+
			"oldest first, or keep this order by giving each a label, as in LABEL=FILE", timed[early].Label, timed[early-1].Label)
	}
	return sides, AsGiven, nil
}

func timeOf(s *compare.Side) int64 {
	if len(s.Diagnostics.Samplings) > 0 {
		return s.Diagnostics.Samplings[0].Timestamp
	}
	return s.Timestamp
}

// outOfTime returns the place of the first run that was measured before the one before it, or -1.
func outOfTime(sides []*compare.Side) int {
	for i := 1; i < len(sides); i++ {
		if timeOf(sides[i]) != 0 && timeOf(sides[i]) < timeOf(sides[i-1]) {
			return i
		}
	}
	return -1
}

var (
	digits      = regexp.MustCompile(`\d+`)
	punctuation = regexp.MustCompile(`[^\pL\d]+`)
	// A number that runs on into hexadecimal letters is the start of a hash.
	leadingNumber = regexp.MustCompile(`^\d+(?:[^0-9a-f]|$)`)
)

func letters(label string) string { return strings.ToLower(punctuation.ReplaceAllString(label, "")) }

// areNumbered reports whether the names first differ in a number.
func areNumbered(sides []*compare.Side) bool {
	prefix := sides[0].Label
	for _, s := range sides {
		for !strings.HasPrefix(s.Label, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	prefix = strings.TrimRight(prefix, "0123456789")
	return !slices.ContainsFunc(sides, func(s *compare.Side) bool { return !leadingNumber.MatchString(s.Label[len(prefix):]) })
}

func byNumbers(a, b *compare.Side) int {
	padded := func(label string) string {
		return digits.ReplaceAllStringFunc(label, func(number string) string { return fmt.Sprintf("%030s", number) })
	}
	return strings.Compare(padded(a.Label), padded(b.Label))
}
