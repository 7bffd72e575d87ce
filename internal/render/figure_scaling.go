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
		Y: chart.Axis{Label: f.delivered("GB/s of all cores"), Log: true},
	}
	figure := &chart.Figure{Title: "Read bandwidth against core count"}
	for _, level := range record.Levels() {
		line := chart.Line{Color: levelColor(level), Width: 1.8, Dots: true}
		for _, m := range f.Scaling(level) {
			low, high := m.Bounds()
			workers := float64(m.Name.Workers)
			line.Vertices, panel.X.Ticks = append(line.Vertices,
				chart.Vertex{X: workers, Y: m.Median, Low: low, High: high}), append(panel.X.Ticks, workers)
			line.Label = fmt.Sprintf("%s  %s GB/s", level, phrase.Measured(&m.Summary))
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
	enough, _ := profile.Saturation(ram)
	last, before := ram[len(ram)-1], ram[len(ram)-2]
	cores := func(c *profile.Case) string { return phrase.Count(c.Name.Workers, "core") }
	moreCores := func(c *profile.Case) float64 { return float64(last.Name.Workers) / float64(c.Name.Workers) }
	if enough != last && last.Over(enough).High < moreCores(enough) {
		return fmt.Sprintf("RAM saturates at %s, which deliver %s, where %s deliver %s.",
			cores(enough), withUnit(enough, "GB/s"), cores(last), withUnit(last, "GB/s"))
	}
	return phrase.Claim{
		Ratio: last.Over(before), Most: moreCores(before), Question: "where RAM saturates",
		Says: func(times string) string {
			return fmt.Sprintf("RAM bandwidth is still rising at %s, which deliver %s. That is %s times what %s can",
				cores(last), withUnit(last, "GB/s"), times, cores(before))
		},
	}.Sentence()
}
