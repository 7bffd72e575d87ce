package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const suiteText = `cpu: Example
BenchmarkCompute/dtype=float64/policy=single 1 50 GOP/s
BenchmarkMemory/level=RAM/policy=single/mode=read 1 10 GB/s
`

func ExampleRead() {
	profile, err := report.Read(strings.NewReader(suiteText))
	if err != nil {
		log.Fatal(err)
	}
	ridge := profile.Roofline[roofline.Float64][roofline.Single][roofline.RAM]
	fmt.Printf("%g GOP/s needs %g operations per byte from RAM\n", ridge.GOPs, ridge.Intensity)
	// Output: 50 GOP/s needs 5 operations per byte from RAM
}

// A Builder merges a host's results with your own, and can supply what those do not report.
func ExampleBuilder() {
	const mine = "cpu: Example\nBenchmarkDot 1000 2000 ns/op 8000 MB/s\nPASS\n"
	var b report.Builder
	for _, err := range []error{
		b.Add("host.txt", strings.NewReader(suiteText)),
		b.Add("mine.txt", strings.NewReader(mine)),
		b.Assume("Dot=dtype=float64,ops-per-byte=0.125,link=RAM"),
	} {
		if err != nil {
			log.Fatal(err)
		}
	}
	profile, err := b.Profile()
	if err != nil {
		log.Fatal(err)
	}
	dot := profile.Workloads[0]
	fmt.Printf("%s is %s bound, at %.0f%% of its roof\n", dot.Name, *dot.Bound, 100**dot.Fraction)
	// Output: Dot is memory bound, at 80% of its roof
}
