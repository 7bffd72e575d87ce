package explain

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Caveat is something that a survey lacks, assumed or found odd.
type Caveat = phrase.Finding

// NotCounted says why there are no counts.
type NotCounted struct{ Why string }

func (c NotCounted) Sentence() string {
	return fmt.Sprintf("No instructions were counted, so only allocation, system calls and contention can be told from the rest: %s.", c.Why)
}

// NotSampled says why there is no profile.
type NotSampled struct {
	Why     string
	Counted bool
}

func (c NotSampled) Sentence() string {
	if c.Counted {
		return fmt.Sprintf("It could not be sampled, so it has counts but no times by function and no causes: %s.", c.Why)
	}
	return fmt.Sprintf("It has no profile, and so no causes: %s.", c.Why)
}

// InDependency is the share of the time beneath the calls of another module's package.
type InDependency struct {
	ImportPath string
	Share      float64
}

func (c InDependency) Sentence() string {
	return fmt.Sprintf("%s of its time is in calls of another module. `--own %.200s` shows the lines there.", phrase.WholePercent(c.Share), c.ImportPath)
}

// ThinProfile is one with only about that many samples.
type ThinProfile struct{ Samples int }

func (c ThinProfile) Sentence() string {
	return fmt.Sprintf("Its profile has only about %s, so its shares are rough.", phrase.Count(c.Samples, "sample"))
}

// NotStudied says why a step of the study of its scaling gave nothing.
type NotStudied struct {
	Step evidence.Step
	Why  string
}

func (c NotStudied) Sentence() string {
	return fmt.Sprintf("%s: %s.", map[evidence.Step]string{
		evidence.Scaling:    "Its scaling is unknown",
		evidence.Addressing: "Its addresses could not be sampled, so locks can be found, but no shared word or line",
		evidence.Waiting:    "Its waits were not recorded, so a lock has no holder, and only the time that threads spin at it",
	}[c.Step], c.Why)
}

// RoundsDiffer is how many times as long it took in the rounds for its scaling as in its timed runs.
type RoundsDiffer struct{ Times float64 }

func (c RoundsDiffer) Sentence() string {
	return fmt.Sprintf("In the rounds for its scaling it took %s times as long as in its timed runs. A hypervisor moves CPUs nearer and further "+
		"apart, which changes the cost of what they share, and neighbours come and go.", phrase.Significant(c.Times, 2))
}

// TooBrief is a profile without a sample.
type TooBrief struct{}

func (TooBrief) Sentence() string {
	return "It was on a CPU too briefly for a profile, so it has no causes."
}

// OffTheCPU is the share of the profile's time that the host gave to others.
type OffTheCPU struct{ Share float64 }

func (OffTheCPU) IsDoubt() bool { return true }

func (c OffTheCPU) Sentence() string {
	return fmt.Sprintf("Other programs had its CPU for %s of the time. That time is the host's, and is not among the causes.", phrase.WholePercent(c.Share))
}

// Queued is the share of the profile's time in which it had no CPU, on a host with CPUs to spare.
type Queued struct{ Share float64 }

func (c Queued) Sentence() string {
	return fmt.Sprintf("For %s of the time it was ready to run but had no CPU, as when the collector's threads run in its place. "+
		"The causes leave that time out.", phrase.WholePercent(c.Share))
}

// BestMoments is the share of the usual time that the explained one leaves out.
type BestMoments struct{ Saved float64 }

func (c BestMoments) Sentence() string {
	return fmt.Sprintf("Its causes and cycles are those of its best moments, when it took %s less time. What slows it "+
		"otherwise, such as a neighbour or another of its threads, is not among them.", phrase.WholePercent(c.Saved))
}

// NoCosts says why the host has no model.
type NoCosts struct{ Why string }

func (c NoCosts) Sentence() string {
	return fmt.Sprintf("The host's costs could not be measured, so the code's own time is not explained: %s.", c.Why)
}

// CostsDistorted says that a neighbour was on the core whenever the host's costs were measured.
type CostsDistorted struct{}

func (CostsDistorted) Sentence() string {
	return "A neighbour was on the core whenever the host's costs were measured, so stalls may pass for instructions."
}

// SharedCore says that it was timed beside a neighbour, which can have made it up to that many times as slow.
type SharedCore struct{ Times float64 }

func (c SharedCore) Sentence() string {
	return fmt.Sprintf("It was timed beside a neighbour on its core, which can have made it up to %s times as slow. "+
		"That time is shared out among the causes.", phrase.Significant(c.Times, 2))
}

// ThreadsEndSoon says that a share of its CPU time has no samples, so that the others would mislead.
type ThreadsEndSoon struct{ Share float64 }

func (c ThreadsEndSoon) Sentence() string {
	return fmt.Sprintf("%s of its CPU time is in threads that end before a profiler can sample them, so it has no causes. "+
		"A thread ends with a goroutine that has locked it.", phrase.WholePercent(c.Share))
}

// Unclassed is a small share of the instructions, and the commonest of them.
type Unclassed struct {
	Share   float64
	Example string
}

func (c Unclassed) Sentence() string {
	return fmt.Sprintf("%s of its instructions could not be classed and are not counted, most often %s.", phrase.Percent(c.Share), c.Example)
}

// CacheGuessed is one whose size the host does not declare.
type CacheGuessed struct{ evidence.Cache }

func (c CacheGuessed) Sentence() string {
	return fmt.Sprintf("The host declares no size for the cache in front of %s, so %s was simulated; --cache corrects that.",
		c.Behind, bytesize.Format(c.Size))
}

// CacheCold is one that the counted run was too short to fill.
type CacheCold struct{ evidence.Cache }

func (c CacheCold) Sentence() string {
	return fmt.Sprintf("The counted run was too short to fill the %s cache, so its traffic with %s may be too high.", bytesize.Format(c.Size), c.Behind)
}

// OneCoresCaches says that several threads were simulated with those.
type OneCoresCaches struct{ Threads int }

func (c OneCoresCaches) Sentence() string {
	return fmt.Sprintf("It keeps %d threads at work. The simulation gives them all one core's caches, so the traffic beyond L1 is rough.", c.Threads)
}

// NotMet is the share of the time in code that did not run under valgrind, and the function with most of it.
type NotMet struct {
	Share    float64
	Function string
	// IsHidden says that the code needs an extension that valgrind hides.
	IsHidden, OfCommand bool
}

func (c NotMet) Sentence() string {
	return fmt.Sprintf("The counted run took another code path than the timed one: %s of the time on a core was in code "+
		"that did not run under valgrind, mostly in %s. %s", phrase.WholePercent(c.Share), c.Function, whyNotMet(c))
}

// BarelyMet is the share of the time beneath calls that were counted only a few times.
type BarelyMet struct{ Share float64 }

func (c BarelyMet) Sentence() string {
	return fmt.Sprintf("%s of its time is in work that the counted run met only a few times, so its counts are rough. %s",
		phrase.WholePercent(c.Share), wholeRounds)
}

const wholeRounds = "Have each iteration do a whole round of the work."

func whyNotMet(c NotMet) string {
	switch {
	case c.IsHidden:
		return "valgrind hides AVX-512, SHA-NI and other recent extensions, so the counts are those of the fallback."
	case c.OfCommand:
		return "So its runs differ, as when the first one fills a cache for the rest. " + sameStart
	}
	return "That is probably work that is seldom done, or done by the clock. " + wholeRounds
}

const sameStart = "To survey the first run's work, have the command do it each time, as with a flag that turns its cache off."
