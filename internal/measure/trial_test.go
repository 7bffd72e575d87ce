package measure

import (
	"slices"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
)

func contestOf(kernels int, margin float64) *contest {
	k := &contest{margin: margin}
	for range kernels {
		k.entrants = append(k.entrants, &entrant{binding: &binding{work: []int{1}}, quiet: make([]quiet.Tally, 1)})
	}
	return k
}

func fullTrial() trial { return (&Plan{Options: Options{}.withDefaults()}).trial() }

func TestDeliveredRatesLeaveTheDefaultOnlyForARepeatedWin(t *testing.T) {
	for name, c := range map[string]struct {
		rates [][]float64 // by kernel, then heat, repeating
		want  int
	}{
		"a small win":      {[][]float64{{100}, {104}}, 0},
		"a lucky run":      {[][]float64{{100}, {200, 99, 99}}, 0},
		"one unlucky run":  {[][]float64{{100}, {50, 110, 110, 110, 110}}, 1},
		"the best of many": {[][]float64{{100}, {109}, {90}, {120}, {110}}, 3},
		"two that tie":     {[][]float64{{100}, {119}, {120}}, 1},
	} {
		k := contestOf(len(c.rates), 0)
		all := slices.Clone(k.entrants)
		for heat := range fullTrial().heats {
			var rates []float64
			for _, e := range k.entrants {
				own := c.rates[slices.Index(all, e)]
				rates = append(rates, own[heat%len(own)])
			}
			k.record(rates, fullTrial())
		}
		if got := slices.Index(all, k.winner(fullTrial())); got != c.want {
			t.Errorf("%s: kernel %d won, want %d", name, got, c.want)
		}
	}
}

func TestQuietChunksDecideATrial(t *testing.T) {
	type speed struct{ perCycle, ghz float64 }
	for name, c := range map[string]struct {
		speeds []speed
		want   int
	}{
		"a tie":                     {[]speed{{63.5, 3}, {64, 3}}, 0},
		"a win of 2%":               {[]speed{{62.7, 3}, {64, 3}}, 1},
		"a clock that wandered":     {[]speed{{64, 3}, {64, 3.1}}, 0},
		"vectors that lower it":     {[]speed{{64, 2.5}, {60, 3}}, 1},
		"the first of two that tie": {[]speed{{50, 3}, {63.9, 3}, {64, 3}}, 1},
	} {
		k := contestOf(len(c.speeds), ownMargin)
		for i, s := range c.speeds {
			probe := quiet.Probe{GHzBefore: s.ghz, GHzAfter: s.ghz, AddsPerNanosecond: 4 * s.ghz}
			chunk := quiet.Chunk{Before: probe, After: probe, Work: s.perCycle * s.ghz, Nanoseconds: 1}
			k.entrants[i].quiet[0].Add(slices.Repeat([]quiet.Chunk{chunk}, 40), 4)
			k.entrants[i].relative = []float64{1 / float64(1+i), 1 / float64(1+i)} // which must not count
		}
		if got := slices.Index(k.entrants, k.winner(fullTrial())); got != c.want {
			t.Errorf("%s: kernel %d won, want %d", name, got, c.want)
		}
	}
}
