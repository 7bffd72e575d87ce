package gotest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

const subject = `package a

import (
	"os"
	"testing"
)

func BenchmarkSize(b *testing.B) {
	for _, name := range []string{"n-1", "n-10", "a+b", "a+b/c"} {
		b.Run(name, func(b *testing.B) { b.ReportMetric(float64(len(name)), "ns/op") })
	}
}

func BenchmarkInFolder(b *testing.B) {
	if _, err := os.Stat("a_test.go"); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkFails(b *testing.B) { b.Fatal("out of cheese") }
`

func newTool(t *testing.T) Tool {
	scratch, err := process.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(scratch.Close)
	return Tool{Scratch: scratch}
}

func mustBuild(t *testing.T) Binary {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir,
		map[string]string{"go.mod": "module m\n", "a/a_test.go": subject, "untested/u.go": "package u\n"})
	packages, err := newTool(t).List(t.Context(), dir, "./...")
	if err != nil || len(packages) != 1 || packages[0].ImportPath != "m/a" {
		t.Fatalf("got %v, %v", packages, err)
	}
	binary, err := Builder{}.Build(t.Context(), packages[0], filepath.Join(dir, "a.test.exe"))
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func once(bench string) []string {
	return Flags{Bench: bench, CPU: "2", BenchTime: BenchTime{Iterations: 1}}.Args()
}

func TestTheToolchainSaysWhichBenchmarksThereAre(t *testing.T) {
	dir := t.TempDir()
	const benchmark = "import \"testing\"\n\nfunc BenchmarkWork(*testing.B) {}\n\nfunc Benchmarked(*testing.B) {}\n"
	testenv.WriteFiles(t, dir, map[string]string{
		"go.mod":           "module m\n",
		"a/in_test.go":     "package a\n" + benchmark,
		"a/out_test.go":    "package a_test\n" + benchmark,
		"a/other_test.go":  "//go:build other\n\npackage a\n" + strings.ReplaceAll(benchmark, "Work", "Other"),
		"broken/b_test.go": "package broken\nfunc (",
	})
	packages, err := newTool(t).List(t.Context(), dir, "./...")
	if err != nil || len(packages) != 2 || strings.Join(packages[0].Benchmarks, " ") != "BenchmarkWork BenchmarkWork" ||
		packages[0].Unlisted || !packages[1].Unlisted {
		t.Errorf("got %+v, %v", packages, err)
	}
	if _, err := newTool(t).List(t.Context(), dir, "./nowhere"); err == nil {
		t.Error("a folder that is not there was listed")
	}
}

func TestRunningABinary(t *testing.T) {
	binary := mustBuild(t)
	all, err := binary.Run(t.Context(), once("Size/n|InFolder")...)
	if err != nil || len(all.Others) != 3 {
		t.Fatalf("got %+v, %v", all, err)
	}
	for _, name := range []string{"Size/n-1-2", "Size/n-10-2", "Size/a+b/c-2", "InFolder-2"} {
		one, err := binary.Run(t.Context(), once(Only(name))...)
		if err != nil || one.Others[len(one.Others)-1].Name != name {
			t.Errorf("%s alone gave %+v, %v", name, one, err)
		}
	}
	if _, err := binary.Run(t.Context(), once("Fails")...); err == nil ||
		!strings.Contains(err.Error(), "out of cheese") {
		t.Errorf("a failure gave %v", err)
	}
}

func TestABuildErrorIsQuoted(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{"go.mod": "module m\n", "a_test.go": "package a\nvar _ = missing\n"})
	_, err := Builder{}.Build(t.Context(), Package{ImportPath: "m", from: dir, tool: newTool(t)},
		filepath.Join(dir, "a.test.exe"))
	if err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("got %v", err)
	}
}
