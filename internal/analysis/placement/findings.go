package placement

import (
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Note is an assumption about a workload, or the reason for a gap.
type Note interface{ isNote() }

type note struct{}

func (note) isNote() {}

func (w *Workload) note(n Note) { w.Notes = append(w.Notes, n) }

// The notes on why there is no roof.
type (
	// NoSuite says that the input has no results of the suite.
	NoSuite struct{ note }
	// OtherHost says that the benchmark ran on one host, and the suite on another.
	OtherHost struct {
		note
		record.Difference
	}
	// RoofNeverQuiet says that a neighbour lowered its roof, and did not slow the workload as much.
	RoofNeverQuiet struct{ note }
	// NoOperations says that neither those nor its bytes were counted.
	NoOperations struct{ note }
	// NoPeak names the case that would be its compute roof.
	NoPeak struct {
		note
		Case record.Name
	}
)

// The notes on how its work is known.
type (
	// OpsFrom names the metric that gives its operations, or "" for a --work rule.
	OpsFrom struct {
		note
		Unit string
	}
	// BytesFrom says that its bytes come from a --work rule, or else from SetBytes.
	BytesFrom struct {
		note
		Level              roofline.Level
		Rule, LevelGuessed bool
	}
	// CrossesOnce says that its footprint is taken to cross the link from a level once.
	CrossesOnce struct {
		note
		Footprint float64
		Level     roofline.Level
	}
	// OtherOps is operations on another dtype, which its rate leaves out.
	OtherOps struct {
		note
		DType roofline.DType
		Ops   float64
	}
	// DTypeAssumed says that it is taken to work on float64.
	DTypeAssumed struct{ note }
	// OneThreadAssumed says that it may have had more.
	OneThreadAssumed struct{ note }
	// SameHostAssumed says that its text has at most the name of its processor.
	SameHostAssumed struct {
		note
		IsNamed bool
	}
	// MixUnknown says that its tightest link is held to the best mix of reads and writes.
	MixUnknown struct {
		note
		Surveyed bool
	}
	// KindAssumed is what its integer work is taken to be.
	KindAssumed struct {
		note
		Kind record.Kind
	}
	// SurveyNote is a caveat that the survey's text holds as a sentence.
	SurveyNote struct {
		note
		Text string
	}
	// NoCauses says that its survey is from a release that did not look for them.
	NoCauses struct{ note }
	// OtherPath says that the survey counted other code than it timed.
	OtherPath struct{ note }
)

// The notes on what its roof lacks.
type (
	// LinkLeftOut is a link whose bandwidth the profile lacks.
	LinkLeftOut struct {
		note
		Level  roofline.Level
		Policy roofline.Policy
	}
	// BytesUnknown says that only the compute roof applies.
	BytesUnknown struct{ note }
	// TimedQuietly says that its time and its roof are both from quiet chunks.
	TimedQuietly struct{ note }
	// NoQuietRoof says that it has quiet cycles, but that a limit on it has no quiet figure.
	NoQuietRoof struct{ note }
	// PlainGoRoof says that tuned code can beat the roof.
	PlainGoRoof struct{ note }
)

// Advice is what the measurements suggest for a workload.
type Advice interface{ isAdvice() }

type advice struct{}

func (advice) isAdvice() {}

func (w *Workload) advise(a Advice) { w.Advice = append(w.Advice, a) }

// The advice. Each is read together with its workload.
type (
	// OfScaling says how it scales, and what holds it.
	OfScaling struct{ advice }
	// OfContest is something else that its threads fight over.
	OfContest struct {
		advice
		Contest record.Contest
	}
	// OfRemedy is a change to its code.
	OfRemedy struct {
		advice
		Remedy record.Remedy
	}
	// OfCause is about one cause of its time.
	OfCause struct {
		advice
		Finding record.Finding
	}
	// Reaches states its share of its roof.
	Reaches struct{ advice }
	// IsNarrow states its ceiling, and its share of the peak.
	IsNarrow struct{ advice }
	// TakeNextStep states its next ceiling, and how to get there.
	TakeNextStep struct{ advice }
	// AtThePeak says that only less work will help.
	AtThePeak struct{ advice }
	// MoveFewerBytes says that its tightest link is the roof.
	MoveFewerBytes struct{ advice }
	// WriteAround says that its roof takes stores that do not fetch their lines.
	WriteAround struct{ advice }
	// UseAllCores is how much higher the roof of all cores is.
	UseAllCores struct {
		advice
		Gain float64
	}
	// AboveTheRoof is a rate that no measured case explains.
	AboveTheRoof struct{ advice }
	// SeeCounters states what the hardware counted.
	SeeCounters struct{ advice }
)

// Step is the next limit above a workload, and how Go code gets there.
type Step struct {
	Ceiling record.Name // zero for the roof itself
	GOPs    float64
	Speedup float64
	Remedy  Remedy
}

// Remedy is a change to the code.
type Remedy int

// The remedies.
const (
	FindTheWait       Remedy = iota + 1 // it is slower than one chain of adds
	BreakChains                         // of floating-point operations
	Interleave                          // independent integer work
	UseSIMD                             // it is scalar
	UseWiderVectors                     // it has narrower ones
	AddAccumulators                     // it has the width already
	UseFMA                              // it has vectors, but few fused operations
	UseWidestVectors                    // nothing more is known
	KeepLoadsInFlight                   // memory is its roof
	StopStriding                        // it fetches more than it uses
)
