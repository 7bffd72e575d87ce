package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// familyTable has a column for each segment of the family's names.
func (f figures) familyTable(family record.Family, title string) *document.Table {
	row, cases := family.Row(), f.Family(family)
	keys := phrase.Each(row.Segments, func(s record.Segment) string { return s.Key })
	units, second := []string{f.delivered(string(row.Unit)), "95% CI"}, record.Name{Family: family}.SecondUnit()
	if second != "" {
		units = append(units, f.delivered(string(second)))
	}
	probed := slices.ContainsFunc(cases, (*profile.Case).WasProbed)
	if probed {
		for _, unit := range []record.Unit{row.Unit, row.PerCycle} {
			if unit != "" {
				units = append(units, string(unit)+", quiet")
			}
		}
		units = append(units, "time quiet")
	}
	t := document.NewTable(title, document.Words(keys...), document.Numbers(units...), document.Words("kernel"))
	for _, c := range cases {
		cells := append(c.Name.Values(), medianCells(c)...)
		if second != "" {
			cells = append(cells, secondCell(c))
		}
		if probed {
			cells = append(cells, quietCells(c)...)
		}
		t.Add(append(cells, kernelOf(c))...)
	}
	t.Note = f.whyNotProbed(cases)
	if slices.ContainsFunc(cases, func(c *profile.Case) bool { return f.Limit(c.Name) != c }) {
		t.Note = strings.TrimSpace(t.Note + " A row is one case. Elsewhere a level's read bandwidth is that of the fastest case that reads it in order.")
	}
	return t
}

// secondCell takes a nil case too.
func secondCell(c *profile.Case) string {
	if c == nil || c.Second == nil {
		return phrase.None
	}
	return phrase.Measured(c.Second)
}

func quietCells(c *profile.Case) []string {
	cells := medianCells(c.Quiet)[:1]
	if c.Name.Family.Row().PerCycle != "" {
		cells = append(cells, secondCell(c.Quiet))
	}
	if !c.WasProbed() {
		return append(cells, phrase.None)
	}
	return append(cells, fmt.Sprintf("%.0f%%", 100*c.QuietShare()))
}

// whyNotProbed returns "" for a profile without any quiet figures, whose summary says why.
func (f figures) whyNotProbed(cases []*profile.Case) string {
	var reasons []string
	for _, c := range cases {
		if why := wording.WhyNotProbed(c); f.WasProbed() && !c.WasProbed() && !slices.Contains(reasons, why) {
			reasons = append(reasons, why)
		}
	}
	return strings.Join(reasons, " ")
}

// medianCells returns a case's median and its interval. The case may be nil.
func medianCells(c *profile.Case) []string {
	if c == nil {
		return []string{phrase.None, phrase.None}
	}
	return []string{phrase.Measured(&c.Summary), phrase.Spread(&c.Summary)}
}

func kernelOf(c *profile.Case) string {
	switch {
	case c.Setup == nil:
		return "unknown"
	case c.Setup.Portable:
		return c.Setup.Kernel + " (plain Go, not a roof)"
	default:
		return c.Setup.Kernel
	}
}

// orNone words a value of which zero means that there is none.
func orNone[T int | int64 | float64](value T, word func(T) string) string {
	if value == 0 {
		return phrase.None
	}
	return word(value)
}

func (f figures) levelTable() *document.Table {
	t := document.NewTable("Declared and usable sizes",
		document.Words("level"), document.Numbers("declared", "usable", "ns/load"), document.Words("verdict"))
	t.Note = fmt.Sprintf("The usable size is what one core could use, from the latency sweep. "+
		"It agrees if it is within a factor of %g.", profile.Agreement)
	if f.WasProbed() {
		t.Note += " Sizes and latencies are from quiet figures wherever there are some."
	}
	for _, l := range f.Levels {
		latency := orNone(l.Nanos, phrase.Short)
		if own := f.LatencyAt(l.Level); own != nil && own.Median == l.Nanos {
			latency = f.labelled(phrase.Measured(&own.Summary), own)
		}
		t.Add(string(l.Level), orNone(l.Declared, bytesize.Format), orNone(l.Usable(), bytesize.Rough), latency, string(l.Verdict))
	}
	return t
}

// setupAt returns how a level was measured under a policy, or nil.
func (f figures) setupAt(level roofline.Level, policy roofline.Policy) *profile.Setup {
	for _, c := range f.Cases {
		if n := c.Name; n.Level == level && n.Policy == policy && c.Setup != nil && n.Family.Row().Tier == record.Main {
			return c.Setup
		}
	}
	return nil
}

func (f figures) workingSetTable() *document.Table {
	t := document.NewTable("Working sets", document.Words("level", "policy"),
		document.Numbers("workers", "per worker", "cache share", "pages"), document.Words("pinned"))
	if chase := f.LatencyAt(roofline.L2); chase != nil && chase.Setup != nil && chase.Setup.Window > 0 {
		t.Note = "These are the sizes for bandwidth. L2's latency is measured on " + bytesize.Format(chase.Setup.WorkingSet) +
			", since on more the time to look up page addresses would be added to it."
	}
	for _, level := range record.Levels() {
		for _, policy := range f.Policies() {
			s := f.setupAt(level, policy)
			if s == nil {
				continue
			}
			name := string(level)
			if s.PartlyL2 {
				name += " (partly L2)"
			}
			t.Add(name, string(policy), strconv.Itoa(s.Workers()), orNone(s.WorkingSet, bytesize.Format),
				orNone(s.CacheShare, bytesize.Format), orNone(s.PageSize, bytesize.Format), phrase.YesOrNo(s.Pinned))
		}
	}
	return t
}

func (f figures) ridgeTable() *document.Table {
	t := document.NewTable("Ridge points", document.Words("dtype", "policy", "peak"), levelColumns())
	t.Note = "Operations per byte read. Below its ridge, a level's bandwidth is the limit; above it, compute is."
	add := func(p *profile.Profile, peak *profile.Case) {
		cells, hasRidge := append(peak.Name.Values(), f.labelled(phrase.Measured(&peak.Summary), peak)), false
		for _, level := range record.Levels() {
			cell := phrase.None
			if roof, known := p.Roof(peak.Name.DType, peak.Name.Policy, level); known {
				cell, hasRidge = ridgeText(roof.Ridge()), true
			}
			cells = append(cells, cell)
		}
		if hasRidge {
			t.Add(cells...)
		}
	}
	atBest := f.AtBest()
	for _, peak := range f.Family(record.Compute) {
		if peak.Quiet != nil {
			add(atBest, peak.Quiet)
		}
		add(f.Profile, peak)
	}
	if f.WasProbed() {
		t.Note += " The roofline chart marks the ridges of the quiet rows. Where a level has no quiet bandwidth, those rows use its delivered one."
	}
	return t
}

func levelColumns() []document.Column {
	return document.Numbers(phrase.Each(record.Levels(), func(l roofline.Level) string { return string(l) })...)
}

// latencyAndReads has a row for each name, in which its two kinds stand side by side.
func (f figures) latencyAndReads(family record.Family, t *document.Table,
	key func(record.Name) []string) *document.Table {
	t.Columns = append(t.Columns, document.Numbers(f.delivered("ns/load"), "95% CI", f.delivered("GB/s"), "95% CI")...)
	probed := slices.ContainsFunc(f.Family(family), (*profile.Case).WasProbed)
	if probed {
		t.Columns = append(t.Columns, document.Numbers("ns/load, quiet", "GB/s, quiet")...)
	}
	quiet := f.Quietly()
	seen := map[record.Name]bool{}
	for _, c := range f.Family(family) {
		latency, reads := c.Name, c.Name
		latency.Kind, reads.Kind = record.OfLatency, record.OfReads
		if !seen[latency] {
			cells := slices.Concat(key(c.Name), medianCells(f.Find(latency)), medianCells(f.Find(reads)))
			if probed {
				cells = append(cells, medianCells(quiet.Find(latency))[0], medianCells(quiet.Find(reads))[0])
			}
			t.Add(cells...)
		}
		seen[latency] = true
	}
	return t
}

func (f figures) sweepTable() *document.Table {
	return f.latencyAndReads(record.Sweep, document.NewTable("Sweep", document.Numbers("size")),
		func(n record.Name) []string { return []string{bytesize.Format(n.Bytes)} })
}

func (f figures) numaTable() *document.Table {
	return f.latencyAndReads(record.NUMA,
		document.NewTable("NUMA", document.Numbers("cores of node", "memory of node")),
		func(n record.Name) []string { return []string{strconv.Itoa(n.From), strconv.Itoa(n.To)} })
}

func (f figures) intensityTable() *document.Table {
	t := document.NewTable("One kernel along the roofline", document.Words("level"),
		document.Numbers("OP/B", f.delivered("GOP/s"), "95% CI", "of roof"))
	for _, c := range f.Family(record.Intensity) {
		intensity, share := f.ShareOfRoof(c)
		t.Add(string(c.Name.Level), phrase.Short(intensity), phrase.Measured(&c.Summary),
			phrase.Spread(&c.Summary), orNone(share.Value, phrase.Percent))
	}
	return t
}

func (f figures) unpooledTable() *document.Table {
	t := document.NewTable("Unpooled samples", document.Words("benchmark"),
		document.Numbers("median"), document.Words("unit"),
		document.Numbers("95% CI"), document.Words("kernel"), document.Numbers("workers", "working set"))
	for _, c := range f.Unpooled {
		taken := c.Setup.Conditions()
		t.Add(c.Name.String(), phrase.Measured(&c.Summary), string(c.Name.Unit()), phrase.Spread(&c.Summary), kernelOf(c),
			orNone(taken.Workers, strconv.Itoa), orNone(taken.WorkingSet, bytesize.Format))
	}
	return t
}

func (f figures) skippedTable() *document.Table {
	t := document.NewTable("Not measured", document.Words("benchmark", "reason"))
	for _, skip := range f.Skipped {
		t.Add(skip.Benchmark, skip.Reason)
	}
	return t
}

// benchmarkTable names the package and the processor only where they change.
func (f figures) benchmarkTable() *document.Table {
	t := document.NewTable("Other benchmarks", document.Words("benchmark"), document.Numbers("samples", "median"),
		document.Words("unit"), document.Numbers("95% CI"), document.Words("other medians"))
	t.Rows = make([][]string, 0, len(f.Benchmarks)+1)
	previous := ""
	for _, b := range f.Benchmarks {
		if origin := f.originOf(b); origin != previous {
			t.Add("["+cmp.Or(origin, "no package")+"]", "", "", "", "", "")
			previous = origin
		}
		first := &b.Metrics[0]
		others := phrase.Each(b.Metrics[1:],
			func(m profile.Metric) string { return phrase.Measured(&m.Summary) + " " + m.Unit })
		t.Add(b.Name, strconv.Itoa(len(first.Samples)), phrase.Measured(&first.Summary), first.Unit,
			phrase.Spread(&first.Summary), strings.Join(others, ", "))
	}
	return t
}

func (f figures) originOf(b *profile.Benchmark) string {
	origin := b.Package
	if b.Processor != f.Processor && b.Processor != "" {
		origin += " on " + b.Processor
	}
	if b.Labels != "" {
		origin += " " + b.Labels
	}
	return strings.TrimSpace(origin)
}
