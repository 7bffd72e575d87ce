package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const mostBars, mostOverlaid = 40, 6

func comparisonSections(c *compare.Comparison) []document.Section {
	sections := []document.Section{changeSection(c), overlaySection(c)}
	if c.Ranking != nil {
		sections[0] = rankingSection(c.Ranking)
	}
	return slices.DeleteFunc(sections, func(s document.Section) bool { return len(s.Views) == 0 })
}

// barName leaves out a suite case's keys, so that its values fit beside a bar.
func barName(row *compare.Row) string {
	if !row.Suite {
		return row.Name
	}
	return string(row.Case.Family) + " " + strings.Join(row.Case.Values(), " ")
}

func verdictColor(verdict compare.Verdict) chart.Color {
	switch verdict {
	case compare.Regression:
		return chart.Vermilion
	case compare.Improvement:
		return chart.Blue
	}
	return chart.Muted
}

func changeSection(c *compare.Comparison) document.Section {
	section := document.Section{ID: "changes", Heading: "Changes",
		Reading: "Each bar is a judged change, and its whisker is the 95% interval of that change. " +
			"Colour, not side, tells better from worse, since that depends on the unit."}
	all := slices.DeleteFunc(judgedBySize(c), func(change compare.Change) bool { return change.Size() == 0 })
	drawn := slices.DeleteFunc(slices.Clone(all), func(change compare.Change) bool { return change.Change == nil })
	if len(drawn) == 0 {
		return section
	}
	panel := &chart.Rows{Columns: []chart.Column{{Axis: chart.Axis{Label: "change, %"}}}}
	for _, change := range drawn[:min(len(drawn), mostBars)] {
		panel.Labels = append(panel.Labels, barLabel(c, change))
		panel.Columns[0].Cells = append(panel.Columns[0].Cells, changeBar(change))
	}
	worse, better := "regression", "improvement"
	if c.IsOfHosts() {
		worse, better = "worse", "better"
	}
	figure := &chart.Figure{Title: "Changes, the largest first", Panels: []chart.Panel{panel}, Legend: []chart.Key{
		{Label: worse, Color: chart.Vermilion, Shape: chart.Bar},
		{Label: better, Color: chart.Blue, Shape: chart.Bar},
		{Label: "too small, or not significant", Color: chart.Muted, Shape: chart.Bar},
	}}
	if len(drawn) > mostBars {
		figure.Notes = []string{fmt.Sprintf("The tables have %d smaller changes.", len(drawn)-mostBars)}
	}
	finding := "No bar is shown to be a change beyond its threshold."
	if i := slices.IndexFunc(drawn, func(change compare.Change) bool { return verdictColor(change.Verdict) != chart.Muted }); i >= 0 {
		finding = fmt.Sprintf("The longest bar that is more than noise is %s, in %s.", changeText(drawn[i]), barLabel(c, drawn[i]))
	}
	if fromZero := len(all) - len(drawn); fromZero > 0 {
		finding += fmt.Sprintf(" No bar can show the %s from 0.", phrase.Count(fromZero, "change"))
	}
	section.Views = []document.View{{Figure: figure, Finding: finding}}
	return section
}

func barLabel(c *compare.Comparison, change compare.Change) string {
	label := barName(change.Row) + "  " + change.Unit
	if len(c.Sides) > 2 {
		label += "  " + c.Sides[change.Side].Label
	}
	return document.Printable(label)
}

func changeBar(change compare.Change) chart.Cell {
	mark := chart.Mark{Value: 100 * *change.DecidingChange(), Color: verdictColor(change.Verdict), Shape: chart.Bar}
	if shift := change.Shift; shift != nil && shift.Low != nil {
		mark.Low, mark.High = 100**shift.Low, 100**shift.High
	}
	return chart.Cell{Caption: changeText(change), Marks: []chart.Mark{mark}}
}

func rankingSection(r *compare.Ranking) document.Section {
	panel := &chart.Rows{Columns: []chart.Column{{Axis: chart.Axis{Label: document.Printable(r.Unit)}}}}
	for _, e := range r.Entries {
		mark := chart.Mark{Value: e.Median, Color: chart.Sky, Shape: chart.Bar}
		mark.Low, mark.High = e.Bounds()
		if e.Outlier {
			mark.Color = chart.Vermilion
		}
		panel.Labels = append(panel.Labels, document.Printable(e.Label))
		panel.Columns[0].Cells = append(panel.Columns[0].Cells,
			chart.Cell{Marks: []chart.Mark{mark}, Caption: phrase.Measured(&e.Summary)})
	}
	return document.Section{
		ID:      "ranking",
		Heading: "Ranking",
		Reading: "The best median is at the top, and a whisker is its 95% interval. " +
			"An outlier is further from the fleet's median than the spread of the rest explains.",
		Views: []document.View{{Finding: wording.Outliers(r), Figure: &chart.Figure{
			Title: document.Printable(r.Name), Panels: []chart.Panel{panel},
			Legend: []chart.Key{{Label: "outlier", Color: chart.Vermilion, Shape: chart.Bar}},
		}}},
	}
}

func overlaySection(c *compare.Comparison) document.Section {
	section := document.Section{
		ID: "roofline", Heading: "Rooflines",
		Reading:  "Each side has a colour, and its lines are delivered ones. Its solid slope is RAM, its dashed one is L1, and its dots are its workloads.",
		Switches: rooflineSwitches(),
	}
	policies := record.Policies()
	for _, side := range c.Sides {
		for _, d := range (figures{side.Result}).dots() {
			if !slices.Contains(policies, d.Policy) {
				policies = append(policies, d.Policy)
			}
		}
	}
	for _, dtype := range rooflineDTypes() {
		var views []document.View
		for _, policy := range policies {
			views = append(views, overlay(c, dtype, policy))
		}
		if slices.ContainsFunc(views, func(v document.View) bool { return v.Figure.Panels != nil }) {
			section.Views = append(section.Views, views...)
		}
	}
	section.Reading += whereDotsAre(section.Views)
	return section
}

func overlay(c *compare.Comparison, dtype roofline.DType, policy roofline.Policy) document.View {
	figure := &chart.Figure{Title: fmt.Sprintf("Rooflines: %s, %s", dtype, policy)}
	view := document.View{
		Choices: []string{string(dtype), string(policy)}, Figure: figure,
		Finding: "No side has this roofline.", ID: viewID(dtype, policy),
	}
	all := newRoofChart()
	var peaks []*stats.Summary
	for i, side := range c.Sides[:min(len(c.Sides), mostOverlaid)] {
		f, label, color := figures{side.Result}, document.Printable(side.Label), chart.Hue(i)
		peak := f.peak(dtype, policy)
		all.fastest = 0
		for _, level := range []roofline.Level{roofline.L1, roofline.RAM} {
			if read := f.Limit(record.ReadAt(level, policy)); read != nil && peak != nil {
				all.slope(&read.Summary, peak.Median,
					chart.Line{
						Color: color, Width: 1.5, Dashed: level == roofline.L1, Placement: chart.Above,
						Label: fmt.Sprintf("%s  %s GB/s", level, phrase.Measured(&read.Summary)),
					})
			}
		}
		if all.fastest == 0 {
			figure.Notes = append(figure.Notes, label+" lacks the peak or the bandwidth.")
			continue
		}
		all.flat(&peak.Summary, chart.Line{Color: color, Width: 1.5})
		figure.Legend = append(figure.Legend, chart.Key{Label: label, Color: color, Shape: chart.Bar})
		drawn := len(all.Points)
		f.addWorkloads(all, figure, dtype, policy)
		for j := drawn; j < len(all.Points); j++ {
			all.Points[j].Color, all.Points[j].Link, view.Pinned = color, "", true
		}
		peaks = append(peaks, &peak.Summary)
	}
	if len(c.Sides) > mostOverlaid {
		figure.Notes = append(figure.Notes, fmt.Sprintf("Only the first %d sides are drawn.", mostOverlaid))
	}
	if len(peaks) > 0 {
		figure.Panels = []chart.Panel{&all.XY}
		view.Finding = fmt.Sprintf("The delivered peaks are %s.", phrase.Extent(peaks, "GOP/s"))
	}
	return view
}
