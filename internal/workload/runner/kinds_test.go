package runner

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// sampled is one side's text, and its benchmarks by their names without -N.
type sampled struct {
	Text     []byte
	Failures []error
	byName   map[string]*profile.Benchmark
}

func newRunner(t *testing.T, options Options) *Runner {
	t.Helper()
	if runtime.GOOS == "windows" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("needs a platform that the hook fits")
	}
	scratch, err := process.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(scratch.Close)
	r, err := New(t.Context(), scratch, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func newModule(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{"go.mod": "module m\n\ngo 1.24\n"})
	testenv.WriteFiles(t, dir, files)
	return dir
}

func read(t *testing.T, subjects []*Subject, side int) sampled {
	t.Helper()
	s := sampled{Text(subjects, side, 0), Failures(subjects, side), map[string]*profile.Benchmark{}}
	analysed, err := analysis.OfText(bytes.NewReader(s.Text))
	if err != nil {
		t.Fatalf("%v in\n%s\n%v", err, s.Text, s.Failures)
	}
	for _, b := range analysed.Benchmarks {
		name, _ := record.SplitProcs(b.Name)
		s.byName[name] = b
	}
	return s
}

// sampleModule takes three samples of 5 ms, unless the options have other flags.
func sampleModule(t *testing.T, options Options, files map[string]string) (sampled, map[string]*profile.Benchmark) {
	t.Helper()
	if options.Dir = newModule(t, files); options.TestFlags == nil {
		options.TestFlags = []string{"-benchtime=5ms"}
	}
	r := newRunner(t, options)
	r.Probes = true
	subjects, err := r.OpenAll(t.Context())
	if err == nil {
		err = r.Sample(t.Context(), subjects, Goal{Least: 3})
	}
	if err != nil {
		t.Fatal(err)
	}
	s := read(t, subjects, 0)
	return s, s.byName
}

func TestEachKindOfBenchmarkHasFiguresOrAReason(t *testing.T) {
	t.Parallel()
	source := string(testenv.Read(t, "testdata/kinds_test.go"))
	result, got := sampleModule(t, Options{Tags: "extra"}, map[string]string{
		"m_test.go": source,
		"tagged_test.go": "//go:build extra\n\npackage kinds\n\nimport \"testing\"\n\n" +
			"func BenchmarkTagged(b *testing.B) { BenchmarkLoop(b) }\n",
	})
	// Whether the host is quiet, or busy enough to make a benchmark look odd, is not for a test to say.
	for name, reason := range map[string]string{
		"Loop": "", "N": "", "Sub/a": "", "Sub/b-7": "", "Stops": "", "Allocates": "", "Tagged": "", "SlowSetUpLoop": "",
		"Parallel": "RunParallel", "Sleeps": "sleeps or waits", "Long": "over 5 ms", "OwnTime": "its own ns/op",
		"SlowSetUpN": "too slow to repeat", "FewCalls": "in chunks, it failed",
	} {
		b := got[name]
		if b == nil || len(b.Metric(record.TimeUnit).Samples) < 3 || b.Metric(record.AllocsUnit) == nil {
			t.Errorf("%s: got %+v", name, b)
		} else if !strings.Contains(b.WhyPlain, reason) || b.WhyPlain == "" && b.Metric(string(record.QuietCycles)) == nil {
			t.Errorf("%s: the reason is %q, want %q", name, b.WhyPlain, reason)
		}
	}
	if len(result.Failures) > 0 || t.Failed() {
		t.Fatalf("%v\n%s", result.Failures, result.Text)
	}
	for name, want := range map[string]float64{"Loop": 0, "N": 0, "Allocates": 1} {
		if allocs := got[name].Metric(record.AllocsUnit).Median; allocs != want {
			t.Errorf("%s: %v allocs/op", name, allocs)
		}
	}
	if n := got["N"]; n.Metric("own/op").Median != 7 || n.Metric(record.RateUnit) == nil {
		t.Errorf("its own metrics are %+v", n.Metrics)
	}
	if pids := got["N"].Metric("pid").Samples; pids[0] == pids[1] || pids[1] == pids[2] {
		t.Errorf("its lines come from the processes %v", pids)
	}
}

func TestBenchmarksThatNeedEachOtherRunTogether(t *testing.T) {
	t.Parallel()
	result, got := sampleModule(t, Options{}, map[string]string{"m_test.go": `package m
import "testing"
var table []int
func BenchmarkFirst(b *testing.B) { table = make([]int, 9); for range b.N { table[0]++ } }
func BenchmarkSecond(b *testing.B) { for range b.N { table[8]++ } }
`})
	if len(result.Failures) > 0 || got["Second"] == nil || len(got["Second"].Metrics[0].Samples) < 3 {
		t.Errorf("%v\n%s", result.Failures, result.Text)
	}
}

func TestANameThatChangesIsLeftOutWithANote(t *testing.T) {
	t.Parallel()
	result, _ := sampleModule(t, Options{}, map[string]string{"m_test.go": `package m
import ("fmt"; "os"; "testing")
func BenchmarkSteady(b *testing.B) { for b.Loop() {} }
func BenchmarkPid(b *testing.B) { b.Run(fmt.Sprint(os.Getpid()), BenchmarkSteady) }
`})
	if len(result.Failures) > 0 || bytes.Contains(result.Text, []byte("FAIL")) ||
		!bytes.Contains(result.Text, []byte(record.LostReason)) {
		t.Errorf("%v\n%s", result.Failures, result.Text)
	}
}

func TestFailuresAreNamedAndTheRestIsKept(t *testing.T) {
	t.Parallel()
	result, got := sampleModule(t, Options{Packages: []string{"./..."}}, map[string]string{
		"m_test.go": "package m\nimport \"testing\"\nfunc BenchmarkBad(b *testing.B) { panic(`boom`) }\n" +
			"func BenchmarkGood(b *testing.B) { for b.Loop() {} }\n",
		"broken/b_test.go": "package broken\nimport \"testing\"\nfunc BenchmarkX(b *testing.B) { undefined() }\n",
	})
	if len(result.Failures) != 2 || got["Good"] == nil || !bytes.Contains(result.Text, []byte("--- FAIL: BenchmarkBad")) ||
		!bytes.Contains(result.Text, []byte("FAIL\tm/broken")) {
		t.Errorf("%v\n%s", result.Failures, result.Text)
	}
}

// The go command keeps a downloaded toolchain in the module cache, beneath which it refuses overlays.
func TestAToolchainInTheModuleCacheTakesTheHook(t *testing.T) {
	cache := t.TempDir()
	root := filepath.Join(cache, "toolchain")
	if err := os.Symlink(strings.TrimSpace(testenv.Go(t, nil, "env", "GOROOT")), root); err != nil {
		t.Skip("this system cannot make links")
	}
	t.Setenv("GOMODCACHE", cache)
	t.Setenv("GOROOT", root)
	_, got := sampleModule(t, Options{TestFlags: []string{"-bench=Parallel", "-benchtime=5ms"}},
		map[string]string{"m_test.go": string(testenv.Read(t, "testdata/kinds_test.go"))})
	if why := got["Parallel"].WhyPlain; !strings.Contains(why, "RunParallel") {
		t.Errorf("got %q", why)
	}
}
