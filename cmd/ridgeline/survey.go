package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/collect"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/roofline"
)

type surveyFlags struct {
	running                     *runFlags
	caches                      map[roofline.Level]int64
	text, pprof, evidence, from string // paths
	own                         []string
	serveFor                    time.Duration
	detail                      *detail
}

func surveyCommand() *cobra.Command {
	var f surveyFlags
	cmd := &cobra.Command{
		Use:   "survey {[PKG...] | -- CMD [ARG...] | --from FILE [PKG...]}",
		Short: "Say why Go benchmarks or a program are slow, and on which lines",
		Long: "Time and profile benchmarks or any Linux program, count their instructions under valgrind, and split their\n" +
			"time by cause. It needs no annotation and no hardware counters. " +
			"It also writes benchmark text for `ridgeline report`:\n" +
			"to -o, or to standard output if that is not a terminal, and then the verdict goes to standard error.",
		Example: `  ridgeline survey --bench Parse .
  ridgeline survey --bench Matmul -o mine.txt ./examples/workloads
  ridgeline survey --bench Stats ./examples/counters
  ridgeline survey --pprof gofmt.pprof -- gofmt -l .
  ridgeline survey --evidence parse.json --bench Parse . && ridgeline survey --from parse.json
  ridgeline survey --from cpu.pprof ./...`,
		RunE: f.run,
	}
	f.detail = addDetailFlags(cmd)
	shared, flags := flag.NewFlagSet("", flag.ContinueOnError), cmd.Flags()
	measure.AddCacheFlag(shared, "", &f.caches)
	flags.AddGoFlagSet(shared)
	f.running = addRunFlags(cmd, "time each benchmark `N` times (default 6), or a command (default up to 7)",
		collect.DefaultMaxTime, "give each benchmark, or the command, `D` for all the steps of its survey")
	flags.DurationVar(&f.serveFor, "for", 0, "ask a command that does not end by itself, such as a server, to stop after `D`")
	flags.StringArrayVar(&f.own, "own", nil, "also take the packages that `PATTERN` names, and those below them, for your own code")
	flags.StringVarP(&f.text, "output", "o", "", "write the benchmark text to `FILE`")
	flags.StringVar(&f.pprof, "pprof", "", "also write a profile for go tool pprof to `FILE`")
	flags.StringVar(&f.evidence, "evidence", "", "also save what was observed to `FILE`, with the lines and instructions of your code that ran")
	flags.StringVar(&f.from, "from", "", "measure nothing, and explain `FILE`: saved evidence, or a CPU or heap profile from pprof")
	return cmd
}

func surveySettings(caches map[roofline.Level]int64) survey.Settings {
	return survey.Settings{
		Settings: collect.Settings{Caches: caches},
		MeasureHost: func(ctx context.Context, part record.HostPart) ([]byte, error) {
			return measure.Costs(ctx, caches, part)
		},
	}
}

func (f *surveyFlags) check(cmd *cobra.Command, args []string) error {
	for _, name := range append(runFlagNames(), "bench") {
		if cmd.Flags().Changed(name) && cmd.ArgsLenAtDash() >= 0 && name != "cpu" {
			return fmt.Errorf("--%s goes with packages", name)
		}
	}
	for _, name := range append(runFlagNames(), "bench", "count", "max-time", "cache", "for", "evidence") {
		isForPackages := len(args) > 0 && (name == "tags" || name == "max-time")
		if cmd.Flags().Changed(name) && cmd.Flags().Changed("from") && !isForPackages {
			return fmt.Errorf("--%s does not go with --from, which measures nothing", name)
		}
	}
	switch dash := cmd.ArgsLenAtDash(); {
	case cmd.Flags().Changed("from") && (f.from == "" || dash >= 0):
		return errors.New("--from takes one file, and no command")
	case slices.Contains(f.own, ""):
		return errors.New("--own takes an import path")
	case dash > 0 || dash == len(args):
		return errors.New("name either packages, or a command after --")
	case f.running.count < 0 || f.running.maxTime <= 0:
		return errors.New("--count and --max-time must be positive")
	case cmd.Flags().Changed("for") && (dash < 0 || f.serveFor <= 0):
		return errors.New("--for takes a positive time, and goes with a command")
	case f.pprof == output.Standard || f.pprof != "" && f.pprof == f.text:
		return errors.New("--pprof needs a file of its own")
	case f.evidence == output.Standard:
		return errors.New("--evidence needs a file of its own")
	}
	guard := output.Guard{Uses: []string{f.from}, Command: slices.Concat(args, f.running.testFlags)}
	return cmp.Or(output.CheckText(f.text),
		guard.Check(output.Target{Path: f.text, Content: output.BenchmarkText}, output.Target{Path: f.pprof},
			output.Target{Path: f.evidence, Content: output.Evidence}))
}

func (f *surveyFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd, args); err != nil {
		return err
	}
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	result, err := f.survey(ctx, cmd, args)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if len(result.Text) == 0 {
		return err
	}
	warn(cmd, result.Notes)
	if f.evidence != "" {
		err = errors.Join(err, output.WriteTo(cmd.OutOrStdout(), f.evidence, result.Evidence.Write))
	}
	if f.pprof != "" {
		err = errors.Join(err, output.WriteTo(cmd.OutOrStdout(), f.pprof, result.WritePprof))
	}
	return errors.Join(err, f.writeSurvey(cmd, result.Text))
}

func (f *surveyFlags) survey(ctx context.Context, cmd *cobra.Command, args []string) (survey.Result, error) {
	if f.from != "" {
		return f.explainFile(ctx, cmd, args)
	}
	settings, stderr := surveySettings(f.caches), cmd.ErrOrStderr()
	settings.MaxTime, settings.Own = f.running.maxTime, f.patterns()
	if cmd.ArgsLenAtDash() < 0 {
		options, err := f.running.options(cmd, args)
		if err == nil {
			err = errors.Join(output.Checkpoint(f.text, []byte(output.Unfinished)), output.Clear(f.pprof), output.Clear(f.evidence))
		}
		if err != nil {
			return survey.Result{}, err
		}
		update, finish := statusLine(stderr)
		defer finish()
		settings.Progress = update
		return survey.Run(ctx, settings, options)
	}
	// A spinner would write over what the command prints.
	var last string
	settings.Progress = func(message string) {
		if message != last {
			say(stderr, "ridgeline: "+message)
		}
		last = message
	}
	command := collect.Command{Args: args, Count: f.running.count, CPU: cmd.Flag("cpu").Value.String(), For: f.serveFor, Output: stderr}
	command.Stdin, _ = cmd.InOrStdin().(*os.File)
	return survey.RunCommand(ctx, settings, command)
}

func (f *surveyFlags) patterns() (patterns []gotest.Pattern) {
	for _, pattern := range f.own {
		patterns = append(patterns, gotest.Pattern(pattern))
	}
	return patterns
}

// writeSurvey keeps the verdict out of a pipe that takes the text, and the text off a terminal.
func (f *surveyFlags) writeSurvey(cmd *cobra.Command, text []byte) error {
	verdict := cmd.OutOrStdout()
	var saving error
	if f.text != "" || !isTerminal(verdict) {
		saving = output.Keep(cmd.OutOrStdout(), f.text, text)
		if output.IsStandard(f.text) {
			verdict = cmd.ErrOrStderr()
		}
	}
	result, err := analysis.OfText(bytes.NewReader(text))
	if err == nil {
		err = f.detail.screen(verdict).Write(render.Survey(result), verdict)
	}
	return errors.Join(saving, err)
}
