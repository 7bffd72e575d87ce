package compare

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Obstacle is something that keeps the gate from knowing.
type Obstacle = phrase.Finding

const (
	allow    = " --allow-different-hosts compares them all the same."
	moreTime = "Raise --max-time, or narrow --bench or the packages."
)

// SideFailed is a side whose input has a problem, of which this is the first.
type SideFailed struct {
	Side    *Side
	Problem string
}

func (o SideFailed) Sentence() string {
	return fmt.Sprintf("%s failed or is cut off (%s).", o.Side.Label, strings.TrimPrefix(o.Problem, o.Side.Label+": "))
}

// SideIncomplete is a side whose run of the suite did not finish.
type SideIncomplete struct{ Side *Side }

func (o SideIncomplete) Sentence() string { return o.Side.Label + " is a partial run of the suite." }

// OtherHosts is the facts in which the machines differ.
type OtherHosts struct{ Facts []HostFact }

func (o OtherHosts) Sentence() string {
	return fmt.Sprintf("The hosts differ in %s.", phrase.Commas(o.Facts)) + allow
}

// OtherConditions is the cases whose working sets, workers or page sizes differ.
type OtherConditions struct{ Names []string }

func (o OtherConditions) Sentence() string {
	return fmt.Sprintf("The working sets or workers differ for %s.", phrase.Abridge(o.Names)) + allow
}

func (o OtherConditions) Abridged() []string { return o.Names }

// NothingInCommon is a side that shares no judged benchmark with the first.
type NothingInCommon struct{ First, Side *Side }

func (o NothingInCommon) Sentence() string {
	return fmt.Sprintf("%s and %s have no benchmark in common whose unit has a known direction.",
		o.First.Label, o.Side.Label)
}

// TooFewSamples is the benchmarks in which no regression could be significant.
type TooFewSamples struct {
	Names               []string
	Comparisons, Needed int
}

func (o TooFewSamples) Sentence() string {
	return fmt.Sprintf("There are too few samples of %s for any regression to be significant: "+
		"with %d comparisons, each side needs at least %d.", phrase.Abridge(o.Names), o.Comparisons, o.Needed)
}

func (o TooFewSamples) Abridged() []string { return o.Names }

// OutOfTime is the benchmarks that had too few pairs when the measuring of two commits was stopped.
type OutOfTime struct{ Names []string }

func (o OutOfTime) Sentence() string {
	return fmt.Sprintf("Sampling was stopped with too few samples of %s. %s", phrase.Abridge(o.Names), moreTime)
}

func (o OutOfTime) Abridged() []string { return o.Names }

// MayBeLarge is the changes that are undecided, and too large to pass so.
type MayBeLarge struct {
	Changes  []Change
	CutShort bool
	// BesideRegression says that one is shown, which ends the sampling of the rest.
	BesideRegression bool
}

func (o MayBeLarge) Sentence() string {
	remedy := "More samples, or `compare --git`, would tell."
	switch isPaired := o.Changes[0].Shift.Paired; {
	case o.CutShort:
		remedy = moreTime
	case isPaired && o.BesideRegression:
		remedy = "With a regression shown, no more samples were taken of the close calls."
	case isPaired:
		remedy = "No more samples are taken of one benchmark, so it needs a larger threshold."
	}
	return fmt.Sprintf("Undecided, and too large to pass: %s. %s", phrase.Abridge(o.Abridged()), remedy)
}

func (o MayBeLarge) Abridged() []string { return phrase.Each(o.Changes, undecided) }

// UnitNotJudged is one that was asked for. Only one side has it for Titles, or without those nothing is judged in it.
type UnitNotJudged struct {
	Unit   string
	Titles []string
}

func (o UnitNotJudged) Sentence() string {
	if len(o.Titles) == 0 {
		return fmt.Sprintf("--unit names %s, but no benchmark is judged in that unit.", o.Unit)
	}
	return fmt.Sprintf("--unit names %s, which only one side has for %s.", o.Unit, phrase.Abridge(o.Titles))
}

func (o UnitNotJudged) Abridged() []string { return o.Titles }

// NotJudged is the benchmarks that one cause kept from being judged.
type NotJudged struct {
	Titles []string
	Why    Reason
}

func (o NotJudged) Sentence() string {
	return fmt.Sprintf("Not judged: %s (%s).", phrase.Abridge(o.Titles), o.Why.Sentence())
}

func (o NotJudged) Abridged() []string { return o.Titles }

// Removed is the benchmarks that only the first side has, where all are required.
type Removed struct{ Titles []string }

func (o Removed) Sentence() string {
	return fmt.Sprintf("Removed, which --require-all does not allow: %s.", phrase.Abridge(o.Titles))
}

func (o Removed) Abridged() []string { return o.Titles }

// PackagesMissing is the packages that a side lacks at its end, where all are required.
type PackagesMissing struct {
	Side     *Side
	Packages []string
}

func (o PackagesMissing) Sentence() string {
	return fmt.Sprintf("%s ends before %s, so it may be cut off, which --require-all does not allow.",
		o.Side.Label, phrase.Abridge(o.Packages))
}

func (o PackagesMissing) Abridged() []string { return o.Packages }

// undecided words a change with the worst that its interval allows.
func undecided(c Change) string {
	change := "from 0"
	if deciding := c.DecidingChange(); deciding != nil {
		change = phrase.Signed(*deciding)
	}
	if c.Shift.Low == nil {
		return fmt.Sprintf("%s (%s in %s)", c.Title(), change, c.Unit)
	}
	return fmt.Sprintf("%s (%s in %s, with an interval of %s)", c.Title(), change, c.Unit, phrase.Changes(*c.Shift.Low, *c.Shift.High))
}
