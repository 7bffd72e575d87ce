package survey

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/report"
)

const library = `package lib

import "strings"

type Node struct{ next *Node; pad [7]int }

func Build(n int, text string) (head *Node, buffer []byte, parts []string) {
	for range n {
		head = &Node{next: head}
	}
	buffer = make([]byte, 41*n)
	if n < 0 {
		println("never shown")
	}
	parts = strings.Split(text, ",")
	return head, buffer, parts
}
`

// nestedModule has its benchmarks apart from the library, which a folder replaces.
func nestedModule(t *testing.T) (dir string) {
	dir = t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"go.mod": "module example.com/lib\n\ngo 1.24\n", "lib.go": library,
		"bench/go.mod": "module bench\n\ngo 1.24\n\nrequire example.com/lib v1.0.0\n\nreplace example.com/lib => ../\n",
		"bench/b_test.go": `package bench

import ("strings"; "testing"; "example.com/lib")

var kept, node, parts = []byte{}, &lib.Node{}, []string{}

func BenchmarkLoop(b *testing.B) {
	text := strings.Repeat("a,", 63)
	for range 100 { kept = make([]byte, 1<<20) }
	for b.Loop() { lib.Build(100, text) }
}

func BenchmarkStops(b *testing.B) {
	text := strings.Repeat("a,", 63)
	for range 100 { kept = make([]byte, 1<<20) }
	b.ResetTimer()
	for range b.N {
		b.StopTimer()
		kept = make([]byte, 1<<14)
		b.StartTimer()
		node, kept, parts = lib.Build(100, text)
	}
}
`,
	})
	return filepath.Join(dir, "bench")
}

func TestAllocationSitesAreThoseOfTheTimedCodeInAReplacedModule(t *testing.T) {
	t.Setenv("GOFLAGS", "-trimpath")
	for _, benchTime := range []string{"20ms", "200x"} {
		options := benchmarksOf(nestedModule(t), l1Size)
		options.benchmarks.TestFlags = []string{"-benchtime=" + benchTime}
		t.Run(benchTime, func(t *testing.T) { checkSites(t, mustRun(t, options), benchTime == "20ms") })
	}
}

func checkSites(t *testing.T, result Result, hasManySamples bool) {
	want := []report.AllocationSite{
		{Position: "lib.go:9", Code: "head = &Node{next: head}", Allocs: 100, Bytes: 6400, Type: "lib.Node", Reason: "escapes to heap"},
		{Position: "lib.go:11", Code: "buffer = make([]byte, 41*n)", Allocs: 1, Bytes: 4864, Type: "[]byte", Reason: "escapes to heap"},
		{Position: "lib.go:15", Code: `parts = strings.Split(text, ",")`, Allocs: 1, Bytes: 1152, Type: "[]string", Reason: "strings.Split"},
	}
	for name, w := range workloads(t, string(result.Text)) {
		for i, site := range want {
			got := append(w.AllocationSites, make([]report.AllocationSite, len(want))...)[i]
			if got.Position != site.Position || got.Code != site.Code || got.Type != site.Type || !strings.Contains(got.Reason, site.Reason) ||
				math.Abs(got.Allocs/site.Allocs-1) > 0.1 || math.Abs(got.Bytes/site.Bytes-1) > 0.1 {
				t.Errorf("%s: got %+v, want %+v", name, got, site)
			}
		}
		if !hasManySamples && name == "Loop" && len(w.Remedies) > 0 {
			t.Errorf("a few samples gave %+v", w.Remedies)
		}
		if name == "Loop" && hasManySamples && (w.Lines[0].Code != want[0].Code || w.Remedies[0].Rule != "object" || !strings.Contains(w.Advice[0], "lib.go:9")) {
			t.Errorf("got %+v and %q", w.Lines, w.Advice)
		}
	}
	var saved bytes.Buffer
	if err := result.Evidence.Write(&saved); err != nil || bytes.Contains(saved.Bytes(), []byte("never shown")) {
		t.Errorf("its evidence has a line that never ran: %v", err)
	}
}

func TestOwnAddsAPackageAndRefusesAMisspeltOne(t *testing.T) {
	options := benchmarksOf(nestedModule(t), l1Size)
	options.benchmarks.TestFlags = append(options.benchmarks.TestFlags, "-bench=Loop")
	options.Own = []gotest.Pattern{"strngs"}
	if _, err := Run(t.Context(), options.Settings, options.benchmarks); err == nil || !strings.Contains(err.Error(), `--own "strngs" names no package`) {
		t.Errorf("got %v", err)
	}
	options.Own = []gotest.Pattern{"strings"}
	if site := mustSurvey(t, options)["Loop"].AllocationSites[2]; !strings.HasPrefix(site.Position, "strings.go:") || !strings.Contains(site.Code, "make([]string") {
		t.Errorf("got %+v", site)
	}
}
