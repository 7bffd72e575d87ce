package gitbench

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// costing returns a test file whose benchmarks report fixed times, so that no result depends on this machine.
func costing(costs map[string]int) string {
	source := "package m\n\nimport \"testing\"\n"
	for name, cost := range costs {
		source += fmt.Sprintf("\nfunc Benchmark%s(b *testing.B) { b.ReportMetric(%d, \"ns/op\") }\n", name, cost)
	}
	return source
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "git"),
		append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, output)
	}
}

// newRepository commits the base's files, and leaves the head's in the working tree.
func newRepository(t *testing.T, base, head map[string]string) string {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{"go.mod": "module m\n\ngo 1.26\n"})
	testenv.WriteFiles(t, dir, base)
	git(t, dir, "init", "-q")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-qm", "base")
	testenv.WriteFiles(t, dir, head)
	return dir
}

func optionsFor(dir string) Options {
	return Options{Dir: dir, Range: "HEAD", Count: 8, SampleTime: time.Millisecond, Progress: func(string) {}}
}

func TestOnlySuspectsAreRechecked(t *testing.T) {
	t.Parallel()
	dir := newRepository(t,
		map[string]string{"m_test.go": costing(map[string]int{"Same": 100, "Slower": 100, "Faster": 100, "Gone": 100})},
		map[string]string{"m_test.go": costing(map[string]int{"Same": 100, "Slower": 120, "Faster": 50, "New": 100})})
	result, err := Run(t.Context(), optionsFor(dir))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]compare.Verdict{
		"Same": compare.Unchanged, "Slower": compare.Regression,
		"Faster": compare.Improvement,
	}
	for _, change := range result.Changes() {
		if change.Unit != "ns/op" {
			continue
		}
		if change.Verdict != want[change.Name] || (len(change.Samples) == 8) != (change.Name != "Slower") ||
			(change.Recheck != nil) != (change.Name == "Slower") {
			t.Errorf("%s: got %+v", change.Name, change.Cell)
		}
		delete(want, change.Name)
	}
	if got := fmt.Sprint(want, result.Vanished, result.Appeared); got != "map[] [m.Gone] [m.New]" {
		t.Errorf("not compared, vanished and appeared: %s", got)
	}
	if rechecks := string(result.Rechecks[head]); strings.Count(rechecks, "Benchmark") != 2 {
		t.Errorf("the rechecks are\n%s", rechecks)
	}
}

func TestARecheckKeepsTheSubBenchmarksThatASuspectNeeds(t *testing.T) {
	t.Parallel()
	const source = `package m
import "testing"
func BenchmarkCodec(b *testing.B) {
	size := 1.0
	b.Run("encode", func(b *testing.B) { size = 1000; b.ReportMetric(5, "ns/op") })
	b.Run("decode", func(b *testing.B) { b.ReportMetric(30+(size-1)*%v, "ns/op") })
}`
	dir := newRepository(t, map[string]string{"m_test.go": fmt.Sprintf(source, 1)},
		map[string]string{"m_test.go": fmt.Sprintf(source, 1.5)})
	options := optionsFor(dir)
	options.Count = 5
	expectAll(t, summary(t, options), "The gate fails", "decode went from 1029 to 1528")
}

func TestAPackageThatIsTheSameIsNotRun(t *testing.T) {
	t.Parallel()
	const code = "package m\n\nfunc Used() int { return 1 }\n"
	test := strings.Replace(costing(map[string]int{"A": 1}), "{ b.", `{ _ = Used() + len("NOTES.md"+"../corpus"); b.`, 1)
	for what, c := range map[string]struct {
		file, text string
		runs       bool
	}{
		"nothing":                {"m.go", code, false},
		"a comment":              {"m.go", "// Package m.\n//\n// More.\n" + code, false},
		"prose":                  {"README.md", "words", false},
		"another package":        {"other/other.go", "package other\n", false},
		"a directive":            {"m.go", strings.Replace(code, "func", "//go:noinline\nfunc", 1), true},
		"test data":              {"testdata/input.go", "data", true},
		"a file elsewhere":       {"data/input.json", "{}", true},
		"a folder that it names": {"corpus/x.md", "words", true},
		"prose that it names":    {"NOTES.md", "words", true},
	} {
		options := optionsFor(newRepository(t, map[string]string{"m.go": code, "m_test.go": test},
			map[string]string{c.file: c.text}))
		ran := false
		ctx, stop := context.WithCancel(t.Context())
		options.Progress = func(message string) {
			if ran = ran || strings.HasPrefix(message, "listing"); ran {
				stop()
			}
		}
		result, err := Run(ctx, options)
		if stop(); ran != c.runs || !ran && (err != nil || len(result.Unchanged) != 1) {
			t.Errorf("after a change of %s, it ran: %v (%v)", what, ran, err)
		}
	}
}

func TestWhatCannotBeCompared(t *testing.T) {
	t.Parallel()
	dir := newRepository(t, map[string]string{"m_test.go": costing(map[string]int{"A": 1})}, nil)
	for want, change := range map[string]func(*Options){
		"want BASE or BASE..HEAD": func(o *Options) { o.Range = "a...b" },
		`no commit "nowhere"`:     func(o *Options) { o.Range = "nowhere" },
		"needs a git repository":  func(o *Options) { o.Dir = t.TempDir() },
		"an absolute one":         func(o *Options) { o.Packages = []string{dir} },
		"no benchmark in common":  func(o *Options) { o.Bench = "B$" },
	} {
		options := optionsFor(dir)
		change(&options)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheFetchCommandHoldsOnlyPlainNames(t *testing.T) {
	for revision, want := range map[string]string{
		"origin/main":           "git fetch --depth=1 origin main:refs/remotes/origin/main",
		"v1.2":                  "git fetch --depth=1 origin v1.2:v1.2",
		strings.Repeat("a", 40): "git fetch --depth=1 origin " + strings.Repeat("a", 40),
		"abc123":                "git fetch --unshallow origin",
		"HEAD~3":                "git fetch --unshallow origin",
		"x; echo":               "git fetch --unshallow origin",
	} {
		if got := fetchCommand(revision); got != want {
			t.Errorf("%s: got %q", revision, got)
		}
	}
}
