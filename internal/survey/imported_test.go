package survey

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/report"
)

const hotLine = `key = fmt.Sprintf("%s:%d", name, i)`

func serviceFiles() map[string]string {
	return map[string]string{
		"go.mod": "module service\n\ngo 1.24\n",
		"work/work.go": `package work

import "fmt"

//go:noinline
func Keys(name string) (key string) {
	for i := range 1000 {
		` + hotLine + `
	}
	return key
}

//go:noinline
func Spin(h uint64) uint64 {
	for range 20000 {
		h = h*h + 7
	}
	return h
}
`,
		"work/work_test.go": "package work\n\nimport \"testing\"\n\nfunc BenchmarkSpin(b *testing.B) { for b.Loop() { Spin(1) } }\n",
		"main.go": `package main

import ("os"; "runtime"; "runtime/pprof"; "time"; "service/work")

func main() {
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	for start := time.Now(); time.Since(start) < 1500*time.Millisecond; {
		work.Keys("name")
		work.Spin(1)
	}
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.Lookup("allocs").WriteTo(heap, 0)
}
`,
	}
}

// profiledService leaves the test in the folder of a program that has written its profiles there.
func profiledService(t *testing.T, buildFlags ...string) {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, serviceFiles())
	testenv.Go(t, nil, append([]string{"build", "-C", dir, "-o", "service.exe"}, buildFlags...)...)
	t.Chdir(dir)
	if output, err := exec.Command(filepath.Join(dir, "service.exe")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func importBytes(t testing.TB, data []byte, packages ...string) *report.Workload {
	decoded, err := input.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	p, err := pprofile.Read(decoded)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Import(t.Context(), p, ImportOptions{Packages: packages, MaxTime: 5 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	read, err := report.Read(bytes.NewReader(result.Text))
	if err != nil {
		t.Fatal(err)
	}
	return read.Workloads[0]
}

func importFile(t *testing.T, name string, packages ...string) *report.Workload {
	return importBytes(t, testenv.Read(t, name), packages...)
}

func wantUnquoted(t *testing.T, w *report.Workload, why string) {
	t.Helper()
	if w.Lines[0].Code != "" || w.Causes[0].Code != "" || !strings.Contains(strings.Join(w.Notes, " "), why) {
		t.Errorf("want no code, since %q: got %+v and %q", why, w.Lines[0], w.Notes)
	}
}

func TestAProfileHasPprofsSharesAndOnlyLinesThatRan(t *testing.T) {
	profiledService(t)
	w := importFile(t, "cpu.pprof", "./...")
	if w.Lines[0].Code != hotLine || w.Remedies[0].Rule != "format" {
		t.Errorf("got %+v and %+v", w.Lines, w.Remedies)
	}
	if notes := strings.Join(w.Notes, " "); !regexp.MustCompile(`No benchmark of those packages runs work.Keys \(\d+%\)\.`).MatchString(notes) {
		t.Errorf("got %s", notes)
	}
	top, err := exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", "cpu.pprof").Output()
	if err != nil || len(w.Parts) < 3 {
		t.Fatal(err, w.Parts)
	}
	for _, part := range w.Parts {
		row := regexp.MustCompile(`(?m)^ *\S+ +(\S+)% +\S+ +\S+ +(\S+)% +(?:\S*/)?` + regexp.QuoteMeta(part.Name) + `(?: \(.*)?$`).FindSubmatch(top)
		for i, share := range []float64{*part.TimeShare, part.CumulativeShare} {
			if row == nil {
				t.Errorf("pprof lacks %s", part.Name)
			} else if percent, _ := strconv.ParseFloat(string(row[i+1]), 64); math.Abs(percent-100*share) > 0.1 {
				t.Errorf("%s has %v, and pprof gives %s", part.Name, share, row[0])
			}
		}
	}
	if heap := importFile(t, "heap.pprof"); heap.AllocationSites[0].Code != hotLine || heap.Remedies[0].Rule != "format" || heap.Remedies[0].Gain != 0 {
		t.Errorf("got %+v and %+v", heap.AllocationSites, heap.Remedies)
	}

	if err := os.Rename("service.exe", "earlier.exe"); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFiles(t, ".", map[string]string{"service.exe": "built again"})
	if runtime.GOOS == "linux" { // where a profile has the program's build ID
		wantUnquoted(t, importFile(t, "cpu.pprof"), "saved after")
	}
	if err := os.Rename("earlier.exe", "service.exe"); err != nil {
		t.Fatal(err)
	}
	path, original := filepath.Join("work", "work.go"), serviceFiles()["work/work.go"]
	testenv.WriteFiles(t, ".", map[string]string{path: strings.Replace(original, "%s:%d", "%s-%d", 1)})
	wantUnquoted(t, importFile(t, "cpu.pprof"), "saved after")
	testenv.WriteFiles(t, ".", map[string]string{path: "\n" + original})
	if err := os.Chtimes(path, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	wantUnquoted(t, importFile(t, "cpu.pprof"), "other code")
}

func TestAnotherCheckoutIsQuotedOnlyIfItCompilesToTheSameCode(t *testing.T) {
	profiledService(t, "-trimpath")
	data := testenv.Read(t, "cpu.pprof")
	t.Chdir(t.TempDir())
	files := serviceFiles()
	testenv.WriteFiles(t, ".", files)
	wantUnquoted(t, importBytes(t, data), "Name its packages")
	if w := importBytes(t, data, "./..."); w.Lines[0].Code != hotLine {
		t.Errorf("got %+v and %q", w.Lines, w.Notes)
	}
	files["work/work.go"] = strings.Replace(files["work/work.go"], hotLine, `key = name[:i%2]; fmt.Print()`, 1)
	files["work/work.go"] = strings.Replace(files["work/work.go"], "h*h + 7", "h/3 + h/5 + h/7", 1)
	testenv.WriteFiles(t, ".", files)
	wantUnquoted(t, importBytes(t, data, "./..."), "does not compile to")
}

// largeProfile has random stacks, which are the worst case: no two merge.
func largeProfile(samples int) *profile.Profile {
	const functions, lines, depth = 4000, 8, 24
	random := rand.New(rand.NewPCG(1, 2))
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	for i := range functions {
		pkg := []string{"example.com/service", "encoding/json", "net/http", "runtime"}[i%4]
		f := &profile.Function{ID: uint64(i + 1), Name: fmt.Sprint(pkg, ".f", i), Filename: fmt.Sprint(pkg, "/f", i%50, ".go")}
		p.Function = append(p.Function, f)
		for line := range lines {
			p.Location = append(p.Location, &profile.Location{ID: uint64(len(p.Location) + 1), Line: []profile.Line{{Function: f, Line: int64(i + line)}}})
		}
	}
	for range samples {
		s := &profile.Sample{Value: []int64{1e7}}
		for range depth {
			s.Location = append(s.Location, p.Location[random.IntN(len(p.Location))])
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func TestALineKeepsItsShareAmongVeryManyStacks(t *testing.T) {
	const samples = 40_000
	p := largeProfile(samples)
	hot := &profile.Sample{Location: []*profile.Location{p.Location[30], p.Location[10], p.Location[0], p.Location[1]}, Value: []int64{samples * 1e7}}
	p.Sample = append(p.Sample, hot)
	var data bytes.Buffer
	if err := p.WriteUncompressed(&data); err != nil {
		t.Fatal(err)
	}
	if w := importBytes(t, data.Bytes()); w.Lines[0].Function != "service.f0" || w.Lines[0].Share != 0.5 || w.Nanos != 2*samples*1e7 {
		t.Errorf("got %+v of %v", w.Lines, w.Nanos)
	}
}

// BenchmarkImport takes a profile of 50 MB, compressed.
func BenchmarkImport(b *testing.B) {
	var data bytes.Buffer
	if err := largeProfile(950_000).Write(&data); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(data.Len()))
	b.ReportAllocs()
	for b.Loop() {
		importBytes(b, data.Bytes())
	}
}
