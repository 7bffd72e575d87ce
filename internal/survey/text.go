package survey

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// textOf writes a file's reports as benchmark text.
func textOf(file *evidence.File, reports []*explain.Report) ([]byte, error) {
	var text bytes.Buffer
	facts := record.Sampling{Timestamp: file.Timestamp, Method: record.WholeRuns, Compiler: file.Compiler}
	err := record.Line{Sampling: &facts}.Write(&text)
	text.WriteString(record.SamplingUnitLines() + record.SurveyUnitLines())
	for _, r := range reports {
		err = errors.Join(err, write(&text, r))
	}
	text.WriteString(file.Host.Text + file.Omissions)
	return text.Bytes(), err
}

// write prints the timed lines with the counts beside each. The "source"
// key keeps them apart from the same benchmark's declared results.
func write(text *bytes.Buffer, r *explain.Report) error {
	metrics, replaced := metricsOf(r)
	timing := r.Evidence.Timing
	if r.HasCompany {
		timing.WhyPlain = runner.HasCompany
		replaced = append(replaced, string(record.QuietTime), string(record.QuietCycles), string(record.QuietShare))
	}
	text.WriteString(timing.Header + "source: survey\n")
	for _, line := range timing.Results {
		text.WriteString(withoutUnits(line, replaced) + metrics + "\n")
	}
	var errs []error
	if timing.WhyPlain != "" {
		errs = append(errs, record.Line{Plain: &record.Plain{Benchmark: r.Benchmark, Reason: timing.WhyPlain}}.Write(text))
	}
	survey := r.Survey
	doubts, others := phrase.Doubts(r.Caveats)
	survey.Notes, survey.Doubts = phrase.Sentences(append(doubts, others...)), len(doubts)
	for _, line := range survey.Split() {
		errs = append(errs, line.Write(text))
	}
	end := "PASS"
	if r.Failed() { // so that no gate passes on it
		end = "FAIL"
	}
	text.WriteString("source:\n" + end + "\n")
	return errors.Join(errs...)
}

func withoutUnits(line string, units []string) string {
	fields := strings.Fields(line)
	line = fields[0] + "\t" + fields[1]
	for metric := range slices.Chunk(fields[2:], 2) {
		if !slices.Contains(units, metric[len(metric)-1]) {
			line += "\t" + strings.Join(metric, " ")
		}
	}
	return line
}

// metricsOf returns what goes on every line, and the units that it takes the place of.
func metricsOf(r *explain.Report) (text string, replaced []string) {
	add := func(value float64, unit string, known bool) {
		if known {
			text += fmt.Sprintf("\t%s %s", strconv.FormatFloat(value, 'f', -1, 64), unit)
		}
		replaced = append(replaced, unit)
	}
	if !r.Uncounted && !r.Cut {
		for _, dtype := range record.AllDTypes() {
			add(r.Total.Ops[dtype], dtype.Unit(), r.Total.Ops[dtype] > 0)
		}
		for _, level := range record.Levels() {
			traffic, simulated := r.Total.Bytes[level]
			add(traffic, level.Unit(), simulated)
		}
		add(r.Total.Executed, record.InstructionsUnit, !r.MissedWork)
	}
	add(cmp.Or(r.Median(record.ThreadsUnit), float64(r.Threads)), record.ThreadsUnit, true)
	counters := cmp.Or(r.Evidence.Profile, &evidence.Sampled{}).Counters
	for _, unit := range record.CounterUnits() {
		if value, counted := counters[unit]; counted && r.Median(unit) == 0 {
			add(record.Tidy(value), unit, true)
		}
	}
	return text, replaced
}
