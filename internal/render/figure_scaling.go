package render

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (f figures) scalingSection() document.Section {
	panel := &chart.XY{
		Height: 280, X: chart.Axis{Label: "cores", Log: true},
		Y: chart.Axis{Label: "GB/s, all cores together", Log: true},
	}
	figure := &chart.Figure{Title: "Read bandwidth against core count"}
	for _, level := range record.Levels() {
		line := chart.Line{Color: levelColor(level), Width: 1.8, Dots: true}
		for _, m := range f.Scaling(level) {
			low, high := m.Bounds()
			workers := float64(m.Name.Workers)
			line.Vertices, panel.X.Ticks = append(line.Vertices,
				chart.Vertex{X: workers, Y: m.Median, Low: low, High: high}), append(panel.X.Ticks, workers)
			line.Label = fmt.Sprintf("%s  %s GB/s", level, phrase.Rounded(m.Median, 3))
		}
		if line.Vertices != nil {
			panel.Lines = append(panel.Lines, line)
		}
		reason := f.whySkipped(func(n record.Name) bool { return n.Family == record.Scaling && n.Level == level })
		if line.Vertices == nil {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%s is missing: %s.", level, reason))
		} else if reason != notInInput {
			figure.Notes = append(figure.Notes, fmt.Sprintf("%s is missing at some core counts: %s.", level, reason))
		}
	}
	slices.Sort(panel.X.Ticks)
	if len(panel.Lines) > 0 {
		figure.Panels = []chart.Panel{panel}
	}
	return document.Section{
		ID: "scaling", Heading: "Scaling",
		Reading: "Both axes are logarithmic, so a private cache rises in a straight line. " +
			"A line that flattens is a shared link that is full: " +
			"past that point, more threads only split the same bandwidth.",
		Views: []document.View{{Finding: saturation(f.Scaling(roofline.RAM)), Figure: figure}},
	}
}

func saturation(ram []*profile.Case) string {
	if len(ram) < 2 {
		return "RAM was read with fewer than two core counts, so the point at which it saturates is unknown."
	}
	enough, best := profile.Saturation(ram)
	cores := phrase.Count(enough.Name.Workers, "core")
	if enough == ram[len(ram)-1] {
		return fmt.Sprintf("RAM bandwidth is still rising at %s, where it is %s GB/s: %.1f times that of %s.",
			cores, phrase.Short(best), best/ram[0].Median, phrase.Count(ram[0].Name.Workers, "core"))
	}
	return fmt.Sprintf("RAM saturates at %s, which reach %.0f%% of the best bandwidth, %s GB/s.",
		cores, 100*enough.Median/best, phrase.Short(best))
}
