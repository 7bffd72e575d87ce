package compare

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Warning is something that a reader of the comparison should know.
type Warning = phrase.Finding

// InputProblem is a failure, a damaged line or cut-off output, in the reader's words.
type InputProblem struct {
	Side    *Side
	Problem string
}

func (w InputProblem) Sentence() string {
	return fmt.Sprintf("In %s: %s.", w.Side.Label, strings.TrimPrefix(w.Problem, w.Side.Label+": "))
}

func (InputProblem) IsDoubt() bool { return true }

// InputNote is one of a side's own warnings.
type InputNote struct {
	Side *Side
	Note profile.Warning
	// OfTheRun says that it is about how the side was measured, and does not name the side.
	OfTheRun bool
	// Shared says that every side has it.
	Shared bool
}

func (w InputNote) Sentence() string {
	if w.Shared {
		return "On each side: " + w.Note.Sentence()
	}
	if w.OfTheRun || !strings.Contains(w.Note.Sentence(), w.Side.Label) {
		return w.Side.Label + ": " + w.Note.Sentence()
	}
	return w.Note.Sentence()
}

func (w InputNote) Abridged() []string { return phrase.AbridgedIn(w.Note) }

func (w InputNote) IsDoubt() bool { return phrase.IsDoubt(w.Note) }

// UnitMissing is a unit that is not compared for some benchmarks, since only one side has it.
type UnitMissing struct {
	Unit   string
	Titles []string
}

func (w UnitMissing) Sentence() string {
	return fmt.Sprintf("Only one side has %s for %s, so it is not compared.", w.Unit, phrase.Abridge(w.Titles))
}

func (w UnitMissing) Abridged() []string { return w.Titles }

// PartialRun is a side whose run of the suite did not finish.
type PartialRun struct{ Side *Side }

func (w PartialRun) Sentence() string { return w.Side.Label + " is a partial run." }

func (PartialRun) IsDoubt() bool { return true }

// UnpooledSamples is a side that has some, which are not compared.
type UnpooledSamples struct{ Side *Side }

func (w UnpooledSamples) Sentence() string {
	return fmt.Sprintf("%s has %d sets of samples with another kernel or working set, which are left out.",
		w.Side.Label, len(w.Side.Unpooled))
}

// KernelsChanged is the cases that were measured with another kernel, each once.
type KernelsChanged struct{ Changes []Change }

func (w KernelsChanged) Sentence() string {
	return fmt.Sprintf("The suite measures each case of the host with the fastest of several loops, and chose another for %s. "+
		"That can move those cases' figures a little, but not those of your own benchmarks.", phrase.Abridge(w.Abridged()))
}

func (w KernelsChanged) Abridged() []string {
	return phrase.Each(w.Changes,
		func(c Change) string { return fmt.Sprintf("%s (%s to %s)", c.Name, c.Base().Kernel, c.Kernel) })
}

// ConditionsChanged is the cases whose working sets, workers or page sizes differ.
type ConditionsChanged struct{ Names []string }

func (w ConditionsChanged) Sentence() string {
	return fmt.Sprintf("The working sets, workers or page sizes differ for %s.", phrase.Abridge(w.Names))
}

func (w ConditionsChanged) Abridged() []string { return w.Names }

// MethodChanged is the cases that the sides' releases measure in different ways, and that are not judged.
type MethodChanged struct{ Names []string }

func (w MethodChanged) Sentence() string {
	return fmt.Sprintf("Only one side's chase is free of TLB misses in %s, so it is not judged.", phrase.Abridge(w.Names))
}

func (w MethodChanged) Abridged() []string { return w.Names }

// IdleThreshold is one that matches nothing.
type IdleThreshold struct{ Text string }

func (w IdleThreshold) Sentence() string {
	return fmt.Sprintf("The threshold %q matches nothing.", w.Text)
}

// NotCleared is the changes that are undecided, but not large.
type NotCleared struct{ Changes []Change }

func (w NotCleared) Sentence() string {
	return fmt.Sprintf("Neither shown to be worse nor cleared of the threshold: %s.", phrase.Abridge(w.Abridged()))
}

func (w NotCleared) Abridged() []string { return phrase.Each(w.Changes, undecided) }

// CutShort says that a time limit or a signal stopped the measuring of two commits.
type CutShort struct{}

func (CutShort) Sentence() string { return "--max-time or a signal ended the sampling early." }

// LikeTheMachine is a side on which the times of that many benchmarks moved, out of all.
type LikeTheMachine struct {
	Side              *Side
	Moved, Benchmarks int
}

func (w LikeTheMachine) Sentence() string {
	return fmt.Sprintf("On %s, the times of %d of %d benchmarks moved, "+
		"which looks more like the machine than the code. "+
		"`ridgeline bench` gives figures that repeat on a shared one.", w.Side.Label, w.Moved, w.Benchmarks)
}

func (LikeTheMachine) IsDoubt() bool { return true }

// NotSurveyed is a regression whose place could not be found.
type NotSurveyed struct {
	Title string
	Why   error
}

func (w NotSurveyed) Sentence() string {
	why, _, _ := strings.Cut(w.Why.Error(), "\n")
	return fmt.Sprintf("There is no survey of %s, which changes no verdict: %s.", w.Title, strings.TrimSuffix(why, ":"))
}
