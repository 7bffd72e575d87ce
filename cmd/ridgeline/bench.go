package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/workload/bench"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

func benchCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "bench [PKG...]",
		Short: "Run Go benchmarks so that their numbers repeat on a shared machine",
		Long: "Stand in for `go test -bench`, with no change to your code. " +
			"Each result line comes from another process and\n" +
			"link layout, and has the cycles of an iteration in the moments when the core ran nothing else.\n" +
			"It takes its defaults from .ridgeline.yml at the top of the repository.",
		Example: "  ridgeline bench -o old.txt ./...\n  ridgeline bench -o new.txt ./...\n" +
			"  ridgeline compare --gate old.txt new.txt",
	}
	running := addRunFlags(cmd, "take `N` samples of each (default until its figure is certain enough)",
		runner.DefaultMaxTime, "stop sampling after `D`")
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, packages []string) error {
		if cmd.ArgsLenAtDash() >= 0 && len(packages) > cmd.ArgsLenAtDash() && strings.HasPrefix(packages[cmd.ArgsLenAtDash()], "-") {
			return errors.New("give a flag of the test binary as --test-flag=" + packages[cmd.ArgsLenAtDash()])
		}
		options, err := running.withSettingsHere(cmd, packages)
		guard, text := output.Guard{Command: running.testFlags}, output.Target{Path: path, Content: output.BenchmarkText}
		if err := cmp.Or(err, output.CheckText(path), guard.Check(text)); err != nil {
			return err
		}
		return runBench(cmd, options, path)
	}
	return cmd
}

func runBench(cmd *cobra.Command, options runner.Options, path string) error {
	if err := output.Checkpoint(path, []byte(output.Unfinished)); err != nil {
		return err
	}
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	update, finish := statusLine(cmd.ErrOrStderr())
	options.Progress = update
	result, notes, err := benchWithControls(ctx, options, path)
	finish()
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if analysed, err := analysis.OfText(bytes.NewReader(result.Text)); err == nil {
		notes = append(notes, wording.BenchNotes(analysed.Profile)...)
	} else if len(result.Failures) == 0 && len(result.Text) > 0 && ctx.Err() == nil {
		result.Failures = []error{err}
	}
	warn(cmd, notes)
	err = errors.Join(append(result.Failures, err)...)
	if len(result.Text) == 0 {
		return err
	}
	return errors.Join(err, output.Keep(cmd.OutOrStdout(), path, result.Text))
}

// benchWithControls samples a few of the suite's cases after each round.
func benchWithControls(ctx context.Context, options runner.Options, path string) (result bench.Result, notes []string, err error) {
	var text bytes.Buffer
	controls := measure.NewControls(&text)
	result, err = bench.Run(ctx, bench.Options{Options: options, Judge: imprecise, AfterRound: func(soFar []byte) {
		// If the command is killed, this is what stays. A disk that is full will show at the end.
		_ = output.Checkpoint(path, soFar)
		controls.Round(ctx)
	}})
	if result.OutOfTime {
		notes = append(notes, fmt.Sprintf("--max-time of %v ended the sampling early.", options.MaxTime))
	}
	if problem := controls.Close(); problem != nil {
		notes = append(notes, "The host's control cases could not be measured: "+problem.Error()+".")
	} else if len(result.Text) > 0 {
		result.Text = append(result.Text, text.Bytes()...)
	}
	return result, notes, err
}

func imprecise(text []byte) map[record.BenchmarkID]bool {
	result, err := analysis.OfText(bytes.NewReader(text))
	if err != nil { // nothing has given a result
		return nil
	}
	return result.Imprecise()
}
