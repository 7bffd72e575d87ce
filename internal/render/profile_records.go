package render

import (
	"cmp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// figureRecord is one figure. What does not apply stays empty.
type figureRecord struct {
	section, benchmark, origin string
	name                       record.Name
	unit                       string
	summary                    *stats.Summary
	setup                      *profile.Setup
	note                       string
}

const figureHeader = "section benchmark package level policy dtype variant unit median low high samples kernel " +
	"workers working_set_bytes note"

func (r figureRecord) fields() []document.Field {
	var median, low, high, samples, workers, workingSet document.Field
	if s := r.summary; s != nil {
		median = document.Number(s.Median)
		low, high = intervalFields(s)
		if len(s.Samples) > 0 {
			samples = document.Integer(len(s.Samples))
		}
	}
	if s := r.setup; s != nil {
		workers = document.Integer(s.Workers())
		if s.WorkingSet > 0 {
			workingSet = document.Integer(s.WorkingSet)
		}
	}
	n := r.name
	return []document.Field{
		document.Text(r.section), document.Text(r.benchmark), document.Text(r.origin),
		document.Text(n.Level), document.Text(n.Policy), document.Text(n.DType), document.Text(n.Variant()),
		document.Text(r.unit), median, low, high, samples,
		document.Text(r.setup.KernelName()), workers, workingSet, document.Text(r.note),
	}
}

func intervalFields(s *stats.Summary) (low, high document.Field) {
	if s.Interval == nil {
		return low, high
	}
	return document.Number(s.Interval.Low), document.Number(s.Interval.High)
}

// records has a row for each figure and unit, and one for each gap and warning.
func (f figures) records(add func(...document.Field)) {
	write := func(r figureRecord) { add(r.fields()...) }
	add(document.Header(figureHeader)...)
	writeCases("suite", f.Cases, write)
	writeCases("unpooled", f.Unpooled, write)
	for _, r := range f.Ridges() {
		write(figureRecord{
			section: "ridge", benchmark: record.PeakOf(r.DType, r.Policy).String(), unit: "OP/B",
			name:    record.Name{DType: r.DType, Policy: r.Policy, Level: r.Level},
			summary: &stats.Summary{Median: r.Ridge()},
		})
	}
	for _, w := range f.Workloads {
		writeWorkload(w, write)
		writeEstimates(figureRecord{benchmark: w.Name, origin: w.Package}, f.Elsewhere.Of(w), write)
	}
	for _, m := range f.Models {
		f.writeModel(m, write)
	}
	for _, job := range f.jobs() {
		writeJob(job, write)
	}
	for _, b := range f.Benchmarks {
		for i, m := range b.Metrics {
			write(figureRecord{
				section: "benchmark", benchmark: b.Name, origin: f.originOf(b),
				unit: m.Unit, summary: &b.Metrics[i].Summary,
			})
		}
	}
	for _, skip := range f.Skipped {
		write(figureRecord{section: "skipped", benchmark: skip.Benchmark, name: skip.Name, note: skip.Reason})
	}
	for _, warning := range wording.Warnings(f.Result) {
		write(figureRecord{section: "warning", note: warning})
	}
}

func writeCases(section string, cases []*profile.Case, write func(figureRecord)) {
	for _, c := range cases {
		r := figureRecord{section: section, benchmark: c.Name.String(), name: c.Name, setup: c.Setup}
		for unit, summary := range c.ByUnit {
			r.unit, r.summary = string(unit), summary
			write(r)
		}
		if c.WasProbed() {
			r.unit, r.summary = string(record.QuietShare), new(stats.Summarize(c.QuietShares))
			write(r)
		}
	}
}

func (f figures) writeModel(m *inference.Model, write func(figureRecord)) {
	figures := func(r figureRecord, units []string, values ...float64) {
		for i, value := range values {
			if r.unit, r.summary = units[i], (&stats.Summary{Median: value}); value > 0 || i == 0 {
				write(r)
			}
		}
	}
	for _, s := range m.Operators {
		figures(figureRecord{section: "operator", benchmark: s.First.Operator, origin: m.Name},
			[]string{"ns/run", "ops/run", "saveable ns/run"}, s.Nanos, s.Ops, s.Saveable)
	}
	for _, n := range m.Nodes {
		r := figureRecord{
			section: "node", benchmark: wording.NodeName(n), origin: m.Name, name: record.Name{Level: n.Level(), Policy: m.Policy(), DType: n.DType},
			note: cmp.Or(strings.Join(wording.NodeNotes(m, n), " "), n.Operator),
		}
		figures(r, []string{"ns/op", "calls/run", "ops/op", "fraction of roof"}, n.Nanos, n.Calls, n.Ops, n.Fraction())
		writeEstimates(r, f.Elsewhere.OfNode(m, n), write)
	}
}

func writeWorkload(w *placement.Workload, write func(figureRecord)) {
	figure := func(level roofline.Level, unit string, value float64) {
		write(figureRecord{
			section: "workload", benchmark: w.Name, origin: w.Package, note: string(w.Source),
			name: record.Name{Level: level, Policy: w.Policy, DType: w.DType}, unit: unit,
			summary: &stats.Summary{Median: value},
		})
	}
	figure("", "GOP/s", w.GOPs)
	for _, f := range w.Causes {
		figure("", "share of "+string(f.Cause), f.Share)
	}
	for _, level := range record.Levels() {
		if link := w.Traffic[level]; link != nil && link.Intensity != nil {
			figure(level, "OP/B", *link.Intensity)
		}
	}
	if w.Roof != nil {
		level, _, _ := w.Point()
		figure(level, "fraction of roof", w.Roof.Fraction)
	}
}
