package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axis is a scale. Its range grows to hold the data unless Fixed is set.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64
	Fixed    bool
	Ticks    []float64            // nil for round numbers
	Format   func(float64) string // nil for plain numbers
}

// holding returns the axis with a range that holds values, and on a linear scale zero.
func (a Axis) holding(values []float64) Axis {
	if a.Fixed {
		return a
	}
	if a.Log {
		values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 })
		if len(values) == 0 {
			values = []float64{1}
		}
		const room = 1.25
		a.Min, a.Max = slices.Min(values)/room, slices.Max(values)*room
		return a
	}
	values = append(slices.Clone(values), 0)
	if a.Min, a.Max = slices.Min(values)*1.05, slices.Max(values)*1.05; a.Min == a.Max {
		a.Max = 1
	}
	return a
}

// fraction returns how far along the axis v lies.
func (a Axis) fraction(v float64) float64 {
	if a.Log {
		return math.Log(max(v, a.Min/1e9)/a.Min) / math.Log(a.Max/a.Min)
	}
	return (v - a.Min) / (a.Max - a.Min)
}

func (a Axis) candidates() (values []float64) {
	if a.Ticks != nil {
		return a.Ticks
	}
	if !a.Log {
		step := math.Pow(10, math.Floor(math.Log10((a.Max-a.Min)/2)))
		if (a.Max-a.Min)/step > 10 {
			step *= 5
		} else if (a.Max-a.Min)/step > 5 {
			step *= 2
		}
		for i := math.Ceil(a.Min / step); i*step <= a.Max; i++ {
			values = append(values, i*step+0) // adding zero turns -0 into 0
		}
		return values
	}
	multiples := []float64{1}
	if a.Max/a.Min < 500 {
		multiples = []float64{1, 2, 5}
	}
	for exponent := math.Floor(math.Log10(a.Min)); exponent <= math.Log10(a.Max); exponent++ {
		for _, m := range multiples {
			values = append(values, m*math.Pow(10, exponent))
		}
	}
	return values
}

// ticks leaves out those whose labels would crowd a higher one's.
func (a Axis) ticks(length vg.Length, extent func(label string) vg.Length) (ticks []plot.Tick) {
	free := vg.Length(math.Inf(1))
	for _, v := range slices.Backward(a.candidates()) {
		label := strconv.FormatFloat(v, 'g', 7, 64)
		if a.Format != nil {
			label = a.Format(v)
		}
		at, half := length*vg.Length(a.fraction(v)), extent(label)/2+3
		if v >= a.Min && v <= a.Max && at+half <= free {
			ticks, free = append(ticks, plot.Tick{Value: v, Label: label}), at-half
		}
	}
	return ticks
}

func (t theme) setAxis(target *plot.Axis, a Axis, ticks []plot.Tick) {
	target.Min, target.Max, target.Padding = a.Min, a.Max, 0
	if a.Log {
		target.Scale = plot.LogScale{}
	}
	target.Label.Text, target.Label.Padding = a.Label, 5
	target.LineStyle, target.Tick.LineStyle = stroke(Muted, 0.6), stroke(Muted, 0.6)
	target.Tick.Length, target.Tick.Marker = 3, plot.ConstantTicks(ticks)
	for style, size := range map[*draw.TextStyle]vg.Length{
		&target.Label.TextStyle: bodySize,
		&target.Tick.Label:      smallSize,
	} {
		own := t.style(size, Muted)
		style.Color, style.Font, style.Handler = own.Color, own.Font, own.Handler
	}
}

// area is where data goes, and its scales.
type area struct {
	draw.Canvas
	x, y Axis
}

func (a area) atX(x float64) vg.Length { return a.X(a.x.fraction(x)) }

func (a area) at(x, y float64) vg.Point { return vg.Point{X: a.atX(x), Y: a.Y(a.y.fraction(y))} }

// axes draws the axes and the grid. With y nil there is only an x axis.
func (t theme) axes(c draw.Canvas, x Axis, y *Axis) area {
	p := plot.New()
	p.BackgroundColor = nil
	xTicks := x.ticks((c.Max.X-c.Min.X)*0.85, t.style(smallSize, Muted).Width)
	t.setAxis(&p.X, x, xTicks)
	var yTicks []plot.Tick
	if y == nil {
		y = &Axis{Max: 1}
		t.setAxis(&p.Y, *y, nil)
		p.HideY()
	} else {
		yTicks = y.ticks((c.Max.Y-c.Min.Y)*0.8, func(string) vg.Length { return smallSize })
		t.setAxis(&p.Y, *y, yTicks)
	}
	a := area{p.DataCanvas(c), x, *y}
	for _, tick := range xTicks {
		a.StrokeLine2(stroke(grid, 0.6), a.atX(tick.Value), a.Min.Y, a.atX(tick.Value), a.Max.Y)
	}
	for _, tick := range yTicks {
		height := a.at(x.Min, tick.Value).Y
		a.StrokeLine2(stroke(grid, 0.6), a.Min.X, height, a.Max.X, height)
	}
	p.Draw(c)
	return a
}
