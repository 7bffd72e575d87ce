package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// entitlement is the published JSON of `ridgeline entitle`.
type entitlement struct {
	Name       string          `json:"name"`
	Link       string          `json:"link"`
	Peak       float64         `json:"peak_ops_per_s"`
	Bandwidth  float64         `json:"bytes_per_s"`
	Ops        float64         `json:"ops"`
	Bytes      float64         `json:"bytes"`
	Ridge      float64         `json:"ridge"`
	Intensity  float64         `json:"arithmetic_intensity"`
	Attainable float64         `json:"attainable_ops_per_s"`
	MinSeconds float64         `json:"min_time_s"`
	Bound      placement.Bound `json:"bound"`
	Fraction   float64         `json:"fraction_of_roof,omitempty"`
	Steps      []workingStep   `json:"steps"`
	Tiles      []tile          `json:"tiles,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
}

// workingStep is one line of the working.
type workingStep struct {
	Name    string  `json:"name"`
	Working string  `json:"working"`
	Value   float64 `json:"value"`
	Unit    string  `json:"unit"`
}

// Entitlement is the view of `ridgeline entitle`. The warnings are those of its profile.
func Entitlement(r *entitle.Result, warnings []profile.Warning) *document.Document {
	op := r.Spec.Op
	e := &entitlement{
		Name: strings.TrimSpace(fmt.Sprintf("%s %s", op.DType, cmp.Or(op.Name, "work"))),
		Link: cmp.Or(r.Spec.Link.Name, "link"),
		Peak: r.Peak, Bandwidth: r.Bandwidth, Ops: r.Ops, Bytes: r.Bytes, Ridge: r.Ridge(), Intensity: r.Intensity,
		Attainable: r.Attainable, MinSeconds: r.MinSeconds, Bound: r.Bound, Fraction: r.Fraction, Steps: working(r),
		Tiles: tilesOf(r.Tiles), Warnings: phrase.Sentences(warnings),
	}
	d := &document.Document{
		Title: e.Name,
		Body: func(document.Medium) []document.Block {
			tiles := tileTable()
			addTiles(tiles, "", r.Tiles)
			return []document.Block{e.table(), tiles.WithoutEmptyColumns()}
		},
		Figures: e.sections,
		Records: func(add func(...document.Field)) {
			add(document.Header("step working value unit")...)
			for _, s := range e.Steps {
				add(document.Text(s.Name), document.Text(s.Working), document.Number(s.Value), document.Text(s.Unit))
			}
			for _, t := range e.Tiles {
				add(document.Text("tile for "+t.Cache), document.Text(t.sides()), document.Number(t.Intensity), document.Text("OP/B"))
			}
		},
		Data: func() (any, error) { return e, nil },
	}
	warn(d, warnings)
	return d
}

func working(r *entitle.Result) []workingStep {
	spec, times := r.Spec, ""
	if spec.Count != nil {
		times = fmt.Sprintf(" × %g %ss", *spec.Count, cmp.Or(spec.Compute.Scope, "unit"))
	}
	if spec.Link.Measured != "" {
		times += ", as delivered"
	}
	steps := []workingStep{
		{"peak", peakWorking(spec.Compute) + times, r.Peak, "OP/s"},
		{"bandwidth", linkWorking(spec.Link) + times, r.Bandwidth, "B/s"},
	}
	steps = append(append(steps, workSteps(r)...),
		workingStep{"ridge", "peak ÷ bandwidth", r.Ridge(), "OP/B"},
		workingStep{"intensity", "operations ÷ bytes", r.Intensity, "OP/B"},
		workingStep{"attainable", "min(peak, intensity × bandwidth)", r.Attainable, "OP/s"},
		workingStep{"least time", "operations ÷ attainable", r.MinSeconds, "s"},
	)
	if spec.Seconds != nil {
		steps = append(steps, workingStep{
			"share of roof", fmt.Sprintf("least time ÷ %g s", *spec.Seconds),
			r.Fraction, "",
		})
	}
	return steps
}

func peakWorking(c entitle.Compute) string {
	if c.Peak != nil {
		return cmp.Or(c.Name, "given")
	}
	sides := phrase.Each(c.Array, func(side float64) string { return fmt.Sprintf("%g × ", side) })
	return fmt.Sprintf("%s%g OP × %g GHz × %g %s", strings.Join(sides, ""), *c.OpsPerCell,
		*c.Hertz/1e9, c.UnitCount(), cmp.Or(c.Name, "unit"))
}

func linkWorking(l entitle.Link) string {
	if l.Measured != "" {
		return fmt.Sprintf("%s %s, %s", l.Name, l.Writes.Bandwidth(), l.Measured)
	}
	return cmp.Or(l.Name, "given")
}

func workSteps(r *entitle.Result) []workingStep {
	if r.Matrices == nil {
		return []workingStep{{"operations", "given", r.Ops, "OP"}, {"bytes", "given", r.Bytes, "B"}}
	}
	op := r.Spec.Op
	matrix := func(name, verb string, m entitle.Matrix) workingStep {
		text := fmt.Sprintf("%g × %g × %g B, %s %g×", m.Rows, m.Columns, m.ElementBytes, verb, m.Crossings)
		return workingStep{"bytes of " + name, text, m.Bytes, "B"}
	}
	return []workingStep{
		{"operations", fmt.Sprintf("2 × %g × %g × %g", op.Shape[0], op.Shape[1], op.Shape[2]), r.Ops, "OP"},
		matrix("A", "read", r.Matrices[0]), matrix("B", "read", r.Matrices[1]), matrix("C", "written", r.Matrices[2]),
		{"bytes", "A + B + C", r.Bytes, "B"},
	}
}

func (s workingStep) result() string {
	switch s.Unit {
	case "s":
		return phrase.Duration(s.Value * 1e9)
	case "OP/B":
		return phrase.Number(s.Value) + " " + s.Unit
	case "":
		return phrase.Percent(s.Value)
	}
	return phrase.Scaled(s.Value, s.Unit)
}

func (e *entitlement) verdict() string {
	relation := "not below"
	if e.Bound == placement.MemoryBound {
		relation = "below"
	}
	verdict := fmt.Sprintf("It is %s bound: its intensity is %s the ridge.", e.Bound, relation)
	if e.Fraction > 1 {
		verdict += " The measured time beats the roof, so the work is overcounted or the roof is too low."
	}
	return verdict
}

func (e *entitlement) table() *document.Table {
	t := document.NewTable("Entitlement of "+e.Name, document.Words("step", "working", "result"))
	for _, s := range e.Steps {
		t.Add(s.Name, s.Working, s.result())
	}
	t.Note = e.verdict()
	return t
}

// sections draws the roof and the work under it.
func (e *entitlement) sections() []document.Section {
	c, peak, best := newRoofChart(), e.Peak/giga, e.Attainable/giga
	c.Height = 320
	c.slope(&stats.Summary{Median: e.Bandwidth / giga}, peak, chart.Line{
		Color: chart.Blue, Width: 2, Placement: chart.Above,
		Label: document.Printable(e.Link) + "  " + phrase.Scaled(e.Bandwidth, "B/s"),
	})
	c.flat(&stats.Summary{Median: peak}, chart.Line{Color: chart.Ink, Width: 2, Label: "peak"})
	c.Points = []chart.Point{
		{X: e.Ridge, Y: peak, Radius: 3.5, Color: chart.Blue, Shape: chart.Ring,
			Label: "ridge " + phrase.Short(e.Ridge)},
		{X: e.Intensity, Y: best, Radius: 5, Color: chart.Vermilion,
			Label: "at best " + phrase.Duration(e.MinSeconds*giga)},
	}
	if e.Fraction > 0 {
		label := "measured, " + phrase.Percent(e.Fraction)
		c.Points = append(c.Points,
			chart.Point{X: e.Intensity, Y: best * e.Fraction, Radius: 5, Color: chart.Ink, Label: label})
	}
	for _, point := range c.Points {
		c.include(point.X/2, point.Y/2)
		c.include(point.X*2, point.Y*1.5)
	}
	return []document.Section{{
		ID: "roofline", Heading: "Roofline",
		Reading: "The work can run no faster than the slope of its link, nor than the flat peak.",
		Views:   []document.View{plotted(document.Printable("Entitlement of "+e.Name), e.verdict(), &c.XY)},
	}}
}
