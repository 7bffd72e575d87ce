package report_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// host has round figures and no topology.
const host = `cpu: X
BenchmarkClock/policy=single 1 2 GHz
BenchmarkCompute/dtype=float64/policy=single 1 100 GOP/s
BenchmarkCompute/dtype=float64/policy=physical 1 800 GOP/s
BenchmarkCeiling/dtype=float64/policy=single/kind=scalar 1 10 GOP/s
BenchmarkCeiling/dtype=float64/policy=single/kind=fma_add 1 150 GOP/s
BenchmarkCeiling/dtype=int64/policy=single/kind=scalar 1 8 GOP/s
BenchmarkCeiling/dtype=int64/policy=single/kind=logic 1 32 GOP/s
BenchmarkMemory/level=L1/policy=single/mode=read 1 200 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=read 1 10 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=copy 1 8 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=write 1 6 GB/s
BenchmarkMemory/level=RAM/policy=single/mode=rmw 1 18 GB/s
BenchmarkMemory/level=RAM/policy=physical/mode=read 1 30 GB/s
BenchmarkAccess/level=RAM/policy=single/pattern=random 1 2 GB/s
BenchmarkAccess/level=RAM/policy=single/pattern=unit 1 8 GB/s
`

func place(t *testing.T, lines string, rules ...string) *report.Profile {
	t.Helper()
	var b report.Builder
	for _, rule := range rules {
		if err := b.Assume(rule); err != nil {
			t.Fatal(err)
		}
	}
	if err := b.Add("", strings.NewReader(host+lines+"\nPASS\n")); err != nil {
		t.Fatal(err)
	}
	p, err := b.Profile()
	if err != nil {
		t.Fatal(err)
	}
	if saved := asJSON(t, p); !bytes.Equal(saved, asJSON(t, mustMerge(t, saved))) {
		t.Errorf("%s: the saved profile opens differently", lines)
	}
	return p
}

func TestPlacement(t *testing.T) {
	const line = "BenchmarkW 1 100 ns/op "
	var mixes string
	for _, percent := range []int{0, 20, 33, 43, 50, 100} {
		mixes += fmt.Sprintf("BenchmarkMix/level=RAM/policy=single/write_percent=%d 1 %d GB/s\n", percent, 10+percent)
	}
	for _, c := range []struct{ text, rule, want, says string }{
		{line + "100 float64-ops/op 500 RAM-B/op 0 written-RAM-B/op 1000 core-B/op", "", "declared RAM memory 0.50",
			"move fewer bytes from RAM"},
		{line + "100 float64-ops/op 100 RAM-B/op", "W=writes=0%", "declared RAM memory 0.10",
			"Only `ridgeline survey` can show"},
		{line + "200 float64-ops/op 10 core-B/op 0 RAM-B/op", "", "declared L1 compute 0.02",
			"5 times as fast, at 10 GOP/s: that of code with scalar arithmetic"},
		{line + "100 float64-ops/op 1500 RAM-B/op", "", "declared RAM memory 0.79", "held to the best mix"},
		{line + "100 float64-ops/op 900 RAM-B/op 450 written-RAM-B/op", "", "declared RAM memory 0.50", "with 50% writes on"},
		{line + "100 float64-ops/op 400 RAM-B/op", "W=writes=50%,in-place=no", "declared RAM memory 0.50", "out of place"},
		{line + "100 float64-ops/op 9000 RAM-B/op", "W=writes=0", "declared RAM memory 9.00", "nearer cache"},
		{line + "14000 float64-ops/op", "", "declared - compute 0.93", "FMA mixed with adds"},
		{line + "9000 float64-ops/op", "", "declared - compute 0.90", "raise its roof 8 times"},
		{line + "100 float64-ops/op 1000 RAM-B/op 2 threads", "", "declared RAM memory 0.50", "its 2 threads"},
		{line + "100 float64-ops/op 1500 RAM-B/op 8 threads", "", "declared RAM memory 0.50", "its 8 threads"},
		{line + "5000 float64-ops/op 2.5 IPC 40 backend-%", "", "declared - compute 0.50",
			"IPC 2.50, backend 40% of slots"},
		{mixes + line + "100 float64-ops/op 1000 RAM-B/op", "W=writes=10%",
			"declared RAM memory 0.50", "bandwidth with 10% writes"},
		{line + "50 GFLOPS", "", "assumed - compute 0.50", "assumed to be float64"},
		{line + "100 flops/op 5000 MB/s", "W=link=RAM,writes=0", "assumed RAM memory 0.50", "those of SetBytes"},
		{line + "5000 MB/s", "^W$=dtype=float64,ops-per-byte=0.2,link=RAM,writes=0", "assumed RAM memory 0.50", "a --work rule"},
		{line + "400 int64-ops/op", "", "declared - compute 0.50", "assumed to be scalar"},
		{line + "3200 int32-ops/op", "W=kind=logic", "declared - compute 0.50", "vector logic"},
		{line + "400 int64-ops/op", "W=kind:other", "declared - compute 0.12", "vector logic"},
		{line + "1600 int64-ops/op", "", "declared - compute 0.50", "no other kind is that fast"},
		{line + "400 float16-ops/op", "", "declared - no share", "no SIMD multiply-add figure for float16"},
		{"cpu: Y\n" + line + "100 float64-ops/op 500 RAM-B/op", "", "declared - no share",
			`processor: "Y", against "X"`},
	} {
		w := place(t, c.text, strings.Fields(c.rule)...).Workloads[0]
		level, verdict := roofline.Level("-"), "no share"
		if w.Level != nil {
			level = *w.Level
		}
		if w.Fraction != nil {
			verdict = fmt.Sprintf("%s %.2f", *w.Bound, *w.Fraction)
		}
		said := strings.Join(slices.Concat(w.Advice, w.Notes), " ")
		if got := fmt.Sprint(w.Source, " ", level, " ", verdict); got != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q and %q; want %q and %q", c.text, got, said, c.want, c.says)
		}
	}
}

func TestWorkloadsAreRankedByTimeToSave(t *testing.T) {
	p := place(t, "BenchmarkLong 1 1000 ns/op 95000 float64-ops/op\nBenchmarkShort 1 100 ns/op 100 float64-ops/op")
	if w := p.Workloads; w[0].Name != "Short" || math.Abs(w[0].Saveable-99) > 1e-9 ||
		math.Abs(w[1].Saveable-50) > 1e-9 {
		t.Errorf("got %+v, then %+v", w[0], w[1])
	}
}

func TestSetBytesAloneInventsNoIntensity(t *testing.T) {
	p := place(t, "BenchmarkCopy 1 100 ns/op 2000 MB/s")
	if r := p.ByteRates[0]; len(p.Workloads) != 0 || *r.PerCycle != 1 ||
		r.OfRead[roofline.RAM] != 0.2 || r.OfCopy[roofline.RAM] != 0.5 {
		t.Errorf("got %+v and %d workloads", r, len(p.Workloads))
	}
}

func TestBadWorkRules(t *testing.T) {
	for rule, want := range map[string]string{
		"Dot": "want RE=KEY=VALUE", "(=ops=1": "missing closing", "A=ops=0": `ops is "0"`, "A=ops=NaN": "finite",
		"A=dtype=f32": "unknown dtype", "A=link=L4": "unknown link",
		"A=ops=1,size=2": `unknown key "size"`, "A=threads=0": "whole number",
		"A=writes=101%": "up to 100", "A=writes=NaN": "percentage", "A=in-place=1": "yes or no",
	} {
		if err := new(report.Builder).Assume(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}
