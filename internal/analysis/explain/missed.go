package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// movesMemory matches the routines that pick their code by the processor, and go over the same bytes with any.
var movesMemory = regexp.MustCompile(
	`^(?:runtime\.|_*)(?:mem(?:move|cpy|clr|set|cmp|r?chr)|str(?:n?(?:len|cmp|cpy)|r?chr))`)

// routineOf gives all the forms of such a routine one name, and any other function "".
func routineOf(function string) string {
	return strings.Replace(strings.TrimLeft(movesMemory.FindString(function), "_"), "memcpy", "memmove", 1)
}

// findMissedWork looks for samples in code that the counts do not stand for. It moves those in a routine
// that moves memory to the form that was counted.
func (r *Report) findMissedWork(samples []causes.Sample) {
	busiest := map[string]*instruction{}
	var routine string
	for i, in := range r.code {
		if i == 0 || !in.isBeside(r.code[i-1]) {
			routine = routineOf(in.Function())
		}
		if rival := cmp.Or(busiest[routine], in); routine != "" && in.loaded+in.stored >= rival.loaded+rival.stored {
			busiest[routine] = in
		}
	}
	notMet, hidden := map[string]float64{}, map[string]bool{}
	var all, barelyMet float64
	for _, s := range samples {
		leaf := s.Stack[0]
		if all += s.Count; s.Cause != "" || r.classes.HasMeasuredCause(s.Stack) {
			continue
		}
		if standIn := busiest[routineOf(leaf.Function())]; standIn != nil && leaf.Instruction == pipeline.Nowhere {
			s.Stack[0] = standIn.At
		}
		if s.Stack[0].Instruction == pipeline.Nowhere || leaf.Function() == "runtime.cgocall" {
			notMet[leaf.Function()] += s.Count
			hidden[leaf.Function()] = hidden[leaf.Function()] || r.mayBeHidden(leaf)
		} else if slices.ContainsFunc(s.Stack[1:], r.isBarelyMet) {
			barelyMet += s.Count
		}
	}
	if !r.OtherPath {
		r.noteNotMet(notMet, hidden, all)
	}
	if barelyMet > r.tuned.Profile.Notable*all && !r.OtherPath {
		r.MissedWork, r.MissedSeldomWork = true, true
		r.note(BarelyMet{Share: barelyMet / all})
	}
}

// mayBeHidden tells code that a program may choose by the processor's extensions, and C's, which Go's profile cannot see into.
func (p *program) mayBeHidden(l *causes.Location) bool {
	place := p.places[l]
	return l.Frames[0].IsAssembly() || l.Function() == "runtime.cgocall" || place != nil && instr.IsHiddenByValgrind(p.arch, place.Code)
}

// isBarelyMet tells a call that is made in only some iterations, and was counted too seldom to say in how many.
func (r *Report) isBarelyMet(call *causes.Location) bool {
	if call.Instruction == pipeline.Nowhere {
		return false
	}
	in, iterations := r.code[call.Instruction], float64(r.Evidence.Counts.Iterations)
	if in.Control != instr.Call || in.counted >= min(r.limits.Often, iterations) {
		return false
	}
	// A call that leads to the benchmark's loop is made once for all iterations, from code that runs no more often.
	return slices.ContainsFunc(r.functionAround(call.Instruction), func(other *instruction) bool {
		return other.counted >= iterations/2 && (other.loop == in.loop || in.loop == 0 && other.site.address == other.entry)
	})
}

func (r *Report) noteNotMet(samples map[string]float64, hidden map[string]bool, all float64) {
	functions := slices.Sorted(maps.Keys(samples))
	var missed, inHidden float64
	for _, function := range functions {
		if missed += samples[function]; hidden[function] {
			inHidden += samples[function]
		}
	}
	if missed <= r.tuned.Profile.Notable*all {
		return
	}
	most := slices.MaxFunc(functions, func(a, b string) int { return cmp.Compare(samples[a], samples[b]) })
	r.OtherPath, r.MissedWork = true, inHidden < missed/2
	r.MissedSeldomWork = r.MissedWork
	r.note(NotMet{Share: missed / all, Function: evidence.ShortName(most), IsHidden: !r.MissedWork, OfCommand: r.Command != ""})
}
