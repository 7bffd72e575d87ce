package entitle

import (
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// specOf takes the members of a JSON object.
func specOf(t *testing.T, members string) *Spec {
	t.Helper()
	var spec Spec
	if err := spec.Read("spec", strings.NewReader("{"+members+"}")); err != nil {
		t.Fatal(err)
	}
	return &spec
}

func TestSolve(t *testing.T) {
	const array = `"compute": {"array": [4, 8], "ops_per_cell": 2, "clock_hz": 10, "units": 2}, "link": {"bytes_per_s": 64}, `
	const matmul = `"op": {"name": "matmul", "shape": [2, 4, 8], `
	type figures struct {
		peak, ops, bytes, seconds, fraction float64
		bound                               placement.Bound
	}
	for members, want := range map[string]figures{
		`"op": {"ops": 128, "bytes": 64}`:                          {1280, 128, 64, 1, 0, placement.MemoryBound},
		`"op": {"ops": 2560, "bytes": 128}`:                        {1280, 2560, 128, 2, 0, placement.ComputeBound},
		`"op": {"ops": 128, "bytes": 64}, "count": 2, "time_s": 2`: {2560, 128, 64, 0.5, 0.25, placement.MemoryBound},
		matmul + `"dtype": "float32"}`: {1280, 128,
			4 * (16 + 32 + 8), 3.5, 0, placement.MemoryBound},
		matmul + `"dtype": "float16", "tile": [1, 3]}`: {1280, 128,
			2 * (2*16 + 2*32 + 8), 3.25, 0, placement.MemoryBound},
		matmul + `"dtype": "float16", "tile": [2, 1]}`: {1280, 128,
			2 * (4*16 + 32 + 8), 3.25, 0, placement.MemoryBound},
	} {
		r, err := specOf(t, array+members).Solve()
		if err != nil {
			t.Fatal(err)
		}
		if got := (figures{r.Peak, r.Ops, r.Bytes, r.MinSeconds, r.Fraction, r.Bound}); got != want {
			t.Errorf("%s: got %v, want %v", members, got, want)
		}
	}
}

func TestSpecsThatMakeNoSense(t *testing.T) {
	const peak, link = `"compute": {"ops_per_s": 1}, `, `"link": {"bytes_per_s": 1}, `
	const matmul = peak + link + `"op": {"name": "matmul", "shape": `
	for members, want := range map[string]string{
		link + `"op": {"ops": 1, "bytes": 1}`:           "the peak is missing",
		peak + `"op": {"ops": 1, "bytes": 1}`:           "the bandwidth is missing",
		peak + link + `"op": {"ops": 1}`:                "the work is missing",
		matmul + `[1, 1, 1], "ops": 1}`:                 "both given",
		matmul + `[1, 1]}`:                              "takes M, N and K",
		matmul + `[1, 1, 1]}`:                           "op.dtype (--dtype)",
		matmul + `[1, 1, 1.5]}`:                         "whole number",
		peak + link + `"op": {"ops": 1e31, "bytes": 1}`: "positive and finite",
	} {
		if _, err := specOf(t, members).Solve(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", members, err, want)
		}
	}
}

func TestFilesThatAreNotSpecs(t *testing.T) {
	for text, want := range map[string]string{
		`{"op": {"size": 1}}`: "unknown field", "{} {}": "more after its end",
		"{\n\"count\": 2,\n}": "line 3: invalid character", " \n": "it is empty",
		"{" + strings.Repeat(" ", 2<<20): "limit of 1 MiB",
	} {
		if err := new(Spec).Read("spec", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestAProfileFillsOnlyTheGaps(t *testing.T) {
	measured := synthetic.Analyse(t, []byte("BenchmarkCompute/dtype=int8/policy=single 1 50 GOP/s\n"+
		"BenchmarkMemory/level=RAM/policy=single/mode=read 1 10 GB/s\n")).Profile
	for members, want := range map[string]roofline.Roof{
		"":                              {Peak: 50e9, Bandwidth: 10e9},
		`, "compute": {"ops_per_s": 7}`: {Peak: 7, Bandwidth: 10e9},
	} {
		spec := specOf(t, `"op": {"dtype": "int8", "ops": 1, "bytes": 1}`+members)
		if err := spec.UseProfile(measured, roofline.Single); err != nil {
			t.Fatal(err)
		}
		if r, err := spec.Solve(); err != nil || r.Roof != want {
			t.Errorf("%q: got %+v, %v", members, r, err)
		}
	}
	if err := specOf(t, `"op": {"dtype": "int8"}, "link": {"name": "L2"}`).UseProfile(measured,
		roofline.Single); err == nil {
		t.Error("a link that was not measured was accepted")
	}
}
