package chart

import (
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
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

// tick is a value on an axis.
type tick struct {
	value float64
	label string
}

// ticks keeps round numbers on a linear scale evenly spaced, even where there is no room for them all.
func (a Axis) ticks(length vg.Length, extent func(label string) vg.Length) []tick {
	values := a.candidates()
	ticks := a.uncrowded(values, length, extent)
	for !a.Log && a.Ticks == nil && len(ticks) < len(values) && len(values) > 2 {
		var everyOther []float64
		for i := max(0, slices.Index(values, 0)) % 2; i < len(values); i += 2 {
			everyOther = append(everyOther, values[i])
		}
		values, ticks = everyOther, a.uncrowded(everyOther, length, extent)
	}
	return ticks
}

// uncrowded leaves out the values whose labels would crowd a higher one's.
func (a Axis) uncrowded(values []float64, length vg.Length, extent func(label string) vg.Length) (ticks []tick) {
	free := vg.Length(math.Inf(1))
	for _, v := range slices.Backward(values) {
		label := strconv.FormatFloat(v, 'g', 7, 64)
		if size := math.Abs(v); size >= 1e4 && size < 1e15 {
			label = humanize.Comma(int64(math.Round(v)))
		}
		if a.Format != nil {
			label = a.Format(v)
		}
		at, half := length*vg.Length(a.fraction(v)), extent(label)/2+3
		if v >= a.Min && v <= a.Max && at+half <= free {
			ticks, free = append(ticks, tick{v, label}), at-half
		}
	}
	return ticks
}

// area is where data goes, and its scales.
type area struct {
	draw.Canvas
	x, y Axis
}

func (a area) atX(x float64) vg.Length { return a.X(a.x.fraction(x)) }

func (a area) at(x, y float64) vg.Point { return vg.Point{X: a.atX(x), Y: a.Y(a.y.fraction(y))} }

// axes draws the axes and the grid. With y nil there is only an x axis.
// gonum's own axes are in the package that links all twelve of its fonts.
func (t theme) axes(c draw.Canvas, x Axis, y *Axis) area {
	const tickLength, tickRoom, below = 3, 6, 34
	small, title, line := t.style(smallSize, Muted), t.style(bodySize, Muted), stroke(Muted, 0.6)
	title.XAlign = draw.XCenter
	a := area{draw.Crop(c, 0, 0, below, 0), x, Axis{Max: 1}}
	var yTicks []tick
	if y != nil {
		a.y, yTicks = *y, y.ticks(a.Size().Y*0.9, func(string) vg.Length { return smallSize })
		for _, k := range yTicks {
			a.Min.X = max(a.Min.X, c.Min.X+lineHeight+small.Width(k.label)+2*tickRoom)
		}
	}
	xTicks := x.ticks(a.Size().X*0.9, small.Width)
	for _, k := range xTicks { // a label at either end must have room
		half := small.Width(k.label) / 2
		a.Min.X += max(0, c.Min.X-(a.atX(k.value)-half))
		a.Max.X -= max(0, a.atX(k.value)+half-c.Max.X)
	}

	small.XAlign = draw.XCenter
	for _, k := range xTicks {
		at := a.atX(k.value)
		a.StrokeLine2(stroke(grid, 0.6), at, a.Min.Y, at, a.Max.Y)
		a.StrokeLine2(line, at, a.Min.Y, at, a.Min.Y-tickLength)
		a.FillText(small, vg.Point{X: at, Y: a.Min.Y - tickRoom - smallSize/2}, k.label)
	}
	small.XAlign = draw.XRight
	for _, k := range yTicks {
		height := a.at(x.Min, k.value).Y
		a.StrokeLine2(stroke(grid, 0.6), a.Min.X, height, a.Max.X, height)
		a.StrokeLine2(line, a.Min.X, height, a.Min.X-tickLength, height)
		a.FillText(small, vg.Point{X: a.Min.X - tickRoom, Y: height}, k.label)
	}
	a.StrokeLine2(line, a.Min.X, a.Min.Y, a.Max.X, a.Min.Y)
	a.FillText(title, vg.Point{X: a.Center().X, Y: c.Min.Y + bodySize/2}, fit(title, x.Label, c.Size().X))
	if y != nil {
		title.Rotation = math.Pi / 2
		a.StrokeLine2(line, a.Min.X, a.Min.Y, a.Min.X, a.Max.Y)
		a.FillText(title, vg.Point{X: c.Min.X + bodySize/2, Y: a.Center().Y}, fit(title, y.Label, c.Size().Y))
	}
	return a
}
