package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/workload/bench"
)

func benchCommand() *cobra.Command {
	var options bench.Options
	var path string
	cmd := &cobra.Command{
		Use:   "bench [PKG...]",
		Short: "Run Go benchmarks so that their numbers repeat on a shared machine",
		Long: "Stand in for `go test -bench`, with no change to your code. " +
			"Each result line comes from another process and\n" +
			"link layout, and has the cycles of an iteration in the moments when the core ran nothing else.",
		Example: "  ridgeline bench -o old.txt ./...\n  ridgeline bench -o new.txt ./...\n" +
			"  ridgeline compare --gate old.txt new.txt",
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Bench, "bench", ".", "run the benchmarks that match `RE`")
	flags.IntVar(&options.Count, "count", 0, "take `N` samples of each (default until its figure is certain enough)")
	flags.DurationVar(&options.SampleTime, "benchtime", bench.DefaultSampleTime, "make each sample about `D` long")
	flags.DurationVar(&options.MaxTime, "max-time", bench.DefaultMaxTime, "stop sampling after `D`")
	flags.StringVar(&options.Tags, "tags", "", "build with these `tags`")
	flags.StringVarP(&path, "output", "o", "", "write to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, packages []string) error {
		if flags.Changed("count") && options.Count < 1 {
			return errors.New("--count must be 1 or more")
		}
		if err := cmp.Or(options.Check(), output.CheckText(path), output.CheckPath(path)); err != nil {
			return err
		}
		ctx, stop := interrupt.Context(cmd.Context())
		defer stop()
		update, finish := statusLine(cmd.ErrOrStderr())
		options.Packages, options.Progress = packages, update
		result, err := benchWithControls(ctx, options)
		finish()
		warn(cmd, result.Notes)
		err = errors.Join(append(result.Failures, err)...)
		if len(result.Text) == 0 {
			return err
		}
		return errors.Join(err, output.WriteTo(cmd.OutOrStdout(), path, func(w io.Writer) error {
			_, err := w.Write(result.Text)
			return err
		}))
	}
	return cmd
}

// benchWithControls samples a few of the suite's cases after each round.
func benchWithControls(ctx context.Context, options bench.Options) (bench.Result, error) {
	var text bytes.Buffer
	controls := measure.NewControls(&text)
	options.EachRound = controls.Round
	result, err := bench.Run(ctx, options)
	if problem := controls.Close(); problem != nil {
		result.Notes = append(result.Notes, "The host's control cases could not be measured: "+problem.Error()+".")
	} else {
		result.Text = append(result.Text, text.Bytes()...)
	}
	return result, err
}
