package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func levelColor(level roofline.Level) chart.Color {
	return chart.Hue(max(0, slices.Index(record.Levels(), level)))
}

const notInInput = "it is not in the input"

// whyMissing says why a case has no figure.
func (f figures) whyMissing(name record.Name) string {
	return f.whySkipped(func(skipped record.Name) bool { return skipped == name })
}

func (f figures) whyFamilyMissing(family record.Family) string {
	return f.whySkipped(func(skipped record.Name) bool { return skipped.Family == family })
}

// whySkipped returns the reason for the first skipped case that passes a test.
func (f figures) whySkipped(wanted func(record.Name) bool) string {
	for _, skip := range f.Skipped {
		if wanted(skip.Name) {
			return document.Printable(skip.Reason)
		}
	}
	return notInInput
}

func plotted(title, finding string, panels ...chart.Panel) document.View {
	return document.View{Finding: finding, Figure: &chart.Figure{Title: title, Panels: panels}}
}

// footnotes numbers the reasons for one figure's gaps.
type footnotes []string

func (n *footnotes) missing(reason string) chart.Cell {
	if !slices.Contains(*n, reason) {
		*n = append(*n, reason)
	}
	return chart.Cell{Caption: fmt.Sprintf("missing [%d]", slices.Index(*n, reason)+1)}
}

func (n *footnotes) lines() (lines []string) {
	for i, reason := range *n {
		lines = append(lines, fmt.Sprintf("[%d] Not measured: %s.", i+1, reason))
	}
	return lines
}

// policyTitle says how many cores a policy used.
func (f figures) policyTitle(policy roofline.Policy) string {
	noun := "core"
	if policy == roofline.Logical {
		noun = "thread"
	}
	for _, c := range f.Cases {
		if c.Name.Policy == policy && c.Setup != nil {
			return fmt.Sprintf("%s (%s)", policy, phrase.Count(c.Setup.Workers(), noun))
		}
	}
	return string(policy)
}

// barRow is a row of a bar chart. Its name lacks the policy. The zero value is a gap.
type barRow struct {
	label string
	name  record.Name
	color chart.Color
}

// shownPolicies returns the two that every host has, measured or not, and then any others.
func (f figures) shownPolicies() []roofline.Policy {
	return append(record.Policies(), slices.DeleteFunc(f.Policies(),
		func(p roofline.Policy) bool { return slices.Contains(record.Policies(), p) })...)
}

// bars draws the rows in a column for each policy, two side by side.
func (f figures) bars(title, unit string, rows []barRow) *chart.Figure {
	var notes footnotes
	figure := &chart.Figure{Title: title}
	for pair := range slices.Chunk(f.shownPolicies(), 2) {
		panel := &chart.Rows{}
		for _, row := range rows {
			panel.Labels = append(panel.Labels, row.label)
		}
		for _, policy := range pair {
			column := chart.Column{
				Title: f.policyTitle(policy), Axis: chart.Axis{Label: unit},
				Cells: make([]chart.Cell, len(rows)),
			}
			for i, row := range rows {
				if row.label != "" {
					column.Cells[i] = f.barCell(row.name.Under(policy), row.color, &notes)
				}
			}
			panel.Columns = append(panel.Columns, column)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	figure.Notes = notes.lines()
	if slices.ContainsFunc(figure.Panels, hasMarkedCaption) {
		figure.Notes = append(figure.Notes, fewSamples)
	}
	if f.WasProbed() {
		figure.Legend = []chart.Key{
			{Label: "delivered", Color: chart.Muted, Shape: chart.Bar},
			{Label: "quiet", Color: chart.Ink, Shape: chart.Ring},
		}
	}
	return figure
}

func hasMarkedCaption(panel chart.Panel) bool {
	return slices.ContainsFunc(panel.(*chart.Rows).Columns, func(column chart.Column) bool {
		return slices.ContainsFunc(column.Cells, func(cell chart.Cell) bool { return strings.Contains(cell.Caption, "*") })
	})
}

func (f figures) barCell(name record.Name, color chart.Color, notes *footnotes) chart.Cell {
	m, quiet := f.Limit(name), f.Quietly().Limit(name)
	if m == nil {
		return notes.missing(f.whyMissing(name))
	}
	low, high := m.Bounds()
	cell := chart.Cell{
		Marks:   []chart.Mark{{Value: m.Median, Low: low, High: high, Color: color, Shape: chart.Bar}},
		Caption: marked(m),
	}
	if quiet != nil {
		cell.Marks = append(cell.Marks, chart.Mark{Value: quiet.Median, Color: chart.Ink, Shape: chart.Ring})
		cell.Caption += ", quiet " + marked(quiet)
	}
	return cell
}

// firstWith returns two cases' figures under the first policy that has both.
func (f figures) firstWith(a, b record.Name) (x, y *profile.Case, policy roofline.Policy) {
	for _, policy := range f.Policies() {
		a.Policy, b.Policy = policy, policy
		if x, y := f.Limit(a), f.Limit(b); x != nil && y != nil {
			return x, y, policy
		}
	}
	return nil, nil, ""
}
