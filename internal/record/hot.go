package record

// Quoted is a line of the user's code. Its Code is "" where the source was not at hand, or may not be what ran.
type Quoted struct {
	Position string `json:"position"` // file:line
	Function string `json:"function"`
	Code     string `json:"code,omitempty"`
}

// HotLine is a line, with the time that is spent in it or in others' code for it.
type HotLine struct {
	Quoted
	Share  float64 `json:"share"`
	Cause  Cause   `json:"cause"` // the leading one
	Within string  `json:"within,omitempty"`
}

// ListedLine is one of a hot function's. Its code is indented. Counts are per iteration, and 0 if unknown.
type ListedLine struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Number   int    `json:"line"`
	Code     string `json:"code"`
	// Share is as in a [HotLine], and Cumulative includes the user's functions that it calls.
	Share      float64 `json:"share,omitempty"`
	Cumulative float64 `json:"cumulative_share,omitempty"`
	Runs       float64 `json:"runs,omitempty"`
}

// AllocationSite is a line, with what it allocates in an iteration, itself or in others' code.
type AllocationSite struct {
	Quoted
	Objects float64 `json:"objects"`
	Bytes   float64 `json:"bytes"`
	// Type is that of most of the bytes, and Reason why those are on the heap. Either may be "".
	Type   string `json:"type,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Remedy is a change to the code that would remove some costs with one root.
type Remedy struct {
	// Share is that of the time which those have, and Cause the one with most of it.
	Share float64 `json:"share"`
	Cause Cause   `json:"cause"`
	Gain
	// RemedyStep is the greatest, and More holds any others.
	RemedyStep `json:"step"`
	More       []RemedyStep `json:"more,omitempty"`
}

// Steps returns them all.
func (r Remedy) Steps() []RemedyStep { return append([]RemedyStep{r.RemedyStep}, r.More...) }

// RemedyStep is what one rule found.
type RemedyStep struct {
	Rule string `json:"rule"`
	Quoted
	// Others holds the next positions that the rule fits.
	Others []string `json:"others,omitempty"`
	Share  float64  `json:"share"`
	// Around says that the share is of the code around those lines too.
	Around bool `json:"around,omitempty"`
	// Runs is how often the line runs in an iteration, or 0.
	Runs float64 `json:"runs,omitempty"`
	// Seen is what the evidence shows of the line, and Change what to do about it, each in sentences.
	Seen   string `json:"seen"`
	Change string `json:"change"`
}

// Gain is how many times as fast something would be. It is zero where none is stated, and a survey of the first release has no range.
type Gain struct {
	Likely float64 `json:"gain,omitempty"`
	Low    float64 `json:"gain_low,omitempty"`
	High   float64 `json:"gain_high,omitempty"`
}
