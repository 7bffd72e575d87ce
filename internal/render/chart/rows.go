package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Rows is a panel of labelled rows of bars or dots, in one or more columns.
// Each label has a row to itself, so none can collide.
type Rows struct {
	Labels  []string // "" leaves a gap between groups
	Columns []Column
}

// Column holds one cell for each of the labels.
type Column struct {
	Title string
	Axis  Axis
	Cells []Cell
}

// Cell is some marks and a caption, or a caption alone where nothing was measured.
type Cell struct {
	Marks   []Mark
	Caption string
}

// Mark is a value, with its interval unless Low and High are equal.
type Mark struct {
	Value, Low, High float64
	Color            Color
	Shape            Shape
}

const (
	rowHeight    vg.Length = 17
	gapHeight    vg.Length = 7
	axisHeight   vg.Length = 38
	headerHeight vg.Length = 18
)

func (r *Rows) header() vg.Length {
	if r.Columns[0].Title == "" {
		return 0
	}
	return headerHeight
}

// rowLayout is where the rows of a panel lie.
type rowLayout struct {
	// middles is how far each row's marks are below the top of the first, and total the height of all.
	middles []vg.Length
	total   vg.Length
	// raised is how far each label is above its marks. It is 0 if all labels fit beside them.
	raised vg.Length
}

func (r *Rows) layOut(t theme, width vg.Length) (layout rowLayout) {
	const labelsShare = 0.434
	if slices.ContainsFunc(r.Labels, func(label string) bool { return t.style(bodySize, Ink).Width(label) > labelsShare*width }) {
		layout.raised = lineHeight
	}
	for _, label := range r.Labels {
		height := gapHeight
		if label != "" {
			height = rowHeight + layout.raised
		}
		layout.total += height
		layout.middles = append(layout.middles, layout.total-rowHeight/2)
	}
	return layout
}

func (r *Rows) height(t theme, width vg.Length) vg.Length {
	return r.header() + r.layOut(t, width).total + axisHeight
}

func (r *Rows) draw(c draw.Canvas, t theme) {
	style, top := t.style(bodySize, Ink), c.Max.Y-r.header()
	layout := r.layOut(t, c.Size().X)
	left, gutter := c.Min.X, vg.Length(0)
	if layout.raised == 0 {
		gutter = 12
		for _, label := range r.Labels {
			left = max(left, c.Min.X+style.Width(label))
		}
	}
	width := (c.Max.X - left) / vg.Length(len(r.Columns))
	for i, column := range r.Columns {
		start := left + width*vg.Length(i) + gutter
		c.FillText(style, vg.Point{X: start, Y: c.Max.Y - bodySize/2}, fit(style, column.Title, width-gutter))
		column.draw(within(c, start, c.Min.Y, start+width-gutter, top), t, layout.middles)
	}
	if layout.raised > 0 {
		style = t.style(smallSize, Ink)
	}
	for i, label := range r.Labels {
		at, label := vg.Point{X: c.Min.X, Y: top - layout.middles[i] + layout.raised}, fit(style, label, c.Size().X)
		if layout.raised > 0 { // the grid would run through it
			behind := boxAround(at, vg.Point{X: 1}, style.Width(label), labelThickness)
			c.FillPolygon(paper, behind[:])
		}
		c.FillText(style, at, label)
	}
}

func (col Column) draw(c draw.Canvas, t theme, middles []vg.Length) {
	const pad = 7
	var values []float64
	var captionWidth vg.Length
	for _, cell := range col.Cells {
		for _, m := range cell.Marks {
			values = append(values, m.Value, m.Low, m.High)
			captionWidth = max(captionWidth, t.style(smallSize, Ink).Width(cell.Caption))
		}
	}
	a := t.axes(draw.Crop(c, 0, -min(captionWidth+pad, (c.Max.X-c.Min.X)/2), 0, 0), col.Axis.holding(values), nil)
	if a.x.Min < 0 {
		a.StrokeLine2(stroke(Muted, 0.8), a.atX(0), a.Min.Y, a.atX(0), a.Max.Y)
	}
	for i, cell := range col.Cells {
		y, end, style := c.Max.Y-middles[i], a.Min.X-pad/2, t.style(smallSize, Muted)
		for _, m := range cell.Marks {
			m.draw(a, y)
			end, style = max(end, a.atX(max(m.Value, m.High))), t.style(smallSize, Ink)
			if m.Shape == Bar {
				end = max(end, a.atX(0))
			}
		}
		a.FillText(style, vg.Point{X: end + pad, Y: y}, fit(style, cell.Caption, c.Max.X+margin/2-end-pad))
	}
}

func (m Mark) draw(a area, y vg.Length) {
	if m.Shape == Bar {
		a.StrokeLine2(stroke(m.Color, rowHeight-5), a.atX(0), y, a.atX(m.Value), y)
	}
	if m.Low < m.High {
		whisker(a.Canvas, Ink, vg.Point{X: a.atX(m.Low), Y: y}, vg.Point{X: a.atX(m.High), Y: y}, vg.Point{Y: 2.5})
	}
	if m.Shape != Bar {
		m.Shape.draw(a.Canvas, vg.Point{X: a.atX(m.Value), Y: y}, 4, m.Color)
	}
}

// whisker draws an interval, with caps that reach out by across.
func whisker(c draw.Canvas, color Color, from, to, across vg.Point) {
	c.StrokeLines(stroke(color, 0.8), []vg.Point{from, to},
		[]vg.Point{from.Sub(across), from.Add(across)}, []vg.Point{to.Sub(across), to.Add(across)})
}
