package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// testFile has a benchmark of a fixed time for each body.
func testFile(bodies map[string]string) string {
	source := "package m\n\nimport (\"fmt\"; \"os\"; \"os/exec\"; \"testing\")\n\n" +
		"var _, _, _ = fmt.Print, os.Exit, exec.Command\nvar kept []byte\n"
	for name, body := range bodies {
		source += fmt.Sprintf("func Benchmark%s(b *testing.B) { b.ReportMetric(1e5, \"ns/op\"); %s }\n", name, body)
	}
	return source
}

func summary(t *testing.T, options Options) string {
	t.Helper()
	result, err := Run(t.Context(), options)
	if err != nil {
		return err.Error()
	}
	result.RunGate(compare.GateOptions{})
	return strings.Join(wording.ComparisonSummary(result.Comparison), "\n")
}

func expectAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestEveryBenchmarkIsAccountedFor(t *testing.T) {
	t.Parallel()
	// What printing allocates varies with the state of fmt's pool.
	const prints = `fmt.Print("rows: ", os.Getpid(), "\nloading... "); fmt.Fprint(os.Stderr, "2026/01/01 ");
		b.ReportMetric(0, "B/op"); b.ReportMetric(0, "allocs/op")`
	const later = `ran := os.TempDir() + "/" + b.Name(); if _, err := os.Stat(ran); err == nil { %s }; defer os.WriteFile(ran, nil, 0o666);
		 for b.Loop() {}; b.ReportMetric(1e5, "ns/op")`
	dir := newRepository(t,
		map[string]string{"m_test.go": testFile(map[string]string{
			"Prints": prints, "Allocates": "", "Exits": "", "SkipsOnBase": `b.Skip("no data")`,
			"FailsLater": "", "SkipsLater": "",
		})},
		map[string]string{"m_test.go": testFile(map[string]string{
			"Prints": prints + "; kept = nil", "Allocates": "for range b.N { kept = make([]byte, 64) }",
			"Exits": "os.Exit(0)", "SkipsOnBase": "",
			"FailsLater": fmt.Sprintf(later, `b.Fatal("broken")`), "SkipsLater": fmt.Sprintf(later, "b.SkipNow()"),
		})})
	expectAll(t, summary(t, optionsFor(dir)), "cannot know", "in 6 comparisons. 4 benchmarks not judged.",
		"m.Allocates went from 0 to 1 allocs/op",
		"m.Exits (on working tree, it failed with panic: unexpected call to os.Exit(0)",
		"m.SkipsOnBase (on HEAD, it was skipped: no data)", "m.FailsLater (on working tree, it failed",
		"m.SkipsLater (on working tree, it ran at first")
}

// In each layout the library allocates after the change, which shows in two samples.
func TestTheBaseIsBuiltFromItsOwnFiles(t *testing.T) {
	const (
		library   = "package lib\n\nvar Kept []byte\n\nfunc Work() {}\n"
		allocates = "package lib\n\nvar Kept []byte\n\nfunc Work() { Kept = make([]byte, 64) }\n"
		user      = "package bench\n\nimport (\"testing\"; \"lib\")\n\n" +
			"func BenchmarkWork(b *testing.B) { for range b.N { lib.Work() }; b.ReportMetric(1e3, \"ns/op\") }\n"
		requires   = "module bench\n\ngo 1.26\n\nrequire lib v0.0.0\n"
		regression = "bench.Work went from 0 to 1 allocs/op"
	)
	nested := func(t *testing.T, benchModule string) string {
		return newRepository(t, map[string]string{
			"lib/go.mod": "module lib\n", "lib/lib.go": library, "bench/go.mod": benchModule, "bench/b_test.go": user,
		}, map[string]string{"lib/lib.go": allocates})
	}
	run := func(t *testing.T, dir, pattern, want string) {
		options := optionsFor(dir)
		options.Packages = []string{pattern}
		expectAll(t, summary(t, options), want)
	}
	t.Run("a nested module", func(t *testing.T) {
		run(t, nested(t, requires+"replace lib => ../lib\n"), "./...", regression)
	})
	t.Run("an untracked workspace with absolute paths", func(t *testing.T) {
		dir := nested(t, "module bench\n\ngo 1.26\n")
		testenv.WriteFiles(t, dir,
			map[string]string{"go.work": fmt.Sprintf("go 1.26\nuse %q\nuse ./bench\n", filepath.Join(dir, "lib"))})
		t.Setenv("GOWORK", filepath.Join(dir, "go.work"))
		run(t, dir, "bench", regression)
	})
	t.Run("a replacement outside the repository", func(t *testing.T) {
		outside := t.TempDir()
		testenv.WriteFiles(t, outside, map[string]string{"go.mod": "module lib\n", "lib.go": library})
		run(t, nested(t, requires+"replace lib => ../../"+filepath.Base(outside)+"\n"), "./bench", "The gate passes")
	})
	t.Run("a link into the working tree", func(t *testing.T) {
		dir := nested(t, requires+"replace lib => ../link\n")
		if err := os.Symlink(filepath.Join(dir, "lib"), filepath.Join(dir, "link")); err != nil {
			t.Skip("this system cannot make links")
		}
		git(t, dir, "add", "link")
		git(t, dir, "commit", "-qm", "link")
		run(t, dir, "./bench", "from the working tree, and not from the commit")
	})
	t.Run("a submodule", func(t *testing.T) {
		origin := newRepository(t, map[string]string{"go.mod": "module lib\n", "lib.go": library}, nil)
		dir := newRepository(t,
			map[string]string{"go.mod": requires + "replace lib => ./lib\n", "b_test.go": user}, nil)
		git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, "lib")
		git(t, dir, "commit", "-qm", "submodule")
		testenv.WriteFiles(t, dir, map[string]string{"lib/lib.go": allocates})
		run(t, dir, ".", regression)
	})
}
