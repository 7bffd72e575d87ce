package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

func hotLineTable(title string, w *placement.Workload) *document.Table {
	const most = 6
	t := document.NewTable(title, document.Numbers(phrase.Whole(w.Measure)), document.Words("line", "code", "in"))
	t.Stacks = true
	for _, l := range w.Lines[:min(len(w.Lines), most)] {
		function := l.Function
		if l.Within != "" {
			function += " → " + l.Within
		}
		t.Add(phrase.WholePercent(l.Share), l.Position, l.Code, function)
	}
	return t.WithoutEmptyColumns()
}

func siteTable(w *placement.Workload) *document.Table {
	const most, tinyShare = 6, 0.1
	t := document.NewTable("What an iteration allocates", document.Numbers("bytes", "objects"), document.Words("line", "type", "why"))
	t.Stacks = true
	if w.Measure != "" {
		t.Title = "Allocation sites"
	}
	var objects float64
	for i, site := range w.Sites {
		if objects += site.Objects; i < most {
			t.Add(phrase.Bytes(site.Bytes), phrase.Counted(site.Objects), cmp.Or(site.Position, site.Function), site.Type, site.Reason)
		}
	}
	notes := []string{"The figures are from samples. If a line allocates several things, the type and the reason are those of the one with most bytes."}
	if more := len(w.Sites) - most; more > 0 {
		notes = append(notes, fmt.Sprintf("A report's JSON has %d more.", more))
	}
	if objects < (1-tinyShare)*w.Allocations && w.Measure == "" {
		notes = append(notes, wording.TinyObjects)
	}
	if w.Allocations > 0 && objects > w.Allocations && phrase.Counted(objects) != phrase.Counted(w.Allocations) {
		notes = append(notes, fmt.Sprintf("The true number of objects is %s in all.", phrase.Counted(w.Allocations)))
	}
	t.Note = strings.Join(notes, " ")
	return t.WithoutEmptyColumns()
}

// listings returns one for each function.
func listings(w *placement.Workload) (blocks []document.Block) {
	for lines := w.Listing; len(lines) > 0; {
		end := slices.IndexFunc(lines, func(l record.ListedLine) bool { return l.Function != lines[0].Function })
		if end < 0 {
			end = len(lines)
		}
		blocks, lines = append(blocks, listingOf(lines[:end], phrase.Whole(w.Measure))), lines[end:]
	}
	return blocks
}

// listingOf leaves out a column that has nothing to tell.
func listingOf(lines []record.ListedLine, whole string) *document.Listing {
	const least, marked = 0.005, 0.1
	share := func(share float64) string {
		if share < least {
			return ""
		}
		return phrase.WholePercent(share)
	}
	rows := [][]string{{whole, "with calls", "runs", "line"}}
	for _, l := range lines {
		row := []string{share(l.Share), "", "", strconv.Itoa(l.Number)}
		if l.Cumulative >= l.Share+least {
			row[1] = share(l.Cumulative)
		}
		if l.Runs > 0 {
			row[2] = phrase.Counted(l.Runs)
		}
		rows = append(rows, row)
	}
	margins := rightAligned(rows)
	listing := &document.Listing{Title: fmt.Sprintf("The lines of %s that ran, in %s", lines[0].Function, lines[0].File), Heading: margins[0]}
	for i, l := range lines {
		listing.Lines = append(listing.Lines,
			document.ListedLine{Text: margins[i+1] + "  " + strings.ReplaceAll(l.Code, "\t", "  "), IsMarked: l.Share >= marked})
	}
	return listing
}

// rightAligned joins each row's cells. It drops a column that has only its heading.
func rightAligned(rows [][]string) []string {
	joined := make([]string, len(rows))
	for column := range rows[0] {
		byLength := func(a, b []string) int { return len(a[column]) - len(b[column]) }
		if slices.MaxFunc(rows[1:], byLength)[column] == "" {
			continue
		}
		width := len(slices.MaxFunc(rows, byLength)[column])
		for i, row := range rows {
			joined[i] += fmt.Sprintf("  %*s", width, row[column])
		}
	}
	for i := range joined {
		joined[i] = strings.TrimPrefix(joined[i], "  ")
	}
	return joined
}
