package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/atomicfile"
	"github.com/ridgeline-go/ridgeline/report"
)

func runCommand() *cobra.Command {
	var options measure.Options
	var dir string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Measure this host",
		Long:  "Measure this host, print the tables, and write bench.txt, profile.json and report.html.\nCtrl-C keeps the samples so far.",
		Example: `  ridgeline run
  ridgeline run --quick -o host
  ridgeline run --bench 'Memory//policy=single' --cache L3=8MiB`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("count") && options.Count == 0 {
				return measure.CountError(0)
			}
			if cmd.Flags().Changed("benchtime") && options.SampleTime == 0 {
				return errors.New("a sample time of 0s is too short: use 1ms or more")
			}
			return measureHost(cmd, options, dir)
		},
	}
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	options.AddFlags(shared, "")
	flags := cmd.Flags()
	flags.AddGoFlagSet(shared)
	flags.StringVar(&options.Bench, "bench", "", "measure only the cases that match `RE`, as go test -bench does")
	flags.IntVar(&options.Count, "count", 0, "take `N` samples of each case (default 12)")
	flags.DurationVar(&options.SampleTime, "benchtime", 0, "make each sample `D` long (default 40ms)")
	flags.StringVarP(&dir, "output", "o", "", "write into `DIR` (default a new folder)")
	return cmd
}

func measureHost(cmd *cobra.Command, options measure.Options, dir string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	plan, err := measure.PlanHere(ctx, options)
	if err != nil {
		return err
	}
	if dir, err = makeFolder(dir); err != nil {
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
	profile, err := report.Read(bytes.NewReader(text.Bytes()))
	if err != nil {
		_ = os.Remove(dir) // only if it is empty
		if ctx.Err() != nil {
			return errors.New("interrupted before the first sample")
		}
		return cmp.Or(runErr, err)
	}
	err = errors.Join(
		atomicfile.Bytes(filepath.Join(dir, "bench.txt"), text.Bytes()),
		atomicfile.Write(filepath.Join(dir, "profile.json"), func(w io.Writer) error { return render.JSON(w, profile) }),
		atomicfile.Write(filepath.Join(dir, "report.html"), func(w io.Writer) error { return render.HTML(w, profile) }),
		render.Text(cmd.OutOrStdout(), profile),
	)
	if err == nil {
		say(cmd.ErrOrStderr(), "Wrote bench.txt, profile.json and report.html in "+dir)
	}
	return errors.Join(err, runErr)
}

// makeFolder returns dir, or a new folder named for the time, once it is known to be writable.
func makeFolder(dir string) (string, error) {
	if dir == "" {
		stem := time.Now().Format("ridgeline-20060102-150405")
		dir = stem
		for n := 2; errors.Is(os.Mkdir(dir, 0o777), os.ErrExist); n++ {
			dir = fmt.Sprintf("%s-%d", stem, n)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot write in %s: %w", dir, err)
	}
	return dir, atomicfile.Probe(dir)
}
