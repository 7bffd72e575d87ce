package placement_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

const figures = `BenchmarkCompute/dtype=float64/policy=single 1 50 GOP/s
BenchmarkCeiling/dtype=float64/policy=single/kind=scalar 1 12 GOP/s
BenchmarkCeiling/dtype=float64/policy=single/kind=simd128 1 25 GOP/s
BenchmarkCeiling/dtype=float64/policy=single/kind=simd256 1 50 GOP/s
BenchmarkCeiling/dtype=int64/policy=single/kind=scalar 1 10 GOP/s
BenchmarkCeiling/dtype=int64/policy=single/kind=logic 1 40 GOP/s
BenchmarkCore/kind=float_multiply 1 7 GOP/s
BenchmarkMemory/level=RAM/policy=single/mode=read 1 20 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=write_nt 1 20 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=zero 1 40 GB/s
BenchmarkMemory/level=L2/policy=single/mode=read 1 100 GB/s
BenchmarkMemory/level=L2/policy=single/mode=write 1 100 GB/s
BenchmarkMemory/level=L2/policy=single/mode=copy 1 100 GB/s
BenchmarkMemory/level=L2/policy=single/mode=rmw 1 160 GB/s
`

// suite is a run on a processor of that model. All have one name.
func suite(model string, incidental bool) string {
	return fmt.Sprintf(`# ridgeline {"version":1,"run":{"unix_timestamp_ns":%d,"processor":"AMD EPYC","model":%q,"options":{"incidental":%t}}}
%s# ridgeline {"version":1,"end":{}}
PASS
`, len(model), model, incidental, figures)
}

// surveyed takes 100 ns. members are those of its survey's JSON.
func surveyed(metrics, members string) string {
	return fmt.Sprintf("cpu: AMD EPYC\nBenchmarkW 1 100 ns/op %s 500 instructions/op\n"+
		`# ridgeline {"version":1,"survey":{"benchmark":"W",%s}}`+"\nPASS\n", metrics, members)
}

func place(t *testing.T, texts ...string) []*placement.Workload {
	t.Helper()
	var b analysis.Builder
	for _, text := range texts {
		if err := b.AddText("", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	result, err := b.Result()
	if err != nil {
		t.Fatal(err)
	}
	return result.Workloads
}

func leads(cause record.Cause) string {
	return fmt.Sprintf(`"causes":[{"cause":%q,"share":0.8}]`, cause)
}

func TestASurveyedWorkloadHasItsOwnRoofAndCeiling(t *testing.T) {
	const stream, sum = "100 float64-ops/op 8000 L2-B/op", "300 float64-ops/op 10 L2-B/op"
	for name, c := range map[string]struct {
		metrics, members string
		share            float64
		ceiling          placement.Ceiling
	}{
		"reads":        {stream, `"vector_bits":256,"written":{"L2":0},` + leads(record.Bandwidth), 0.8, placement.Ceiling{}},
		"in place":     {stream, `"vector_bits":256,"written":{"L2":4000},` + leads(record.Bandwidth), 0.5, placement.Ceiling{}},
		"out of place": {stream, `"vector_bits":256,"written":{"L2":4000},"written_unread":{"L2":4000},` + leads(record.Bandwidth), 0.8, placement.Ceiling{}},
		"a copy":       {"100 core-B/op 8000 L2-B/op", `"written":{"L2":4000},"written_unread":{"L2":4000},` + leads(record.Bandwidth), 0.8, placement.Ceiling{}},
		"zeros":        {"1 int64-ops/op 3000 RAM-B/op", `"written":{"RAM":3000},` + leads(record.Bandwidth), 0.75, placement.Ceiling{}},
		"scalar":       {sum, leads(record.Dependency), 0.06, placement.Ceiling{GOPs: 12}},
		"narrow":       {sum, `"vector_bits":128,` + leads(record.Issue), 0.06, placement.Ceiling{GOPs: 25, VectorBits: 128}},
		"narrow FMA":   {sum, `"vector_bits":128,"fma_share":1,` + leads(record.Issue), 0.06, placement.Ceiling{GOPs: 28, VectorBits: 128, Fused: true}},
		"divides": {sum, `"causes":[{"cause":"execution_unit","share":0.75,"kind":"float_divide"}]`, 0.06,
			placement.Ceiling{GOPs: 4, Unit: record.FloatDivides}},
		"a parser":   {"100 int64-ops/op 10 L2-B/op", `"kind":"scalar",` + leads(record.Allocation), 0.1, placement.Ceiling{}},
		"scalar CRC": {"100 int64-ops/op 10 L2-B/op", `"kind":"other",` + leads(record.Dependency), 0.1, placement.Ceiling{}},
		"AES":        {"100 int64-ops/op 10 L2-B/op", `"kind":"other","vector_bits":128,` + leads(record.Dependency), 0.025, placement.Ceiling{}},
	} {
		w := place(t, suite("a", false), surveyed(c.metrics, c.members))[0]
		var ceiling placement.Ceiling
		if w.Ceiling != nil {
			ceiling = *w.Ceiling
		}
		if _, _, hasDot := w.Point(); !hasDot || w.Roof == nil || math.Abs(w.Roof.Fraction-c.share) > 1e-9 || ceiling != c.ceiling {
			t.Errorf("%s: got the roof %+v and the ceiling %+v", name, w.Roof, ceiling)
		}
	}
}

func TestNarrowVectorsAreToldBeforeCausesThatSayLess(t *testing.T) {
	for cause, wantFirst := range map[record.Cause]bool{record.Unexplained: true, record.Issue: true, record.MemoryLatency: false} {
		w := place(t, suite("a", false), surveyed("300 float64-ops/op 10 L2-B/op", `"vector_bits":128,"numeric":true,`+leads(cause)))[0]
		if at := slices.Index(w.Advice, placement.Advice(placement.IsNarrow{})); at < 0 || (at == 0) != wantFirst {
			t.Errorf("%s: got the advice %#v", cause, w.Advice)
		}
	}
}

func TestAWorkloadOfAnotherHostWithTheSameNameHasNoShare(t *testing.T) {
	mine := surveyed("300 float64-ops/op 10 L2-B/op", leads(record.Issue))
	for name, c := range map[string]struct {
		texts []string
		want  []bool
	}{
		"the same":           {[]string{suite("a", false), mine + suite("a", true)}, []bool{true}},
		"another":            {[]string{suite("a", false), mine + suite("bb", true)}, []bool{false}},
		"joined in one file": {[]string{suite("a", false) + mine + suite("bb", true)}, []bool{false}},
		"one of each":        {[]string{mine + suite("a", true), strings.Replace(mine, "100 ns", "200 ns", 1) + suite("bb", true)}, []bool{true, false}},
	} {
		workloads := place(t, c.texts...)
		slices.SortFunc(workloads, func(a, b *placement.Workload) int { return int(a.Nanos - b.Nanos) })
		var got []bool
		for _, w := range workloads {
			got = append(got, w.Roof != nil)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the workloads that have a share are %v, want %v", name, got, c.want)
		}
	}
}

func TestAWorkloadIsNotHeldToARoofThatANeighbourLowered(t *testing.T) {
	const peak = "BenchmarkCompute/dtype=float64/policy=single 1 30 GOP/s 10 OP/cycle "
	const partly, never = peak + "48 quiet-GOP/s 16 quiet-OP/cycle 0.2 quiet-share\n", peak + "0 quiet-share\n"
	for name, c := range map[string]struct {
		roof, metrics string
		share         float64 // 0 for none
	}{
		"both were quiet":                  {partly, "2400 float64-ops/op 300 quiet-cycles/op 0.9 quiet-share", 0.5},
		"plain, under what was delivered":  {partly, "1500 float64-ops/op", 0.5},
		"plain, above that":                {partly, "3600 float64-ops/op", 0.75},
		"neither was quiet":                {never, "1500 float64-ops/op 0 quiet-share", 0.5},
		"only the workload was":            {never, "1500 float64-ops/op 300 quiet-cycles/op 0.9 quiet-share", 0},
		"plain, above a roof that was not": {never, "3600 float64-ops/op", 0},
	} {
		w, share := place(t, c.roof+"BenchmarkW 1 100 ns/op "+c.metrics+"\nPASS\n")[0], 0.0
		if w.Roof != nil {
			share = w.Roof.Fraction
		}
		if math.Abs(share-c.share) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, share, c.share)
		}
	}
}
