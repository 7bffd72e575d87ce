package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Caveat words something that a survey lacks, assumed or found odd.
func Caveat(caveat explain.Caveat) string {
	switch c := caveat.(type) {
	case explain.NotCounted:
		return fmt.Sprintf("No instructions were counted, so only allocation, system calls and contention can be told from the rest: %s.", c.Why)
	case explain.NotSampled:
		if c.Counted {
			return fmt.Sprintf("It could not be sampled, so it has counts but no times by function and no causes: %s.", c.Why)
		}
		return fmt.Sprintf("It has no profile, and so no causes: %s.", c.Why)
	case explain.NotStudied:
		return fmt.Sprintf("%s: %s.", map[evidence.Step]string{
			evidence.Scaling:    "Its scaling is unknown",
			evidence.Addressing: "Its addresses could not be sampled, so locks can be found, but no shared word or line",
			evidence.Waiting:    "Its waits were not recorded, so a lock has no holder, and only the time that threads spin at it",
		}[c.Step], c.Why)
	case explain.RoundsDiffer:
		return fmt.Sprintf("In the rounds for its scaling it took %s times as long as in its timed runs. A hypervisor moves CPUs nearer and further "+
			"apart, which changes the cost of what they share, and neighbours come and go.", Significant(c.Times, 2))
	case explain.TooBrief:
		return "It was on a CPU too briefly for a profile, so it has no causes."
	case explain.OffTheCPU:
		return fmt.Sprintf("For %s of its profile, other programs had its CPU. That time is the host's, and is not among the causes.", WholePercent(c.Share))
	case explain.BestMoments:
		return fmt.Sprintf("Its causes and cycles are those of its best moments, when it took %s less time. What slows it "+
			"otherwise, such as a neighbour or another of its threads, is not among them.", WholePercent(c.Saved))
	case explain.NoCosts:
		return fmt.Sprintf("The host's costs could not be measured, so the code's own time is not explained: %s.", c.Why)
	case explain.CostsDistorted:
		return "A neighbour was on the core whenever the host's costs were measured, so stalls may pass for instructions."
	case explain.SharedCore:
		return fmt.Sprintf("It was timed beside a neighbour on its core, which can have made it up to %s times as slow. "+
			"That time is shared out among the causes.", Significant(c.Times, 2))
	case explain.ThreadsEndSoon:
		return fmt.Sprintf("%s of its CPU time is in threads that end before a profiler can sample them, so it has no causes. "+
			"A thread ends with a goroutine that has locked it.", WholePercent(c.Share))
	case explain.Unclassed:
		return fmt.Sprintf("%s of its instructions could not be classed and are not counted, most often %s.", Percent(c.Share), c.Example)
	case explain.CacheGuessed:
		return fmt.Sprintf("The host declares no size for the cache in front of %s, so %s was simulated; --cache corrects that.",
			c.Behind, bytesize.Format(c.Size))
	case explain.CacheCold:
		return fmt.Sprintf("The counted run was too short to fill the %s cache, so its traffic with %s may be too high.", bytesize.Format(c.Size), c.Behind)
	case explain.OneCoresCaches:
		return fmt.Sprintf("It keeps %d threads at work. The simulation gives them all one core's caches, so the traffic beyond L1 is rough.", c.Threads)
	case explain.NotMet:
		return fmt.Sprintf("The counted run took another code path than the timed one: %s of the time on a core was in code "+
			"that did not run under valgrind, mostly in %s. %s", WholePercent(c.Share), c.Function, whyNotMet(c))
	case explain.BarelyMet:
		return fmt.Sprintf("%s of its time is in work that the counted run met only a few times, so its counts are rough. %s",
			WholePercent(c.Share), wholeRounds)

	case explain.EmptyLoop:
		return fmt.Sprintf("Its loop is empty: an iteration has %s instructions, which only count the iterations. The compiler deletes "+
			"work whose result is not used. Loop with `for b.Loop()`, or store the result in a variable of the package.", Grouped(c.Instructions))
	case explain.MayBeEmpty:
		return "It is as fast as an empty loop, so the compiler may have deleted its work. " +
			"Loop with `for b.Loop()`, or store the result in a variable of the package."
	case explain.ProfileHasSetUp:
		return "Its profile could not follow its timer, so it includes the set-up."
	case explain.UnlikeAlone:
		return fmt.Sprintf("Run alone for its profile, an iteration took %s times as long. So the causes may be of other work than was timed, "+
			"as when it needs what an earlier benchmark leaves, or slows as b.N grows.", Significant(c.Times, 2))
	case explain.NoSites:
		return fmt.Sprintf("It has no allocation sites: %s.", c.Why)
	case explain.InDependency:
		return fmt.Sprintf("%s of its time is in calls of another module. `--own %.200s` shows the lines there.", WholePercent(c.Share), c.ImportPath)
	case explain.ThinProfile:
		return fmt.Sprintf("Its profile has only about %s, so its shares are rough.", Count(c.Samples, "sample"))
	case explain.NotQuoted:
		return notQuoted(c)
	case explain.Unbenchmarked:
		return unbenchmarked(c)
	case explain.StartsProcesses:
		return "It starts other processes, whose time is in its figure and whose work is not counted."
	case explain.Misdeclared:
		return fmt.Sprintf("It declares %.0f %s, and %.0f were counted.", c.Declared, c.Unit, c.Counted)
	}
	return commandCaveat(caveat)
}

const wholeRounds = "Have each iteration do a whole round of the work."

func whyNotMet(c explain.NotMet) string {
	switch {
	case c.IsHidden:
		return "valgrind hides AVX-512, SHA-NI and other recent extensions, so the counts are those of the fallback."
	case c.OfCommand:
		return "So its runs differ, as when the first one fills a cache for the rest. " + sameStart
	}
	return "That is probably work that is seldom done, or done by the clock. " + wholeRounds
}

const sameStart = "To survey the first run's work, have the command do it each time, as with a flag that turns its cache off."

func commandCaveat(caveat explain.Caveat) string {
	switch c := caveat.(type) {
	case explain.Failed:
		return fmt.Sprintf("It ended with %s, so this may be the survey of a failure.", c.Exit)
	case explain.Stopped:
		return fmt.Sprintf("It was stopped after %v, so its time is only that of its start.", c.After)
	case explain.CountingStopped:
		return fmt.Sprintf("Its counting was stopped after %v. So its counts are those of its start: they give each loop's intensity, "+
			"but no rate and no estimated cause. Give it less to do, or raise --max-time.", c.After.Round(time.Second/10))
	case explain.FirstRunDiffers:
		return fmt.Sprintf("Its runs differ, so there is nothing to explain: the first had %v in user mode, and a later one %v. %s "+
			"For that of the later ones, survey it again.", c.First.Round(time.Millisecond), c.Later.Round(time.Millisecond), sameStart)
	case explain.FewSamples:
		remedy := "Give it more to do"
		if c.Runs > 0 {
			remedy += fmt.Sprintf(", or --count %d", c.Runs)
		}
		return fmt.Sprintf("Its runs gave too few samples (about %d), so the shares of its own code are rough. %s.", c.Samples, remedy)
	case explain.SamplesLost:
		return fmt.Sprintf("The kernel dropped %d samples of its first run, which came faster than they were read.", c.Samples)
	case explain.NoSymbols:
		if c.Object == "" {
			return WholePercent(c.Share) + " of its time in user mode is in code that was made at run time, as by a JIT, and has no names."
		}
		return fmt.Sprintf("%s of its time in user mode is in code of %s that is stripped of its symbols or never had any, "+
			"and so is not told apart by function.", WholePercent(c.Share), c.Object)
	case explain.NoLines:
		return "It has no lines. Build it with -g, or in Rust with debug = true."
	case explain.HasChildren:
		return fmt.Sprintf("Its children (%.200s) have %s of the time in user mode. They were sampled, but not followed by the counts.",
			strings.Join(c.Names, ", "), WholePercent(c.Share))
	case explain.WaitsLeftOut:
		return fmt.Sprintf("It kept %.1f cores busy on average. The shares of its lines and causes are of the time that its threads ran, and leave out their waiting.", c.Cores)
	case explain.KernelShared:
		return "The kernel's time is measured as a whole. Its lines are estimated, by their number of calls and faults."
	case explain.LongCalls:
		return fmt.Sprintf("Its system calls and page faults take %d µs on average, so their number does not tell which "+
			"have the kernel's time, and most of that has no line. `strace -T` times each call.", c.Each.Microseconds())
	}
	return unworded(caveat)
}

// ModelError says how near the model came by itself, or returns "" for none.
func ModelError(m *record.Model) string {
	if m == nil {
		return ""
	}
	with, without := WholePercent(1+m.Error), WholePercent(1+m.ErrorWithoutStalls)
	sentence := fmt.Sprintf("Before it was fitted, the model gave %s of the time that the counted code took", with)
	if with != without {
		sentence += fmt.Sprintf(", and %s without its mispredicts and misses", without)
	}
	return sentence + "."
}
