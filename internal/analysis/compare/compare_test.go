package compare_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// samples returns n result lines, a little apart, from value upwards.
func samples(name string, n int, value float64, unit string) (text string) {
	for i := range n {
		text += fmt.Sprintf("Benchmark%s 1 %v %s\n", name, value*(1+float64(i)/1000), unit)
	}
	return text
}

func mustCompare(t *testing.T, thresholds string, texts ...string) *compare.Comparison {
	t.Helper()
	var sides []*compare.Side
	for i, text := range texts {
		sides = append(sides, &compare.Side{Label: "s" + strconv.Itoa(i), Result: synthetic.Analyse(t, []byte(text))})
	}
	var limits compare.Thresholds
	for text := range strings.FieldsSeq(thresholds) {
		if err := limits.Add(text); err != nil {
			t.Fatal(err)
		}
	}
	return compare.New(sides, limits)
}

// grounds words the gate's regressions and obstacles.
func grounds(c *compare.Comparison) string {
	return strings.Join(slices.Concat(wording.Regressions(c), phrase.Sentences(c.Gate.Obstacles)), " ")
}

func TestGate(t *testing.T) {
	const end = "PASS\n"
	timed := func(value float64) string { return samples("A-2", 8, value, "ns/op") + end }
	in := func(unit string, value float64) string { return samples("A-2", 8, value, unit) + end }
	many := func(n int, first float64) (text string) {
		for i := range 40 {
			text, first = text+samples(fmt.Sprint("B", i), n, first, "ns/op"), 100
		}
		return text + end
	}
	allocs := func(n int) string {
		return strings.Repeat(fmt.Sprintf("BenchmarkA 1 5 ns/op %d allocs/op\n", n), 2) + end
	}
	tied := func(values string) (text string) {
		for i, value := range strings.Fields(values) {
			text += fmt.Sprintf("BenchmarkA %d %s MB/s\n", i+1, value)
		}
		return text + end
	}
	for name, c := range map[string]struct {
		old, new, thresholds string
		want                 compare.Status
		says                 string
	}{
		"slower":             {timed(100), timed(110), "", compare.Fail, "to 110 ns/op (+10.0%"},
		"slightly slower":    {timed(100), timed(104), "", compare.Pass, ""},
		"faster":             {timed(100), timed(50), "", compare.Pass, ""},
		"a rise in MB/s":     {in("MB/s", 100), in("MB/s", 200), "", compare.Pass, ""},
		"a fall in MB/s":     {in("MB/s", 100), in("MB/s", 90), "", compare.Fail, "MB/s"},
		"an unknown unit":    {in("errors/s", 100) + timed(1), in("errors/s", 1) + timed(1), "", compare.Pass, ""},
		"only unknown units": {in("hits", 100), in("hits", 1), "", compare.Unknown, "known direction"},
		"a declared direction": {in("hits", 100), "Unit hits better=higher\n" + in("hits", 1),
			"", compare.Fail, "hits"},
		"a threshold by name":   {timed(100), timed(110), "^A$=20% 1%", compare.Pass, ""},
		"just over a threshold": {timed(100), timed(121), "20%", compare.Fail, "threshold 20%"},
		"just under it":         {timed(100), timed(119), "20%", compare.Pass, ""},
		"just over the default": {timed(100), timed(105.5), "", compare.Fail, "threshold 5%"},
		"another unit's":        {timed(100), timed(110), "A@B/op=20%", compare.Fail, ""},
		"a first allocation":    {allocs(0), allocs(1), "", compare.Fail, "from 0 to 1 allocs/op"},
		"too few": {samples("A", 3, 100, "ns/op") + end,
			samples("A", 3, 200, "ns/op") + end, "", compare.Unknown, "at least 4"},
		"too few for so many": {many(6, 100), many(6, 200), "", compare.Unknown,
			"40 comparisons, each side needs at least 7"},
		"enough for so many": {many(7, 100), many(7, 200), "", compare.Fail, "B0 "},
		"FAIL":               {timed(100), timed(100) + "--- FAIL: BenchmarkB\n", "", compare.Unknown, "line 10"},
		"cut off":            {timed(100), samples("A-2", 8, 100, "ns/op"), "", compare.Unknown, "cut off"},
		"nothing in common": {timed(100), samples("B-2", 8, 100, "ns/op") + end,
			"", compare.Unknown, "no benchmark in common"},
		"another CPU": {"cpu: X\n" + timed(100), "cpu: Y\n" + timed(200),
			"", compare.Unknown, "differ in processor"},
		"another core count":        {timed(100), samples("A-8", 8, 100, "ns/op") + end, "", compare.Unknown, "GOMAXPROCS"},
		"noise hides a small shift": {timed(100) + timed(200), timed(95) + timed(230), "", compare.Pass, ""},
		"noise hides a large one":   {timed(100) + timed(200), timed(95) + timed(280), "", compare.Unknown, "too large to pass: A"},
		"a tripled time with one hiccup": {many(9, 100) + samples("B0", 1, 320, "ns/op") + end, many(10, 300), "",
			compare.Unknown, "too large to pass: B0 (+"},
		"ties and unequal counts": {tied("7 7 7 7 7 7 7 7 6 6"), tied("6 6 7"), "", compare.Unknown, "too large to pass"},
		"a negative metric":       {"Unit gain better=higher\n" + in("gain", -100), in("gain", -120), "", compare.Fail, "gain"},
	} {
		comparison := mustCompare(t, c.thresholds, c.old, c.new)
		comparison.RunGate(compare.GateOptions{})
		if g := comparison.Gate; g.Status != c.want || !strings.Contains(grounds(comparison), c.says) {
			t.Errorf("%s: got %+v, want %s and %q", name, g, c.want, c.says)
		}
	}
}

func TestNamesLineUp(t *testing.T) {
	lines := func(names string) string {
		return "Benchmark" + strings.ReplaceAll(names, " ", " 1 5 ns/op\nBenchmark") + " 1 5 ns/op\n"
	}
	for _, c := range []struct{ old, new, shared, vanished, appeared string }{
		{"A-2 B-2", "A-64 C-64", "A", "B", "C"},
		{"A B", "A-8 B-8", "A B", "", ""},
		{"A A-2 A-4", "A A-2 A-4", "A A-2 A-4", "", ""},
		{"A A-2 A-4", "A-4", "A-4", "A A-2", ""},
		{"N-1 N-2", "N-1-8 N-2-8", "N-1 N-2", "", ""},
	} {
		comparison := mustCompare(t, "", lines(c.old), lines(c.new))
		var shared []string
		for _, change := range comparison.Changes() {
			shared = append(shared, change.Name)
		}
		if got := fmt.Sprint(shared, comparison.Vanished,
			comparison.Appeared); got != fmt.Sprintf("[%s] [%s] [%s]", c.shared, c.vanished, c.appeared) {
			t.Errorf("%q against %q: got %s", c.new, c.old, got)
		}
	}
}

func TestFiguresAreBenchstats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts, paths []string
	for side := range 2 {
		var text string
		for i := range 12 {
			for range 6 + i {
				text += fmt.Sprintf("BenchmarkN%d-2 1 %.0f MB/s\n", i, 100+float64(side*i)+10*random.Float64())
			}
		}
		texts, paths = append(texts, text), append(paths, filepath.Join(t.TempDir(), "bench.txt"))
		if err := os.WriteFile(paths[side], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	reader := csv.NewReader(strings.NewReader(testenv.Go(t, nil, "tool", "benchstat",
		"-format=csv", "-alpha=1", paths[0], paths[1])))
	reader.FieldsPerRecord = -1
	table, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range mustCompare(t, "", texts...).Rows {
		theirs := table[slices.IndexFunc(table, func(cells []string) bool { return cells[0] == row.Name+"-2" })]
		var ours []string
		for i, cell := range row.Cells {
			median, _ := strconv.ParseFloat(theirs[1+2*i], 64)
			theirs[1+2*i] = fmt.Sprintf("%.6g", median/1e6)
			ours = append(ours, fmt.Sprintf("%.6g", cell.Median),
				fmt.Sprintf("%.0f%%", 100*max(cell.Interval.High/cell.Median-1, 1-cell.Interval.Low/cell.Median)))
		}
		ours = append(ours, fmt.Sprintf("%+.2f%%", 100**row.Cells[1].Change),
			fmt.Sprintf("p=%.3f n=%d", *row.Cells[1].P, len(row.Cells[1].Samples)))
		if got, want := strings.Replace(strings.Join(ours, " "), "+0.00%", "0.00%", 1),
			strings.Join(theirs[1:], " "); got != want {
			t.Errorf("%s: got %q, and benchstat has %q", row.Name, got, want)
		}
	}
}

// slowed takes a fifth off the values in a unit.
func slowed(text, unit string) string {
	return regexp.MustCompile(`\t[\d.e+]+ (quiet-)?`+unit).ReplaceAllStringFunc(text, func(metric string) string {
		value, _ := strconv.ParseFloat(strings.Fields(metric)[0], 64)
		return fmt.Sprintf("\t%v %s", value*0.8, strings.Fields(metric)[1])
	})
}

func TestTheSuite(t *testing.T) {
	options := measure.Options{Bench: "Compute/float64/single|Memory/L3/single/read|Clock/single"}
	old := string(synthetic.Text(t, synthetic.Server(2), options, 1))
	again := string(synthetic.Text(t, synthetic.Server(2), options, 2))
	slowClock := slowed(slowed(slowed(again, "GOP/s"), "GB/s"), "GHz")
	options.Caches = map[roofline.Level]int64{"L3": 1 << 20}
	for text, want := range map[string]string{
		slowClock: "pass",
		strings.ReplaceAll(slowed(again, "OP/cycle"), `"synthetic"`,
			`"other"`): "fail.*OP/cycle.*loop for it changed from synthetic to other",
		string(synthetic.Text(t, synthetic.Server(2), options, 3)): "unknown.*working sets",
	} {
		c := mustCompare(t, "", old, text)
		if c.RunGate(compare.GateOptions{}); !regexp.MustCompile(want).MatchString(string(c.Gate.Status)+grounds(c)) ||
			len(c.Gate.Regressions) > 1 {
			t.Errorf("got %+v, want %s", c.Gate, want)
		}
	}

	work := func(nanos float64) string { return samples("W-8", 8, nanos, "ns/op 1000 float64-ops/op") + "PASS\n" }
	c := mustCompare(t, "", old+work(100), slowClock+work(125))
	if share := c.Shares[0].Fractions; math.Abs(*share[1] / *share[0] - 1) > 0.03 || !c.Controls[0].Moved() {
		t.Errorf("on a slower machine, the share went from %v to %v, and the controls are %+v",
			*share[0], *share[1], c.Controls)
	}
	if c := mustCompare(t, "", old+work(100), again+work(125)); slices.ContainsFunc(c.Controls,
		func(c compare.Control) bool { return c.Moved() }) {
		t.Errorf("on the same machine, the controls are %+v", c.Controls)
	}
}

func TestARunOfTheFirstReleaseComparesWithANewOne(t *testing.T) {
	text := string(synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Latency/L[12]"}, 1))
	released := regexp.MustCompile(`\t\S+ quiet-\S+|,"window_bytes":\d+`).ReplaceAllString(
		string(synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Latency/L[12]"}, 2)), "")
	c := mustCompare(t, "", released, text)
	isOfMethod := func(w compare.Warning) bool {
		_, is := w.(compare.MethodChanged)
		return is
	}
	c.RunGate(compare.GateOptions{})
	if _, judged := c.Tally(); c.Gate.Status != compare.Pass || judged != 2 || !slices.ContainsFunc(c.Warnings, isOfMethod) {
		t.Errorf("%d cases were judged, with %+v and the warnings %+v", judged, c.Gate, c.Warnings)
	}
}

func TestRank(t *testing.T) {
	var texts []string
	for i, rate := range []float64{100, 101, 60, 99, 102} {
		texts = append(texts, samples(fmt.Sprint("Copy-", []int{8, 8, 2, 8, 8}[i]), 1, rate, "MB/s"))
	}
	c := mustCompare(t, "", append(texts, samples("Other", 1, 1, "ns/op"))...)
	if err := c.Rank("Cop"); err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, e := range c.Ranking.Entries {
		order = append(order, fmt.Sprint(e.Label, ":", e.Rank, e.RankPerCore, e.Outlier))
	}
	if got := fmt.Sprint(order, c.Ranking.Missing); got != "[s4:1 2 false s1:1 2 false s0:1 2 false s3:1 2 false s2:5 1 true] [s5]" {
		t.Errorf("got %s", got)
	}
	if err := c.Rank("."); err == nil {
		t.Error("a pattern that matches two benchmarks was accepted")
	}
}

func TestEveryUnitThatIsNamedMustBeJudged(t *testing.T) {
	counted, bare := samples("A", 8, 100, "ns/op 0 allocs/op")+"PASS\n", samples("A", 8, 100.01, "ns/op")+"PASS\n"
	for _, c := range []struct{ after, unit, want string }{
		{counted, "allocs/op", "pass"},
		{bare, "allocs/op", "unknown --unit names allocs/op, which only one side has for A."},
		{counted, "alloc/op", "unknown --unit names alloc/op, but no benchmark is judged in that unit."},
	} {
		comparison := compare.New(mustCompare(t, "", counted, c.after).Sides, nil, "ns/op", c.unit)
		comparison.RunGate(compare.GateOptions{})
		if got := strings.TrimSpace(fmt.Sprint(comparison.Gate.Status, " ", grounds(comparison))); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// BenchmarkRenamedPackages takes time in proportion to its input.
func BenchmarkRenamedPackages(b *testing.B) {
	for _, packages := range []int{2000, 20_000} {
		var sides []*compare.Side
		for _, stem := range []string{"p", "q"} {
			var text []byte
			for i := range packages {
				text = fmt.Appendf(text, "pkg: %s%d\nBenchmarkA-2 100 %d ns/op\nPASS\n", stem, i, 100+i)
			}
			sides = append(sides, &compare.Side{Label: stem, Result: synthetic.Analyse(b, text)})
		}
		b.Run(strconv.Itoa(packages), func(b *testing.B) {
			for b.Loop() {
				compare.New(sides, nil)
			}
		})
	}
}

func TestAnyLetsAChangeFromZeroPass(t *testing.T) {
	before, after := samples("A", 6, 0, "allocs/op")+"PASS\n", samples("A", 6, 2000, "allocs/op")+"PASS\n"
	for threshold, want := range map[string]compare.Status{"A=300%": compare.Fail, "A@allocs/op=any": compare.Pass, "Z=any": compare.Fail} {
		c := mustCompare(t, threshold, before, after)
		if c.RunGate(compare.GateOptions{}); c.Gate.Status != want {
			t.Errorf("%s: got %s", threshold, c.Gate.Status)
		}
	}
	if new(compare.Thresholds).Add("any") == nil {
		t.Error("a threshold that turns the whole gate off was taken")
	}
}

func TestThePrintedEntriesLetTheGatePass(t *testing.T) {
	run := func(time, allocs, bytes float64) (text string) {
		for _, name := range []string{"A", "B/n=1"} {
			text += samples(name, 8, time, "ns/op") + samples(name, 8, allocs, "allocs/op") + samples(name, 8, bytes, "B/op")
		}
		return text + "PASS\n"
	}
	before, after := run(100, 0, 1000), run(200, 20, 1500)
	c := mustCompare(t, "", before, after)
	c.RunGate(compare.GateOptions{})
	var thresholds []string
	for _, entry := range regexp.MustCompile(`threshold: "(.*?)"`).FindAllStringSubmatch(wording.HowToAccept(c), -1) {
		thresholds = append(thresholds, entry[1])
	}
	c = mustCompare(t, strings.Join(thresholds, " "), before, after)
	if c.RunGate(compare.GateOptions{}); c.Gate.Status != compare.Pass || len(thresholds) != 4 {
		t.Errorf("%q give %s", thresholds, c.Gate.Status)
	}
}
