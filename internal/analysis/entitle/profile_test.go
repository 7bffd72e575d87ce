package entitle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func TestAProfileTakesThePlaceOfTheDevice(t *testing.T) {
	host, err := analysis.OfText(strings.NewReader(`# ridgeline {"version":1,"run":{}}
# ridgeline {"version":1,"case":{"benchmark":"Memory/level=RAM/policy=physical/mode=read","cpus":"0-3"}}
BenchmarkCompute/dtype=float32/policy=single 1 50 GOP/s
BenchmarkCompute/dtype=float32/policy=physical 1 200 GOP/s
BenchmarkMemory/level=RAM/policy=single/mode=read 1 10 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=rmw 1 16 GB/s
BenchmarkMemory/level=RAM/policy=physical/mode=read 1 25 GB/s
PASS
`))
	if err != nil {
		t.Fatal(err)
	}
	const work = `"op": {"dtype": "float32", "ops": 2e9, "bytes": 8e9`
	for members, want := range map[string]string{
		work + `}, "compute": {"ops_per_s": 1e14}, "link": {"name": "HBM", "bytes_per_s": 1e12}, "count": 8`: "5e+10 0.8",
		work + `, "write_percent": 50}`: "5e+10 0.5",
		work + `}, "count": 2`:          "1e+11 0.4",
		work + `}, "count": 3`:          "1.5e+11 0.32",
		work + `}, "count": 5`:          "no figures for 5",
	} {
		spec := specOf(t, members)
		spec.ForgetDevice()
		var got string
		if err := spec.UseProfile(host.Profile, roofline.Single); err != nil {
			got = err.Error()
		} else if r, err := spec.Solve(); err == nil {
			got = fmt.Sprintf("%g %.3g", r.Peak, r.MinSeconds)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
}
