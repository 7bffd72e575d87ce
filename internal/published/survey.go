package published

import (
	"cmp"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Cause is one thing that a workload's time is spent on.
type Cause struct {
	// Cause is "allocation", "system", "contention", "branches", "latency", "bandwidth",
	// "dependency", "execution_unit", "instructions" or "unexplained".
	Cause string  `json:"cause"`
	Share float64 `json:"share"`
	// Position is the file:line that has most of it, in the user's own code where that is on the stack.
	Position string `json:"position"`
	// Measured is false for an estimate.
	Measured bool `json:"measured"`
	// Gain is how many times as fast the workload would be without it, or 0 if none is stated.
	// GainLow and GainHigh are its range, which a survey of the first release lacks.
	Gain     float64 `json:"gain,omitempty"`
	GainLow  float64 `json:"gain_low,omitempty"`
	GainHigh float64 `json:"gain_high,omitempty"`
	// Function and Code are as in a [Line]. A part's causes have neither.
	Function string `json:"function,omitempty"`
	Code     string `json:"code,omitempty"`
}

// Line is one of the user's, with its share of the time. That includes the time in others' code that it calls.
type Line struct {
	Position string `json:"position"`
	Function string `json:"function"`
	// Code is its text, or "" where the source was not at hand or may not be what ran.
	Code  string  `json:"code"`
	Share float64 `json:"share"`
}

// AllocationSite is a [Line] with what it allocates in an iteration, itself or in others' code.
type AllocationSite struct {
	Position string  `json:"position"`
	Function string  `json:"function"`
	Code     string  `json:"code"`
	Allocs   float64 `json:"allocs_per_op"`
	Bytes    float64 `json:"bytes_per_op"`
	// Type is that of most of the bytes, and Reason why those are on the heap. Either may be "".
	Type   string `json:"type"`
	Reason string `json:"reason"`
}

// Remedy is a change to the code. The workload's advice has the words for each.
type Remedy struct {
	// Rule names its first step. That is at Position.
	Rule     string `json:"rule"`
	Position string `json:"position"`
	Function string `json:"function"`
	Code     string `json:"code"`
	// Change says what to do there.
	Change string `json:"change"`
	// Share is that of the time at which it aims.
	Share    float64 `json:"share"`
	Gain     float64 `json:"gain,omitempty"`
	GainLow  float64 `json:"gain_low,omitempty"`
	GainHigh float64 `json:"gain_high,omitempty"`
}

// ScalingPoint is an iteration's time on some CPUs, and how many times as fast that is as on one.
type ScalingPoint struct {
	CPUs    int     `json:"cpus"`
	Nanos   float64 `json:"ns_per_op"`
	Speedup float64 `json:"speedup"`
}

// Sharing is something that threads fight over, at a cost.
type Sharing struct {
	// Kind is "lock", which may be a channel, "true_sharing" or "false_sharing".
	Kind string `json:"kind"`
	// Name is that of the variable or the field, or "". For false sharing it may be two, joined by " and ".
	Name string `json:"name"`
	// Position is that of its first use.
	Position string `json:"position"`
	// Share is that of the time of all CPUs.
	Share float64 `json:"share"`
	Uses  []Use   `json:"uses"`
}

// Use is a line's part in some [Sharing].
type Use struct {
	Position string `json:"position"`
	Function string `json:"function"`
	Code     string `json:"code"`
	// Role is a verb, such as "reads", "adds to" or "waits for".
	Role string `json:"role"`
	Name string `json:"name"`
	// Offset is nil but for false sharing.
	Offset *int64 `json:"offset_bytes,omitempty"`
}

func publishPoint(p record.ScalingPoint) ScalingPoint {
	return ScalingPoint{p.CPUs, p.Nanos, p.Speedup}
}

func publishSharing(c record.Contest) Sharing {
	uses := convert(c.Parties, func(p record.Party) Use {
		use := Use{Position: p.Position, Function: p.Function, Code: p.Code, Role: string(p.Role), Name: cmp.Or(p.Name, c.Name)}
		if c.Kind == record.OverLine {
			use.Offset = &p.Offset
		}
		return use
	})
	return Sharing{string(c.Kind), c.Name, uses[0].Position, c.Share, uses}
}

func publishCause(f record.Finding) Cause {
	return Cause{string(f.Cause), f.Share, f.Position, f.Cause.IsMeasured(), f.Likely, f.Low, f.High, f.Function, f.Code}
}

func publishLine(l record.HotLine) Line { return Line{l.Position, l.Function, l.Code, l.Share} }

func publishSite(s record.AllocationSite) AllocationSite {
	return AllocationSite{s.Position, s.Function, s.Code, s.Objects, s.Bytes, s.Type, s.Reason}
}

func publishRemedy(r record.Remedy) Remedy {
	return Remedy{r.Rule, r.Position, r.Function, r.Code, r.Change, r.Share, r.Likely, r.Low, r.High}
}
