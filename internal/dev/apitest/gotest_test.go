package apitest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/report"
)

// results returns each result line's name and units, in order, but for the quiet figures that only some samples have.
func results(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "Benchmark") && len(fields) > 2 {
			units := slices.DeleteFunc(fields[2:],
				func(f string) bool {
					_, err := strconv.ParseFloat(f, 64)
					return err == nil || strings.HasPrefix(f, "quiet-") && f != string(record.QuietShare)
				})
			slices.Sort(units)
			lines = append(lines, fields[0]+" "+strings.Join(units, " "))
		}
	}
	return lines
}

func TestBothDriversPrintTheSame(t *testing.T) {
	fromGoTest := testenv.Go(t, nil, "test", "-bench=.", "-count=2", "-benchtime=1ms",
		"-ridgeline.budget=64MiB", "-ridgeline.deep")
	options := brief(".")
	options.Budget, options.Deep = 64<<20, true
	var fromRun strings.Builder
	if err := ridgeline.Run(t.Context(), options, &fromRun); err != nil {
		t.Fatal(err)
	}
	got, want := results(fromGoTest), results(fromRun.String())
	if !slices.Equal(got, want) || len(got) < 40 {
		t.Errorf("go test printed\n%q\nand Run printed\n%q", got, want)
	}
	if half := len(got) / 2; !slices.Equal(got[:half], got[half:]) {
		t.Error("the rounds are not interleaved")
	}
}

func TestFiguresAreBenchstats(t *testing.T) {
	text := testenv.Go(t, nil, "test", "-bench=Memory/L[12]|Compute|Latency/L1", "-count=9", "-benchtime=1ms")
	path := filepath.Join(t.TempDir(), "bench.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	p, err := report.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(testenv.Go(t, nil, "tool", "benchstat", "-format=csv", path)))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	theirs, unit := map[string][]string{}, ""
	for _, row := range rows {
		if len(row) == 3 && row[2] == "CI" {
			unit = row[1]
		} else if len(row) == 3 {
			theirs[regexp.MustCompile(`-\d+$`).ReplaceAllString(row[0], "")+" "+unit] = row[1:]
		}
	}
	for _, m := range p.Measurements() {
		unit, scale := m.Unit, 1.0
		if unit == "ns/load" {
			unit, scale = "sec/load", 1e-9
		}
		want := theirs[m.Benchmark+" "+unit]
		if want == nil {
			t.Fatalf("benchstat has no %s in %s", m.Benchmark, unit)
		}
		median, _ := strconv.ParseFloat(want[0], 64)
		spread := fmt.Sprintf("%.0f%%", 100*max(m.Interval.High/m.Median-1, 1-m.Interval.Low/m.Median))
		if math.Abs(m.Median*scale/median-1) > 1e-9 || spread != want[1] {
			t.Errorf("%s: got %v ± %s, and benchstat has %v", m.Benchmark, m.Median, spread, want)
		}
	}
}

// The testing package is the oracle: it prints what a pattern selects in a scratch package.
func TestPatternsMatchAsInGoTest(t *testing.T) {
	names := []string{"A/x=1/y=1", "A/x=1/y=2", "A/x=2/y=1", "AB/x=1", "C/[a]"}
	dir := t.TempDir()
	source := `package p
import "testing"
func run(b *testing.B, names ...string) { for _, n := range names { b.Run(n, func(*testing.B) {}) } }
func BenchmarkA(b *testing.B) { run(b, "x=1/y=1", "x=1/y=2", "x=2/y=1") }
func BenchmarkAB(b *testing.B) { run(b, "x=1") }
func BenchmarkC(b *testing.B) { run(b, "[a]") }`
	if err := os.WriteFile(filepath.Join(dir, "p_test.go"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(dir, "p.test.exe")
	testenv.Go(t, nil, "test", "-c", "-o", binary, filepath.Join(dir, "p_test.go"))
	for _, pattern := range []string{
		".", "A$", "^A", "^BenchmarkA/", "A//y=2", "A/y=1",
		"A/x=(1|2)/2|C", "/[/1]", `C/\[`, "A/x=1/y=1/z", "AB//z|AB", "A/x=2|/x=1",
	} {
		output, err := exec.CommandContext(t.Context(), binary, "-test.bench="+pattern,
			"-test.benchtime=1x", "-test.cpu=1").Output()
		compiled, err2 := benchmatch.Compile(pattern)
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		for _, name := range names {
			if want := bytes.Contains(output, []byte("Benchmark"+name+" ")); compiled.Match(name) != want {
				t.Errorf("%q on %s: go test says %v", pattern, name, want)
			}
		}
	}
}

func TestEveryFamilyHasABenchmark(t *testing.T) {
	listed := strings.Fields(testenv.Go(t, nil, "test", "-list=^Benchmark", "."))
	for _, family := range record.Families() {
		if !slices.Contains(listed, "Benchmark"+string(family)) {
			t.Errorf("the root package has no Benchmark%s", family)
		}
	}
}

func TestEachRoundTakesOneSampleForEachOfTheFlagsCPUs(t *testing.T) {
	for cpus, want := range map[string]int{"1": 4, "1,2": 8} {
		text := testenv.Go(t, nil, "test", "-bench=Compute/dtype=float32/policy=single", "-count=4", "-benchtime=1ms", "-cpu="+cpus)
		if got := len(results(text)); got != want {
			t.Errorf("-cpu=%s gave %d samples, want %d", cpus, got, want)
		}
	}
}
