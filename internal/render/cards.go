package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

func workloadID(index int) string { return "workload" + strconv.Itoa(index+1) }

// overviewTable lists the first of the user's benchmarks, those that are placed before the others.
// rest says where the others are.
func (f figures) overviewTable(most int, rest string) *document.Table {
	// A share of a roof does not say what holds code back.
	isAnyExplained, verdicts := slices.ContainsFunc(f.Workloads, (*placement.Workload).IsExplained), "how near its roof"
	if isAnyExplained {
		verdicts = "held back by"
	}
	t := document.NewTable("Your benchmarks", document.Numbers("#"), document.Words("name"), document.Numbers("time"),
		document.Words(verdicts), document.Numbers("could save"))
	t.Stacks = true
	placed := map[[2]string]bool{}
	for i, w := range f.Workloads {
		placed[[2]string{w.Package, w.Name}] = true
		if i < most {
			t.Add(strconv.Itoa(i+1), w.Name, timeText(w), w.Verdict(),
				orNone(w.Saveable(), phrase.RoughDuration))
			t.LinkLast(workloadID(i))
		}
	}
	total := len(f.Workloads)
	for _, b := range f.Benchmarks {
		if placed[[2]string{b.Package, b.Name}] {
			continue
		}
		total++
		if len(t.Rows) < most {
			t.Add("", b.Name, timeCell(b), f.byteRateOf(b), "")
		}
	}
	if more := total - len(t.Rows); more > 0 {
		t.Note = fmt.Sprintf("And %d more, %s.", more, rest)
	}
	if isAnyExplained {
		t.Note = strings.TrimSpace(t.Note + " A benchmark could save that much by the advice with the greatest gain. If no advice states a gain, it is the distance to the roof.")
	}
	if len(f.Workloads) == 0 {
		t.Note = strings.TrimSpace(t.Note + " `ridgeline survey` says what holds a benchmark back.")
	}
	return t.WithoutEmptyColumns()
}

func timeCell(b *profile.Benchmark) string {
	m := b.Metric(record.TimeUnit)
	if m == nil {
		return phrase.WithSpread(&b.Metrics[0].Summary) + " " + b.Metrics[0].Unit
	}
	return strings.TrimSuffix(phrase.Duration(m.Median)+" "+phrase.Spread(&m.Summary), " "+phrase.None)
}

func (f figures) byteRateOf(b *profile.Benchmark) string {
	if i := slices.IndexFunc(f.ByteRates, func(r *placement.ByteRate) bool { return r.Name == b.Name }); i >= 0 {
		return "unknown; it moves " + phrase.Short(f.ByteRates[i].GBps) + " GB/s"
	}
	return ""
}

// workloadBlocks opens a page. It has an overview unless one card says it all.
func (f figures) workloadBlocks() (blocks []document.Block) {
	const mostOpen, mostListed, mostCards = 3, 10, 200
	blocks = append(f.jobBlocks(), f.modelCards()...)
	if len(f.Workloads) != 1 || len(f.Benchmarks) > 1 {
		overview := f.overviewTable(mostListed, "below")
		overview.Title = ""
		blocks = append(blocks, overview)
	}
	dots := f.dots()
	var cards []document.Block
	for i, w := range f.Workloads[:min(len(f.Workloads), mostCards)] {
		why := &document.List{Items: verdictOf(w)}
		if len(w.Lines) > 0 {
			why.Title = "Why"
		}
		card := &document.Card{
			ID: workloadID(i), Title: titleOf(i, w), Bar: causeBar(w), Folded: i >= mostOpen,
			Blocks: slices.Concat(
				opening(w, hotLineTable("Hottest lines", w), why),
				parallelTables(w), listings(w), []document.Block{siteTable(w), hotPartTable(w)}),
		}
		card.Link = linkToDot(dots, i)
		if reason := whyNoDot(w); card.Link.To == "" && len(f.Cases) > 0 && reason != "" {
			why.Items = append(why.Items, "It has no dot on the roofline, since "+reason+".")
		}
		cards = append(cards, card)
	}
	if len(cards) <= mostListed+1 {
		return append(blocks, cards...)
	}
	// Folded together, they leave the roofline near the top.
	rest := &document.Card{
		ID: "workloads", Title: fmt.Sprintf("Workloads %d to %d", mostListed+1, len(cards)),
		Folded: true, Blocks: cards[mostListed:],
	}
	return slices.Concat(blocks, cards[:mostListed], []document.Block{rest})
}

func causeColor(cause record.Cause) chart.Color {
	switch cause {
	case record.Allocation:
		return chart.Vermilion
	case record.System:
		return chart.Ink
	case record.Contention:
		return chart.Purple
	case record.Branches:
		return chart.Orange
	case record.MemoryLatency:
		return chart.Blue
	case record.Bandwidth:
		return chart.Sky
	case record.Dependency:
		return chart.Green
	case record.ExecutionUnit:
		return chart.Yellow
	case record.Issue:
		return chart.Muted
	}
	return chart.Pale
}

func causeBar(w *placement.Workload) (bar []document.Segment) {
	for _, f := range w.Causes {
		label := fmt.Sprintf("%s %s", f.Cause, phrase.WholePercent(f.Share))
		if f.Cause.IsMeasured() {
			label += " (measured)"
		}
		bar = append(bar, document.Segment{Label: label, Share: f.Share, Color: causeColor(f.Cause)})
	}
	return bar
}
