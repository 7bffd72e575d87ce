package main

import (
	"errors"
	"flag"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// specOverrides holds the changes that flags ask for, to be made once the spec has been read.
type specOverrides []func(*entitle.Spec)

// apply makes the changes, in the order of the flags.
func (o specOverrides) apply(s *entitle.Spec) {
	for _, change := range o {
		change(s)
	}
}

// addFlags defines a flag for each part of a spec that one can give.
func (o *specOverrides) addFlags(flags *flag.FlagSet) {
	flags.Func("peak", "the peak, `N` operations per second",
		override(o, parseAmount, func(s *entitle.Spec, v float64) {
			s.Compute = entitle.Compute{DType: s.Compute.DType, Scope: s.Compute.Scope, VectorPeak: s.Compute.VectorPeak, Peak: &v}
		}))
	flags.Func("bandwidth", "the link's `N` bytes per second",
		override(o, parseAmount, func(s *entitle.Spec, v float64) { s.Link.Bandwidth = &v }))
	flags.Func("ops", "the work's `N` operations",
		override(o, parseAmount, func(s *entitle.Spec, v float64) { s.Op.Ops = &v }))
	flags.Func("bytes", "the `N` bytes that cross the link",
		override(o, parseAmount, func(s *entitle.Spec, v float64) { s.Op.Bytes = &v }))
	flags.Func("writes", "with --profile, the `PERCENT` of those bytes that is written (default 0)",
		override(o, parsePercent, func(s *entitle.Spec, v float64) { s.Op.WritePercent = &v }))
	flags.Func("count", "`N` such devices together, which multiplies the peak and the bandwidth; with --profile, N cores",
		override(o, parseAmount, func(s *entitle.Spec, v float64) { s.Count = &v }))
	flags.Func("time", "the measured time `D`, for the share of the roof",
		override(o, time.ParseDuration, func(s *entitle.Spec, d time.Duration) { s.Seconds = new(d.Seconds()) }))
	flags.Func("matmul", "derive the work of a matmul of `MxNxK`",
		override(o, parseSides, func(s *entitle.Spec, sides []float64) { s.Op.Name, s.Op.Shape = "matmul", sides }))
	flags.Func("tile", "its output tiles, `MxN`, each of which reloads its inputs",
		override(o, parseSides, func(s *entitle.Spec, sides []float64) { s.Op.Tile = sides }))
	flags.Func("dtype", "the work's `dtype`",
		override(o, asIs, func(s *entitle.Spec, text string) { s.Op.DType = roofline.DType(text) }))
	flags.Func("size", "set a list's size, or sweep it, as `NAME=N[,N…]`; repeatable",
		override(o, parseSweep, func(s *entitle.Spec, sweep entitle.Sweep) { s.Sweeps = append(s.Sweeps, sweep) }))
	flags.Func("launch", "the time `D` that each of a list's operations takes to start",
		override(o, time.ParseDuration, func(s *entitle.Spec, d time.Duration) { s.LaunchSeconds = new(d.Seconds()) }))
	flags.Func("link", "the link's `name`; with --profile, its level (default RAM, and for a list where each tensor fits)",
		override(o, asIs, func(s *entitle.Spec, text string) { s.Link.Name = text }))
}

func override[T any](o *specOverrides, parse func(string) (T, error), set func(*entitle.Spec, T)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*o = append(*o, func(s *entitle.Spec) { set(s, value) })
		return err
	}
}

func asIs(text string) (string, error) { return text, nil }

func parseAmount(text string) (float64, error) {
	scale := 1.0
	for i, prefix := range []string{"k", "M", "G", "T", "P"} {
		if number, found := strings.CutSuffix(text, prefix); found {
			text, scale = number, math.Pow(1000, float64(i+1))
			break
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errors.New("want a number such as 3.75e11 or 375G")
	}
	return value * scale, nil
}

func parsePercent(text string) (float64, error) { return parseAmount(strings.TrimSuffix(text, "%")) }

func parseSweep(text string) (sweep entitle.Sweep, err error) {
	name, values, _ := strings.Cut(text, "=")
	sweep.Name = strings.TrimSpace(name)
	for word := range strings.SplitSeq(values, ",") {
		value, err := strconv.ParseUint(strings.TrimSpace(word), 10, 64)
		if err != nil || value == 0 || sweep.Name == "" {
			return sweep, errors.New("want a name and whole numbers from 1, such as b=1,8,64")
		}
		if !slices.Contains(sweep.Values, float64(value)) {
			sweep.Values = append(sweep.Values, float64(value))
		}
	}
	return sweep, nil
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
