package render

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/atomicfile"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Section is one subject: its figures, how to read them, and what they show of this profile.
type Section struct {
	ID      string
	Heading string
	Reading string
	Views   []View
}

// View is a figure. Where a section has several, a switch for each of Choices picks one.
type View struct {
	Choices []string
	Figure  *chart.Figure
	Finding string
}

// Sections returns a profile's figures, or none if it has no result of the suite.
func Sections(p *report.Profile) []Section {
	f := index(p)
	if len(f.all) == 0 {
		return nil
	}
	sections := []Section{f.cacheSection(), f.bandwidthSection(), f.scalingSection(), f.latencySection(), f.computeSection(), f.rooflineSection(), f.sweepSection()}
	return slices.DeleteFunc(append(sections, f.deepSections()...), func(s Section) bool { return len(s.Views) == 0 })
}

// Charts writes each figure into dir as SVG and PNG.
func Charts(dir string, sections []Section) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, section := range sections {
		for _, view := range section.Views {
			stem := section.ID
			for _, choice := range view.Choices {
				stem += "-" + choice
			}
			for _, extension := range []string{".svg", ".png"} {
				if err := WriteFigure(filepath.Join(dir, stem+extension), view.Figure); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func levelColor(level roofline.Level) chart.Color {
	return chart.Hue(max(0, slices.Index(record.Levels(), level)))
}

const notInInput = "it is not in the input"

// whyMissing says why a case has no figure.
func (f figures) whyMissing(name record.Name) string {
	for _, skip := range f.Skipped {
		skipped, _ := record.ParseName(skip.Benchmark)
		if name.Workers == 0 {
			skipped.Workers = 0
		}
		if skipped == name {
			return Printable(skip.Reason)
		}
	}
	return notInInput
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

// bounds returns the interval, or the median twice.
func bounds(s *report.Summary) (low, high float64) {
	if s.Interval == nil {
		return s.Median, s.Median
	}
	return s.Interval.Low, s.Interval.High
}

// policyTitle says how many cores a policy used.
func (f figures) policyTitle(policy roofline.Policy) string {
	for _, m := range f.all {
		if nameOf(m).Policy == policy && m.Setup != nil {
			return fmt.Sprintf("%s (%s)", policy, Count(m.Setup.Workers, map[bool]string{true: "thread", false: "core"}[policy == roofline.Logical]))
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
	return append(record.Policies(), slices.DeleteFunc(f.policies(), func(p roofline.Policy) bool { return slices.Contains(record.Policies(), p) })...)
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
			column := chart.Column{Title: f.policyTitle(policy), Axis: chart.Axis{Label: unit}, Cells: make([]chart.Cell, len(rows))}
			for i, row := range rows {
				if row.name.Policy = policy; row.label != "" {
					column.Cells[i] = f.barCell(row.name, row.color, &notes)
				}
			}
			panel.Columns = append(panel.Columns, column)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	figure.Notes = notes.lines()
	return figure
}

func (f figures) barCell(name record.Name, color chart.Color, notes *footnotes) chart.Cell {
	m := f.byName[name]
	if m == nil {
		return notes.missing(f.whyMissing(name))
	}
	low, high := bounds(&m.Summary)
	return chart.Cell{Marks: []chart.Mark{{Value: m.Median, Low: low, High: high, Color: color, Shape: chart.Bar}}, Caption: Short(m.Median)}
}

// firstWith returns two cases' figures under the first policy that has both.
func (f figures) firstWith(a, b record.Name) (x, y *report.Measurement, policy roofline.Policy) {
	for _, policy := range f.policies() {
		a.Policy, b.Policy = policy, policy
		if x, y := f.byName[a], f.byName[b]; x != nil && y != nil {
			return x, y, policy
		}
	}
	return nil, nil, ""
}

func onCores(policy roofline.Policy) string {
	return cmp.Or(map[roofline.Policy]string{roofline.Single: "On one core", roofline.Physical: "On all cores", roofline.Logical: "On all threads"}[policy],
		"On one core of "+string(policy))
}

func readAt(level roofline.Level, policy roofline.Policy) record.Name {
	return record.Name{Family: record.Memory, Level: level, Policy: policy, Mode: record.Read}
}

// CheckFigurePath refuses a name that WriteFigure would.
func CheckFigurePath(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); path != "" && extension != ".svg" && extension != ".png" {
		return fmt.Errorf("the chart %q must end in .svg or .png", path)
	}
	return nil
}

// WriteFigure writes SVG or PNG, as the path's extension says.
func WriteFigure(path string, figure *chart.Figure) error {
	if strings.EqualFold(filepath.Ext(path), ".png") {
		return atomicfile.Write(path, figure.PNG)
	}
	return atomicfile.Write(path, figure.SVG)
}
