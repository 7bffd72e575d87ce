package main

import (
	"cmp"
	"errors"
	"flag"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func entitleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "entitle [SPEC.json]",
		Short: "Work out on paper how fast an operation or a model can be",
		Long: "Work out on paper the best that an operation, or a list of them, can do on any device.\nFlags override the spec. " +
			"Numbers may end in k, M, G, T or P.",
		Example: `  ridgeline entitle --peak 78.6T --bandwidth 375G --dtype bfloat16 --matmul 4096x4096x4096 --tile 128x512
  ridgeline entitle --profile profile.json --dtype float32 --ops 2e9 --bytes 8e9 --time 350ms
  ridgeline entitle --profile profile.json --size b=1,8,64 examples/models/decode.json`,
		Args: cobra.MaximumNArgs(1),
	}
	out := addOutputFlags(cmd)
	var overrides specOverrides
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	overrides.addFlags(shared)
	cmd.Flags().AddGoFlagSet(shared)
	profilePath := cmd.Flags().String("profile", "",
		"take the peak and the bandwidth from a saved run or profile in `FILE`, in the place of the spec's")
	policy := cmd.Flags().String("policy", string(roofline.Single), "the profile's `policy`")
	chartPath := cmd.Flags().String("chart", "", "draw the roofline into `FILE`, .svg or .png")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		guard := output.Guard{Uses: append([]string{*profilePath}, args...)}
		if err := cmp.Or(output.CheckChart(*chartPath), out.Check(guard, output.Target{Path: *chartPath})); err != nil {
			return err
		}
		if cmd.Flags().Changed("writes") && *profilePath == "" {
			return errors.New("--writes goes with --profile")
		}
		var spec entitle.Spec
		if len(args) > 0 {
			if err := input.Open(args[0], cmd.InOrStdin(), spec.Read); err != nil {
				return err
			}
		}
		if *profilePath != "" {
			spec.ForgetDevice()
		}
		overrides.apply(&spec)
		var warnings []profile.Warning
		if *profilePath != "" {
			measured, err := analyse(cmd, input.ByName([]string{*profilePath}))
			if err != nil {
				return err
			}
			if err := spec.UseProfile(measured.Profile, roofline.Policy(*policy)); err != nil {
				return err
			}
			warnings = measured.WarningsOfFigures()
		}
		doc, err := solve(&spec, warnings)
		if err != nil {
			return err
		}
		if err := output.Chart(*chartPath, doc); err != nil {
			return err
		}
		return (&detail{full: true}).write(cmd, out, doc)
	}
	return cmd
}

func solve(spec *entitle.Spec, warnings []profile.Warning) (*document.Document, error) {
	if spec.IsList() {
		result, err := spec.SolveList()
		if err != nil {
			return nil, err
		}
		return render.ListEntitlement(result, warnings), nil
	}
	result, err := spec.Solve()
	if err != nil {
		return nil, err
	}
	return render.Entitlement(result, warnings), nil
}
