package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
)

// narrowWidth is shown on a phone at about a pixel for each point.
const narrowWidth vg.Length = 390

func (f *Figure) width() vg.Length {
	if f.narrow {
		return narrowWidth
	}
	return figureWidth
}

// Narrowed returns the figure for a phone, with its columns one above the other.
func (f *Figure) Narrowed() *Figure {
	narrowed := &Figure{Title: f.Title, Legend: f.Legend, Notes: f.Notes, narrow: true}
	for _, panel := range f.Panels {
		switch panel := panel.(type) {
		case *Rows:
			for i := range panel.Columns {
				narrowed.Panels = append(narrowed.Panels, &Rows{Labels: panel.Labels, Columns: panel.Columns[i : i+1]})
			}
		case *Heat:
			if panel.cell().X*vg.Length(len(panel.Columns)) > narrowWidth-2*margin-heatLabels {
				return f // its squares have no room to spare, so it is scaled down whole
			}
			narrowed.Panels = append(narrowed.Panels, panel)
		case *XY:
			panel, notes := panel.withValuesAlone()
			narrowed.Panels, narrowed.Notes = append(narrowed.Panels, panel), slices.Concat(notes, narrowed.Notes)
		default:
			narrowed.Panels = append(narrowed.Panels, panel)
		}
	}
	return narrowed
}

// withValuesAlone gives the plot the width of the labels in its margin, which become notes, the highest line's first.
func (p *XY) withValuesAlone() (narrowed *XY, notes []string) {
	narrowed = new(*p)
	narrowed.Lines = slices.Clone(p.Lines)
	var moved []Line
	for i, line := range p.Lines {
		if line.Placement == Margin && line.Value != "" && line.Label != "" {
			narrowed.Lines[i].Label, moved = "", append(moved, line)
		}
	}
	slices.SortStableFunc(moved, func(a, b Line) int { return cmp.Compare(b.Vertices[0].Y, a.Vertices[0].Y) })
	for _, line := range moved {
		notes = append(notes, line.Value+": "+line.Label)
	}
	return narrowed, notes
}
