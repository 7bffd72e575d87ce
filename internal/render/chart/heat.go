package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a panel of shaded squares, each with its value, so it needs no colour scale.
type Heat struct {
	Title         string
	Rows, Columns []string
	Values        [][]float64 // NaN leaves a square empty
	Format        func(float64) string
}

func (h *Heat) cell() vg.Point {
	width := min(60, (figureWidth-2*margin-heatLabels)/vg.Length(len(h.Columns)))
	return vg.Point{X: width, Y: min(width, 30) * 0.8}
}

const heatLabels vg.Length = 62

func (h *Heat) height(theme, vg.Length) vg.Length {
	return 2*headerHeight + h.cell().Y*vg.Length(len(h.Rows)) + 8
}

func (h *Heat) draw(c draw.Canvas, t theme) {
	highest, cell := 0.0, h.cell()
	for _, row := range h.Values {
		for _, v := range row {
			if v > highest {
				highest = v
			}
		}
	}
	centred := func(at vg.Point, color Color, label string) {
		style := t.style(smallSize, color)
		style.XAlign = draw.XCenter
		c.FillText(style, at, fit(style, label, cell.X-2))
	}
	c.FillText(t.style(bodySize, Muted), vg.Point{X: c.Min.X, Y: c.Max.Y - bodySize/2}, h.Title)
	middle := func(row, column int) vg.Point {
		return vg.Point{
			X: c.Min.X + heatLabels + cell.X*(vg.Length(column)+0.5),
			Y: c.Max.Y - 2*headerHeight - cell.Y*(vg.Length(row)+0.5),
		}
	}
	for j, label := range h.Columns {
		centred(vg.Point{X: middle(0, j).X, Y: c.Max.Y - 1.5*headerHeight}, Muted, label)
	}
	for i, row := range h.Values {
		style := t.style(smallSize, Muted)
		c.FillText(style, vg.Point{X: c.Min.X, Y: middle(i, 0).Y}, fit(style, h.Rows[i], heatLabels-4))
		for j, v := range row {
			if math.IsNaN(v) {
				centred(middle(i, j), Muted, "–")
				continue
			}
			// Shade is in proportion to the value, so that equal values never look different.
			square, ink := boxAround(middle(i, j).Sub(vg.Point{X: cell.X/2 - 0.5}),
				vg.Point{X: 1}, cell.X-1, cell.Y-1), Ink
			if c.FillPolygon(Blue.faded(v/highest), square[:]); v > 0.7*highest {
				ink = paper
			}
			centred(middle(i, j), ink, h.Format(v))
		}
	}
}
