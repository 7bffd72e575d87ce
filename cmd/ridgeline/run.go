package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/host/interrupt"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
)

func runCommand() *cobra.Command {
	var options measure.Options
	var dir string
	var shown *detail
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Measure this host",
		Long: "Measure this host, print what it delivers, and write bench.txt, profile.json and report.html.\n" +
			"Ctrl-C keeps the samples so far.",
		Example: `  ridgeline run
  ridgeline run --quick -o host
  ridgeline run --bench 'Memory//policy=single' --cache L3=8MiB`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.RefuseZeros(cmd.Flags().Changed("count"), cmd.Flags().Changed("benchtime")); err != nil {
				return err
			}
			return measureHost(cmd, options, dir, shown)
		},
	}
	shown = addDetailFlags(cmd)
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	options.AddFlags(shared, "")
	flags := cmd.Flags()
	flags.AddGoFlagSet(shared)
	flags.StringVar(&options.Bench, "bench", "", "measure only the cases that match `RE`, as go test -bench does")
	flags.IntVar(&options.Count, "count", 0,
		fmt.Sprintf("take `N` samples of each case (default %d)", measure.DefaultCount))
	flags.DurationVar(&options.SampleTime, "benchtime", 0,
		fmt.Sprintf("make each sample `D` long (default %v)", measure.DefaultSampleTime))
	flags.StringVarP(&dir, "output", "o", "", "write into `DIR` (default a new folder)")
	return cmd
}

func measureHost(cmd *cobra.Command, options measure.Options, dir string, shown *detail) error {
	ctx, stop := interrupt.Context(cmd.Context())
	defer stop()
	plan, err := measure.PlanHere(ctx, options)
	if err != nil {
		return err
	}
	dir, err = output.MakeFolder(dir)
	if err != nil {
		return err
	}
	if options.Deep {
		say(cmd.ErrOrStderr(), plan.Forecast())
	}
	var text bytes.Buffer
	update, finish := progress(cmd.ErrOrStderr(), "measuring")
	plan.Options.Progress = update
	runErr := measure.Run(ctx, plan, &text)
	finish()
	if runErr != nil && ctx.Err() != nil {
		runErr = errors.New("interrupted, so the profile is partial")
	}
	result, err := analysis.OfText(bytes.NewReader(text.Bytes()))
	if err != nil {
		_ = os.Remove(dir) // only if it is empty
		if ctx.Err() != nil {
			return errors.New("interrupted before the first sample")
		}
		return cmp.Or(runErr, err)
	}
	doc := render.Profile(result)
	// The files come first: the terminal may be gone.
	saved, err := output.Save(dir, output.RunFiles(text.Bytes(), doc))
	printErr := shown.screen(cmd.OutOrStdout()).Write(doc, cmd.OutOrStdout())
	if err == nil {
		say(cmd.ErrOrStderr(), saved)
	}
	return errors.Join(err, printErr, runErr)
}
