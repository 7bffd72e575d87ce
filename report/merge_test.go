package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/report"
)

// runText returns a run of one case of the suite, and of a user's benchmark.
func runText(n int) []byte {
	text := fmt.Appendf(nil, `# ridgeline {"version":1,"run":{"unix_timestamp_ns":%d,"options":{"count":6}}}`+"\n", n+1)
	text = append(text, `# ridgeline {"version":1,"case":{"benchmark":"Clock/policy=single"}}`+"\n"...)
	for i := range 6 {
		text = fmt.Appendf(text, "BenchmarkClock/policy=single 1 %d GHz\nBenchmarkMine 1 %[1]d ns/op\n", 10*n+i+1)
	}
	return append(text, `# ridgeline {"version":1,"end":{"rounds_planned":6,"rounds_completed":6}}`+"\nPASS\n"...)
}

func merged(t *testing.T, inputs ...[]byte) *report.Profile {
	t.Helper()
	var b report.Builder
	for _, input := range inputs {
		if err := b.Add("", bytes.NewReader(input)); err != nil {
			t.Fatal(err)
		}
	}
	p, err := b.Profile()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMergingKeepsEveryRunOnce(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var inputs [][]byte
		runs := map[int]bool{}
		for range 2 + random.IntN(3) {
			var texts [][]byte
			for _, n := range random.Perm(4)[:1+random.IntN(3)] {
				texts, runs[n] = append(texts, runText(n)), true
			}
			input := slices.Concat(texts...)
			if random.IntN(2) == 0 {
				input, _ = json.Marshal(merged(t, texts...))
			}
			inputs = append(inputs, input)
		}
		p := merged(t, inputs...)
		for _, samples := range [][]float64{p.Clock["single"].Samples, p.Benchmarks[0].Metrics[0].Samples} {
			if len(samples) != 6*len(runs) ||
				len(slices.Compact(slices.Sorted(slices.Values(samples)))) != len(samples) {
				t.Fatalf("seed %d: %d runs gave %v", seed, len(runs), samples)
			}
		}
		if got := len(p.Metadata.Diagnostics.Runs); got != len(runs) || len(p.Metadata.Diagnostics.Problems) > 0 {
			t.Fatalf("seed %d: %d runs are listed as %d", seed, len(runs), got)
		}
	}
}

// repeating gives its text over and over, and counts what it has given.
type repeating struct {
	text  string
	given int
}

func (r *repeating) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = r.text[(r.given+i)%len(r.text)]
	}
	r.given += len(p)
	return len(p), nil
}

func TestEndlessJSONIsRefusedEarly(t *testing.T) {
	for start, rest := range map[string]string{
		`{"a":[`: "1,", `{"a":"`: "x",
		`{"a":1}`: " ", `{"benchmarks":[`: "{},",
	} {
		endless := &repeating{text: rest}
		if _, err := report.Read(io.MultiReader(strings.NewReader(start), endless)); err == nil ||
			endless.given > 40<<20 {
			t.Errorf("%s gave %v after %d bytes", start, err, endless.given)
		}
	}
}

func FuzzAnInputGivenTwiceCountsOnce(f *testing.F) {
	f.Add(runText(1))
	f.Add([]byte(`{"metadata":{"schema_version":1},"workloads":[{}],` +
		`"benchmarks":[{"name":"A","metrics":[{"unit":"ns/op","raw_samples":[1,2]}]}]}`))
	f.Add([]byte("#1 k: 1\n#1 goos: a\n#2 goarch: b\n#3 BenchmarkA-2 \tk: 2\n#4  11\t5 ns/op\n#5 --- SKIP: BenchmarkB\n" +
		"#6 PASS\n#7 ok  \tp\t1s\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		once, err := report.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		twice := merged(t, data, data)
		for i, b := range once.Benchmarks {
			if got, want := twice.Benchmarks[i].Metrics[0].Samples, b.Metrics[0].Samples; !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", b.Name, got, want)
			}
		}
	})
}

func TestAnIncidentalRunNeverDescribesOrRefusesAnotherHost(t *testing.T) {
	on := func(processor string, text []byte, incidental bool) []byte {
		return bytes.Replace(text, []byte(`"options":{`),
			fmt.Appendf(nil, `"processor":%q,"options":{"incidental":%t,`, processor, incidental), 1)
	}
	for _, processor := range []string{"one", "another"} {
		p := merged(t, on(processor, runText(1), true), on("one", runText(0), false))
		leftOut := strings.Contains(strings.Join(p.Warnings, " "), "from another host")
		if p.Metadata.Timestamp != 1 || len(p.Clock["single"].Samples) != 6 || leftOut != (processor != "one") {
			t.Errorf("%q: got %+v, with warnings %q", processor, p.Clock["single"], p.Warnings)
		}
	}
}
