package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// Survey is the view with which `ridgeline survey` ends.
func Survey(result *analysis.Result) *document.Document {
	f := figures{result}
	verdicts := func(from, to int) (blocks []document.Block) {
		for i, w := range result.Workloads[from:to] {
			why := &document.List{Title: "Why " + w.Name + " takes that long", Items: verdictOf(w)}
			if w.Measure.IsOfHeap() {
				why.Title = "Why " + w.Name + " is that large"
			}
			blocks = append(blocks, &document.Card{Title: titleOf(from+i, w), Blocks: slices.Concat(
				opening(w, hotLineTable("", w), why), parallelTables(w), listings(w),
				[]document.Block{siteTable(w), causeTable("Causes", w), hotPartTable(w)})})
		}
		return blocks
	}
	first := min(1, len(result.Workloads))
	if first > 0 && result.Workloads[0].Measure != "" { // a heap profile's two are of one thing
		first = len(result.Workloads)
	}
	return &document.Document{
		Terms: f.terms(),
		Answer: func(brief bool) []document.Block {
			if len(result.Workloads) == first {
				return verdicts(0, first)
			}
			const mostRows = 12
			blocks := append([]document.Block{f.overviewTable(mostRows, "among the verdicts")}, verdicts(0, first)...)
			if brief {
				others := firstAdvice(result.Workloads[:min(len(result.Workloads), mostRows)], first)
				others.Title = "The others, in brief"
				blocks = append(blocks, others, &document.List{Items: []string{"--full gives the whole verdict on each."}})
			}
			return blocks
		},
		Body: func(document.Medium) []document.Block { return verdicts(first, len(result.Workloads)) },
	}
}

// opening puts a workload's lines before its verdict, unless that starts with a reason to distrust them.
func opening(w *placement.Workload, lines *document.Table, verdict *document.List) []document.Block {
	if slices.ContainsFunc(w.Notes, phrase.IsDoubt) {
		return []document.Block{verdict, lines}
	}
	return []document.Block{lines, verdict}
}

func titleOf(index int, w *placement.Workload) string {
	return fmt.Sprintf("%d. %s: %s", index+1, w.Name, timeOf(w))
}

func timeOf(w *placement.Workload) string {
	switch w.Measure {
	case record.CPUTime:
		return phrase.Duration(w.Nanos) + " of CPU time"
	case record.BytesAllocated, record.BytesInUse:
		return phrase.Bytes(w.AllocatedBytes) + " in " + phrase.Grouped(w.Allocations) + " objects"
	}
	facts := []string{phrase.Duration(cmp.Or(w.DeliveredNanos, w.Nanos))}
	quietNanos := w.QuietNanos
	if w.Quiet { // its cycles at the roof's clock, as the tables have it
		quietNanos = w.Nanos
	}
	if quiet := phrase.Duration(quietNanos); quietNanos > 0 && quiet != facts[0] {
		facts[0] += " delivered, " + quiet + " quiet"
	}
	if w.Instructions > 0 {
		facts = append(facts, phrase.Grouped(w.Instructions)+" instructions")
	}
	if w.Threads > 1 {
		facts = append(facts, phrase.Count(w.Threads, "thread"))
	}
	return strings.Join(facts, ", ")
}

func causeTable(title string, w *placement.Workload) *document.Table {
	t := document.NewTable(title, document.Words("cause"), document.Numbers("share"),
		document.Words("basis", "most at"), document.Numbers("could gain"))
	for _, f := range w.Causes {
		t.Add(string(f.Cause), phrase.WholePercent(f.Share), phrase.Basis(f.Cause), f.Position, phrase.Gain(f.Gain))
	}
	t.Note = phrase.ModelError(w.Model)
	if slices.ContainsFunc(w.Causes, func(f record.Finding) bool { return f.Likely == 0 }) {
		t.Note = strings.TrimSpace("A dash means that the gain cannot be estimated, or is likely to be under a tenth. " + t.Note)
	}
	return t
}

// shownParts leaves out the small ones that only a comparison needs, and those that only work for others.
func shownParts(w *placement.Workload) []*placement.Workload {
	const least, leastCumulative = 0.02, 0.1
	return slices.DeleteFunc(slices.Clone(w.Parts), func(part *placement.Workload) bool {
		counted := part.Counted
		onlyCalls := counted.LentShare == 0 && counted.CumulativeShare >= leastCumulative && counted.TimeShare < least
		return w.IsExplained() && counted.Spent() < least && !onlyCalls
	})
}

func hotPartTable(w *placement.Workload) *document.Table {
	const most = 8
	t := document.NewTable("Where", document.Words("function or loop", "position"),
		document.Numbers(phrase.Whole(w.Measure), "with calls"), document.Words("causes of its time"))
	t.Stacks = true
	parts := shownParts(w)
	for _, part := range parts[:min(len(parts), most)] {
		t.Add(part.Name, part.Position, phrase.WholePercent(part.Counted.Spent()),
			phrase.WholePercent(part.Counted.CumulativeShare),
			phrase.Causes(part.Causes))
	}
	if w.Measure == "" {
		t.Note = "A function's time is that of its own code, and of the allocation and system calls that it asks for."
	}
	if len(parts) > most {
		t.Note = strings.TrimSpace(t.Note + " `ridgeline report --full` has " + strconv.Itoa(len(parts)-most) + " more rows, under “Functions and loops”.")
	}
	if w.Measure != "" {
		return t.WithoutColumns("causes of its time")
	}
	return t
}

// verdictOf leaves out the notes that only explain a missing key of the JSON.
func verdictOf(w *placement.Workload) []string {
	notes := slices.DeleteFunc(slices.Clone(w.Notes), func(n placement.Note) bool {
		return n == placement.NoOperations{} || n == placement.TimedQuietly{} || n == placement.NoQuietRoof{}
	})
	return doubtsFirst(w, notes)
}
