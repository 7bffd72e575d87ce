package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/chart"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// Trend is the view of `ridgeline compare --trend`.
func Trend(t *trend.Trend) *document.Document {
	d := &document.Document{
		Title: "The trend of " + phrase.Count(len(t.Sides), "run"),
		Lead: []document.Fact{
			{Name: "first", Value: wording.Run(t, 0)}, {Name: "last", Value: wording.Run(t, len(t.Sides)-1)},
		},
		Summary:  wording.TrendSummary(t),
		Warnings: wording.TrendWarnings(t),
		Method: []string{
			"Each point is one run's median. Flat and sloping lines are fitted to them, " +
				"and each must explain far more than the noise " +
				"between neighbouring runs could. A step is a jump between two lines, and a drift is a slope. " +
				"One or two odd runs are no step, so the newest run shows one only once another has followed it.",
		},
		Body: func(document.Medium) []document.Block {
			return []document.Block{historyTable(t)}
		},
		Figures: func() []document.Section { return trendSections(t) },
		Records: func(add func(...document.Field)) { trendRecords(t, add) },
		Data:    func() (any, error) { return publishTrend(t), nil },
	}
	d.Findings = func() []document.Block { return []document.Block{stepTable(t), driftTable(t)} }
	d.Answer = func(brief bool) []document.Block {
		const mostRows = 12
		steps, drifts := stepTable(t), driftTable(t)
		if brief {
			steps.Rows = steps.Rows[:min(len(steps.Rows), mostRows)]
			drifts.Rows = drifts.Rows[:min(len(drifts.Rows), mostRows)]
		}
		summary := &document.List{Title: "Summary", Items: d.Summary}
		return append([]document.Block{summary, steps, drifts}, closing(d, brief)...)
	}
	return d
}

func stepTable(t *trend.Trend) *document.Table {
	table := document.NewTable("Steps", document.Words("begins at", "benchmark", "unit"),
		document.Numbers("before", "after", "change"), document.Words("is"))
	type found struct {
		*trend.Series
		trend.Step
	}
	var steps []found
	for _, s := range t.Series {
		for _, step := range s.Steps {
			steps = append(steps, found{s, step})
		}
	}
	ids := chartIDs(t)
	slices.SortStableFunc(steps, func(a, b found) int { return b.Side - a.Side })
	for _, f := range steps {
		table.Add(wording.Run(t, f.Side), f.Title(), f.Unit, phrase.Short(f.From), phrase.Short(f.To),
			wording.Relative(f.Change()), wording.StepVerdict(f.Series, f.Step))
		table.LinkLast(ids[f.Series])
	}
	table.Note, table.Stacks = "The newest is first.", true
	return table
}

func driftTable(t *trend.Trend) *document.Table {
	table := document.NewTable("Drifts", document.Words("from", "to", "benchmark", "unit"),
		document.Numbers("before", "after", "change"), document.Words("is"))
	table.Stacks = true
	ids := chartIDs(t)
	for _, s := range t.Series {
		for _, d := range s.Drifts {
			table.Add(wording.Run(t, d.FirstSide), wording.Run(t, d.LastSide), s.Title(), s.Unit,
				phrase.Short(d.From), phrase.Short(d.To), wording.Relative(d.Change()),
				wording.BetterOrWorse(s.Better, d.From, d.To))
			table.LinkLast(ids[s])
		}
	}
	return table
}

func historyTable(t *trend.Trend) *document.Table {
	table := document.NewTable("Histories", document.Words("benchmark", "unit"),
		document.Numbers("runs", "first", "last"), document.Words("line"))
	ids := chartIDs(t)
	for _, s := range t.Series {
		table.Add(s.Title(), s.Unit, strconv.Itoa(len(s.Points)), phrase.Short(s.Points[0].Median),
			phrase.Short(s.Points[len(s.Points)-1].Median), sparkline(s))
		table.LinkLast(ids[s])
	}
	return table
}

// span returns a range that holds a series. It is wide enough that noise under the threshold looks flat.
func span(s *trend.Series) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i, p := range s.Points {
		low, high = min(low, p.Median, s.Fitted[i]), max(high, p.Median, s.Fitted[i])
	}
	room := max(0, 4*trend.DefaultThreshold*cmp.Or(math.Abs(high), 1)-(high-low))/2 + (high-low)/20
	return low - room, high + room
}

// sparkline is the chart for the formats that have no figures.
func sparkline(s *trend.Series) string {
	const width = 30
	bars := []rune("▁▂▃▄▅▆▇█")
	low, high := span(s)
	var line strings.Builder
	for group := range slices.Chunk(s.Points, (len(s.Points)+width-1)/width) {
		mean := 0.0
		for _, p := range group {
			mean += p.Median / float64(len(group))
		}
		line.WriteRune(bars[min(len(bars)-1, max(0, int((mean-low)/(high-low)*float64(len(bars)))))])
	}
	return line.String()
}

// chartIDs returns where each series is drawn on the page.
func chartIDs(t *trend.Trend) map[*trend.Series]string {
	ids := map[*trend.Series]string{}
	for i, s := range t.Series {
		ids[s] = fmt.Sprint("history", i+1)
	}
	return ids
}

// trendSections puts the series that changed first, and speeds before allocations.
func trendSections(t *trend.Trend) (sections []document.Section) {
	isSteady := func(s *trend.Series) int { return 1 - min(1, len(s.Steps)+len(s.Drifts)) }
	allocation := []string{record.BytesUnit, record.AllocsUnit}
	byChange := func(a, b *trend.Series) int {
		return cmp.Or(isSteady(a)-isSteady(b), slices.Index(allocation, a.Unit)-slices.Index(allocation, b.Unit))
	}
	hasSeveralPackages := slices.ContainsFunc(t.Series, func(s *trend.Series) bool { return s.Package != t.Series[0].Package })
	ids := chartIDs(t)
	for _, s := range slices.SortedStableFunc(slices.Values(t.Series), byChange) {
		name := s.Name
		if hasSeveralPackages {
			name = s.Title()
		}
		sections = append(sections, document.Section{
			ID: ids[s], Heading: document.Printable(name + ", " + s.Unit),
			Views: []document.View{{Finding: wording.History(t, s), Figure: historyFigure(t, s)}},
		})
	}
	return sections
}

func historyFigure(t *trend.Trend, s *trend.Series) *chart.Figure {
	const mostDotted, mostLabelled = 60, 6
	low, high := span(s)
	last := float64(len(t.Sides))
	panel := &chart.XY{
		Height: 190,
		X:      chart.Axis{Label: "run", Min: 1 - last/50, Max: last * 1.02, Fixed: true, Ticks: runTicks(len(t.Sides))},
		Y:      chart.Axis{Label: document.Printable(s.Unit), Min: low, Max: high, Fixed: true},
	}
	medians := chart.Line{Color: chart.Muted, Width: 0.8, Dots: len(s.Points) <= mostDotted, Label: "medians"}
	fitted := chart.Line{Color: chart.Blue, Width: 2, Label: "fit"}
	medians.Vertices = outline(s.Points, func(i int) float64 { return s.Points[i].Median })
	fitted.Vertices = outline(s.Points, func(i int) float64 { return s.Fitted[i] })
	panel.Lines = []chart.Line{medians, fitted}
	for _, step := range s.Steps {
		point := chart.Point{X: float64(step.Side + 1), Y: step.To, Radius: 4.5, Color: chart.Vermilion, Shape: chart.Ring}
		if len(s.Steps) <= mostLabelled {
			point.Label = wording.Relative(step.Change()) + " at " + document.Printable(wording.ShortRun(t, step.Side))
		}
		if len(step.Host) > 0 {
			point.Color, point.Label = chart.Purple, point.Label+" (new host)"
		}
		panel.Points = append(panel.Points, point)
	}
	return &chart.Figure{Title: document.Printable(s.Name + ", " + s.Unit), Panels: []chart.Panel{panel}}
}

// outline keeps, of the points that a chart has no room to tell apart, only the lowest and the highest.
func outline(points []compare.Point, value func(i int) float64) (vertices []chart.Vertex) {
	const columns = 200
	size := (len(points) + columns - 1) / columns
	for start := 0; start < len(points); start += size {
		lowest, highest := start, start
		for i := start; i < min(start+size, len(points)); i++ {
			if value(i) < value(lowest) {
				lowest = i
			} else if value(i) >= value(highest) {
				highest = i
			}
		}
		for _, i := range slices.Compact([]int{min(lowest, highest), max(lowest, highest)}) {
			vertices = append(vertices, chart.Vertex{X: float64(points[i].Side + 1), Y: value(i)})
		}
	}
	return vertices
}

// runTicks returns whole numbers where round ones would be fractions, and else nil.
func runTicks(runs int) (ticks []float64) {
	for run := 1; run <= runs && runs <= 10; run++ {
		ticks = append(ticks, float64(run))
	}
	return ticks
}
