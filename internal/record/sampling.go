package record

import "fmt"

// The units that the sampler adds to a user's benchmark, besides QuietShare.
const (
	// QuietCycles is the cycles of an iteration, in its quiet chunks.
	QuietCycles Unit = "quiet-cycles/op"
	// QuietTime is the time of the same. Where the two change differently, the clock has changed.
	QuietTime Unit = "quiet-ns/op"
)

// SamplingUnitLines tells other tools which way is better for those.
func SamplingUnitLines() string {
	return fmt.Sprintf("Unit %s better=%s\nUnit %s better=%[2]s\n", QuietCycles, Lower, QuietTime)
}

// Sampling says that the sampler took a text's results: each line in another process, over several link layouts.
type Sampling struct {
	Timestamp int64  `json:"unix_timestamp_ns"`
	Commit    string `json:"commit,omitempty"`
	Modified  bool   `json:"modified,omitempty"` // the files differed from the commit's
	// CutShort says that a time limit or a signal ended it.
	CutShort bool `json:"cut_short,omitempty"`

	// FirstRounds is 0 but for one of two commits that were measured in turn. Then their texts have
	// the same Timestamp, and a benchmark's nth lines are a pair. Those after the first rounds are rechecks.
	FirstRounds int `json:"first_rounds,omitempty"`
	// Unchanged names a package that was not run, being the same in both. Each has a line of its own.
	Unchanged string `json:"unchanged,omitempty"`
}

// Plain says why the result before it has no quiet figure.
type Plain struct {
	Benchmark string `json:"benchmark"`
	Reason    string `json:"reason"`
}
