package render

import (
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
)

// scaled writes a value with an SI prefix on its unit.
func scaled(value float64, unit string) string {
	prefixes := []string{"", "k", "M", "G", "T", "P", "E"}
	for value >= 1000 && len(prefixes) > 1 {
		value, prefixes = value/1000, prefixes[1:]
	}
	return Number(value) + " " + prefixes[0] + unit
}

func entitlementTable(r *entitle.Result) *Table {
	t := &Table{Title: "Entitlement of " + r.Name, Columns: []string{"step", "working", "result"}}
	for _, s := range r.Steps {
		value := scaled(s.Value, s.Unit)
		switch s.Unit {
		case "s":
			value = Duration(s.Value * 1e9)
		case "OP/B":
			value = Number(s.Value) + " " + s.Unit
		case "":
			value = Percent(s.Value)
		}
		t.Add(s.Name, s.Working, value)
	}
	relation := map[report.Bound]string{report.MemoryBound: "below", report.ComputeBound: "not below"}[r.Bound]
	t.Note = fmt.Sprintf("It is %s bound: its intensity is %s the ridge.", r.Bound, relation)
	if r.Fraction > 1 {
		t.Note += " The measured time beats the roof, so the work is overcounted or the roof is too low."
	}
	return t
}

// EntitlementText writes each step with its units.
func EntitlementText(w io.Writer, r *entitle.Result) error { return TextTables(w, entitlementTable(r)) }

// EntitlementMarkdown writes the same steps as Markdown.
func EntitlementMarkdown(w io.Writer, r *entitle.Result) error {
	return (&Page{Title: r.Name, Tables: []*Table{entitlementTable(r)}}).Markdown(w)
}

// EntitlementFigure draws the roof and the work under it.
func EntitlementFigure(r *entitle.Result) *chart.Figure {
	const giga = 1e9
	c, peak, best := newRoofChart(), r.Peak/giga, r.Attainable/giga
	c.Height = 320
	c.slope(&report.Summary{Median: r.Bandwidth / giga}, peak, chart.Line{
		Color: chart.Blue, Width: 2, Placement: chart.Above, Label: Printable(r.Link) + "  " + scaled(r.Bandwidth, "B/s"),
	})
	c.flat(&report.Summary{Median: peak}, chart.Line{Color: chart.Ink, Width: 2, Label: "peak"})
	c.Points = []chart.Point{
		{X: r.Ridge, Y: peak, Radius: 3.5, Color: chart.Blue, Shape: chart.Ring, Label: "ridge " + Short(r.Ridge)},
		{X: r.Intensity, Y: best, Radius: 5, Color: chart.Vermilion, Label: "at best " + Duration(r.MinSeconds*giga)},
	}
	if r.Fraction > 0 {
		c.Points = append(c.Points, chart.Point{X: r.Intensity, Y: best * r.Fraction, Radius: 5, Color: chart.Ink, Label: "measured, " + Percent(r.Fraction)})
	}
	for _, point := range c.Points {
		c.include(point.X/2, point.Y/2)
		c.include(point.X*2, point.Y*1.5)
	}
	return &chart.Figure{Title: Printable("Entitlement of " + r.Name), Panels: []chart.Panel{&c.XY}}
}
