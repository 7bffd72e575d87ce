// Package render holds the views: one function for each command, which turns
// that command's analysis into a document.Document.
//
// Findings word themselves, and package wording sums whole results up. Package chart draws the
// figures, package document writes the formats, and package output places the
// files. All are apart from report, so that a program that only measures links no plotter.
package render

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/published"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// figures is a result, with the methods that show its parts.
type figures struct{ *analysis.Result }

// Profile is the view of `ridgeline report` and `ridgeline run`.
func Profile(result *analysis.Result) *document.Document {
	f := figures{result}
	isTitle := func(fact document.Fact) bool { return fact.Value == f.Processor }
	d := &document.Document{
		Title:     cmp.Or(f.Processor, "Benchmark results"),
		Lead:      slices.DeleteFunc(hostFacts(f.Profile), isTitle),
		Headlines: f.headlines(),
		Summary:   wording.ProfileSummary(result.Profile),
		Doubts:    wording.DoubtsOfOthers(result),
		Warnings:  wording.WarningsOfWorkloads(result),
		Terms:     f.terms(),
		Workloads: f.workloadBlocks,
		Body:      f.body,
		Figures:   f.sections,
		Records:   f.records,
		Data:      func() (any, error) { return published.ProfileOf(result) },
	}
	d.Answer = func(brief bool) []document.Block { return f.answer(d, brief) }
	warn(d, f.warnings())
	d.Method = profileMethod(len(d.Headlines) > 0)
	return d
}

// body has the user's own code before the host. A page has told each workload's causes already.
func (f figures) body(medium document.Medium) []document.Block {
	reference := []document.Block{cacheTable(f.Topology)}
	for _, view := range views() {
		for _, table := range view.tables {
			reference = append(reference, table(f))
		}
	}
	reference = append(reference, f.unpooledTable(), f.skippedTable())
	own := append(f.modelTables(), f.estimateTable(), f.workloadTable(), f.partTable(), f.byteRateTable(), f.benchmarkTable())
	if medium == document.Page {
		return append(own, reference...)
	}
	return slices.Concat(
		f.adviceLists(),
		f.causeTables(),
		own,
		[]document.Block{document.FactTable("Host", hostFacts(f.Profile))},
		reference,
	)
}

// sections has none of the host if there is no result of the suite.
func (f figures) sections() []document.Section {
	sections := slices.Concat(f.jobSections(), f.operatorSections(), f.speedupSections())
	for _, view := range views() {
		if view.section == nil || len(f.Cases) == 0 {
			continue
		}
		if section := view.section(f); len(section.Views) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func profileMethod(hasSuite bool) []string {
	method := []string{
		"Each figure is the median of its samples. The ± after it is the farther end of its 95% interval, which takes 6 samples. " +
			"A sentence says that two figures differ only if their intervals do not overlap.",
	}
	if !hasSuite {
		return method
	}
	return append(method, "Figures are measured, never datasheet peaks. "+
		"GB is 10⁹ bytes, and only useful bytes count: never write-allocate traffic. A multiply-add is two operations.",
		"The single policy is one worker; physical is one on each physical core that the process could use. "+
			"Each worker has its own memory, and all run from a common start to a common end. "+
			"Samples are taken in interleaved rounds, so a noisy second costs each case one sample.",
		"Per-cycle figures use the core clock measured during each sample, "+
			"and vary far less between runs on a shared machine.")
}

// headlines gives one core's figure, and all cores' beside it.
func (f figures) headlines() (headlines []document.Headline) {
	add := func(label string, name record.Name) {
		one, all := f.Limit(name.Under(roofline.Single)), f.Limit(name.Under(roofline.Physical))
		quiet := f.Quietly().Limit(name.Under(roofline.Single))
		h := document.Headline{Label: label, Unit: string(name.Unit())}
		shown := one
		switch {
		case quiet != nil:
			shown, h.Detail = quiet, "quiet, on one core. Delivered: "+withSpread(one)+" on one core"
			if all != nil {
				h.Detail += ", " + withSpread(all) + " on all"
			}
		case one != nil && all != nil:
			h.Detail = "delivered, on one core; " + withSpread(all) + " on all cores"
		case one != nil:
			h.Detail = "delivered, on one core"
		case all != nil:
			shown, h.Detail = all, "delivered, on all cores"
		default:
			return
		}
		const wide = 0.1
		h.Value, h.Spread = phrase.Measured(&shown.Summary), phrase.Spread(&shown.Summary)
		h.Uncertain = shown.RelativeSpread() > wide
		if shown.Interval == nil {
			h.Spread = "from " + phrase.Count(len(shown.Samples), "sample")
		}
		headlines = append(headlines, h)
	}
	add("float32 peak", record.PeakOf(roofline.Float32, ""))
	add("float64 peak", record.PeakOf(roofline.Float64, ""))
	add("Core clock", record.Name{Family: record.Clock})
	add("L1 read", record.ReadAt(roofline.L1, ""))
	add("RAM read", record.ReadAt(roofline.RAM, ""))
	add("RAM latency", record.Name{Family: record.Latency, Level: roofline.RAM})
	return headlines
}
