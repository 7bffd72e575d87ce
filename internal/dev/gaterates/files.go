package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

func thresholds(text string) (t compare.Thresholds) {
	if err := t.Add(text); err != nil {
		panic(err)
	}
	return t
}

func gateTexts(before, after, threshold string) (*compare.Comparison, error) {
	var sides []*compare.Side
	for i, text := range []string{before, after} {
		result, err := analysis.OfText(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		sides = append(sides, &compare.Side{Label: fmt.Sprint(i), Result: result})
	}
	c := compare.New(sides, thresholds(threshold))
	c.RunGate(compare.GateOptions{})
	return c, nil
}

// savedFiles takes runs of `bench` and of `go test` in alternation, and shows what the gate and the trend make of their noise.
func (h *harness) savedFiles(ctx context.Context) error {
	sampled, plain, plainAgain := make([]string, h.runs), make([]string, h.runs), make([]string, h.runs)
	byPackage := make([][]string, len(h.packages))
	for run := range h.runs {
		fmt.Fprintln(os.Stderr, "bench and go test, run", run+1)
		for i, s := range h.packages {
			if len(s.benchmarks) == 0 {
				continue
			}
			goTest := func() (string, error) {
				return h.do(ctx, s.dir, "go", "test", "-vet=off", "-run=^$", "-benchmem", "-bench="+s.pattern())
			}
			before, errBefore := h.kept(fmt.Sprintf("files/test%d-%d.txt", run, i), goTest)
			ours, err := h.kept(fmt.Sprintf("files/bench%d-%d.txt", run, i), func() (string, error) {
				return h.do(ctx, s.dir, h.ridgeline, "bench", "--bench", s.pattern())
			})
			after, errAfter := h.kept(fmt.Sprintf("files/again%d-%d.txt", run, i), goTest)
			if err := errors.Join(errBefore, err, errAfter); err != nil {
				return err
			}
			sampled[run], plain[run], plainAgain[run] = sampled[run]+ours, plain[run]+before, plainAgain[run]+after
			byPackage[i] = append(byPackage[i], ours)
		}
	}
	ours, err := mediansByRun(sampled)
	theirs, errTheirs := mediansByRun(plain)
	theirsAgain, errAgain := mediansByRun(plainAgain)
	if err := errors.Join(err, errTheirs, errAgain); err != nil {
		return err
	}
	steadiest := printFigures(ours, theirs)
	printOwnAgreement(theirs, theirsAgain)
	if err := errors.Join(printAlarms("one package", byPackage...), printAlarms("all packages", sampled)); err != nil {
		return err
	}
	return printTrends(steadiest)
}

// medians holds each run's, by benchmark and unit.
type medians map[string]map[string][]float64

func mediansByRun(texts []string) (medians, error) {
	all := medians{}
	for _, text := range texts {
		run, err := analysis.OfText(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		for _, b := range run.Benchmarks {
			title := record.Title(b.Package, b.Name)
			if all[title] == nil {
				all[title] = map[string][]float64{}
			}
			for _, m := range b.Metrics {
				all[title][m.Unit] = append(all[title][m.Unit], m.Median)
			}
		}
	}
	return all, nil
}

func rangeOf(values []float64) float64 {
	return 100 * (slices.Max(values) - slices.Min(values)) / stats.Median(values)
}

const tolerance, allocationTolerance = 0.10, 0.01

// printOwnAgreement shows how near anything can come to `go test` on this host.
func printOwnAgreement(first, second medians) {
	near := 0
	for title, units := range first {
		if math.Abs(stats.Median(second[title][record.TimeUnit])/stats.Median(units[record.TimeUnit])-1) <= tolerance {
			near++
		}
	}
	fmt.Printf("A second series of `go test` was within 10%% of the first for %d.\n", near)
}

// printFigures returns each benchmark's steadiest figure in every run: its quiet cycles if it always had them, or else its time.
func printFigures(ours, theirs medians) (steadiest map[string][]float64) {
	steadiest = map[string][]float64{}
	var near, nearEachRun, runs, sameAllocations int
	var ranges, allocatingRanges, theirRanges []float64
	fmt.Println("| benchmark | `go test`, ns/op | `bench` over that | B/op | allocs/op | range | of | range of `go test` |\n" +
		"|---|--:|--:|--:|--:|--:|---|--:|")
	for _, title := range slices.Sorted(maps.Keys(ours)) {
		both := func(unit string) (float64, float64) {
			return stats.Median(ours[title][unit]), stats.Median(theirs[title][unit])
		}
		time, theirTime := both(record.TimeUnit)
		bytes, theirBytes := both(record.BytesUnit)
		allocs, theirAllocs := both(record.AllocsUnit)
		if math.Abs(time/theirTime-1) <= tolerance {
			near++
		}
		for _, time := range ours[title][record.TimeUnit] {
			if runs++; math.Abs(time/theirTime-1) <= tolerance {
				nearEachRun++
			}
		}
		if math.Abs(bytes-theirBytes) <= allocationTolerance*theirBytes && math.Abs(allocs-theirAllocs) <= allocationTolerance*theirAllocs {
			sameAllocations++
		}
		unit := string(record.QuietCycles)
		if len(ours[title][unit]) < len(ours[title][record.TimeUnit]) {
			unit = record.TimeUnit
		}
		steadiest[title] = ours[title][unit]
		ranges, theirRanges = append(ranges, rangeOf(steadiest[title])), append(theirRanges, rangeOf(theirs[title][record.TimeUnit]))
		if theirAllocs > 0 {
			allocatingRanges = append(allocatingRanges, rangeOf(steadiest[title]))
		}
		fmt.Printf("| %s | %.4g | %.3f | %.0f, %.0f | %.0f, %.0f | %.1f%% | %s | %.1f%% |\n", title, theirTime, time/theirTime,
			bytes, theirBytes, allocs, theirAllocs, rangeOf(steadiest[title]), unit, rangeOf(theirs[title][record.TimeUnit]))
	}
	fmt.Printf("\nOf %d, `bench` was within 10%% of `go test` for %d (single runs: %d of %d), and its allocations within 1%% for %d.\n",
		len(ours), near, nearEachRun, runs, sameAllocations)
	fmt.Printf("The median range was %.1f%%, and %.1f%% for those that allocate. That of `go test` was %.1f%%.\n",
		stats.Median(ranges), stats.Median(allocatingRanges), stats.Median(theirRanges))
	return steadiest
}

// printAlarms gates every ordered pair of texts within each series.
func printAlarms(each string, series ...[]string) error {
	statuses := map[compare.Status]int{}
	for _, texts := range series {
		for pair := range len(texts) * len(texts) {
			i, j := pair/len(texts), pair%len(texts)
			if i == j {
				continue
			}
			c, err := gateTexts(texts[i], texts[j], "5%")
			if err != nil {
				return err
			}
			statuses[c.Gate.Status]++
			for _, change := range c.Changes() {
				if change.Verdict == compare.Regression || change.MayBeLarge() {
					fmt.Fprintf(os.Stderr, "%s, run %d against %d: %s %+.1f%% %s (%s, drift %.1f%%)\n",
						each, j+1, i+1, change.Name, 100*change.Size(), change.Unit, change.Verdict, 100*change.Drift)
				}
			}
		}
	}
	fmt.Printf("Of the ordered pairs of files with %s in each, the gate passed %d, failed %d and could not know in %d.\n",
		each, statuses[compare.Pass], statuses[compare.Fail], statuses[compare.Unknown])
	return nil
}
