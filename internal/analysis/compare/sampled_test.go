package compare_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// sampled is a text of the runner with one benchmark.
type sampled struct {
	facts  string
	lines  int
	nanos  func(line int) float64
	cycles func(line int) float64 // 0 for a line without
	ghz    float64
}

const (
	fromBench = `{"unix_timestamp_ns":1,"method":"whole-runs"}`
	inTurn    = `{"unix_timestamp_ns":1,"method":"whole-runs","first_rounds":5}`
	released  = `{"unix_timestamp_ns":1}`
)

func around(value float64) func(int) float64 {
	return func(line int) float64 { return value * (1 + float64(line*7%10)/1000) }
}

func (s sampled) String() string {
	text := `# ridgeline {"version":1,"sampling":` + s.facts + "}\n"
	for line := range s.lines {
		text += fmt.Sprintf("BenchmarkA 1 %v ns/op %v MB/s", s.nanos(line), 1e3/s.nanos(line))
		if cycles := s.cycles(line); cycles > 0 {
			text += fmt.Sprintf(" %v quiet-cycles/op %v quiet-ns/op 0.5 quiet-share", cycles, cycles/s.ghz)
		}
		text += "\n"
	}
	return text + "PASS\n"
}

// layouts makes every other line, or all but a few, half as slow again.
func layouts(value float64, isSlow func(line int) bool) func(int) float64 {
	return func(line int) float64 {
		if isSlow(line) {
			return 1.5 * around(value)(line)
		}
		return around(value)(line)
	}
}

func TestTheRunnersTexts(t *testing.T) {
	none := around(0)
	usual, paired := sampled{fromBench, 12, around(100), around(300), 3}, sampled{inTurn, 40, around(100), none, 3}
	with := func(s sampled, nanos, cycles func(int) float64) sampled {
		s.nanos, s.cycles = nanos, cycles
		return s
	}
	pairs := func(n int, nanos func(int) float64) sampled { return sampled{inTurn, n, nanos, none, 3} }
	odd := func(line int) bool { return line%2 == 1 }
	even := func(line int) bool { return !odd(line) }
	for name, c := range map[string]struct {
		before, after sampled
		want          string
	}{
		"a busier host": {usual, with(usual, around(150), around(300)), "passes"},
		"slower on a calmer one": {usual, with(usual, around(90), around(330)),
			"1 regression .* from 301.* to 331.* quiet-cycles/op"},
		"RAM on a faster clock":      {usual, sampled{fromBench, 12, around(100), around(330), 3.3}, "gate (passes|cannot know)"},
		"code on a slower clock":     {usual, sampled{fromBench, 12, around(111), around(300), 2.7}, "passes"},
		"slower at RAM all the same": {usual, sampled{fromBench, 12, around(120), around(396), 3.3}, "1 regression"},
		"it has begun to sleep":      {usual, with(usual, around(500), none), `1 regression .* ns/op \([^)]*\)\.$`},
		"times that wander by more than they moved": {
			with(usual, layouts(100, odd), none), with(usual, layouts(130, odd), none), "cannot know.*too large to pass",
		},
		"another method": {sampled{released, 12, around(100), around(300), 3}, with(usual, around(200), around(600)),
			`cannot know. It saw 0 regressions.*different methods`},
		"the released method on both sides": {
			sampled{released, 12, around(100), around(300), 3}, sampled{released, 12, around(100), around(360), 3}, "1 regression",
		},

		"pairs just under the threshold": {paired, with(paired, around(104), none), "passes"},
		"pairs just over it":             {paired, with(paired, around(106), none), "1 regression .* over 40 pairs"},
		"pairs on a host that swings":    {pairs(9, layouts(100, odd)), pairs(9, layouts(108, odd)), `1 regression .*\(\+8\.0%`},
		"pairs whose medians hide it": {
			pairs(40, layouts(100, func(line int) bool { return line >= 19 })), pairs(40, layouts(110, func(line int) bool { return line >= 21 })),
			`1 regression .* went by \+10\.0% from 150 ns/op`,
		},
		"cleared by few pairs":     {pairs(6, around(100)), pairs(6, around(100)), "passes"},
		"too few pairs":            {pairs(3, around(100)), pairs(3, around(120)), "cannot know.*too few samples of A"},
		"pairs that may hide much": {pairs(16, layouts(100, odd)), pairs(16, layouts(100, even)), "cannot know.*too large to pass"},
	} {
		comparison := mustCompare(t, "", c.before.String(), c.after.String())
		comparison.RunGate(compare.GateOptions{})
		if got := strings.Join(wording.ComparisonSummary(comparison), " "); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestQuietCyclesOfCodeThatAllocatesDriftWithTheHostsLoad(t *testing.T) {
	text := func(cycles, ghz float64, allocations string) string {
		lines := sampled{fromBench, 12, around(cycles / ghz), around(cycles), ghz}.String()
		return strings.ReplaceAll(lines, " MB/s", " MB/s "+allocations)
	}
	for _, c := range []struct {
		cycles, ghz float64
		allocations string
		want        compare.Verdict
	}{
		{324, 3, "1 allocs/op", compare.Regression},
		{324, 2.7, "0 allocs/op", compare.Regression},
		{324, 2.7, "1 allocs/op", compare.Undecided},
		{324, 2.7, "90 B/op 0 allocs/op", compare.Undecided},
		{324, 2.7, "3 B/op 3 once-B/op 0 allocs/op", compare.Regression},
		{360, 2.7, "1 allocs/op", compare.Regression},
		{300, 3, "1 allocs/op", compare.Unchanged},
		{300, 3.3, "1 allocs/op", compare.Undecided}, // an emptier host may hide a slowdown
	} {
		comparison := mustCompare(t, "", text(300, 3, c.allocations), text(c.cycles, c.ghz, c.allocations))
		if got := verdictOnTime(comparison, "A"); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWhatIsAllocatedOnceIsNotJudged(t *testing.T) {
	text := func(metrics string) string { return samples("A", 6, 100, "ns/op "+metrics) + "PASS\n" }
	for after, want := range map[string]compare.Status{
		"3 B/op 3 once-B/op": compare.Pass, "11 B/op 3 once-B/op": compare.Fail, "3 B/op": compare.Fail,
	} {
		c := mustCompare(t, "", text("0 B/op"), text(after))
		if c.RunGate(compare.GateOptions{}); c.Gate.Status != want {
			t.Errorf("%s: got %s", after, c.Gate.Status)
		}
	}
}

func TestTheCompilerIsTheOneThatBuiltTheBenchmarks(t *testing.T) {
	text := func(compiler string) string {
		return sampled{strings.Replace(fromBench, "}", `,"compiler":"`+compiler+`"}`, 1), 6, around(100), around(300), 3}.String()
	}
	c := mustCompare(t, "", text("go1.25.1"), text("go1.26.2"))
	if got := fmt.Sprint(c.HostDifferences, c.Sides[0].Host.Compiler, c.IsOfHosts()); got != "[compiler]go1.25.1false" {
		t.Errorf("got %s", got)
	}
}

func TestPlainFilesInWhichMostTimesMovedPointToBench(t *testing.T) {
	run := func(slowed int) (text string) {
		for i := range 6 {
			text += samples(fmt.Sprint("B", i), 8, 100+20*float64(min(1, max(0, slowed-i))), "ns/op")
		}
		return text + "PASS\n"
	}
	for slowed, want := range map[int]int{1: 0, 4: 1} {
		warnings := phrase.Sentences(mustCompare(t, "", run(0), run(slowed)).Warnings)
		if got := strings.Count(strings.Join(warnings, " "), "`ridgeline bench`"); got != want {
			t.Errorf("with %d of 6 slower: %q", slowed, warnings)
		}
	}
}

func TestAChangeFromZeroHasNoSize(t *testing.T) {
	text := func(counts ...int) string {
		text := `# ridgeline {"version":1,"sampling":` + inTurn + "}\n"
		for _, count := range counts {
			text += fmt.Sprintf("BenchmarkA 1 %d allocs/op\n", count)
		}
		return text + "PASS\n"
	}
	change := mustCompare(t, "", text(0, 0, 0, 0, 0, 0, 0, 0), text(0, 7, 0, 7, 0, 7, 0, 0)).Changes()[0]
	if size := change.DecidingChange(); size != nil {
		t.Errorf("it is %v", *size)
	}
}
