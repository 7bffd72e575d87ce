// Causerates measures on this machine how often the survey's verdicts are right: on the corpus, whose
// causes are known, and on real code, beside pprof; and how often a regression is traced to its function.
// With -hosts, it holds projections to the times that were recorded on other hosts.
// It prints Markdown. Run it in the module's root.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

func main() {
	only := flag.String("only", "Known,Later,Rules,real,regressions", "the `parts` to measure")
	cases := flag.String("cases", ".", "only the benchmarks whose own names match `RE`")
	list := flag.String("list", "internal/dev/causerates/testdata/benchmarks.tsv", "the `FILE` that names the real benchmarks")
	keep := flag.String("keep", "", "keep their evidence and profiles in `DIR`, and use those that are there")
	hosts := flag.String("hosts", "", "only judge the projections between the recorded hosts in `DIR`")
	flag.Parse()
	judge := func() error { return run(context.Background(), strings.Split(*only, ","), *list, *keep, *cases) }
	if *hosts != "" {
		judge = func() error { return judgeProjections(*hosts) }
	}
	if err := judge(); err != nil {
		fmt.Fprintln(os.Stderr, "causerates:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, only []string, list, keep, cases string) error {
	for _, set := range []string{"Known", "Later"} {
		if !slices.Contains(only, set) {
			continue
		}
		if err := judgeCorpus(ctx, set, cases); err != nil {
			return err
		}
	}
	if slices.Contains(only, "Rules") {
		if err := judgeRules(ctx, cases); err != nil {
			return err
		}
	}
	if slices.Contains(only, "real") {
		if err := judgeRealCode(ctx, list, keep, cases); err != nil {
			return err
		}
	}
	if slices.Contains(only, "regressions") {
		return judgeRegressions(ctx, cases)
	}
	return nil
}

// surveyOf also writes the verdicts to standard error, to be read beside the source.
func surveyOf(ctx context.Context, options runner.Options) ([]*placement.Workload, error) {
	surveyed, err := survey.Run(ctx, settingsWith(options.Progress), options)
	if err != nil {
		return nil, err
	}
	result, err := analysis.OfText(bytes.NewReader(surveyed.Text))
	if err != nil {
		return nil, err
	}
	return result.Workloads, render.Survey(result).WriteText(os.Stderr)
}

func settingsWith(progress func(string)) survey.Settings {
	return survey.Settings{MeasureHost: measureHost, Settings: collect.Settings{Progress: progress}}
}

func measureHost(ctx context.Context, part record.HostPart) ([]byte, error) {
	return measure.Costs(ctx, nil, part)
}
