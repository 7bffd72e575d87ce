package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// labeller puts each label in the best of its possible places. A label never
// covers another label or a point, and avoids lines where it can.
type labeller struct {
	area
	theme
	taken []box
	lines []box
}

// spot is where a label would start, and which way it would run.
type spot struct{ start, direction vg.Point }

const labelThickness = smallSize + 1

// place returns the spot used, or false if the label had to be left out.
func (l *labeller) place(label string, color Color, spots func(width vg.Length) []spot) (box, bool) {
	style := l.style(smallSize, color)
	width, fewest := style.Width(label), math.MaxInt
	var best spot
	for _, s := range spots(width) {
		b := boxAround(s.start, s.direction, width, labelThickness)
		if !b.inside(l.Rectangle) || slices.ContainsFunc(l.taken, b.overlaps) {
			continue
		}
		crossed := 0
		for _, line := range l.lines {
			if line.overlaps(b) {
				crossed++
			}
		}
		if crossed < fewest {
			best, fewest = s, crossed
		}
	}
	if fewest == math.MaxInt {
		return box{}, false
	}
	b := boxAround(best.start, best.direction, width, labelThickness)
	l.taken = append(l.taken,
		boxAround(best.start.Sub(best.direction.Scale(3)), best.direction, width+6, labelThickness+1))
	l.FillPolygon(paper, b[:])
	style.Rotation = math.Atan2(float64(best.direction.Y), float64(best.direction.X))
	l.FillText(style, best.start, label)
	return b, true
}

// along labels a straight line from above, or from below if that crosses fewer lines.
func (l *labeller) along(from, to vg.Point, label string, color Color) {
	direction, length := heading(from, to)
	l.place(label, color, func(width vg.Length) (spots []spot) {
		for _, side := range []vg.Length{1, -1} {
			offset := normal(direction).Scale(side * (labelThickness/2 + 2))
			for at := vg.Length(12); at+width < length+12; at += 6 {
				spots = append(spots, spot{from.Add(direction.Scale(at)).Add(offset), direction})
			}
		}
		return spots
	})
}

// key lists lines in the bottom right corner, or in the top left if points are in the way.
func (l *labeller) key(title string, lines []Line) {
	if len(lines) == 0 {
		return
	}
	const sample, pitch, pad = 26, smallSize + 2.5, 4
	style := l.style(smallSize, lines[0].Color)
	width, height := style.Width(title), pitch*vg.Length(len(lines)+1)+pad
	for _, line := range lines {
		width = max(width, sample+pad+style.Width(line.Label))
	}
	middleLeft := vg.Point{X: l.Max.X - width - 2*pad, Y: l.Min.Y + pad + height/2}
	frame := boxAround(middleLeft, vg.Point{X: 1}, width+2*pad, height)
	if slices.ContainsFunc(l.taken, frame.overlaps) {
		middleLeft = vg.Point{X: l.Min.X + pad, Y: l.Max.Y - height/2}
		frame = boxAround(middleLeft, vg.Point{X: 1}, width+2*pad, height)
	}
	at := middleLeft.Add(vg.Point{X: pad, Y: (height - pitch - pad) / 2})
	l.taken = append(l.taken, frame)
	l.FillPolygon(paper, frame[:])
	l.FillText(style, at, title)
	for _, line := range lines {
		at.Y -= pitch
		l.StrokeLine2(line.style(), at.X, at.Y, at.X+sample, at.Y)
		l.FillText(style, at.Add(vg.Point{X: sample + pad}), line.Label)
	}
}

// beside labels a point, with a leader line if the label had to move away. It returns where the label is.
func (l *labeller) beside(centre vg.Point, radius vg.Length, label string, color Color) box {
	b, placed := l.place(label, color, func(width vg.Length) (spots []spot) {
		for _, gap := range []vg.Length{3, 12, 24, 40} {
			for _, d := range []vg.Point{
				{X: 1}, {X: -1}, {Y: -1}, {Y: 1}, {X: 0.7, Y: -0.7},
				{X: 0.7, Y: 0.7}, {X: -0.7, Y: 0.7}, {X: -0.7, Y: -0.7},
			} {
				start := centre.Add(d.Scale(radius + gap + 1))
				start.Y += d.Y * labelThickness / 2
				if d.X < 0 {
					start.X -= width
				} else if d.X == 0 {
					start.X -= width / 2
				}
				spots = append(spots, spot{start, vg.Point{X: 1}})
			}
		}
		return spots
	})
	nearest := vg.Point{X: min(max(centre.X, b[0].X), b[2].X), Y: min(max(centre.Y, b[0].Y), b[2].Y)}
	if direction, distance := heading(centre, nearest); placed && distance > radius+8 {
		l.StrokeLines(stroke(color, 0.5), []vg.Point{centre.Add(direction.Scale(radius)), nearest})
	}
	return b
}

// marginLabel names a line in the right margin.
type marginLabel struct {
	text  string
	color Color
	end   vg.Point
}

// inMargin stacks labels as near to their lines' ends as they fit.
func (l *labeller) inMargin(labels []marginLabel) {
	const pitch = smallSize + 2.5
	slices.SortStableFunc(labels, func(a, b marginLabel) int { return cmp.Compare(b.end.Y, a.end.Y) })
	heights := make([]vg.Length, len(labels))
	for i, ceiling := 0, l.Max.Y; i < len(labels); i++ {
		heights[i] = min(labels[i].end.Y, ceiling)
		ceiling = heights[i] - pitch
	}
	for i, floor := len(labels)-1, l.Min.Y+pitch/2; i >= 0; i-- {
		heights[i] = max(heights[i], floor)
		floor = heights[i] + pitch
	}
	for i, label := range labels {
		l.StrokeLine2(stroke(label.color, 0.5), l.Max.X+1, label.end.Y, l.Max.X+leaderWidth-2, heights[i])
		l.FillText(l.style(smallSize, label.color), vg.Point{X: l.Max.X + leaderWidth, Y: heights[i]}, label.text)
	}
}

const leaderWidth = 12
