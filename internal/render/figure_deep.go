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
	"github.com/ridgeline-go/ridgeline/internal/stats"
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
		fmt.Sprintf("The delivered latency is %s at %s GB/s, and %s at %s GB/s. ",
			withUnit(idle, "ns"), phrase.Measured(idle.Second), withUnit(busy, "ns"), phrase.Measured(busy.Second))+phrase.Claim{
			Ratio: busy.Over(idle), Question: "whether that traffic slows a load",
			Says: func(times string) string { return "That traffic makes a load take " + times + " times as long" },
		}.Sentence(),
		&chart.XY{
			Height: 230, X: chart.Axis{Label: "GB/s of all cores"},
			Y: chart.Axis{Label: "ns per load"}, Lines: []chart.Line{line},
		})
}

func (f figures) chainsView() document.View {
	cases := f.Family(record.Chains)
	best, fewest := slices.MinFunc(cases, byMedian), slices.MinFunc(cases, func(a, b *profile.Case) int { return a.Name.Chains - b.Name.Chains })
	panel := &chart.XY{
		Height: 230, X: chart.Axis{Label: "chains", Log: true, Ticks: []float64{1, 2, 4, 8, 16, 32}},
		Y: chart.Axis{Label: "ns per load", Log: true},
	}
	panel.Lines = []chart.Line{curveOf(cases, levelColor(roofline.RAM), "",
		func(c *profile.Case) float64 { return float64(c.Name.Chains) })}
	return plotted("Time per load by independent chains",
		phrase.Claim{
			Ratio: fewest.Figure().Over(best.PickedFrom(len(cases))), Most: float64(best.Name.Chains) / float64(fewest.Name.Chains),
			Question: "how many misses one core overlaps",
			Says: func(times string) string {
				return fmt.Sprintf("With %s, one core overlaps %s times as many misses as with %d", phrase.Count(best.Name.Chains, "chain"), times, fewest.Name.Chains)
			},
		}.Sentence(), panel)
}

func (f figures) tlbView() document.View {
	panel := &chart.XY{Height: 230, X: sizeAxis("memory spanned"), Y: chart.Axis{Label: "ns per load", Log: true}}
	for i, pages := range []record.Kind{record.SmallPages, record.HugePages} {
		panel.Lines = append(panel.Lines,
			curveOf(f.Sweep(record.TLB, pages), chart.Hue(3-3*i), string(pages)+" pages", bytesOf))
	}
	finding := "The input lacks one of the two curves."
	switch cost := f.PageCost(); {
	case !cost.Granted:
		finding = "There were no huge pages, so both curves are of small ones."
	case cost.Bytes > 0:
		finding = phrase.Claim{
			Ratio: cost.Ratio, Question: "whether small pages slow a load",
			Says: func(times string) string {
				return fmt.Sprintf("Over %s, a load takes %s times as long on small pages as on huge ones", bytesize.Format(cost.Bytes), times)
			},
		}.Sentence()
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
	finding := fmt.Sprintf("As delivered, a hop takes %s.", phrase.Extent(summariesOf(cases), "ns"))
	if len(f.Siblings) > 0 {
		finding += fmt.Sprintf(" Pairs that behave like two threads of one core: %d of %d.", len(f.Siblings), len(cases))
	}
	return plotted("Core-to-core latency", finding,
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
		view.Finding = phrase.Claim{
			Ratio: together.Over(apart), Question: "whether sharing a line slows an add",
			Says: func(times string) string { return "Sharing a line makes each add " + times + " times as slow" },
		}.Sentence()
	}
	view.Figure.Notes = notes.lines()
	return view
}

func (f figures) numaView() document.View {
	reads := slices.DeleteFunc(f.Family(record.NUMA),
		func(m *profile.Case) bool { return m.Name.Kind != record.OfReads })
	finding := "The input has only the latencies."
	if len(reads) > 0 {
		finding = fmt.Sprintf("Over all pairs of nodes, reads deliver %s.", phrase.Extent(summariesOf(reads), "GB/s"))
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
	mixes := f.Select(func(n record.Name) bool { return n.Family == record.Mix && n.Policy == best.Name.Policy })
	worst := slices.MinFunc(mixes, byMedian)
	return plotted("RAM bandwidth by share of writes",
		phrase.Claim{
			Ratio: best.PickedFrom(len(mixes)).Over(worst.PickedFrom(len(mixes))), Question: "whether the share of writes matters",
			Says: func(times string) string {
				return fmt.Sprintf("%s, RAM delivers %s with %d%% writes. That is %s times as much as with %d%%",
					phrase.OnCores(best.Name.Policy), withUnit(best, "GB/s"), best.Name.WritePercent, times, worst.Name.WritePercent)
			},
		}.Sentence(), panel)
}

func (f figures) intensityView() document.View {
	const title = "One kernel swept over the float32 roofline"
	c, peak := newRoofChart(), f.peak(roofline.Float32, roofline.Single)
	c.Height = 320
	var shares []stats.Figure
	for _, level := range record.Levels() {
		cases := f.Select(func(n record.Name) bool { return n.Family == record.Intensity && n.Level == level })
		read := f.Limit(record.ReadAt(level, roofline.Single))
		if len(cases) == 0 || read == nil || peak == nil {
			continue
		}
		c.slope(&read.Summary, peak.Median, chart.Line{
			Color: levelColor(level),
			Width: 2, Placement: chart.Above, Label: f.labelled(fmt.Sprintf("%s  %s GB/s", level, marked(read)), read),
		})
		for _, m := range cases {
			intensity, share := f.ShareOfRoof(m)
			c.Points = append(c.Points, chart.Point{X: intensity, Y: m.Median, Radius: 3.5, Color: levelColor(level)})
			shares = append(shares, share)
			c.include(intensity/1.5, m.Median/1.5)
			c.include(intensity*1.5, m.Median*1.2)
		}
	}
	if shares == nil {
		return plotted(title, "The input lacks the roof to hold this kernel to.")
	}
	c.flat(&peak.Summary, chart.Line{Color: chart.Ink, Width: 2, Label: f.labelled("peak", peak)})
	return plotted(title, checkOfTheModel(shares), &c.XY)
}

// checkOfTheModel takes each dot's share of its roof.
func checkOfTheModel(shares []stats.Figure) string {
	const aboveTheRoof = 1.05 // as for a workload
	above := slices.MaxFunc(shares, func(a, b stats.Figure) int { return cmp.Compare(a.Low, b.Low) })
	below := slices.MinFunc(shares, func(a, b stats.Figure) int { return cmp.Compare(a.High, b.High) })
	highest := slices.MaxFunc(shares, func(a, b stats.Figure) int { return cmp.Compare(a.Value, b.Value) })
	switch {
	case above.Low > 1 && above.Value > aboveTheRoof:
		return phrase.Claim{Ratio: above, Says: func(times string) string {
			return "The check fails, so this run's roof is too low: the kernel reaches " + times + " times as much"
		}}.Sentence()
	case highest.Value > aboveTheRoof:
		return phrase.CannotTell + "whether the roof holds: some dots lie above it, but within the intervals of their figures."
	case below.High < 1:
		return fmt.Sprintf("No dot is shown to be above the roof. The one that is most surely below it reaches %s.", phrase.Percent(below.Value))
	}
	lowest := slices.MinFunc(shares, func(a, b stats.Figure) int { return cmp.Compare(a.Value, b.Value) })
	if lowest.Value < 1/aboveTheRoof || !lowest.IsBounded() {
		return phrase.CannotTell + "how near the dots are to the roof: its samples are too few, or too far apart."
	}
	return "Every dot is on the roof."
}
