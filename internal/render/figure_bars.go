package render

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (f figures) bandwidthSection() document.Section {
	var rows []barRow
	for _, level := range record.Levels() {
		rows = append(rows, barRow{})
		for _, mode := range record.Modes(level) {
			rows = append(rows, barRow{
				fmt.Sprintf("%s %s", level, mode),
				record.Name{Family: record.Memory, Level: level, Mode: mode}, levelColor(level),
			})
		}
	}
	finding := "The input lacks reads from both L1 and RAM, which would show what the caches are worth."
	if l1, ram, policy := f.firstWith(record.ReadAt(roofline.L1, ""), record.ReadAt(roofline.RAM, "")); l1 != nil {
		finding = fmt.Sprintf("%s, the delivered read bandwidth is %s from L1 and %s from RAM. ",
			phrase.OnCores(policy), withUnit(l1, "GB/s"), withUnit(ram, "GB/s")) + phrase.Claim{
			Ratio: l1.Over(ram), Question: "which is faster",
			Says: func(times string) string { return "L1 is " + times + " times as fast" },
		}.Sentence()
	}
	return document.Section{
		ID: "bandwidth", Heading: "Bandwidth",
		Reading: "Useful bytes per second, for all workers together; whiskers are 95% intervals. " +
			"Copy counts its source and its destination, " +
			"rmw (read, modify, write) counts both ways, the _nt modes do not read the lines that they write, " +
			"and zero writes zeros. Each column has its own scale.",
		Views: []document.View{{Finding: finding,
			Figure: f.bars("Bandwidth by level, mode and policy", "GB/s", rows[1:])}},
	}
}

func (f figures) latencySection() document.Section {
	var rows []barRow
	for _, level := range record.Levels() {
		rows = append(rows, barRow{string(level), record.Name{Family: record.Latency, Level: level}, levelColor(level)})
	}
	finding := "The input lacks the latency of both L1 and RAM, which would show what a miss costs."
	if l1, ram, policy := f.firstWith(rows[0].name, rows[len(rows)-1].name); l1 != nil {
		finding = fmt.Sprintf("%s, RAM's delivered latency is %s. ", phrase.OnCores(policy), withUnit(ram, "ns")) + phrase.Claim{
			Ratio: ram.Over(l1), Question: "how that compares with L1's",
			Says: func(times string) string { return "That is " + times + " times L1's" },
		}.Sentence()
	}
	return document.Section{
		ID: "latency", Heading: "Latency",
		Reading: "The time of one load whose address comes from the load before it, " +
			"so that nothing can be prefetched. Shorter is better. " +
			"Under the physical policy every core chases its own pointers at once, and the figure is their average.",
		Views: []document.View{{Finding: finding, Figure: f.bars("Latency by level and policy", "ns per load", rows)}},
	}
}

func (f figures) computeSection() document.Section {
	var rows []barRow
	finding := "The input has no Compute result."
	for _, dtype := range record.DTypes() {
		rows = append(rows, barRow{string(dtype), record.Name{Family: record.Compute, DType: dtype}, chart.Sky})
	}
	for _, dtype := range record.DTypes() {
		if len(f.Select(func(n record.Name) bool { return n.Family == record.Matrix && n.DType == dtype })) > 0 {
			rows = append(rows, barRow{
				string(dtype) + " matrix unit",
				record.Name{Family: record.Matrix, DType: dtype}, chart.Purple,
			})
		}
	}
	if results := f.Family(record.Compute); len(results) > 0 {
		m := results[0]
		if peak := f.Find(record.PeakOf(roofline.Float32, m.Name.Policy)); peak != nil {
			m = peak
		}
		name := m.Name
		finding = fmt.Sprintf("%s, %s delivers %s", phrase.OnCores(name.Policy), name.DType, withUnit(m, "GOP/s"))
		if m.Second != nil {
			finding += fmt.Sprintf(", or %s operations per cycle", phrase.Measured(m.Second))
		}
		finding += "."
		if all := f.Find(name.Under(roofline.Physical)); all != nil && all != m && f.Workers(roofline.Physical) != 1 {
			finding += " " + phrase.Claim{
				Ratio: all.Over(m), Most: float64(f.Workers(roofline.Physical)), Question: "what more cores add",
				Says: func(times string) string { return "All cores deliver " + times + " times as much" },
			}.Sentence()
		}
	}
	return document.Section{
		ID: "compute", Heading: "Arithmetic throughput",
		Reading: "Vector multiply-adds on registers, each counted as two operations per lane. " +
			"A dtype that the CPU has no instructions for is missing, never emulated. Each column has its own scale.",
		Views: []document.View{{Finding: finding,
			Figure: f.bars("Arithmetic throughput by dtype and policy", "GOP/s", rows)}},
	}
}
