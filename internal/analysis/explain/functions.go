package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// The most of each that a survey keeps for a comparison.
const mostFunctions, mostLines, mostCalls = 100, 20, 20

// ownFunction is one of the user's, while its amounts are added up.
type ownFunction struct {
	record.Function
	fullName   string
	code       []*instruction
	lines      map[causes.Frame]*record.SourceLine
	allocators []causes.Blame
	callers    map[string]float64 // each one's share of the time
}

func (f *ownFunction) line(frame causes.Frame) *record.SourceLine {
	if f.lines[frame] == nil {
		f.lines[frame] = &record.SourceLine{Position: frame.Position()}
	}
	return f.lines[frame]
}

type ownFunctions map[string]*ownFunction

func (all ownFunctions) named(function string) *ownFunction {
	if all[function] == nil {
		all[function] = &ownFunction{
			Function: record.Function{Name: shortName(function), Calls: map[string]float64{}, Digests: map[string]string{}},
			fullName: function,
			callers:  map[string]float64{},
			lines:    map[causes.Frame]*record.SourceLine{},
		}
	}
	return all[function]
}

func shortName(function string) string { return fmt.Sprintf("%.200s", evidence.ShortName(function)) }

// findFunctions keeps the small ones too, since a comparison wants to know what a function had before it grew.
func (r *Report) findFunctions() {
	all := ownFunctions{}
	r.addInstructions(all)
	nanos := r.nanos()
	if r.explanation != nil {
		nanos, r.Samples = r.explanation.Nanos(), r.explanation.Samples()
		r.addTimes(all)
		r.addCallers(all)
	}
	r.addDigests(all)
	weight := func(ownNanos, instructions float64) float64 {
		return max(ownNanos/nanos, instructions/max(1, r.Total.Executed))
	}
	ranked := slices.SortedFunc(maps.Values(all), func(a, b *ownFunction) int {
		return cmp.Or(cmp.Compare(weight(b.Nanos, b.Instructions), weight(a.Nanos, a.Instructions)),
			strings.Compare(a.fullName, b.fullName))
	})
	for _, f := range ranked[:min(len(ranked), mostFunctions)] {
		f.finishLines(weight)
		f.Decisions = append(r.escapesAt(f.allocators...), r.decisionsIn(f.code)...)
		for i, d := range f.Decisions {
			for frame := range f.lines {
				if frame.Position() == d.Position {
					f.Decisions[i].Text = max(f.Decisions[i].Text, textOf(frame))
				}
			}
		}
		f.Callers = greatestFirst(f.callers)[:min(len(f.callers), mostCalls)]
		for i, callee := range greatestFirst(f.Calls) {
			if f.Calls[callee] = record.Tidy(f.Calls[callee]); i >= mostCalls || f.Calls[callee] == 0 {
				delete(f.Calls, callee)
			}
		}
		if f.Position = r.declaration(f.code); f.Position == "" && len(f.Lines) > 0 {
			f.Position = f.Lines[0].Position
		}
		f.Nanos, f.Instructions, f.Called = record.Tidy(f.Nanos), record.Tidy(f.Instructions), record.Tidy(f.Called)
		r.Functions = append(r.Functions, f.Function)
	}
}

func greatestFirst(amounts map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b string) int { return cmp.Or(cmp.Compare(amounts[b], amounts[a]), strings.Compare(a, b)) })
}

// addCallers also adds the functions that only call others.
func (r *Report) addCallers(all ownFunctions) {
	for _, c := range r.explanation.Sampled() {
		var callee *ownFunction
		for _, at := range c.Stack {
			if !(causes.Stack{at}).Blame().Own {
				continue
			}
			caller := all.named(at.Function())
			if callee != nil && callee != caller {
				callee.callers[caller.Name] += c.Share
			}
			callee = caller
		}
	}
}

func (r *Report) addDigests(all ownFunctions) {
	const most = 40 // in a function
	r.Declared = r.recorded.Declared
	for _, place := range r.recorded.Places {
		frames := r.framesOf(&place)
		f := all[frames[len(frames)-1].Function]
		for _, frame := range slices.Backward(frames) {
			if digest := r.recorded.Digests[frame.Function]; f != nil && digest != "" && len(f.Digests) < most {
				f.Digests[shortName(frame.Function)] = fmt.Sprintf("%.16s", digest)
			}
		}
	}
}

func (r *Report) addInstructions(all ownFunctions) {
	entered := map[string]float64{}
	for _, in := range r.code {
		blame := causes.Stack{in.At}.Blame()
		var f *ownFunction
		if blame.Own && in.Executed > 0 {
			f = all.named(in.Function())
			f.code, f.Instructions = append(f.code, in), f.Instructions+in.Executed
			f.line(blame.Frame).Instructions += in.Executed
		}
		for _, edge := range in.Taken {
			if edge.To == pipeline.Nowhere || in.Control != instr.Call && r.code[edge.To].Function() == in.Function() {
				continue
			}
			callee := r.code[edge.To]
			if entered[callee.Function()] += edge.Count; f == nil {
				continue
			}
			f.Calls[shortName(callee.Function())] += edge.Count
			f.line(blame.Frame).Calls += edge.Count
			if strings.HasPrefix(callee.Function(), "runtime.") {
				f.allocators = append(f.allocators, blame)
			}
		}
	}
	for function, f := range all {
		f.Called = entered[function]
	}
}

func (r *Report) addTimes(all ownFunctions) {
	nanos := r.explanation.Nanos()
	for function, owner := range r.explanation.Owners() {
		f := all.named(function)
		f.Nanos, f.Causes = owner.Share*nanos, owner.Causes
		for _, l := range owner.Lines {
			line := f.line(l.Frame)
			line.Nanos, line.Within = l.Share*nanos, shortName(l.Within)
			if strings.HasPrefix(l.Within, "runtime.") {
				f.allocators = append(f.allocators, l.Blame)
			}
		}
	}
}

func (f *ownFunction) finishLines(weight func(nanos, instructions float64) float64) {
	const least = 0.0005
	weightOf := func(frame causes.Frame) float64 {
		l := f.lines[frame]
		return weight(l.Nanos, l.Instructions+record.InstructionsInACall*l.Calls)
	}
	frames := slices.SortedFunc(maps.Keys(f.lines), func(a, b causes.Frame) int {
		return cmp.Or(cmp.Compare(weightOf(b), weightOf(a)), strings.Compare(a.File, b.File), a.Line-b.Line,
			strings.Compare(a.Function, b.Function))
	})
	for _, frame := range frames[:min(len(frames), mostLines)] {
		if l := *f.lines[frame]; weightOf(frame) >= least && l.Position != "" {
			l.Text, l.Nanos = textOf(frame), record.Tidy(l.Nanos)
			if name := shortName(frame.Function); name != f.Name {
				l.Inlined = name
			}
			l.Instructions, l.Calls = record.Tidy(l.Instructions), record.Tidy(l.Calls)
			f.Lines = append(f.Lines, l)
		}
	}
}

// textOf is short, and has no indentation, since it only serves to find and quote a line in a comparison.
func textOf(frame causes.Frame) string {
	const longest = 120
	text := []rune(strings.TrimSpace(frame.Text))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}
