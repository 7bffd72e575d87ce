package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// statJSON is the published JSON of `ridgeline stat`.
type statJSON struct {
	Runs []runJSON `json:"runs"`
}

type runJSON struct {
	*topdown.Run
	Bottleneck string `json:"bottleneck,omitempty"`
}

// Stat is the view of `ridgeline stat`. Each run's tables end with its bottleneck.
func Stat(runs []*topdown.Run) *document.Document {
	var published statJSON
	for _, run := range runs {
		published.Runs = append(published.Runs, runJSON{run, wording.Bottleneck(run.Bottleneck())})
	}
	return &document.Document{
		Title: statTitle(runs),
		Body: func(document.Medium) (body []document.Block) {
			for _, run := range runs {
				body = append(body, usageTable(run), countTable(run), rateTable(run),
					seriesTable(partsTitle(run), run.Cores), seriesTable("Over time", run.Intervals),
					treeTable(run.Processes),
					&document.List{Title: "Notes", Items: run.Notes}, topDownTable(run))
			}
			return body
		},
		Figures: func() []document.Section {
			return []document.Section{{
				ID: "slots", Heading: "Slots and rates", Views: []document.View{{Figure: statFigure(runs)}},
				Reading: "A slot is the core's chance to start one operation in one cycle. " +
					"Only those that retire do useful work.",
			}}
		},
		Records: func(add func(...document.Field)) { statRecords(runs, add) },
		Data:    func() (any, error) { return published, nil },
	}
}

func statTitle(runs []*topdown.Run) string {
	if len(runs) > 1 {
		return phrase.Count(len(runs), "run")
	}
	return cmp.Or(runs[0].Command, "perf stat")
}

func scoped[Name ~string](scope string, plain Name) string {
	name := string(plain)
	if pmu, modifier, found := strings.Cut(scope, ":"); found {
		scope, name = pmu, name+":"+modifier
	}
	return strings.TrimPrefix(scope+" "+name, " ")
}

type usageRow struct {
	name, unit string
	value      *float64
}

func usageRows(u topdown.Usage) []usageRow {
	peak := "peak memory"
	if u.PeakIsBound {
		peak += ", at most"
	}
	return slices.DeleteFunc([]usageRow{
		{"elapsed", "s", u.Elapsed}, {"user", "s", u.User}, {"system", "s", u.System}, {"busy cores", "", u.BusyCores},
		{"voluntary switches", "", u.Voluntary}, {"involuntary switches", "", u.Involuntary},
		{"minor faults", "", u.MinorFaults}, {"major faults", "", u.MajorFaults},
		{"block input", "B", u.BytesIn}, {"block output", "B", u.BytesOut}, {peak, "B", u.PeakMemory},
	}, func(row usageRow) bool { return row.value == nil })
}

func usageTable(run *topdown.Run) *document.Table {
	t := &document.Table{Title: "Run"}
	if run.Command != "" {
		t.Add("command", run.Command)
	}
	if run.Repeats > 0 {
		t.Add("mean of", phrase.Count(run.Repeats, "run"))
	}
	for _, row := range usageRows(run.Usage) {
		if row.unit == "B" {
			t.Add(row.name, bytesize.Format(int64(*row.value)))
		} else {
			t.Add(row.name, phrase.Number(*row.value)+" "+row.unit)
		}
	}
	return t
}

func countTable(run *topdown.Run) *document.Table {
	t := document.NewTable("Counts", document.Words("event"), document.Numbers("count"),
		document.Words(""), document.Numbers("counted", ""))
	for _, c := range run.Counts {
		row := []string{scoped(c.Scope, c.Event), c.Missing, "", "", ""}
		if c.Value != nil {
			row[1], row[2], row[3] = phrase.Number(*c.Value), c.Unit, phrase.Percent(c.Counted)
			if c.Unit == "" {
				row[1] = strconv.FormatFloat(*c.Value, 'f', 0, 64)
			}
		}
		if c.Deviation > 0 {
			row[4] = "±" + phrase.Percent(c.Deviation)
		}
		t.Add(row...)
	}
	return t
}

func rateTable(run *topdown.Run) *document.Table {
	t := document.NewTable("Rates", document.Words("rate"), document.Numbers("value"), document.Words(""))
	for _, rate := range run.Rates {
		t.Add(scoped(rate.Scope, rate.Name), phrase.Short(rate.Value), rate.Unit)
	}
	return t
}

// topDownTable shows the second level and SMT contention only if they were asked for.
func topDownTable(run *topdown.Run) *document.Table {
	t := document.NewTable("Top-down", document.Words("slots"), document.Numbers("share"))
	t.Note = wording.Bottleneck(run.Bottleneck())
	contended := run.Detailed && slices.ContainsFunc(run.TopDown, func(s topdown.Shares) bool { return s.SMT > 0 })
	if contended {
		t.Columns = append(t.Columns, document.Numbers("with SMT")...)
	}
	add := func(name string, c topdown.Category) {
		t.Add([]string{name, fmt.Sprintf("%.1f%%", c.Percent), fmt.Sprintf("%.1f%%", c.OfAll)}[:len(t.Columns)]...)
	}
	for _, shares := range run.TopDown {
		for _, c := range shares.Categories {
			add(scoped(shares.Scope, c.Name), c)
			for i := 0; run.Detailed && i < len(c.Parts); i++ {
				add("  "+string(c.Parts[i].Name), c.Parts[i])
			}
		}
		if contended {
			t.Add(scoped(shares.Scope, "SMT contention"), "", fmt.Sprintf("%.1f%%", shares.SMT))
		}
	}
	return t
}

// figuresOf flattens a reading's rates and first-level shares. Where it has neither, its counts stand in.
func figuresOf(r *topdown.Reading) []topdown.Rate {
	rates := slices.Clone(r.Rates)
	for _, shares := range r.TopDown {
		for _, c := range shares.Categories {
			rates = append(rates, topdown.Rate{
				Scope: shares.Scope, Name: string(c.Name),
				Value: c.Percent, Unit: percentOfSlots,
			})
		}
	}
	for i := 0; len(r.Rates)+len(r.TopDown) == 0 && i < len(r.Counts); i++ {
		if c := r.Counts[i]; c.Value != nil {
			rates = append(rates, topdown.Rate{Scope: c.Scope, Name: string(c.Event), Value: *c.Value, Unit: c.Unit})
		}
	}
	return rates
}

const percentOfSlots = "% of slots"

func heading(rate topdown.Rate) string {
	unit := strings.NewReplacer("per 1000 instructions", "/1000", "per CPU second",
		"/s", percentOfSlots, "%").Replace(rate.Unit)
	return strings.TrimSpace(scoped(rate.Scope, rate.Name) + " " + unit)
}

func readingLabel(r *topdown.Reading) string { return cmp.Or(r.Label, fmt.Sprintf("%.3f s", r.End)) }

func seriesTable(title string, readings []*topdown.Reading) *document.Table {
	headings := []string{""}
	for _, r := range readings {
		for _, rate := range figuresOf(r) {
			if !slices.Contains(headings, heading(rate)) {
				headings = append(headings, heading(rate))
			}
		}
	}
	t := document.NewTable(title, document.Numbers(headings...))
	for _, r := range readings {
		row := slices.Repeat([]string{phrase.None}, len(headings))
		row[0] = readingLabel(r)
		for _, rate := range figuresOf(r) {
			row[slices.Index(headings, heading(rate))] = phrase.Short(rate.Value)
		}
		t.Add(row...)
	}
	return t
}

// walkTree visits each process before its children.
func walkTree(processes []*topdown.Process, depth int, visit func(p *topdown.Process, depth int)) {
	for _, p := range processes {
		visit(p, depth)
		walkTree(p.Children, depth+1, visit)
	}
}

func treeTable(processes []*topdown.Process) *document.Table {
	t := document.NewTable("Processes", document.Words("process"), document.Numbers("PID", "elapsed", "own CPU time"))
	seconds := func(s *float64) string {
		if s == nil {
			return "still running"
		}
		return phrase.Duration(*s * 1e9)
	}
	walkTree(processes, 0, func(p *topdown.Process, depth int) {
		t.Add(strings.Repeat("  ", min(depth, 30))+p.Name, strconv.Itoa(p.PID), seconds(p.Elapsed), seconds(p.CPU))
	})
	return t
}

func partsTitle(run *topdown.Run) string {
	if run.ByThread {
		return "By thread"
	}
	return "By core"
}
