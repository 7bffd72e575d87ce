package compare_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// recorded returns the texts that match a pattern. testdata/README.md says where they are from.
func recorded(t *testing.T, pattern string) (texts []string) {
	t.Helper()
	archive, err := zip.OpenReader("testdata/recorded.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	names, _ := fs.Glob(archive, pattern)
	for _, name := range names {
		text, err := fs.ReadFile(archive, name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	if len(texts) == 0 {
		t.Fatalf("nothing is recorded as %s", pattern)
	}
	return texts
}

var timeOrCycles = regexp.MustCompile(`([\d.]+) ((?:quiet-)?(?:ns|cycles)/op)`)

// longer multiplies the times in some lines.
func longer(lines string, factor float64) string {
	return timeOrCycles.ReplaceAllStringFunc(lines, func(metric string) string {
		number, unit, _ := strings.Cut(metric, " ")
		value, _ := strconv.ParseFloat(number, 64)
		return fmt.Sprint(value*factor, " ", unit)
	})
}

// series is one side of a recorded run of --git.
type series struct {
	header string
	lines  map[string][]string // by benchmark, in the order of the rounds
}

func seriesOf(text string) series {
	s := series{lines: map[string][]string{}}
	for line := range strings.Lines(text) {
		if result, is := strings.CutPrefix(line, "Benchmark"); is {
			name := strings.Fields(result)[0]
			s.lines[name] = append(s.lines[name], line)
		} else if len(s.lines) == 0 {
			s.header += line
		}
	}
	return s
}

// text holds so many rounds of each benchmark, with one of them made slower.
func (s series) text(rounds []int, taken map[string]int, victim string, factor float64) string {
	var text strings.Builder
	text.WriteString(s.header)
	for name, count := range taken {
		for _, round := range rounds[:count] {
			line := s.lines[name][round]
			if name == victim {
				line = longer(line, factor)
			}
			text.WriteString(line)
		}
	}
	return text.String() + "PASS\n"
}

// replay hands the rule pairs for as long as it asks for them, as the runner does.
func replay(t *testing.T, base, head series, rounds []int, victim string, factor float64) *compare.Comparison {
	t.Helper()
	const firstPairs = 5
	taken := map[string]int{}
	for name := range base.lines {
		taken[name] = firstPairs
	}
	for {
		c := mustCompare(t, "2%", base.text(rounds, taken, "", 1), head.text(rounds, taken, victim, factor))
		grew := false
		for id := range c.Open() {
			if taken[id.Name] < len(rounds) {
				taken[id.Name]++
				grew = true
			}
		}
		if !grew {
			c.RunGate(compare.GateOptions{})
			return c
		}
	}
}

func verdictOnTime(c *compare.Comparison, name string) compare.Verdict {
	name, _ = record.SplitProcs(name)
	for _, change := range c.Changes() {
		if change.Name == name && change.Judged && (change.Unit == record.TimeUnit || change.Unit == string(record.QuietCycles)) {
			return change.Verdict
		}
	}
	return ""
}

func TestRecordedPairs(t *testing.T) {
	t.Parallel()
	const trials = 50
	sides := recorded(t, "pairs/*.txt")
	base, head := seriesOf(sides[0]), seriesOf(sides[1])
	names := slices.Sorted(maps.Keys(base.lines))
	wholeRounds := len(base.lines[names[0]])
	for _, lines := range base.lines {
		wholeRounds = min(wholeRounds, len(lines))
	}
	random := rand.New(rand.NewPCG(1, 2))
	harmless, slowed := map[compare.Status]int{}, map[compare.Status]int{}
	caught := 0
	for trial := range trials {
		rounds, victim := random.Perm(wholeRounds), names[trial%len(names)]
		harmless[replay(t, base, head, rounds, "", 1).Gate.Status]++
		c := replay(t, base, head, rounds, victim, 1.04)
		slowed[c.Gate.Status]++
		if verdictOnTime(c, victim) == compare.Regression {
			caught++
		}
	}
	t.Logf("of %d runs each: with no change %v; with one benchmark 4%% slower %v, and it was named in %d", trials, harmless, slowed, caught)
	if harmless[compare.Fail] > trials/50 {
		t.Errorf("%d false alarms in %d", harmless[compare.Fail], trials)
	}
	if slowed[compare.Pass] > trials/20 {
		t.Errorf("a slowdown of 4%% passed in %d of %d", slowed[compare.Pass], trials)
	}
}

func TestRecordedFiles(t *testing.T) {
	t.Parallel()
	texts := recorded(t, "files/*.txt")
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(seriesOf(texts[0]).lines)), func(name string) bool {
		return strings.Contains(name, "policy=") // a control
	})
	var pairs, alarms, misses int
	for i, before := range texts {
		for j, after := range texts {
			if i == j {
				continue
			}
			status := func(after string) compare.Status {
				c := mustCompare(t, "5%", before, after)
				c.RunGate(compare.GateOptions{})
				return c.Gate.Status
			}
			if status(after) == compare.Fail {
				alarms++
			}
			victim := regexp.MustCompile(`(?m)^Benchmark` + regexp.QuoteMeta(names[pairs%len(names)]) + `\s.*`)
			if status(victim.ReplaceAllStringFunc(after, func(line string) string { return longer(line, 1.15) })) == compare.Pass {
				misses++
			}
			pairs++
		}
	}
	t.Logf("of %d pairs of files, %d raised a false alarm, and %d passed a slowdown of 15%%", pairs, alarms, misses)
	// These are the errors that the rule makes here, and no change may add to them. The aim is no miss.
	const knownAlarms, knownMisses = 0, 2
	if alarms > knownAlarms || misses > knownMisses {
		t.Errorf("want at most %d and %d", knownAlarms, knownMisses)
	}
}
