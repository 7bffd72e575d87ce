package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// view is how one subject of a profile is shown: a family, or something that follows from several.
type view struct {
	family  record.Family // "" for the latter
	tables  []tableMaker
	section func(figures) document.Section // nil if another view draws it
}

type tableMaker func(figures) *document.Table

// views is in the order of the report.
func views() []view {
	return []view{
		{tables: []tableMaker{figures.levelTable, figures.workingSetTable}, section: figures.cacheSection},
		listed(record.Clock, "Core clock"),
		listed(record.Memory, "Bandwidth").with(figures.bandwidthSection),
		listed(record.Scaling, "Read bandwidth by workers").with(figures.scalingSection),
		listed(record.Latency, "Latency").with(figures.latencySection),
		listed(record.Windowed, "Latency without page walks"),
		listed(record.Compute, "Compute").with(figures.computeSection),
		listed(record.Matrix, "Matrix unit"),
		{tables: []tableMaker{figures.ridgeTable}, section: figures.rooflineSection},
		listed(record.Ceiling, "Compute ceilings"),
		listed(record.Access, "Read bandwidth by access pattern"),
		tabled(record.Core, figures.coreTable),
		tabled(record.Sweep, figures.sweepTable).with(figures.sweepSection),

		listed(record.Loaded, "Loaded latency").drawn(figures.loadedView, "Loaded latency",
			"One core chases pointers in RAM while the others read ever harder. "+
				"Where the curve turns up, requests have begun to queue."),
		listed(record.Chains, "Independent chains").drawn(figures.chainsView, "Memory-level parallelism",
			"One core follows several independent chases at once. "+
				"Time per load falls until the core can keep no more misses in flight."),
		listed(record.TLB, "TLB reach").drawn(figures.tlbView, "TLB reach",
			"One load on each 4 KiB, on small pages and on huge ones. The data is the same, "+
				"so the gap is the cost of address translation. In a VM whose host uses small pages, huge ones gain little."),
		listed(record.CoreToCore, "Core-to-core latency").drawn(figures.coreView, "Core-to-core latency",
			"The time to hand a cache line from one CPU to another, on up to "+
				strconv.Itoa(record.MostSampledCores)+" sampled cores. "+
				"Blocks of one shade are cores that share a cache or a die."),
		listed(record.Pair, "float32 peak of two CPUs"),
		listed(record.Sharing, "False sharing").drawn(figures.sharingView, "False sharing",
			"Two cores each add to a counter of their own. Only the counters' place in memory differs."),
		tabled(record.NUMA, figures.numaTable).drawn(figures.numaView, "NUMA",
			"Rows are the node that runs, and columns the node that holds the memory. "+
				"One core chases, and all of a node's cores read."),
		listed(record.Mix, "Bandwidth by share of writes").drawn(figures.mixView, "Reads and writes",
			"RAM's bandwidth by the share of bytes written. Up to a half, the lines written were also read; "+
				"at 100% they were not. A workload with a known mix is held to this curve."),
		tabled(record.Intensity, figures.intensityTable).drawn(figures.intensityView, "A check of the model",
			"One kernel does more and more float32 FMAs for each byte that it reads. "+
				"If the roofline is true, its dots lie just under the lines."),
	}
}

// listed gives a family a table with a row for each case.
func listed(family record.Family, title string) view {
	return tabled(family, func(f figures) *document.Table { return f.familyTable(family, title) })
}

func tabled(family record.Family, table tableMaker) view {
	return view{family: family, tables: []tableMaker{table}}
}

func (v view) with(section func(figures) document.Section) view {
	v.section = section
	return v
}

// drawn gives a family one figure. Where the run had others of its tier, a missing one says why.
func (v view) drawn(draw func(figures) document.View, heading, reading string) view {
	tier := v.family.Row().Tier
	// A survey brings the Sharing family with it, which is no sign of a deep run.
	isPeer := func(c *profile.Case) bool { return c.Name.Family.Row().Tier == tier && c.Name.Family != record.Sharing }
	return v.with(func(f figures) document.Section {
		section := document.Section{ID: strings.ToLower(string(v.family)), Heading: heading, Reading: reading}
		switch {
		case len(f.Family(v.family)) > 0:
			section.Views = []document.View{draw(f)}
		case !f.Options.Incidental && slices.ContainsFunc(f.Cases, isPeer):
			notes := []string{"Not measured: " + f.whyFamilyMissing(v.family) + "."}
			section.Views = []document.View{{Figure: &chart.Figure{Title: heading, Notes: notes}}}
		}
		return section
	})
}
