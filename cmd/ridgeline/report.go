package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE... | -",
		Short: "Turn saved benchmark output into a profile",
		Long: "Turn the output of `go test -bench` or `ridgeline run`, a saved profile, a survey's evidence\n" +
			"or ONNX Runtime's profile into a report. Runs of one host merge.",
		Example: `  ridgeline report bench.txt
  ridgeline report --format html -o report.html host.txt mine.txt
  ridgeline report --work 'Dot=dtype=float32,ops-per-byte=0.25,link=RAM' host.txt mine.txt
  ridgeline report --on large=large.txt --price here=0.17 --price large=0.34 host.txt onnxruntime_profile.json
  go test -bench=. -count=12 | ridgeline report -`,
	}
	out, detail := addOutputFlags(cmd), addDetailFlags(cmd)
	out.IsProfile = true
	charts := cmd.Flags().String("charts", "", "also write each figure into `DIR`, as SVG and PNG")
	work := cmd.Flags().StringArray("work", nil, "supply missing facts as `RE=KEY=VALUE,…`, "+
		"with keys "+workrule.Keys+"; repeatable")
	elsewhere := addHostFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			if isTerminal(cmd.InOrStdin()) {
				return errors.New("name a file, or - for standard input")
			}
			paths = []string{input.Stdin}
		}
		uses := slices.Concat(paths, elsewhere.paths())
		if err := out.Check(output.Guard{Uses: uses}); err != nil {
			return err
		}
		hosts, prices, err := elsewhere.read(cmd)
		if err != nil {
			return err
		}
		inputs, err := readInputs(cmd, input.ByName(paths), *work...)
		if err != nil {
			return err
		}
		inputs.ProjectOnto(hosts, prices)
		result, err := inputs.Result()
		if err != nil {
			return err
		}
		doc := render.Profile(result)
		if !out.IsPlain() {
			warn(cmd, slices.Concat(doc.Doubts, doc.Warnings))
		}
		if err := output.Charts(*charts, doc, output.Guard{Uses: append(uses, out.Path)}); err != nil {
			return err
		}
		return detail.write(cmd, out, doc)
	}
	return cmd
}
