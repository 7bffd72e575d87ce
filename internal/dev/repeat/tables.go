package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func isOwn(n record.Name) bool {
	own := n.Family == record.Compute || n.Level == roofline.L1 || n.Level == roofline.L2
	return own && n.Policy == roofline.Single && n.Family.Row().Tier == record.Main
}

// perCycle returns a case's figure in each run that has it.
func perCycle(runs []*sample, name record.Name) (delivered, quiet []float64) {
	for _, r := range runs {
		c := r.Find(name)
		delivered = append(delivered, c.Second.Median)
		if c.Quiet != nil {
			quiet = append(quiet, c.Quiet.Second.Median)
		}
	}
	return delivered, quiet
}

func spread(values []float64) string {
	if len(values) == 0 {
		return phrase.None
	}
	return fmt.Sprintf("%.1f%%", 100*(slices.Max(values)-slices.Min(values))/stats.Median(values))
}

func printFigures(full, quick []*sample) {
	fmt.Println("| one core | delivered | range | quiet | range | runs | `--quick` is off by | runs |\n" +
		"|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, c := range full[0].Select(isOwn) {
		delivered, quiet := perCycle(full, c.Name)
		_, quickly := perCycle(quick, c.Name)
		off := 0.0
		for _, v := range quickly {
			off = max(off, math.Abs(v/stats.Median(quiet)-1))
		}
		n := c.Name
		fmt.Printf("| %s, %s | %s | %s | %s | %s | %d | %.1f%% | %d |\n",
			strings.TrimSpace(fmt.Sprint(n.Level, n.DType, " ", n.Mode)), n.PerCycleUnit(),
			phrase.Number(stats.Median(delivered)), spread(delivered), phrase.Number(stats.Median(quiet)), spread(quiet),
			len(quiet), 100*off, len(quickly))
	}
	shares := make([]float64, len(full))
	for i, r := range full {
		shares[i] = r.Sharing().Share
	}
	fmt.Printf("\nThe core was shared for %s to %s of a run.\n",
		phrase.Percent(slices.Min(shares)), phrase.Percent(slices.Max(shares)))
}

func printKernels(full []*sample) {
	var changed []string
	for _, c := range full[0].Cases {
		runs := map[string]int{}
		for _, r := range full {
			runs[r.Find(c.Name).Setup.Kernel]++
		}
		if len(runs) > 1 {
			changed = append(changed, fmt.Sprint(c.Name, " ", runs))
		}
	}
	fmt.Printf("\n%d of %d cases did not always have the same kernel.\n", len(changed), len(full[0].Cases))
	for _, line := range changed {
		fmt.Println("-", line)
	}
}

func gate(before, after *sample, threshold string) *compare.Outcome {
	var thresholds compare.Thresholds
	if err := thresholds.Add(threshold); err != nil {
		panic(err)
	}
	c := compare.New([]*compare.Side{{Result: before.Result}, {Result: after.Result}}, thresholds)
	c.RunGate(compare.GateOptions{})
	return c.Gate
}

func printGate(full, slowed []*sample) {
	for _, threshold := range []string{"5%", "2%"} {
		failed, blamed := 0, map[string]int{}
		for _, before := range full {
			for _, after := range full {
				if outcome := gate(before, after, threshold); before != after && outcome.Status != compare.Pass {
					failed++
					for _, change := range outcome.Regressions {
						blamed[change.Name]++
					}
				}
			}
		}
		fmt.Printf("\nAt %s, the gate did not pass %d of %d ordered pairs of one binary's runs.\n",
			threshold, failed, len(full)*(len(full)-1))
		for _, name := range slices.Sorted(maps.Keys(blamed)) {
			fmt.Printf("- %s: %d\n", name, blamed[name])
		}
	}
	fmt.Println()
	for _, task := range slowedTasks() {
		caught := 0
		for _, before := range full {
			for _, after := range slowed {
				if slices.ContainsFunc(gate(before, after, "2%").Regressions,
					func(c compare.Change) bool { return taskOf(c.Case) == task }) {
					caught++
				}
			}
		}
		fmt.Printf("At 2%%, it caught the slower %s kernels in %d of %d pairs.\n", task, caught, len(full)*len(slowed))
	}
	fmt.Println()
}

func taskOf(name record.Name) string {
	if name.Family == record.Scaling {
		return string(record.Read)
	}
	return cmp.Or(string(name.Mode), string(name.DType))
}

func printTimes(command string, runs []*sample) {
	var times []float64
	for _, r := range runs {
		if r.took > 0 {
			times = append(times, float64(r.took)/float64(time.Second))
		}
	}
	if len(times) > 0 {
		fmt.Printf("%s took %.1f s at the median, and %.1f s at most.\n", command, stats.Median(times), slices.Max(times))
	}
}
