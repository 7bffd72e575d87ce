package growth

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// markChanged finds in each function the source that the earlier commit did not have: its own, or one that was inlined.
func markChanged(all []*Function, before *record.Survey) {
	if len(before.Declared) == 0 {
		return
	}
	declared, packages := map[string]bool{}, map[string]bool{}
	for _, digest := range before.Declared {
		declared[digest] = true
	}
	for _, f := range before.Functions {
		for name := range f.Digests {
			packages[packageOf(name)] = true
		}
	}
	for _, f := range all {
		for _, name := range slices.Sorted(maps.Keys(f.sides[After].Digests)) {
			// Of a package that did not run before, nothing is known.
			if !declared[f.sides[After].Digests[name]] && packages[packageOf(name)] {
				f.changed = append(f.changed, name)
			}
		}
	}
}

func (f *Function) isChanged() bool { return len(f.changed) > 0 }

// packageOf takes a function's short name.
func packageOf(name string) string {
	pkg, _, _ := strings.Cut(name, ".")
	return pkg
}

// callersOf returns each function's, as the counts or the samples have them.
func callersOf(all []*Function, byName map[string]*Function) map[*Function][]*Function {
	callers := map[*Function][]*Function{}
	add := func(caller, callee *Function) {
		if caller != nil && callee != nil && !slices.Contains(callers[callee], caller) {
			callers[callee] = append(callers[callee], caller)
		}
	}
	for _, f := range all {
		for _, name := range f.sides[After].Callers {
			add(byName[name], f)
		}
	}
	for _, f := range all {
		for name := range f.sides[After].Calls {
			add(f, byName[name])
		}
	}
	return callers
}

// nearestChanged returns nil if nothing that leads to it has changed.
func nearestChanged(f *Function, callers map[*Function][]*Function) *Function {
	for met := []*Function{f}; ; {
		known := len(met)
		for _, callee := range met[:known] {
			for _, caller := range callers[callee] {
				if caller.isChanged() {
					return caller
				}
				if !slices.Contains(met, caller) {
					met = append(met, caller)
				}
			}
		}
		if len(met) == known {
			return nil
		}
	}
}

// passToChanged gives the growth of a function whose source is the same to the nearest caller whose source is not.
func passToChanged(all []*Function, callers map[*Function][]*Function) {
	for _, f := range all {
		if f.isChanged() {
			continue
		}
		if caller := nearestChanged(f, callers); caller != nil {
			caller.blame, f.blame = caller.blame.plus(f.blame, 1), blame{}
		}
	}
}

// nameChanged takes the name of a function that was inlined, if the change is there.
func (f *Function) nameChanged() {
	if !f.isChanged() {
		return
	}
	name := cmp.Or(f.Line.Inlined, f.Name)
	if !slices.Contains(f.changed, name) {
		name = f.changed[max(0, slices.Index(f.changed, f.Name))]
	}
	if name != f.Name {
		f.Name, f.InlinedIn = name, f.Name
	}
}
