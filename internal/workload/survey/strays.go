package survey

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// movesMemory matches the routines that pick their code by the processor, and go over the same bytes with any.
var movesMemory = regexp.MustCompile(
	`^(?:runtime\.|_*)(?:mem(?:move|cpy|clr|set|cmp|r?chr)|str(?:n?(?:len|cmp|cpy)|r?chr))`)

// routineOf gives all the forms of such a routine one name, and any other function "".
func routineOf(function string) string {
	return strings.Replace(strings.TrimLeft(movesMemory.FindString(function), "_"), "memcpy", "memmove", 1)
}

// placeStrays deals with the samples in code that never ran under valgrind, which show another code path.
func (e *evidence) placeStrays(samples []causes.Sample) {
	const otherPathShare = 0.1
	busiest := map[string]*instruction{}
	for _, in := range e.code {
		routine := routineOf(in.Function())
		if rival := cmp.Or(busiest[routine], in); routine != "" && in.loaded+in.stored >= rival.loaded+rival.stored {
			busiest[routine] = in
		}
	}
	strays := map[string]float64{}
	var all, stray, inPlainGo float64
	for _, s := range samples {
		leaf := s.Stack[0]
		all += s.Count
		switch standIn := busiest[routineOf(leaf.Function())]; {
		case leaf.Instruction != pipeline.Nowhere, s.Cause != "", s.Stack.HasMeasuredCause():
		case standIn != nil:
			s.Stack[0] = standIn.At
		case e.ranAnywhere[symbols.Site{Object: leaf.Object, Address: leaf.Address}] == nil,
			leaf.Function() == "runtime.cgocall":
			strays[leaf.Function()] += s.Count
			if stray += s.Count; strings.HasSuffix(leaf.Frames[0].File, ".go") && leaf.Function() != "runtime.cgocall" {
				inPlainGo += s.Count
			}
		}
	}
	if stray > otherPathShare*all && !e.OtherPath {
		most := slices.MaxFunc(slices.Sorted(maps.Keys(strays)),
			func(a, b string) int { return cmp.Compare(strays[a], strays[b]) })
		why := "valgrind hides AVX-512, SHA-NI and other recent extensions, so the counts are those of the fallback."
		if e.OtherPath, e.missedWork = true, inPlainGo > stray/2; e.missedWork {
			why = "That is probably work that is seldom done, or done by the clock, and the counted run is short. " +
				"Have each iteration do a whole round of the work."
		}
		e.notef("The counted run took another code path than the timed one: %.0f%% of the time on a core was in code "+
			"that did not run under valgrind, mostly in %s. %s", 100*stray/all, causes.ShortName(most), why)
	}
}
