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
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/synthetic"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/chart/charttest"
	"github.com/ridgeline-go/ridgeline/report"
)

var pictures = flag.String("pictures", "", "write the test profiles' charts and pages into this folder") //nolint:gochecknoglobals // a test flag

func mustRead(t testing.TB, text []byte) *report.Profile {
	t.Helper()
	p, err := report.Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func testProfiles(t *testing.T) map[string]*report.Profile {
	measured := testenv.Read(t, "../../report/testdata/v1/bench.txt")
	small := synthetic.Text(t, synthetic.Server(4), measure.Options{Budget: 64 << 20, Count: 1}, 1)
	return map[string]*report.Profile{
		"measured": mustRead(t, measured),
		"bare":     mustRead(t, regexp.MustCompile(`(?m)^#.*\n`).ReplaceAll(measured, nil)),
		"one-core": mustRead(t, synthetic.Text(t, synthetic.Server(1), measure.Options{Deep: true}, 1)),
		"laptop":   mustRead(t, synthetic.Text(t, synthetic.Laptop(), measure.Options{Deep: true}, 1)),
		"server":   mustRead(t, synthetic.Text(t, synthetic.Server(128), measure.Options{Deep: true}, 1)),
		"partial":  mustRead(t, small[:bytes.Index(small, []byte("BenchmarkMemory/level=L3/policy=physical"))+20]),
		"compute":  mustRead(t, synthetic.Text(t, synthetic.Server(66), measure.Options{Bench: "Compute|Scaling"}, 1)),
		"matrix": mustRead(t, []byte("BenchmarkMatrix/dtype=int8/policy=single 1 4000 GOP/s\nBenchmarkCompute/dtype=int8/policy=single 1 500 GOP/s\n"+
			"BenchmarkMemory/level=L1/policy=single/mode=read 1 300 GB/s\n")),
	}
}

func TestLabelsDoNotCollide(t *testing.T) {
	for name, p := range testProfiles(t) {
		sections := Sections(p)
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
			if err := errors.Join(Charts(dir, sections), HTML(&page, p), os.WriteFile(filepath.Join(dir, "report.html"), page.Bytes(), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestTheRooflineNamesEveryLine(t *testing.T) {
	for name, p := range testProfiles(t) {
		f := index(p)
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
	f := index(testProfiles(t)["partial"])
	drawn := strings.Join(charttest.CheckLabels(t, f.bandwidthSection().Views[0].Figure), " ")
	for _, want := range []string{"missing [1]", "missing [2]", "--budget", "the text has no sample of it"} {
		if !strings.Contains(drawn, want) {
			t.Errorf("%q is not in %q", want, drawn)
		}
	}
}

func TestSaturation(t *testing.T) {
	for cores, want := range map[int]string{256: "saturates at 128 cores", 14: "still rising at 14 cores", 1: "unknown"} {
		p := mustRead(t, synthetic.Text(t, synthetic.Server(cores), measure.Options{Bench: "Scaling"}, 1))
		if got := index(p).scalingSection().Views[0].Finding; !strings.Contains(got, want) {
			t.Errorf("%d cores: got %q, want %q", cores, got, want)
		}
	}
}

const hostile = "=1+1<script>alert(1)</script>|[x](http://e.test)`\x07\u202e@team;=2"

func hostileProfile(t testing.TB) *report.Profile {
	text := synthetic.Text(t, synthetic.Server(2), measure.Options{Count: 1, Quick: true, Budget: 16 << 20}, 1)
	quoted := strings.NewReplacer("\x07", `\u0007`).Replace(hostile)
	text = regexp.MustCompile(`("(?:processor|kernel|reason|confidence)":")`).ReplaceAll(text, []byte("${1}"+quoted))
	return mustRead(t, append(text, "pkg: "+hostile+"\nBenchmark"+hostile+" 1 5 ns/op 7 float32-ops/op 9 L1-B/op 9 core-B/op 2 "+hostile+"\nFAIL "+hostile+"\n"...))
}

func TestNamesStayText(t *testing.T) {
	p := hostileProfile(t)
	written := func(write func(io.Writer, *report.Profile) error) string {
		var out strings.Builder
		if err := write(&out, p); err != nil {
			t.Fatal(err)
		}
		if text := out.String(); strings.ContainsAny(text, "\x07\u202e") || !strings.Contains(text, "alert(1)") {
			t.Errorf("a control character got through, or the name is lost, in %.80q", text)
		}
		return out.String()
	}
	written(Text)
	if strings.Contains(written(HTML), "<script") {
		t.Error("the page has a script")
	}
	if found := regexp.MustCompile("<script|[^\\\\]\\]\\(|[^\\\\]`|http:|@team|t&#62;\\|").FindString(written(Markdown)); found != "" {
		t.Errorf("Markdown has %q", found)
	}
	rows, err := csv.NewReader(strings.NewReader(written(CSV))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if line := ";" + strings.Join(row, ";"); strings.Contains(line, ";=") {
			t.Errorf("a formula in %q", line)
		}
	}
	for _, section := range Sections(p) {
		var svg bytes.Buffer
		var root struct{ XMLName xml.Name }
		if err := errors.Join(section.Views[0].Figure.SVG(&svg), xml.Unmarshal(svg.Bytes(), &root)); err != nil || strings.Contains(svg.String(), "<script") {
			t.Errorf("the SVG of %s is not clean: %v", section.ID, err)
		}
	}
}

// FuzzReport holds that whatever can be read can be written in every format, and read back.
func FuzzReport(f *testing.F) {
	text := synthetic.Text(f, synthetic.Server(2), measure.Options{Bench: "Compute/float32/single|Memory/RAM/single/read|Scaling/RAM", Count: 1}, 1)
	text = append(text, "BenchmarkA-2 1 5 ns/op 7 float32-ops/op 9 RAM-B/op 3 MB/s\n"...)
	var saved bytes.Buffer
	if err := JSON(&saved, mustRead(f, text)); err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Add(saved.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := report.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		var saved bytes.Buffer
		if err := errors.Join(Text(io.Discard, p), CSV(io.Discard, p), Markdown(io.Discard, p), HTML(io.Discard, p), JSON(&saved, p)); err != nil {
			t.Fatal(err)
		}
		if again := mustRead(t, saved.Bytes()); len(again.Measurements()) != len(p.Measurements()) {
			t.Errorf("%d measurements came back as %d", len(p.Measurements()), len(again.Measurements()))
		}
	})
}
