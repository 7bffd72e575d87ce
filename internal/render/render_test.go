package render

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/load"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/chart/charttest"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/output"
	"github.com/ridgeline-go/ridgeline/report"
)

var pictures = flag.String("pictures", "", "write the test profiles' charts and pages into this folder") //nolint:gochecknoglobals // a test flag

func viewOf(text []byte) (*document.Document, error) {
	var inputs analysis.Builder
	if err := load.Into(&inputs, "", bytes.NewReader(text)); err != nil {
		return nil, err
	}
	result, err := inputs.Result()
	if err != nil {
		return nil, err
	}
	return Profile(result), nil
}

func mustView(t testing.TB, text []byte) *document.Document {
	t.Helper()
	doc, err := viewOf(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestEveryFamilyHasOneView(t *testing.T) {
	for _, family := range record.Families() {
		if own := slices.DeleteFunc(views(), func(v view) bool { return v.family != family }); len(own) != 1 {
			t.Errorf("%s has %d views", family, len(own))
		}
	}
}

func testTexts(t *testing.T) map[string][]byte {
	measured := testenv.Read(t, "../../report/testdata/v1/bench.txt")
	small := synthetic.Text(t, synthetic.Server(4), measure.Options{Budget: 64 << 20, Count: 1}, 1)
	return map[string][]byte{
		"measured": measured,
		"bare":     regexp.MustCompile(`(?m)^#.*\n`).ReplaceAll(measured, nil),
		"one-core": synthetic.Text(t, synthetic.Server(1), measure.Options{Deep: true}, 1),
		"laptop":   synthetic.Text(t, synthetic.Laptop(), measure.Options{Deep: true}, 1),
		"server":   synthetic.Text(t, synthetic.Server(128), measure.Options{Deep: true}, 1),
		"partial":  small[:bytes.Index(small, []byte("BenchmarkMemory/level=L3/policy=physical"))+20],
		"compute":  synthetic.Text(t, synthetic.Server(66), measure.Options{Bench: "Compute|Scaling"}, 1),
		"matrix": []byte("BenchmarkMatrix/dtype=int8/policy=single 1 4000 GOP/s\nBenchmarkCompute/dtype=int8/policy=single 1 500 GOP/s\n" +
			"BenchmarkMemory/level=L1/policy=single/mode=read 1 300 GB/s\n"),
	}
}

func TestLabelsDoNotCollide(t *testing.T) {
	for name, text := range testTexts(t) {
		doc := mustView(t, text)
		sections := doc.Sections()
		if len(sections) < 6 {
			t.Errorf("%s has %d sections", name, len(sections))
		}
		for _, section := range sections {
			for _, view := range section.Views {
				charttest.CheckLabels(t, view.Figure)
			}
		}
		if *pictures != "" {
			var page bytes.Buffer
			dir := filepath.Join(*pictures, name)
			if err := errors.Join(output.Charts(dir, doc, output.Guard{}), doc.WriteHTML(&page),
				os.WriteFile(filepath.Join(dir, "report.html"), page.Bytes(), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestTheRooflineNamesEveryLine(t *testing.T) {
	for name, text := range testTexts(t) {
		f := figures{synthetic.Analyse(t, text)}
		for _, view := range f.rooflineSection().Views {
			drawn := strings.Join(charttest.CheckLabels(t, view.Figure), "\n")
			for _, panel := range view.Figure.Panels {
				for _, line := range panel.(*chart.XY).Lines {
					if !strings.Contains(drawn, line.Label) {
						t.Errorf("%s, %v: no room for %q", name, view.Choices, line.Label)
					}
				}
			}
		}
	}
}

func TestGapsAreMarkedWithTheirReason(t *testing.T) {
	f := figures{synthetic.Analyse(t, testTexts(t)["partial"])}
	drawn := strings.Join(charttest.CheckLabels(t, f.bandwidthSection().Views[0].Figure), " ")
	for _, want := range []string{"missing [1]", "missing [2]", "--budget", "the text has no sample of it"} {
		if !strings.Contains(drawn, want) {
			t.Errorf("%q is not in %q", want, drawn)
		}
	}
}

func TestSaturation(t *testing.T) {
	for cores, want := range map[int]string{
		256: "saturates at 128 cores",
		14:  "still rising at 14 cores", 1: "unknown",
	} {
		f := figures{synthetic.Analyse(t,
			synthetic.Text(t, synthetic.Server(cores), measure.Options{Bench: "Scaling"}, 1))}
		if got := f.scalingSection().Views[0].Finding; !strings.Contains(got, want) {
			t.Errorf("%d cores: got %q, want %q", cores, got, want)
		}
	}
}

const hostile = "=1+1<script>alert(1)</script>|[x](http://e.test)`\x07\u202e@team;=2"

func hostileText(t testing.TB) []byte {
	text := synthetic.Text(t, synthetic.Server(2), measure.Options{Count: 1, Quick: true, Budget: 16 << 20}, 1)
	quoted := strings.NewReplacer("\x07", `\u0007`).Replace(hostile)
	text = regexp.MustCompile(`("(?:processor|kernel|reason|confidence)":")`).ReplaceAll(text, []byte("${1}"+quoted))
	return append(text, "pkg: "+hostile+"\nBenchmark"+hostile+
		" 1 5 ns/op 7 float32-ops/op 9 L1-B/op 9 core-B/op 2 "+hostile+"\nFAIL "+hostile+"\n"...)
}

func TestNamesStayText(t *testing.T) {
	doc := mustView(t, hostileText(t))
	written := func(write func(io.Writer) error) string {
		var out strings.Builder
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		if text := out.String(); strings.ContainsAny(text, "\x07\u202e") || !strings.Contains(text, "alert(1)") {
			t.Errorf("a control character got through, or the name is lost, in %.80q", text)
		}
		return out.String()
	}
	written(doc.WriteText)
	if strings.Contains(written(doc.WriteHTML), "<script") {
		t.Error("the page has a script")
	}
	if found := regexp.MustCompile("<script|[^\\\\]\\]\\(|[^\\\\]`|http:|@team|t&#62;\\|").FindString(written(doc.WriteMarkdown)); found != "" {
		t.Errorf("Markdown has %q", found)
	}
	rows, err := csv.NewReader(strings.NewReader(written(doc.WriteCSV))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if line := ";" + strings.Join(row, ";"); strings.Contains(line, ";=") {
			t.Errorf("a formula in %q", line)
		}
	}
	for _, section := range doc.Sections() {
		var svg bytes.Buffer
		var root struct{ XMLName xml.Name }
		if err := errors.Join(section.Views[0].Figure.SVG(&svg), xml.Unmarshal(svg.Bytes(), &root)); err != nil ||
			strings.Contains(svg.String(), "<script") {
			t.Errorf("the SVG of %s is not clean: %v", section.ID, err)
		}
	}
}

// FuzzReport holds that whatever can be read can be written in every format, and read back.
func FuzzReport(f *testing.F) {
	text := synthetic.Text(f, synthetic.Server(2),
		measure.Options{Bench: "Compute/float32/single|Memory/RAM/single/read|Scaling/RAM", Count: 1}, 1)
	text = append(text, "BenchmarkA-2 1 5 ns/op 7 float32-ops/op 9 RAM-B/op 3 MB/s\n"...)
	var saved bytes.Buffer
	if err := mustView(f, text).WriteJSON(&saved); err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Add(saved.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := viewOf(data)
		if err != nil {
			return
		}
		for _, format := range document.Formats() {
			if err := format.Write(doc, io.Discard); err != nil {
				t.Fatal(err)
			}
		}
		var saved bytes.Buffer
		if err := doc.WriteJSON(&saved); err != nil {
			t.Fatal(err)
		}
		first, _ := report.Read(bytes.NewReader(data))
		if again, err := report.Read(&saved); err != nil || len(again.Measurements()) != len(first.Measurements()) {
			t.Errorf("%d measurements did not come back: %v", len(first.Measurements()), err)
		}
	})
}
