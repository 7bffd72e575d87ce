package measure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

func fullTrial() trial { return (&Plan{Options: Options{}.withDefaults()}).trial() }

// holdWith returns which of that many kernels wins, given what each does in a round.
func holdWith(kernels int, byQuiet bool, round func(kernel, round int) (float64, quiet.Tally)) int {
	k := &contest{byQuiet: byQuiet}
	for range kernels {
		k.entrants = append(k.entrants, &entrant{binding: &binding{work: []int{1}, movable: []*movable{{}}}})
	}
	all := slices.Clone(k.entrants)
	for k.rounds < 30 && !k.isOver(fullTrial()) {
		rates, tallies := make([]float64, len(k.entrants)), make([]quiet.Tally, len(k.entrants))
		for i, e := range k.entrants {
			rates[i], tallies[i] = round(slices.Index(all, e), k.rounds)
		}
		k.record(rates, tallies)
	}
	return slices.Index(all, k.winner())
}

func TestANoisyTrialKeepsATieAndFindsAWin(t *testing.T) {
	const trials, noise = 200, 0.02
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		rates       []float64
		want, least int
	}{
		// Either of two that tie gives the same roof, so the first need only win most often.
		"a tie":                      {[]float64{100, 100}, 0, 130},
		"a win of 5%":                {[]float64{100, 105}, 1, 194},
		"the best of many":           {[]float64{100, 109, 90, 120, 110}, 3, 198},
		"the first of two that lead": {[]float64{100, 120, 120}, 1, 120},
	} {
		right := 0
		for range trials {
			winner := holdWith(len(c.rates), false, func(kernel, round int) (float64, quiet.Tally) {
				host := 1 - 0.25*float64(round/2%2)
				return host * c.rates[kernel] * (1 + noise*random.NormFloat64()), quiet.Tally{}
			})
			if winner == c.want {
				right++
			}
		}
		if right < c.least {
			t.Errorf("%s: kernel %d won %d of %d trials, want %d", name, c.want, right, trials, c.least)
		}
	}
}

func TestQuietChunksDecideATrial(t *testing.T) {
	type speed struct{ perCycle, ghz float64 }
	for name, c := range map[string]struct {
		speeds []speed
		want   int
	}{
		"a tie":                     {[]speed{{63.8, 3}, {64, 3}}, 0},
		"a win of 1%":               {[]speed{{63.3, 3}, {64, 3}}, 1},
		"a clock that wandered":     {[]speed{{64, 3}, {64, 3.1}}, 0},
		"vectors that lower it":     {[]speed{{64, 2.5}, {60, 3}}, 1},
		"the first of two that tie": {[]speed{{50, 3}, {63.9, 3}, {64, 3}}, 1},
	} {
		got := holdWith(len(c.speeds), true, func(kernel, _ int) (float64, quiet.Tally) {
			return 1 - 0.05*float64(kernel), quietly(c.speeds[kernel].perCycle, c.speeds[kernel].ghz) // the first must not count
		})
		if got != c.want {
			t.Errorf("%s: kernel %d won, want %d", name, got, c.want)
		}
	}
}

func quietly(perCycle, ghz float64) (tally quiet.Tally) {
	probe := quiet.Probe{GHzBefore: ghz, GHzAfter: ghz, AddsPerNanosecond: 4 * ghz}
	tally.Add(slices.Repeat([]quiet.Chunk{{Before: probe, After: probe, Work: perCycle * ghz, Nanoseconds: 1}}, 8), 4)
	return tally
}

func TestThePreferredKernelOutlastsItsBadPlaces(t *testing.T) {
	rates := [][]float64{{62, 62, 62, 62, 62, 62, 63.9, 62, 62}, slices.Repeat([]float64{63.4}, 9)}
	if got := holdWith(2, true, func(kernel, round int) (float64, quiet.Tally) { return 1, quietly(rates[kernel][round], 3) }); got != 0 {
		t.Errorf("kernel %d won", got)
	}
}

func TestBesideASiblingOnlyAFarFasterKernelWins(t *testing.T) {
	for challenger, want := range map[float64]int{110: 0, 150: 1} {
		rates := []float64{100, challenger}
		if got := holdWith(2, true, func(kernel, _ int) (float64, quiet.Tally) { return rates[kernel], quiet.Tally{} }); got != want {
			t.Errorf("at %v, kernel %d won, want %d", challenger, got, want)
		}
	}
}
