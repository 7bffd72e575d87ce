package render

import (
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// statRecord is one figure of a run. What was not counted has no value.
type statRecord struct {
	part, kind, scope, name string
	value, counted          *float64
	unit, note              string
}

func statRecords(runs []*topdown.Run, add func(...document.Field)) {
	const total = "total"
	add(document.Header("run part kind scope name value unit counted note")...)
	for i, run := range runs {
		write := func(r statRecord) {
			add(document.Integer(i+1), document.Text(r.part), document.Text(r.kind),
				document.Text(r.scope), document.Text(r.name),
				document.Optional(r.value), document.Text(r.unit), document.Optional(r.counted), document.Text(r.note))
		}
		for _, u := range usageRows(run.Usage) {
			write(statRecord{part: total, kind: "usage", name: u.name, value: u.value, unit: u.unit})
		}
		writeReading(total, &run.Reading, write)
		for _, r := range slices.Concat(run.Cores, run.Intervals) {
			writeReading(readingLabel(r), r, write)
		}
		walkTree(run.Processes, 0, func(p *topdown.Process, depth int) {
			write(statRecord{
				part: strconv.Itoa(p.PID), kind: "process", name: p.Name,
				value: p.CPU, unit: "s", note: "depth " + strconv.Itoa(depth),
			})
		})
		for _, note := range append(slices.Clone(run.Notes), wording.Bottleneck(run.Bottleneck())) {
			if note != "" {
				write(statRecord{part: total, kind: "note", note: note})
			}
		}
	}
}

func writeReading(part string, r *topdown.Reading, write func(statRecord)) {
	for _, c := range r.Counts {
		write(statRecord{part, "count", c.Scope, string(c.Event), c.Value, &c.Counted, c.Unit, c.Missing})
	}
	for _, rate := range r.Rates {
		write(statRecord{
			part: part, kind: "rate", scope: rate.Scope, name: rate.Name,
			value: &rate.Value, unit: rate.Unit,
		})
	}
	for _, shares := range r.TopDown {
		share := func(name topdown.Use, percent float64, unit string) {
			write(statRecord{
				part: part, kind: "topdown", scope: shares.Scope,
				name: string(name), value: &percent, unit: unit,
			})
		}
		for _, c := range shares.Categories {
			share(c.Name, c.Percent, "%")
			for _, sub := range c.Parts {
				share(c.Name+"/"+sub.Name, sub.Percent, "%")
			}
		}
		if shares.SMT > 0 {
			share("SMT contention", shares.SMT, "% of all slots")
		}
	}
}
