package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE... | -",
		Short: "Turn saved benchmark output into a profile",
		Long: "Turn the output of `go test -bench` or `ridgeline run`, or a saved profile, into a report.\n" +
			"Runs of one host merge.",
		Example: `  ridgeline report bench.txt
  ridgeline report --format html -o report.html host.txt mine.txt
  ridgeline report --work 'Dot=dtype=float32,ops-per-byte=0.25,link=RAM' host.txt mine.txt
  go test -bench=. -count=12 | ridgeline report -`,
	}
	out, detail := addOutputFlags(cmd), addDetailFlags(cmd)
	out.IsProfile = true
	charts := cmd.Flags().String("charts", "", "also write each figure into `DIR`, as SVG and PNG")
	work := cmd.Flags().StringArray("work", nil, "supply missing facts as `RE=KEY=VALUE,…`, "+
		"with keys "+workrule.Keys+"; repeatable")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			if isTerminal(cmd.InOrStdin()) {
				return errors.New("name a file, or - for standard input")
			}
			paths = []string{input.Stdin}
		}
		if err := out.Check(output.Guard{Uses: paths}); err != nil {
			return err
		}
		inputs, err := readInputs(cmd, input.ByName(paths), *work...)
		if err != nil {
			return err
		}
		doc, err := render.Profile(inputs)
		if err != nil {
			return err
		}
		if !out.IsPlain() {
			warn(cmd, doc.Warnings)
		}
		if err := output.Charts(*charts, doc, output.Guard{Uses: append(paths, out.Path)}); err != nil {
			return err
		}
		return detail.write(cmd, out, doc)
	}
	return cmd
}

func readInputs(cmd *cobra.Command, files []input.File, workRules ...string) (*report.Builder, error) {
	var inputs report.Builder
	for _, rule := range workRules {
		if err := inputs.Assume(rule); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if err := file.Open(cmd.InOrStdin(), inputs.Add); err != nil {
			return nil, err
		}
	}
	return &inputs, nil
}

func analyse(cmd *cobra.Command, files []input.File) (*analysis.Result, error) {
	inputs, err := readInputs(cmd, files)
	if err != nil {
		return nil, err
	}
	return analysis.Inside(inputs).Result()
}
