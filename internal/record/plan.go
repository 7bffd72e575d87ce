package record

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Planned is a benchmark function of two commits, and why it is or is not run.
type Planned struct {
	Package string `json:"package"`
	Name    string `json:"name"` // without "Benchmark"
	Reach   Reach  `json:"reach,omitzero"`
	// HasChildren says that it may have sub-benchmarks.
	HasChildren bool `json:"has_children,omitempty"`
	// IsTraced says that it was not proven unchanged, but ran for the full length and met no change.
	IsTraced bool `json:"traced,omitempty"`
	// IsUnfinished says that the time ran out before all of it had run.
	IsUnfinished bool `json:"unfinished,omitempty"`
}

// Runs is false for one that is not timed, being unchanged.
func (p Planned) Runs() bool { return p.Reach.Kind != ReachesNothing }

// Title names it with its package.
func (p Planned) Title() string { return Title(p.Package, p.Name) }

// Reach is how a change gets to a benchmark.
type Reach struct {
	Kind ReachKind `json:"kind"`
	What string    `json:"what,omitempty"`
}

// ReachKind says what a [Reach] names.
type ReachKind string

// The kinds.
const (
	ReachesNothing     ReachKind = ""
	ReachesDirectly    ReachKind = "direct"    // a changed symbol that it calls or refers to
	ReachesByInterface ReachKind = "interface" // one behind a call through an interface
	ReachesFile        ReachKind = "file"      // a changed file that it may read
	ReachesAtStartup   ReachKind = "startup"   // a changed symbol of an initializer or of TestMain
	InDoubt            ReachKind = "doubt"     // why its code could not be compared
	ReachesByState     ReachKind = "state"     // an earlier function with which it shares a variable
	Prepares           ReachKind = "prepares"  // a later function that needs it
	Skips              ReachKind = "skips"     // nothing: a trace could not clear it, since some of it was skipped
	OnOneSide          ReachKind = "one side"
)

// Rank is lower for a kind that is likelier to show a regression.
func (k ReachKind) Rank() int {
	return slices.Index([]ReachKind{
		ReachesDirectly, ReachesByInterface, ReachesFile, ReachesAtStartup, InDoubt, ReachesByState, Prepares, Skips, OnOneSide, ReachesNothing,
	}, k)
}

// Shard is one share of the measuring of two commits. The zero value is all of it.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
	// Commits names both sides, and Plan is a digest of all that decides who runs what. Shards belong together if those agree.
	Commits string `json:"commits,omitempty"`
	Plan    string `json:"plan,omitempty"`
}

// Set reads "I/N".
func (s *Shard) Set(text string) error {
	const most = 1000
	index, count, _ := strings.Cut(text, "/")
	var errIndex, errCount error
	s.Index, errIndex = strconv.Atoi(index)
	s.Count, errCount = strconv.Atoi(count)
	if errIndex != nil || errCount != nil || s.Index < 1 || s.Index > s.Count || s.Count > most {
		return errors.New("want I/N with I from 1 to N and N at most 1000, such as 2/4")
	}
	return nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value in a command's help.
func (Shard) Type() string { return "I/N" }

// Stem returns the part of a result's name that decides its shard. Machines differ in GOMAXPROCS,
// and with only one there is no suffix. So it ends before any numbers that follow a dash at the end.
func Stem(name string) string { return numbersAtEnd.ReplaceAllString(name, "") }

var numbersAtEnd = regexp.MustCompile(`(-\d+)+$`)

// Rule is one of those by which two commits were to be judged, so that their texts alone give the same verdict.
type Rule struct {
	Kind RuleKind `json:"kind"`
	Text string   `json:"text,omitempty"`
	// Reason is the user's for an accepted slowdown.
	Reason string `json:"reason,omitempty"`
}

// RuleKind says what a rule's text is.
type RuleKind string

// The kinds.
const (
	ThresholdRule RuleKind = "threshold" // [RE[@UNIT]=]N%
	AcceptedRule  RuleKind = "accepted"  // the same, for a slowdown that this change is meant to bring
	UnitRule      RuleKind = "unit"      // one of the only units to judge
	// ChangedRule tells how the head's settings differ from the base's.
	ChangedRule RuleKind = "changed"
)
