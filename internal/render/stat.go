package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// StatText writes each run's tables, and ends with its bottleneck.
func StatText(w io.Writer, runs []*topdown.Run) error {
	var tables []*Table
	for _, run := range runs {
		tables = append(tables, usageTable(run), countTable(run), rateTable(run), seriesTable("By core", run.Cores), seriesTable("Over time", run.Intervals),
			treeTable(run.Processes), Bullets("Notes", run.Notes), topDownTable(run))
	}
	return TextTables(w, tables...)
}

// StatJSON writes the runs under one key, so that later releases can add others.
func StatJSON(w io.Writer, runs []*topdown.Run) error {
	return JSON(w, map[string][]*topdown.Run{"runs": runs})
}

func scoped(scope, name string) string {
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
		{"block input", "B", u.BytesIn}, {"block output", "B", u.BytesOut}, {peak, "B", u.PeakMemory},
	}, func(row usageRow) bool { return row.value == nil })
}

func usageTable(run *topdown.Run) *Table {
	t := &Table{Title: "Run"}
	if run.Command != "" {
		t.Add("command", run.Command)
	}
	if run.Repeats > 0 {
		t.Add("mean of", Count(run.Repeats, "run"))
	}
	for _, row := range usageRows(run.Usage) {
		if row.unit == "B" {
			t.Add(row.name, bytesize.Format(int64(*row.value)))
		} else {
			t.Add(row.name, Number(*row.value)+" "+row.unit)
		}
	}
	return t
}

func countTable(run *topdown.Run) *Table {
	t := &Table{Title: "Counts", Columns: []string{"event", ">count", "", ">counted", ">"}}
	for _, c := range run.Counts {
		row := []string{scoped(c.Scope, string(c.Event)), c.Missing, "", "", ""}
		if c.Value != nil {
			row[1], row[2], row[3] = Number(*c.Value), c.Unit, Percent(c.Counted)
			if c.Unit == "" {
				row[1] = strconv.FormatFloat(*c.Value, 'f', 0, 64)
			}
		}
		if c.Deviation > 0 {
			row[4] = "±" + Percent(c.Deviation)
		}
		t.Add(row...)
	}
	return t
}

func rateTable(run *topdown.Run) *Table {
	t := &Table{Title: "Rates", Columns: []string{"rate", ">value", ""}}
	for _, rate := range run.Rates {
		t.Add(scoped(rate.Scope, rate.Name), Short(rate.Value), rate.Unit)
	}
	return t
}

// topDownTable shows the second level and SMT contention only if they were asked for.
func topDownTable(run *topdown.Run) *Table {
	t := &Table{Title: "Top-down", Columns: []string{"slots", ">share"}, Note: run.Bottleneck}
	contended := run.Detailed && slices.ContainsFunc(run.TopDown, func(s topdown.Shares) bool { return s.SMT > 0 })
	if contended {
		t.Columns = append(t.Columns, ">with SMT")
	}
	add := func(name string, c topdown.Category) {
		t.Add([]string{name, fmt.Sprintf("%.1f%%", c.Percent), fmt.Sprintf("%.1f%%", c.OfAll)}[:len(t.Columns)]...)
	}
	for _, shares := range run.TopDown {
		for _, c := range shares.Categories {
			add(scoped(shares.Scope, c.Name), c)
			for i := 0; run.Detailed && i < len(c.Parts); i++ {
				add("  "+c.Parts[i].Name, c.Parts[i])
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
			rates = append(rates, topdown.Rate{Scope: shares.Scope, Name: c.Name, Value: c.Percent, Unit: percentOfSlots})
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
	unit := strings.NewReplacer("per 1000 instructions", "/1000", "per CPU second", "/s", percentOfSlots, "%").Replace(rate.Unit)
	return strings.TrimSpace(scoped(rate.Scope, rate.Name) + " " + unit)
}

func readingLabel(r *topdown.Reading) string { return cmp.Or(r.Label, fmt.Sprintf("%.3f s", r.End)) }

func seriesTable(title string, readings []*topdown.Reading) *Table {
	t := &Table{Title: title, Columns: []string{">"}}
	for _, r := range readings {
		for _, rate := range figuresOf(r) {
			if column := ">" + heading(rate); !slices.Contains(t.Columns, column) {
				t.Columns = append(t.Columns, column)
			}
		}
	}
	for _, r := range readings {
		row := slices.Repeat([]string{none}, len(t.Columns))
		row[0] = readingLabel(r)
		for _, rate := range figuresOf(r) {
			row[slices.Index(t.Columns, ">"+heading(rate))] = Short(rate.Value)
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

func treeTable(processes []*topdown.Process) *Table {
	t := &Table{Title: "Processes", Columns: []string{"process", ">PID", ">elapsed", ">own CPU time"}}
	seconds := func(s *float64) string {
		if s == nil {
			return "still running"
		}
		return Duration(*s * 1e9)
	}
	walkTree(processes, 0, func(p *topdown.Process, depth int) {
		t.Add(strings.Repeat("  ", min(depth, 30))+p.Name, strconv.Itoa(p.PID), seconds(p.Elapsed), seconds(p.CPU))
	})
	return t
}

// StatCSV writes one row for each figure. What was not counted has no value.
func StatCSV(w io.Writer, runs []*topdown.Run) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for out.Error.
	_ = out.Write(strings.Fields("run part kind scope name value unit counted note"))
	for i, run := range runs {
		row := func(part, kind, scope, name string, value *float64, unit, counted, note string) {
			cells := []string{strconv.Itoa(i + 1), CSVText(part), kind, CSVText(scope), CSVText(name), "", CSVText(unit), counted, CSVText(note)}
			if value != nil {
				cells[5] = CSVNumber(*value)
			}
			_ = out.Write(cells)
		}
		for _, u := range usageRows(run.Usage) {
			row("total", "usage", "", u.name, u.value, u.unit, "", "")
		}
		for j, r := range slices.Concat([]*topdown.Reading{&run.Reading}, run.Cores, run.Intervals) {
			part := "total"
			if j > 0 {
				part = readingLabel(r)
			}
			for _, c := range r.Counts {
				row(part, "count", c.Scope, string(c.Event), c.Value, c.Unit, CSVNumber(c.Counted), c.Missing)
			}
			for _, rate := range r.Rates {
				row(part, "rate", rate.Scope, rate.Name, &rate.Value, rate.Unit, "", "")
			}
			for _, shares := range r.TopDown {
				for _, c := range shares.Categories {
					row(part, "topdown", shares.Scope, c.Name, &c.Percent, "%", "", "")
					for _, sub := range c.Parts {
						row(part, "topdown", shares.Scope, c.Name+"/"+sub.Name, &sub.Percent, "%", "", "")
					}
				}
				if shares.SMT > 0 {
					row(part, "topdown", shares.Scope, "SMT contention", &shares.SMT, "% of all slots", "", "")
				}
			}
		}
		walkTree(run.Processes, 0, func(p *topdown.Process, depth int) {
			row(strconv.Itoa(p.PID), "process", "", p.Name, p.CPU, "s", "", "depth "+strconv.Itoa(depth))
		})
		for _, note := range append(slices.Clone(run.Notes), run.Bottleneck) {
			if note != "" {
				row("total", "note", "", "", nil, "", "", note)
			}
		}
	}
	out.Flush()
	return out.Error()
}
