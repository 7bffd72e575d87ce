// Package placement puts a user's benchmarks under a profile's roof.
//
// A benchmark whose operations are known becomes a [Workload]. Its work comes
// from its own metrics, a survey or a --work rule. Each link, the path from one
// memory level towards the core, allows a rate; the lowest of those and the
// compute peak is its roof. Advice follows from its causes if a survey
// found those, and else from where it sits.
package placement

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Placed is all of a profile's benchmarks that can be held to a roof.
type Placed struct {
	// Workloads holds those whose operations or causes are known, the most time to save first.
	Workloads []*Workload
	ByteRates []*ByteRate
	// Unplaced names those for which a --work rule said too little.
	Unplaced []string
}

// Source says how a workload's work is known.
type Source string

// The sources, as the profile's JSON spells them.
const (
	Declared Source = "declared"
	Surveyed Source = "surveyed"
	Assumed  Source = "assumed"
)

// Bound says which part of a roof is the lower.
type Bound string

// The bounds, as the profile's JSON spells them.
const (
	MemoryBound  Bound = "memory"
	ComputeBound Bound = "compute"
)

// Workload is a benchmark, or a part of one. Amounts are per iteration.
type Workload struct {
	Name, Package string
	// Benchmark is nil for a part.
	Benchmark *profile.Benchmark
	Source    Source
	DType     roofline.DType
	Policy    roofline.Policy
	Threads   int

	Nanos, Ops, GOPs float64
	// Quiet says that its time is that of its quiet cycles, and its roof the quiet one.
	Quiet     bool
	Footprint float64 // bytes; 0 if unknown
	Traffic   map[roofline.Level]*Link

	// Level is the link with the lowest attainable rate, or "".
	Level roofline.Level
	// Roof is nil if it has none, and Notes says why.
	Roof *Roof
	// Ceiling is nil unless a survey shows instructions that cannot reach the peak.
	Ceiling *Ceiling
	// Next is nil unless it is well under its roof.
	Next *Step

	Explained
	Mix      *record.Instructions // from a survey
	Counters map[string]float64   // the metrics of package counters, by unit
	Advice   []Advice
	Notes    []Note

	Parts     []*Workload // functions and loops
	TimeShare *float64    // of a part
	Position  string      // of a part, as file:line

	kind record.Kind // of integer work
}

// Link is a workload's traffic between one level and the next towards the core.
type Link struct {
	Bytes     float64
	Intensity *float64 // nil without traffic
	// Writes is nil if the mix of reads and writes is not known.
	Writes *profile.Writes
	// Bandwidth is the link's for that mix, and Attainable the rate that it alone would allow. They are 0 if unknown.
	Bandwidth, Attainable float64
}

// Roof is the lowest of the limits on a workload.
type Roof struct {
	Attainable float64 // GOP/s
	// Fraction is above 1 where the workload beats its roof.
	Fraction float64
	Saveable float64 // nanoseconds
	Bound    Bound
	// Peak is the case that limits its arithmetic, to PeakGOPs.
	Peak     record.Name
	PeakGOPs float64
	// PeakScale is how many of its operations one of that case's is.
	PeakScale float64
}

// Place leaves the profile as it is.
func Place(p *profile.Profile) Placed {
	var placed Placed
	hasRoof := len(p.Select(func(n record.Name) bool { return n.Policy != "" })) > 0
	both := roofs{delivered: p, atBest: p.AtBest()}
	for _, b := range p.Benchmarks {
		switch w := workloadOf(p, b); {
		case w != nil:
			w.Benchmark = b
			w.place(both, b, whyNoRoof(p, b, hasRoof))
			placed.Workloads = append(placed.Workloads, w)
		case hasRoof && amount(b, "MB/s") > 0:
			placed.ByteRates = append(placed.ByteRates, byteRateOf(p, b, whyNoRoof(p, b, hasRoof)))
		case b.Assumed != nil:
			placed.Unplaced = append(placed.Unplaced, b.Name)
		}
	}
	slices.SortStableFunc(placed.Workloads, func(a, b *Workload) int { return cmp.Compare(b.Saveable(), a.Saveable()) })
	return placed
}

func (w *Workload) place(both roofs, b *profile.Benchmark, noRoof Note) {
	if b.Survey != nil {
		w.addSurvey(b)
	}
	p := both.delivered
	if noRoof == nil && w.mayHaveRoof() {
		if p = both.matching(w, b); p == nil {
			noRoof = RoofNeverQuiet{}
			w.findTightestLink(both.delivered) // for its dot
		}
	}
	if b.Survey != nil {
		w.addParts(b.Survey)
	}
	if noRoof == nil {
		w.findRoof(p)
		if b.Machines == nil && w.Roof != nil {
			w.note(SameHostAssumed{IsNamed: b.Processor != ""})
		}
		for _, part := range w.Parts {
			part.findRoof(p)
		}
	} else if w.mayHaveRoof() {
		w.note(noRoof)
	}
	if !w.mayHaveRoof() && !w.OtherPath {
		w.note(NoOperations{})
	}
	w.addCounters(b)
}

// whyNoRoof returns nil if the profile's roof applies to the benchmark.
func whyNoRoof(p *profile.Profile, b *profile.Benchmark, hasRoof bool) Note {
	if !hasRoof {
		return NoSuite{}
	}
	if differences := b.RanOn().Differences(p.Machine()); len(differences) > 0 {
		return OtherHost{Difference: differences[0]}
	}
	return nil
}

// Point returns the link at whose intensity a workload is drawn: the tightest, or without a roof the farthest.
func (w *Workload) Point() (level roofline.Level, intensity float64, known bool) {
	for _, l := range record.Levels() {
		if link := w.Traffic[l]; link != nil && link.Intensity != nil && (w.Level == "" || w.Level == l) {
			level, intensity, known = l, *link.Intensity, true
		}
	}
	return level, intensity, known
}
