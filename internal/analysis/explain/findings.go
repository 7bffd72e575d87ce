package explain

import (
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Caveat is something that a survey lacks, assumed or found odd.
type Caveat interface{ isCaveat() }

type caveat struct{}

func (caveat) isCaveat() {}

// The caveats of any workload.
type (
	// NotCounted says why there are no counts.
	NotCounted struct {
		caveat
		Why string
	}
	// NotSampled says why there is no profile.
	NotSampled struct {
		caveat
		Why     string
		Counted bool
	}
	// InDependency is the share of the time beneath the calls of another module's package.
	InDependency struct {
		caveat
		ImportPath string
		Share      float64
	}
	// ThinProfile is one with only about that many samples.
	ThinProfile struct {
		caveat
		Samples int
	}
	// NotStudied says why a step of the study of its scaling gave nothing.
	NotStudied struct {
		caveat
		Step evidence.Step
		Why  string
	}
	// RoundsDiffer is how many times as long it took in the rounds for its scaling as in its timed runs.
	RoundsDiffer struct {
		caveat
		Times float64
	}
	// TooBrief is a profile without a sample.
	TooBrief struct{ caveat }
	// OffTheCPU is the share of the profile's time that the host gave to others.
	OffTheCPU struct {
		caveat
		Share float64
	}
	// BestMoments is the share of the usual time that the explained one leaves out.
	BestMoments struct {
		caveat
		Saved float64
	}
	// NoCosts says why the host has no model.
	NoCosts struct {
		caveat
		Why string
	}
	// CostsDistorted says that a neighbour was on the core whenever the host's costs were measured.
	CostsDistorted struct{ caveat }
	// SharedCore says that it was timed beside a neighbour, which can have made it up to that many times as slow.
	SharedCore struct {
		caveat
		Times float64
	}
	// ThreadsEndSoon says that a share of its CPU time has no samples, so that the others would mislead.
	ThreadsEndSoon struct {
		caveat
		Share float64
	}
	// Unclassed is a small share of the instructions, and the commonest of them.
	Unclassed struct {
		caveat
		Share   float64
		Example string
	}
	// CacheGuessed is one whose size the host does not declare.
	CacheGuessed struct {
		caveat
		evidence.Cache
	}
	// CacheCold is one that the counted run was too short to fill.
	CacheCold struct {
		caveat
		evidence.Cache
	}
	// OneCoresCaches says that several threads were simulated with those.
	OneCoresCaches struct {
		caveat
		Threads int
	}
	// NotMet is the share of the time in code that did not run under valgrind, and the function with most of it.
	NotMet struct {
		caveat
		Share    float64
		Function string
		// IsHidden says that the code needs an extension that valgrind hides.
		IsHidden, OfCommand bool
	}
	// BarelyMet is the share of the time beneath calls that were counted only a few times.
	BarelyMet struct {
		caveat
		Share float64
	}
)

// The caveats of a benchmark.
type (
	// EmptyLoop is one whose iteration has only that many instructions, all of the loop itself.
	EmptyLoop struct {
		caveat
		Instructions float64
	}
	// MayBeEmpty is one that was not counted, and is no slower than an empty loop.
	MayBeEmpty struct{ caveat }
	// ProfileHasSetUp is a profile that could not follow the timer.
	ProfileHasSetUp struct{ caveat }
	// UnlikeAlone is how many times as long it took when it ran alone for its profile.
	UnlikeAlone struct {
		caveat
		Times float64
	}
	// NoSites says why its allocations were not sampled.
	NoSites struct {
		caveat
		Why string
	}
	// StartsProcesses says that it does.
	StartsProcesses struct{ caveat }
	// Misdeclared is a unit that it reports wrongly.
	Misdeclared struct {
		caveat
		Unit              string
		Declared, Counted float64
	}
)

// The caveats of a pprof profile.
type (
	// NotQuoted names files with hot lines.
	NotQuoted struct {
		caveat
		Why   evidence.Doubt
		Files []string
	}
	// Unbenchmarked holds the busy functions that no benchmark of some packages runs, and those that the packages lack.
	Unbenchmarked struct {
		caveat
		NotRun, NotFound []BusyFunction
	}
)

// The caveats of a command.
type (
	// Failed is how it ended.
	Failed struct {
		caveat
		Exit string
	}
	// Stopped is one that does not end by itself.
	Stopped struct {
		caveat
		After time.Duration
	}
	// CountingStopped says that the counts are those of its start.
	CountingStopped struct {
		caveat
		After time.Duration
	}
	// FirstRunDiffers has the time in user mode of its first run, and of the nearest other.
	FirstRunDiffers struct {
		caveat
		First, Later time.Duration
	}
	// FewSamples has how many there are, and how many runs would give enough, or 0.
	FewSamples struct {
		caveat
		Samples, Runs int
	}
	// SamplesLost is how many the kernel dropped.
	SamplesLost struct {
		caveat
		Samples int
	}
	// NoSymbols is the share of its time in an object without them. One without a name was made at run time.
	NoSymbols struct {
		caveat
		Share  float64
		Object string
	}
	// NoLines says that its own code has none.
	NoLines struct{ caveat }
	// HasChildren is their share of its time.
	HasChildren struct {
		caveat
		Names []string
		Share float64
	}
	// WaitsLeftOut is for one that kept several cores busy.
	WaitsLeftOut struct {
		caveat
		Cores float64
	}
	// KernelShared says that the kernel's time went to lines by the number of their calls and faults.
	KernelShared struct{ caveat }
	// LongCalls says that those take too long for that.
	LongCalls struct {
		caveat
		Each time.Duration
	}
)
