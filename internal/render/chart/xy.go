package chart

import (
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// XY is a panel of lines and points, labelled in place.
type XY struct {
	X, Y   Axis
	Height float64 // in points
	// LabelRoom is the least width of the right margin, which lines up stacked panels.
	LabelRoom float64
	Lines     []Line
	Points    []Point
	// KeyTitle heads the key of the lines that are Keyed.
	KeyTitle string
}

// Vertex is a corner of a line, with its interval in y unless Low and High are equal.
type Vertex struct{ X, Y, Low, High float64 }

// Placement says where a line's label goes.
type Placement int

// The placements.
const (
	Margin Placement = iota // at its right end
	Above                   // along it
	Keyed                   // in a key in a corner, by its own pattern of dashes
)

// Line joins vertices. With Dots, each is a measurement and gets a mark and a
// whisker; without, the intervals form a band.
type Line struct {
	Vertices  []Vertex
	Color     Color
	Width     float64
	Dashed    bool
	Dots      bool
	Label     string
	Placement Placement
	// Value follows the label. In a narrow figure's margin it stands alone, and a note gives the label.
	Value string

	pattern int
}

// Point is a lone mark.
type Point struct {
	X, Y   float64
	Radius float64
	Color  Color
	Shape  Shape
	Label  string
	// Cap, unless 0, is the height of a short bar that a stem joins to the mark.
	Cap float64
	// Link, unless "", is the ID that it leads to, and Name is shown when it is pointed at.
	Link, Name string
}

func (p *XY) height(theme, vg.Length) vg.Length { return vg.Length(p.Height) }

func (p *XY) draw(c draw.Canvas, t theme) {
	widestLabel := min(190, 0.36*(c.Max.X-c.Min.X))
	var xs, ys []float64
	labelWidth := vg.Length(p.LabelRoom)
	small := t.style(smallSize, Ink)
	for _, line := range p.Lines {
		for _, v := range line.Vertices {
			xs, ys = append(xs, v.X), append(ys, v.Y, v.Low, v.High)
		}
		if line.Placement == Margin && line.text() != "" {
			labelWidth = max(labelWidth, leaderWidth+min(widestLabel, small.Width(line.text())))
		}
	}
	for _, point := range p.Points {
		xs, ys = append(xs, point.X), append(ys, point.Y)
	}
	l := &labeller{area: t.axes(draw.Crop(c, 0, -labelWidth, 4, -4), p.X.holding(xs), new(p.Y.holding(ys))), theme: t}
	var keyed []Line
	paths := make([][]vg.Point, len(p.Lines))
	for i, line := range p.Lines {
		if line.Placement == Keyed {
			line.pattern = len(keyed)
			keyed = append(keyed, line)
		}
		paths[i] = line.draw(l)
	}
	for _, point := range p.Points {
		at, radius := l.at(point.X, point.Y), vg.Length(point.Radius)
		l.taken = append(l.taken, boxAround(at.Sub(vg.Point{X: radius}), vg.Point{X: 1}, 2*radius, 2*radius))
	}
	l.key(p.KeyTitle, keyed)
	for _, point := range p.Points {
		if point.Cap > 0 {
			point.drawCap(l)
		}
	}
	for _, point := range p.Points {
		at, radius := l.at(point.X, point.Y), vg.Length(point.Radius)
		point.Shape.draw(l.Canvas, at, radius, point.Color)
	}

	var inMargin []marginLabel
	for i, line := range p.Lines {
		switch path := paths[i]; {
		case line.text() == "" || len(path) == 0 || line.Placement == Keyed:
		case line.Placement == Margin:
			inMargin = append(inMargin, marginLabel{fit(small, line.text(), widestLabel), line.Color, path[len(path)-1]})
		default:
			l.along(path[0], path[len(path)-1], fit(small, line.text(), widestLabel), line.Color)
		}
	}
	l.inMargin(inMargin)
	for _, point := range p.Points {
		mark := link{at: l.at(point.X, point.Y), radius: vg.Length(point.Radius), to: point.Link, name: point.Name}
		if point.Label != "" {
			mark.label = l.beside(mark.at, mark.radius, fit(small, point.Label, widestLabel), point.Color)
		}
		if point.Link != "" {
			*t.links = append(*t.links, mark)
		}
	}
}

func (point Point) drawCap(l *labeller) {
	const halfWidth = 5
	at, top := l.at(point.X, point.Y), l.at(point.X, point.Cap)
	stem := stroke(point.Color, 0.7)
	stem.Dashes = []vg.Length{1, 2}
	l.StrokeLine2(stem, at.X, at.Y, top.X, top.Y)
	l.StrokeLine2(stroke(point.Color, 1.6), top.X-halfWidth, top.Y, top.X+halfWidth, top.Y)
	l.taken = append(l.taken, boxAround(top.Sub(vg.Point{X: halfWidth}), vg.Point{X: 1}, 2*halfWidth, 3))
}

func (line Line) text() string { return strings.TrimSpace(line.Label + "  " + line.Value) }

// draw returns the part of the line that is in view.
func (line Line) draw(l *labeller) []vg.Point {
	var path, lows, highs []vg.Point
	for _, v := range line.Vertices {
		path = append(path, l.at(v.X, v.Y))
		if v.Low < v.High {
			lows, highs = append(lows, l.at(v.X, v.Low)), append(highs, l.at(v.X, v.High))
		}
	}
	if line.Dots {
		for i := range lows {
			whisker(l.Canvas, line.Color, lows[i], highs[i], vg.Point{X: 2.5})
		}
	} else if len(lows) > 1 {
		slices.Reverse(highs)
		l.FillPolygon(line.Color.faded(0.16), l.ClipPolygonXY(append(lows, highs...)))
	}
	style := line.style()
	visible := slices.Concat(l.ClipLinesXY(path)...)
	if len(path) == 1 {
		visible = path
	}
	l.StrokeLines(style, l.ClipLinesXY(path)...)
	for i := 1; i < len(visible); i++ {
		direction, length := heading(visible[i-1], visible[i])
		l.lines = append(l.lines, boxAround(visible[i-1], direction, length, style.Width))
	}
	for i := 0; line.Dots && i < len(path); i++ {
		Dot.draw(l.Canvas, path[i], 2.6, line.Color)
	}
	return visible
}

func (line Line) style() draw.LineStyle {
	style := stroke(line.Color, vg.Length(line.Width))
	if patterns := [][]vg.Length{{4, 3}, {1, 2}, {10, 3}, {7, 2, 1, 2}, {1, 5}, {12, 2, 1, 2, 1, 2}}; line.Dashed {
		style.Dashes = patterns[line.pattern%len(patterns)]
	}
	return style
}
