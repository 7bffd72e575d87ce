package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

func noHost(context.Context, record.HostPart) ([]byte, error) {
	return nil, errors.New("only the counts are tested")
}

// withCaches has only those caches, so that the algebra holds on any host. Each costs a run under callgrind.
func withCaches(sizes ...int64) Settings {
	caches := map[roofline.Level]int64{}
	for i, size := range sizes {
		caches[record.CacheLevels()[i]] = size
	}
	return Settings{collect.Settings{Progress: func(string) {}, Caches: caches, Machine: &topology.Host{Allowed: []int{0}}}, noHost}
}

func benchmarksOf(dir string, cacheSizes ...int64) surveyOptions {
	options := surveyOptions{withCaches(cacheSizes...), runner.Options{Dir: dir, TestFlags: []string{"-benchtime=20ms"}}}
	options.ProfileTime = 200 * time.Millisecond
	return options
}

// Small caches, which small inputs outgrow.
const l1Size, l2Size, l3Size = 32 << 10, 1 << 20, 2 << 20

func mustSurvey(t *testing.T, options surveyOptions) map[string]*report.Workload {
	return workloads(t, string(mustRun(t, options).Text))
}

type surveyOptions struct {
	Settings
	benchmarks runner.Options
}

func mustRun(t *testing.T, options surveyOptions) Result {
	testenv.Program(t, "valgrind")
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("has only been run on Linux x86-64")
	}
	result, err := Run(t.Context(), options.Settings, options.benchmarks)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func workloads(t *testing.T, text string) map[string]*report.Workload {
	p, err := report.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*report.Workload{}
	for _, w := range p.Workloads {
		name, _, _ := strings.Cut(w.Name, "-")
		byName[name] = w
	}
	return byName
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: %.4f of the algebra", what, got/want)
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s: counted %v, want %v", what, got, want)
	}
}

// smallExamples copies the example workloads, with vectors and a grid of 4 MiB, which callgrind counts sooner.
func smallExamples(t *testing.T) (dir string) {
	root := testenv.Root(t)
	source := func(name string) string {
		return string(testenv.Read(t, filepath.Join(root, "examples", "workloads", name)))
	}
	benchmarks := source("workloads_test.go")
	for large, small := range map[string]string{"length = 1 << 23": "length = 1 << 19", "grid   = 3000": "grid = 720"} {
		if !strings.Contains(benchmarks, large) {
			t.Fatalf("the examples no longer say %q", large)
		}
		benchmarks = strings.Replace(benchmarks, large, small, 1)
	}
	dir = t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"go.mod":            "module workloads\n\ngo 1.26.0\n",
		"go.work":           fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", root),
		"workloads.go":      source("workloads.go"),
		"workloads_test.go": benchmarks,
	})
	return dir
}

func TestExamplesAgreeWithTheirAlgebra(t *testing.T) {
	if testing.Short() {
		t.Skip("surveys seven benchmarks")
	}
	dir := smallExamples(t)
	surveyed := mustSurvey(t, benchmarksOf(dir, l1Size, l2Size))
	declared := workloads(t, testenv.Go(t, nil, "test", "-C", dir, "-run=^$", "-bench=.", "-benchtime=1x"))
	if len(declared) != 7 || len(surveyed) != 7 {
		t.Fatalf("%d declared and %d surveyed", len(declared), len(surveyed))
	}
	for name, want := range declared {
		near(t, name+" operations", surveyed[name].Ops, want.Ops, 0.01)
		for level, link := range want.Traffic {
			// The algebra leaves out spills, calls and the smaller matrices.
			near(t, name+" "+string(level), surveyed[name].Traffic[level].Bytes,
				link.Bytes, map[bool]float64{true: 0.01, false: 0.05}[level == roofline.RAM])
		}
	}
}

func TestAStreamCrossesEveryLink(t *testing.T) {
	const vectors = 2 * 4 << 20
	options := benchmarksOf(smallExamples(t), l1Size, l2Size, l3Size)
	options.benchmarks.TestFlags = append(options.benchmarks.TestFlags, "-bench="+"Dot")
	dot := mustSurvey(t, options)["Dot"]
	for _, level := range []roofline.Level{roofline.L1, roofline.L2, roofline.L3, roofline.RAM} {
		near(t, string(level), dot.Traffic[level].Bytes, vectors, 0.01)
	}
}

func TestScalarAndPackedLoopsHaveOneIntensity(t *testing.T) {
	const trips = 100_000
	surveyed := mustSurvey(t, benchmarksOf("./testdata/loops", l1Size))
	for name, want := range map[string]struct {
		ops, bytes float64
		bits       int
	}{"Scalar": {2, 12, 0}, "Packed": {8, 48, 128}} {
		loop := surveyed[name].Parts[1]
		link := loop.Traffic[roofline.L1]
		if loop.Ops != want.ops*trips || link.Bytes != want.bytes*trips ||
			*loop.VectorBits != want.bits || !strings.HasPrefix(loop.Position, "loops_amd64.s:") {
			t.Errorf("%s: got %+v with %v bytes", name, loop, link.Bytes)
		}
		near(t, name+" intensity", *surveyed[name].Traffic[roofline.L1].Intensity, 1.0/6, 0.01)
	}
}

func TestWhatRunsOnceIsNotCountedForEachIteration(t *testing.T) {
	surveyed := mustSurvey(t, benchmarksOf("./testdata/once", l1Size))
	for _, name := range []string{"LazyInLoop", "LazyAfterReset", "TimedSetUp", "SlowSetUp", "SlowSetUpInLoop", "SlowSetUpWhileStopped"} {
		near(t, name+" operations", surveyed[name].Ops, 1000, 0.001)
	}
}

func reportsOf(result Result) map[string]*explain.Report {
	byName := map[string]*explain.Report{}
	for _, r := range result.Reports {
		name, _ := record.SplitProcs(r.Benchmark)
		byName[name] = r
	}
	return byName
}

func has[C explain.Caveat](r *explain.Report) bool {
	return slices.ContainsFunc(r.Caveats, func(c explain.Caveat) bool { _, is := c.(C); return is })
}

func TestHabitsOfBenchmarks(t *testing.T) {
	t.Setenv("GODEBUG", "tracebacklabels=1")
	result := mustRun(t, benchmarksOf("./testdata/habits", l1Size))
	surveyed := reportsOf(result)
	var decisions []record.Decision
	for _, f := range surveyed["Copies"].Functions {
		decisions = append(decisions, f.Decisions...)
	}
	if !slices.ContainsFunc(decisions, func(d record.Decision) bool {
		return d.Kind == record.LargeCopy && d.Position == "habits_test.go:25" && d.Times >= 50
	}) {
		t.Errorf("a copy is not named: %+v", decisions)
	}
	near(t, "work in each 4,000th iteration", surveyed["Seldom"].Total.Ops[roofline.Float64], 1000, 0.3)
	if r := surveyed["ByTheClock"]; !r.MissedWork || !has[explain.NotMet](r) || bytes.Contains(result.Text, []byte("AVX-512")) {
		t.Errorf("work that no count meets is not named: %+v", r.Caveats)
	}
	if r := surveyed["BriefThreads"]; !has[explain.ThreadsEndSoon](r) || len(r.Causes) > 0 {
		t.Errorf("threads that were not sampled are not named: %+v", r.Caveats)
	}
	for _, f := range surveyed["GarbageWhileStopped"].Causes {
		if f.Cause == record.Allocation && f.Share > 0.02 {
			t.Errorf("its timed part allocates nothing, and yet %+v", f)
		}
	}
	for name, r := range surveyed {
		if r.Empty != (name == "Empty") || r.Empty && len(r.Causes) > 0 {
			t.Errorf("%s: empty is %v, with %+v", name, r.Empty, r.Causes)
		}
		for _, f := range r.Causes {
			if f.Cause == record.Contention && f.Share > 0.05 {
				t.Errorf("%s has no lock, and yet %+v", name, f)
			}
		}
	}

	var saved bytes.Buffer
	if err := result.Evidence.Write(&saved); err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`[" =]/[\w.-]+/|tracebacklabels`).Find(saved.Bytes()); found != nil {
		t.Errorf("the evidence has %s, of a path or the environment", found)
	}
	file, err := evidence.Read(&saved)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Explain(file); err != nil || !bytes.Equal(again.Text, result.Text) {
		t.Errorf("saved evidence gives another text: %v\n%s", err, cmp.Diff(string(result.Text), string(again.Text)))
	}
}

func TestASurveyThatIsCutOffKeepsItsStepsAndIsMarked(t *testing.T) {
	testenv.Program(t, "valgrind")
	for step, hasProfile := range map[string]bool{"profiling": false, "counting": true, "host's costs": true} {
		ctx, interrupt := context.WithCancel(t.Context())
		options := benchmarksOf("./testdata/once", l1Size)
		options.benchmarks.TestFlags = append(options.benchmarks.TestFlags, "-bench=Lazy")
		options.Progress = func(message string) {
			if strings.Contains(message, step) {
				interrupt()
			}
		}
		result, err := Run(ctx, options.Settings, options.benchmarks)
		if interrupt(); err == nil || len(result.Reports) != 2 || result.Failure() == nil {
			t.Fatalf("%s: got %v and %s", step, err, result.Text)
		}
		if first := result.Reports[0]; len(first.Causes) > 0 != hasProfile || bytes.Count(result.Text, []byte("\nFAIL\n")) != 2 {
			t.Errorf("%s: got %s", step, result.Text)
		}
	}
}

func TestAHangIsEndedByMaxTime(t *testing.T) {
	testenv.Program(t, "valgrind")
	options := benchmarksOf("./testdata/hangs", l1Size)
	options.MaxTime = 12 * time.Second // with less, a busy host leaves no time to start callgrind
	result, err := Run(t.Context(), options.Settings, options.benchmarks)
	if r := reportsOf(result)["UnderValgrind"]; err == nil || r == nil || !r.Failed() || len(r.Causes) == 0 ||
		!bytes.Contains(result.Text, []byte("--- FAIL: BenchmarkAlways")) {
		t.Errorf("got %v and %s", err, result.Text)
	}
}
