package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// runFlags is the flags of the commands that run the user's benchmarks. They mean what they do to `go test`.
type runFlags struct {
	bench, tags string
	count       int
	maxTime     time.Duration
	testFlags   []string
}

// runFlagNames returns those that mean nothing unless benchmarks are run.
func runFlagNames() []string {
	return []string{"skip", "cpu", "short", "benchtime", "tags", "test-flag"}
}

// addRunFlags takes the help for the flags that each command uses in its own way.
func addRunFlags(cmd *cobra.Command, countHelp string, maxTime time.Duration, maxTimeHelp string) *runFlags {
	var f runFlags
	flags := cmd.Flags()
	flags.StringVar(&f.bench, "bench", ".", "only the benchmarks that match `RE`, as for go test")
	flags.String("skip", "", "leave out the benchmarks that match `RE`")
	flags.String("cpu", "", "run each benchmark with each GOMAXPROCS in `LIST`, such as 1,2,4; a surveyed command gets that many CPUs")
	flags.Bool("short", false, "set testing.Short")
	flags.Var(new(gotest.BenchTime), "benchtime", "make every run this long, or of N iterations (by default the first takes 1s, and the rest less if that gives the same time)")
	flags.StringVar(&f.tags, "tags", "", "build with these `tags`")
	flags.StringArrayVar(&f.testFlags, "test-flag", nil, "give the test binary this `FLAG`, such as -rows=50; repeatable")
	flags.IntVar(&f.count, "count", 0, countHelp)
	flags.DurationVar(&f.maxTime, "max-time", maxTime, maxTimeHelp)
	return &f
}

// options passes on only the flags that were given, so that GOFLAGS sets the others.
func (f *runFlags) options(cmd *cobra.Command, packages []string) (runner.Options, error) {
	options := runner.Options{Packages: packages, Tags: f.tags, MaxTime: f.maxTime, TestFlags: f.testFlags}
	if f.maxTime <= 0 || cmd.Flags().Changed("count") && f.count < 1 {
		return options, errors.New("--count and --max-time must be positive")
	}
	for _, name := range []string{"bench", "skip", "cpu", "short", "benchtime", "count"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			options.TestFlags = append(options.TestFlags, "--"+name+"="+flag.Value.String())
		}
	}
	_, err := gotest.ParseFlags("", options.TestFlags)
	return options, err
}
