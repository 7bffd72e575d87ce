package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func workloadName(w *report.Workload) string { return fmt.Sprintf("%s (%s)", w.Name, w.Source) }

// Duration writes nanoseconds in the unit that suits them.
func Duration(nanos float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for math.Abs(nanos) >= 999.5 && len(units) > 1 {
		nanos, units = nanos/1000, units[1:]
	}
	return Short(nanos) + " " + units[0]
}

// Percent writes a share, with a decimal only where it is small.
func Percent(share float64) string {
	if share < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// pointOf returns the link at whose intensity a workload is drawn: the tightest, or without a roof the farthest.
func pointOf(w *report.Workload) (level roofline.Level, intensity float64, known bool) {
	for _, l := range record.Levels() {
		if link := w.Traffic[l]; link != nil && link.Intensity != nil && (w.Level == nil || *w.Level == l) {
			level, intensity, known = l, *link.Intensity, true
		}
	}
	return level, intensity, known
}

// placementCells returns GOP/s, intensity, link, bound and share.
func placementCells(w *report.Workload) []string {
	cells := []string{none, none, none, none, none}
	if w.GOPs > 0 {
		cells[0] = Short(w.GOPs)
	}
	if level, intensity, known := pointOf(w); known {
		cells[1], cells[2] = Short(intensity), string(level)
	}
	if w.Fraction != nil {
		cells[3], cells[4] = string(*w.Bound), Percent(*w.Fraction)
	}
	return cells
}

func workloadTable(p *report.Profile) *Table {
	t := &Table{
		Title:   "Workloads",
		Columns: []string{">#", "workload", "dtype", "policy", ">time", ">GOP/s", ">OP/B", "link", "bound", ">of roof", ">could save", "next ceiling"},
		Note:    "Ranked by the time per iteration that reaching the roof would save. The link is the one that allows the lowest rate.",
	}
	var counters []string
	for _, unit := range append([]string{record.IPCUnit}, record.TopDownUnits()...) {
		if slices.ContainsFunc(p.Workloads, func(w *report.Workload) bool { _, has := w.Counters[unit]; return has }) {
			counters, t.Columns = append(counters, unit), append(t.Columns, ">"+unit)
		}
	}
	for i, w := range p.Workloads {
		saving, next := none, none
		if w.Fraction != nil {
			saving = Duration(w.Saveable)
		}
		if w.Next != nil {
			next = fmt.Sprintf("%s, %.1f×", w.Next.Name, w.Next.Speedup)
		}
		row := []string{strconv.Itoa(i + 1), workloadName(w), string(w.DType), string(w.Policy), Duration(w.Nanos)}
		row = slices.Concat(row, placementCells(w), []string{saving, next})
		for _, unit := range counters {
			cell := none
			if value, has := w.Counters[unit]; has {
				cell = Short(value)
			}
			row = append(row, cell)
		}
		t.Add(row...)
	}
	return t
}

func adviceTable(p *report.Profile) *Table {
	t := &Table{Title: "Why, and what to try", Columns: []string{">#", "workload", "advice"}}
	for i, w := range p.Workloads {
		t.Add(strconv.Itoa(i+1), workloadName(w), strings.Join(slices.Concat(w.Advice, w.Notes), " "))
	}
	return t
}

func partTable(p *report.Profile) *Table {
	t := &Table{
		Title:   "Functions and loops",
		Columns: []string{">#", "part", "position", ">time", "dtype", ">GOP/s", ">OP/B", "link", "bound", ">of roof", "width", ">FMA"},
		Note:    "A function includes its loops, but not the functions that it calls. A loop leaves out the loops inside it.",
	}
	for i, w := range p.Workloads {
		for _, part := range w.Parts {
			width := "scalar"
			if *part.VectorBits > 0 {
				width = fmt.Sprintf("%d bits", *part.VectorBits)
			}
			row := []string{strconv.Itoa(i + 1), part.Name, part.Position, Percent(*part.TimeShare), string(part.DType)}
			t.Add(slices.Concat(row, placementCells(part), []string{width, fmt.Sprintf("%.0f%%", 100**part.FMAShare)})...)
		}
	}
	return t
}

func byteRateTable(p *report.Profile) *Table {
	t := &Table{
		Title: "Benchmarks with only a byte rate", Columns: []string{"benchmark", "policy", ">GB/s", ">B/cycle", ">L1", ">L2", ">L3", ">RAM", ""},
		Note: "Each level shows the share of its read roof, then of its copy roof, for which each byte counts as read and as written. " +
			"One thread is assumed unless the benchmark or --work says otherwise.",
	}
	share := func(shares map[roofline.Level]float64, level roofline.Level) string {
		if s, found := shares[level]; found {
			return Percent(s)
		}
		return none
	}
	for _, r := range p.ByteRates {
		row := []string{r.Name, string(r.Policy), Short(r.GBps), none}
		if r.PerCycle != nil {
			row[3] = Short(*r.PerCycle)
		}
		for _, level := range record.Levels() {
			row = append(row, share(r.OfRead, level)+" / "+share(r.OfCopy, level))
		}
		t.Add(append(row, strings.Join(r.Notes, " "))...)
	}
	return t
}

func workloadRows(w *report.Workload) []csvRow {
	row := func(level roofline.Level, unit string, value float64) csvRow {
		return csvRow{
			section: "workload", benchmark: w.Name, origin: w.Package, name: record.Name{Level: level, Policy: w.Policy, DType: w.DType},
			unit: unit, summary: &report.Summary{Median: value}, note: string(w.Source),
		}
	}
	rows := []csvRow{row("", "GOP/s", w.GOPs)}
	for _, level := range record.Levels() {
		if link := w.Traffic[level]; link != nil && link.Intensity != nil {
			rows = append(rows, row(level, "OP/B", *link.Intensity))
		}
	}
	if w.Fraction != nil {
		level, _, _ := pointOf(w)
		rows = append(rows, row(level, "fraction of roof", *w.Fraction))
	}
	return rows
}

// addWorkloads draws the workloads that this roof applies to.
func (f figures) addWorkloads(c *roofChart, figure *chart.Figure, dtype roofline.DType, policy roofline.Policy) {
	const mostNamed, mostDrawn = 12, 100
	var points []chart.Point
	var names, undrawn []string
	longest := 0.0
	for i, w := range f.Workloads {
		if w.DType != dtype || w.Policy != policy {
			continue
		}
		level, intensity, known := pointOf(w)
		if !known || w.Level == nil || len(points) == mostDrawn {
			undrawn = append(undrawn, strconv.Itoa(i+1))
			continue
		}
		name, _ := benchtext.SplitProcs(Printable(w.Name))
		names, longest = append(names, name), max(longest, w.Nanos)
		points = append(points, chart.Point{X: intensity, Y: w.GOPs, Radius: w.Nanos, Color: levelColor(level), Label: strconv.Itoa(i + 1)})
		c.include(intensity/1.6, w.GOPs/1.6)
		c.include(intensity*1.6, w.GOPs*1.3)
	}
	for i, point := range points {
		point.Radius = 3 + 5*math.Sqrt(point.Radius/longest)
		if len(points) <= mostNamed {
			point.Label += " " + names[i]
		}
		c.Points = append(c.Points, point)
	}
	if len(undrawn) > 0 {
		figure.Notes = append(figure.Notes, fmt.Sprintf("Not drawn: %s of the table, such as number %s.", Count(len(undrawn), "workload"), undrawn[0]))
	}
}
