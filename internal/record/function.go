package record

// Function is what a comparison needs to know of one of the user's functions. Its amounts are an iteration's.
type Function struct {
	Name     string `json:"name"`
	Position string `json:"position"`
	// Nanos includes the time in others' code that it calls, and Instructions is only its own.
	Nanos        float64 `json:"nanos,omitempty"`
	Instructions float64 `json:"instructions,omitempty"`
	// Called is how often it is entered, and Calls how often it enters each of the others.
	Called float64            `json:"called,omitempty"`
	Calls  map[string]float64 `json:"calls,omitempty"`

	// Callers holds the next of the user's functions on the stacks that were sampled, the commonest first.
	Callers []string `json:"callers,omitempty"`
	// Digests holds one of its source, and of that of each function that was inlined into it, by name.
	Digests map[string]string `json:"digests,omitempty"`

	Causes    []CauseShare `json:"causes,omitempty"`
	Lines     []SourceLine `json:"lines,omitempty"`
	Decisions []Decision   `json:"decisions,omitempty"`
}

// SourceLine is a line of a [Function]. Its text tells it in another commit, where its number may differ.
type SourceLine struct {
	Position string `json:"position"`
	Text     string `json:"text,omitempty"`
	// Inlined names the function whose line it is, if that was inlined.
	Inlined      string  `json:"inlined,omitempty"`
	Nanos        float64 `json:"nanos,omitempty"`
	Instructions float64 `json:"instructions,omitempty"`
	// Calls is how often it calls any function, and Within the other's function in which most of its time is.
	Calls  float64 `json:"calls,omitempty"`
	Within string  `json:"within,omitempty"`
}

// InstructionsInACall is about what a call of unknown code takes.
const InstructionsInACall = 30
