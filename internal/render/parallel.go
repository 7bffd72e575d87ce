package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
)

// parallelTables are empty for a workload with one thread.
func parallelTables(w *placement.Workload) []document.Block {
	speedups := document.NewTable("Scaling", document.Numbers("CPUs", "time", "speedup", "middle half of the rounds"))
	for _, p := range w.ScalingPoints() {
		rounds := ""
		if p.Low < p.High {
			rounds = phrase.Speedup(p.Low) + "–" + phrase.Speedup(p.High)
		}
		speedups.Add(strconv.Itoa(p.CPUs), phrase.Duration(p.Nanos), phrase.Speedup(p.Speedup), rounds)
	}
	contests := document.NewTable("What its threads fight over", document.Numbers("time"), document.Words("over", "line", "use"))
	contests.Stacks = true
	for _, c := range w.Contests {
		share, over := phrase.WholePercent(c.Share), phrase.Contested(c)
		for _, p := range c.Parties {
			use := fmt.Sprintf("%s %s", p.Role, cmp.Or(p.Name, c.Name, "it"))
			if c.Kind == record.OverLine {
				use += fmt.Sprintf(" at +%d", p.Offset)
			}
			contests.Add(share, over, cmp.Or(p.Position, p.Function), use)
			share, over = "", ""
		}
	}
	return []document.Block{speedups.WithoutEmptyColumns(), contests.WithoutEmptyColumns()}
}

// speedupSections draws the workloads that were timed on several numbers of CPUs, if there are any.
func (f figures) speedupSections() []document.Section {
	const most = 6
	panel := &chart.XY{Height: 280, X: chart.Axis{Label: "CPUs", Log: true}, Y: chart.Axis{Label: "times as fast as on one CPU", Log: true}}
	figure := &chart.Figure{Title: "Speedup against CPUs", Panels: []chart.Panel{panel}}
	studied := slices.DeleteFunc(slices.Clone(f.Workloads), func(w *placement.Workload) bool { return w.Scaling == nil })
	if len(studied) == 0 {
		return nil
	}
	for i, w := range studied[:min(len(studied), most)] {
		line := chart.Line{Color: chart.Hue(i), Width: 1.8, Dots: true, Label: document.Printable(w.Name)}
		for _, p := range w.ScalingPoints() {
			line.Vertices = append(line.Vertices, chart.Vertex{X: float64(p.CPUs), Y: p.Speedup, Low: p.Low, High: p.High})
			line.Value, panel.X.Ticks = phrase.Speedup(p.Speedup)+"×", append(panel.X.Ticks, float64(p.CPUs))
		}
		panel.Lines = append(panel.Lines, line)
	}
	slices.Sort(panel.X.Ticks)
	panel.X.Ticks = slices.Compact(panel.X.Ticks)
	widest := slices.Max(panel.X.Ticks)
	panel.Lines = append(panel.Lines, chart.Line{
		Color: chart.Muted, Width: 1, Dashed: true, Label: "ideal", Vertices: []chart.Vertex{{X: 1, Y: 1}, {X: widest, Y: widest}},
	})
	if more := len(studied) - most; more > 0 {
		figure.Notes = []string{fmt.Sprintf("Not drawn: %s with less to save.", phrase.Count(more, "workload"))}
	}
	return []document.Section{{
		ID: "speedup", Heading: "How your code scales",
		Reading: "Both axes are logarithmic. Ideal code follows the dashed line, and code that falls under 1 is slower than on one CPU. " +
			"A whisker holds the middle half of the rounds.",
		Views: []document.View{{Figure: figure, Pinned: true}},
	}}
}
