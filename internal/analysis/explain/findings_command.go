package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Failed is how it ended.
type Failed struct{ Exit string }

func (Failed) IsDoubt() bool { return true }

func (c Failed) Sentence() string {
	return fmt.Sprintf("It ended with %s, so this may be the survey of a failure.", c.Exit)
}

// Stopped is one that does not end by itself.
type Stopped struct{ After time.Duration }

func (c Stopped) Sentence() string {
	return fmt.Sprintf("It was stopped after %v, so its time is only that of its start.", c.After)
}

// CountingStopped says that the counts are those of its start.
type CountingStopped struct{ After time.Duration }

func (c CountingStopped) Sentence() string {
	return fmt.Sprintf("Its counting was stopped after %v. So its counts are those of its start: they give each loop's intensity, "+
		"but no rate and no estimated cause. Give it less to do, or raise --max-time.", c.After.Round(time.Second/10))
}

// FirstRunDiffers has the time in user mode of its first run, and of the nearest other.
type FirstRunDiffers struct{ First, Later time.Duration }

func (FirstRunDiffers) IsDoubt() bool { return true }

func (c FirstRunDiffers) Sentence() string {
	return fmt.Sprintf("Its runs differ, so there is nothing to explain: the first had %v in user mode, and a later one %v. %s "+
		"For that of the later ones, survey it again.", c.First.Round(time.Millisecond), c.Later.Round(time.Millisecond), sameStart)
}

// FewSamples has how many there are, and how many runs would give enough, or 0.
type FewSamples struct{ Samples, Runs int }

func (c FewSamples) Sentence() string {
	remedy := "Give it more to do"
	if c.Runs > 0 {
		remedy += fmt.Sprintf(", or --count %d", c.Runs)
	}
	return fmt.Sprintf("Its runs gave too few samples (about %d), so the shares of its own code are rough. %s.", c.Samples, remedy)
}

// SamplesLost is how many the kernel dropped.
type SamplesLost struct{ Samples int }

func (c SamplesLost) Sentence() string {
	return fmt.Sprintf("The kernel dropped %d samples of its first run, which came faster than they were read.", c.Samples)
}

// NoSymbols is the share of its time in an object without them. One without a name was made at run time.
type NoSymbols struct {
	Share  float64
	Object string
}

func (c NoSymbols) Sentence() string {
	if c.Object == "" {
		return phrase.WholePercent(c.Share) + " of its time in user mode is in code that was made at run time, as by a JIT, and has no names."
	}
	return fmt.Sprintf("%s of its time in user mode is in code of %s that is stripped of its symbols or never had any, "+
		"and so is not told apart by function.", phrase.WholePercent(c.Share), c.Object)
}

// NoLines says that its own code has none.
type NoLines struct{}

func (NoLines) Sentence() string {
	return "It has no lines. Build it with -g, or in Rust with debug = true."
}

// HasChildren is their share of its time.
type HasChildren struct {
	Names []string
	Share float64
}

func (c HasChildren) Sentence() string {
	return fmt.Sprintf("Its children (%.200s) have %s of the time in user mode. They were sampled, but not followed by the counts.",
		strings.Join(c.Names, ", "), phrase.WholePercent(c.Share))
}

// WaitsLeftOut is for one that kept several cores busy.
type WaitsLeftOut struct{ Cores float64 }

func (c WaitsLeftOut) Sentence() string {
	return fmt.Sprintf("It kept %.1f cores busy on average. The shares of its lines and causes are of the time that its threads ran, and leave out their waiting.", c.Cores)
}

// KernelShared says that the kernel's time went to lines by the number of their calls and faults.
type KernelShared struct{}

func (KernelShared) Sentence() string {
	return "The kernel's time is measured as a whole. Its lines are estimated, by their number of calls and faults."
}

// LongCalls says that those take too long for that.
type LongCalls struct{ Each time.Duration }

func (c LongCalls) Sentence() string {
	return fmt.Sprintf("Its system calls and page faults take %d µs on average, so their number does not tell which "+
		"have the kernel's time, and most of that has no line. `strace -T` times each call.", c.Each.Microseconds())
}
