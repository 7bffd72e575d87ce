package compare

import "github.com/ridgeline-go/ridgeline/internal/analysis/profile"

// Obstacle is something that keeps the gate from knowing.
type Obstacle interface{ isObstacle() }

type obstacle struct{}

func (obstacle) isObstacle() {}

// The obstacles.
type (
	// SideFailed is a side whose input has a problem, of which this is the first.
	SideFailed struct {
		obstacle
		Side    *Side
		Problem string
	}
	// SideIncomplete is a side whose run of the suite did not finish.
	SideIncomplete struct {
		obstacle
		Side *Side
	}
	// OtherHosts is the facts in which the machines differ.
	OtherHosts struct {
		obstacle
		Facts []HostFact
	}
	// OtherConditions is the cases whose working sets, workers or page sizes differ.
	OtherConditions struct {
		obstacle
		Names []string
	}
	// NothingInCommon is a side that shares no judged benchmark with the first.
	NothingInCommon struct {
		obstacle
		First, Side *Side
	}
	// TooFewSamples is the benchmarks in which no regression could be significant.
	TooFewSamples struct {
		obstacle
		Names               []string
		Comparisons, Needed int
	}
	// OutOfTime is the benchmarks that had too few pairs when the measuring of two commits was stopped.
	OutOfTime struct {
		obstacle
		Names []string
	}
	// MayBeLarge is the changes that are undecided, and too large to pass so.
	MayBeLarge struct {
		obstacle
		Changes  []Change
		CutShort bool
		// BesideRegression says that one is shown, which ends the sampling of the rest.
		BesideRegression bool
	}
	// UnitNotJudged is one that was asked for. Only one side has it for Titles, or without those nothing is judged in it.
	UnitNotJudged struct {
		obstacle
		Unit   string
		Titles []string
	}
	// NotJudged is the benchmarks that one cause kept from being judged.
	NotJudged struct {
		obstacle
		Titles []string
		Why    Cause
	}
	// Removed is the benchmarks that only the first side has, where all are required.
	Removed struct {
		obstacle
		Titles []string
	}
	// PackagesMissing is the packages that a side lacks at its end, where all are required.
	PackagesMissing struct {
		obstacle
		Side     *Side
		Packages []string
	}
)

// Cause is why a benchmark was not judged.
type Cause interface{ isCause() }

type cause struct{}

func (cause) isCause() {}

// The causes.
type (
	// NoResult is a side that has the benchmark, which did not run there.
	NoResult struct {
		cause
		Side   *Side
		Reason string
		Suite  bool
	}
	// NeverRan says that no side has a result.
	NeverRan struct {
		cause
		Reason string
	}
	// MayBeCutOff is a side that lacks the benchmark, and whose text is not whole.
	MayBeCutOff struct {
		cause
		Side *Side
	}
	// Indistinct says that both sides have the name, but under labels, packages or -N that do not line up.
	Indistinct struct{ cause }
	// NoTime is a side that lacks the time that the other has.
	NoTime struct {
		cause
		Side *Side
	}
	// NotCounted is a side whose survey was cut, had no valgrind, or missed some of the work.
	NotCounted struct {
		cause
		Side *Side
	}
	// OtherMethod says that the sides were sampled in different ways.
	OtherMethod struct{ cause }
	// Unfinished says that the time ran out before all of a function had run.
	Unfinished struct{ cause }
	// NoKnownUnit says that the sides share no unit whose direction is known.
	NoKnownUnit struct{ cause }
)

// Warning is something that a reader of the comparison should know.
type Warning interface{ isWarning() }

type warning struct{}

func (warning) isWarning() {}

// The warnings.
type (
	// InputProblem is a failure, a damaged line or cut-off output, in the reader's words.
	InputProblem struct {
		warning
		Side    *Side
		Problem string
	}
	// InputNote is one of a side's own warnings.
	InputNote struct {
		warning
		Side *Side
		Note profile.Warning
		// OfTheRun says that it is about how the side was measured, and does not name the side.
		OfTheRun bool
		// Shared says that every side has it.
		Shared bool
	}
	// UnitMissing is a unit that is not compared for some benchmarks, since only one side has it.
	UnitMissing struct {
		warning
		Unit   string
		Titles []string
	}
	// PartialRun is a side whose run of the suite did not finish.
	PartialRun struct {
		warning
		Side *Side
	}
	// UnpooledSamples is a side that has some, which are not compared.
	UnpooledSamples struct {
		warning
		Side *Side
	}
	// KernelsChanged is the cases that were measured with another kernel, each once.
	KernelsChanged struct {
		warning
		Changes []Change
	}
	// ConditionsChanged is the cases whose working sets, workers or page sizes differ.
	ConditionsChanged struct {
		warning
		Names []string
	}
	// MethodChanged is the cases that the sides' releases measure in different ways, and that are not judged.
	MethodChanged struct {
		warning
		Names []string
	}
	// IdleThreshold is one that matches nothing.
	IdleThreshold struct {
		warning
		Text string
	}
	// NotCleared is the changes that are undecided, but not large.
	NotCleared struct {
		warning
		Changes []Change
	}
	// CutShort says that a time limit or a signal stopped the measuring of two commits.
	CutShort struct{ warning }
	// LikeTheMachine is a side on which the times of that many benchmarks moved, out of all.
	LikeTheMachine struct {
		warning
		Side              *Side
		Moved, Benchmarks int
	}
)

// NotSurveyed is a regression whose place could not be found.
type NotSurveyed struct {
	warning
	Title string
	Why   error
}
