package survey

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/compiler"
)

// The most of each that a survey keeps for a comparison.
const mostFunctions, mostLines, mostCalls = 100, 20, 20

// ownFunction is one of the user's, while its amounts are added up.
type ownFunction struct {
	record.Function
	code       []*instruction
	lines      map[causes.Frame]*record.SourceLine
	allocators []causes.Blame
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
			Function: record.Function{Name: shortName(function), Calls: map[string]float64{}},
			lines:    map[causes.Frame]*record.SourceLine{},
		}
	}
	return all[function]
}

func shortName(function string) string { return fmt.Sprintf("%.200s", causes.ShortName(function)) }

// findFunctions keeps the small ones too, since a comparison wants to know what a function had before it grew.
func (e *evidence) findFunctions(remarks *compiler.Remarks) {
	all := ownFunctions{}
	e.addInstructions(all)
	nanos := e.nanos()
	if e.explanation != nil {
		nanos, e.Samples = e.explanation.Nanos(), e.explanation.Samples()
		e.addTimes(all)
	}
	weight := func(ownNanos, instructions float64) float64 {
		return max(ownNanos/nanos, instructions/max(1, e.total.Executed))
	}
	ranked := slices.SortedFunc(maps.Values(all), func(a, b *ownFunction) int {
		return cmp.Or(cmp.Compare(weight(b.Nanos, b.Instructions), weight(a.Nanos, a.Instructions)),
			strings.Compare(a.Name, b.Name))
	})
	sources := sourceFiles{}
	for _, f := range ranked[:min(len(ranked), mostFunctions)] {
		f.finishLines(sources, weight)
		f.Decisions = append(escapesAt(remarks, f.allocators...), e.decisionsIn(f.code, remarks)...)
		for i, d := range f.Decisions {
			for frame := range f.lines {
				if frame.Position() == d.Position {
					f.Decisions[i].Text = sources.text(frame)
				}
			}
		}
		busiest := slices.SortedFunc(maps.Keys(f.Calls), func(a, b string) int {
			return cmp.Or(cmp.Compare(f.Calls[b], f.Calls[a]), strings.Compare(a, b))
		})
		for i, callee := range busiest {
			if f.Calls[callee] = record.Tidy(f.Calls[callee]); i >= mostCalls || f.Calls[callee] == 0 {
				delete(f.Calls, callee)
			}
		}
		if f.Position = e.declaration(f.code); f.Position == "" && len(f.Lines) > 0 {
			f.Position = f.Lines[0].Position
		}
		f.Nanos, f.Instructions, f.Called = record.Tidy(f.Nanos), record.Tidy(f.Instructions), record.Tidy(f.Called)
		e.Functions = append(e.Functions, f.Function)
	}
}

func (e *evidence) addInstructions(all ownFunctions) {
	entered := map[string]float64{}
	for _, in := range e.code {
		blame := causes.Stack{in.At}.Blame()
		var f *ownFunction
		if blame.Own && in.Executed > 0 {
			f = all.named(in.Function())
			f.code, f.Instructions = append(f.code, in), f.Instructions+in.Executed
			f.line(blame.Frame).Instructions += in.Executed
		}
		for _, edge := range in.Taken {
			if edge.To == pipeline.Nowhere || in.Control != instr.Call && e.code[edge.To].Function() == in.Function() {
				continue
			}
			callee := e.code[edge.To]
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

func (e *evidence) addTimes(all ownFunctions) {
	nanos := e.explanation.Nanos()
	for function, owner := range e.explanation.Owners() {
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

func (f *ownFunction) finishLines(sources sourceFiles, weight func(nanos, instructions float64) float64) {
	const least = 0.0005
	weightOf := func(frame causes.Frame) float64 {
		l := f.lines[frame]
		return weight(l.Nanos, l.Instructions+record.InstructionsInACall*l.Calls)
	}
	frames := slices.SortedFunc(maps.Keys(f.lines), func(a, b causes.Frame) int {
		return cmp.Or(cmp.Compare(weightOf(b), weightOf(a)), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	for _, frame := range frames[:min(len(frames), mostLines)] {
		if l := *f.lines[frame]; weightOf(frame) >= least && l.Position != "" {
			l.Text, l.Nanos = sources.text(frame), record.Tidy(l.Nanos)
			if name := shortName(frame.Function); name != f.Name {
				l.Inlined = name
			}
			l.Instructions, l.Calls = record.Tidy(l.Instructions), record.Tidy(l.Calls)
			f.Lines = append(f.Lines, l)
		}
	}
}

// declaration returns the position of the function that some instructions are in, or "".
func (p *program) declaration(code []*instruction) string {
	if len(code) == 0 {
		return ""
	}
	entry := code[0].site
	if _, entry.Address = p.Function(entry); entry.Address == 0 {
		return ""
	}
	frames := p.Frames(entry)
	return frames[len(frames)-1].Position()
}

// sourceFiles holds their lines, by path.
type sourceFiles map[string][]string

// text returns "" for a file that is not at hand.
func (s sourceFiles) text(frame causes.Frame) string {
	if _, read := s[frame.File]; !read {
		s[frame.File] = nil
		if info, err := os.Stat(frame.File); err == nil && info.Mode().IsRegular() {
			source, _ := os.ReadFile(frame.File)
			s[frame.File] = strings.Split(string(source), "\n")
		}
	}
	if frame.Line < 1 || frame.Line > len(s[frame.File]) {
		return ""
	}
	return fmt.Sprintf("%.80s", strings.Join(strings.Fields(s[frame.File][frame.Line-1]), " "))
}
