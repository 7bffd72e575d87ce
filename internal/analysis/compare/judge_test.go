package compare

import (
	"math"
	"slices"
	"testing"
)

func TestHolm(t *testing.T) {
	got, want := holm([]float64{0.04, 0.01, 0.03, 0.5}), []float64{0.09, 0.04, 0.09, 0.5}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
