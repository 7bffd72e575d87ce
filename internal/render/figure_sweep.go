package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// curveOf draws cases against what x gives for each.
func curveOf(cases []*profile.Case, color chart.Color, label string, x func(*profile.Case) float64) chart.Line {
	line := chart.Line{Color: color, Width: 1.6, Dots: true, Label: label}
	for _, m := range slices.SortedFunc(slices.Values(cases),
		func(a, b *profile.Case) int { return cmp.Compare(x(a), x(b)) }) {
		low, high := m.Bounds()
		line.Vertices = append(line.Vertices, chart.Vertex{X: x(m), Y: m.Median, Low: low, High: high})
	}
	return line
}

// deliveredCurve makes a curve faint, to stand beside the quiet one.
func deliveredCurve(line chart.Line) chart.Line {
	line.Color, line.Width, line.Dots, line.Label = chart.Muted, 0.8, false, "delivered"
	return line
}

func atBest(cases []*profile.Case) (best []*profile.Case) {
	for _, c := range cases {
		best = append(best, c.AtBest())
	}
	return best
}

func bytesOf(c *profile.Case) float64 { return float64(c.Name.Bytes) }

func (f figures) sweepSection() document.Section {
	section := document.Section{
		ID: "sweep", Heading: "Declared and usable caches",
		Reading: "One core's latency and read bandwidth as its data grows. Each plateau is a level, " +
			"and a ring marks where the fit puts its end. " +
			"A dashed line is a declared size. In a VM, other tenants often leave much less of L3 than is declared.",
	}
	if f.WasProbed() {
		section.Reading += " The quiet curve has the delivered figure at a size that had no quiet one. " +
			"Both include TLB misses, which the latencies of L1 and L2 do not."
	}
	figure := &chart.Figure{Title: "Latency and read bandwidth by size"}
	for _, kind := range []record.Kind{record.OfLatency, record.OfReads} {
		cases := f.Sweep(record.Sweep, kind)
		if len(cases) == 0 {
			figure.Notes = append(figure.Notes,
				fmt.Sprintf("The %s sweep is missing: %s.", kind, f.whyFamilyMissing(record.Sweep)))
			continue
		}
		panel := &chart.XY{
			Height: 230, X: sizeAxis("working set"),
			Y: chart.Axis{Label: string(cases[0].Name.Unit()), Log: true},
		}
		line := curveOf(cases, chart.Ink, "", bytesOf)
		lowest, highest := line.Vertices[0].Low, line.Vertices[0].High
		if slices.ContainsFunc(cases, func(c *profile.Case) bool { return c.Quiet != nil }) {
			panel.Lines = append(panel.Lines, deliveredCurve(line))
			line = curveOf(atBest(cases), chart.Ink, "quiet", bytesOf)
		}
		for _, v := range line.Vertices {
			lowest, highest = min(lowest, v.Low), max(highest, v.High)
		}
		for _, m := range f.Levels {
			if m.Declared > 0 {
				x := float64(m.Declared)
				panel.Lines = append(panel.Lines, chart.Line{
					Vertices: []chart.Vertex{{X: x, Y: lowest}, {X: x, Y: highest}},
					Color:    levelColor(m.Level), Width: 1, Dashed: true,
					Placement: chart.Above, Label: fmt.Sprintf("%s %s", m.Level, bytesize.Format(m.Declared)),
				})
			}
			if m.Usable() > 0 && kind == record.OfLatency {
				panel.Points = append(panel.Points, chart.Point{
					X: float64(m.Usable()), Y: heightAt(line.Vertices, float64(m.Usable())),
					Radius: 4.5, Color: levelColor(m.Level), Shape: chart.Ring,
					Label: "usable " + bytesize.Rough(m.Usable()),
				})
			}
		}
		panel.Lines = append(panel.Lines, line)
		figure.Panels = append(figure.Panels, panel)
	}
	if len(figure.Panels) > 0 {
		section.Views = []document.View{{Figure: figure, Finding: levelFinding(f.Levels)}}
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

func levelFinding(levels []profile.Level) string {
	var parts []string
	for _, m := range levels {
		if m.Usable() > 0 {
			declared := "none is declared"
			if m.Declared > 0 {
				declared = bytesize.Format(m.Declared) + " declared"
			}
			parts = append(parts, fmt.Sprintf("%s of %s (%s)", bytesize.Rough(m.Usable()), m.Level, declared))
		}
	}
	if parts == nil {
		return "The sweep is too short or too flat to show a cache."
	}
	return "One core can use about " + strings.Join(parts, ", ") + "."
}
