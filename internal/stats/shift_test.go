package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// everyDivision tries each way to part the samples between the sides.
func everyDivision(a, b []float64) float64 {
	all := slices.Concat(a, b)
	wins := func(first uint) (u float64) {
		for i, x := range all {
			for j, y := range all {
				if first>>i&1 == 1 && first>>j&1 == 0 {
					u += (1 + math.Copysign(min(1, math.Abs(x-y)), x-y)) / 2
				}
			}
		}
		return u
	}
	observed := wins(1<<len(a) - 1)
	var below, above, total float64
	for first := range uint(1) << len(all) {
		if bits.OnesCount(first) != len(a) {
			continue
		}
		u := wins(first)
		if total++; u <= observed {
			below++
		}
		if u >= observed {
			above++
		}
	}
	return min(1, 2*min(below, above)/total)
}

func TestTheUTestIsExactWithTiesAndUnequalCounts(t *testing.T) {
	if got := UTest([]float64{7, 7, 7, 7, 7, 7, 7, 7, 6, 6}, []float64{6, 6, 7}); math.Abs(got-0.4056) > 1e-4 {
		t.Errorf("got %v", got)
	}
	whole := rapid.Map(rapid.IntRange(0, 4), func(n int) float64 { return float64(n) })
	testenv.Check(t, func(t *rapid.T) {
		a, b := rapid.SliceOfN(whole, 1, 6).Draw(t, "a"), rapid.SliceOfN(whole, 1, 6).Draw(t, "b")
		if got, want := UTest(a, b), everyDivision(a, b); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// noises are symmetric, and differ in all else.
func noises(random *rand.Rand) map[string]func() float64 {
	return map[string]func() float64{
		"normal":      func() float64 { return 0.03 * random.NormFloat64() },
		"wild":        func() float64 { return 0.01 * random.NormFloat64() / random.NormFloat64() },
		"two layouts": func() float64 { return 0.2 * float64(random.IntN(2)-random.IntN(2)) },
	}
}

func TestPairedBoundsHoldHoweverOftenTheyAreLookedAt(t *testing.T) {
	const trials, pairs, shift = 200, 30, 0.04
	for _, name := range []string{"normal", "wild", "two layouts"} {
		noise := noises(rand.New(rand.NewPCG(1, 2)))[name]
		var tooLow, tooHigh int
		for range trials {
			var ratios []float64
			low, high := math.Inf(-1), math.Inf(1)
			for range pairs {
				ratios = append(ratios, shift+noise())
				s := Paired(ratios)
				low, high = max(low, s.Low), min(high, s.High)
			}
			if high < shift {
				tooLow++
			}
			if low > shift {
				tooHigh++
			}
		}
		// One in 20 is 10, and chance adds up to twice its root.
		if tooLow > 16 || tooHigh > 16 {
			t.Errorf("%s: in %d trials, the bounds were at some time below the shift in %d, and above it in %d",
				name, trials, tooLow, tooHigh)
		}
	}
}

func TestOneWildPairHidesNoChange(t *testing.T) {
	ratios := append(slices.Repeat([]float64{0.1}, 14), -3)
	if s := Paired(ratios); s.P > 0.01 || math.Abs(s.Estimate-0.1) > 1e-9 || s.Low < 0 {
		t.Errorf("got %+v", s)
	}
}

func TestPairsOfTwoSpeedsAreDecidedInTheEnd(t *testing.T) {
	// Each side is slow in half of its layouts.
	ratios := slices.Repeat([]float64{0.005, 0.6, -0.005, -0.6}, 20)
	if s := Paired(ratios); s.Low < -0.05 || s.High > 0.05 {
		t.Errorf("got %+v", s)
	}
}

func TestTheIntervalOfSeparateSamplesHoldsTheShift(t *testing.T) {
	const trials, shift = 1000, 0.5
	random, misses := rand.New(rand.NewPCG(3, 4)), 0
	for trial := range trials {
		from, to := make([]float64, 4+trial%7), make([]float64, 4+trial%11)
		for i := range from {
			from[i] = random.ExpFloat64()
		}
		for i := range to {
			to[i] = shift + random.ExpFloat64()
		}
		if s := Apart(from, to); s.Low > shift || s.High < shift || math.IsInf(s.High, 0) {
			misses++
		}
	}
	if misses > 65 || misses < 20 {
		t.Errorf("it missed in %d of %d", misses, trials)
	}
	if s := Apart([]float64{1, 2, 3}, []float64{1, 2, 3}); !math.IsInf(s.High, 1) {
		t.Errorf("three samples gave %+v", s)
	}
}
