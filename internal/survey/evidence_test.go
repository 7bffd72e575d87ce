package survey

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// saved returns a sample of a version of the format. Those are promised to open, so they are never recorded anew.
func saved(t testing.TB, name string) []byte {
	file, err := os.Open(filepath.Join("testdata", "evidence", name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoded, err := input.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(decoded)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func explainSaved(text []byte) (Result, error) {
	file, err := evidence.Read(bytes.NewReader(text))
	if err != nil {
		return Result{}, err
	}
	return Explain(file)
}

func TestEvidenceOfVersion1OpensWholeAndGivesTheSameBytesEachTime(t *testing.T) {
	for name, want := range map[string]string{"v1-benchmark": "totals.go:15", "v1-command": "grid.c:"} {
		text := saved(t, name)
		first, err := explainSaved(text)
		if err != nil {
			t.Fatal(err)
		}
		if causes := first.Reports[0].Causes; len(causes) < 2 || !strings.HasPrefix(causes[0].Position, want) {
			t.Errorf("%s: got %+v", name, causes)
		}
		var again bytes.Buffer
		if err := first.Evidence.Write(&again); err != nil || !bytes.Equal(again.Bytes(), text) {
			t.Errorf("%s: something is lost in reading it: %v", name, err)
		}
		for range 2 {
			if next, _ := explainSaved(text); !bytes.Equal(next.Text, first.Text) || !bytes.Equal(pprofOf(t, next), pprofOf(t, first)) {
				t.Errorf("%s: its explanation changed", name)
			}
		}
	}
}

func pprofOf(t *testing.T, r Result) []byte {
	var written bytes.Buffer
	if err := r.WritePprof(&written); err != nil {
		t.Fatal(err)
	}
	return written.Bytes()
}

func TestDamagedEvidenceIsRefusedWithTheReason(t *testing.T) {
	text := string(saved(t, "v1-command"))
	for want, damaged := range map[string]string{
		"cut off or damaged":      text[:len(text)/2],
		"not the evidence":        "BenchmarkA 1 1 ns/op\n",
		"version 2":               strings.Replace(text, `"version":1,`, `"version":2,`, 1),
		"lacks a workload":        `{"format":"ridgeline-evidence","version":1}`,
		"place that the program":  strings.Replace(text, `"stack":[`, `"stack":[99999999,`, 1),
		"count out of range":      strings.Replace(text, `"executed":`, `"executed":-`, 1),
		"invalid byte":            strings.Replace(text, `"code":"`, `"code":"zz`, 1),
		"lines of that benchmark": strings.Replace(text, `"results":["`, `"results":["PASS\n`, 1),
	} {
		if _, err := explainSaved([]byte(damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Any number of a file may be wrong, and yet in range.
func TestNoNumberInEvidenceMakesAPanic(t *testing.T) {
	text := saved(t, "v1-command")
	// Each key has the same chance, however often it comes.
	byKey := map[string][][]int{}
	for _, at := range regexp.MustCompile(`"(\w+)":\[?(\d+)`).FindAllSubmatchIndex(text, -1) {
		key := string(text[at[2]:at[3]])
		byKey[key] = append(byKey[key], at[4:6])
	}
	testenv.FewChecks(t)
	testenv.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(byKey))).Draw(t, "key")
		at := rapid.SampledFrom(byKey[key]).Draw(t, "at")
		number := rapid.SampledFrom([]string{"0", "1", "7", "2000000000", "900000000000000000"}).Draw(t, "number")
		mustNotMisread(t, slices.Concat(text[:at[0]], []byte(number), text[at[1]:]))
	})
}

func mustNotMisread(t rapid.TB, text []byte) {
	result, err := explainSaved(text)
	for i := 0; err == nil && i < len(result.Reports); i++ {
		for _, f := range result.Reports[i].Causes {
			if !(f.Share >= 0 && f.Share <= 1) {
				t.Errorf("got %+v", f)
			}
		}
	}
}

func FuzzEvidence(f *testing.F) {
	f.Add([]byte(`{"format":"ridgeline-evidence","version":1,"workloads":[{"name":"A","arch":"amd64",
		"timing":{"header":"pkg: m\n","results":["BenchmarkA 1 5 ns/op"]},
		"profile":{"iterations":9,"wall_ns":50,"user_ns":40,"samples":[{"stack":[0,1],"count":3}],"procs":2,"dumps":[[{"state":"sleep","stack":[1]}]]},
		"counts":{"iterations":4,"caches":[{"size_bytes":64,"line_bytes":64,"behind":"L2"}],
			"instructions":[{"at":0,"executed":40,"reads":40,"misses":[{"reads":4}]},{"at":1,"executed":40,"taken":[{"to":0,"count":36}]}]},
		"program":{"objects":[{"name":"m"}],"frames":[{"function":"m.f","file":"m.go","line":1,"own":true}],
			"places":[{"address":16,"entry":16,"frames":[0],"code":"480300"},{"address":19,"entry":16,"frames":[0],"code":"75fb"}]}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) { mustNotMisread(t, text) })
}
