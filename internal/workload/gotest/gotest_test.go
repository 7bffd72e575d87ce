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

func TestRunningABinary(t *testing.T) {
	binary := mustBuild(t)
	all, err := binary.Run(t.Context(), append(Args("Size/n|InFolder", "1x"), "-test.cpu=2")...)
	if err != nil || len(all.Others) != 3 {
		t.Fatalf("got %+v, %v", all, err)
	}
	for _, name := range []string{"Size/n-1-2", "Size/n-10-2", "Size/a+b/c-2", "InFolder-2"} {
		one, err := binary.Run(t.Context(), append(Args(Only(name), "1x"), "-test.cpu=2")...)
		if err != nil || one.Others[len(one.Others)-1].Name != name {
			t.Errorf("%s alone gave %+v, %v", name, one, err)
		}
	}
	if _, err := binary.Run(t.Context(), Args("Fails", "1x")...); err == nil ||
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
