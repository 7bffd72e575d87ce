package record

import (
	"fmt"
	"strings"
)

// The units that the runner adds to a user's benchmark, besides QuietShare.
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

const oncePrefix = "once-"

// OnceUnit returns the unit for the part of B/op or allocs/op that a run allocates only once, and that so depends on b.N.
func OnceUnit(unit string) string { return oncePrefix + unit }

// IsOnceUnit tells those.
func IsOnceUnit(unit string) bool {
	return unit == oncePrefix+BytesUnit || unit == oncePrefix+AllocsUnit
}

// BenchmarkID names one of the user's benchmarks by its result line. A case of the suite has no package.
type BenchmarkID struct{ Package, Name string }

// FunctionOf returns the top-level function of a benchmark, as in "BenchmarkFoo".
func FunctionOf(name string) string { return "Benchmark" + name[:strings.IndexAny(name+"/", "/-#")] }

// LostReason is why a benchmark has no result whose name holds something like a port.
const LostReason = "it ran at first, but gave no result later"

// Method is a way to take samples. Figures of different methods are not comparable.
type Method string

// WholeRuns has each sample run as under `go test`. In a text that names no method, each was 10 to 20 ms of a fresh process.
const WholeRuns Method = "whole-runs"

// Sampling says that the runner took a text's results: each line in another process, over several link layouts.
type Sampling struct {
	Timestamp int64  `json:"unix_timestamp_ns"`
	Method    Method `json:"method,omitempty"`
	Compiler  string `json:"compiler,omitempty"` // that built the benchmarks
	Commit    string `json:"commit,omitempty"`
	Modified  bool   `json:"modified,omitempty"` // the files differed from the commit's
	// CutShort says that a time limit or a signal ended it.
	CutShort bool `json:"cut_short,omitempty"`

	// FirstRounds is 0 but for one of two commits that were measured in turn, where it is how many samples every
	// benchmark was to have. Then their texts have the same Timestamp, and a benchmark's nth lines are a pair.
	FirstRounds int   `json:"first_rounds,omitempty"`
	Shard       Shard `json:"shard,omitzero"`

	// A line of two commits has at most one of the rest. Unchanged names a package that was not run, being the same in both.
	Unchanged string  `json:"unchanged,omitempty"`
	Function  Planned `json:"function,omitzero"`
	Rule      Rule    `json:"rule,omitzero"`
	// LeftToOthers is the title, with a [Stem] for the name, of a result that is another shard's.
	LeftToOthers string `json:"left_to_others,omitempty"`
	// Cleared is the same for one of this shard's that was traced and met no change.
	Cleared string `json:"cleared,omitempty"`
	IsLast  bool   `json:"last,omitempty"` // it ends the text
}

// LeavesOut reports whether the line tells of benchmarks that the text has no result of by design, or for lack of time.
func (s Sampling) LeavesOut() bool {
	return s.Unchanged != "" || s.Shard.Count > 1 || s.Function.Package != "" && !s.Function.Runs() || s.Function.IsUnfinished
}

// Plain says why the result before it has no quiet figure.
type Plain struct {
	Benchmark string `json:"benchmark"`
	Reason    string `json:"reason"`
}
