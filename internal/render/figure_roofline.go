package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (f figures) rooflineSection() document.Section {
	section := document.Section{
		ID:       "roofline",
		Heading:  "Roofline",
		Switches: rooflineSwitches(),
		Reading: "Find your code's operations per byte on the horizontal axis. " +
			"It is held under the slope of the level that " +
			"feeds it, and under the flat roof; a ring marks each ridge, where the two meet. " +
			"Dashed lines below are ceilings: what is left without SIMD, without FMA, " +
			"or with another order of reads from RAM. " +
			"A line above the roof takes what most code lacks: more cores, a matrix unit, or adds beside its FMAs.",
	}
	if f.WasProbed() {
		section.Reading += " Thick lines are the quiet roof. The thin ones beneath are what the host delivered, " +
			"and are the roof of a workload that has no quiet time."
	}
	for _, dtype := range rooflineDTypes() {
		if !slices.ContainsFunc(f.Policies(),
			func(policy roofline.Policy) bool { return f.peak(dtype, policy) != nil }) {
			continue
		}
		for _, policy := range f.Policies() {
			section.Views = append(section.Views, f.rooflineView(dtype, policy))
		}
	}
	if where := whereDotsAre(section.Views); where != "" {
		section.Reading += " A dot is a workload, sized by its time, " +
			"with the colour and the intensity of its tightest link. The bar over it is its own roof: " +
			"the slopes are those of reads, and writes beside them can raise or lower that." + where
	}
	if section.Views == nil {
		section.Views = []document.View{f.rooflineView(roofline.Float32, roofline.Single)}
	}
	return section
}

// rooflineDTypes starts with the one that most readers look for.
func rooflineDTypes() []roofline.DType {
	return []roofline.DType{
		roofline.Float32,
		roofline.Float64,
		roofline.BFloat16,
		roofline.Float16,
		roofline.Int8,
		roofline.Int32,
		roofline.Int64,
	}
}

func rooflineSwitches() []string { return []string{"dtype", "cores"} }

func viewID(dtype roofline.DType, policy roofline.Policy) string {
	return fmt.Sprintf("dots-%s-%s", dtype, policy)
}

// whereDotsAre returns "" if no view has any.
func whereDotsAre(views []document.View) string {
	var pinned []string
	for _, view := range views {
		if view.Pinned {
			pinned = append(pinned, fmt.Sprintf("%s (%s)", view.Choices[0], view.Choices[1]))
		}
	}
	if len(pinned) == 0 {
		return ""
	}
	return " The views with dots are " + strings.Join(pinned, ", ") + "."
}

// peak is the flat roof. int64 has no multiply-add, so vector logic is its highest.
func (f figures) peak(dtype roofline.DType, policy roofline.Policy) *profile.Case {
	if dtype == roofline.Int64 {
		return f.Find(record.Name{Family: record.Ceiling, DType: dtype, Policy: policy, Kind: record.Logic})
	}
	return f.Find(record.PeakOf(dtype, policy))
}

const deliveredWidth = 0.7

func (f figures) rooflineView(dtype roofline.DType, policy roofline.Policy) document.View {
	figure := &chart.Figure{Title: fmt.Sprintf("Roofline: %s, %s", dtype, f.policyTitle(policy))}
	view := document.View{
		Choices: []string{string(dtype), string(policy)}, Figure: figure,
		Finding: "This roofline needs a peak and a read bandwidth.", ID: viewID(dtype, policy),
	}
	delivered := f.peak(dtype, policy)
	peak := delivered.AtBest()
	if peak == nil {
		reason := f.whyMissing(record.Name{Family: record.Compute, DType: dtype, Policy: policy})
		figure.Notes = []string{fmt.Sprintf("The %s peak is missing: %s.", dtype, reason)}
		return view
	}
	c, peakName := newRoofChart(), "delivered peak"
	c.isQuiet, figure.Title = peak.IsQuiet, f.labelled(figure.Title, peak)
	if peak != delivered {
		peakName = "quiet peak"
	}
	for _, level := range record.Levels() {
		read := f.Limit(record.ReadAt(level, policy))
		if read == nil {
			figure.Notes = append(figure.Notes,
				fmt.Sprintf("%s is missing: %s.", level, f.whyMissing(record.ReadAt(level, policy))))
			continue
		}
		atBest := f.AtBest().Limit(record.ReadAt(level, policy))
		label := c.labelled(fmt.Sprintf("%s  %s GB/s", level, marked(atBest)), atBest)
		if atBest != read {
			c.slope(&stats.Summary{Median: read.Median}, delivered.Median,
				chart.Line{Color: levelColor(level), Width: deliveredWidth})
			read = atBest
		}
		ridge := peak.Median / read.Median
		c.slope(&read.Summary, peak.Median,
			chart.Line{Color: levelColor(level), Width: 2, Placement: chart.Above, Label: label})
		c.Points = append(c.Points, chart.Point{
			X: ridge, Y: peak.Median, Radius: 3.5,
			Color: levelColor(level), Shape: chart.Ring, Label: ridgeText(ridge),
		})
		view.Finding = fmt.Sprintf(
			"%s, %s code that reads from %s needs about %s operations per byte to reach the %s of %s.",
			phrase.OnCores(policy), dtype, level, ridgeText(ridge), peakName, withUnit(peak, "GOP/s"))
	}
	if len(c.Lines) == 0 {
		return view
	}
	f.addAccessCeilings(c, policy, peak.Median)
	c.limit(peak, chart.Line{Color: chart.Ink, Width: 2, Label: f.labelled("peak", peak)})
	if delivered != peak {
		c.limit(delivered, chart.Line{Color: chart.Ink, Width: deliveredWidth, Label: "peak"})
	}
	f.addComputeCeilings(c, figure, dtype, policy, delivered)
	ridges := len(c.Points)
	f.addWorkloads(c, figure, dtype, policy)
	f.addNodes(c, figure, dtype, policy)
	view.Pinned = len(c.Points) > ridges
	if peak.Setup != nil && peak.Setup.Portable {
		figure.Notes = append(figure.Notes, "Measured with plain Go kernels: this is not a roof.")
	}
	if slices.ContainsFunc(c.Lines, func(line chart.Line) bool { return line.Width == deliveredWidth }) {
		figure.Notes = append(figure.Notes, "A thin line under a thick one is what the host delivered.")
	}
	if slices.ContainsFunc(c.Lines, func(line chart.Line) bool { return strings.Contains(line.Label+line.Value, "*") }) {
		figure.Notes = append(figure.Notes, fewSamples)
	}
	figure.Panels = []chart.Panel{&c.XY}
	return view
}

// addAccessCeilings keys its lines from left to right: they lie too close together to label in place.
func (f figures) addAccessCeilings(c *roofChart, policy roofline.Policy, peak float64) {
	patterns := slices.DeleteFunc(atBest(f.Family(record.Access)), func(m *profile.Case) bool {
		return m.Name.Level != roofline.RAM || m.Name.Policy != policy
	})
	slices.SortFunc(patterns, func(a, b *profile.Case) int { return cmp.Compare(b.Median, a.Median) })
	c.KeyTitle = "RAM by access, GB/s"
	for _, m := range patterns {
		c.slope(&stats.Summary{Median: m.Median}, peak, chart.Line{
			Color: levelColor(roofline.RAM), Width: 0.8, Dashed: true, Placement: chart.Keyed,
			Label: c.labelled(phrase.Limit(m.Name)+"  "+marked(m), m),
		})
	}
}

func (f figures) addComputeCeilings(c *roofChart, figure *chart.Figure, dtype roofline.DType,
	policy roofline.Policy, peak *profile.Case) {
	dashed := func(label string) chart.Line {
		return chart.Line{Color: chart.Muted, Width: 0.8, Dashed: true, Label: label}
	}
	for _, m := range f.Family(record.Ceiling) {
		name := m.Name
		if name.Policy == policy && m != peak &&
			(name.DType == dtype || dtype == roofline.Int64 && name.Kind == record.Shuffle) {
			c.limit(m.AtBest(), dashed(phrase.Limit(name)))
		}
	}
	if matrix := f.Find(record.Name{Family: record.Matrix, DType: dtype, Policy: policy}); matrix != nil {
		c.limit(matrix.AtBest(), chart.Line{Color: chart.Purple, Width: 1.6, Label: "matrix unit"})
	}
	if all := f.peak(dtype, roofline.Physical).AtBest(); all != nil && policy == roofline.Single &&
		(all.Setup == nil || all.Setup.Workers() > 1) {
		// Far above the roof, the line would squash the rest of the chart.
		if all.Median > 20*peak.Median {
			figure.Notes = append(figure.Notes,
				fmt.Sprintf("All cores are above this chart, at %s.", c.labelled(marked(all)+" GOP/s", all)))
		} else {
			c.limit(all, dashed("all cores"))
		}
	}
}
