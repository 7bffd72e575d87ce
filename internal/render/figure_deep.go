package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func byMedian(a, b *profile.Case) int { return cmp.Compare(a.Median, b.Median) }

func (f figures) loadedView() document.View {
	cases := slices.DeleteFunc(f.Family(record.Loaded), func(m *profile.Case) bool { return m.Second == nil })
	if len(cases) == 0 {
		return plotted("Latency against traffic", "The input has no traffic beside the latencies.")
	}
	slices.SortFunc(cases, func(a, b *profile.Case) int { return cmp.Compare(a.Second.Median, b.Second.Median) })
	idle, busy := cases[0], cases[len(cases)-1]
	line := curveOf(cases, levelColor(roofline.RAM), "", func(m *profile.Case) float64 { return m.Second.Median })
	return plotted("Latency against traffic",
		fmt.Sprintf("Latency goes from %s ns at %s GB/s to %s ns at %s GB/s.", phrase.Short(idle.Median),
			phrase.Short(idle.Second.Median), phrase.Short(busy.Median), phrase.Short(busy.Second.Median)),
		&chart.XY{
			Height: 230, X: chart.Axis{Label: "GB/s of all cores"},
			Y: chart.Axis{Label: "ns per load"}, Lines: []chart.Line{line},
		})
}

func (f figures) chainsView() document.View {
	cases := f.Family(record.Chains)
	best, worst := slices.MinFunc(cases, byMedian), slices.MaxFunc(cases, byMedian)
	panel := &chart.XY{
		Height: 230, X: chart.Axis{Label: "chains", Log: true, Ticks: []float64{1, 2, 4, 8, 16, 32}},
		Y: chart.Axis{Label: "ns per load", Log: true},
	}
	panel.Lines = []chart.Line{curveOf(cases, levelColor(roofline.RAM), "",
		func(c *profile.Case) float64 { return float64(c.Name.Chains) })}
	return plotted("Time per load by independent chains",
		fmt.Sprintf("With %s, one core overlaps about %.0f misses.",
			phrase.Count(best.Name.Chains, "chain"), worst.Median/best.Median), panel)
}

func (f figures) tlbView() document.View {
	panel := &chart.XY{Height: 230, X: sizeAxis("memory spanned"), Y: chart.Axis{Label: "ns per load", Log: true}}
	for i, pages := range []record.Kind{record.SmallPages, record.HugePages} {
		panel.Lines = append(panel.Lines,
			curveOf(f.Sweep(record.TLB, pages), chart.Hue(3-3*i), string(pages)+" pages", bytesOf))
	}
	finding := "Small pages are never much slower than huge ones here."
	switch cost := f.PageCost(); {
	case !cost.Granted:
		finding = "There were no huge pages, so both curves are of small ones."
	case cost.Bytes > 0:
		finding = fmt.Sprintf("Small pages cost most over %s, where a load takes %.1f times as long as on huge ones.",
			bytesize.Format(cost.Bytes), cost.Ratio)
	}
	return plotted("One load per page, on small and huge pages", finding, panel)
}

// heat draws a family's cases of one kind by their two ends.
func (f figures) heat(like record.Name, title, prefix string, symmetric bool) *chart.Heat {
	const most = record.MostSampledCores
	var ends []int
	for _, m := range f.Family(like.Family) {
		ends = append(ends, m.Name.From, m.Name.To)
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	ends = ends[:min(len(ends), most)]
	h := &chart.Heat{Title: title, Format: func(v float64) string { return phrase.Significant(v, 2) }}
	for _, from := range ends {
		row := slices.Repeat([]float64{math.NaN()}, len(ends))
		for i, to := range ends {
			like.From, like.To = from, to
			if symmetric {
				like.From, like.To = min(from, to), max(from, to)
			}
			if m := f.Find(like); m != nil {
				row[i] = m.Median
			}
		}
		h.Rows = append(h.Rows, prefix+strconv.Itoa(from))
		h.Columns = append(h.Columns, strconv.Itoa(from))
		h.Values = append(h.Values, row)
	}
	return h
}

func (f figures) coreView() document.View {
	cases := f.Family(record.CoreToCore)
	finding := fmt.Sprintf("A hop takes from %s to %s ns",
		phrase.Short(slices.MinFunc(cases, byMedian).Median), phrase.Short(slices.MaxFunc(cases, byMedian).Median))
	if len(cases) == 1 {
		finding = fmt.Sprintf("A hop takes %s ns", phrase.Short(cases[0].Median))
	}
	if len(f.Family(record.Pair)) > 0 && f.Find(record.PeakOf(roofline.Float32, roofline.Single)) != nil {
		finding += fmt.Sprintf(", and %d of %s behave like SMT siblings", len(f.Siblings),
			phrase.Count(len(cases), "pair"))
	}
	return plotted("Core-to-core latency", finding+".",
		f.heat(record.Name{Family: record.CoreToCore}, "ns per hop", "CPU ", true))
}

func (f figures) sharingView() document.View {
	var notes footnotes
	panel := &chart.Rows{
		Labels:  []string{"on separate lines", "on one line"},
		Columns: []chart.Column{{Axis: chart.Axis{Label: "ns per atomic add"}}},
	}
	names := []record.Name{
		{Family: record.Sharing, Kind: record.OwnLines},
		{Family: record.Sharing, Kind: record.OneLine},
	}
	for _, name := range names {
		panel.Columns[0].Cells = append(panel.Columns[0].Cells, f.barCell(name, chart.Sky, &notes))
	}
	view := plotted("The cost of false sharing", "The input lacks one of the two cases.", panel)
	if apart, together := f.Find(names[0]), f.Find(names[1]); apart != nil && together != nil {
		view.Finding = fmt.Sprintf("Sharing a line makes each add %.1f times as slow.", together.Median/apart.Median)
	}
	view.Figure.Notes = notes.lines()
	return view
}

func (f figures) numaView() document.View {
	reads := slices.DeleteFunc(f.Family(record.NUMA),
		func(m *profile.Case) bool { return m.Name.Kind != record.OfReads })
	finding := "The input has only the latencies."
	if len(reads) > 0 {
		finding = fmt.Sprintf("A node reads between %s and %s GB/s, depending on where its memory is.",
			phrase.Short(slices.MinFunc(reads, byMedian).Median),
			phrase.Short(slices.MaxFunc(reads, byMedian).Median))
	}
	return plotted("Latency and bandwidth between NUMA nodes", finding,
		f.heat(record.Name{Family: record.NUMA, Kind: record.OfLatency}, "ns per load", "node ", false),
		f.heat(record.Name{Family: record.NUMA, Kind: record.OfReads}, "GB/s", "node ", false))
}

func writesOf(c *profile.Case) float64 { return float64(c.Name.WritePercent) }

func (f figures) mixView() document.View {
	panel := &chart.XY{
		Height: 230, X: chart.Axis{Label: "% of bytes written", Min: -3, Max: 103, Fixed: true},
		Y: chart.Axis{Label: "GB/s"},
	}
	for i, policy := range f.Policies() {
		cases := f.Select(func(n record.Name) bool { return n.Family == record.Mix && n.Policy == policy })
		if len(cases) > 0 {
			panel.Lines = append(panel.Lines, curveOf(cases, chart.Hue(i), f.policyTitle(policy), writesOf))
		}
	}
	best := slices.MaxFunc(f.Family(record.Mix), byMedian)
	return plotted("RAM bandwidth by share of writes",
		fmt.Sprintf("%s, RAM moves the most with %d%% writes: %s GB/s.",
			phrase.OnCores(best.Name.Policy), best.Name.WritePercent, phrase.Short(best.Median)), panel)
}

func (f figures) intensityView() document.View {
	const title = "One kernel swept over the float32 roofline"
	c, peak := newRoofChart(), f.peak(roofline.Float32, roofline.Single)
	c.Height = 320
	var shares []float64
	for _, level := range record.Levels() {
		cases := f.Select(func(n record.Name) bool { return n.Family == record.Intensity && n.Level == level })
		read := f.Limit(record.ReadAt(level, roofline.Single))
		if len(cases) == 0 || read == nil || peak == nil {
			continue
		}
		c.slope(&read.Summary, peak.Median, chart.Line{
			Color: levelColor(level),
			Width: 2, Placement: chart.Above, Label: fmt.Sprintf("%s  %s GB/s", level, phrase.Short(read.Median)),
		})
		for _, m := range cases {
			intensity, share := f.ShareOfRoof(m)
			c.Points, shares = append(c.Points,
				chart.Point{X: intensity, Y: m.Median, Radius: 3.5, Color: levelColor(level)}), append(shares, share)
			c.include(intensity/1.5, m.Median/1.5)
			c.include(intensity*1.5, m.Median*1.2)
		}
	}
	if shares == nil {
		return plotted(title, "The input lacks the roof to hold this kernel to.")
	}
	c.flat(&peak.Summary, chart.Line{Color: chart.Ink, Width: 2, Label: "peak"})
	return plotted(title, fmt.Sprintf("The kernel reaches from %s to %s of the roof.",
		phrase.Percent(slices.Min(shares)), phrase.Percent(slices.Max(shares))), &c.XY)
}
