package render

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// withoutDifferences gives all the cases of a text one distribution. The Intensity family's lie on the roof that this makes.
func withoutDifferences(text []byte, noise func() float64) (flat []byte) {
	const level = 100
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		base, _ := record.SplitProcs(strings.TrimPrefix(fields[0], "Benchmark"))
		name, isResult := record.ParseName(base)
		for i := 2; isResult && i < len(fields); i += 2 {
			value := level * noise()
			if name.Family == record.Intensity {
				value *= min(1, float64(name.OpsPerKiB)/1024)
			}
			if fields[i+1] != string(record.QuietShare) {
				fields[i] = fmt.Sprintf("%.5g", value)
			}
		}
		if isResult {
			line = strings.Join(fields, " ") + "\n"
		}
		flat = append(flat, line...)
	}
	return flat
}

var claimOfADifference = regexp.MustCompile(`\d times (as|L1|the|what)|[^s] from [\d.]+ to [\d.]+ \S+\.|most surely below|Throughput fell|reads slower|speed moved \([^)]*\), so|Outliers in`)

// claimsIn returns, by where they stand, whether the sentences on some runs of one host claim any difference.
func claimsIn(sides []*compare.Side) map[string]bool {
	claims := map[string]bool{}
	add := func(where string, sentences ...string) {
		claims[where] = slices.ContainsFunc(sentences, claimOfADifference.MatchString)
	}
	page := Profile(sides[0].Result)
	add("warnings", slices.Concat(page.Doubts, page.Warnings)...)
	add("sharing the core", page.Summary[0])
	add("page walks", page.Summary[1])
	for _, section := range page.Sections() {
		add(section.Heading, section.Views[0].Finding)
	}
	c := compare.New(sides, nil)
	claims["controls"] = slices.ContainsFunc(c.Controls, compare.Control.Moved)
	if c.Rank("Memory/level=RAM/policy=single/mode=read") == nil {
		add("outliers", wording.Outliers(c.Ranking))
		claims["ranks"] = slices.ContainsFunc(c.Ranking.Entries, func(e *compare.Ranked) bool { return e.Rank > 1 })
	}
	return claims
}

func TestRunsWithoutADifferenceSeldomClaimOne(t *testing.T) {
	const trials, hosts = 120, 3
	random := rand.New(rand.NewPCG(30, 1))
	noises := []func() float64{
		func() float64 { return 1 + 0.01*random.NormFloat64() },
		func() float64 { return math.Exp(0.4 * random.NormFloat64()) },
		func() float64 { return float64(1+random.IntN(2)) * (1 + 0.03*random.NormFloat64()) }, // a neighbour comes and goes
		func() float64 { return 1 + 0.2*random.ExpFloat64() },
	}
	var texts [][]byte
	for _, count := range []int{3, 6, 12} {
		texts = append(texts, synthetic.Text(t, synthetic.Server(4), measure.Options{Deep: true, Count: count}, 1))
	}
	claimed, all, places := map[string]int{}, 0, 0
	for trial := range trials {
		var sides []*compare.Side
		for host := range hosts {
			text := withoutDifferences(texts[trial%len(texts)], noises[trial%len(noises)])
			sides = append(sides, &compare.Side{Label: fmt.Sprint(host), Result: synthetic.Analyse(t, text)})
		}
		for where, claims := range claimsIn(sides) {
			if places++; claims {
				claimed[where]++
				all++
			}
		}
	}
	t.Logf("%d claims in %d places: %v", all, places, claimed)
	for where, n := range claimed {
		if n > trials/20 {
			t.Errorf("%s claimed a difference in %d of %d runs", where, n, trials)
		}
	}
}

func TestRealDifferencesAreClaimed(t *testing.T) {
	var sides []*compare.Side
	for seed := range uint64(2) {
		text := synthetic.Text(t, synthetic.Server(4), measure.Options{Deep: true}, seed)
		sides = append(sides, &compare.Side{Label: fmt.Sprint(seed), Result: synthetic.Analyse(t, text)})
	}
	claims := claimsIn(sides)
	for _, where := range []string{"Bandwidth", "Latency", "Arithmetic throughput", "False sharing", "Memory-level parallelism", "sharing the core"} {
		if !claims[where] {
			t.Errorf("%s claims nothing", where)
		}
	}
}

func TestAStarvedRunIsDistrustedFirstAndShowsNoRegression(t *testing.T) {
	before := synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Memory/L2/physical"}, 1)
	var warning bytes.Buffer
	if err := (record.Line{Warning: record.KeptOff.Warning(0.53)}).Write(&warning); err != nil {
		t.Fatal(err)
	}
	starved := bytes.Replace(withoutDifferences(before, func() float64 { return 0.5 }), []byte("goos:"), append(warning.Bytes(), "goos:"...), 1)
	c := compare.New([]*compare.Side{
		{Label: "idle", Result: synthetic.Analyse(t, withoutDifferences(before, func() float64 { return 1 }))},
		{Label: "starved", Result: synthetic.Analyse(t, starved)},
	}, nil)
	if c.RunGate(compare.GateOptions{}); len(c.Gate.Regressions) > 0 {
		t.Errorf("there are %d regressions", len(c.Gate.Regressions))
	}
	for _, format := range document.Formats() {
		var out strings.Builder
		if err := format.Write(Comparison(c), &out); err != nil {
			t.Fatal(err)
		}
		if beforeVerdict, _, hasVerdict := strings.Cut(out.String(), "The gate "); hasVerdict && !strings.Contains(beforeVerdict, "starved: Workers were kept off") {
			t.Errorf("in %s, the verdict comes first", format.Name)
		}
	}
}

func TestTheRidgeHasOneValue(t *testing.T) {
	f := figures{synthetic.Analyse(t, synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1))}
	view := f.rooflineView(roofline.Float32, roofline.Single)
	rings := view.Figure.Panels[0].(*chart.XY).Points
	ridge := rings[len(rings)-1].Label
	isOfFloat32 := func(row []string) bool { return row[0] == "float32" }
	answer, table := f.computeAnswer().Rows, f.ridgeTable().Rows
	answerRow, tableRow := answer[slices.IndexFunc(answer, isOfFloat32)], table[slices.IndexFunc(table, isOfFloat32)]
	if !strings.Contains(view.Finding, " "+ridge+" ") || answerRow[len(answerRow)-1] != ridge+" OP/B, quiet" || tableRow[len(tableRow)-1] != ridge {
		t.Errorf("the ring has %s, beside %q, %q and %q", ridge, view.Finding, answerRow, tableRow)
	}
}

func TestOneLevelThatMovedIsNotOutvoted(t *testing.T) {
	before := synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Memory"}, 1)
	after := regexp.MustCompile(`(?m)^(BenchmarkMemory/level=L3\S+\s+1\s+)`).ReplaceAll(before, []byte("${1}1")) // a digit more
	c := compare.New([]*compare.Side{{Label: "a", Result: synthetic.Analyse(t, before)}, {Label: "b", Result: synthetic.Analyse(t, after)}}, nil)
	moved := slices.DeleteFunc(c.Controls, func(control compare.Control) bool { return !control.Moved() })
	if len(moved) != 1 || moved[0].Name() != "cache bandwidth of L3" {
		t.Errorf("got %+v", moved)
	}
}

func TestANoisyHostDoesNotTieTheOthers(t *testing.T) {
	var sides []*compare.Side
	for _, samples := range []string{"20 40 90 95 400 600", "100 100 100 101 101 101", "200 200 200 201 201 201", "900 900 900 901 901 901"} {
		text := regexp.MustCompile(`\d+ ?`).ReplaceAllString(samples, "BenchmarkX 1 $0 ns/op\n")
		sides = append(sides, &compare.Side{Label: samples, Result: synthetic.Analyse(t, []byte(text))})
	}
	c := compare.New(sides, nil)
	if err := c.Rank("X"); err != nil {
		t.Fatal(err)
	}
	if ranks := each(c.Ranking.Entries, func(e *compare.Ranked) int { return e.Rank }); !slices.Equal(ranks, []int{1, 1, 2, 4}) {
		t.Errorf("got %v", ranks)
	}
}
