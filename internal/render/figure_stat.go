package render

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// statFigure draws the top-down shares, and the rates over time where there are intervals.
func statFigure(runs []*topdown.Run) *chart.Figure {
	const mostRuns = 8
	figure := &chart.Figure{Title: document.Printable(statTitle(runs))}
	bars := &chart.Rows{Columns: []chart.Column{{Axis: chart.Axis{Label: percentOfSlots, Max: 100, Fixed: true}}}}
	add := func(label string, cell chart.Cell) {
		bars.Labels = append(bars.Labels, document.Printable(label))
		bars.Columns[0].Cells = append(bars.Columns[0].Cells, cell)
	}
	for n, run := range runs[:min(len(runs), mostRuns)] {
		prefix := ""
		if len(runs) > 1 {
			prefix = fmt.Sprintf("run %d: ", n+1)
		}
		for _, shares := range run.TopDown {
			add("", chart.Cell{})
			for i, c := range shares.Categories {
				caption := fmt.Sprintf("%.1f%%", c.Percent)
				if c.Parts != nil && run.Detailed {
					caption += fmt.Sprintf(" (%s %.1f%%)", c.Parts[0].Name, c.Parts[0].Percent)
				}
				add(prefix+scoped(shares.Scope, c.Name),
					chart.Cell{
						Marks:   []chart.Mark{{Value: min(c.Percent, 100), Color: slotColor(i), Shape: chart.Bar}},
						Caption: caption,
					})
			}
		}
		if bottleneck := wording.Bottleneck(run.Bottleneck()); bottleneck != "" {
			figure.Notes = append(figure.Notes, document.Printable(prefix+bottleneck))
		}
	}
	if len(bars.Labels) > 0 {
		figure.Panels = append(figure.Panels, bars)
	} else {
		figure.Notes = append(figure.Notes, "There are no top-down counts.")
	}
	if len(runs[0].Intervals) < 2 {
		figure.Notes = append(figure.Notes, "Rates over time need at least two intervals.")
	} else {
		figure.Panels = append(figure.Panels, timePanels(runs[0].Intervals)...)
	}
	return figure
}

func slotColor(category int) chart.Color {
	return []chart.Color{chart.Green, chart.Sky, chart.Vermilion, chart.Purple}[category%4]
}

// timePanels gives each rate a panel of its own, and the top-down shares one together.
func timePanels(intervals []*topdown.Reading) (panels []chart.Panel) {
	const mostPanels = 8
	byTitle := map[string]*chart.XY{}
	for _, r := range intervals {
		for _, rate := range figuresOf(r) {
			title, label := heading(rate), scoped(rate.Scope, rate.Name)
			if rate.Unit == percentOfSlots {
				title = scoped(rate.Scope, "slots")
			}
			if byTitle[title] == nil {
				byTitle[title] = &chart.XY{
					Height: 135, LabelRoom: 130,
					X: chart.Axis{Label: "seconds", Max: intervals[len(intervals)-1].End + 1e-9, Fixed: true},
					Y: chart.Axis{Label: document.Printable(rate.Unit)},
				}
				// The shares matter most, so they are never among the panels left out.
				at := len(panels)
				if rate.Unit == percentOfSlots {
					at = 0
				}
				panels = slices.Insert(panels, at, chart.Panel(byTitle[title]))
			}
			panel := byTitle[title]
			i := slices.IndexFunc(panel.Lines,
				func(line chart.Line) bool { return line.Label == document.Printable(label) })
			if i < 0 {
				color := chart.Blue
				if rate.Unit == percentOfSlots {
					color = slotColor(len(panel.Lines))
				}
				i, panel.Lines = len(panel.Lines), append(panel.Lines,
					chart.Line{Color: color, Width: 1.4, Label: document.Printable(label), Dots: len(intervals) <= 40})
			}
			panel.Lines[i].Vertices = append(panel.Lines[i].Vertices,
				chart.Vertex{X: r.End - r.Seconds/2, Y: rate.Value})
		}
	}
	return panels[:min(len(panels), mostPanels)]
}
