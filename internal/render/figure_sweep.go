package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
)

// curveOf draws cases against what x gives for each.
func curveOf(cases []*report.Measurement, color chart.Color, label string, x func(*report.Measurement) float64) chart.Line {
	line := chart.Line{Color: color, Width: 1.6, Dots: true, Label: label}
	for _, m := range cases {
		low, high := bounds(&m.Summary)
		line.Vertices = append(line.Vertices, chart.Vertex{X: x(m), Y: m.Median, Low: low, High: high})
	}
	return line
}

func amountOf(m *report.Measurement) float64 { return float64(nameOf(m).Amount) }

func (f figures) sweepSection() Section {
	section := Section{
		ID: "sweep", Heading: "Declared and measured caches",
		Reading: "One core's latency and read bandwidth as its data grows. Each plateau is a level, and a ring marks where the fit puts its end. " +
			"A dashed line is a declared size. In a VM, other tenants often leave much less of L3 than is declared.",
	}
	figure := &chart.Figure{Title: "Latency and read bandwidth by size"}
	for _, kind := range []record.Kind{record.OfLatency, record.OfReads} {
		cases := f.series(record.Name{Family: record.Sweep, Kind: kind})
		if len(cases) == 0 {
			figure.Notes = append(figure.Notes, fmt.Sprintf("The %s sweep is missing: %s.", kind, f.whyFamilyMissing(record.Sweep)))
			continue
		}
		panel := &chart.XY{Height: 230, X: sizeAxis("working set"), Y: chart.Axis{Label: cases[0].Unit, Log: true}}
		line := curveOf(cases, chart.Ink, "", amountOf)
		lowest, highest := line.Vertices[0].Low, line.Vertices[0].High
		for _, v := range line.Vertices {
			lowest, highest = min(lowest, v.Low), max(highest, v.High)
		}
		for _, m := range f.Levels {
			if m.Declared != nil {
				x := float64(*m.Declared)
				panel.Lines = append(panel.Lines, chart.Line{
					Vertices: []chart.Vertex{{X: x, Y: lowest}, {X: x, Y: highest}}, Color: levelColor(m.Level), Width: 1, Dashed: true,
					Placement: chart.Above, Label: fmt.Sprintf("%s %s", m.Level, bytesize.Format(*m.Declared)),
				})
			}
			if m.Measured != nil && kind == record.OfLatency {
				panel.Points = append(panel.Points, chart.Point{
					X: float64(*m.Measured), Y: heightAt(line.Vertices, float64(*m.Measured)), Radius: 4.5, Color: levelColor(m.Level), Shape: chart.Ring,
					Label: "measured " + bytesize.Format(*m.Measured),
				})
			}
		}
		panel.Lines = append(panel.Lines, line)
		figure.Panels = append(figure.Panels, panel)
	}
	if len(figure.Panels) > 0 {
		section.Views = []View{{Figure: figure, Finding: levelFinding(f.Levels)}}
	}
	return section
}

// heightAt interpolates a curve on logarithmic axes.
func heightAt(curve []chart.Vertex, x float64) float64 {
	for i := 1; i < len(curve); i++ {
		if a, b := curve[i-1], curve[i]; x <= b.X {
			return a.Y * math.Pow(b.Y/a.Y, math.Log(x/a.X)/math.Log(b.X/a.X))
		}
	}
	return curve[len(curve)-1].Y
}

func levelFinding(levels []report.MeasuredLevel) string {
	var parts []string
	for _, m := range levels {
		if m.Measured != nil {
			parts = append(parts, fmt.Sprintf("%s of %s (%s)", bytesize.Format(*m.Measured), m.Level, m.Verdict))
		}
	}
	if parts == nil {
		return "The sweep is too short or too flat to show a cache."
	}
	return "One core can use about " + strings.Join(parts, ", ") + "."
}

// whyFamilyMissing returns the reason for the first skipped case of a family.
func (f figures) whyFamilyMissing(family record.Family) string {
	for _, skip := range f.Skipped {
		if strings.HasPrefix(skip.Benchmark, string(family)+"/") {
			return Printable(skip.Reason)
		}
	}
	return notInInput
}
