package reach

import (
	"maps"
	"slices"
)

// variables holds package-level ones of the repository, by the names of their symbols.
type variables map[string]variable

type variable struct{ isOfTests bool }

func (v variables) ofTests() variables {
	some := maps.Clone(v)
	maps.DeleteFunc(some, func(_ string, each variable) bool { return !each.isOfTests })
	return some
}

func (v variables) reachedBy(w *walk) variables {
	some := maps.Clone(v)
	maps.DeleteFunc(some, func(name string, _ variable) bool { return !w.has(name) })
	return some
}

func (v variables) meets(other variables) bool {
	for name := range other {
		if _, found := v[name]; found {
			return true
		}
	}
	return false
}

// sharedVariables returns those through which one benchmark can leave state for another: some function
// reads them, and some function may change them. That leaves out a sink, and an input or a table that is only read.
func (a *Analyzer) sharedVariables(side Side) variables {
	all := usages{}
	for _, p := range side.Packages {
		if len(p.OwnFiles) == 0 {
			continue
		}
		own, _ := a.usages.get(p.Archive, func() (usages, error) { return readUsages(p, side.Packages), nil })
		for name, u := range own {
			total := all.of(name)
			total.isRead, total.isWritten = total.isRead || u.isRead, total.isWritten || u.isWritten
			total.aliases, total.isDeclared = slices.Concat(total.aliases, u.aliases), total.isDeclared || u.isDeclared
			if u.global != nil {
				total.global = u.global
			}
		}
	}
	shared := variables{}
	for name, u := range all {
		if u.global != nil && u.isRead && all.mayWrite(name, map[string]bool{}) {
			shared[name] = *u.global
		}
	}
	return shared
}

// usages says what is done with each variable, be it global, local or a parameter.
type usages map[string]*usage

type usage struct {
	// isWritten is of a global itself, and of whatever any variable points to.
	isRead, isWritten bool
	// aliases holds the locals and parameters that may get to point to the same memory.
	aliases []string
	// isDeclared says that all its uses have been seen.
	isDeclared bool
	global     *variable
}

func (all usages) of(name string) *usage {
	if all[name] == nil {
		all[name] = &usage{}
	}
	return all[name]
}

func (all usages) mayWrite(name string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	u := all[name]
	return u == nil || !u.isDeclared || u.isWritten ||
		slices.ContainsFunc(u.aliases, func(alias string) bool { return all.mayWrite(alias, seen) })
}
