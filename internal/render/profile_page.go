package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// HTML writes the profile as one self-contained page.
func HTML(w io.Writer, p *report.Profile) error {
	page := profilePage(p)
	page.Sections = Sections(p)
	return page.HTML(w)
}

// Markdown writes the profile for a CI summary.
func Markdown(w io.Writer, p *report.Profile) error { return profilePage(p).Markdown(w) }

func profilePage(p *report.Profile) *Page {
	lead := hostTable(p)
	lead.Rows = slices.DeleteFunc(lead.Rows, func(row []string) bool { return row[0] == "processor" })
	page := &Page{
		Title: cmp.Or(p.Metadata.Processor, "Benchmark results"), Lead: lead, Headlines: index(p).headlines(), Warnings: p.Warnings,
		Tables: append([]*Table{workloadTable(p), adviceTable(p), partTable(p), byteRateTable(p), cacheTable(p.Topology)}, suiteTables(p)...),
		Method: []string{"Each figure is the median of its samples. Its interval is benchstat's: 95%, with no assumption about the distribution, from 6 samples on."},
	}
	if len(page.Headlines) > 0 {
		page.Method = append(page.Method,
			"Figures are what this host delivered, not datasheet peaks. GB is 10⁹ bytes, and only useful bytes count: never write-allocate traffic. "+
				"A multiply-add is two operations.",
			"The single policy is one worker; physical is one on each physical core that the process could use. "+
				"Each worker has its own memory, and all run from a common start to a common end. "+
				"Samples are taken in interleaved rounds, so a noisy second costs each case one sample.",
			"Per-cycle figures use the core clock measured during each sample, and vary far less between runs on a shared machine.")
	}
	return page
}

// headlines gives one core's figure, and all cores' beside it.
func (f figures) headlines() (headlines []Headline) {
	for _, row := range []barRow{
		{label: "float32 peak", name: record.Name{Family: record.Compute, DType: roofline.Float32}},
		{label: "float64 peak", name: record.Name{Family: record.Compute, DType: roofline.Float64}},
		{label: "Core clock", name: record.Name{Family: record.Clock}},
		{label: "L1 read", name: readAt(roofline.L1, "")},
		{label: "RAM read", name: readAt(roofline.RAM, "")},
		{label: "RAM latency", name: record.Name{Family: record.Latency, Level: roofline.RAM}},
	} {
		row.name.Policy = roofline.Single
		one := f.byName[row.name]
		row.name.Policy = roofline.Physical
		switch all := f.byName[row.name]; {
		case one != nil && all != nil:
			headlines = append(headlines, Headline{row.label, Short(one.Median), one.Unit, fmt.Sprintf("on one core; %s on all", Short(all.Median))})
		case one != nil:
			headlines = append(headlines, Headline{row.label, Short(one.Median), one.Unit, "on one core"})
		case all != nil:
			headlines = append(headlines, Headline{row.label, Short(all.Median), all.Unit, "on all cores"})
		}
	}
	return headlines
}
