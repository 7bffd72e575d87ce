package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (f figures) rooflineSection() Section {
	section := Section{
		ID: "roofline", Heading: "Roofline",
		Reading: "Find your code's operations per byte on the horizontal axis. It can run no faster than the slope of the level that " +
			"feeds it, nor than the flat roof; a ring marks each ridge, where the two meet, and bands are 95% intervals. " +
			"Dashed lines are ceilings: what is left without SIMD, without FMA, or with another order of reads from RAM. " +
			"The gap from one to the next is what that optimization is worth.",
	}
	// float32 leads, as the dtype that most readers look for.
	for _, dtype := range []roofline.DType{
		roofline.Float32, roofline.Float64, roofline.BFloat16, roofline.Float16, roofline.Int8, roofline.Int32, roofline.Int64,
	} {
		if !slices.ContainsFunc(f.policies(), func(policy roofline.Policy) bool { return f.peak(dtype, policy) != nil }) {
			continue
		}
		for _, policy := range f.policies() {
			section.Views = append(section.Views, f.rooflineView(dtype, policy))
		}
	}
	if len(f.Workloads) > 0 {
		section.Reading += " Dots are workloads, numbered as in the table and sized by their time; each has the colour and the intensity of its tightest link."
		// The page opens on the first view, so that should be the top workload's.
		top := []string{string(f.Workloads[0].DType), string(f.Workloads[0].Policy)}
		if i := slices.IndexFunc(section.Views, func(v View) bool { return slices.Equal(v.Choices, top) }); i > 0 {
			section.Views = slices.Concat(section.Views[i:i+1], section.Views[:i], section.Views[i+1:])
		}
	}
	if section.Views == nil {
		section.Views = []View{f.rooflineView(roofline.Float32, roofline.Single)}
	}
	return section
}

// peak is the flat roof. int64 has no multiply-add, so vector logic is its highest.
func (f figures) peak(dtype roofline.DType, policy roofline.Policy) *report.Measurement {
	if dtype == roofline.Int64 {
		return f.byName[record.Name{Family: record.Ceiling, DType: dtype, Policy: policy, Kind: record.Logic}]
	}
	return f.Compute[dtype][policy]
}

// roofChart collects the lines of one roofline, and the range that they need.
type roofChart struct {
	chart.XY
	fastest float64 // the highest bandwidth, where flat lines start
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
	for axis, v := range map[*chart.Axis]float64{&c.X: x, &c.Y: y} {
		if axis.Min == 0 {
			axis.Min = v
		}
		axis.Min, axis.Max = min(axis.Min, v), max(axis.Max, v)
	}
}

// beyond is far outside any chart, which clips its lines.
const beyond = 1e6

// slope adds a bandwidth's line up to peak.
func (c *roofChart) slope(bandwidth *report.Summary, peak float64, style chart.Line) {
	low, high := bounds(bandwidth)
	ridge := peak / bandwidth.Median
	for _, x := range []float64{ridge / beyond, ridge} {
		style.Vertices = append(style.Vertices, chart.Vertex{X: x, Y: x * bandwidth.Median, Low: x * low, High: x * high})
	}
	c.Lines, c.fastest = append(c.Lines, style), max(c.fastest, bandwidth.Median)
	c.include(ridge/20, peak/60)
	c.include(ridge*3, peak*1.5)
}

// flat adds a compute limit, from the fastest slope on. Add the slopes first.
func (c *roofChart) flat(rate *report.Summary, style chart.Line) {
	low, high := bounds(rate)
	if style.Dashed {
		low = high
	}
	start := rate.Median / c.fastest
	for _, x := range []float64{start, start * beyond * beyond} {
		style.Vertices = append(style.Vertices, chart.Vertex{X: x, Y: rate.Median, Low: low, High: high})
	}
	style.Label += "  " + Short(rate.Median)
	c.Lines = append(c.Lines, style)
	c.include(c.X.Min, rate.Median/1.6)
	c.include(max(c.X.Min, start*2), rate.Median*1.3)
}

func (f figures) rooflineView(dtype roofline.DType, policy roofline.Policy) View {
	figure := &chart.Figure{Title: fmt.Sprintf("Roofline: %s, %s", dtype, f.policyTitle(policy))}
	view := View{Choices: []string{string(dtype), string(policy)}, Figure: figure, Finding: "This roofline needs a peak and a read bandwidth."}
	peak := f.peak(dtype, policy)
	if peak == nil {
		reason := f.whyMissing(record.Name{Family: record.Compute, DType: dtype, Policy: policy})
		figure.Notes = []string{fmt.Sprintf("The %s peak is missing: %s.", dtype, reason)}
		return view
	}
	c := newRoofChart()
	for _, level := range record.Levels() {
		read := f.byName[readAt(level, policy)]
		if read == nil {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%s is missing: %s.", level, f.whyMissing(readAt(level, policy))))
			continue
		}
		ridge := peak.Median / read.Median
		c.slope(&read.Summary, peak.Median, chart.Line{
			Color: levelColor(level), Width: 2, Placement: chart.Above, Label: fmt.Sprintf("%s  %s GB/s", level, Short(read.Median)),
		})
		c.Points = append(c.Points, chart.Point{X: ridge, Y: peak.Median, Radius: 3.5, Color: levelColor(level), Shape: chart.Ring, Label: significant(ridge, 2)})
		view.Finding = fmt.Sprintf("%s, %s code that reads from %s needs %s operations per byte to reach the peak of %s GOP/s.",
			onCores(policy), dtype, level, Short(ridge), Short(peak.Median))
	}
	if len(c.Lines) == 0 {
		return view
	}
	f.addAccessCeilings(c, policy, peak.Median)
	c.flat(&peak.Summary, chart.Line{Color: chart.Ink, Width: 2, Label: record.Describe(nameOf(peak))})
	f.addComputeCeilings(c, figure, dtype, policy, peak)
	f.addWorkloads(c, figure, dtype, policy)
	if peak.Setup != nil && peak.Setup.PlainGo {
		figure.Notes = append(figure.Notes, "Measured with plain Go kernels: this is not a roof.")
	}
	figure.Panels = []chart.Panel{&c.XY}
	return view
}

// addAccessCeilings keys its lines from left to right: they lie too close together to label in place.
func (f figures) addAccessCeilings(c *roofChart, policy roofline.Policy, peak float64) {
	patterns := slices.DeleteFunc(f.family(record.Access), func(m *report.Measurement) bool {
		return nameOf(m).Level != roofline.RAM || nameOf(m).Policy != policy
	})
	slices.SortFunc(patterns, func(a, b *report.Measurement) int { return cmp.Compare(b.Median, a.Median) })
	c.KeyTitle = "RAM by access, GB/s"
	for _, m := range patterns {
		c.slope(&report.Summary{Median: m.Median}, peak, chart.Line{
			Color: levelColor(roofline.RAM), Width: 0.8, Dashed: true, Placement: chart.Keyed, Label: record.Describe(nameOf(m)) + "  " + Short(m.Median),
		})
	}
}

func (f figures) addComputeCeilings(c *roofChart, figure *chart.Figure, dtype roofline.DType, policy roofline.Policy, peak *report.Measurement) {
	dashed := func(label string) chart.Line {
		return chart.Line{Color: chart.Muted, Width: 0.8, Dashed: true, Label: label}
	}
	for _, m := range f.family(record.Ceiling) {
		name := nameOf(m)
		if name.Policy == policy && m != peak && (name.DType == dtype || dtype == roofline.Int64 && name.Kind == record.Shuffle) {
			c.flat(&m.Summary, dashed(record.Describe(name)))
		}
	}
	if matrix := f.Matrix[dtype][policy]; matrix != nil {
		c.flat(&matrix.Summary, chart.Line{Color: chart.Purple, Width: 1.6, Label: record.Describe(nameOf(matrix))})
	}
	if all := f.peak(dtype, roofline.Physical); all != nil && policy == roofline.Single && (all.Setup == nil || all.Setup.Workers > 1) {
		// Far above the roof, the line would squash the rest of the chart.
		if all.Median > 20*peak.Median {
			figure.Notes = append(figure.Notes, fmt.Sprintf("All cores reach %s GOP/s, above this chart.", Short(all.Median)))
		} else {
			c.flat(&all.Summary, dashed("all cores"))
		}
	}
}
