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
	startup   []*symbol
	atStartup *walk
	// whole is all that the start-up and the benchmarks reach together.
	whole *walk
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

func (v *view) explore(shared variables) sequence {
	v.startup = slices.Concat(v.initializers(), v.functions("TestMain"))
	v.startup = append(v.startup, v.find("testing.(*M).Run")) // which parses the flags
	v.startup = append(v.startup, v.exportedToC()...)
	v.atStartup, v.whole = v.walkFrom(), v.walkFrom(v.Benchmarks...)
	s := sequence{order: v.Benchmarks, benchmarks: map[string]benchmark{}, isShuffled: v.question.IsShuffled}
	for _, function := range s.order {
		s.benchmarks[function] = v.exploreAlone(function, shared)
	}
	s.findEarlier()
	for function, b := range s.benchmarks {
		// One may make an object whose changed method only the other calls.
		if b.Reason.Kind == record.ReachesNothing && len(b.Earlier) > 0 && len(v.changesIn(v.walkFrom(append(slices.Clone(b.Earlier), function)...))) > 0 {
			b.maker = b.Earlier[len(b.Earlier)-1]
			s.benchmarks[function] = b
		}
	}
	return s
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
func (v *view) exploreAlone(function string, shared variables) benchmark {
	b, w, roots := benchmark{}, v.newWalk(), v.functions(function)
	if len(roots) == 0 {
		v.fail(errors.New(function + " is not among the compiled functions"))
	}
	w.add(roots...)
	w.followReferences()
	v.explain(&b.Reason, w, record.ReachesDirectly)
	b.likely = shared.reachedBy(w)

	for _, made := range v.atStartup.inInterfaces {
		w.putInInterface(made)
	}
	w.finish()
	v.explain(&b.Reason, w, record.ReachesByInterface)
	b.HasChildren = w.has("testing.(*B).Run")
	b.variables = shared.reachedBy(w)
	maps.Copy(b.likely, b.variables.ofTests())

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
	if changed := v.changesIn(w); len(changed) > 0 {
		*reason = record.Reach{Kind: how, What: readable(changed[0].name)}
	}
}

// changesIn returns the changed functions and then the changed data, each with the nearest first.
func (v *view) changesIn(w *walk) []*symbol {
	var functions, data []*symbol
	for _, s := range w.reached {
		switch {
		case !v.differs(s, v.other.program):
		case v.isFunction(s):
			functions = append(functions, s)
		default:
			data = append(data, s)
		}
	}
	return slices.Concat(functions, data, w.typesWithOtherMethods(v.other.program))
}

// walkFrom returns all that the start-up and some benchmark functions reach together.
func (v *view) walkFrom(functions ...string) *walk {
	w := v.newWalk()
	w.add(v.startup...)
	for _, name := range functions {
		w.add(v.functions(name)...)
	}
	w.finish()
	return w
}
