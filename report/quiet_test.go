package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func readText(t *testing.T, text string) *report.Profile {
	t.Helper()
	p, err := report.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const readL1 = "BenchmarkMemory/level=L1/policy=single/mode=read 1 "

func TestQuietFiguresAreFromTheSamplesThatHaveThem(t *testing.T) {
	p := readText(t, readL1+"150 GB/s 50 B/cycle 192 quiet-GB/s 64 quiet-B/cycle 0.5 quiet-share\n"+
		readL1+"90 GB/s 30 B/cycle 0 quiet-share\n"+
		readL1+"120 GB/s 40 B/cycle 186 quiet-GB/s 62 quiet-B/cycle 0.25 quiet-share")
	read := p.Memory[roofline.L1][roofline.Single].Read
	got, err := json.Marshal(read.Quiet)
	const want = `{"median":189,"median_per_cycle":63,"raw_samples":[192,186],"raw_per_cycle_samples":[64,62],"share":0.25}`
	if err != nil || string(got) != want || read.Median != 120 || read.PerCycle.Median != 40 {
		t.Errorf("got %s beside %v: %v", got, read.Summary, err)
	}
}

func TestQuietFiguresThatARunTakesBackAreLeftOut(t *testing.T) {
	p := readText(t, readL1+"150 GB/s 160 quiet-GB/s 1 quiet-share\n"+`# ridgeline {"version":1,"not_quiet":true}`+"\n"+
		readL1+"120 GB/s 192 quiet-GB/s 0.5 quiet-share\n")
	if read := p.Memory[roofline.L1][roofline.Single].Read; read.Quiet.Median != 192 ||
		read.Quiet.Share != 0.25 || read.Median != 135 {
		t.Errorf("got %+v beside %v", read.Quiet, read.Summary)
	}
}

func TestImpossibleQuietFiguresAreNamed(t *testing.T) {
	for _, metrics := range []string{"-1 quiet-GB/s 1 quiet-share", "NaN quiet-B/cycle 1 quiet-share", "7 quiet-share"} {
		p := readText(t, readL1+"150 GB/s\n"+readL1+"150 GB/s "+metrics+"\n")
		if problems := p.Metadata.Diagnostics.Problems; len(problems) == 0 || !strings.Contains(problems[0], "quiet-") {
			t.Errorf("%s: got %q", metrics, problems)
		}
	}
}

func TestALevelHasOneLatencyAndRAMItsPageWalks(t *testing.T) {
	p := readText(t, string(synthetic.Text(t, synthetic.Server(2), measure.Options{}, 1)))
	for _, level := range p.Levels {
		if want := p.Memory[level.Level][roofline.Single].Latency.Quiet.Median; *level.Nanos != want {
			t.Errorf("%s: %v ns in the levels, and %v in its case", level.Level, *level.Nanos, want)
		}
	}
	if share := *p.Memory[roofline.RAM][roofline.Single].PageWalkShare; len(p.Levels) != 4 || math.Abs(share-0.2) > 0.005 {
		t.Errorf("%d levels, and page walks are %v of RAM's latency", len(p.Levels), share)
	}
}

func TestAWorkloadIsHeldToTheRoofThatMatchesItsTiming(t *testing.T) {
	// The synthetic core delivers 48 GOP/s at 3 GHz, and does 17.6 a cycle when it is quiet.
	suite := synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Compute"}, 1)
	const plain, quiet = "BenchmarkW 1 1000 ns/op 24000 float64-ops/op\n",
		"BenchmarkW 1 1000 ns/op 24000 float64-ops/op 1500 quiet-cycles/op\n"
	for _, c := range []struct {
		suite    []byte
		workload string
		want     float64
	}{
		{suite, plain, 0.5},
		{suite, quiet, 16 / 17.6},
		{bytes.ReplaceAll(suite, []byte("quiet-"), []byte("other-")), quiet, 0.5},
	} {
		w := readText(t, string(c.suite)+c.workload).Workloads[0]
		if math.Abs(*w.Fraction/c.want-1) > 0.02 || math.Abs(w.GOPs / *w.Attainable / *w.Fraction - 1) > 1e-9 {
			t.Errorf("%q is at %v of its roof, want %v", c.workload, *w.Fraction, c.want)
		}
	}
}

func TestProfilesThatShareARunMergeLikeTheirTexts(t *testing.T) {
	var texts []string
	for seed := range uint64(3) {
		texts = append(texts, string(synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Compute"}, seed)))
	}
	var merged report.Builder
	for _, pair := range []string{texts[0] + texts[1], texts[1] + texts[2]} {
		saved, err := json.Marshal(readText(t, pair))
		if err := errors.Join(err, merged.Add("", bytes.NewReader(saved))); err != nil {
			t.Fatal(err)
		}
	}
	got, err := merged.Profile()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(readText(t, strings.Join(texts, "")).Compute, got.Compute); diff != "" {
		t.Error(diff)
	}
}
