package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/callgrind"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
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
	return Settings{
		Progress: func(string) {}, MeasureHost: noHost, Caches: caches, machine: &topology.Host{Allowed: []int{0}},
	}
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

// The layout is Go's: the outer loop's step comes before its test, and the inner loop after both.
func TestLoopsNestByControlFlow(t *testing.T) {
	jump := func(offset int64) instr.Class { return instr.Class{Branches: true, Offset: offset, Stops: true} }
	branch := func(offset int64) instr.Class { return instr.Class{Branches: true, Offset: offset} }
	var code []*instruction
	for address, class := range []instr.Class{
		jump(2), {}, branch(5), jump(2), {},
		branch(-1), jump(-5), {Stops: true},
	} {
		class.Length = 1
		code = append(code, &instruction{site: symbols.Site{Address: uint64(address)}, Class: class})
	}
	loops := findLoops(code, 0)
	if len(loops) != 2 || loops[0].header.site.Address != 2 || len(loops[0].own) != 4 ||
		loops[1].header.site.Address != 5 || len(loops[1].own) != 2 {
		t.Errorf("got %+v", loops)
	}
}

func TestAFewUnmatchedInstructionsLeaveNoCeiling(t *testing.T) {
	code := []*instruction{
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Scalar}},
		{Class: instr.Class{DType: roofline.Int64, Ops: 1, Kind: record.Unmatched}},
	}
	code[0].Executed, code[1].Executed = 3, 1
	if all, scalar := tally(code).Kind, tally(code[:1]).Kind; all != record.Unmatched || scalar != record.Scalar {
		t.Errorf("got %s and %s", all, scalar)
	}
}

// The counts below are for 10 iterations of two instructions: a 256-bit FMA that loads, and a store.
func TestCountsBecomeMetrics(t *testing.T) {
	fma, store := symbols.Site{Address: 0}, symbols.Site{Address: 1}
	counted := func(misses, writeBacks float64) counts {
		return counts{iterations: 10, counted: callgrind.Trace{
			fma:   {Executed: 1000, Reads: 1000, ReadMisses: misses},
			store: {Executed: 500, Writes: 500, WriteBacks: writeBacks},
		}}
	}
	r, err := newReport("", []string{"BenchmarkA 1 70 ns/op 3 allocs/op 5 hits/op 1 float64-ops/op"})
	if err != nil {
		t.Fatal(err)
	}
	e, first := &evidence{Report: r, program: &program{}}, counted(500, 250)
	e.code = []*instruction{
		newInstruction(fma, instr.Class{DType: roofline.Float64, Ops: 8, FMA: true, Loaded: 32}, first.counted[fma], 10),
		newInstruction(store, instr.Class{Stored: 32}, first.counted[store], 10),
	}
	for _, in := range e.code {
		in.At = &causes.Location{Frames: []causes.Frame{{}}}
	}
	e.addTraffic(first, callgrind.Cache{Line: 64, Behind: roofline.L2})
	e.addTraffic(counted(30, 10), callgrind.Cache{Line: 64, Behind: roofline.RAM})
	e.threads = 1
	e.describeCounts()
	var written bytes.Buffer
	const want = "BenchmarkA\t1\t70 ns/op\t3 allocs/op\t5 hits/op\t800 float64-ops/op\t4800 core-B/op\t4800 L2-B/op\t256 RAM-B/op" +
		"\t150 instructions/op\t1 threads\n"
	if err := r.write(&written); err != nil || !strings.Contains(written.String(), want) || r.Written[roofline.RAM] != 64 {
		t.Errorf("got %s", &written)
	}
}

func TestThreadsGoByGoroutinesAndNotByCPUTime(t *testing.T) {
	goroutine := func(id int, state, function string) hook.Goroutine {
		return hook.Goroutine{ID: id, State: state, Frames: []hook.Frame{{Function: function}}}
	}
	for _, starved := range []time.Duration{time.Second, time.Millisecond} {
		p := &hook.Profile{Wall: time.Second, User: starved, Procs: 8}
		for range 5 {
			p.Dumps = append(p.Dumps, []hook.Goroutine{
				goroutine(1, "chan receive", "testing.(*B).run"), goroutine(2, "IO wait", "m.idleServer"),
				goroutine(3, "runnable", "m.work"), goroutine(4, "runnable", "m.work"), goroutine(5, "runnable", "m.work"),
			})
		}
		var in causes.Profile
		if findWaits(p, &in, nil); in.Threads != 3 || in.Idle != 0 {
			t.Errorf("got %+v", in)
		}
	}
}

func TestWhatRunsOnceIsNotCountedForEachIteration(t *testing.T) {
	surveyed := mustSurvey(t, benchmarksOf("./testdata/once", l1Size))
	for _, name := range []string{"LazyInLoop", "LazyAfterReset", "TimedSetUp"} {
		near(t, name+" operations", surveyed[name].Ops, 1000, 0.001)
	}
}

func TestCopiesAndSeldomWorkAreNamed(t *testing.T) {
	result := mustRun(t, benchmarksOf("./testdata/habits", l1Size))
	copies, seldom := result.Reports[0], result.Reports[1]
	var decisions []record.Decision
	for _, f := range copies.Functions {
		decisions = append(decisions, f.Decisions...)
	}
	if !slices.ContainsFunc(decisions, func(d record.Decision) bool {
		return d.Kind == record.LargeCopy && d.Position == "habits_test.go:20" && d.Times >= 50
	}) {
		t.Errorf("got %+v", decisions)
	}
	if notes := strings.Join(seldom.Notes, " "); !seldom.missedWork || strings.Contains(notes, "AVX-512") {
		t.Errorf("got %s", notes)
	}
}
