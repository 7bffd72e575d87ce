package reach

import (
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// watch holds the functions of one side by whose entry a run shows what it meets. Whatever
// a run has of some data, it has from a function that refers to it, directly or through other data.
type watch map[string]*watched

type watched struct {
	// changed is the function itself or some data that it leads to, or "" if neither differs.
	changed   string
	variables variables
}

// Trace is the watched functions that a side was seen to enter.
type Trace struct {
	AtStartup []string
	// Entered has only the benchmark functions that ran to their end.
	Entered map[string][]string
}

func (w watch) of(s *symbol) *watched {
	if w[s.name] == nil {
		w[s.name] = &watched{variables: variables{}}
	}
	return w[s.name]
}

// findWatch needs both sides to have been explored.
func (v *view) findWatch(shared variables) watch {
	all, changes := v.whole, v.changesIn(v.whole)
	for _, theirs := range v.other.whole.typesWithOtherMethods(v.program) {
		changes = append(changes, v.find(theirs.name))
	}
	isEntered := func(s *symbol) bool { return s.name != "" && v.isFunction(s) }
	referrers := map[*symbol][]*symbol{}
	for _, s := range all.reached {
		for _, target := range slices.Concat(v.linksOf(s).targets, v.linksOf(s).converted) {
			referrers[target] = append(referrers[target], s)
		}
	}
	var visitUsers func(s *symbol, seen map[*symbol]bool, visit func(user *symbol))
	visitUsers = func(s *symbol, seen map[*symbol]bool, visit func(user *symbol)) {
		if seen[s] {
			return
		}
		if seen[s] = true; isEntered(s) {
			visit(s)
			return
		}
		for _, referrer := range referrers[s] {
			visitUsers(referrer, seen, visit)
		}
	}
	w, leadsToChange := watch{}, map[*symbol]bool{}
	for _, changed := range changes {
		visitUsers(changed, leadsToChange, func(user *symbol) { w.of(user).changed = readable(changed.name) })
	}
	for _, s := range all.reached {
		if variable, isShared := shared[s.name]; isShared {
			visitUsers(s, map[*symbol]bool{}, func(user *symbol) { w.of(user).variables[s.name] = variable })
		}
		if isEntered(s) && isDoor(s.name) {
			w.of(s)
		}
	}
	return w
}

// narrow returns a benchmark as a run has shown it to be. It reports false if the run may not show all of it.
func (w watch) narrow(b benchmark, atStartup, entered []string) (_ benchmark, isKnown bool) {
	seen := abilitiesOf(slices.Concat(atStartup, entered))
	seen.Names = b.Abilities.Names
	b.Reason, b.Abilities, b.variables, b.maker = record.Reach{}, seen, maps.Clone(b.likely), ""
	if changed := w.changeIn(entered); changed != "" {
		b.Reason = record.Reach{Kind: record.ReachesDirectly, What: changed}
	} else if changed := w.changeIn(atStartup); changed != "" {
		b.Reason = record.Reach{Kind: record.ReachesAtStartup, What: changed}
	}
	for _, name := range entered {
		maps.Copy(b.variables, w[name].variables)
	}
	// The program may be this binary, whose benchmarks then run unseen.
	return b, !seen.StartsPrograms
}

func (w watch) changeIn(entered []string) string {
	for _, name := range entered {
		if w[name].changed != "" {
			return w[name].changed
		}
	}
	return ""
}
