package main

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/render"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func entitleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "entitle [SPEC.json]",
		Short: "Work out on paper the best that an operation can do on any device",
		Long:  "Work out on paper the best that an operation can do on any device.\nFlags override the spec. Numbers may end in k, M, G, T or P.",
		Example: `  ridgeline entitle --peak 78.6T --bandwidth 375G --dtype bfloat16 --matmul 4096x4096x4096 --tile 128x512
  ridgeline entitle --profile profile.json --dtype float32 --ops 2e9 --bytes 8e9 --time 350ms`,
		Args: cobra.MaximumNArgs(1),
	}
	out := newOutput(cmd, map[string]func(io.Writer, *entitle.Result) error{
		"text": render.EntitlementText, "markdown": render.EntitlementMarkdown, "json": render.JSON[*entitle.Result],
	})
	overrides := addSpecFlags(cmd)
	profilePath := cmd.Flags().String("profile", "", "take the peak and the bandwidth from a saved run or profile in `FILE`")
	policy := cmd.Flags().String("policy", string(roofline.Single), "the profile's `policy`")
	chartPath := cmd.Flags().String("chart", "", "draw the roofline into `FILE`, .svg or .png")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(out.check(append(args, *profilePath)...), render.CheckFigurePath(*chartPath), checkWritable(*chartPath)); err != nil {
			return err
		}
		var spec entitle.Spec
		if len(args) > 0 {
			if err := withInput(cmd, args[0], spec.Read); err != nil {
				return err
			}
		}
		for _, override := range *overrides {
			override(&spec)
		}
		if *profilePath != "" {
			profile, err := readProfile(cmd, &report.Builder{}, *profilePath)
			if err != nil {
				return err
			}
			if err := spec.UseProfile(profile, roofline.Policy(*policy)); err != nil {
				return err
			}
		}
		result, err := spec.Solve()
		if err == nil && *chartPath != "" {
			err = render.WriteFigure(*chartPath, render.EntitlementFigure(result))
		}
		if err != nil {
			return err
		}
		return out.write(cmd.OutOrStdout(), result)
	}
	return cmd
}

// addSpecFlags returns the changes that the flags ask for, to be made once the spec has been read.
func addSpecFlags(cmd *cobra.Command) *[]func(*entitle.Spec) {
	type spec = entitle.Spec
	var overrides []func(*spec)
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	define := func(name, usage string, parse func(string) ([]float64, error), set func(*spec, []float64, string)) {
		flags.Func(name, usage, func(text string) error {
			values, err := parse(text)
			overrides = append(overrides, func(s *spec) { set(s, values, text) })
			return err
		})
	}
	number := func(name, usage string, set func(*spec, *float64)) {
		define(name, usage, parseAmount, func(s *spec, v []float64, _ string) { set(s, &v[0]) })
	}
	word := func(string) ([]float64, error) { return nil, nil }

	number("peak", "the peak, `N` operations per second", func(s *spec, v *float64) {
		s.Compute = entitle.Compute{DType: s.Compute.DType, Scope: s.Compute.Scope, Peak: v}
	})
	number("bandwidth", "the link's `N` bytes per second", func(s *spec, v *float64) { s.Link.Bandwidth = v })
	number("ops", "the work's `N` operations", func(s *spec, v *float64) { s.Op.Ops = v })
	number("bytes", "the `N` bytes that cross the link", func(s *spec, v *float64) { s.Op.Bytes = v })
	number("count", "`N` such devices together, which multiplies the peak and the bandwidth", func(s *spec, v *float64) { s.Count = v })
	define("time", "the measured time `D`, for the share of the roof", parseSeconds, func(s *spec, v []float64, _ string) { s.Seconds = &v[0] })
	define("matmul", "derive the work of a matmul of `MxNxK`", parseSides, func(s *spec, v []float64, _ string) { s.Op.Name, s.Op.Shape = "matmul", v })
	define("tile", "its output tiles, `MxN`, each of which reloads its inputs", parseSides, func(s *spec, v []float64, _ string) { s.Op.Tile = v })
	define("dtype", "the work's `dtype`", word, func(s *spec, _ []float64, text string) { s.Op.DType = roofline.DType(text) })
	define("link", "the link's `name`; with --profile, its level (default RAM)", word, func(s *spec, _ []float64, text string) { s.Link.Name = text })
	cmd.Flags().AddGoFlagSet(flags)
	return &overrides
}

func parseAmount(text string) ([]float64, error) {
	scale := 1.0
	for i, prefix := range []string{"k", "M", "G", "T", "P"} {
		if number, found := strings.CutSuffix(text, prefix); found {
			text, scale = number, math.Pow(1000, float64(i+1))
			break
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, errors.New("want a number such as 3.75e11 or 375G")
	}
	return []float64{value * scale}, nil
}

func parseSeconds(text string) ([]float64, error) {
	d, err := time.ParseDuration(text)
	return []float64{d.Seconds()}, err
}

func parseSides(text string) (sides []float64, err error) {
	for side := range strings.SplitSeq(text, "x") {
		value, err := strconv.ParseFloat(side, 64)
		if err != nil {
			return nil, errors.New("want numbers joined by x, such as 128x512")
		}
		sides = append(sides, value)
	}
	return sides, nil
}
