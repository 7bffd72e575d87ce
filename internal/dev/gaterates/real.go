package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/bench"
)

// realBenchmarks matches 20 single-threaded benchmarks, four in each of realPackages.
const realBenchmarks = "^Benchmark(IndexHard1|CountHard2|ByteStringMatch|GenericMatch1)$" +
	"|^Benchmark(SortInt1K|SortString1K|StableInt1K|SearchWrappers)$" +
	"|^Benchmark(Quote|QuoteRune|UnquoteEasy|UnquoteHard)$" +
	"|^Benchmark(Literal|MatchClass|NotLiteral|OnePassShortA)$" +
	"|^Benchmark(DotMed|AddLarge|MinMed|LogSumExpMed)$"

func realPackages() []string {
	return []string{"strings", "sort", "strconv", "regexp", "gonum.org/v1/gonum/floats"}
}

func runBench(ctx context.Context, dir, pattern string, packages ...string) (*analysis.Result, error) {
	result, err := bench.Run(ctx, bench.Options{Dir: dir, Bench: pattern, Packages: packages, Progress: func(string) {}})
	if err := errors.Join(append(result.Failures, err)...); err != nil {
		return nil, err
	}
	return analysis.OfText(bytes.NewReader(result.Text))
}

// realCode shows how figures repeat from run to run, and what the gate and the trend make of that noise.
func (h *harness) realCode(ctx context.Context) error {
	var sampled, plain []*analysis.Result
	var took time.Duration
	for run := range h.runs {
		fmt.Fprintln(os.Stderr, "real code, run", run+1)
		start := time.Now()
		ours, err := runBench(ctx, "", realBenchmarks, realPackages()...)
		if err != nil {
			return err
		}
		took += time.Since(start)
		theirs, err := h.goTest(ctx, "", realBenchmarks, realPackages()...)
		if err != nil {
			return err
		}
		sampled, plain = append(sampled, ours), append(plain, theirs)
	}
	cycles, times := mediansByRun(sampled, string(record.QuietCycles)), mediansByRun(plain, record.TimeUnit)
	fmt.Printf("A run of `bench` took %v.\n\n| range over %d runs | benchmarks | median | greatest |\n|---|--:|--:|--:|\n",
		(took / time.Duration(h.runs)).Round(time.Second), h.runs)
	printRanges("`bench`, quiet-cycles/op", cycles)
	printRanges("`go test`, ns/op", times)
	fmt.Println("\n| two files of the same code | ordered pairs | gate fails | benchstat sees a slowdown |\n" +
		"|---|--:|--:|--:|")
	printAlarms("`bench`", sampled)
	printAlarms("`go test`", plain)
	return printTrends(cycles)
}

func mediansByRun(runs []*analysis.Result, unit string) map[string][]float64 {
	medians := map[string][]float64{}
	for _, run := range runs {
		for _, b := range run.Benchmarks {
			if m := b.Metric(unit); m != nil {
				title := record.Title(b.Package, b.Name)
				medians[title] = append(medians[title], m.Median)
			}
		}
	}
	return medians
}

func printRanges(what string, medians map[string][]float64) {
	var ranges []float64
	for title, values := range medians {
		ranges = append(ranges, 100*(slices.Max(values)-slices.Min(values))/stats.Median(values))
		fmt.Fprintf(os.Stderr, "%s of %s: %.1f%% over %d runs\n", what, title, ranges[len(ranges)-1], len(values))
	}
	if len(ranges) > 0 {
		fmt.Printf("| %s | %d | %.1f%% | %.1f%% |\n", what, len(ranges), stats.Median(ranges), slices.Max(ranges))
	}
}

func printAlarms(what string, runs []*analysis.Result) {
	var pairs, gate, benchstat int
	for _, before := range runs {
		for _, after := range runs {
			if before == after {
				continue
			}
			v := judge(before, after, "5%")
			pairs, benchstat = pairs+1, benchstat+min(1, len(v.benchstat))
			if !v.passes {
				gate++
				fmt.Fprintln(os.Stderr, what, "flagged", v.gate)
			}
		}
	}
	fmt.Printf("| %s | %d | %d | %d |\n", what, pairs, gate, benchstat)
}
