package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func merge(inputs ...[]byte) (*report.Profile, error) {
	var b report.Builder
	for i, input := range inputs {
		if err := b.Add("file"+strconv.Itoa(i), bytes.NewReader(input)); err != nil {
			return nil, err
		}
	}
	return b.Profile()
}

func mustMerge(t testing.TB, inputs ...[]byte) *report.Profile {
	t.Helper()
	p, err := merge(inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func asJSON(t testing.TB, p *report.Profile) []byte {
	t.Helper()
	data, err := json.MarshalIndent(p, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func warns(p *report.Profile, part string) bool {
	return slices.ContainsFunc(p.Warnings, func(w string) bool { return strings.Contains(w, part) })
}

func eachLine(text []byte, change func(string) string) []byte {
	var out []byte
	for line := range strings.Lines(string(text)) {
		out = append(out, change(line)...)
	}
	return out
}

func withoutFacts(text []byte) []byte { return regexp.MustCompile(`(?m)^#.*\n`).ReplaceAll(text, nil) }

func TestEveryFormGivesTheSameProfile(t *testing.T) {
	clean := synthetic.Text(t, synthetic.Server(4), measure.Options{Count: 6, Deep: true}, 1)
	want := asJSON(t, mustMerge(t, clean))
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy, text []byte) []byte {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().Bytes(text)
		return encoded
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(crlf); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	event := func(output string) string {
		quoted, _ := json.Marshal(output)
		return fmt.Sprintf(`{"Time":"2026-01-01T10:00:00Z","Action":"output","Package":"p","Output":%s}`+"\n", quoted)
	}
	prefixed := func(prefix string) []byte { return eachLine(clean, func(l string) string { return prefix + l }) }
	for name, text := range map[string][]byte{
		"CRLF": crlf, "gzip": zipped.Bytes(), "byte-order mark": append([]byte("\ufeff"), clean...),
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"no-break spaces": bytes.ReplaceAll(clean, []byte(" "), []byte("\u00a0")),
		"no last newline": bytes.TrimSpace(clean), "indented": prefixed("    "),
		"GitHub log":  prefixed("2023-05-24T15:53:18.7161362Z "),
		"gh run view": prefixed("bench\tRun it\t2023-05-24T15:53:18.7161362Z "),
		"Jenkins":     prefixed("[2023-05-24T15:53:18.716Z] "), "GitLab": prefixed("2024-05-24T15:53:18.716136Z 01O "),
		"colour": eachLine(clean,
			func(l string) string { return "\x1b[32;1m" + strings.TrimSuffix(l, "\n") + "\x1b[0m\n" }),
		"-v":      regexp.MustCompile(`(?m)^(Benchmark\S+)-8`).ReplaceAll(clean, []byte("$1\n$0")),
		"-json":   eachLine(clean, func(l string) string { return event(l[:len(l)/2]) + event(l[len(l)/2:]) }),
		"profile": want, "profile in UTF-16": utf16(unicode.LittleEndian, unicode.UseBOM, want),
	} {
		if diff := cmp.Diff(string(want), string(asJSON(t, mustMerge(t, text)))); diff != "" {
			t.Errorf("%s (-clean +got):\n%.1000s", name, diff)
		}
	}
}

// Each released version's text and profile must open, whole, for ever.
func TestSavedVersionsOpen(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/v*")
	if len(dirs) < report.SchemaVersion {
		t.Fatalf("samples exist only for %v", dirs)
	}
	for _, dir := range dirs {
		saved := testenv.Read(t, filepath.Join(dir, "profile.json"))
		var texts [][]byte
		paths, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
		for _, path := range paths {
			texts = append(texts, testenv.Read(t, path))
		}
		for _, inputs := range [][][]byte{texts, {saved}} {
			var then, now any
			if json.Unmarshal(saved, &then) != nil || json.Unmarshal(asJSON(t, mustMerge(t, inputs...)), &now) != nil {
				t.Fatal("bad JSON")
			}
			checkKept(t, dir, then, now)
		}
	}
}

// checkKept allows new keys, new wording of sentences and a better roof for a workload, and nothing else.
func checkKept(t *testing.T, path string, then, now any) {
	t.Helper()
	concluded := strings.Fields("warnings advice notes")
	if strings.Contains(path, ".workloads.") {
		concluded = append(concluded,
			strings.Fields("level attainable_gops fraction_of_roof bound roof saveable_ns_per_op next_ceiling")...)
	}
	switch old := then.(type) {
	case map[string]any:
		current, _ := now.(map[string]any)
		for key, value := range old {
			if !slices.Contains(concluded, key) {
				checkKept(t, path+"."+key, value, current[key])
			}
		}
	case []any:
		current, _ := now.([]any)
		if len(current) != len(old) {
			t.Fatalf("%s had %d entries and has %d", path, len(old), len(current))
		}
		if strings.HasSuffix(path, ".workloads") { // ranked by what the roof would save
			byName := func(a, b any) int { return strings.Compare(identityOf(a), identityOf(b)) }
			slices.SortFunc(old, byName)
			slices.SortFunc(current, byName)
		}
		for i := range old {
			checkKept(t, path+"."+strconv.Itoa(i), old[i], current[i])
		}
	default:
		tolerance := 1e-9
		if strings.Contains(path, ".measured_levels.") { // fitted again from the samples
			tolerance = 0.05
		}
		if !cmp.Equal(then, now, cmpopts.EquateApprox(tolerance, 0)) {
			t.Errorf("%s was %v and is %v", path, then, now)
		}
	}
}

func identityOf(workload any) string {
	keys, _ := workload.(map[string]any)
	return fmt.Sprint(keys["name"], keys["source"])
}

func TestProfilesMatchTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("profile.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	measured := testenv.Read(t, "testdata/v1/bench.txt")
	for name, text := range map[string][]byte{
		"measured": measured, "cut": measured[:len(measured)*2/3],
		"without facts": withoutFacts(measured), "others only": []byte("BenchmarkA 1 5 ns/op\n"),
		"a model":  testenv.Read(t, "testdata/v1-models/profile.json"),
		"deep":     synthetic.Text(t, synthetic.Laptop(), measure.Options{Deep: true, Count: 1}, 1),
		"filtered": synthetic.Text(t, synthetic.Laptop(), measure.Options{Bench: "Memory/RAM//copy$", Count: 1}, 1),
	} {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON(t, mustMerge(t, text))))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if name == "filtered" && !bytes.Contains(asJSON(t, mustMerge(t, text)), []byte(`"triad": null`)) {
			t.Error("a missing mode is not null")
		}
	}
}

func TestMerging(t *testing.T) {
	host, options := synthetic.Server(4), measure.Options{Bench: "Memory/L3/single/read", Count: 6}
	first, second := synthetic.Text(t, host, options, 1), synthetic.Text(t, host, options, 2)
	options.Caches, options.Count = map[roofline.Level]int64{"L3": 1 << 20}, 3
	smaller := synthetic.Text(t, host, options, 3)
	for name, c := range map[string]struct {
		inputs            [][]byte
		samples, unpooled int
	}{
		"two files":            {[][]byte{first, second}, 12, 0},
		"one file":             {[][]byte{slices.Concat(first, second)}, 12, 0},
		"a profile and a text": {[][]byte{asJSON(t, mustMerge(t, first)), second}, 12, 0},
		"one run twice":        {[][]byte{first, asJSON(t, mustMerge(t, first))}, 6, 0},
		"another working set":  {[][]byte{smaller, first}, 6, 1},
		"that, saved":          {[][]byte{asJSON(t, mustMerge(t, smaller, first))}, 6, 1},
		"another kernel": {[][]byte{
			first,
			bytes.ReplaceAll(second, []byte(`"synthetic"`), []byte(`"other"`)),
		}, 6, 1},
		"an unknown workingset": {[][]byte{withoutFacts(second), first}, 6, 1},
	} {
		p := mustMerge(t, c.inputs...)
		if n := len(p.Memory[roofline.L3][roofline.Single].Read.Samples); n != c.samples ||
			len(p.Unpooled) != c.unpooled {
			t.Errorf("%s: %d samples and %d unpooled, want %d and %d", name, n, len(p.Unpooled), c.samples, c.unpooled)
		}
	}
	other := synthetic.Text(t, synthetic.Laptop(), options, 4)
	twin := bytes.ReplaceAll(synthetic.Text(t, synthetic.Server(8), options, 5), []byte("8-core"), []byte("4-core"))
	for _, inputs := range [][][]byte{{first, other}, {first, twin}, {withoutFacts(slices.Concat(first, other))}} {
		if _, err := merge(inputs...); err == nil || !strings.Contains(err.Error(), "different hosts") {
			t.Errorf("two hosts gave %v", err)
		}
	}
}

func TestWarnings(t *testing.T) {
	whole := synthetic.Text(t, synthetic.Server(2), measure.Options{Count: 6, Quick: true}, 1)
	replace := func(pattern, with string) []byte { return regexp.MustCompile(pattern).ReplaceAll(whole, []byte(with)) }
	for want, text := range map[string][]byte{
		"partial":              replace(`.*"end".*\n`, ""),
		"lines are missing":    withoutFacts(whole),
		"L3 measures like RAM": replace(`(Latency/level=L3.*\t1\t)\S+`, "${1}99"),
		"not pinned": replace(`.*"end".*\n`,
			`# ridgeline {"version":1,"unpinned":"Compute/dtype=float32/policy=single"}`+"\n$0"),
		"TLB misses": replace(`,"huge_pages":true`, ""),
		"spread widely": replace(`(?m)^PASS`,
			"BenchmarkCompute/dtype=float32/policy=single-8 1 9 GOP/s"),
		"no results for Memory, Sc": synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Compute"}, 1),
		"fell by 50%": []byte(strings.Repeat("BenchmarkClock/policy=single 1 4 GHz\n", 3) +
			strings.Repeat("BenchmarkClock/policy=single 1 2 GHz\n", 3)),
		"can use about": synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Sweep"}, 1),
		"CPUs 0 and 1 compute no more": synthetic.Text(t, synthetic.Server(4),
			measure.Options{Bench: "Pair|Compute", Deep: true}, 1),
		"fewer than 6": synthetic.Text(t, synthetic.Server(2), measure.Options{Count: 1}, 1),
	} {
		if p := mustMerge(t, text); !warns(p, want) || warns(mustMerge(t, whole), want) {
			t.Errorf("want %q only after the change; got %q", want, p.Warnings)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"no benchmark results":     "PASS\n",
		"line 1: panic: boom":      "panic: boom\n",
		"schema version 2":         `{"metadata":{"schema_version":2},"memory":7}`,
		"not a Ridgeline profile":  `{"name":"x"}`,
		"cut off":                  `{"metadata":{"schema_version":1},"mem`,
		"raw samples are missing":  `{"metadata":{"schema_version":1},"clock":{"single":{"benchmark":"Clock/policy=single"}}}`,
		"unexpected EOF":           "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b",
		"line 1: the text has for": `# ridgeline {"version":9}`,
	} {
		if _, err := merge([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

// Wherever a run is cut, the samples that are read are the first of the true ones.
func TestACutRunIsPartialAndNeverMisread(t *testing.T) {
	text := synthetic.Text(t, synthetic.Server(2), measure.Options{Bench: "Compute/float32|Latency/RAM", Count: 6}, 1)
	whole := map[string][]float64{}
	for _, m := range mustMerge(t, text).Measurements() {
		whole[m.Benchmark] = m.Samples
	}
	testenv.Check(t, func(t *rapid.T) {
		p, err := merge(text[:rapid.IntRange(0, len(text)-2).Draw(t, "length")])
		if err != nil {
			return
		}
		for _, m := range p.Measurements() {
			if !p.Metadata.Diagnostics.Partial || !slices.Equal(m.Samples, whole[m.Benchmark][:len(m.Samples)]) {
				t.Fatalf("%s has %v, and partial is %v", m.Benchmark, m.Samples, p.Metadata.Diagnostics.Partial)
			}
		}
	})
}
