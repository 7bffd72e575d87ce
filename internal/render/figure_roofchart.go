package render

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// roofChart collects the lines of one roofline, and the range that they need.
type roofChart struct {
	chart.XY
	fastest float64 // the highest bandwidth, where flat lines start
	// isQuiet is the kind of figure that its title names.
	isQuiet bool
}

func newRoofChart() *roofChart {
	return &roofChart{XY: chart.XY{
		Height: 430,
		X:      chart.Axis{Label: "arithmetic intensity (operations per byte)", Log: true, Fixed: true},
		Y:      chart.Axis{Label: "GOP/s", Log: true, Fixed: true},
	}}
}

// include widens the range to hold a point.
func (c *roofChart) include(x, y float64) {
	widen := func(axis *chart.Axis, v float64) {
		if axis.Min == 0 {
			axis.Min = v
		}
		axis.Min, axis.Max = min(axis.Min, v), max(axis.Max, v)
	}
	widen(&c.X, x)
	widen(&c.Y, y)
}

// beyond is far outside any chart, which clips its lines.
const beyond = 1e6

// slope adds a bandwidth's line up to peak.
func (c *roofChart) slope(bandwidth *stats.Summary, peak float64, style chart.Line) {
	low, high := bandwidth.Bounds()
	ridge := peak / bandwidth.Median
	for _, x := range []float64{ridge / beyond, ridge} {
		style.Vertices = append(style.Vertices,
			chart.Vertex{X: x, Y: x * bandwidth.Median, Low: x * low, High: x * high})
	}
	c.Lines, c.fastest = append(c.Lines, style), max(c.fastest, bandwidth.Median)
	c.include(ridge/20, peak/60)
	c.include(ridge*3, peak*1.5)
}

// labelled says after some text which kind of figure a case is, if that is not the chart's.
func (c *roofChart) labelled(text string, figure *profile.Case) string {
	switch {
	case figure.IsQuiet == c.isQuiet:
		return text
	case figure.IsQuiet:
		return text + ", quiet"
	}
	return text + ", delivered"
}

// limit draws a case as a compute limit.
func (c *roofChart) limit(figure *profile.Case, style chart.Line) {
	style.Label, style.Value = c.labelled(style.Label, figure), marked(figure)
	c.flat(&figure.Summary, style)
}

// flat adds a compute limit, from the fastest slope on. Add the slopes first.
func (c *roofChart) flat(rate *stats.Summary, style chart.Line) {
	low, high := rate.Bounds()
	if style.Dashed || style.Width == deliveredWidth { // a band would hide the lines beside it
		low = high
	}
	start := rate.Median / c.fastest
	for _, x := range []float64{start, start * beyond * beyond} {
		style.Vertices = append(style.Vertices, chart.Vertex{X: x, Y: rate.Median, Low: low, High: high})
	}
	style.Value = cmp.Or(style.Value, phrase.Measured(rate))
	c.Lines = append(c.Lines, style)
	c.include(c.X.Min, rate.Median/1.6)
	c.include(max(c.X.Min, start*2), rate.Median*1.3)
}
