package pipeline

import (
	"math"
	"slices"
)

// Guess is which of the possible numbers of misses to take, in a cache of a size that was not simulated.
type Guess int

// The guesses.
const (
	Fewest Guess = iota
	Likely
	Most
)

// Resizing is the bytes of L1, L2 and L3 as they were simulated, and as another host has them. One that a host lacks has 0.
type Resizing struct {
	From, To [3]float64
	Guess    Guess
}

// Resized returns the model with the same walks, and the misses of other caches.
func (m *Model) Resized(r Resizing) *Model {
	resized := *m
	resized.code = slices.Clone(m.code)
	for i := range resized.code {
		in := &resized.code[i]
		in.ReadMisses, in.WriteMisses = r.Apply(in.ReadMisses, in.Executed), r.Apply(in.WriteMisses, in.Executed)
	}
	return &resized
}

// Apply returns the lines that each level would serve to an instruction.
func (r Resizing) Apply(served ByLevel, executed float64) (resized ByLevel) {
	if r.From == r.To || served.Total() == 0 {
		return served
	}
	for i := 1; i < len(r.From); i++ {
		r.From[i], r.To[i] = max(r.From[i], r.From[i-1]), max(r.To[i], r.To[i-1])
	}
	missed := ByLevel{served.Total(), served[1] + served[2], served[2]}
	beyond := 0.0
	for cache := len(r.To) - 1; cache >= 0; cache-- {
		misses := max(beyond, r.missesAt(r.To[cache], missed, max(executed, missed[0])))
		resized[cache], beyond = misses-beyond, misses
	}
	return resized
}

// missesAt knows only that a larger cache misses no more. So between two simulated sizes the truth is between their misses.
func (r Resizing) missesAt(size float64, missed ByLevel, accesses float64) float64 {
	above := slices.IndexFunc(r.From[:], func(simulated float64) bool { return simulated >= size })
	var fewest, likely, most float64
	switch last := len(r.From) - 1; {
	case above < 0:
		likely, most = missed[last]*r.From[last]/size, missed[last]
	case r.From[above] == size:
		return missed[above]
	case above == 0: // by the rule of thumb that half the cache has √2 times the misses
		fewest, likely, most = missed[0], missed[0]*math.Sqrt(r.From[0]/size), missed[0]*r.From[0]/size
	default:
		along := math.Log(size/r.From[above-1]) / math.Log(r.From[above]/r.From[above-1])
		fewest, most = missed[above], missed[above-1]
		likely = most + along*(fewest-most)
	}
	return min(accesses, [...]float64{Fewest: fewest, Likely: likely, Most: most}[r.Guess])
}
