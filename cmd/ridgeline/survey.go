package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/internal/workload/survey"
)

func surveyCommand() *cobra.Command {
	var options survey.Options
	var path string
	cmd := &cobra.Command{
		Use:   "survey PKG",
		Short: "Count the operations and bytes of Go benchmarks, with no annotation",
		Long: "Time a package's benchmarks, count their instructions under valgrind, and write benchmark text\n" +
			"that `ridgeline report` places on the roofline, function by function and loop by loop.",
		Example: "  ridgeline survey --bench Matmul -o mine.txt ./examples/workloads\n  ridgeline report host/bench.txt mine.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(output.CheckText(path), output.CheckPath(path)); err != nil {
				return err
			}
			ctx, stop := interrupt.Context(cmd.Context())
			defer stop()
			update, finish := statusLine(cmd.ErrOrStderr())
			options.Package, options.Progress = args[0], update
			var text bytes.Buffer
			var notes []string
			options.Note = func(note string) { notes = append(notes, note) }
			err := survey.Run(ctx, options, &text)
			finish()
			if ctx.Err() != nil {
				err = errors.New("interrupted")
			}
			if text.Len() == 0 {
				return err
			}
			warn(cmd, notes)
			return errors.Join(err, output.WriteTo(cmd.OutOrStdout(), path, func(w io.Writer) error {
				_, err := w.Write(text.Bytes())
				return err
			}))
		},
	}
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	measure.AddCacheFlag(shared, "", &options.Caches)
	cmd.Flags().AddGoFlagSet(shared)
	cmd.Flags().StringVar(&options.Bench, "bench", ".", "survey the benchmarks that match `RE`")
	cmd.Flags().StringVar(&options.Tags, "tags", "", "build with these `tags`")
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`")
	return cmd
}
