package survey

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Report is one workload's survey.
type Report struct {
	record.Survey
	header   string
	compiler string   // that built a benchmark
	results  []string // the timed lines
	timed    *benchtext.Series
	whyPlain string
	// fastestCycles stands in for a quiet time, if it is not 0.
	fastestCycles float64

	failed bool
	// missedWork says that some of what was timed was not counted, so that no gate may go by its instructions.
	missedWork  bool
	threads     int
	counters    map[string]float64
	counted     []*instruction
	total       record.Part
	explanation *causes.Explanation // nil without a profile
}

func newReport(header string, results []string) (*Report, error) {
	timed, err := timesOf(results)
	if err != nil {
		return nil, err
	}
	return &Report{Survey: record.Survey{Benchmark: timed.Name}, header: header, results: results, timed: timed}, nil
}

func timesOf(results []string) (*benchtext.Series, error) {
	file, err := benchtext.Parse(strings.NewReader(strings.Join(results, "\n") + "\nPASS\n"))
	if err != nil {
		return nil, err
	}
	if len(file.Others) == 0 || len(file.Others[0].Values(record.TimeUnit)) == 0 {
		return nil, errors.New("it gave no ns/op, which a survey needs")
	}
	return file.Others[0], nil
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, redact.Text(fmt.Sprintf(format, args...)))
}

func (r *Report) median(unit string) float64 { return stats.Median(r.timed.Values(unit)) }

// dropQuiet is for a benchmark that proves to have none, whatever the runner took it for.
func (r *Report) dropQuiet(why string) (err error) {
	r.whyPlain, r.fastestCycles = why, 0
	for i, line := range r.results {
		r.results[i] = withoutUnits(line, string(record.QuietTime), string(record.QuietCycles), string(record.QuietShare))
	}
	r.timed, err = timesOf(r.results)
	return err
}

func withoutUnits(line string, units ...string) string {
	fields := strings.Fields(line)
	line = fields[0] + "\t" + fields[1]
	for metric := range slices.Chunk(fields[2:], 2) {
		if !slices.Contains(units, metric[len(metric)-1]) {
			line += "\t" + strings.Join(metric, " ")
		}
	}
	return line
}

// nanos returns an iteration's time, quiet if it can be.
func (r *Report) nanos() float64 {
	return cmp.Or(r.median(string(record.QuietTime)), r.median(record.TimeUnit))
}

// metrics returns what goes on every line, and the units that it takes the place of.
func (r *Report) metrics() (text string, replaced []string) {
	add := func(value float64, unit string, known bool) {
		if known {
			text += fmt.Sprintf("\t%s %s", strconv.FormatFloat(value, 'f', -1, 64), unit)
		}
		replaced = append(replaced, unit)
	}
	if !r.Uncounted && !r.Cut {
		for _, dtype := range record.AllDTypes() {
			add(r.total.Ops[dtype], dtype.Unit(), r.total.Ops[dtype] > 0)
		}
		for _, level := range record.Levels() {
			traffic, simulated := r.total.Bytes[level]
			add(traffic, level.Unit(), simulated)
		}
		add(r.total.Executed, record.InstructionsUnit, !r.missedWork)
	}
	add(cmp.Or(r.median(record.ThreadsUnit), float64(r.threads)), record.ThreadsUnit, true)
	for _, unit := range record.CounterUnits() {
		if value, counted := r.counters[unit]; counted && r.median(unit) == 0 {
			add(record.Tidy(value), unit, true)
		}
	}
	return text, replaced
}

// write prints the timed lines with the counts beside each. The "source"
// key keeps them apart from the same benchmark's declared results.
func (r *Report) write(text *bytes.Buffer) error {
	metrics, replaced := r.metrics()
	text.WriteString(r.header + "source: survey\n")
	for _, line := range r.results {
		text.WriteString(withoutUnits(line, replaced...) + metrics + "\n")
	}
	var errs []error
	if r.whyPlain != "" {
		errs = append(errs, record.Line{Plain: &record.Plain{Benchmark: r.Benchmark, Reason: r.whyPlain}}.Write(text))
	}
	for _, line := range r.Split() {
		errs = append(errs, line.Write(text))
	}
	end := "PASS"
	if r.failed { // so that no gate takes it for an improvement
		end = "FAIL"
	}
	text.WriteString("source:\n" + end + "\n")
	return errors.Join(errs...)
}
