package phrase

import (
	"math"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

func TestAClaimSaysNoMoreThanItsInterval(t *testing.T) {
	const cannot = CannotTell + "which is faster: "
	for ratio, want := range map[stats.Figure]string{
		{Value: 1.9, Low: 1.7, High: 2.2}:        "A is 1.9 times as fast (its interval is 1.7 to 2.2).",
		{Value: 4, Low: 3.99, High: 4.01}:        "A is 4 times as fast.",
		{Value: 3, Low: 1.02, High: math.Inf(1)}: "A is 3 times as fast (its interval is 1.02 to 32).",
		{Value: 40, Low: 20, High: 60}:           "A is 32 times as fast (its interval is 20 to 32).",
		{Value: 1.1, Low: 0.3, High: 3}:          cannot + "the intervals of its figures overlap.",
		{Value: 9, Low: 0, High: math.Inf(1)}:    cannot + "its samples are too few, or too far apart.",
		{Value: 0.5, Low: 0.4, High: 0.6}:        cannot + "its figures lie the other way round, so something disturbed them.",
		{Value: 56, Low: 50, High: 60}:           cannot + "its figures differ by more than the 32 times that is possible, so something disturbed them.",
	} {
		claim := Claim{Ratio: ratio, Most: 32, Question: "which is faster", Says: func(times string) string { return "A is " + times + " times as fast" }}
		if got := claim.Sentence(); got != want {
			t.Errorf("%v: got %q, want %q", ratio, got, want)
		}
	}
}
