package compare_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// sampled is a text of the sampler with one benchmark.
type sampled struct {
	facts  string
	lines  int
	nanos  func(line int) float64
	cycles func(line int) float64 // 0 for a line without
	ghz    float64
}

const (
	fromBench = `{"unix_timestamp_ns":1}`
	inTurn    = `{"unix_timestamp_ns":1,"first_rounds":6}`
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

func TestTheSamplersTexts(t *testing.T) {
	none := around(0)
	usual, paired := sampled{fromBench, 12, around(100), around(300), 3}, sampled{inTurn, 40, around(100), around(300), 3}
	with := func(s sampled, nanos, cycles func(int) float64) sampled {
		s.nanos, s.cycles = nanos, cycles
		return s
	}
	under := func(n int) func(int) bool { return func(line int) bool { return line < n } }
	for name, c := range map[string]struct {
		before, after sampled
		want          string
	}{
		"a busier host": {usual, with(usual, around(150), around(300)), "passes"},
		"slower on a calmer one": {usual, with(usual, around(90), around(330)),
			"1 regression .* from 301.* to 331.* quiet-cycles/op"},
		"RAM on a faster clock":      {usual, sampled{fromBench, 12, around(100), around(330), 3.3}, "passes"},
		"code on a slower clock":     {usual, sampled{fromBench, 12, around(111), around(300), 2.7}, "passes"},
		"slower at RAM all the same": {usual, sampled{fromBench, 12, around(120), around(396), 3.3}, "1 regression"},
		"it has begun to sleep":      {usual, with(usual, around(500), none), `1 regression .* ns/op \([^)]*\)\.$`},
		"a plain time's drift":       {with(usual, around(100), none), with(usual, around(110), none), "passes"},
		"the same in turn":           {with(paired, around(100), none), with(paired, around(110), none), "1 regression"},
		"just under the threshold":   {paired, with(paired, around(108), around(312)), "passes"},
		"a cost that chunks miss":    {paired, with(paired, around(130), around(300)), "1 regression .* ns/op"},
		"just over it":               {paired, with(paired, around(100), around(318)), "1 regression"},
		"more unkind layouts": {
			with(paired, around(100), layouts(300, under(4))), with(paired, around(100), layouts(300, under(30))), "passes",
		},
		"slower in two groups of layouts": {
			with(paired, around(100), layouts(300, under(21))), with(paired, around(100), layouts(324, under(19))),
			`1 regression .*\(\+7\.`,
		},
		"cleared by few lines": {sampled{inTurn, 4, around(100), around(300), 3},
			sampled{inTurn, 4, around(100), around(300), 3}, "passes"},
		"let go with a wide interval": {
			sampled{inTurn, 16, around(100), layouts(300, under(8)), 3},
			sampled{inTurn, 16, around(100), layouts(300, under(8)), 3}, "passes",
		},
		"out of time": {
			sampled{strings.Replace(inTurn, "}", `,"cut_short":true}`, 1), 3, around(100), none, 3},
			sampled{inTurn, 3, around(120), none, 3}, "cannot know.*--max-time ran out",
		},
	} {
		comparison := mustCompare(t, "", c.before.String(), c.after.String())
		comparison.RunGate(compare.GateOptions{})
		if got := strings.Join(wording.ComparisonSummary(comparison), " "); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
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
		warnings := wording.Each(mustCompare(t, "", run(0), run(slowed)).Warnings, wording.ComparisonWarning)
		if got := strings.Count(strings.Join(warnings, " "), "`ridgeline bench`"); got != want {
			t.Errorf("with %d of 6 slower: %q", slowed, warnings)
		}
	}
}

func TestTheCollectorsCostMayDriftBetweenRuns(t *testing.T) {
	wide := func(value float64) func(int) float64 {
		return func(line int) float64 { return value * (1 + float64(line%10)/100) }
	}
	for _, c := range []struct {
		bytes int
		after float64
		want  compare.Status
	}{{0, 321, compare.Fail}, {64, 321, compare.Pass}, {64, 336, compare.Fail}} {
		text := func(cycles float64) string {
			return strings.ReplaceAll(sampled{fromBench, 20, around(100), wide(cycles), 3}.String(),
				" ns/op", fmt.Sprintf(" ns/op %d B/op", c.bytes))
		}
		comparison := mustCompare(t, "", text(300), text(c.after))
		if comparison.RunGate(compare.GateOptions{}); comparison.Gate.Status != c.want {
			t.Errorf("%+v: got %s", c, comparison.Gate.Status)
		}
	}
}

func TestTwoGroupsOfLayoutsHideNoSlowdown(t *testing.T) {
	text := func(cycles float64) string {
		byLayout := func(line int) float64 { return cycles * (1 + 0.15*float64(line%2) + float64(line%3)/1000) }
		return sampled{fromBench, 10, around(100), byLayout, 3}.String()
	}
	for after, want := range map[float64]compare.Status{330: compare.Fail, 303: compare.Pass} {
		comparison := mustCompare(t, "", text(300), text(after))
		if comparison.RunGate(compare.GateOptions{}); comparison.Gate.Status != want {
			t.Errorf("from 300 to %v: got %s", after, comparison.Gate.Status)
		}
	}
}
