package gate

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// costing returns a test file whose benchmarks report fixed times, so that no result depends on this machine.
func costing(costs map[string]int) string {
	source := "package m\n\nimport \"testing\"\n"
	for _, name := range slices.Sorted(maps.Keys(costs)) {
		source += fmt.Sprintf("\nfunc Benchmark%s(b *testing.B) { b.ReportMetric(%d, \"ns/op\") }\n", name, costs[name])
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
	flags := []string{"-benchtime=1ms"}
	return Options{Options: gitbench.Options{Options: runner.Options{Dir: dir, TestFlags: flags, Progress: func(string) {}}, Range: "HEAD"}}
}

func TestOnlyWhatIsUndecidedGoesOn(t *testing.T) {
	t.Parallel()
	dir := newRepository(t,
		map[string]string{"m_test.go": costing(map[string]int{"Same": 100, "Slower": 100, "Faster": 100, "Gone": 100})},
		map[string]string{"m_test.go": costing(map[string]int{"Same": 101, "Slower": 120, "Faster": 50, "New": 100})})
	result, err := Run(t.Context(), optionsFor(dir))
	if err != nil {
		t.Fatal(err)
	}
	verdicts, samples := map[string]compare.Verdict{}, map[string]int{}
	for _, change := range result.Changes() {
		if change.Unit == "ns/op" {
			verdicts[change.Name], samples[change.Name] = change.Verdict, len(change.Samples)
		}
	}
	const want = "map[Faster:improvement Same:unchanged Slower:regression] [m.Gone] [m.New]"
	if got := fmt.Sprint(verdicts, result.Vanished, result.Appeared); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	// A busy host can add a pair, by having one set aside for a while.
	if samples["Same"] >= samples["Slower"] {
		t.Errorf("what is cleared went on as long as what was open: %v", samples)
	}
}

func TestABenchmarkFindsWhatEarlierOnesLeft(t *testing.T) {
	t.Parallel()
	const source = `package m
import "testing"
var size = 1.0
func BenchmarkFill(b *testing.B) { size *= 10; size = min(size, 10); b.ReportMetric(5, "ns/op") }
func BenchmarkCodec(b *testing.B) {
	factor := 1.0
	b.Run("encode", func(b *testing.B) { factor = 100; b.ReportMetric(5, "ns/op") })
	b.Run("decode", func(b *testing.B) { b.ReportMetric(size*factor*%v, "ns/op") })
}`
	dir := newRepository(t, map[string]string{"m_test.go": fmt.Sprintf(source, 1)},
		map[string]string{"m_test.go": fmt.Sprintf(source, 1.5)})
	expectAll(t, summary(t, optionsFor(dir)), "The gate fails", "decode went from 1000 to 1500")
}

func TestAnInterruptKeepsTheVerdictSoFar(t *testing.T) {
	t.Parallel()
	options := optionsFor(newRepository(t, map[string]string{"m_test.go": costing(map[string]int{"A": 100})},
		map[string]string{"m_test.go": costing(map[string]int{"A": 300})}))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options.Progress = func(message string) {
		if strings.HasPrefix(message, "round 3") {
			stop()
		}
	}
	result, err := Run(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	result.RunGate(compare.GateOptions{})
	if samples := result.Rows[0].Cells[1].Samples; result.Gate.Status != compare.Unknown || len(samples) != 2 {
		t.Errorf("got %+v from the samples %v", result.Gate, samples)
	}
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
			if ran = ran || strings.HasPrefix(message, "building"); ran {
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
		"no benchmark in common":  func(o *Options) { o.TestFlags = []string{"-bench=B$"} },
	} {
		options := optionsFor(dir)
		change(&options)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
