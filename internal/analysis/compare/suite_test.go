package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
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
	if cell := mustCompare(t, "", run(1), run(0.33)).Rows[0].Cells[1]; cell.Verdict != compare.Regression {
		t.Errorf("a third of the rate is %s, with a drift of %v", cell.Verdict, cell.Drift)
	}
}

func TestASuiteCaseIsJudgedInItsSteadiestUnitAndMayDrift(t *testing.T) {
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
		"too few quiet samples":   {l1, usual, suiteRun{70, 50, 1, 0.1}, "B/cycle", compare.Unchanged},
		"one that agrees":         {l1, usual, suiteRun{45, 100, 1, 0.1}, "quiet-B/cycle", compare.Unchanged},
		"beyond any sibling":      {l1, usual, suiteRun{45, 0, 0, 0}, "B/cycle", compare.Regression},
		"no probe on either side": {l1, released, suiteRun{85, 0, 0, -1}, "B/cycle", compare.Regression},
		"a probe on one side":     {l1, released, suiteRun{80, 100, 8, 0.3}, "B/cycle", compare.Unchanged},
		"RAM's drift":             {ram, released, suiteRun{80, 0, 0, -1}, "GB/s", compare.Unchanged},
		"beyond RAM's drift":      {ram, suiteRun{90, 91, 12, 1}, suiteRun{70, 71, 12, 1}, "GB/s", compare.Regression},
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
