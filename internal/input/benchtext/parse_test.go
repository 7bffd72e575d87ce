package benchtext

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func parseBytes(data []byte) (*File, error) {
	in, err := input.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return Parse(in)
}

func isUnclosed(problem string) bool { return strings.Contains(problem, "ends without PASS") }

func samples(f *File) (n int) {
	for _, s := range f.Others {
		n += len(s.Values("ns/op"))
	}
	return n
}

func TestRealFilesGiveAllTheirResults(t *testing.T) {
	want := map[string][2]int{ // result lines, distinct benchmarks
		"benchstat-crc-old.txt": {360, 36}, "windows-utf16-crlf-verbose.txt": {7, 7}, "test2json.jsonl": {2, 2},
		"multi-package-duplicate-names.txt": {4, 4}, "darwin-arm64-fail-mid-run.txt": {165, 30},
		"darwin-arm64-custom-unit.txt": {270, 45}, "cpu-list-parallel.txt": {108, 36}, "ci-timestamps.txt": {8, 8},
	}
	for _, path := range testenv.Shared(t, "gobench/*") {
		name := filepath.Base(path)
		f, err := parseBytes(testenv.Read(t, path))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := [2]int{samples(f), len(f.Others)}; got != want[name] || f.Others[0].Platform == "" {
			t.Errorf("%s: got %v on %q, want %v", name, got, f.Others[0].Platform, want[name])
		}
		unclosed := slices.ContainsFunc(f.Problems, isUnclosed)
		f.Problems = slices.DeleteFunc(f.Problems, isUnclosed)
		if fails := strings.Contains(name, "fail"); fails != (len(f.Problems) > 0) ||
			fails && !strings.HasPrefix(f.Problems[0], "line 34: --- FAIL") {
			t.Errorf("%s: problems are %q", name, f.Problems)
		}
		if unclosed != (name == "ci-timestamps.txt") {
			t.Errorf("%s: problems are %q", name, f.Problems)
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	const good = "BenchmarkA-2 \t10\t5 ns/op\t8 B/op\n"
	for _, c := range []struct {
		tail, problem string
		samples       int
	}{
		{"BenchmarkA-2 \t10\t5 ns/op\t8 B/op", "", 2},
		{"BenchmarkA-2 \t10\t5 ns/op\t8 B/o", "line 2: BenchmarkA-2 is left out: the line is cut off", 1},
		{"BenchmarkA-2 \t10\t5 ns/op", "line 2: BenchmarkA-2 is left out: the line is cut off", 1},
		{"BenchmarkB-2 \t10\t5 ns/", "line 2: BenchmarkB-2 is left out", 1},
		{"BenchmarkA-2 \t10\t5\n", "line 2: BenchmarkA-2 is left out", 1},
		{"BenchmarkA-2 \t10\t5,5 ns/op\n", "line 2: BenchmarkA-2 is left out", 1},
		{"BenchmarkA-2 \t", "line 2: BenchmarkA-2 is cut off", 1},
		{"BenchmarkA-2 \t10\tNaN ns/op\n", "line 2: BenchmarkA-2 has NaN", 1},
		{"BenchmarkA-2 \tpanic: boom\n", "line 2: panic: boom", 1},
		{"\nFAIL\n", "line 3: FAIL", 1},
		{"# ridgeline {\"version\":1,\"ru", "line 2: a line of host facts", 1},
		{"BenchmarkClock/policy=single \t1\t0 GHz\n", "line 2: BenchmarkClock/policy=single is left out", 1},
		{"BenchmarkA-2 \thello\nlog: more\n  10\t5 ns/op\t8 B/op\n", "", 2},
		{"BenchmarkD\xe9 \x1b[1m1 2 ns/op\n", "", 2},
		{"Benchmarking is fun\nBenchmark results follow\nBenchmarkA\n", "", 1},
		{"BenchmarkA-2 \t10\t" + strings.Repeat("1 x ", 20_000) + "\n" + good, "longer than 60 KiB", 2},
	} {
		f, err := parseBytes([]byte(good + c.tail))
		if err != nil {
			t.Fatal(err)
		}
		problems := strings.Join(slices.Concat(slices.DeleteFunc(f.Problems, isUnclosed), f.Notes), "\n")
		if !strings.Contains(problems, c.problem) || (problems == "") != (c.problem == "") || samples(f) != c.samples {
			t.Errorf("%.60q: got %d samples and %q", c.tail, samples(f), problems)
		}
	}
}

func TestResultsUnderOtherLabelsStayApart(t *testing.T) {
	f, err := parseBytes([]byte("commit: a\nBenchmarkA 1 5 ns/op\ncommit: b\nBenchmarkA 1 6 ns/op\ncommit: a\nBenchmarkA 1 7 ns/op\n"))
	if err != nil || len(f.Others) != 2 || !slices.Equal(f.Others[0].Values("ns/op"), []float64{5, 7}) {
		t.Errorf("got %+v, %v", f, err)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	copy(p, bytes.Repeat([]byte{byte(e)}, len(p)))
	return len(p), nil
}

func TestLimits(t *testing.T) {
	if _, err := Parse(input.Limit(endless('x'), 1<<22, errors.ErrUnsupported)); !errors.Is(err,
		errors.ErrUnsupported) {
		t.Errorf("an endless line gave %v", err)
	}
	if _, err := Parse(input.Limit(endless('\n'), 1<<16, errors.ErrUnsupported)); !errors.Is(err,
		errors.ErrUnsupported) {
		t.Errorf("an endless file gave %v", err)
	}
	if _, err := Parse(strings.NewReader(`# ridgeline {"version":2,"run":7}`)); err == nil ||
		!strings.Contains(err.Error(), "version 2") {
		t.Errorf("a newer version gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("goos: linux\r\nUnit x better=lower\nBenchmarkA-2 \t10\t5 ns/op\n--- FAIL: x\nPASS"))
	f.Add([]byte(`2023-05-24T15:53:18Z {"Action":"output","Output":"BenchmarkClock/policy=single 1 3 GHz\n"}`))
	f.Add([]byte("\xff\xfeB\x00e\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseBytes(data)
		if err != nil {
			return
		}
		for _, s := range file.Others {
			for _, m := range s.Metrics {
				if slices.ContainsFunc(m.Values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
					t.Errorf("%s has %v", s.Name, m.Values)
				}
			}
		}
	})
}

func TestEachUnitKeepsItsOwnDirection(t *testing.T) {
	f, err := parseBytes([]byte("Unit MB/req better=higher\nUnit B/req better=higher\nUnit B/req assume=exact better=lower\nUnit x\n"))
	if want := (map[string]record.Direction{"MB/req": record.Higher, "B/req": record.Lower}); err != nil ||
		!maps.Equal(f.Better, want) {
		t.Errorf("got %v, %v", f.Better, err)
	}
}
