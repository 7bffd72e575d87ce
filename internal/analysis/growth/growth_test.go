package growth_test

import (
	"slices"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/growth"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

type calls = map[string]float64

// usual is a loop that calls a comparison 100 times.
func usual() (top, search, less record.Function) {
	top = record.Function{Name: "top", Nanos: 500, Instructions: 5000, Called: 1, Calls: calls{"search": 10}}
	search = record.Function{
		Name: "search", Position: "m.go:9", Nanos: 100, Instructions: 1000, Called: 10, Calls: calls{"less": 100},
		Lines:     []record.SourceLine{{Position: "m.go:10", Text: "x = a[i]", Nanos: 100, Instructions: 1000}},
		Decisions: []record.Decision{{Kind: record.BoundsCheck, Position: "m.go:10", Text: "x = a[i]", Times: 100}},
	}
	return top, search, record.Function{Name: "less", Nanos: 400, Instructions: 4000, Called: 100}
}

func between(edit func(top, search, less *record.Function)) *growth.Growth {
	survey := func(functions ...record.Function) *record.Survey {
		return &record.Survey{Functions: functions, Samples: 500}
	}
	top, search, less := usual()
	edit(&top, &search, &less)
	return growth.Between(survey(usual()), survey(top, search, less))
}

func TestTheFunctionThatChangedIsNamedFirst(t *testing.T) {
	for want, edit := range map[string]func(top, search, less *record.Function){
		"less": func(_, _, less *record.Function) { less.Instructions += 400 },
		"search": func(_, search, less *record.Function) {
			search.Calls, less.Called, less.Instructions, less.Nanos = calls{"less": 500}, 500, 20000, 2000
		},
		"top": func(top, _, _ *record.Function) {
			top.Nanos, top.Lines = 540, []record.SourceLine{{Position: "m.go:3", Nanos: 40, Within: "runtime.memmove"}}
		},
	} {
		if g := between(edit); len(g.Functions) != 1 || g.Functions[0].Name != want {
			t.Errorf("want only %s: got %+v", want, g.Functions)
		}
	}
}

func TestMoreCallsArePassedUpToWhereTheyBegin(t *testing.T) {
	for want, edit := range map[string]func(top, search, less *record.Function){
		"top": func(top, search, less *record.Function) {
			top.Calls, search.Called, search.Instructions, search.Calls = calls{"search": 20}, 20, 2000, calls{"less": 200}
			less.Called, less.Instructions, less.Nanos = 200, 8000, 800
		},
	} {
		if g := between(edit); len(g.Functions) != 1 || g.Functions[0].Name != want {
			t.Errorf("want only %s: got %+v", want, g.Functions)
		}
	}
}

func TestAProfilesNoiseNamesNothing(t *testing.T) {
	if g := between(func(top, _, less *record.Function) { top.Nanos, less.Nanos = 540, 360 }); len(g.Functions) > 0 ||
		g.Cause != "" {
		t.Errorf("got %+v", g)
	}
}

func TestALineThatOnlyMovedIsNotNew(t *testing.T) {
	f := between(func(_, search, _ *record.Function) {
		search.Instructions += 200
		search.Lines = []record.SourceLine{
			{Position: "m.go:11", Text: "x = a[i]", Nanos: 100, Instructions: 1000},
			{Position: "m.go:10", Text: "y = b[i]", Nanos: 20, Instructions: 200},
		}
		search.Decisions = []record.Decision{
			{Kind: record.BoundsCheck, Position: "m.go:11", Text: "x = a[i]", Times: 100},
			{Kind: record.BoundsCheck, Position: "m.go:10", Text: "y = b[i]", Times: 100},
		}
	}).Functions[0]
	if f.Line.Text != "y = b[i]" || len(f.Decisions) != 1 || f.Decisions[0].Position != "m.go:10" {
		t.Errorf("got %+v", f)
	}
}

func TestAFunctionThatOutgrewInliningIsNamedAndNotItsCaller(t *testing.T) {
	const old = "return v * v * scale"
	before := &record.Survey{Samples: 500, Functions: []record.Function{
		{Name: "top", Nanos: 10, Instructions: 56, Called: 1, Lines: []record.SourceLine{{Text: old, Nanos: 10}}},
	}}
	after := &record.Survey{Samples: 500, Functions: []record.Function{
		{Name: "top", Nanos: 3, Instructions: 21, Called: 1, Calls: calls{"square": 3}},
		{Name: "square", Position: "m.go:1", Nanos: 50, Instructions: 120, Called: 3, Lines: []record.SourceLine{
			{Position: "m.go:2", Text: "stats.mu.Lock()", Nanos: 40}, {Position: "m.go:4", Text: old, Nanos: 10},
		}},
	}}
	if f := growth.Between(before, after).Functions[0]; f.Name != "square" || f.Line.Position != "m.go:2" {
		t.Errorf("got %+v", f)
	}
}

func TestARenamedFunctionIsNoNewCall(t *testing.T) {
	named := func(name string) *record.Survey {
		return &record.Survey{Samples: 500, Functions: []record.Function{
			{Name: "top", Nanos: 10, Instructions: 50, Called: 1, Calls: calls{name: 1}},
			{Name: name, Nanos: 50, Instructions: 500, Called: 1, Lines: []record.SourceLine{{Text: "n = n<<4 | digit"}}},
		}}
	}
	if g := growth.Between(named("parse"), named("decode")); len(g.Functions) > 0 {
		t.Errorf("got %+v", g.Functions[0])
	}
}

// changing gives each function a digest, and another after the edit to those that are named.
func changing(edit func(top, search, less *record.Function) (more []record.Function), changed ...string) *growth.Growth {
	top, search, less := usual()
	before := &record.Survey{Functions: []record.Function{top, search, less}, Samples: 5000, Declared: []string{"slow"}}
	more := edit(&top, &search, &less)
	after := &record.Survey{Functions: append(more, top, search, less), Samples: 5000}
	for _, survey := range []*record.Survey{before, after} {
		for i, f := range survey.Functions {
			survey.Functions[i].Digests = map[string]string{}
			for _, name := range []string{f.Name, append(f.Lines, record.SourceLine{})[0].Inlined} {
				digest := name
				if survey == after && slices.Contains(changed, name) {
					digest += " anew"
				}
				survey.Functions[i].Digests["m."+name], survey.Declared = digest, append(survey.Declared, digest)
			}
			survey.Functions[i] = inPackage(survey.Functions[i])
		}
	}
	return growth.Between(before, after)
}

func inPackage(f record.Function) record.Function {
	qualified := calls{}
	for callee, count := range f.Calls {
		qualified["m."+callee] = count
	}
	f.Name, f.Calls, f.Lines = "m."+f.Name, qualified, slices.Clone(f.Lines)
	if len(f.Lines) > 0 && f.Lines[0].Inlined != "" {
		f.Lines[0].Inlined = "m." + f.Lines[0].Inlined
	}
	return f
}

func TestGrowthGoesToTheFunctionWhoseSourceChanged(t *testing.T) {
	replaced := func(_, search, _ *record.Function) []record.Function {
		search.Calls = calls{"less": 100, "slow": 10}
		return []record.Function{{Name: "slow", Nanos: 900, Instructions: 9000, Called: 10}}
	}
	givenMore := func(_, _, less *record.Function) []record.Function {
		less.Nanos, less.Instructions = 1300, 13000
		return nil
	}
	inlined := func(_, search, _ *record.Function) []record.Function {
		search.Nanos, search.Instructions = 1000, 10000
		search.Lines = []record.SourceLine{{Position: "m.go:30", Text: "return n / d", Inlined: "half", Nanos: 900}}
		return nil
	}
	for _, c := range []struct {
		want string
		got  *growth.Growth
	}{
		{"m.slow", changing(replaced, "slow", "search")},
		{"m.search", changing(replaced, "search")},
		{"m.top", changing(givenMore, "top")},
		{"m.less", changing(givenMore)},
		{"m.half", changing(inlined, "half")},
	} {
		if c.got.Functions[0].Name != c.want || c.got.Accounted < 0.95 {
			t.Errorf("want %s: got %+v, for %v", c.want, c.got.Functions[0], c.got.Accounted)
		}
	}
}

func TestAnEditedLineKeepsWhatItAllocatedBefore(t *testing.T) {
	site := func(function, position, code, reason string, objects float64) record.AllocationSite {
		quoted := record.Quoted{Function: function, Position: position, Code: code}
		return record.AllocationSite{Quoted: quoted, Reason: reason, Objects: objects, Bytes: 64 * objects}
	}
	const edited, lower, upper = "l = ToLower(ToUpper(l))", "made in ToLower", "made in ToUpper"
	top, _, _ := usual()
	before := &record.Survey{Functions: []record.Function{top}, Sites: []record.AllocationSite{site("m.F", "m.go:5", "l = ToLower(l)", lower, 1000)}}
	for name, c := range map[string]struct {
		later record.AllocationSite
		want  float64
	}{
		"in place":            {site("m.F", "m.go:5", edited, upper, 2000), 1000},
		"and moved":           {site("m.F", "m.go:8", edited, lower, 2000), 1000},
		"another line":        {site("m.F", "m.go:8", "u := ToUpper(l)", upper, 2000), 0},
		"in another function": {site("m.G", "m.go:5", edited, lower, 2000), 0},
	} {
		after := &record.Survey{Functions: before.Functions, Sites: []record.AllocationSite{c.later}}
		if got := growth.Between(before, after).Sites; len(got) != 1 || got[0].ObjectsBefore != c.want {
			t.Errorf("%s: got %+v, want %v objects before", name, got, c.want)
		}
	}
}

func TestOnlyASiteThatAllocatesMoreIsNamed(t *testing.T) {
	site := func(position, code string, objects float64) record.AllocationSite {
		return record.AllocationSite{Quoted: record.Quoted{Position: position, Code: code}, Objects: objects, Bytes: 16 * objects}
	}
	top, _, _ := usual()
	before := &record.Survey{Functions: []record.Function{top}, Sites: []record.AllocationSite{site("m.go:1", "a := new(A)", 50)}}
	after := &record.Survey{Functions: before.Functions, Sites: []record.AllocationSite{site("m.go:2", "a := new(A)", 50), site("m.go:1", "b := new(B)", 10)}}
	if got := growth.Between(before, after).Sites; len(got) != 1 || got[0].Code != "b := new(B)" || got[0].ObjectsBefore != 0 {
		t.Errorf("got %+v", got)
	}
}
