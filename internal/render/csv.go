package render

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
)

// CSVText keeps a spreadsheet from running text as a formula, also one that
// splits cells at semicolons.
func CSVText(text string) string {
	parts := strings.Split(Printable(text), ";")
	for i, part := range parts {
		if trimmed := strings.TrimLeft(part, ` "`); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// CSVNumber writes v in full, without an exponent where that is practical.
func CSVNumber(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }

// csvRow is one figure. What does not apply stays empty.
type csvRow struct {
	section, benchmark, origin string
	name                       record.Name
	unit                       string
	summary                    *report.Summary
	setup                      *report.Setup
	note                       string
}

func (r csvRow) cells() []string {
	n, figures, setup := r.name, make([]string, 4), make([]string, 3)
	if s := r.summary; s != nil {
		figures[0] = CSVNumber(s.Median)
		if s.Interval != nil {
			figures[1], figures[2] = CSVNumber(s.Interval.Low), CSVNumber(s.Interval.High)
		}
		if len(s.Samples) > 0 {
			figures[3] = strconv.Itoa(len(s.Samples))
		}
	}
	if s := r.setup; s != nil {
		setup[0], setup[1] = CSVText(s.Kernel), strconv.Itoa(s.Workers)
		if s.WorkingSet > 0 {
			setup[2] = strconv.FormatInt(s.WorkingSet, 10)
		}
	}
	cells := []string{
		r.section, CSVText(r.benchmark), CSVText(r.origin), string(n.Level), string(n.Policy), string(n.DType),
		string(n.Mode) + string(n.Kind) + string(n.Pattern), CSVText(r.unit),
	}
	return append(append(append(cells, figures...), setup...), CSVText(r.note))
}

// CSV writes one row for each figure and unit, and one for each gap and warning.
func CSV(w io.Writer, p *report.Profile) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for out.Error.
	_ = out.Write(strings.Fields("section benchmark package level policy dtype variant unit median low high samples kernel workers working_set_bytes note"))
	write := func(r csvRow) { _ = out.Write(r.cells()) }
	measurements := func(section string, all []*report.Measurement) {
		for _, m := range all {
			row := csvRow{section: section, benchmark: m.Benchmark, name: nameOf(m), unit: m.Unit, summary: &m.Summary, setup: m.Setup}
			write(row)
			if second := cmp.Or(m.PerCycle, m.Traffic); second != nil {
				row.unit, row.summary = string(row.name.SecondUnit()), second
				write(row)
			}
		}
	}
	f := index(p)
	measurements("suite", f.all)
	measurements("unpooled", p.Unpooled)
	for _, peak := range f.family(record.Compute) {
		for _, level := range record.Levels() {
			name := nameOf(peak)
			if ridge, found := p.Roofline[name.DType][name.Policy][level]; found {
				name.Level = level
				write(csvRow{section: "ridge", benchmark: peak.Benchmark, name: name, unit: "OP/B", summary: &report.Summary{Median: ridge.Intensity}})
			}
		}
	}
	for _, w := range p.Workloads {
		for _, row := range workloadRows(w) {
			write(row)
		}
	}
	for _, b := range p.Benchmarks {
		for i, m := range b.Metrics {
			write(csvRow{section: "benchmark", benchmark: b.Name, origin: originOf(p, b), unit: m.Unit, summary: &b.Metrics[i].Summary})
		}
	}
	for _, skip := range p.Skipped {
		name, _ := record.ParseName(skip.Benchmark)
		write(csvRow{section: "skipped", benchmark: skip.Benchmark, name: name, note: skip.Reason})
	}
	for _, warning := range p.Warnings {
		write(csvRow{section: "warning", note: warning})
	}
	out.Flush()
	return out.Error()
}
