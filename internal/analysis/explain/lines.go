package explain

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// sourceLine is all that is known of one of the user's lines. Its amounts are an iteration's.
type sourceLine struct {
	causes.Frame
	// share is as in record.HotLine.
	share, cumulative, runs float64
	// inlined is the share of the user's other functions that were inlined into it, if it was not inlined itself.
	inlined float64
	// code is the instructions that it became, with those of others' functions that were inlined into it.
	code []*instruction
}

// sourceLines finds a line by its frame.
type sourceLines map[causes.Frame]*sourceLine

func (r *Report) readLines() sourceLines {
	lines := sourceLines{}
	for _, frame := range r.recorded.Frames {
		if frame.Own {
			lines[frame] = &sourceLine{Frame: frame}
		}
	}
	for _, in := range r.code {
		if blame := (causes.Stack{in.At}).Blame(); blame.Own && in.Executed > 0 {
			lines[blame.Frame].code = append(lines[blame.Frame].code, in)
		}
	}
	for _, l := range lines {
		l.runs = l.countRuns()
	}
	for _, c := range r.explanation.Sampled() {
		var seen []*sourceLine
		for _, frame := range c.Stack.Frames {
			if l := lines[frame]; frame.Own && !slices.Contains(seen, l) {
				l.cumulative += c.Share
				seen = append(seen, l)
			}
		}
		if len(seen) > 0 {
			seen[0].share += c.Share
			if frames := c.Stack.Blame().Frames; frames[len(frames)-1].Own && frames[len(frames)-1] != seen[0].Frame {
				lines[frames[len(frames)-1]].inlined += c.Share
			}
		}
	}
	return lines
}

// countRuns adds up the busiest instruction of each place that the line was inlined into.
func (l *sourceLine) countRuns() (runs float64) {
	// The compiler gives its own moves any line nearby, and a loop that was inlined runs more often than its call.
	isTelling := func(in *instruction) bool {
		// A function checks its stack again after it has been preempted.
		checksStack := strings.HasPrefix(l.Text, "func ") && (in.Control != instr.Straight || slices.Equal(in.Writes, []instr.Register{instr.Flags}))
		return in.At.Frames[0] == l.Frame && !checksStack && (in.Unit != "" || in.Control != instr.Straight || in.Stores > 0 && in.Address.Base != instr.StackPointer)
	}
	busiest := map[string]float64{}
	for _, in := range l.code {
		if isTelling(in) {
			callers := fmt.Sprint(in.entry, in.At.Frames[1:])
			busiest[callers] = max(busiest[callers], in.Executed)
		}
	}
	for _, callers := range slices.Sorted(maps.Keys(busiest)) {
		runs += busiest[callers]
	}
	if runs > 0 {
		return runs
	}
	// A line that only calls a function of another's which was inlined runs as often as that starts.
	if i := slices.IndexFunc(l.code, func(in *instruction) bool { return in.At.Frames[0] != l.Frame && in.Unit != "" }); i >= 0 {
		return l.code[i].Executed
	}
	return 0
}

// byFunction returns each function's lines, in order.
func (all sourceLines) byFunction() map[string][]*sourceLine {
	functions := map[string][]*sourceLine{}
	for _, l := range slices.SortedFunc(maps.Values(all), func(a, b *sourceLine) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Text, b.Text), cmp.Compare(a.Path, b.Path))
	}) {
		functions[l.Function] = append(functions[l.Function], l)
	}
	return functions
}

var rangeBody = regexp.MustCompile(`(?:-range\d+)+$`)

// withRangeBodies gives the body of a loop over an iterator, which the compiler makes a function of, back to the function around it.
func (all sourceLines) withRangeBodies() sourceLines {
	merged := sourceLines{}
	functions := all.byFunction()
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for _, l := range functions[name] {
			frame := l.Frame
			frame.Function = rangeBody.ReplaceAllString(name, "")
			m := cmp.Or(merged[frame], &sourceLine{Frame: frame})
			merged[frame] = m
			m.share += l.share
			m.inlined += l.inlined
			m.cumulative, m.runs = max(m.cumulative, l.cumulative, m.share), max(m.runs, l.runs)
		}
	}
	return merged
}

// listing returns the lines of the function with most of the time, and of the next ones that have much of it.
func (all sourceLines) listing() (listed []record.ListedLine) {
	const mostFunctions, muchOfTheFirst = 3, 0.4
	functions, shares := all.withRangeBodies().byFunction(), map[string]float64{}
	for name, lines := range functions {
		for _, l := range lines {
			if l.Text != "" {
				shares[name] += l.share + l.inlined
			}
		}
	}
	hottest := slices.SortedFunc(maps.Keys(shares), func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) })
	for _, name := range hottest[:min(len(hottest), mostFunctions)] {
		if shares[name] <= muchOfTheFirst*shares[hottest[0]] {
			break
		}
		for _, l := range aroundTheTime(functions[name]) {
			listed = append(listed, record.ListedLine{
				Function: shortName(name), File: l.File, Number: l.Line, Code: l.Text,
				Share: record.Tidy(l.share), Cumulative: record.Tidy(l.cumulative), Runs: record.Tidy(l.runs),
			})
		}
	}
	return listed
}

// aroundTheTime keeps of a long function its first line, and the hottest ones with their neighbours.
func aroundTheTime(lines []*sourceLine) []*sourceLine {
	const most, neighbours = 40, 2
	lines = slices.DeleteFunc(slices.Clone(lines), func(l *sourceLine) bool { return l.Text == "" })
	if len(lines) <= most {
		return lines
	}
	kept := map[*sourceLine]bool{lines[0]: true}
	for _, hot := range slices.SortedStableFunc(slices.Values(lines), func(a, b *sourceLine) int { return cmp.Compare(b.cumulative, a.cumulative) }) {
		if len(kept)+2*neighbours >= most || hot.cumulative == 0 {
			break
		}
		i := slices.Index(lines, hot)
		for _, l := range lines[max(0, i-neighbours):min(len(lines), i+neighbours+1)] {
			kept[l] = true
		}
	}
	return slices.DeleteFunc(lines, func(l *sourceLine) bool { return !kept[l] })
}

// noteDependency names a module's package that has much of the time, and is not the user's.
func (r *Report) noteDependency() {
	const much = 0.3
	shares := map[string]float64{}
	for _, c := range r.explanation.Sampled() {
		importPath := evidence.PackageOf(c.Stack.Blame().Within)
		if host, _, _ := strings.Cut(importPath, "/"); strings.Contains(host, ".") {
			shares[importPath] += c.Share
		}
	}
	if greatest := greatestFirst(shares); len(greatest) > 0 && shares[greatest[0]] >= much {
		r.note(InDependency{ImportPath: greatest[0], Share: shares[greatest[0]]})
	}
}
