package reach

import (
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// benchmark is a function as it would be if it ran alone.
type benchmark struct {
	Finding
	// variables holds those that it can touch, of the ones through which state can pass.
	variables variables
	// likely holds those that count whatever a trace shows, since that may be too short: the tests', and any that it needs no interface for.
	likely variables
	// maker is an earlier function that may leave it an object with a changed method, or "".
	maker string
}

// sequence is one side's benchmark functions, in their order.
type sequence struct {
	order      []string
	benchmarks map[string]benchmark
	isShuffled bool
}

// findEarlier follows state from function to function, since one can pass on what another left.
func (s sequence) findEarlier() {
	for i, function := range s.order {
		b, candidates := s.benchmarks[function], s.order[:i]
		if s.isShuffled {
			candidates = s.order
		}
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return name == function })
		b.Earlier = s.linked(b.variables, candidates, func(all variables) variables { return all })
		b.Needs = s.linked(b.variables, candidates, variables.ofTests)
		s.benchmarks[function] = b
	}
}

// linked returns the candidates that touch some of the variables, or any that one of those touches.
func (s sequence) linked(own variables, candidates []string, keep func(variables) variables) []string {
	touched, isLinked := maps.Clone(keep(own)), map[string]bool{}
	for count := -1; count < len(isLinked); {
		count = len(isLinked)
		for _, name := range candidates {
			if theirs := s.benchmarks[name].variables; !isLinked[name] && touched.meets(theirs) {
				isLinked[name] = true
				maps.Copy(touched, keep(theirs))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return !isLinked[name] })
}

// findingOf needs the earlier functions of both sides.
func (s sequence) findingOf(function string, other sequence) Finding {
	found := s.benchmarks[function].Finding
	if _, isShared := other.benchmarks[function]; !isShared {
		found.Reason = record.Reach{Kind: record.OnOneSide}
	} else if source := s.sourceOfState(function, other); source != "" && found.Reason.Kind == record.ReachesNothing {
		found.Reason = record.Reach{Kind: record.ReachesByState, What: source}
	}
	return found
}

// sourceOfState returns an earlier function that may leave something else than it does on the other side, or "".
func (s sequence) sourceOfState(function string, other sequence) string {
	b, theirs := s.benchmarks[function], other.benchmarks[function].Earlier
	for i, name := range b.Earlier {
		if s.benchmarks[name].Reason.Kind != record.ReachesNothing || i >= len(theirs) || theirs[i] != name {
			return name
		}
	}
	return b.maker
}
