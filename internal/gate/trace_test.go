//go:build linux && amd64

package gate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// Each benchmark calls never, so that its code alone cannot clear it.
const tracedPrelude = `package m
import ("os"; "os/exec"; "sync"; "testing")
var _, _, _ = os.Exit, exec.Command, sync.NewCond
var off bool
var sink int
func init() { off = os.Getenv("OFF") != "" }
//go:noinline
func never() { if off { changed() } }
//go:noinline
func changed() int { return «1|2» }
`

// In a tracedChange, «old|new» is what the head edits, and "A: body" is short for a benchmark.
type tracedChange struct{ source, timed string }

func tracedChanges() map[string]tracedChange {
	return map[string]tracedChange{
		"call":    {"A: sink = changed()\nB: sink = 1\nC: sink = changed()", "A C"},
		"late":    {"A: for i := range b.N { if i == 900 { sink = changed() } }\nB: sink = 1", "A"},
		"child":   {"A: b.Run(\"x\", func(b *testing.B) { fixed(b) }); b.Run(\"y\", func(b *testing.B) { fixed(b); sink = changed() })\nB: sink = 1", "A"},
		"thread":  {"A: done := make(chan int); go func() { done <- changed() }(); <-done\nB: sink = 1", "A"},
		"startup": {"var _ = changed()\nA: sink = 1", "A"},
		"data": {"var table = []*[1]int{{«1|2»}}\n//go:noinline\nfunc read() int { return table[0][0] }\n" +
			"A: sink = read()\nB: if off { sink = read() }", "A"},
		"generic": {"//go:noinline\nfunc of[T ~int](v T) T { return v * «3|5» }\nA: sink = of(b.N)\nB: if off { sink = of(1) }", "A"},
		"state": {"var size int\n//go:noinline\nfunc get() int { return size }\n" +
			"A: size = changed()\nB: sink = get()\nC: sink = 1", "A B"},
		"late-state":  {"var size int\n//go:noinline\nfunc set() { size++ }\nA: if changed() > 5 { set() }\nB: sink = size", "A B"},
		"once":        {"var table = sync.OnceValue(changed)\n//go:noinline\nfunc get() int { return table() }\nA: sink = get()\nB: sink = get()", "A B"},
		"skip":        {"A: b.Run(\"x\", func(b *testing.B) { b.Skip() })\nB: sink = 1", "A"},
		"lost-state":  {"var size int\n//go:noinline\nfunc fill() { «size = 9|» }\nA: fill()\nB: sink = size", "A B"},
		"lost-init":   {"«func init() { os.Setenv(\"A\", \"b\") }|»\nA: sink = 1", "A"},
		"lost-method": {"type t int\n«func (t) Fast() {}|»\n//go:noinline\nfunc made() any { return t(1) }\nA: _, _ = made().(interface{ Fast() }); b.Name()\nB: sink = 1", "A"},
		"file":        {"A: text, _ := os.ReadFile(\"../rows.txt\"); sink = len(text)\nB: os.ReadFile(\"../go.mod\")\nC: os.Stat(\"../rows.txt\")", "A C"},
		"program":     {"A: exec.Command(os.Args[0], \"-test.list=none\").Run()\nB: sink = 1", "A"},
		"failure":     {"A: sink = 1\nB: os.Exit(3)\nC: sink = 1", "B C"},
	}
}

func planAfterOneRound(t *testing.T, options Options) (plan []record.Planned) {
	options.TestFlags = append(options.TestFlags, "-count=1")
	err := open(t.Context(), options, func(ctx context.Context, _ *process.Scratch, session *gitbench.Session) error {
		err := session.Link(ctx)
		if err == nil {
			err = session.Measure(ctx, gitbench.Judges{})
		}
		plan = session.Plan()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestOnlyWhatMeetsAChangeIsTimed(t *testing.T) {
	t.Parallel()
	expectTimed(t, tracedChanges())
}

// It has its own repository, since a file that one package opens counts for any other that is traced meanwhile.
func TestAFileThatTheStartUpReadsHasAllTimed(t *testing.T) {
	t.Parallel()
	expectTimed(t, map[string]tracedChange{"startup": {"var _, _ = os.ReadFile(\"../rows.txt\")\nA: sink = 1", "A"}})
}

func expectTimed(t *testing.T, changes map[string]tracedChange) {
	edited, shorthand := regexp.MustCompile(`«(.*?)\|(.*?)»`), regexp.MustCompile(`(?m)^(\w): (.*)$`)
	const fixed = "\nfunc fixed(b *testing.B) { for _, unit := range []string{\"ns/op\", \"B/op\", \"allocs/op\"} { b.ReportMetric(5, unit) } }\n"
	var sides [2]map[string]string
	for which := range sides {
		sides[which] = map[string]string{"rows.txt": fmt.Sprint(which)}
		for name, c := range changes {
			source := edited.ReplaceAllString(tracedPrelude+c.source, fmt.Sprint("${", which+1, "}"))
			sides[which][name+"/m_test.go"] = shorthand.ReplaceAllString(source, "func Benchmark$1(b *testing.B) { never(); fixed(b); $2 }") + fixed
		}
	}
	options := optionsFor(newRepository(t, sides[0], sides[1]))
	options.Packages, options.TestFlags = []string{"./..."}, []string{"-benchtime=1000x"}
	plan := planAfterOneRound(t, options)
	timed := map[string][]string{}
	for _, function := range plan {
		if name := strings.TrimPrefix(function.Package, "m/"); function.Runs() {
			timed[name] = append(timed[name], function.Name)
		} else if !function.IsTraced {
			t.Errorf("%s was cleared by its code alone", function.Title())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if got, want := strings.Join(timed[name], " "), changes[name].timed; got != want {
			t.Errorf("%s: timed %q, want %q", name, got, want)
		}
	}
}

func TestAChangeThatOnlyALongRunMeetsIsTimed(t *testing.T) {
	t.Parallel()
	// Each has two benchmarks, so that both sides get one to trace.
	const source = `package m
import ("os"; "testing"; "time")
var _, sink = os.Exit, 0
%s
func seldom(b *testing.B, do func()) {
	for i := range b.N {
		if time.Sleep(time.Millisecond); i == 25 { do() }
	}
}
func BenchmarkA(b *testing.B) { seldom(b, func() { %[2]s }) }
func BenchmarkB(b *testing.B) { seldom(b, func() { %[2]s }) }`
	const fast = "type t int\nfunc (t) Old() {}\n%s\n//go:noinline\nfunc made() any { return t(1) }"
	const asserts, opens = "if _, is := made().(interface{ Fast() }); is { sink++ }", `os.ReadFile("rows")`
	dir := newRepository(t, map[string]string{
		"code/m_test.go":   fmt.Sprintf(source, "//go:noinline\nfunc compact() { sink = 1 }", "compact()"),
		"method/m_test.go": fmt.Sprintf(source, fmt.Sprintf(fast, "func (t) Fast() {}"), asserts),
	}, map[string]string{
		"code/m_test.go":   fmt.Sprintf(source, "//go:noinline\nfunc compact() { sink = 2 }", "compact()"),
		"method/m_test.go": fmt.Sprintf(source, fmt.Sprintf(fast, ""), asserts),
	})
	lessFile := newRepository(t, map[string]string{"m_test.go": fmt.Sprintf(source, "", opens), "rows": "1"}, nil)
	git(t, lessFile, "rm", "-q", "rows")
	for _, dir := range []string{dir, lessFile} {
		options := optionsFor(dir)
		options.Packages, options.TestFlags = []string{"./..."}, []string{"-benchtime=200ms"}
		if plan := planAfterOneRound(t, options); slices.ContainsFunc(plan, func(p record.Planned) bool { return !p.Runs() }) {
			t.Errorf("got %+v", plan)
		}
	}
}
