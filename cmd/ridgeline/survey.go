package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
	"github.com/ridgeline-go/ridgeline/roofline"
)

type surveyFlags struct {
	benchmarks  survey.Options
	command     survey.Command
	caches      map[roofline.Level]int64
	text, pprof string // paths
	detail      *detail
}

func surveyCommand() *cobra.Command {
	var f surveyFlags
	cmd := &cobra.Command{
		Use:   "survey {[PKG...] | -- CMD [ARG...]}",
		Short: "Say why Go benchmarks or a program take as long as they do, and on which lines",
		Long: "Time and profile benchmarks or any Linux program, count their instructions under valgrind, and split their\n" +
			"time by cause. It needs no annotation and no hardware counters. " +
			"It also writes benchmark text for `ridgeline report`:\n" +
			"to -o, or to standard output if that is not a terminal, and then the verdict goes to standard error.",
		Example: `  ridgeline survey --bench Parse .
  ridgeline survey --bench Matmul -o mine.txt ./examples/workloads
  ridgeline survey --pprof gofmt.pprof -- gofmt -l .`,
		RunE: f.run,
	}
	f.detail = addDetailFlags(cmd)
	shared, flags := flag.NewFlagSet("", flag.ContinueOnError), cmd.Flags()
	measure.AddCacheFlag(shared, "", &f.caches)
	flags.AddGoFlagSet(shared)
	flags.StringVar(&f.benchmarks.Bench, "bench", ".", "survey the benchmarks that match `RE`")
	flags.StringVar(&f.benchmarks.Tags, "tags", "", "build with these `tags`")
	flags.IntVar(&f.command.Count, "count", 0, "run a command `N` times natively (default until it is profiled)")
	flags.DurationVar(&f.command.MaxTime, "max-time", survey.DefaultMaxTime,
		"cut a command's native runs after `D`, and its counted ones after as long")
	flags.StringVarP(&f.text, "output", "o", "", "write the benchmark text to `FILE`")
	flags.StringVar(&f.pprof, "pprof", "", "also write a profile for go tool pprof to `FILE`")
	return cmd
}

func surveySettings(caches map[roofline.Level]int64) survey.Settings {
	return survey.Settings{
		Caches: caches,
		MeasureHost: func(ctx context.Context, part record.HostPart) ([]byte, error) {
			return measure.Costs(ctx, caches, part)
		},
	}
}

func (f *surveyFlags) check(cmd *cobra.Command, args []string) error {
	others, theirs := []string{"count", "max-time"}, "a command, after --"
	if cmd.ArgsLenAtDash() >= 0 {
		others, theirs = []string{"bench", "tags"}, "packages"
	}
	for _, name := range others {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with %s", name, theirs)
		}
	}
	switch dash := cmd.ArgsLenAtDash(); {
	case dash > 0 || dash == len(args):
		return errors.New("name either packages, or a command after --")
	case f.command.Count < 0 || f.command.MaxTime <= 0:
		return errors.New("--count and --max-time must be positive")
	case f.pprof == output.Standard || f.pprof != "" && filepath.Clean(f.pprof) == filepath.Clean(f.text):
		return errors.New("--pprof needs a file of its own")
	}
	return cmp.Or(output.CheckText(f.text), output.CheckPath(f.text, args...), output.CheckPath(f.pprof, args...))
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
	if f.pprof != "" {
		err = errors.Join(err, output.WriteTo(cmd.OutOrStdout(), f.pprof, result.WritePprof))
	}
	return errors.Join(err, f.writeSurvey(cmd, result.Text))
}

func (f *surveyFlags) survey(ctx context.Context, cmd *cobra.Command, args []string) (survey.Result, error) {
	settings, stderr := surveySettings(f.caches), cmd.ErrOrStderr()
	if cmd.ArgsLenAtDash() < 0 {
		update, finish := statusLine(stderr)
		defer finish()
		settings.Progress, f.benchmarks.Packages = update, args
		f.benchmarks.Settings = settings
		return survey.Run(ctx, f.benchmarks)
	}
	// A spinner would write over what the command prints.
	var last string
	settings.Progress = func(message string) {
		if message != last {
			say(stderr, "ridgeline: "+message)
		}
		last = message
	}
	f.command.Settings, f.command.Args, f.command.Output = settings, args, stderr
	f.command.Stdin, _ = cmd.InOrStdin().(*os.File)
	return survey.RunCommand(ctx, f.command)
}

// writeSurvey keeps the verdict out of a pipe that takes the text, and the text off a terminal.
func (f *surveyFlags) writeSurvey(cmd *cobra.Command, text []byte) error {
	verdict := cmd.OutOrStdout()
	var saving error
	if f.text != "" || !isTerminal(verdict) {
		saving = output.WriteTo(cmd.OutOrStdout(), f.text, output.Text(f.text, text).Write)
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
