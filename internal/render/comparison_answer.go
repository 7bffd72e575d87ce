package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func comparisonTone(c *compare.Comparison) document.Tone {
	verdicts, _ := c.Tally()
	switch {
	case c.Gate != nil && c.Gate.Status == compare.Unknown:
		return document.Caution
	case c.Gate != nil && c.Gate.Status == compare.Pass:
		return document.Good
	case verdicts[compare.Regression] > 0 && !c.IsOfHosts() && c.Ranking == nil:
		return document.Bad
	}
	return document.Neutral
}

func comparisonAnswer(c *compare.Comparison, d *document.Document, brief bool) []document.Block {
	const mostSentences, mostExplained = 8, 2
	summary := &document.List{Title: "Summary", Items: d.Summary, Tone: d.Verdict}
	explained := c.Explained
	if more := len(d.Summary) - mostSentences; brief && more > 0 {
		summary.Items = slices.Concat(d.Summary[:mostSentences], []string{fmt.Sprintf("--full has %d more.", more)})
	}
	if brief {
		explained = explained[:min(len(explained), mostExplained)]
	}
	return slices.Concat([]document.Block{summary}, findingTables(c), growthBlocks(c, explained), closing(d, brief))
}

func findingTables(c *compare.Comparison) []document.Block {
	switch {
	case c.Ranking != nil:
		return []document.Block{rankingTable(c.Ranking)}
	case c.IsOfHosts():
		return []document.Block{hostTable(c), greatestChanges(c)}
	}
	return []document.Block{greatestChanges(c)}
}

// judgedBySize returns the judged changes, the largest first.
func judgedBySize(c *compare.Comparison) []compare.Change {
	changes := slices.DeleteFunc(c.Changes(), func(change compare.Change) bool { return change.Verdict == "" })
	slices.SortStableFunc(changes, func(a, b compare.Change) int { return cmp.Compare(b.Size(), a.Size()) })
	return changes
}

// greatestChanges has the regressions, then the improvements, and then as many of the rest as there is room for.
func greatestChanges(c *compare.Comparison) *document.Table {
	const most, mostUnchanged = 12, 5
	order := []compare.Verdict{compare.Improvement, compare.Regression}
	changes := slices.DeleteFunc(judgedBySize(c), func(change compare.Change) bool { return change.Suite && c.IsOfHosts() })
	slices.SortStableFunc(changes,
		func(a, b compare.Change) int { return slices.Index(order, b.Verdict) - slices.Index(order, a.Verdict) })
	t := document.NewTable("The largest changes", document.Words("benchmark", "unit"),
		document.Numbers("before", "after", "change"), document.Words("verdict"))
	t.Stacks = true
	for _, change := range changes {
		isNotable := slices.Contains(order, change.Verdict)
		if len(t.Rows) == most || !isNotable && (len(t.Rows) >= mostUnchanged || change.Size() == 0 && len(t.Rows) > 0) {
			break
		}
		name := barName(change.Row)
		if len(c.Sides) > 2 {
			name += " on " + c.Sides[change.Side].Label
		}
		t.Add(name, change.Unit, wording.Measured(&change.Base().Summary), wording.Measured(&change.Summary),
			changeText(change), verdictText(c, change))
		t.ToneLast(toneOf(c, change))
		if change.Verdict == compare.Unchanged {
			t.Note = wording.TildeMeaning + " "
		}
	}
	if more := len(changes) - len(t.Rows); more > 0 {
		t.Note += fmt.Sprintf("The full tables have %d more.", more)
	}
	return t
}

func toneOf(c *compare.Comparison, change compare.Change) document.Tone {
	switch {
	case c.IsOfHosts():
	case change.Verdict == compare.Regression:
		return document.Bad
	case change.Verdict == compare.Improvement:
		return document.Good
	}
	return document.Plain
}

// hostTable has the headline figures of each side, and their ratios to the first's.
func hostTable(c *compare.Comparison) *document.Table {
	t := document.NewTable("The hosts", document.Words("figure"), document.Numbers(c.Sides[0].Label))
	t.Stacks, t.Note = true, "The figures are delivered ones, and a ratio is to the first. For a latency, less is better."
	for _, side := range c.Sides[1:] {
		t.Columns = append(t.Columns, document.Numbers(side.Label, "ratio")...)
	}
	if slices.Contains(c.HostDifferences, compare.Processor) {
		names := wording.Each(c.Sides, func(side *compare.Side) string { return cmp.Or(side.Processor, "unknown") })
		t.Title += ": " + strings.Join(names, " and ")
	}
	add := func(label string, of func(figures) (value float64, text string)) {
		row, known := []string{label}, 0
		var first float64
		for i, side := range c.Sides {
			value, text := of(figures{side.Result})
			if row = append(row, text); value > 0 {
				known++
			}
			switch {
			case i == 0:
				first = value
			case first > 0 && value > 0:
				row = append(row, wording.Ratio(value/first))
			default:
				row = append(row, wording.None)
			}
		}
		if known > 1 {
			t.Add(row...)
		}
	}
	addCase := func(label string, name record.Name) {
		add(label+", "+string(name.Unit()), func(f figures) (float64, string) {
			return cmp.Or(f.Find(name), &profile.Case{}).Median, withSpread(f.Find(name))
		})
	}
	addCase("clock", record.Name{Family: record.Clock, Policy: roofline.Single})
	for _, level := range record.Levels() {
		add(string(level)+" size", func(f figures) (float64, string) {
			size := f.levelNamed(level).Measured
			return float64(size), orNone(size, bytesize.Rough)
		})
		addCase(string(level)+" latency", record.Name{Family: record.Latency, Level: level, Policy: roofline.Single})
		addCase(string(level)+" read, one core", record.ReadAt(level, roofline.Single))
		if level == roofline.RAM {
			addCase("RAM read, all cores", record.ReadAt(level, roofline.Physical))
		}
	}
	for _, dtype := range []roofline.DType{roofline.Float64, roofline.Float32, roofline.Int8} {
		addCase(string(dtype)+", one core", record.PeakOf(dtype, roofline.Single))
	}
	addCase("float32, all cores", record.PeakOf(roofline.Float32, roofline.Physical))
	return t
}
