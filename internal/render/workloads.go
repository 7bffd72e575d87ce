package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func workloadName(w *placement.Workload) string { return fmt.Sprintf("%s (%s)", w.Name, w.Source) }

func placementColumns() []document.Column {
	return slices.Concat(document.Numbers("GOP/s", "OP/B"), document.Words("link", "bound"),
		document.Numbers("of roof"))
}

func placementCells(w *placement.Workload) []string {
	intensity, link, bound, share := phrase.None, phrase.None, phrase.None, phrase.None
	if level, opsPerByte, known := w.Point(); known && (w.Level != "" || w.TimeShare == nil && !w.OtherPath || w.Cut) {
		intensity, link = phrase.Short(opsPerByte), string(level)
	}
	if w.Roof != nil {
		bound, share = string(w.Roof.Bound), phrase.Percent(w.Roof.Fraction)
	}
	return []string{orNone(w.GOPs, phrase.Short), intensity, link, bound, share}
}

// cellOf words a map's entry, if it has that.
func cellOf[K comparable](values map[K]float64, key K, word func(float64) string) string {
	if value, found := values[key]; found {
		return word(value)
	}
	return phrase.None
}

func (f figures) workloadTable() *document.Table {
	counters := slices.DeleteFunc(record.CounterUnits(), func(unit string) bool {
		return !slices.ContainsFunc(f.Workloads, func(w *placement.Workload) bool {
			_, has := w.Counters[unit]
			return has
		})
	})
	t := document.NewTable("Workloads", document.Numbers("#"),
		document.Words("workload", "dtype", "policy"), document.Numbers("time"),
		placementColumns(), document.Words("kind of code"), document.Numbers("could save"), document.Words("next limit, or causes"),
		document.Numbers(counters...))
	t.Stacks = true
	t.Note = "Ranked by the time per iteration that removing a cause, or else reaching the roof, would save. " +
		"The link is the path from a cache or RAM that allows the lowest rate. " +
		"The next limit is the nearest ceiling or roof above a workload, with how many times as fast it would be there. " +
		"The kind of code, such as scalar or vector, and the causes are known only after `ridgeline survey`."
	for i, w := range f.Workloads {
		ceiling, saving, next := phrase.None, phrase.None, phrase.None
		if w.Ceiling != nil {
			ceiling = w.Ceiling.Name()
		}
		if w.Roof != nil && !w.IsExplained() || w.Saveable() > 0 {
			saving = phrase.RoughDuration(w.Saveable())
		}
		if w.Next != nil {
			next = fmt.Sprintf("%s, %.1f×", w.Next.Name(), w.Next.Speedup)
		} else if w.IsExplained() {
			next = phrase.Causes(w.Causes)
		}
		t.Add(slices.Concat(
			[]string{
				strconv.Itoa(i + 1), workloadName(w), string(w.DType), string(w.Policy),
				timeText(w),
			},
			placementCells(w), []string{ceiling, saving, next},
			phrase.Each(counters, func(unit string) string { return cellOf(w.Counters, unit, phrase.Short) }),
		)...)
	}
	return t
}

func adviceAndNotes(w *placement.Workload) []string {
	return doubtsFirst(w, w.Notes)
}

// doubtsFirst words a workload's advice, after the notes that are reasons to distrust it and before the others.
func doubtsFirst(w *placement.Workload, notes []placement.Note) []string {
	doubts, others := phrase.Doubts(notes)
	return slices.Concat(phrase.Sentences(doubts), w.AdviceSentences(), phrase.Sentences(others))
}

func (f figures) adviceLists() (lists []document.Block) {
	for i, w := range f.Workloads {
		lists = append(lists, &document.List{
			Title: fmt.Sprintf("%d. %s", i+1, workloadName(w)),
			Items: adviceAndNotes(w),
		})
	}
	return lists
}

func (f figures) causeTables() (tables []document.Block) {
	for i, w := range f.Workloads {
		tables = append(tables, causeTable(titleOf(i, w), w))
	}
	return tables
}

func (f figures) partTable() *document.Table {
	t := document.NewTable("Functions and loops", document.Numbers("#"), document.Words("part", "position"),
		document.Numbers("time", "with calls"), document.Words("dtype"), placementColumns(), document.Words("width"),
		document.Numbers("FMA"), document.Words("causes"))
	t.Stacks = true
	t.Note = "A function includes its loops, and a loop leaves out the loops inside it. Of what they call, " +
		"their time has only allocation, system calls and contention; the time with calls has it all."
	for i, w := range f.Workloads {
		for _, part := range shownParts(w) {
			width, fused := phrase.None, phrase.None
			if part.Mix != nil {
				width, fused = "scalar", fmt.Sprintf("%.0f%%", 100*part.Mix.FMAShare)
			}
			if part.Mix != nil && part.Mix.VectorBits > 0 {
				width = fmt.Sprintf("%d bits", part.Mix.VectorBits)
			}
			t.Add(slices.Concat(
				[]string{
					strconv.Itoa(i + 1), part.Name, part.Position, phrase.Percent(part.Counted.Spent()),
					orNone(part.Counted.CumulativeShare, phrase.Percent), string(part.DType),
				},
				placementCells(part), []string{width, fused, phrase.Causes(part.Causes)},
			)...)
		}
	}
	return t
}

func (f figures) byteRateTable() *document.Table {
	t := document.NewTable("Benchmarks with only a byte rate",
		document.Words("benchmark", "policy"), document.Numbers("GB/s", "B/cycle"), levelColumns(), document.Words(""))
	t.Note = "Each level shows the share of its read roof, then of its copy roof, " +
		"for which each byte counts as read and as written. " +
		"One thread is assumed unless the benchmark or --work says otherwise."
	for _, r := range f.ByteRates {
		perCycle := phrase.None
		if r.PerCycle != nil {
			perCycle = phrase.Short(*r.PerCycle)
		}
		shares := phrase.Each(record.Levels(), func(level roofline.Level) string {
			return cellOf(r.OfRead, level, phrase.Percent) + " / " + cellOf(r.OfCopy, level, phrase.Percent)
		})
		notes := strings.Join(phrase.Sentences(r.Notes), " ")
		t.Add(slices.Concat([]string{r.Name, string(r.Policy), phrase.Short(r.GBps), perCycle},
			shares, []string{notes})...)
	}
	return t
}
