package compare

import (
	"cmp"
	"math"
	"slices"
	"unique"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// History is one benchmark in one unit, over many sides.
type History struct {
	// Row has no cells.
	*Row
	Points []Point
}

// Point is what a history keeps of one side's samples.
type Point struct {
	Side   int
	Median float64
	// Error is about the median's standard error, as a share of it. It is 0 unless the median is positive.
	Error float64
}

// subject is what a figure measures, but for the user's benchmark that it is of.
type subject struct {
	unit   string
	better record.Direction
	suite  record.Name
}

// figure is a median without its samples. A thousand runs have hundreds of thousands, so it is small.
type figure struct {
	subject unique.Handle[subject]
	// benchmark is nil for a case of the suite.
	benchmark     *profile.Benchmark
	median, error float64
}

func (f figure) name() string {
	if f.benchmark == nil {
		return f.subject.Value().suite.String()
	}
	return f.benchmark.Name
}

// KeepOnlyMedians lets go of all that a history does not need. After it, the side is fit only for [Filter] and [Histories].
func (s *Side) KeepOnlyMedians() {
	if s.figures != nil {
		return
	}
	add := func(b *profile.Benchmark, about subject, summary *stats.Summary) {
		f := figure{subject: unique.Make(about), benchmark: b, median: summary.Median}
		if summary.Median > 0 {
			// The interquartile range over the root of the samples is about a median's standard error.
			f.error = summary.Dispersion / summary.Median / math.Sqrt(float64(len(summary.Samples)))
		}
		s.figures = append(s.figures, f)
	}
	for _, c := range s.Cases {
		for unit, summary := range c.ByUnit {
			add(nil, subject{unit: string(unit), suite: c.Name}, summary)
		}
	}
	directions := map[string]record.Direction{}
	for _, b := range s.Benchmarks {
		for _, m := range b.Metrics {
			if _, known := directions[m.Unit]; !known {
				directions[m.Unit] = directionOf(m.Unit)
			}
			if m.Better != "" || directions[m.Unit] != "" {
				add(b, subject{unit: m.Unit, better: m.Better}, &m.Summary)
			}
		}
		b.Metrics, b.Survey = nil, nil
	}
	s.figures = slices.Clone(s.figures) // without the room that append left
	s.Result = &analysis.Result{Profile: &profile.Profile{Host: s.Profile.Host, Diagnostics: s.Diagnostics, Benchmarks: s.Benchmarks}}
}

// Histories lines up many sides without comparing them, and sets their hosts. It uses the sides up. It returns those to follow
// over time: one for each benchmark's speed, and those of its other units that are not always 0.
func Histories(sides []*Side, thresholds Thresholds, defaultThreshold float64) (followed []*History) {
	benchmarks := historiesByBenchmark(sides)
	suiteIsControl := slices.ContainsFunc(benchmarks, func(units []*History) bool { return !units[0].Suite })
	for _, units := range benchmarks {
		if first := units[0]; first.Suite && (suiteIsControl || !first.Case.Family.Row().Judged) {
			continue
		}
		speed := steadiest(units)
		for _, h := range units {
			isOther := !h.Suite && !h.isTimed() && slices.ContainsFunc(h.Points, func(p Point) bool { return p.Median != 0 })
			if h == speed || isOther || h.Unit == record.TimeUnit && h.outlasts(speed) {
				h.Threshold = thresholds.of(h.Row, defaultThreshold)
				followed = append(followed, h)
			}
		}
	}
	return followed
}

func historiesByBenchmark(sides []*Side) (benchmarks [][]*History) {
	for _, side := range sides {
		side.KeepOnlyMedians()
	}
	suffixes := alignNames(sides)
	(&Comparison{Sides: sides}).describeHosts(suffixes)
	nameOf, places := rowNames(sides, suffixes), map[record.BenchmarkID]int{}
	for i, side := range sides {
		for _, f := range side.figures {
			about := f.subject.Value()
			var id record.BenchmarkID
			if f.benchmark == nil {
				id.Name = about.suite.String()
			} else {
				id = record.BenchmarkID{Package: f.benchmark.Package, Name: nameOf(i, f.benchmark)}
			}
			place, seen := places[id]
			if !seen {
				place, places[id] = len(benchmarks), len(benchmarks)
				benchmarks = append(benchmarks, nil)
			}
			h := inUnit(benchmarks[place], record.Unit(about.unit))
			if h == nil {
				h = &History{Row: &Row{
					Package: id.Package, Name: id.Name, Unit: about.unit, Better: directionOf(about.unit), Suite: f.benchmark == nil, Case: about.suite,
				}}
				benchmarks[place] = append(benchmarks[place], h)
			}
			h.Better = cmp.Or(about.better, h.Better)
			h.Points = append(h.Points, Point{i, f.median, f.error})
		}
		side.figures = nil
	}
	return benchmarks
}

func inUnit(units []*History, unit record.Unit) *History {
	if i := slices.IndexFunc(units, func(h *History) bool { return h.Unit == string(unit) }); i >= 0 {
		return units[i]
	}
	return nil
}

// outlasts reports whether it has two runs in a row that another lacks. The change
// that costs a benchmark its quiet figures, such as a sleep, can show only in its time.
func (h *History) outlasts(other *History) bool {
	isAlone := func(p Point) bool {
		_, found := slices.BinarySearchFunc(other.Points, p.Side, func(q Point, side int) int { return q.Side - side })
		return !found
	}
	for i := 1; other != nil && i < len(h.Points); i++ {
		if h.Points[i].Side == h.Points[i-1].Side+1 && isAlone(h.Points[i-1]) && isAlone(h.Points[i]) {
			return true
		}
	}
	return false
}

// steadiest returns the best unit for a benchmark's speed that most of its runs have, or nil.
func steadiest(units []*History) *History {
	const most = 0.7
	preferred := []record.Unit{record.QuietCycles, record.TimeUnit}
	if name := units[0].Case; units[0].Suite {
		preferred = []record.Unit{name.PerCycleUnit().Quiet(), name.PerCycleUnit(), name.Unit()}
	}
	for _, unit := range preferred {
		if h := inUnit(units, unit); h != nil && float64(len(h.Points)) >= most*float64(len(units[0].Points)) {
			return h
		}
	}
	if i := slices.IndexFunc(units, func(h *History) bool { return h.isTimed() && h.Better != "" }); i >= 0 {
		return units[i]
	}
	return nil
}
