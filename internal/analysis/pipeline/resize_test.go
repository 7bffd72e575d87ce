package pipeline

import (
	"math"
	"testing"
)

func TestMissesInOtherCachesLieBetweenThoseThatWereSimulated(t *testing.T) {
	from, served := [3]float64{32, 512, 32768}, ByLevel{60, 30, 10}
	for _, c := range []struct {
		to    [3]float64
		guess Guess
		want  ByLevel
	}{
		{from, Most, served},
		{[3]float64{128, 512, 32768}, Likely, ByLevel{30, 30, 10}},
		{[3]float64{128, 512, 32768}, Fewest, ByLevel{0, 30, 10}},
		{[3]float64{128, 512, 32768}, Most, served},
		{[3]float64{8, 512, 32768}, Likely, ByLevel{160, 30, 10}},
		{[3]float64{8, 512, 32768}, Most, ByLevel{260, 30, 10}}, // no more often than it runs
		{[3]float64{32, 512, 65536}, Likely, ByLevel{60, 35, 5}},
		{[3]float64{32, 512, 0}, Likely, ByLevel{60, 0, 40}},
	} {
		got := Resizing{from, c.to, c.guess}.Apply(served, 300)
		for level := range got {
			if math.Abs(got[level]-c.want[level]) > 1e-9 {
				t.Errorf("%v, guess %d: got %v, want %v", c.to, c.guess, got, c.want)
			}
		}
	}
}
