package render

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (f figures) scalingOf(level roofline.Level) []*report.Measurement {
	if m := f.Memory[level][roofline.Physical]; m != nil {
		return m.ReadScaling
	}
	return nil
}

func (f figures) scalingSection() Section {
	panel := &chart.XY{Height: 280, X: chart.Axis{Label: "cores", Log: true}, Y: chart.Axis{Label: "GB/s, all cores together", Log: true}}
	figure := &chart.Figure{Title: "Read bandwidth against core count"}
	for _, level := range record.Levels() {
		line := chart.Line{Color: levelColor(level), Width: 1.8, Dots: true}
		for _, m := range f.scalingOf(level) {
			low, high := bounds(&m.Summary)
			workers := float64(nameOf(m).Workers)
			line.Vertices, panel.X.Ticks = append(line.Vertices, chart.Vertex{X: workers, Y: m.Median, Low: low, High: high}), append(panel.X.Ticks, workers)
			line.Label = fmt.Sprintf("%s  %s GB/s", level, Short(m.Median))
		}
		if line.Vertices != nil {
			panel.Lines = append(panel.Lines, line)
		}
		name := record.Name{Family: record.Scaling, Level: level}
		if reason := f.whyMissing(name); line.Vertices == nil {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%s is missing: %s.", level, reason))
		} else if reason != notInInput {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%s is missing at some core counts: %s.", level, reason))
		}
	}
	if slices.Sort(panel.X.Ticks); len(panel.Lines) > 0 {
		figure.Panels = []chart.Panel{panel}
	}
	return Section{
		ID: "scaling", Heading: "Scaling",
		Reading: "Both axes are logarithmic, so a private cache rises in a straight line. A line that flattens is a shared link that is full: " +
			"past that point, more threads only split the same bandwidth.",
		Views: []View{{Finding: saturation(f.scalingOf(roofline.RAM)), Figure: figure}},
	}
}

// saturation names the fewest cores that reach nine tenths of the best bandwidth.
func saturation(ram []*report.Measurement) string {
	if len(ram) < 2 {
		return "RAM was read with fewer than two core counts, so the point at which it saturates is unknown."
	}
	best := 0.0
	for _, m := range ram {
		best = max(best, m.Median)
	}
	i := slices.IndexFunc(ram, func(m *report.Measurement) bool { return m.Median >= 0.9*best })
	cores := Count(nameOf(ram[i]).Workers, "core")
	if i == len(ram)-1 {
		return fmt.Sprintf("RAM bandwidth is still rising at %s, where it is %s GB/s: %.1f times that of %s.",
			cores, Short(best), best/ram[0].Median, Count(nameOf(ram[0]).Workers, "core"))
	}
	return fmt.Sprintf("RAM saturates at %s, which reach %.0f%% of the best bandwidth, %s GB/s.", cores, 100*ram[i].Median/best, Short(best))
}
