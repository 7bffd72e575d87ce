package reach

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Finding is what can be said of a benchmark function.
type Finding struct {
	Reason record.Reach
	// Earlier holds the functions that may leave it state. Needs holds those of
	// them that do so through a variable of the tests, which is how one benchmark prepares for another.
	Earlier, Needs []string
	// HasChildren says that it can call b.Run.
	HasChildren bool
	Abilities   Abilities
}

// Answer is what the code of two sides shows of their benchmarks.
type Answer struct {
	sides   [2]sequence
	watches [2]watch
	// startsOtherwise says that the sides run other initializers, or the same in another order.
	startsOtherwise bool
}

// Watched returns the functions of a side that a [Trace] must tell of, by the linker's names.
func (a *Answer) Watched(side int) []string { return slices.Sorted(maps.Keys(a.watches[side])) }

// Findings returns one for each benchmark function that either side has.
// Where both traces have a function, it goes by what that did, and not by all that it could do.
func (a *Answer) Findings(traces [2]Trace) map[string]Finding {
	sides := a.sides
	for i := range sides {
		sides[i].benchmarks = maps.Clone(sides[i].benchmarks)
	}
	for _, function := range sides[0].order {
		if seen, isKnown := a.narrow(function, traces); isKnown {
			sides[0].benchmarks[function], sides[1].benchmarks[function] = seen[0], seen[1]
		}
	}
	for _, side := range sides {
		side.findEarlier()
	}
	findings := map[string]Finding{}
	// The head's reason comes first, since its names are those that the reader has at hand.
	for i, side := range slices.Backward(sides[:]) {
		for _, function := range side.order {
			found := side.findingOf(function, sides[1-i])
			if heads, isShared := findings[function]; isShared {
				found = heads.join(found)
			}
			findings[function] = found
		}
	}
	for function, found := range findings {
		if a.startsOtherwise && (found.Reason.Kind == record.ReachesNothing || found.Reason.Kind == record.ReachesByState) {
			found.Reason = record.Reach{Kind: record.ReachesAtStartup, What: "the list of initializers"}
			findings[function] = found
		}
	}
	return findings
}

func (a *Answer) narrow(function string, traces [2]Trace) (seen [2]benchmark, isKnown bool) {
	for i, trace := range traces {
		entered, hasRun := trace.Entered[function]
		b, exists := a.sides[i].benchmarks[function]
		if seen[i], isKnown = a.watches[i].narrow(b, trace.AtStartup, entered); !isKnown || !hasRun || !exists {
			return seen, false
		}
	}
	// The same code can touch a variable in one run and not in another.
	maps.Copy(seen[0].variables, seen[1].variables)
	seen[1].variables = seen[0].variables
	return seen, true
}

func (f Finding) join(other Finding) Finding {
	return Finding{
		Reason: cmp.Or(f.Reason, other.Reason), HasChildren: f.HasChildren || other.HasChildren,
		Earlier: union(f.Earlier, other.Earlier), Needs: union(f.Needs, other.Needs), Abilities: f.Abilities.join(other.Abilities),
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
