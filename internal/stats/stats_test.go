package stats

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

func TestQuantilesInterpolate(t *testing.T) {
	for p, want := range map[float64]float64{0: 10, 0.25: 17.5, 0.5: 25, 0.9: 65, 1: 80} {
		if got := Quantile([]float64{80, 10, 30, 20}, p); math.Abs(got-want) > 1e-12 {
			t.Errorf("at %v, got %v, want %v", p, got, want)
		}
	}
}

func TestTheMedianIsTheMiddleQuantile(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e3, 1e3), 1, 40).Draw(t, "values")
		before := slices.Clone(values)
		median, middle, summary := Median(values), Quantile(values, 0.5), Summarize(values)
		if math.Abs(median-middle) > 1e-9 || summary.Median != median || !slices.Equal(values, before) {
			t.Fatalf("the median is %v, the middle quantile %v and the summary %+v", median, middle, summary)
		}
	})
}
