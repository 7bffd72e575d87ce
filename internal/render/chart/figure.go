package chart

import (
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// Figure is a title over a panel, with notes below. Its text must be printable and on one line.
type Figure struct {
	Title  string
	Legend []Key
	Panels []Panel // one above the other
	Notes  []string

	narrow bool
}

// Key explains a mark.
type Key struct {
	Label string
	Color Color
	Shape Shape
}

// Panel is the body of a figure.
type Panel interface {
	height(t theme, width vg.Length) vg.Length
	draw(c draw.Canvas, t theme)
}

// Shape is the form of a mark.
type Shape int

// The shapes.
const (
	Dot Shape = iota
	Ring
	Tick
	Bar
)

func (s Shape) draw(c draw.Canvas, at vg.Point, radius vg.Length, color Color) {
	disc := func(radius vg.Length, color Color) {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: color, Radius: radius, Shape: draw.CircleGlyph{}}, at)
	}
	switch s {
	case Dot:
		disc(radius+0.8, paper)
		disc(radius, color)
	case Ring:
		disc(radius+0.5, color)
		disc(radius-1, paper)
	case Tick:
		c.StrokeLine2(stroke(color, 2.5), at.X, at.Y-1.7*radius, at.X, at.Y+1.7*radius)
	case Bar:
		c.StrokeLine2(stroke(color, 2*radius), at.X-radius, at.Y, at.X+radius, at.Y)
	}
}

func (f *Figure) noteLines(t theme) (lines []string) {
	for _, note := range f.Notes {
		lines = append(lines, fold(t.style(smallSize, Muted), note, f.width()-2*margin)...)
	}
	return lines
}

const titleHeight, legendHeight, panelGap vg.Length = 26, 18, 10

// keyPlaces returns each key's offset from the top left corner of the legend.
func (f *Figure) keyPlaces(t theme) (places []vg.Point, height vg.Length) {
	var at vg.Point
	for _, key := range f.Legend {
		width := 30 + t.style(bodySize, Ink).Width(keyLabel(t, key))
		if at.X+width > f.width()-margin {
			at = vg.Point{Y: at.Y - legendHeight}
		}
		places, height = append(places, at), legendHeight-at.Y
		at.X += width
	}
	return places, height
}

func keyLabel(t theme, key Key) string { return fit(t.style(bodySize, Ink), key.Label, figureWidth/2) }

// Size returns the figure's width and height.
func (f *Figure) Size() (width, height vg.Length) { return f.size(newTheme()) }

func (f *Figure) size(t theme) (width, height vg.Length) {
	_, legend := f.keyPlaces(t)
	height = 2*margin + titleHeight + legend + lineHeight*vg.Length(len(f.noteLines(t)))
	for _, p := range f.Panels {
		height += p.height(t, f.width()-2*margin)
	}
	height += panelGap * vg.Length(max(0, len(f.Panels)-1))
	return f.width(), height
}

// Draw draws the figure on a canvas of its size.
func (f *Figure) Draw(canvas vg.Canvas) { f.draw(canvas, newTheme()) }

func (f *Figure) draw(canvas vg.Canvas, t theme) {
	width, height := f.size(t)
	c := draw.NewCanvas(canvas, width, height)
	c.SetColor(paper)
	c.Fill(c.Path())
	y := height - margin
	title := t.style(titleSize, Ink)
	c.FillText(title, vg.Point{X: margin, Y: y - titleSize/2}, fit(title, f.Title, width-2*margin))
	y -= titleHeight
	places, legend := f.keyPlaces(t)
	for i, key := range f.Legend {
		at := places[i].Add(vg.Point{X: margin + 5, Y: y - 6})
		key.Shape.draw(c, at, 4, key.Color)
		c.FillText(t.style(bodySize, Ink), at.Add(vg.Point{X: 10}), keyLabel(t, key))
	}
	y -= legend
	for i, p := range f.Panels {
		if i > 0 {
			y -= panelGap
		}
		bottom := y - p.height(t, width-2*margin)
		p.draw(within(c, margin, bottom, width-margin, y), t)
		y = bottom
	}
	for _, line := range f.noteLines(t) {
		y -= lineHeight
		c.FillText(t.style(smallSize, Muted), vg.Point{X: margin, Y: y + 3}, line)
	}
}

func within(c draw.Canvas, left, bottom, right, top vg.Length) draw.Canvas {
	c.Rectangle = vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}
	return c
}

// PNG writes the figure at two pixels per point.
func (f *Figure) PNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(f.Size()), vgimg.UseDPI(144))
	f.Draw(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
