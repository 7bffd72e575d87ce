package compare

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
	// IdleThreshold is one that matches nothing.
	IdleThreshold struct {
		warning
		Text string
	}
	// RoundsCut says that time ran out in the first measurement of two commits.
	RoundsCut struct {
		warning
		Done, Planned int
	}
	// RechecksCut says that time ran out in the rechecks, which are counted in layouts.
	RechecksCut struct {
		warning
		Done, Planned int
	}
)
