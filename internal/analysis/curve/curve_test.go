package curve

import (
	"math"
	"math/rand/v2"
	"testing"
)

// generate returns the latency of a random chase over caches that keep a share
// of a larger working set, with TLB misses, noise and the odd spike.
func generate(random *rand.Rand, truth []Level) (bytes, nanos []float64) {
	for size := 4096.0; size <= 256<<20; size *= math.Sqrt2 {
		latency := truth[0].Nanos
		for i, level := range truth[:len(truth)-1] {
			fits := level.Bytes / size
			latency += (truth[i+1].Nanos - level.Nanos) * max(0, 1-fits*fits*fits)
		}
		if size > 256<<10 {
			latency *= 1.2
		}
		if random.IntN(25) == 0 {
			latency *= 2
		}
		bytes, nanos = append(bytes, size), append(nanos, latency*math.Exp(0.06*random.NormFloat64()))
	}
	return bytes, nanos
}

func TestFitOnNoisyCurves(t *testing.T) {
	const curves = 100
	within := func(got, want, factor float64) bool { return got <= want*factor && want <= got*factor }
	for _, truth := range [][]Level{
		{{1.5, 32 << 10}, {90, 0}},
		{{1, 128 << 10}, {5, 12 << 20}, {110, 0}},
		{{1.1, 48 << 10}, {4, 1 << 20}, {16, 24 << 20}, {130, 0}},
		{{1.3, 32 << 10}, {4, 512 << 10}, {15, 6 << 20}, {100, 0}},
	} {
		random, right := rand.New(rand.NewPCG(1, uint64(len(truth)))), 0
		for range curves {
			got := Fit(generate(random, truth))
			good := len(got) == len(truth)
			for i := 0; good && i < len(got); i++ {
				good = within(got[i].Bytes, truth[i].Bytes, 1.5) && within(got[i].Nanos, truth[i].Nanos, 1.4)
			}
			if good {
				right++
			}
		}
		if t.Logf("%v: %d of %d", truth, right, curves); right < 0.9*curves {
			t.Errorf("%v was found in only %d of %d curves", truth, right, curves)
		}
	}
}

func TestAFlatOrShortCurveHasNoCache(t *testing.T) {
	for _, nanos := range [][]float64{nil, {5}, {5, 5.2, 4.9, 5.5, 6, 6.2}} {
		if got := Fit([]float64{1, 2, 3, 4, 5, 6}[:len(nanos)], nanos); len(got) > 1 {
			t.Errorf("%v gave %v", nanos, got)
		}
	}
}
