package growth

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// plumbing matches the functions whose calls the user did not write.
var plumbing = regexp.MustCompile(`\.(?:defer|go)wrap\d+$|^testing\.|^runtime\.morestack`)

// describe finds what changed inside a function. Sites tell better than the compiler what is allocated.
func (f *Function) describe(s scale, hasSites bool) {
	before, after := f.sides[Before], f.sides[After]
	f.Line = f.grownLine(s)
	const notably = 1.1
	most := 0.0
	for _, callee := range slices.Sorted(maps.Keys(after.Calls)) {
		isMore := after.Calls[callee] > notably*f.busier()*before.Calls[callee] && !plumbing.MatchString(callee)
		if more := f.moreCallsOf(callee); more > most && isMore {
			most, f.Callee, f.CalleeCalls = more, callee, [2]float64{before.Calls[callee], after.Calls[callee]}
		}
	}
	for _, d := range after.Decisions {
		isListed := slices.ContainsFunc(f.Decisions, func(other record.Decision) bool {
			return d.Kind == record.NotInlined && other.Subject == d.Subject
		})
		if f.isNew(d) && !isListed && (d.Kind != record.Escape || !hasSites) {
			f.Decisions = append(f.Decisions, d)
		}
	}
}

// busier returns how many times as often it is called, and at least 1.
func (f *Function) busier() float64 {
	if f.Called[Before] == 0 {
		return 1
	}
	return max(1, f.Called[After]/f.Called[Before])
}

// key tells a line on both sides. Without the source, only one that has not moved is found.
func key(text, position string) string { return cmp.Or(folded(text), position) }

// folded leaves out alignment, which gofmt changes when a line nearby does.
func folded(text string) string { return strings.Join(strings.Fields(text), " ") }

func (f *Function) grownLine(s scale) record.SourceLine {
	type amounts struct{ nanos, instructions [2]float64 }
	byKey := map[string]*amounts{}
	for side, own := range f.sides {
		for _, l := range own.Lines {
			k := key(l.Text, l.Position)
			byKey[k] = cmp.Or(byKey[k], &amounts{})
			byKey[k].nanos[side] += l.Nanos
			byKey[k].instructions[side] += l.Instructions + record.InstructionsInACall*l.Calls
		}
	}
	grown, most := record.SourceLine{Position: f.sides[After].Position}, 0.0
	for _, l := range f.sides[After].Lines {
		if f.isChanged() && !slices.Contains(f.changed, cmp.Or(l.Inlined, f.Name)) {
			continue
		}
		a := byKey[key(l.Text, l.Position)]
		if growth := s.grown(a.nanos, a.instructions[After]-a.instructions[Before]); growth > most {
			grown, most = l, growth
		}
	}
	return grown
}

func (f *Function) isNew(d record.Decision) bool {
	before := f.sides[Before]
	switch d.Kind {
	case record.NotInlined:
		return before.Calls[d.Subject] == 0 && before.Name != "" && !plumbing.MatchString(d.Subject)
	case record.LargeCopy:
		return !slices.ContainsFunc(before.Decisions, func(other record.Decision) bool { return other.Kind == d.Kind })
	case record.BoundsCheck:
		// A line that was only reworded has the checks that it had.
		const notably = 1.05
		onLine := func(other record.Decision) bool { return key(other.Text, other.Position) == key(d.Text, d.Position) }
		anywhere := func(record.Decision) bool { return true }
		return f.checks(Before, onLine) == 0 && f.checks(After, anywhere) > notably*f.busier()*f.checks(Before, anywhere)
	}
	return !slices.ContainsFunc(before.Decisions, func(other record.Decision) bool {
		// The same expression on another line is new only if there are new calls for it.
		return other.Kind == d.Kind && other.Subject == d.Subject && (folded(other.Text) == folded(d.Text) || f.Callee == "")
	})
}

func (f *Function) checks(side int, wanted func(record.Decision) bool) (times float64) {
	for _, d := range f.sides[side].Decisions {
		if d.Kind == record.BoundsCheck && wanted(d) {
			times += d.Times
		}
	}
	return times
}
