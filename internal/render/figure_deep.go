package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// deepSections gives each family of a deep run its figure, or the reason why it has none.
func (f figures) deepSections() (sections []Section) {
	if len(f.Deep) == 0 {
		return nil
	}
	for _, s := range []struct {
		family           record.Family
		heading, reading string
		view             func() View
	}{
		{record.Loaded, "Loaded latency", "One core chases pointers in RAM while the others read ever harder. " +
			"Where the curve turns up, requests have begun to queue.", f.loadedView},
		{record.Chains, "Memory-level parallelism", "One core follows several independent chases at once. " +
			"Time per load falls until the core can keep no more misses in flight.", f.chainsView},
		{record.TLB, "TLB reach", "One load on each 4 KiB, on small pages and on huge ones. The data is the same, so the gap is the cost of address translation. " +
			"In a VM whose host uses small pages, huge ones gain little.", f.tlbView},
		{record.CoreToCore, "Core-to-core latency", "The time to hand a cache line from one CPU to another, on up to 16 sampled cores. " +
			"Blocks of one shade are cores that share a cache or a die.", f.coreView},
		{record.Sharing, "False sharing", "Two cores each add to a counter of their own. Only the counters' place in memory differs.", f.sharingView},
		{record.NUMA, "NUMA", "Rows are the node that runs, and columns the node that holds the memory. One core chases, and all of a node's cores read.", f.numaView},
		{record.Mix, "Reads and writes", "RAM's bandwidth by the share of bytes written. Up to a half, the lines written were also read; at 100% they were not. " +
			"A workload with a known mix is held to this curve.", f.mixView},
		{record.Intensity, "A check of the model", "One kernel does more and more float32 FMAs for each byte that it reads. " +
			"If the roofline is true, its dots lie just under the lines.", f.intensityView},
	} {
		view := View{Figure: &chart.Figure{Title: s.heading, Notes: []string{"Not measured: " + f.whyFamilyMissing(s.family) + "."}}}
		if len(f.family(s.family)) > 0 {
			view = s.view()
		}
		sections = append(sections, Section{strings.ToLower(string(s.family)), s.heading, s.reading, []View{view}})
	}
	return sections
}

func plotted(title, finding string, panels ...chart.Panel) View {
	return View{Finding: finding, Figure: &chart.Figure{Title: title, Panels: panels}}
}

func byMedian(a, b *report.Measurement) int { return cmp.Compare(a.Median, b.Median) }

func (f figures) loadedView() View {
	cases := slices.DeleteFunc(f.family(record.Loaded), func(m *report.Measurement) bool { return m.Traffic == nil })
	if len(cases) == 0 {
		return plotted("Latency against traffic", "The input has no traffic beside the latencies.")
	}
	slices.SortFunc(cases, func(a, b *report.Measurement) int { return cmp.Compare(a.Traffic.Median, b.Traffic.Median) })
	idle, busy := cases[0], cases[len(cases)-1]
	line := curveOf(cases, levelColor(roofline.RAM), "", func(m *report.Measurement) float64 { return m.Traffic.Median })
	return plotted("Latency against traffic",
		fmt.Sprintf("Latency goes from %s ns at %s GB/s to %s ns at %s GB/s.", Short(idle.Median), Short(idle.Traffic.Median), Short(busy.Median), Short(busy.Traffic.Median)),
		&chart.XY{Height: 230, X: chart.Axis{Label: "GB/s of all cores"}, Y: chart.Axis{Label: "ns per load"}, Lines: []chart.Line{line}})
}

func (f figures) chainsView() View {
	cases := f.family(record.Chains)
	best, worst := slices.MinFunc(cases, byMedian), slices.MaxFunc(cases, byMedian)
	panel := &chart.XY{Height: 230, X: chart.Axis{Label: "chains", Log: true, Ticks: []float64{1, 2, 4, 8, 16, 32}}, Y: chart.Axis{Label: "ns per load", Log: true}}
	panel.Lines = []chart.Line{curveOf(f.series(record.Name{Family: record.Chains, Level: nameOf(best).Level}), levelColor(roofline.RAM), "", amountOf)}
	return plotted("Time per load by independent chains",
		fmt.Sprintf("With %s, one core overlaps about %.0f misses.", Count(int(amountOf(best)), "chain"), worst.Median/best.Median), panel)
}

func (f figures) tlbView() View {
	panel := &chart.XY{Height: 230, X: sizeAxis("memory spanned"), Y: chart.Axis{Label: "ns per load", Log: true}}
	for i, pages := range []record.Kind{record.SmallPages, record.HugePages} {
		panel.Lines = append(panel.Lines, curveOf(f.series(record.Name{Family: record.TLB, Kind: pages}), chart.Hue(3-3*i), string(pages)+" pages", amountOf))
	}
	finding, widest := "Small pages are never much slower than huge ones here.", 1.3
	granted := true
	for _, small := range f.series(record.Name{Family: record.TLB, Kind: record.SmallPages}) {
		huge := f.byName[record.Name{Family: record.TLB, Kind: record.HugePages, Amount: nameOf(small).Amount}]
		granted = granted && (huge == nil || huge.Setup == nil || huge.Setup.HugePages)
		if huge != nil && small.Median > widest*huge.Median {
			widest = small.Median / huge.Median
			finding = fmt.Sprintf("Small pages cost most over %s, where a load takes %.1f times as long as on huge ones.", bytesize.Format(nameOf(small).Amount), widest)
		}
	}
	if !granted {
		finding = "The host granted no huge pages, so both curves are of small ones."
	}
	return plotted("One load per page, on small and huge pages", finding, panel)
}

// heat draws a family's cases of one kind by their two ends.
func (f figures) heat(like record.Name, title, prefix string, symmetric bool) *chart.Heat {
	const most = 16
	var ends []int
	for _, m := range f.family(like.Family) {
		ends = append(ends, nameOf(m).From, nameOf(m).To)
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	ends = ends[:min(len(ends), most)]
	h := &chart.Heat{Title: title, Format: func(v float64) string { return significant(v, 2) }}
	for _, from := range ends {
		row := slices.Repeat([]float64{math.NaN()}, len(ends))
		for i, to := range ends {
			if like.From, like.To = from, to; symmetric {
				like.From, like.To = min(from, to), max(from, to)
			}
			if m := f.byName[like]; m != nil {
				row[i] = m.Median
			}
		}
		h.Rows, h.Columns, h.Values = append(h.Rows, prefix+strconv.Itoa(from)), append(h.Columns, strconv.Itoa(from)), append(h.Values, row)
	}
	return h
}

func (f figures) coreView() View {
	cases := f.family(record.CoreToCore)
	finding := fmt.Sprintf("A hop takes from %s to %s ns", Short(slices.MinFunc(cases, byMedian).Median), Short(slices.MaxFunc(cases, byMedian).Median))
	if len(cases) == 1 {
		finding = fmt.Sprintf("A hop takes %s ns", Short(cases[0].Median))
	}
	if len(f.family(record.Pair)) > 0 && f.Compute[roofline.Float32][roofline.Single] != nil {
		finding += fmt.Sprintf(", and %d of %s behave like SMT siblings", len(f.Siblings), Count(len(cases), "pair"))
	}
	return plotted("Core-to-core latency", finding+".", f.heat(record.Name{Family: record.CoreToCore}, "ns per hop", "CPU ", true))
}

func (f figures) sharingView() View {
	var notes footnotes
	panel := &chart.Rows{Labels: []string{"on separate lines", "on one line"}, Columns: []chart.Column{{Axis: chart.Axis{Label: "ns per atomic add"}}}}
	names := []record.Name{{Family: record.Sharing, Kind: record.OwnLines}, {Family: record.Sharing, Kind: record.OneLine}}
	for _, name := range names {
		panel.Columns[0].Cells = append(panel.Columns[0].Cells, f.barCell(name, chart.Sky, &notes))
	}
	view := plotted("The cost of false sharing", "The input lacks one of the two cases.", panel)
	if apart, together := f.byName[names[0]], f.byName[names[1]]; apart != nil && together != nil {
		view.Finding = fmt.Sprintf("Sharing a line makes each add %.1f times as slow.", together.Median/apart.Median)
	}
	view.Figure.Notes = notes.lines()
	return view
}

func (f figures) numaView() View {
	reads := slices.DeleteFunc(f.family(record.NUMA), func(m *report.Measurement) bool { return nameOf(m).Kind != record.OfReads })
	finding := "The input has only the latencies."
	if len(reads) > 0 {
		finding = fmt.Sprintf("A node reads between %s and %s GB/s, depending on where its memory is.",
			Short(slices.MinFunc(reads, byMedian).Median), Short(slices.MaxFunc(reads, byMedian).Median))
	}
	return plotted("Latency and bandwidth between NUMA nodes", finding,
		f.heat(record.Name{Family: record.NUMA, Kind: record.OfLatency}, "ns per load", "node ", false),
		f.heat(record.Name{Family: record.NUMA, Kind: record.OfReads}, "GB/s", "node ", false))
}

func (f figures) mixView() View {
	panel := &chart.XY{Height: 230, X: chart.Axis{Label: "% of bytes written", Min: -3, Max: 103, Fixed: true}, Y: chart.Axis{Label: "GB/s"}}
	for i, policy := range f.policies() {
		if cases := f.series(record.Name{Family: record.Mix, Level: roofline.RAM, Policy: policy}); len(cases) > 0 {
			panel.Lines = append(panel.Lines, curveOf(cases, chart.Hue(i), f.policyTitle(policy), amountOf))
		}
	}
	best := slices.MaxFunc(f.family(record.Mix), byMedian)
	return plotted("RAM bandwidth by share of writes",
		fmt.Sprintf("%s, RAM moves the most with %d%% writes: %s GB/s.", onCores(nameOf(best).Policy), nameOf(best).Amount, Short(best.Median)), panel)
}

func (f figures) intensityView() View {
	const title = "One kernel swept over the float32 roofline"
	c, peak := newRoofChart(), f.peak(roofline.Float32, roofline.Single)
	c.Height = 320
	var shares []float64
	for _, level := range record.Levels() {
		cases, read := f.series(record.Name{Family: record.Intensity, Level: level}), f.byName[readAt(level, roofline.Single)]
		if len(cases) == 0 || read == nil || peak == nil {
			continue
		}
		c.slope(&read.Summary, peak.Median, chart.Line{Color: levelColor(level), Width: 2, Placement: chart.Above, Label: fmt.Sprintf("%s  %s GB/s", level, Short(read.Median))})
		for _, m := range cases {
			intensity, share := f.shareOfRoof(m)
			c.Points, shares = append(c.Points, chart.Point{X: intensity, Y: m.Median, Radius: 3.5, Color: levelColor(level)}), append(shares, share)
			c.include(intensity/1.5, m.Median/1.5)
			c.include(intensity*1.5, m.Median*1.2)
		}
	}
	if shares == nil {
		return plotted(title, "The input lacks the roof to hold this kernel to.")
	}
	c.flat(&peak.Summary, chart.Line{Color: chart.Ink, Width: 2, Label: "peak"})
	return plotted(title, fmt.Sprintf("The kernel reaches from %s to %s of the roof.", Percent(slices.Min(shares)), Percent(slices.Max(shares))), &c.XY)
}
