package compare_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// suiteRun has 12 samples of one case. The first few have quiet figures too.
type suiteRun struct {
	delivered, quiet float64
	quietSamples     int
	share            float64 // negative for a run without the probe
}

func (r suiteRun) text(name string) string {
	var text strings.Builder
	for i := range 12 {
		jitter := 1 + float64(i)/10_000
		fmt.Fprintf(&text, "Benchmark%s 1 %v GB/s", name, r.delivered*jitter)
		perCycle := !strings.Contains(name, "RAM")
		if perCycle {
			fmt.Fprintf(&text, " %v B/cycle", r.delivered*jitter/3)
		}
		if i < r.quietSamples {
			fmt.Fprintf(&text, " %v quiet-GB/s", r.quiet*jitter)
		}
		if i < r.quietSamples && perCycle {
			fmt.Fprintf(&text, " %v quiet-B/cycle", r.quiet*jitter/3)
		}
		if r.share >= 0 {
			fmt.Fprintf(&text, " %v quiet-share", r.share)
		}
		text.WriteString("\n")
	}
	return text.String() + "PASS\n"
}

func TestWildSamplesDoNotExcuseAnyChange(t *testing.T) {
	run := func(scale float64) (text string) {
		for i := range 12 {
			text += fmt.Sprintf("BenchmarkMemory/level=RAM/policy=physical/mode=read 1 %v GB/s\n", scale*float64(10+2*i))
		}
		return text + "PASS\n"
	}
	c := mustCompare(t, "", run(1), run(0.25))
	if c.RunGate(compare.GateOptions{}); c.Gate.Status == compare.Pass {
		t.Errorf("a quarter of the rate passes as %s", c.Rows[0].Cells[1].Verdict)
	}
}

func TestASuiteCaseIsJudgedInItsSteadiestUnit(t *testing.T) {
	const l1, ram = "Memory/level=L1/policy=single/mode=read", "Memory/level=RAM/policy=single/mode=read"
	usual, released := suiteRun{90, 100, 8, 0.3}, suiteRun{90, 0, 0, -1}
	for what, c := range map[string]struct {
		name          string
		before, after suiteRun
		unit          string
		want          compare.Verdict
	}{
		"a busier sibling":        {l1, usual, suiteRun{50, 100, 8, 0.1}, "quiet-B/cycle", compare.Unchanged},
		"3% slower, but luckier":  {l1, usual, suiteRun{95, 97, 2, 0.9}, "quiet-B/cycle", compare.Regression},
		"too few quiet samples":   {l1, usual, suiteRun{70, 50, 1, 0.1}, "B/cycle", compare.Undecided},
		"one that agrees":         {l1, usual, suiteRun{45, 100, 1, 0.1}, "quiet-B/cycle", compare.Unchanged},
		"beyond any sibling":      {l1, usual, suiteRun{45, 0, 0, 0}, "B/cycle", compare.Regression},
		"no probe on either side": {l1, released, suiteRun{85, 0, 0, -1}, "B/cycle", compare.Regression},
		"a probe on one side":     {l1, released, suiteRun{80, 100, 8, 0.3}, "B/cycle", compare.Undecided},
		"a steady RAM":            {ram, suiteRun{90, 91, 12, 1}, suiteRun{70, 71, 12, 1}, "GB/s", compare.Regression},
	} {
		var judged []string
		for _, row := range mustCompare(t, "2%", c.before.text(c.name), c.after.text(c.name)).Rows {
			if row.Judged {
				judged = append(judged, row.Unit+" "+string(row.Cells[1].Verdict))
			}
		}
		if want := c.unit + " " + string(c.want); len(judged) != 1 || judged[0] != want {
			t.Errorf("%s: got %q, want %q", what, judged, want)
		}
	}
}

// Each process settles at a level of its own for each case, by more at RAM than its samples show.
func TestTheGateAllowsForTheVariationBetweenProcesses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	run := func(l1Copy float64) string {
		var text strings.Builder
		for _, level := range []roofline.Level{roofline.L1, roofline.RAM} {
			between, within := 0.001, 0.001
			if level == roofline.RAM {
				between, within = 0.06, 0.02
			}
			for _, mode := range record.Modes(level) {
				rate := 100 * (1 + between*random.NormFloat64())
				if level == roofline.L1 && mode == record.Copy {
					rate *= l1Copy
				}
				for range 12 {
					fmt.Fprintf(&text, "BenchmarkMemory/level=%s/policy=single/mode=%s 1 %v GB/s\n", level, mode, rate*(1+within*random.NormFloat64()))
				}
			}
		}
		return text.String() + "PASS\n"
	}
	failures := func(l1Copy float64) (pairs int) {
		for range 100 {
			c := mustCompare(t, "2%", run(1), run(l1Copy))
			if c.RunGate(compare.GateOptions{}); len(c.Gate.Regressions) > 0 {
				pairs++
			}
		}
		return pairs
	}
	if alarms, caught := failures(1), failures(0.97); alarms > 5 || caught < 95 {
		t.Errorf("of 100 pairs, %d of one binary fail, and %d with a kernel that is 3%% slower", alarms, caught)
	}
}

// memoryRun has the RAM cases of one core and an L1 case, each scaled as given, on a host whose cores are always shared.
func memoryRun(scale func(name string) float64) string {
	names := []string{"Memory/level=L1/policy=single/mode=read"}
	for _, mode := range record.Modes(roofline.RAM) {
		names = append(names, fmt.Sprint("Memory/level=RAM/policy=single/mode=", mode))
	}
	var text string
	for _, name := range names {
		share := -1.0
		if strings.Contains(name, "L1") {
			share = 0
		}
		text += strings.TrimSuffix(suiteRun{delivered: 20 * scale(name), share: share}.text(name), "PASS\n")
	}
	return text + "PASS\n"
}

func TestASlowdownIsNotItsOwnNoise(t *testing.T) {
	for part, c := range map[string]struct {
		scale float64
		want  compare.Status
	}{"mode=(copy|write)": {0.5, compare.Fail}, "L1": {0.8, compare.Unknown}, "nothing": {1, compare.Pass}} {
		slowed := func(name string) float64 {
			if regexp.MustCompile(part).MatchString(name) {
				return c.scale
			}
			return 1
		}
		comparison := mustCompare(t, "", memoryRun(func(string) float64 { return 1 }), memoryRun(slowed))
		if comparison.RunGate(compare.GateOptions{}); comparison.Gate.Status != c.want {
			t.Errorf("with %s at %v of its rate, the status is %s", part, c.scale, comparison.Gate.Status)
		}
	}
}
