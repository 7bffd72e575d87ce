package projection_test

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// suite is a host's text. Its quiet core does 105.6 GOP/s in float32, and reads RAM at 19.8 GB/s.
type suite string

func usual(t *testing.T) suite {
	text := synthetic.Text(t, synthetic.Server(4), measure.Options{}, 1)
	return suite(regexp.MustCompile(`"features":(null|\[[^\]]*\])`).ReplaceAll(text, []byte(`"features":["avx","avx2","fma3"]`)))
}

// with multiplies every figure of the cases that match.
func (s suite) with(cases string, times float64) suite {
	figure := regexp.MustCompile(`\t[\d.e+-]+ (quiet-)?(G|ns|B/|OP/|cycles)`)
	return suite(regexp.MustCompile(`(?m)^Benchmark(`+cases+`).*`).ReplaceAllStringFunc(string(s), func(line string) string {
		return figure.ReplaceAllStringFunc(line, func(text string) string {
			number, unit, _ := strings.Cut(text[1:], " ")
			value, _ := strconv.ParseFloat(number, 64)
			return fmt.Sprintf("\t%g %s", value*times, unit)
		})
	}))
}

func (s suite) replacing(old, replacement string) suite {
	return suite(strings.ReplaceAll(string(s), old, replacement))
}

func (s suite) as(t *testing.T, label string) projection.Host {
	return projection.Host{Label: label, Profile: synthetic.Analyse(t, []byte(s)).Profile}
}

func project(t *testing.T, here suite, add func(*analysis.Builder), prices map[string]float64, hosts ...projection.Host) *analysis.Result {
	t.Helper()
	var b analysis.Builder
	if err := b.AddText("", strings.NewReader(string(here))); err != nil {
		t.Fatal(err)
	}
	add(&b)
	b.ProjectOnto(hosts, prices)
	result, err := b.Result()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func text(t *testing.T, lines string) func(*analysis.Builder) {
	return func(b *analysis.Builder) {
		if err := b.AddText("", bytes.NewReader([]byte("goos: linux\ngoarch: amd64\n"+lines+"\nPASS\n"))); err != nil {
			t.Fatal(err)
		}
	}
}

const (
	atThePeak = "BenchmarkW 1 1000 ns/op 105600 float32-ops/op 10 core-B/op"
	streaming = "BenchmarkW 1 1000 ns/op 1 float32-ops/op 19800 RAM-B/op 0 written-RAM-B/op"
	scalar    = "BenchmarkW 1 1000 ns/op 1000 float32-ops/op 10 core-B/op"
)

func surveyed(causes string) string {
	return scalar + "\n" + `# ridgeline {"version":1,"survey":{"benchmark":"W","vector_bits":256,"parts":[],"causes":[` + causes + `]}}`
}

func TestATimeIsScaledByWhatItIsSpentOn(t *testing.T) {
	here := usual(t)
	fastPeak, fastRAM := here.with("Compute", 2), here.with("Memory/level=RAM|Access/level=RAM|Scaling/level=RAM", 2)
	const divides, misses = `{"cause":"execution_unit","kind":"divide","share":0.5}`, `{"cause":"latency","level":"RAM","share":0.5}`
	for name, c := range map[string]struct {
		workload string
		there    suite
		want     float64
	}{
		"the same host":            {streaming, here, 1000},
		"a higher peak":            {atThePeak, fastPeak, 500},
		"a peak that is not used":  {streaming, fastPeak, 1000},
		"a peak that is far above": {scalar, fastPeak, 1000},
		"faster RAM":               {streaming, fastRAM, 500},
		"a wider core":             {scalar, here.with("Core/kind=(width|add|load|store)-", 2), 500},
		"a faster divider":         {surveyed(divides + "," + misses), here.with("Core/kind=divide-", 2), 750},
		"slower RAM":               {surveyed(divides + "," + misses), here.with("Latency/level=RAM", 3), 2000},
	} {
		r := project(t, here, text(t, c.workload), nil, c.there.as(t, "there"))
		if e := r.Elsewhere.Of(r.Workloads[0])[0]; math.Abs(e.Likely/c.want-1) > 0.03 || !(e.Low < e.Likely && e.Likely < e.High) {
			t.Errorf("%s: got %+v, want %g", name, e, c.want)
		}
	}
}

func TestARangeHoldsCodeThatKeepsItsVectors(t *testing.T) {
	here := usual(t)
	r := project(t, here, text(t, atThePeak), nil, here.with("Compute", 2).replacing(`"fma3"`, `"fma3","avx512f"`).as(t, "there"))
	if e := r.Elsewhere.Of(r.Workloads[0])[0]; e.Low > 500 || e.High < 1000 {
		t.Errorf("got %+v", e)
	}
}

func TestDataMovesToTheLevelThatHoldsItThere(t *testing.T) {
	here := usual(t).replacing("BenchmarkSweep", "# ")
	l2 := synthetic.Analyse(t, []byte(here)).DeclaredSize("L2")
	inL3 := fmt.Sprintf("BenchmarkW 1 1000 ns/op 1 float32-ops/op 52800 L3-B/op 0 written-L3-B/op %d footprint-B", 2*l2)
	there := here.replacing(fmt.Sprintf(`"size_bytes":%d`, l2), fmt.Sprintf(`"size_bytes":%d`, 4*l2))
	r := project(t, here, text(t, inL3), nil, there.as(t, "there"))
	if e := r.Elsewhere.Of(r.Workloads[0])[0]; math.Abs(e.Likely/500-1) > 0.03 {
		t.Errorf("got %+v, want L2's 500", e)
	}
}

func TestNoEstimateWhereTheCodeWouldDiffer(t *testing.T) {
	here := usual(t)
	const issue = `{"cause":"instructions","share":1}`
	for _, c := range []struct {
		workload string
		there    suite
		want     projection.Obstacle
	}{
		{atThePeak, here.replacing("amd64", "arm64"), projection.OtherArchitecture},
		{surveyed(issue), here.replacing(`"avx2",`, ""), projection.LacksInstructions},
		{scalar, here.replacing(`"avx2",`, ""), projection.OtherKernels},
		{surveyed(issue), here.replacing("BenchmarkCore", "# "), projection.NoCosts},
		{surveyed(`{"cause":"system","share":0.9}`), here, projection.MostlyWaits},
		{atThePeak, here.replacing("BenchmarkCompute", "# "), projection.NoRoofThere},
		{atThePeak, here.replacing("BenchmarkClock", "# "), projection.NoClock},
		{"cpu: another\n" + atThePeak, here, projection.NoSource},
	} {
		r := project(t, here, text(t, c.workload), nil, c.there.as(t, "there"))
		e, job := r.Elsewhere.Of(r.Workloads[0])[0], r.Elsewhere.Jobs[0]
		if e.Withheld != c.want || e.Likely != 0 || job.Offers[1].Withheld != c.want || job.Offers[1].Rank != 0 {
			t.Errorf("%s: got %+v and %+v, want obstacle %q", c.workload, e, job.Offers, c.want)
		}
	}
}

// halving is evidence whose model takes half the cycles anywhere.
type halving struct{}

func (halving) Caches() [3]float64 { return [3]float64{1, 2, 3} }

func (halving) Elsewhere(_, _ *pipeline.Core, _ pipeline.Resizing) (float64, bool) { return 0.5, true }

func TestEvidenceScalesOnlyWhatTheModelEstimates(t *testing.T) {
	here := usual(t)
	add := func(b *analysis.Builder) {
		text(t, surveyed(`{"cause":"branches","share":0.6},{"cause":"allocation","share":0.4}`))(b)
		b.AddEvidence(record.BenchmarkID{Name: "W"}, halving{})
	}
	r := project(t, here, add, nil, here.as(t, "there"))
	if e := r.Elsewhere.Of(r.Workloads[0])[0]; math.Abs(e.Likely-700) > 1 || e.Method != projection.ByEvidence {
		t.Errorf("got %+v", e)
	}
}

func TestHostsAreRankedByCostAndOverlapsAreTies(t *testing.T) {
	here := usual(t)
	add := func(b *analysis.Builder) {
		b.Add(&profile.Input{Traces: []*record.Trace{{RunNanos: []float64{1e7}, Threads: 1, Nodes: []*record.Node{{
			Operator: "MatMul", Provider: "CPUExecutionProvider", Inputs: "float[512,1024]", Outputs: "float[512,1024]",
			Samples: []float64{2 * 512 * 1024 * 1024 / 105.6},
		}}}}})
	}
	fast := here.with("Compute", 4)
	prices := map[string]float64{projection.Here: 1, "dear": 8, "cheap": 1, "twin": 1.02}
	r := project(t, here, add, prices, fast.as(t, "dear"), fast.as(t, "unpriced"), fast.as(t, "twin"), fast.as(t, "cheap"))
	var got []string
	for _, o := range r.Elsewhere.Jobs[0].Offers {
		got = append(got, fmt.Sprintf("%d %s %.1f %v", o.Rank, o.Host, o.Cost.Likely, o.Ties))
	}
	if want := []string{"1 cheap 0.7 [twin]", "1 twin 0.7 [cheap]", "3 here 2.8 []", "4 dear 5.6 []", "0 unpriced 0.0 []"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
