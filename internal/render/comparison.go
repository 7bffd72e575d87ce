package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
)

// ComparisonText writes the tables, and the verdict last.
func ComparisonText(w io.Writer, c *compare.Comparison) error {
	return TextTables(w, append(comparisonTables(c), Bullets("Warnings", c.Warnings), Bullets("Summary", comparisonSummary(c)))...)
}

// ComparisonMarkdown writes the comparison for a pull request.
func ComparisonMarkdown(w io.Writer, c *compare.Comparison) error {
	return comparisonPage(c).Markdown(w)
}

// ComparisonHTML writes the comparison with its changes plotted and its rooflines overlaid.
func ComparisonHTML(w io.Writer, c *compare.Comparison) error {
	page := comparisonPage(c)
	page.Sections = comparisonSections(c)
	return page.HTML(w)
}

func comparisonPage(c *compare.Comparison) *Page {
	title := fmt.Sprintf("%s against %s", c.Sides[1].Label, c.Sides[0].Label)
	if len(c.Sides) > 2 {
		title = fmt.Sprintf("%d sides against %s", len(c.Sides)-1, c.Sides[0].Label)
	}
	lead := &Table{}
	for _, fact := range compare.Facts() {
		if i := slices.IndexFunc(c.Sides, func(s *compare.Side) bool { return s.Host[fact] != "" }); i >= 0 && !slices.Contains(c.HostDifferences, fact) {
			lead.Add(fact, c.Sides[i].Host[fact])
		}
	}
	return &Page{
		Title: title, Lead: lead, Summary: comparisonSummary(c), Warnings: c.Warnings, Tables: comparisonTables(c),
		Method: []string{"Medians, intervals, changes and p-values are benchstat's. A change is a regression only if it is in the bad direction, " +
			"larger than its threshold, and significant at 5% after Holm's correction for the number of comparisons."},
	}
}

func comparisonSummary(c *compare.Comparison) (sentences []string) {
	verdicts := map[compare.Verdict]int{}
	judged, judgedSuite := 0, false
	for _, row := range c.Rows {
		for _, cell := range row.Cells {
			if cell != nil && cell.Verdict != "" {
				verdicts[cell.Verdict]++
				judged, judgedSuite = judged+1, judgedSuite || row.Suite
			}
		}
	}
	counts := fmt.Sprintf("%s and %s in %s.", Count(verdicts[compare.Regression], "regression"), Count(verdicts[compare.Improvement], "improvement"), Count(judged, "comparison"))
	if n := verdicts[compare.TooFew]; n > 0 {
		counts += fmt.Sprintf(" In %d of them, there are too few samples to tell.", n)
	}
	if g := c.Gate; g != nil {
		answer := map[compare.Status]string{compare.Pass: "The gate passes: ", compare.Fail: "The gate fails: ", compare.Unknown: "The gate cannot know. It saw "}[g.Status]
		sentences = slices.Concat([]string{answer + counts}, g.Obstacles, g.Regressions)
	} else if c.Ranking == nil {
		sentences = []string{counts}
	}
	if c.Ranking != nil {
		return append(sentences, outlierSentence(c.Ranking))
	}
	if len(c.Controls) > 0 && !judgedSuite {
		sentences = append(sentences, controlSentence(c))
	}
	return sentences
}

func controlSentence(c *compare.Comparison) string {
	var moved []string
	for _, control := range c.Controls {
		if control.Moved {
			moved = append(moved, fmt.Sprintf("%s %s on %s", control.Part, signed(control.Change), control.Side))
		}
	}
	if len(moved) == 0 {
		return "The suite's results serve as controls and are not judged. By them, the host did not move."
	}
	return "The suite's results serve as controls and are not judged. By them, the host moved (" + strings.Join(moved, ", ") + "), so a change may not be the code's."
}

func outlierSentence(r *compare.Ranking) string {
	var outliers []string
	for _, entry := range r.Entries {
		if entry.Outlier {
			outliers = append(outliers, fmt.Sprintf("%s (%s)", entry.Label, signed(entry.Deviation)))
		}
	}
	if len(outliers) == 0 {
		return "No host is an outlier in " + r.Name + "."
	}
	return fmt.Sprintf("Outliers in %s: %s.", r.Name, strings.Join(outliers, ", "))
}

func signed(share float64) string { return fmt.Sprintf("%+.1f%%", 100*share) }

// comparisonTables gives a ranking in place of every benchmark on every host.
func comparisonTables(c *compare.Comparison) []*Table {
	unmatched := &Table{Title: "Not on every side", Columns: []string{"benchmark", "change"}}
	for _, name := range c.Vanished {
		unmatched.Add(name, "vanished")
	}
	for _, name := range c.Appeared {
		unmatched.Add(name, "appeared")
	}
	if c.Ranking != nil {
		return []*Table{hostDifferenceTable(c), rankingTable(c.Ranking)}
	}
	return slices.Concat([]*Table{hostDifferenceTable(c)}, changeTables(c), []*Table{unmatched, controlTable(c), shareTable(c)})
}

func hostDifferenceTable(c *compare.Comparison) *Table {
	t := &Table{Title: "What differs between the hosts", Columns: []string{"fact", "value", "on"}}
	for _, fact := range c.HostDifferences {
		var values []string
		labels := map[string][]string{}
		for _, side := range c.Sides {
			if labels[side.Host[fact]] == nil {
				values = append(values, side.Host[fact])
			}
			labels[side.Host[fact]] = append(labels[side.Host[fact]], side.Label)
		}
		for _, value := range values {
			t.Add(fact, cmp.Or(value, "unknown"), strings.Join(labels[value], ", "))
		}
	}
	return t
}

// changeTables has one table for each package and each side after the first.
func changeTables(c *compare.Comparison) (tables []*Table) {
	for side := 1; side < len(c.Sides); side++ {
		byPackage := map[string]*Table{}
		for _, row := range c.Rows {
			old, cell := row.Cells[0], row.Cells[side]
			if old == nil || cell == nil {
				continue
			}
			title := cmp.Or(row.Package, "Benchmarks")
			if row.Suite {
				title = "The suite"
			}
			if byPackage[title] == nil {
				byPackage[title] = &Table{
					Title:   title,
					Columns: []string{"benchmark", "unit", ">" + c.Sides[0].Label, ">", ">" + c.Sides[side].Label, ">", ">change", ">p", ">n", "verdict"},
				}
				tables = append(tables, byPackage[title])
			}
			byPackage[title].Add(row.Name, row.Unit, Number(old.Median), Spread(&old.Summary), Number(cell.Median), Spread(&cell.Summary),
				changeText(cell), fmt.Sprintf("%.3f", *cell.P), fmt.Sprintf("%d+%d", len(old.Samples), len(cell.Samples)), verdictText(row, old, cell))
		}
	}
	return tables
}

func changeText(cell *compare.Cell) string {
	if cell.Change == nil {
		return "from 0"
	}
	return fmt.Sprintf("%+.2f%%", 100**cell.Change)
}

func verdictText(row *compare.Row, old, cell *compare.Cell) string {
	text := string(cell.Verdict)
	switch {
	case row.Better == "":
		text = "direction unknown"
	case cell.Verdict == compare.Unchanged:
		text = "~"
	case cell.Verdict == compare.Regression:
		text = "REGRESSION"
	}
	if cell.Recheck != nil {
		text += fmt.Sprintf(" (rechecked: %.1f%% worse)", 100*cell.Recheck.Worsening)
	}
	if old.Kernel != cell.Kernel && old.Kernel != "" && cell.Kernel != "" {
		text += fmt.Sprintf(" (kernel %s to %s)", old.Kernel, cell.Kernel)
	}
	return strings.TrimSpace(text)
}

func controlTable(c *compare.Comparison) *Table {
	t := &Table{Title: "The host, by the suite", Columns: []string{"side", "part", ">cases", ">speed", "moved"}}
	for _, control := range c.Controls {
		t.Add(control.Side, control.Part, strconv.Itoa(control.Cases), signed(control.Change), map[bool]string{true: "yes", false: "no"}[control.Moved])
	}
	return t
}

func shareTable(c *compare.Comparison) *Table {
	t := &Table{
		Title: "Workloads against their own roofs", Columns: []string{"workload", "side", ">time", ">share before", ">share after", ">change of share"},
		Note: "Where the time changed and the share did not, it was the machine. Where the share changed, it was the code.",
	}
	for _, s := range c.Shares {
		for side := 1; side < len(c.Sides); side++ {
			if before, after := s.Fractions[0], s.Fractions[side]; after != nil {
				t.Add(s.Name, c.Sides[side].Label, signed(*s.Nanos[side] / *s.Nanos[0] - 1), Percent(*before), Percent(*after), signed(*after / *before - 1))
			}
		}
	}
	return t
}

func rankingTable(r *compare.Ranking) *Table {
	t := &Table{Title: "Ranked by " + r.Name, Columns: []string{">#", "host", ">" + r.Unit, ">from median", ">cores", ">per core", "># per core", ""}}
	for i, e := range r.Entries {
		row := []string{strconv.Itoa(i + 1), e.Label, Number(e.Median), signed(e.Deviation), none, none, none, ""}
		if e.Cores > 0 {
			row[4] = strconv.Itoa(e.Cores)
		}
		if e.PerCore > 0 {
			row[5], row[6] = Number(e.PerCore), strconv.Itoa(e.RankPerCore)
		}
		if e.Outlier {
			row[7] = "outlier"
		}
		t.Add(row...)
	}
	for _, label := range r.Missing {
		t.Add("", label, none, none, none, none, none, "no result")
	}
	return t
}
