package reach

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// view is one side, seen against the other.
type view struct {
	*program
	Side
	other    *view
	question Question

	// startup holds what runs before any benchmark, and atStartup all that this reaches.
	startup    []*symbol
	atStartup  *walk
	benchmarks map[string]*benchmark
}

// benchmark is a function as it would be if it ran alone.
type benchmark struct {
	Finding
	// variables holds those that it can touch, of the ones through which state can pass.
	variables variables
}

// functions returns those of a name in the package and in its external tests.
func (v *view) functions(name string) (found []*symbol) {
	for _, importPath := range []string{v.question.ImportPath, v.question.ImportPath + "_test"} {
		if s := v.find(goobject.Prefix(importPath) + "." + name); len(s.definitions) > 0 {
			found = append(found, s)
		}
	}
	return found
}

func (v *view) explore(shared variables) {
	v.startup = slices.Concat(v.initializers(), v.functions("TestMain"))
	v.startup = append(v.startup, v.find("testing.(*M).Run")) // which parses the flags
	v.startup = append(v.startup, v.exportedToC()...)
	v.atStartup = v.newWalk()
	v.atStartup.add(v.startup...)
	v.atStartup.finish()
	v.benchmarks = map[string]*benchmark{}
	for _, function := range v.Benchmarks {
		v.benchmarks[function] = v.exploreAlone(function, shared)
	}
	for i, function := range v.Benchmarks {
		candidates := v.Benchmarks[:i]
		if v.question.IsShuffled {
			candidates = v.Benchmarks
		}
		v.findEarlier(function, candidates)
	}
}

// exportedToC returns the functions that C can call at any time, by their names.
func (v *view) exportedToC() (exported []*symbol) {
	for name, s := range v.named {
		if strings.HasPrefix(name, "_cgoexp_") {
			exported = append(exported, s)
		}
	}
	slices.SortFunc(exported, func(a, b *symbol) int { return strings.Compare(a.name, b.name) })
	return exported
}

// exploreAlone widens a walk step by step, so that the nearest change gives the reason.
func (v *view) exploreAlone(function string, shared variables) *benchmark {
	b, w, roots := &benchmark{variables: variables{}}, v.newWalk(), v.functions(function)
	if len(roots) == 0 {
		v.fail(errors.New(function + " is not among the compiled functions"))
	}
	w.add(roots...)
	w.followReferences()
	v.explain(&b.Reason, w, record.ReachesDirectly)

	for _, made := range v.atStartup.inInterfaces {
		w.putInInterface(made)
	}
	w.finish()
	v.explain(&b.Reason, w, record.ReachesByInterface)
	b.HasChildren = w.has("testing.(*B).Run")
	for name, variable := range shared {
		if w.has(name) {
			b.variables[name] = variable
		}
	}

	w.add(v.startup...)
	w.finish()
	v.explain(&b.Reason, w, record.ReachesAtStartup)
	b.Abilities = w.abilities(v.question.Names)
	return b
}

// explain names a change that a walk has reached, unless there is a reason already.
func (v *view) explain(reason *record.Reach, w *walk, how record.ReachKind) {
	if reason.Kind != record.ReachesNothing {
		return
	}
	if changed := v.changeIn(w); changed != nil {
		*reason = record.Reach{Kind: how, What: readable(changed.name)}
	}
}

// changeIn returns the nearest changed function, or else any changed symbol, or nil.
func (v *view) changeIn(w *walk) (changed *symbol) {
	for _, s := range w.reached {
		switch {
		case !v.differs(s, v.other.program):
		case v.isFunction(s):
			return s
		case changed == nil:
			changed = s
		}
	}
	if changed != nil {
		return changed
	}
	return w.typeWithOtherMethods(v.other.program)
}

// findEarlier follows state from function to function, since one can pass on what another left.
func (v *view) findEarlier(function string, candidates []string) {
	b := v.benchmarks[function]
	touched, tests := maps.Clone(b.variables), b.variables.ofTests()
	for count := -1; count < len(b.Earlier)+len(b.Needs); {
		count = len(b.Earlier) + len(b.Needs)
		for _, name := range candidates {
			theirs := v.benchmarks[name].variables
			if name != function && !slices.Contains(b.Earlier, name) && touched.meets(theirs) {
				b.Earlier = append(b.Earlier, name)
				maps.Copy(touched, theirs)
			}
			if name != function && !slices.Contains(b.Needs, name) && tests.meets(theirs) {
				b.Needs = append(b.Needs, name)
				maps.Copy(tests, theirs.ofTests())
			}
		}
	}
	slices.SortFunc(b.Earlier, func(x, y string) int { return slices.Index(candidates, x) - slices.Index(candidates, y) })
}

// findingOf needs both sides to have been explored.
func (v *view) findingOf(function string) Finding {
	b, theirs := v.benchmarks[function], v.other.benchmarks[function]
	found := b.Finding
	switch {
	case theirs == nil:
		found.Reason = record.Reach{Kind: record.OnOneSide}
	case found.Reason.Kind != record.ReachesNothing:
	case !slices.EqualFunc(v.startup, v.other.startup, func(a, b *symbol) bool { return a.name == b.name }):
		found.Reason = record.Reach{Kind: record.ReachesAtStartup, What: "the list of initializers"}
	default:
		if source := v.sourceOfState(function); source != "" {
			found.Reason = record.Reach{Kind: record.ReachesByState, What: source}
		}
	}
	return found
}

// sourceOfState returns an earlier function that may leave something else than it does on the other side, or "".
func (v *view) sourceOfState(function string) string {
	earlier, theirs := v.benchmarks[function].Earlier, v.other.benchmarks[function].Earlier
	for i, name := range earlier {
		if v.benchmarks[name].Reason.Kind != record.ReachesNothing || i >= len(theirs) || theirs[i] != name {
			return name
		}
	}
	if len(earlier) == 0 {
		return ""
	}
	// One may make an object whose changed method only the other calls.
	w := v.newWalk()
	w.add(v.startup...)
	for _, name := range append(slices.Clone(earlier), function) {
		w.add(v.functions(name)...)
	}
	w.finish()
	if v.changeIn(w) != nil {
		return earlier[len(earlier)-1]
	}
	return ""
}
