package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// dot is a workload or a part of one that belongs on a roofline.
type dot struct {
	*placement.Workload
	// index is that of the whole workload.
	index int
}

// dots has a command's functions in its place, since a whole program is seldom one kind of loop.
func (f figures) dots() (dots []dot) {
	for i, w := range f.Workloads {
		own := []*placement.Workload{w}
		if w.Command != "" {
			own = slices.DeleteFunc(shownParts(w), func(part *placement.Workload) bool { return part.Counted.IsLoop() })
		}
		for _, candidate := range own {
			if !candidate.IsExplained() && w.Command == "" || candidate.Level != "" {
				dots = append(dots, dot{candidate, i})
			}
		}
	}
	return dots
}

// leastIntensity keeps code that only moves data from stretching the chart.
const leastIntensity = 1e-3

// whyNoDot is for a workload that has none. It returns "" for a profile from pprof, of which none is expected.
func whyNoDot(w *placement.Workload) string {
	_, intensity, known := w.Point()
	switch {
	case w.Measure != "":
		return ""
	case w.Uncounted:
		return "its operations were not counted"
	case w.Ops == 0, known && intensity < leastIntensity:
		return "it does next to no arithmetic"
	case w.Roof != nil && !known:
		return "the bytes that it moves are not known"
	case w.IsExplained():
		return "what holds it back is neither arithmetic nor bandwidth, or its counts are not those of what was timed"
	}
	return "it has no roof"
}

// linkToDot returns none for a workload that is on no roofline.
func linkToDot(dots []dot, index int) document.Link {
	for _, d := range dots {
		if _, intensity, known := d.Point(); d.index == index && d.Level != "" && known && intensity >= leastIntensity {
			return document.Link{Label: fmt.Sprintf("Dot %d on the roofline", index+1), To: viewID(d.DType, d.Policy)}
		}
	}
	return document.Link{}
}

// addWorkloads draws the workloads that this roof applies to.
func (f figures) addWorkloads(c *roofChart, figure *chart.Figure, dtype roofline.DType, policy roofline.Policy) {
	const mostNamed, mostDrawn = 12, 100
	var points []chart.Point
	var names, undrawn []string
	longest := 0.0
	for _, w := range f.dots() {
		if w.DType != dtype || w.Policy != policy {
			continue
		}
		level, intensity, known := w.Point()
		if !known || w.Level == "" || intensity < leastIntensity || len(points) == mostDrawn {
			undrawn = append(undrawn, strconv.Itoa(w.index+1))
			continue
		}
		name, _ := record.SplitProcs(document.Printable(w.Name))
		names, longest = append(names, name), max(longest, w.Nanos)
		points = append(points, chart.Point{
			X: intensity, Y: w.GOPs, Radius: w.Nanos,
			Color: levelColor(level), Label: strconv.Itoa(w.index + 1), Link: workloadID(w.index), Name: name,
		})
		if w.Roof != nil {
			points[len(points)-1].Cap = w.Roof.Attainable
			c.include(intensity, w.Roof.Attainable*1.1)
		}
		c.include(intensity/1.6, w.GOPs/1.6)
		c.include(intensity*1.6, w.GOPs*1.3)
	}
	for i, point := range points {
		point.Radius = 3 + 5*math.Sqrt(point.Radius/longest)
		if len(points) <= mostNamed {
			point.Label += " " + names[i]
		}
		c.Points = append(c.Points, point)
	}
	const ofCaps = "The slopes are for reads. The bar over a dot is the roof for its own mix of reads and writes."
	if slices.ContainsFunc(points, func(p chart.Point) bool { return p.Cap > 0 }) && !slices.Contains(figure.Notes, ofCaps) {
		figure.Notes = append(figure.Notes, ofCaps)
	}
	if len(undrawn) > 0 {
		figure.Notes = append(figure.Notes, fmt.Sprintf("Not drawn: %s of the table, such as number %s.",
			phrase.Count(len(undrawn), "workload"), undrawn[0]))
	}
}
