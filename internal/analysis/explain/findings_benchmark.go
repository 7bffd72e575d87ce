package explain

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// EmptyLoop is one whose iteration has only that many instructions, all of the loop itself.
type EmptyLoop struct{ Instructions float64 }

func (EmptyLoop) IsDoubt() bool { return true }

func (c EmptyLoop) Sentence() string {
	return fmt.Sprintf("Its loop is empty: an iteration has %s instructions, which only count the iterations. The compiler deletes "+
		"work whose result is not used. Loop with `for b.Loop()`, or store the result in a variable of the package.", phrase.Grouped(c.Instructions))
}

// MayBeEmpty is one that was not counted, and is no slower than an empty loop.
type MayBeEmpty struct{}

func (MayBeEmpty) IsDoubt() bool { return true }

func (MayBeEmpty) Sentence() string {
	return "It is as fast as an empty loop, so the compiler may have deleted its work. " +
		"Loop with `for b.Loop()`, or store the result in a variable of the package."
}

// ProfileHasSetUp is a profile that could not follow the timer.
type ProfileHasSetUp struct{}

func (ProfileHasSetUp) Sentence() string {
	return "Its profile could not follow its timer, so it includes the set-up."
}

// UnlikeAlone is how many times as long it took when it ran alone for its profile.
type UnlikeAlone struct{ Times float64 }

func (UnlikeAlone) IsDoubt() bool { return true }

func (c UnlikeAlone) Sentence() string {
	return fmt.Sprintf("Run alone for its profile, an iteration took %s times as long. So the causes may be of other work than was timed, "+
		"as when it needs what an earlier benchmark leaves, or slows as b.N grows.", phrase.Significant(c.Times, 2))
}

// NoSites says why its allocations were not sampled.
type NoSites struct{ Why string }

func (c NoSites) Sentence() string { return fmt.Sprintf("It has no allocation sites: %s.", c.Why) }

// StartsProcesses says that it does.
type StartsProcesses struct{}

func (StartsProcesses) Sentence() string {
	return "It starts other processes, whose time is in its figure and whose work is not counted."
}

// Misdeclared is a unit that it reports wrongly.
type Misdeclared struct {
	Unit              string
	Declared, Counted float64
}

func (c Misdeclared) Sentence() string {
	return fmt.Sprintf("It declares %.0f %s, and %.0f were counted.", c.Declared, c.Unit, c.Counted)
}
