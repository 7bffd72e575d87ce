package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files") //nolint:gochecknoglobals // a test flag

// savedCommand is one command of testdata/golden/commands.txt, in one format.
type savedCommand struct {
	name, format string
	args         []string
}

// keysOnly is JSON that is too long for a golden file, and is only held to its released keys.
const keysOnly = "keys"

// savedCommands also changes to the folder in which they run.
func savedCommands(t *testing.T) (commands []savedCommand) {
	list := string(testenv.Read(t, "testdata/golden/commands.txt"))
	t.Chdir("testdata/inputs")
	const root = "../../../.."
	folders := strings.NewReplacer(
		"V1/", root+"/report/testdata/v1/", "DEEP/", root+"/report/testdata/v1-deep/", "EXAMPLES/", root+"/examples/")
	for line := range strings.Lines(folders.Replace(list)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		for format := range strings.SplitSeq(fields[1], ",") {
			args := append([]string{fields[2], "--format", strings.Replace(format, keysOnly, "json", 1)}, fields[3:]...)
			commands = append(commands, savedCommand{fields[0], format, args})
		}
	}
	return commands
}

func runCaptured(args ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = execute(args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), status
}

func TestGoldenOutput(t *testing.T) {
	for _, c := range savedCommands(t) {
		if c.format == keysOnly {
			continue
		}
		t.Run(c.name+"."+c.format, func(t *testing.T) {
			stdout, stderr, status := runCaptured(c.args...)
			switch c.format {
			case "html":
				stdout = outlineCharts(stdout)
			case "json":
				stdout = roundNumbers(stdout)
			}
			checkGolden(t, c.name+"."+c.format,
				fmt.Sprintf("%s-- stderr --\n%s-- status %d --\n", stdout, stderr, status))
		})
	}
}

func TestGoldenCharts(t *testing.T) {
	t.Chdir("testdata/inputs")
	for name, args := range map[string][]string{
		"entitle-chart.svg": {"entitle", "--peak", "2T", "--bandwidth", "100G", "--ops",
			"1G", "--bytes", "1G", "--time", "20ms"},
		"stat-runs.svg":   {"stat", "--from", "perf-runs.txt"},
		"stat-series.svg": {"stat", "--from", "perf-intervals.csv"},
	} {
		path := filepath.Join(t.TempDir(), name)
		if _, stderr, status := runCaptured(append(args, "--chart", path)...); status != 0 {
			t.Fatalf("%s: %s", name, stderr)
		}
		checkGolden(t, name, outlineCharts(string(testenv.Read(t, path))))
	}
}

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("..", "golden", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if changes := diff.Diff(name, testenv.Read(t, path), "now", []byte(got)); changes != nil {
		t.Errorf("the output changed; if it should, run the test with -update:\n%.3000s", changes)
	}
}

// outlineCharts keeps each chart's labels and the number of its shapes. Its
// coordinates would differ on a processor that fuses multiplies and adds.
func outlineCharts(page string) string {
	labels := regexp.MustCompile(`(?s)<text[^>]*>(.*?)</text>`)
	return regexp.MustCompile(`(?s)<svg.*?</svg>`).ReplaceAllStringFunc(page, func(svg string) string {
		outline := fmt.Sprintf("[a chart of %d shapes]", strings.Count(svg, "<path"))
		for _, label := range labels.FindAllStringSubmatch(svg, -1) {
			outline += " | " + label[1]
		}
		return outline
	})
}

// roundNumbers drops the digits that such fusing changes, and puts each list of numbers on one line.
func roundNumbers(document string) string {
	document = regexp.MustCompile(`\d+\.\d{10,}(e-?\d+)?`).ReplaceAllStringFunc(document, func(number string) string {
		value, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(value, 'g', 9, 64)
	})
	return regexp.MustCompile(`\[[-+\d.e,\s]+\]`).ReplaceAllStringFunc(document, func(list string) string {
		return strings.Join(strings.Fields(list), " ")
	})
}

// BenchmarkReport reads a million result lines, under few names and under a name each.
func BenchmarkReport(b *testing.B) {
	const lines = 1_000_000
	for _, names := range []int{10_000, lines} {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "BenchmarkCase/n=%d-8 \t 1000\t %d ns/op\t 64 B/op\t 1 allocs/op\n", i%names, 100+i%97)
		}
		b.Run(fmt.Sprint("names=", names), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if status := execute([]string{"report", "-"}, strings.NewReader(text.String()),
					io.Discard, io.Discard); status != 0 {
					b.Fatal("exit status", status)
				}
			}
		})
	}
}
