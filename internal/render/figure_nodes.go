package render

import (
	"fmt"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// hasDot leaves out a node so brief that its time is mostly the profiler's own.
func hasDot(n *inference.Node) bool {
	const briefest = 20e3 // nanoseconds
	return n.Ops > 0 && n.Least() > 0 && n.Nanos >= briefest && n.Limits.Tightest().Bytes > 0
}

// addNodes draws those that this roof applies to, each in the shape with the most to save. The nodes with the most to save have a label and their own roof.
func (f figures) addNodes(c *roofChart, figure *chart.Figure, dtype roofline.DType, policy roofline.Policy) {
	const mostDrawn = 300
	var dots []weightedDot
	for i, m := range f.Models {
		drawn := 0
		for _, n := range m.Nodes {
			if m.Policy() != policy || !hasDot(n) || n.Limits.Peak.DType != dtype || drawn == mostDrawn || n != m.Named[n.Rank()-1].First {
				continue
			}
			drawn++
			dot := weightedDot{m.Named[n.Rank()-1].Nanos, chart.Point{
				X: n.NeededOps() / n.Limits.Tightest().Bytes, Y: n.NeededOps() / n.Nanos, Color: levelColor(n.Level()),
				Link: modelID(i), Name: document.Printable(strconv.Itoa(n.Rank()) + ". " + wording.NodeName(n)),
			}}
			if n.Rank() <= leadingNodes {
				dot.Cap, dot.Label = n.NeededOps()/n.Least(), document.Printable(strconv.Itoa(n.Rank())+" "+n.Operator)
			}
			dots = append(dots, dot)
		}
		if drawn > 0 {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%d of the %s of %s are drawn: up to %d that have arithmetic and take 20 µs or more.",
				drawn, phrase.Count(m.Total.Nodes, "node"), document.Printable(m.Name), mostDrawn))
		}
	}
	c.crowd(dots)
}

// operatorSections has a figure for each model.
func (f figures) operatorSections() (sections []document.Section) {
	const mostRows, million = 12, 1e6
	for i, m := range f.Models {
		rows := &chart.Rows{Columns: []chart.Column{{Axis: chart.Axis{Label: "ms in a run"}}}}
		for _, s := range m.Operators[:min(len(m.Operators), mostRows)] {
			cell := chart.Cell{Marks: []chart.Mark{{Value: s.Nanos / million, Color: chart.Sky, Shape: chart.Bar}}, Caption: phrase.Duration(s.Nanos)}
			if s.Roofed > 0 {
				cell.Marks = append(cell.Marks, chart.Mark{Value: (s.Nanos - s.Saveable) / million, Color: chart.Ink, Shape: chart.Tick})
			} else {
				cell.Caption += ", no roof"
			}
			rows.Labels, rows.Columns[0].Cells = append(rows.Labels, document.Printable(s.First.Operator)), append(rows.Columns[0].Cells, cell)
		}
		view := plotted(document.Printable("Time by operator in "+m.Name), wording.ModelSummary(m)[0], rows)
		view.Figure.Legend = []chart.Key{{Label: "measured", Color: chart.Sky, Shape: chart.Bar}, {Label: "at the roof", Color: chart.Ink, Shape: chart.Tick}}
		view.Pinned, view.ID = true, "time-"+modelID(i)
		sections = append(sections, document.Section{
			ID: "operators" + strconv.Itoa(i+1), Heading: "Operators of " + m.Name, Views: []document.View{view},
			Reading: "Each bar is the time of an operator's nodes in a run. The part past the mark is what reaching their roofs would save.",
		})
	}
	return sections
}
