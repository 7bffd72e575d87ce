package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/bench"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

const corpus = "./internal/dev/corpus"

var corpusName = regexp.MustCompile(`/(?:cause=([^/]+)|rule)/case=([^/]+)/version=(\w+)`)

// surveyPairs returns the surveys of a set's first versions, and by case what the second gains.
func surveyPairs(ctx context.Context, set, cases string) ([]*placement.Workload, map[string]float64, error) {
	pattern, silent := "^Benchmark"+set+"$//("+cases+")", func(string) {}
	gains, err := measureGains(ctx, bench.Options{
		Options: runner.Options{Packages: []string{corpus}, TestFlags: []string{"-bench=" + pattern, "-count=6"}},
	})
	if err != nil {
		return nil, nil, err
	}
	workloads, err := surveyOf(ctx, runner.Options{
		Progress: silent, Packages: []string{corpus}, TestFlags: []string{"-bench=" + pattern + "/with$"},
	})
	return workloads, gains, err
}

func judgeCorpus(ctx context.Context, set, cases string) error {
	workloads, gains, err := surveyPairs(ctx, set, cases)
	if err != nil {
		return err
	}
	fmt.Printf("| %s | built around | found | stated gain | measured gain | |\n|---|---|---|--:|--:|---|\n", set)
	var right, near, farTooHigh int
	for _, w := range workloads {
		name := corpusName.FindStringSubmatch(w.Name)
		built, measured := strings.Split(name[1], ","), gains[name[2]]
		stated, faults := statedGain(w, record.Cause(built[0])), ""
		if w.IsExplained() && slices.Contains(built, string(w.Causes[0].Cause)) {
			right++
		} else {
			faults = "cause "
		}
		switch ratio := stated / measured; {
		case ratio > 3:
			farTooHigh, faults = farTooHigh+1, faults+"far too high"
		case max(ratio, 1/ratio) > 1.5:
			faults += "gain"
		default:
			near++
		}
		fmt.Printf("| %s | %s | %s | %.2f | %.2f | %s |\n",
			name[2], name[1], phrase.Causes(w.Causes), stated, measured, faults)
	}
	fmt.Printf(
		"\nOf %d, the leading cause is right in %d. The gain is within a factor of 1.5 in %d, "+
			"and over 3 times too high in %d.\n\n",
		len(workloads), right, near, farTooHigh)
	return nil
}

// statedGain is 1 where the survey promises nothing.
func statedGain(w *placement.Workload, cause record.Cause) float64 {
	for _, f := range w.Causes {
		if f.Cause == cause {
			return cmp.Or(f.Likely, 1)
		}
	}
	return 1
}

// measureGains times both versions of each case in one run, by their quiet times where both have them, and else by their
// best samples.
func measureGains(ctx context.Context, options bench.Options) (map[string]float64, error) {
	sampled, err := bench.Run(ctx, options)
	if err := errors.Join(append(sampled.Failures, err)...); err != nil {
		return nil, err
	}
	result, err := analysis.OfText(bytes.NewReader(sampled.Text))
	if err != nil {
		return nil, err
	}
	gains := map[string]float64{}
	for _, unit := range []string{record.TimeUnit, string(record.QuietTime)} {
		with := map[string]float64{}
		for _, b := range result.Benchmarks {
			name, metric := corpusName.FindStringSubmatch(b.Name), b.Metric(unit)
			if name == nil || metric == nil {
				continue
			}
			nanos := metric.Median
			if unit == record.TimeUnit {
				nanos = slices.Min(metric.Samples)
			}
			if name[3] == "with" {
				with[name[2]] = nanos
			} else if with[name[2]] > 0 {
				gains[name[2]] = with[name[2]] / nanos
			}
		}
	}
	return gains, nil
}
