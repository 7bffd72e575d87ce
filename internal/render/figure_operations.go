package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const giga = 1e9

func (v listView) sections() []document.Section {
	const mostViews = 8
	var sections []document.Section
	if len(v.Passes[0].Swept) == 1 {
		sections = append(sections, document.Section{
			ID: "sweep", Heading: "Where the bound changes",
			Reading: "Each line is an operation's time for its arithmetic, divided by that for its bytes. Above 1, it is compute bound.",
			Views:   []document.View{v.balanceView()},
		})
	}
	reading := "Each dot is an operation at its least time. The larger the dot, the more of the total it takes. " +
		"Its bytes and its colour are those of the level of memory that limits it most. " +
		"A dot lies under its roof if launching it takes time. The slopes are for reads, so a dot that also writes can lie above or below its slope."
	for i, p := range v.Passes[:min(len(v.Passes), mostViews)] {
		section := document.Section{ID: "roofline", Heading: "Roofline", Reading: reading, Views: []document.View{v.rooflineOf(p)}}
		if v.isSweep() {
			section.ID, section.Heading, reading = fmt.Sprint("roofline", i+1), "Roofline at "+wording.Sizes(p.Swept), ""
		}
		sections = append(sections, section)
	}
	return sections
}

func (v listView) rooflineOf(p *entitle.Pass) document.View {
	figure := &chart.Figure{Title: document.Printable("Least time of " + v.titleOf(p))}
	view := document.View{Figure: figure, Finding: wording.PassTotal(p)}
	peaks := usedPeaks(p)
	if len(peaks) == 0 {
		figure.Notes = []string{"No operation has arithmetic, so none is on a roofline."}
		return view
	}
	c := newRoofChart()
	for _, link := range v.Device.Links {
		c.slope(&stats.Summary{Median: link.Bandwidth(0) / giga}, peaks[0].Rate/giga, chart.Line{
			Color: levelColor(roofline.Level(link.Name)), Width: 2, Placement: chart.Above,
			Label: document.Printable(link.Name) + "  " + phrase.Amount(link.Bandwidth(0), "B/s"),
		})
	}
	for _, peak := range peaks {
		c.flat(&stats.Summary{Median: peak.Rate / giga}, chart.Line{Color: chart.Ink, Width: 2, Label: wording.Peak(peak)})
		c.Lines[len(c.Lines)-1].Value = phrase.Rate(peak.Rate)
	}
	var dots []weightedDot
	var undrawn []string
	for _, step := range p.Steps {
		link, name := step.Tightest(), document.Printable(step.Name)
		if step.Ops == 0 || link.Bytes == 0 {
			undrawn = append(undrawn, name)
			continue
		}
		dots = append(dots, weightedDot{step.MinSeconds, chart.Point{
			X: step.Once.NeededOps() / link.Bytes, Y: step.Repeat * step.Once.NeededOps() / step.MinSeconds / giga,
			Color: levelColor(roofline.Level(link.Link)), Label: name, Name: name,
		}})
	}
	c.crowd(dots)
	if len(undrawn) > 0 {
		figure.Notes = []string{"Not drawn, since they do no arithmetic or move no bytes of their own: " + phrase.Abridge(undrawn) + "."}
	}
	figure.Panels = []chart.Panel{&c.XY}
	return view
}

// weightedDot is a point whose size is still to be found from its weight.
type weightedDot struct {
	weight float64
	chart.Point
}

// crowd adds dots of which many may lie in one place. Those that do share a label, and only the heaviest places have one.
func (c *roofChart) crowd(dots []weightedDot) {
	const mostLabels, near = 10, 0.06
	slices.SortStableFunc(dots, func(a, b weightedDot) int { return cmp.Compare(b.weight, a.weight) })
	var labelled []int
	names := map[int][]string{}
	for i := range dots {
		dot := &dots[i]
		c.include(dot.X/1.6, dot.Y/1.6)
		c.include(dot.X*1.6, max(dot.Y*1.3, dot.Cap*1.1))
		dot.Radius = 2.5 + 4.5*math.Sqrt(dot.weight/cmp.Or(dots[0].weight, 1))
		if dot.Label == "" {
			continue
		}
		at := slices.IndexFunc(labelled, func(j int) bool {
			return math.Hypot(math.Log10(dots[j].X/dot.X), math.Log10(dots[j].Y/dot.Y)) < near
		})
		if at < 0 && len(labelled) < mostLabels {
			at, labelled = len(labelled), append(labelled, i)
		}
		if at >= 0 && !slices.Contains(names[labelled[at]], dot.Label) {
			names[labelled[at]] = append(names[labelled[at]], dot.Label)
		}
	}
	for i, dot := range dots {
		dot.Label = sharedLabel(names[i])
		c.Points = append(c.Points, dot.Point)
	}
}

// sharedLabel is short enough for a chart.
func sharedLabel(names []string) string {
	const longest = 22
	if all := strings.Join(names, ", "); len(all) <= longest || len(names) == 1 {
		return all
	}
	return fmt.Sprintf("%s +%d", names[0], len(names)-1)
}

// balanceView takes a sweep of one size.
func (v listView) balanceView() document.View {
	const mostLines = 8
	passes := slices.SortedFunc(slices.Values(v.Passes), func(a, b *entitle.Pass) int { return cmp.Compare(a.Swept[0].Value, b.Swept[0].Value) })
	first, last := passes[0], passes[len(passes)-1]
	size := document.Printable(first.Swept[0].Name)
	panel := &chart.XY{
		Height: 340, X: chart.Axis{Label: size, Log: true}, Y: chart.Axis{Label: "time for arithmetic ÷ time for bytes", Log: true},
		Lines: []chart.Line{{
			Color: chart.Ink, Width: 1, Dashed: true, Label: "the ridge",
			Vertices: []chart.Vertex{{X: first.Swept[0].Value, Y: 1}, {X: last.Swept[0].Value, Y: 1}},
		}},
	}
	order := make([]int, len(last.Steps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(last.Steps[b].MinSeconds, last.Steps[a].MinSeconds) })
	for _, i := range order[:min(len(order), mostLines)] {
		line := chart.Line{Color: chart.Hue(len(panel.Lines) - 1), Width: 1.6, Dots: true, Label: document.Printable(last.Steps[i].Name)}
		for _, p := range passes {
			if step := p.Steps[i]; step.ComputeTime > 0 && step.Tightest().Bytes > 0 {
				line.Vertices = append(line.Vertices, chart.Vertex{X: p.Swept[0].Value, Y: step.ComputeTime / step.Tightest().Time()})
			}
		}
		if line.Vertices != nil {
			panel.Lines = append(panel.Lines, line)
		}
	}
	view := plotted(document.Printable("The bounds of "+v.name()+", by "+size), wording.BoundChanges(v.ListResult), panel)
	if len(order) > mostLines {
		view.Figure.Notes = []string{fmt.Sprintf("Only the %d operations that take longest at the largest size are drawn.", mostLines)}
	}
	return view
}
