package compare_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
)

// transcript writes what `go test -bench` prints, with a benchmark's own printing wherever it can land.
type transcript struct {
	*rand.Rand
	verbose, quiet bool
	text           strings.Builder
	// between holds the spans of text from one package's PASS to the next one's header.
	between [][2]int
}

func chatter() []string {
	return []string{
		"loading... ", "\n", ".", "2026/03/01 10:00:0# opened the store\n",
		"2026-03-01T10:00:0#Z ready\n", "# events/sec\n",
		"rows: #\n", "events/sec: 40#\n", "dir: /tmp/x#\n", "cpu: #%\n", "signal: #\n",
		"step #", "# # apples\n", "#\t# apples\n",
		"ok done\n", "FAIL: a check that we expect to\n", "BenchmarkA #\n", "running BenchmarkB... ", "Benchmarking\n",
		`{"level":"info","n":#}` + "\n", "\r#%", "\x1b[32mfine\x1b[0m\n", "panic: recovered\n",
		`{"Action":"login"}` + "\n", `{"Action":"start"}` + "\n", "--- FAIL: as expected\n",
		"  x.go:#: hello", "pkg: loaded #\n",
	}
}

func (t *transcript) print(format string) {
	if !t.quiet {
		t.text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(1+t.IntN(9))))
	}
}

// write makes the benchmark with the index slow twice as slow.
func (t *transcript) write(slow int, prints []string) string {
	const packages, perPackage, count = 3, 2, 6
	for p := range packages {
		header := fmt.Sprintf("goos: linux\ngoarch: amd64\npkg: example.com/p%d\ncpu: Some CPU\n", p)
		for b := range perPackage {
			index, name := perPackage*p+b, "Benchmark"+string(rune('A'+b))
			if b == 0 && !t.verbose {
				t.print(prints[index])
			}
			if b == 0 && p > 0 {
				t.between[p-1][1] = t.text.Len()
			}
			switch {
			case b == 0 && t.verbose:
				t.text.WriteString(header + name + "\n")
			case b == 0:
				t.text.WriteString(header)
			case t.verbose:
				t.text.WriteString(name + "\n")
			default:
				t.print(prints[index])
			}
			for i := range count {
				t.result(name, prints[index], 1000+i+1000*oneIf(index == slow))
			}
		}
		t.text.WriteString("PASS")
		t.between = append(t.between, [2]int{t.text.Len(), 1 << 30})
		fmt.Fprintf(&t.text, "\nok  \texample.com/p%d\t1.5s\n", p)
	}
	return t.text.String()
}

func (t *transcript) result(name, printed string, nanos int) {
	if t.verbose {
		t.print(printed)
	}
	fmt.Fprintf(&t.text, "%-16s\t", name+"-4")
	if !t.verbose {
		t.print(printed)
	}
	fmt.Fprintf(&t.text, "%8d\t%10d ns/op\n", []int{100, 123456789}[t.IntN(2)], nanos)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// asLogged puts a prefix before each line, or wraps it as -json does.
func asLogged(random *rand.Rand, text string) string {
	prefixes := []string{
		"", "", "#15 %d.%03d ", "bench-1  | ", "[pod/bench-7d9f/go] ", "[2026-03-01T10:00:%02d.%03dZ] ", "[INFO] ",
		"Mar  1 10:00:%02d host go[%d]: ", "%6d.%d\t", "0: ", "    ", "json",
	}
	prefix := prefixes[random.IntN(len(prefixes))]
	var logged strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case prefix == "json":
			event, _ := json.Marshal(struct{ Action, Output string }{"output", line})
			line = string(event) + "\n"
		case strings.Contains(prefix, "%"):
			line = fmt.Sprintf(prefix, random.IntN(60), random.IntN(1000)) + line
		default:
			line = prefix + line
		}
		logged.WriteString(line)
	}
	return logged.String()
}

func gate(old, recent string, options compare.GateOptions) (compare.Status, string) {
	var sides []*compare.Side
	for _, text := range []string{old, recent} {
		result, err := analysis.OfText(strings.NewReader(text))
		if err != nil {
			return compare.Unknown, err.Error()
		}
		sides = append(sides, &compare.Side{Result: result})
	}
	c := compare.New(sides, nil)
	c.RunGate(options)
	return c.Gate.Status, grounds(c)
}

func TestNoDamageTurnsAFailingGateIntoAPass(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		prints := make([]string, 6)
		for i := range prints {
			prints[i] = chatter()[random.IntN(len(chatter()))]
		}
		var writers [2]*transcript
		var texts [2]string
		for side, slow := range []int{-1, random.IntN(len(prints))} {
			writers[side] = &transcript{Rand: random, verbose: random.IntN(3) == 0, quiet: random.IntN(4) == 0}
			texts[side] = writers[side].write(slow, prints)
		}
		old, recent := asLogged(random, texts[0]), asLogged(random, texts[1])
		if status, why := gate(old, recent, compare.GateOptions{RequireAll: true}); status != compare.Fail ||
			strings.Contains(why, "Not judged") || strings.Contains(why, "too few") {
			t.Fatalf("seed %d: got %s (%s) from\n%s\nand\n%s", seed, status, why, old, recent)
		}
		for range 8 {
			side := random.IntN(2)
			at, cut := random.IntN(len(texts[side])), [2]string{old, recent}
			cut[side] = asLogged(random, texts[side][:at])
			options := compare.GateOptions{
				RequireAll: slices.ContainsFunc(writers[side].between,
					func(span [2]int) bool { return span[0] <= at && at <= span[1] }),
			}
			if status, _ := gate(cut[0], cut[1], options); status == compare.Pass {
				t.Fatalf("seed %d: the gate passes with side %d cut to\n%s", seed, side, cut[side])
			}
		}
	}
}

func TestEveryBenchmarkIsAccountedFor(t *testing.T) {
	const header = "goos: linux\ngoarch: amd64\npkg: p\n"
	steady, b := header+samples("A", 8, 100, "ns/op"), samples("B", 8, 100, "ns/op")
	const skip = "BenchmarkB\n    b_test.go:9: no server\n--- SKIP: BenchmarkB\n"
	for name, c := range map[string]struct {
		old, recent     string
		plain, requires compare.Status
		why             string
	}{
		"removed":             {b, "", compare.Pass, compare.Unknown, "Removed"},
		"added":               {"", b, compare.Pass, compare.Pass, ""},
		"skipped on the base": {skip, b, compare.Unknown, compare.Unknown, "it was skipped: no server"},
		"its parent skipped": {samples("B/n=1", 8, 100, "ns/op"), skip, compare.Unknown,
			compare.Unknown, "p.B/n=1"},
		"skipped on both":       {skip, skip, compare.Pass, compare.Unknown, "no side has a result"},
		"zero iterations":       {b, "BenchmarkB 0 0 ns/op\n", compare.Unknown, compare.Unknown, "0 iterations"},
		"a negative time":       {b, "BenchmarkB 5 -3 ns/op\n", compare.Unknown, compare.Unknown, "0 or less"},
		"one repeat skipped":    {b, b + "BenchmarkB 0 NaN ns/op\n", compare.Pass, compare.Pass, ""},
		"a NaN beside the time": {b, strings.ReplaceAll(b, "\n", " NaN hits\n"), compare.Pass, compare.Pass, ""},
		"no time on one side":   {b, samples("B", 8, 1, "B/op"), compare.Unknown, compare.Unknown, "gives no time"},
		"no known unit": {samples("B", 8, 1, "x"), samples("B", 8, 1, "x"),
			compare.Unknown, compare.Unknown, "direction"},
		"a count seen once": {"BenchmarkB 1 0 allocs/op\n", "BenchmarkB 1 1 allocs/op\n",
			compare.Unknown, compare.Unknown, "too few"},
		"labels that differ": {"k: a\n" + b + "k: b\n" + b, "k: c\n" + b,
			compare.Unknown, compare.Unknown, "do not line up"},
		"a package at the end":   {"", "pkg: x/q\n" + b, compare.Pass, compare.Unknown, "ends before x/q"},
		"cut, then a second run": {b, b + header + b, compare.Unknown, compare.Unknown, "a new run starts"},
	} {
		old, recent := steady+c.old+"PASS\n", steady+c.recent+"PASS\n"
		plain, _ := gate(old, recent, compare.GateOptions{})
		requires, why := gate(old, recent, compare.GateOptions{RequireAll: true})
		if plain != c.plain || requires != c.requires || !strings.Contains(why, c.why) {
			t.Errorf("%s: got %s, and with all required %s: %s", name, plain, requires, why)
		}
	}
}
