package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
)

func surveyCommand() *cobra.Command {
	var options survey.Options
	var path string
	cmd := &cobra.Command{
		Use:   "survey [PKG...]",
		Short: "Say why Go benchmarks take as long as they do, and on which lines",
		Long: "Time and profile benchmarks, count their instructions under valgrind, and split their time by cause.\n" +
			"It needs no annotation and no hardware counters. It also writes benchmark text for `ridgeline report`:\n" +
			"to -o, or to standard output if that is not a terminal, and then the verdict goes to standard error.",
		Example: "  ridgeline survey --bench Parse .\n  ridgeline survey --bench Matmul -o mine.txt ./examples/workloads\n" +
			"  ridgeline report -o mine.html mine.txt",
		RunE: func(cmd *cobra.Command, packages []string) error {
			if err := cmp.Or(output.CheckText(path), output.CheckPath(path)); err != nil {
				return err
			}
			ctx, stop := interrupt.Context(cmd.Context())
			defer stop()
			update, finish := statusLine(cmd.ErrOrStderr())
			options.Packages, options.Progress = packages, update
			options.MeasureHost = func(ctx context.Context, onlyCore bool) ([]byte, error) {
				return measure.Costs(ctx, options.Caches, onlyCore)
			}
			result, err := survey.Run(ctx, options)
			finish()
			if ctx.Err() != nil {
				err = errors.New("interrupted")
			}
			if len(result.Text) == 0 {
				return err
			}
			warn(cmd, result.Notes)
			return errors.Join(err, writeSurvey(cmd, path, result.Text))
		},
	}
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	measure.AddCacheFlag(shared, "", &options.Caches)
	cmd.Flags().AddGoFlagSet(shared)
	cmd.Flags().StringVar(&options.Bench, "bench", ".", "survey the benchmarks that match `RE`")
	cmd.Flags().StringVar(&options.Tags, "tags", "", "build with these `tags`")
	cmd.Flags().StringVarP(&path, "output", "o", "", "write the benchmark text to `FILE`")
	return cmd
}

// writeSurvey keeps the verdict out of a pipe that takes the text, and the text off a terminal.
func writeSurvey(cmd *cobra.Command, path string, text []byte) error {
	verdict := cmd.OutOrStdout()
	var saving error
	if path != "" || !isTerminal(verdict) {
		saving = output.WriteTo(cmd.OutOrStdout(), path, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
		if output.IsStandard(path) {
			verdict = cmd.ErrOrStderr()
		}
	}
	result, err := analysis.OfText(bytes.NewReader(text))
	if err == nil {
		err = render.Survey(result).WriteText(verdict)
	}
	return errors.Join(saving, err)
}
