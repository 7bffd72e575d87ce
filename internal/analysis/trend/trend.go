// Package trend finds where benchmarks changed in a history of runs, and tells steps from slow drifts.
package trend

import (
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// DefaultThreshold is the least change that counts where the user names none. Many runs
// on each side of a step show a smaller one than two files can.
const DefaultThreshold = 0.03

// LeastRuns is the fewest in which a step can show.
const LeastRuns = leastRuns + leastLastRuns

// Trend is many runs, in order.
type Trend struct {
	Sides  []*compare.Side
	Series []*Series
	// Troubled holds the sides whose input has a problem.
	Troubled []*compare.Side
	// LeftOut holds the runs that have no result, such as those of a commit that did not build.
	LeftOut []LeftOut
	Order   Order
	// Early, unless nil, is a side that was measured before the one before it.
	Early *compare.Side
}

// LeftOut is a run without results, and why.
type LeftOut struct {
	Label string
	Why   error
}

// Series is one benchmark in one unit.
type Series struct {
	*compare.History
	// Fitted holds, for each point, what the runs around it say that it should be.
	Fitted []float64
	Steps  []Step
	Drifts []Drift
}

// Step is a change that begins at one run and stays.
type Step struct {
	Side     int // the first after it
	From, To float64
	// Host holds what changed of the machine at the same run, or at one beside it.
	Host []compare.HostFact
}

// Drift is a change that is spread over the runs from one to another.
type Drift struct {
	FirstSide, LastSide int
	From, To            float64
}

// Change is relative, and infinite for one from 0.
func (s Step) Change() float64 { return s.To/s.From - 1 }

// Change is relative, and infinite for one from 0.
func (d Drift) Change() float64 { return d.To/d.From - 1 }

// New takes the sides as the user named them, and says whether they came with labels. It refuses an order that cannot be right.
func New(sides []*compare.Side, labelled bool, thresholds compare.Thresholds) (*Trend, error) {
	sides, order, err := inOrder(sides, labelled)
	if err != nil {
		return nil, err
	}
	t := &Trend{Sides: sides, Order: order}
	if early := outOfTime(sides); early >= 0 {
		t.Early = sides[early]
	}
	histories := compare.Histories(sides, thresholds, DefaultThreshold)
	for _, history := range histories {
		s := &Series{History: history, Fitted: make([]float64, len(history.Points))}
		s.fit(len(histories))
		for i := range s.Steps {
			s.Steps[i].Host = t.hostChanges(s, s.Steps[i].Side)
		}
		t.Series = append(t.Series, s)
	}
	for _, side := range sides {
		if len(side.Diagnostics.Problems) > 0 {
			t.Troubled = append(t.Troubled, side)
		}
	}
	return t, nil
}

// hostChanges looks one run either way, since noise can put a step that far from its cause.
func (t *Trend) hostChanges(s *Series, side int) (facts []compare.HostFact) {
	at := slices.IndexFunc(s.Points, func(p compare.Point) bool { return p.Side == side })
	for _, fact := range compare.HostFacts() {
		for i := max(1, at-1); i <= at+1 && i < len(s.Points); i++ {
			before, after := t.Sides[s.Points[i-1].Side].Host, t.Sides[s.Points[i].Side].Host
			if before.Differs(after, fact) {
				facts = append(facts, fact)
				break
			}
		}
	}
	return facts
}

// fit works on logarithms, so that a change weighs the same at any level. It is one of that many series.
func (s *Series) fit(all int) {
	var errors []float64
	least := math.Inf(1)
	for _, p := range s.Points {
		least = min(least, p.Median)
		if p.Median > 0 {
			errors = append(errors, p.Error)
		}
	}
	offset := 0.0
	if least <= 0 { // as a count of allocations can be
		offset = 1 - least
	}
	logs := make([]float64, len(s.Points))
	for i, p := range s.Points {
		logs[i] = math.Log(max(p.Median+offset, min(offset, 1))) // a huge offset loses its 1
	}
	value := func(log float64) float64 {
		// A count that never varied comes back whole.
		const rounding = 1e-9
		v := math.Exp(log) - offset
		if whole := math.Round(v); math.Abs(v-whole) <= rounding*(offset+math.Abs(v)) {
			return whole + 0 // which turns -0 into 0
		}
		return v
	}
	segments := partition(logs, stats.Median(errors), all)
	for i, segment := range segments {
		for at := segment.start; at < segment.end; at++ {
			s.Fitted[at] = value(segment.at(at))
		}
		firstSide, lastSide := s.Points[segment.start].Side, s.Points[segment.end-1].Side
		first, last := s.Fitted[segment.start], s.Fitted[segment.end-1]
		if i > 0 && segment.isApartFrom(segments[i-1]) {
			if from := value(segments[i-1].at(segment.start)); s.counts(from, first) {
				s.Steps = append(s.Steps, Step{Side: firstSide, From: from, To: first})
			}
		}
		if s.counts(first, last) {
			s.Drifts = append(s.Drifts, Drift{firstSide, lastSide, first, last})
		}
	}
}

func (s *Series) counts(from, to float64) bool { return math.Abs(to-from) > s.Threshold*math.Abs(from) }
