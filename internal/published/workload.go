package published

import (
	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Source says how a workload's work is known.
type Source string

// The sources.
const (
	Declared Source = "declared"
	Surveyed Source = "surveyed"
	Assumed  Source = "assumed"
	Traced   Source = "traced"
)

// Bound says which part of the roof is the lower.
type Bound string

// The bounds.
const (
	MemoryBound  Bound = "memory"
	ComputeBound Bound = "compute"
)

// Workload is a benchmark, or a part of one, under the roof. What cannot be
// known is nil, and Notes says why.
type Workload struct {
	Name    string          `json:"name"`
	Package string          `json:"package,omitempty"`
	Source  Source          `json:"source"`
	DType   roofline.DType  `json:"element_type"`
	Policy  roofline.Policy `json:"policy"`
	Threads int             `json:"threads"`

	Nanos     float64 `json:"ns_per_op"`
	Ops       float64 `json:"ops_per_op"`
	GOPs      float64 `json:"gops"`
	Footprint float64 `json:"footprint_bytes,omitempty"`
	// WritePercent is the share of its traffic with RAM that is written, where that is known.
	WritePercent float64                  `json:"ram_write_percent,omitempty"`
	Traffic      map[roofline.Level]*Link `json:"traffic"`

	// Level is the link with the lowest attainable rate.
	Level      *roofline.Level `json:"level"`
	Attainable *float64        `json:"attainable_gops"`
	// Fraction is above 1 where the workload beats its roof.
	Fraction *float64 `json:"fraction_of_roof"`
	Bound    *Bound   `json:"bound"`
	// Roof says in words which limit applies, and why.
	Roof     string   `json:"roof,omitempty"`
	Saveable float64  `json:"saveable_ns_per_op,omitempty"`
	Next     *Ceiling `json:"next_ceiling,omitempty"`
	// Ceiling is the most that a surveyed workload's own instructions allow, where that is well under the peak.
	Ceiling *Ceiling `json:"ceiling,omitempty"`

	// From a survey. VectorBits is 0 for scalar code.
	VectorBits *int     `json:"vector_bits,omitempty"`
	FMAShare   *float64 `json:"fma_share,omitempty"`
	TimeShare  *float64 `json:"time_share,omitempty"` // of a part
	Position   string   `json:"position,omitempty"`   // of a part, as file:line

	// Causes splits its time, the greatest first. For a part, that includes the allocation,
	// system calls and contention that it asks for. It is empty without a survey.
	Causes []Cause `json:"causes"`
	// Lines, AllocationSites and Remedies each start with the greatest. Only a survey gives them, and none to a part.
	Lines           []Line           `json:"lines,omitempty"`
	AllocationSites []AllocationSite `json:"allocation_sites,omitempty"`
	Remedies        []Remedy         `json:"remedies,omitempty"`
	// Scaling starts with one CPU, and Sharing with the greatest. Only the survey of a workload with several threads has them.
	Scaling []ScalingPoint `json:"scaling,omitempty"`
	Sharing []Sharing      `json:"sharing,omitempty"`
	// HeldBy is what keeps such a workload from scaling. docs/reference/survey.md lists its values.
	HeldBy string `json:"scaling_held_by,omitempty"`
	// ModelError is how far the model's time for the counted code was from the measured one before it was fitted, as a share of that.
	ModelError *float64 `json:"model_error,omitempty"`
	// Instructions is those of an iteration.
	Instructions *float64 `json:"instructions_per_op"`
	// CumulativeShare is a part's share of the time with all that it calls.
	CumulativeShare float64 `json:"cumulative_share,omitempty"`

	// Node is nil unless it is one of a trace, of which an iteration is one call. Its package is then the trace's name.
	Node *Node `json:"node,omitempty"`
	// Projections holds its times on other hosts. Where one is withheld, Notes says why.
	Projections []Projection `json:"projections,omitempty"`

	// Counters holds the metrics of package counters, by unit.
	Counters map[string]float64 `json:"counters,omitempty"`

	Advice []string    `json:"advice"`
	Notes  []string    `json:"notes"`
	Parts  []*Workload `json:"parts"` // functions and loops
}

// Link is a workload's traffic between one level and the next towards the core.
type Link struct {
	Bytes     float64  `json:"bytes_per_op"`
	Intensity *float64 `json:"arithmetic_intensity"` // nil without traffic
	// WritePercent is the share of the bytes that is written, or nil if that is not known.
	WritePercent *float64 `json:"write_percent,omitempty"`
	// Bandwidth is the link's for that mix, or without one for the best mix.
	Bandwidth float64 `json:"bandwidth_gbps,omitempty"`
	// Attainable is the rate that this link alone would allow; 0 if unknown.
	Attainable float64 `json:"attainable_gops,omitempty"`
}

// Ceiling is a limit above a workload.
type Ceiling struct {
	Name    string  `json:"name"`
	GOPs    float64 `json:"gops"`
	Speedup float64 `json:"speedup"`
}

// ByteRate is a benchmark that calls SetBytes and says nothing of its
// operations. It has no intensity, so it is held to each level's bandwidth.
type ByteRate struct {
	Name    string          `json:"name"`
	Package string          `json:"package"`
	Policy  roofline.Policy `json:"policy"`
	GBps    float64         `json:"gbps"`
	// PerCycle uses the clock that the suite measured; nil without one.
	PerCycle *float64                   `json:"bytes_per_cycle"`
	OfRead   map[roofline.Level]float64 `json:"fraction_of_read"`
	// OfCopy counts each byte twice, as the copy roof does: read, and written.
	OfCopy map[roofline.Level]float64 `json:"fraction_of_copy"`
	Notes  []string                   `json:"notes"`
}

func publishWorkload(w *placement.Workload) *Workload {
	p := &Workload{
		Name: w.Name, Package: w.Package, Source: Source(w.Source), DType: w.DType,
		Policy: w.Policy, Threads: w.Threads,
		Nanos: w.Nanos, Ops: w.Ops, GOPs: w.GOPs, Footprint: w.Footprint,
		Traffic: map[roofline.Level]*Link{}, Level: unlessZero(w.Level),
		TimeShare: w.TimeShare, Position: w.Position, Counters: w.Counters,
		Instructions: unlessZero(w.Instructions), CumulativeShare: w.Counted.CumulativeShare,
		Causes: convert(w.Causes, publishCause), Lines: convert(w.Lines, publishLine),
		AllocationSites: convert(w.Sites, publishSite), Remedies: convert(w.Remedies, publishRemedy),
		Scaling: convert(w.ScalingPoints(), publishPoint), Sharing: convert(w.Contests, publishSharing),
		Advice: w.AdviceSentences(), Notes: phrase.Sentences(w.Notes), Parts: convert(w.Parts, publishWorkload),
	}
	if w.Scaling != nil {
		p.HeldBy = string(w.Scaling.Holder)
	}
	if w.Model != nil {
		p.ModelError = &w.Model.Error
	}
	for level, link := range w.Traffic {
		p.Traffic[level] = &Link{Bytes: link.Bytes, Intensity: link.Intensity, Bandwidth: link.Bandwidth, Attainable: link.Attainable}
		if link.Writes != nil {
			p.Traffic[level].WritePercent = new(record.Tidy(100 * link.Writes.Share))
		}
	}
	if ram := p.Traffic[roofline.RAM]; ram != nil && ram.WritePercent != nil {
		p.WritePercent = *ram.WritePercent
	}
	if c := w.Ceiling; c != nil {
		p.Ceiling = &Ceiling{Name: c.Name(), GOPs: c.GOPs, Speedup: c.GOPs / w.GOPs}
	}
	if roof := w.Roof; roof != nil {
		p.Attainable, p.Fraction, p.Bound = new(roof.Attainable), new(roof.Fraction), new(Bound(roof.Bound))
		p.Roof, p.Saveable = w.RoofName(), roof.Saveable
	}
	if w.Next != nil {
		p.Next = &Ceiling{Name: w.Next.Name(), GOPs: w.Next.GOPs, Speedup: w.Next.Speedup}
	}
	if w.Mix != nil {
		p.VectorBits, p.FMAShare = new(w.Mix.VectorBits), new(w.Mix.FMAShare)
	}
	return p
}

func publishByteRate(r *placement.ByteRate) *ByteRate {
	return &ByteRate{
		r.Name, r.Package, r.Policy, r.GBps, r.PerCycle, r.OfRead, r.OfCopy,
		phrase.Sentences(r.Notes),
	}
}
