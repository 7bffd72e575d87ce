package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// hostTable has the headline figures of each side, and their ratios to the first's.
func hostTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("The hosts", document.Words("figure"), document.Numbers(c.Sides[0].Label))
	t.Stacks, t.Note = true, "The figures are delivered ones, and a ratio is to the first. For a latency, less is better. "+
		"~ marks two figures that their intervals do not tell apart."
	for _, side := range c.Sides[1:] {
		t.Columns = append(t.Columns, document.Numbers(side.Label, "ratio")...)
	}
	if slices.Contains(c.HostDifferences, record.ProcessorFact) {
		names := phrase.Each(c.Sides, func(side *compare.Side) string { return cmp.Or(side.Processor, "unknown") })
		t.Title += ": " + strings.Join(names, "; ")
	}
	add := func(label string, of func(figures) (value stats.Figure, text string)) {
		row, known := []string{label}, 0
		var first stats.Figure
		for i, side := range c.Sides {
			value, text := of(figures{side.Result})
			if row = append(row, text); value.Value > 0 {
				known++
			}
			switch {
			case i == 0:
				first = value
			case first.Value == 0 || value.Value == 0:
				row = append(row, phrase.None)
			case value.Overlaps(first):
				row = append(row, "~")
			default:
				row = append(row, phrase.Ratio(value.Value/first.Value))
			}
		}
		if known > 0 {
			t.Add(row...)
		}
	}
	// --bench may have taken a case from the rows.
	isCompared := func(wanted func(record.Name) bool) bool {
		return slices.ContainsFunc(c.Rows, func(row *compare.Row) bool { return wanted(row.Case) })
	}
	hasSweep := isCompared(func(n record.Name) bool { return n.Family == record.Sweep })
	addCase := func(label string, name record.Name) {
		if !isCompared(func(n record.Name) bool { return n == name }) {
			return
		}
		add(label+", "+string(name.Unit()), func(f figures) (stats.Figure, string) {
			return cmp.Or(f.Limit(name), &profile.Case{}).Figure(), withSpread(f.Limit(name))
		})
	}
	addCase("clock", record.Name{Family: record.Clock, Policy: roofline.Single})
	for _, level := range record.Levels() {
		if hasSweep {
			add(string(level)+" usable size", func(f figures) (stats.Figure, string) {
				size := f.levelNamed(level).Usable()
				slack := math.Sqrt(profile.Agreement) // two sizes overlap if they agree
				return stats.Figure{Value: 1, Low: 1 / slack, High: slack}.Times(float64(size)), orNone(size, bytesize.Rough)
			})
		}
		addCase(string(level)+" latency", record.Name{Family: record.Latency, Level: level, Policy: roofline.Single})
		addCase(string(level)+" read, one core", record.ReadAt(level, roofline.Single))
		if level == roofline.RAM {
			addCase("RAM read, all cores", record.ReadAt(level, roofline.Physical))
		}
	}
	for _, dtype := range []roofline.DType{roofline.Float64, roofline.Float32, roofline.Int8} {
		addCase(string(dtype)+", one core", record.PeakOf(dtype, roofline.Single))
	}
	addCase("float32, all cores", record.PeakOf(roofline.Float32, roofline.Physical))
	return t
}
