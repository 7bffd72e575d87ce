package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE... | -",
		Short: "Turn saved benchmark output into a profile",
		Long:  "Turn the output of `go test -bench` or `ridgeline run`, or a saved profile, into a report.\nRuns of one host merge.",
		Example: `  ridgeline report bench.txt
  ridgeline report --format html -o report.html host.txt mine.txt
  ridgeline report --work 'Dot=dtype=float32,ops-per-byte=0.25,link=RAM' host.txt mine.txt
  go test -bench=. -count=12 | ridgeline report -`,
	}
	out := newOutput(cmd, map[string]func(io.Writer, *report.Profile) error{
		"text": render.Text, "json": render.JSON[*report.Profile], "csv": render.CSV, "markdown": render.Markdown, "html": render.HTML,
	})
	charts := cmd.Flags().String("charts", "", "also write each figure into `DIR`, as SVG and PNG")
	work := cmd.Flags().StringArray("work", nil,
		"supply missing facts as `RE=KEY=VALUE,…`, with keys dtype, ops, ops-per-byte, bytes, link, footprint, threads, kind and writes; repeatable")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := out.check(paths...); err != nil {
			return err
		}
		var builder report.Builder
		for _, rule := range *work {
			if err := builder.Assume(rule); err != nil {
				return err
			}
		}
		profile, err := readProfile(cmd, &builder, paths...)
		if err != nil {
			return err
		}
		if out.format != "text" || out.path != "" {
			warn(cmd, profile.Warnings)
		}
		if *charts != "" {
			sections := render.Sections(profile)
			if len(sections) == 0 {
				return errors.New("there are no charts to draw: the input has no results of the suite")
			}
			if err := render.Charts(*charts, sections); err != nil {
				return err
			}
		}
		return out.write(cmd.OutOrStdout(), profile)
	}
	return cmd
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", render.Printable(warning))
	}
}

// readProfile merges the files. "-" is standard input, and so is no file if that is not a terminal.
func readProfile(cmd *cobra.Command, builder *report.Builder, paths ...string) (*report.Profile, error) {
	if len(paths) == 0 {
		if isTerminal(cmd.InOrStdin()) {
			return nil, errors.New("name a file, or - for standard input")
		}
		paths = []string{"-"}
	}
	for _, path := range paths {
		if err := withInput(cmd, path, builder.Add); err != nil {
			return nil, err
		}
	}
	return builder.Profile()
}

func withInput(cmd *cobra.Command, path string, use func(name string, r io.Reader) error) error {
	if path == "-" {
		return use("standard input", cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name a file in it, such as bench.txt", path)
	case info.Size() > benchtext.MaxBytes:
		return fmt.Errorf("%s: %w", path, benchtext.ErrTooLarge)
	}
	return use(path, file)
}
