package entitle

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func specOf(t *testing.T, json, args string) *Spec {
	t.Helper()
	var spec Spec
	var overrides Overrides
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	overrides.AddFlags(flags)
	if err := spec.Read("spec", strings.NewReader(json)); err != nil {
		t.Fatal(err)
	}
	if err := flags.Parse(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	overrides.Apply(&spec)
	return &spec
}

func TestSolve(t *testing.T) {
	const array = `{"compute": {"array": [4, 8], "ops_per_cell": 2, "clock_hz": 10, "units": 2}, "link": {"bytes_per_s": 64}}`
	type figures struct {
		peak, ops, bytes, seconds, fraction float64
		bound                               placement.Bound
	}
	for args, want := range map[string]figures{
		"-ops 128 -bytes 64":                      {1280, 128, 64, 1, 0, placement.MemoryBound},
		"-ops 2560 -bytes 128":                    {1280, 2560, 128, 2, 0, placement.ComputeBound},
		"-ops 128 -bytes 64 -count 2 -time 2s":    {2560, 128, 64, 0.5, 0.25, placement.MemoryBound},
		"-peak 1k -ops 4k -bytes 1":               {1000, 4000, 1, 4, 0, placement.ComputeBound},
		"-dtype float32 -matmul 2x4x8":            {1280, 128, 4 * (16 + 32 + 8), 3.5, 0, placement.MemoryBound},
		"-dtype float16 -matmul 2x4x8 -tile 1x3":  {1280, 128, 2 * (2*16 + 2*32 + 8), 3.25, 0, placement.MemoryBound},
		"-dtype float16 -matmul 2x4x8 -tile 2x1 ": {1280, 128, 2 * (4*16 + 32 + 8), 3.25, 0, placement.MemoryBound},
	} {
		r, err := specOf(t, array, args).Solve()
		if err != nil {
			t.Fatal(err)
		}
		if got := (figures{r.Peak, r.Ops, r.Bytes, r.MinSeconds, r.Fraction, r.Bound}); got != want {
			t.Errorf("%s: got %v, want %v", args, got, want)
		}
	}
}

func TestSpecsThatMakeNoSense(t *testing.T) {
	for args, want := range map[string]string{
		"-bandwidth 1 -ops 1 -bytes 1":                              "the peak is missing",
		"-peak 1 -ops 1 -bytes 1":                                   "the bandwidth is missing",
		"-peak 1 -bandwidth 1 -ops 1":                               "the work is missing",
		"-peak 1 -bandwidth 1 -ops 1 -matmul 1x1x1":                 "both given",
		"-peak 1 -bandwidth 1 -matmul 1x1":                          "takes M, N and K",
		"-peak 1 -bandwidth 1 -matmul 1x1x1":                        "op.dtype (--dtype)",
		"-peak 1 -bandwidth 1 -matmul 1x1x1.5":                      "whole number",
		"-peak 1 -bandwidth 1e31 -dtype int8 -matmul 1x1x1 -tile 1": "positive and finite",
	} {
		if _, err := specOf(t, "{}", args).Solve(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestFilesThatAreNotSpecs(t *testing.T) {
	for text, want := range map[string]string{
		`{"op": {"size": 1}}`: "unknown field", "{} {}": "more after its end", "{" + strings.Repeat(" ", 2<<20): "limit of 1 MiB",
	} {
		if err := new(Spec).Read("spec", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestAProfileFillsOnlyTheGaps(t *testing.T) {
	measured := synthetic.Analyse(t, []byte("BenchmarkCompute/dtype=int8/policy=single 1 50 GOP/s\n"+
		"BenchmarkMemory/level=RAM/policy=single/mode=read 1 10 GB/s\n")).Profile
	for args, want := range map[string]roofline.Roof{"": {Peak: 50e9, Bandwidth: 10e9}, "-peak 7": {Peak: 7, Bandwidth: 10e9}} {
		spec := specOf(t, "{}", "-dtype int8 -ops 1 -bytes 1 "+args)
		if err := spec.UseProfile(measured, roofline.Single); err != nil {
			t.Fatal(err)
		}
		if r, err := spec.Solve(); err != nil || r.Roof != want {
			t.Errorf("%q: got %+v, %v", args, r, err)
		}
	}
	if err := specOf(t, "{}", "-dtype int8 -link L2").UseProfile(measured, roofline.Single); err == nil {
		t.Error("a link that was not measured was accepted")
	}
}
