package source_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/workload/source"
)

const text = `package m

func (t *T[K]) F(n int) {
	sum := 0 // kept
	// a comment
	if n < 0 {
		secret()
	} else if hidden() {
	}
	for range n {
		switch sum {
		case 1:
			other()
		case 2:
			sum += f(1,
				2)
			later()
		}
	}
	go func() {
		inside()
	}()
}

func G() {
	goto end
	skipped()
end:
	done()
}

var v = func() int { return 1 }
`

func TestOnlyLinesThatMustHaveRunComeWithOne(t *testing.T) {
	file := source.Parse("m.go", []byte(text))
	for line, want := range map[int][]int{
		15: {3, 4, 6, 9, 10, 11, 14, 15, 16, 18, 19, 23},
		8:  {3, 4, 6, 8, 9, 23},
		21: {20, 21, 22},
		29: {25, 28, 29, 30},
		2:  nil,
	} {
		if diff := cmp.Diff(want, file.RanWith(line, "m.F")); diff != "" {
			t.Errorf("line %d: %s", line, diff)
		}
	}
	if got := file.RanWith(20, "m.F.func1"); len(got) != 2 {
		t.Errorf("a closure's first line has %v", got)
	}
}

func TestADigestChangesOnlyWithTheCode(t *testing.T) {
	digest := func(name, old, replacement string) string {
		return source.Parse(name, []byte(strings.ReplaceAll(text, old, replacement))).Digest(10)
	}
	first := digest("m.go", "", "")
	for what, same := range map[string]string{
		"a comment": digest("m.go", "kept", "changed"), "line ends": digest("m.go", "\n", "\r\n"),
		"layout": digest("m.go", "1,\n\t\t\t\t2)", "1, 2)"), "another function": digest("m.go", "done", "ended"),
		"a byte-order mark": digest("m.go", "package", "\uFEFFpackage"),
	} {
		if same != first || first == "" {
			t.Errorf("%s changes it", what)
		}
	}
	if digest("m.go", "case 1", "case 3") == first || digest("m_test.go", "", "") == first {
		t.Error("another constant, or a move to the tests, leaves it as it is")
	}
	if got := source.Parse("m.go", []byte(text)).Digests(); len(got) != 3 {
		t.Errorf("got %v", got)
	}
}

func TestAFunctionIsToldByTheNameThatAStackHas(t *testing.T) {
	f := source.Parse("m.go", []byte(text)).Functions()[0]
	for symbol, want := range map[string][2]bool{
		"a.b/m.(*T[...]).F": {true, true}, "a.b/m.(*T[...]).F.func1": {false, true}, "a.b/m.(*T[...]).F-range1": {false, true},
		"a.b/m.G.(*T[...]).F.func2": {false, true}, "a.b/m.F": {}, "a.b/m.U.F": {}, "main": {},
	} {
		if got := [2]bool{f.Is(symbol), f.Holds(symbol)}; got != want {
			t.Errorf("%s: got %v", symbol, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(text, 15)
	f.Fuzz(func(t *testing.T, text string, line int) {
		file := source.Parse("m.go", []byte(text))
		for _, other := range file.RanWith(line, "m.F.func1") {
			if file.Digest(other) == "" {
				t.Errorf("line %d is in no declaration", other)
			}
		}
	})
}
