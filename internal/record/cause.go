package record

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// Cause is what a part of a program's time is spent on.
type Cause string

// The causes. A profile measures the first three, and a model of the core estimates the next six.
const (
	Allocation    Cause = "allocation"
	System        Cause = "system"
	Contention    Cause = "contention"
	Branches      Cause = "branches"
	MemoryLatency Cause = "latency"
	Bandwidth     Cause = "bandwidth"
	Dependency    Cause = "dependency"
	ExecutionUnit Cause = "execution_unit"
	Issue         Cause = "instructions"
	Unexplained   Cause = "unexplained"
)

// Causes returns them all.
func Causes() []Cause {
	return []Cause{
		Allocation, System, Contention, Branches, MemoryLatency, Bandwidth, Dependency, ExecutionUnit, Issue, Unexplained,
	}
}

// IsMeasured tells the causes that a profile shows by itself.
func (c Cause) IsMeasured() bool { return c == Allocation || c == System || c == Contention }

// CauseShare is one cause's part of some time, and the line that has most of it.
type CauseShare struct {
	Cause    Cause   `json:"cause"`
	Share    float64 `json:"share"`
	Position string  `json:"position"` // file:line, in the user's own code where that is on the stack
}

// Finding is one cause of a whole workload's time, with what was found at its position.
type Finding struct {
	CauseShare
	// LineShare is the part of the whole time that the cause has at the position.
	LineShare float64 `json:"line_share,omitempty"`
	Function  string  `json:"function,omitempty"`
	Code      string  `json:"code,omitempty"`
	// Within is what the line calls, if the time is spent in code that is not the user's.
	Within string `json:"within,omitempty"`
	// Others holds the next positions.
	Others []string `json:"others,omitempty"`
	// Gain is the workload's without the cause. There is none where that is next to nothing, or where the user cannot remove the cause.
	Gain
	Particulars
	Decisions []Decision `json:"decisions,omitempty"`
}

// Particulars holds what applies to a finding's cause. Counts are per iteration.
type Particulars struct {
	// Times is how often the instruction runs, and Rate the share of those that mispredict or miss.
	Times float64 `json:"times,omitempty"`
	Rate  float64 `json:"rate,omitempty"`
	// Instruction is its mnemonic, and Kind the class of instruction whose cost sets the pace.
	Instruction string `json:"instruction,omitempty"`
	Kind        Kind   `json:"kind,omitempty"`
	Assembly    bool   `json:"assembly,omitempty"`
	// Straddles says that it is a load of bytes that several stores have just written.
	Straddles bool `json:"straddles,omitempty"`

	// Level serves the misses. Chased says that each waits for the one before.
	Level  roofline.Level `json:"level,omitempty"`
	Chased bool           `json:"chased,omitempty"`
	// Prefetched says that the misses cost far less than the model's, so that their addresses must follow a pattern.
	Prefetched bool `json:"prefetched,omitempty"`
	// GBps is what the loop draws from the level, and UsedShare the part of that which it uses.
	GBps      float64 `json:"gbps,omitempty"`
	UsedShare float64 `json:"used_share,omitempty"`

	// TripCycles and TripInstructions are those of one trip round the loop, if it is in one.
	TripCycles       float64 `json:"trip_cycles,omitempty"`
	TripInstructions float64 `json:"trip_instructions,omitempty"`
	// Limit is how many of the Kind the core can do in a cycle.
	Limit float64 `json:"limit_per_cycle,omitempty"`

	// BlockedShare is the part of the cause in which no thread ran, and FaultShare that in page faults.
	BlockedShare float64 `json:"blocked_share,omitempty"`
	FaultShare   float64 `json:"fault_share,omitempty"`
	// Contended says that a thread found a lock taken.
	Contended bool `json:"contended,omitempty"`
}

// IsIndirect tells a branch whose target is in a register.
func (p Particulars) IsIndirect() bool {
	return slices.Contains([]string{"CALL", "JMP", "BLR", "BR"}, p.Instruction)
}

// IsWasteful tells a stream that uses about half of each cache line, or less.
func (p Particulars) IsWasteful() bool { return p.UsedShare > 0 && p.UsedShare <= 0.55 }

// DecisionKind is what the compiler did.
type DecisionKind string

// The decisions that cost time.
const (
	Escape      DecisionKind = "escape"
	BoundsCheck DecisionKind = "bounds_check"
	NotInlined  DecisionKind = "not_inlined"
	// LargeCopy is that of a value to the stack.
	LargeCopy DecisionKind = "copy"
)

// CalledIndirectly is the Reason for a call that no compiler could inline.
const CalledIndirectly = "it is called through an interface or a function value"

// Decision is one of the compiler's, in code that ran.
type Decision struct {
	Kind     DecisionKind `json:"kind"`
	Position string       `json:"position"`
	Subject  string       `json:"subject,omitempty"` // what escapes, or the function that is called
	Reason   string       `json:"reason,omitempty"`  // in the compiler's words
	Times    float64      `json:"times,omitempty"`   // that the check or the call runs in an iteration
	Text     string       `json:"text,omitempty"`    // of its line, as in [SourceLine]
}
