package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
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
	changes = withoutEchoes(changes)
	slices.SortStableFunc(changes,
		func(a, b compare.Change) int { return slices.Index(order, b.Verdict) - slices.Index(order, a.Verdict) })
	t := document.NewTable("The largest changes", document.Words("benchmark", "unit"),
		document.Numbers("before", "after", "change", "its interval"), document.Words("verdict"))
	t.Stacks = true
	marked := 0
	for _, change := range changes {
		isNotable := slices.Contains(order, change.Verdict)
		if len(t.Rows) == most || !isNotable && (len(t.Rows) >= mostUnchanged || change.Size() == 0 && len(t.Rows) > 0) {
			break
		}
		name := barName(change.Row)
		if len(c.Sides) > 2 {
			name += " on " + c.Sides[change.Side].Label
		}
		before, after := wording.Medians(change)
		if !change.MediansAgree() {
			after = phrase.None
		}
		t.Add(name, change.Unit, before, after, changeCell(change), wording.Interval(change), verdictText(c, change))
		t.ToneLast(toneOf(c, change))
		if t.Note = withLegend(c, t.Note, change); change.Verdict == compare.Regression || change.Verdict == compare.Improvement {
			marked++
		}
	}
	if verdicts, _ := c.Tally(); marked > verdicts[compare.Regression]+verdicts[compare.Improvement] {
		t.Note = strings.TrimSpace("The summary counts a benchmark as one regression or improvement, however many of its units show it. " + t.Note)
	}
	if more := len(changes) - len(t.Rows); more > 0 {
		t.Note = strings.TrimSpace(fmt.Sprintf("%s The full tables have %d more.", t.Note, more))
	}
	return t.WithoutEmptyColumns()
}

// withoutEchoes leaves out a rate of bytes where the time, of which it is the inverse, has the same verdict.
func withoutEchoes(changes []compare.Change) []compare.Change {
	type key struct {
		title   string
		side    int
		verdict compare.Verdict
	}
	timed := map[key]bool{}
	for _, c := range changes {
		if c.Unit == record.TimeUnit {
			timed[key{c.Title(), c.Side, c.Verdict}] = true
		}
	}
	return slices.DeleteFunc(changes,
		func(c compare.Change) bool {
			return c.Unit == record.RateUnit && timed[key{c.Title(), c.Side, c.Verdict}]
		})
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
