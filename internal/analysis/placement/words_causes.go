package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func subjectOf(cause record.Cause) string {
	switch cause {
	case record.Allocation:
		return "Allocation and the collector take"
	case record.System:
		return "The operating system takes"
	case record.Contention:
		return "Locks, channels and waiting take"
	case record.Branches:
		return "Mispredicted branches take"
	case record.MemoryLatency:
		return "Waiting for cache misses takes"
	case record.Bandwidth:
		return "Moving data from memory takes"
	case record.Dependency:
		return "Instructions that wait for each other take"
	case record.ExecutionUnit:
		return "One busy execution unit takes"
	case record.Issue:
		return "The sheer number of instructions takes"
	}
	return "The survey cannot explain"
}

// finding words a cause: its share, its place and the evidence. A remedy for it has told the rest.
func finding(w *Workload, f record.Finding) string {
	head := fmt.Sprintf("%s %s of the time", subjectOf(f.Cause), phrase.WholePercent(f.Share))
	if basis := phrase.Basis(f.Cause); basis != "" {
		head += " (" + basis + ")"
	}
	sentences := []string{head + placeOf(f) + ".", overlapOf(f), particulars(w, f)}
	if f.Cause == record.Branches && w.QuietNanos == 0 {
		sentences = append(sentences, "Without a quiet time, some of that may be a neighbour's doing.")
	}
	sentences = append(sentences, limitOf(w, f))
	if !slices.ContainsFunc(w.Remedies, func(r record.Remedy) bool { return r.Cause == f.Cause }) {
		sentences = slices.Concat(sentences, phrase.Decisions(f.Decisions), []string{gainOf(f)})
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// sharesApart is how far the time that would go with a cause may be from its share before that needs a reason.
const sharesApart = 0.07

// overlapOf keeps a share from being read as the time to be had. A core works on several things at once, and only the slowest is charged.
func overlapOf(f record.Finding) string {
	if f.Likely == 0 || f.Cause.IsMeasured() || f.Cause == record.Issue {
		return ""
	}
	saved := 1 - 1/f.Likely
	if saved >= f.Share-sharesApart {
		return ""
	}
	return fmt.Sprintf("The core does other work meanwhile, so removing this cause would save only about %s of the time.", phrase.WholePercent(saved))
}

func gainOf(f record.Finding) string {
	if f.Likely == 0 {
		return ""
	}
	without := "this cause"
	switch {
	case f.Cause == record.Issue && decided(f, record.LargeCopy):
		without = "the copies, the checks and the calls"
	case f.Cause == record.Issue:
		without = "the checks and the calls"
	case 1-1/f.Likely > f.Share+sharesApart:
		without = "this cause and the work that comes with it"
	}
	return fmt.Sprintf("Without %s, it would be %s times as fast.", without, phrase.GainRange(f.Gain, " to "))
}

func decided(f record.Finding, kind record.DecisionKind) bool {
	return slices.ContainsFunc(f.Decisions, func(d record.Decision) bool { return d.Kind == kind })
}

// rateOf words how often an instruction mispredicts or misses.
func rateOf(f record.Finding, percent func(float64) string) string {
	const few = 10
	if f.Times < few {
		return percent(min(1, f.Rate)) + " of the times that it runs"
	}
	return percent(min(1, f.Rate)) + " of " + phrase.Times(f.Times)
}

func placeOf(f record.Finding) string {
	const nearlyAll, half = 0.9, 0.5
	place := "in " + f.Function
	if f.Position != "" {
		place = "at " + f.Position + " " + place
	}
	if f.Within != "" {
		place += ", which calls " + f.Within
	}
	switch {
	case f.Function == "":
		return ""
	case f.LineShare >= nearlyAll*f.Share:
		return ", " + place
	case len(f.Others) > 0:
		return fmt.Sprintf(": %s %s, and some of the rest at %s", phrase.WholePercent(f.LineShare), place, strings.Join(f.Others, " and "))
	case f.LineShare >= half*f.Share:
		return fmt.Sprintf(": %s %s", phrase.WholePercent(f.LineShare), place)
	}
	return fmt.Sprintf(", spread over many lines: the most is %s, %s", phrase.Percent(f.LineShare), place)
}

func particulars(w *Workload, f record.Finding) string {
	const much = 0.25
	switch {
	case f.Cause == record.Allocation && w.Allocations > 0:
		return fmt.Sprintf("An iteration allocates %s, for %s.",
			phrase.Times(w.Allocations), bytesize.Rough(int64(w.AllocatedBytes)))
	case f.FaultShare > much:
		return fmt.Sprintf("Page faults are %s of that.", phrase.WholePercent(f.FaultShare))
	case f.Contended && f.BlockedShare <= much:
		return "Threads find a lock taken."
	case f.BlockedShare > much:
		return fmt.Sprintf("For %s of that, a thread is blocked.", phrase.WholePercent(f.BlockedShare))
	case f.Cause == record.Branches && f.Within != "":
		return fmt.Sprintf("Inside %s, the worst %s mispredicts about %s.", f.Within, branchName(f), rateOf(f, phrase.WholePercent))
	case f.Cause == record.Branches:
		return fmt.Sprintf("The %s there mispredicts about %s.", branchName(f), rateOf(f, phrase.WholePercent))
	case f.Cause == record.MemoryLatency:
		return misses(f)
	case f.Cause == record.Bandwidth && f.IsWasteful():
		return fmt.Sprintf("%s, and uses only %s of each cache line.", traffic(w, f), phrase.WholePercent(f.UsedShare))
	case f.Cause == record.Bandwidth:
		return traffic(w, f) + "."
	case f.Cause == record.Dependency:
		return strings.TrimSpace(trip(f) + " " + longestWait(f))
	case f.Cause == record.ExecutionUnit:
		return fmt.Sprintf("%s runs there %s, and the core does %s.", f.Instruction, phrase.Times(f.Times), pace(f))
	case f.Cause == record.Issue:
		return tripAtLimit(f)
	}
	return ""
}

func misses(f record.Finding) string {
	how := "at addresses that no prefetcher can guess"
	switch {
	case f.Chased:
		how = "and each miss waits for the one before"
	case f.Prefetched:
		how = "though each costs far less than that level's latency, as when a prefetcher follows them"
	}
	return fmt.Sprintf("An access there misses %s, mostly to %s, %s.", rateOf(f, phrase.Percent), f.Level, how)
}

// traffic says so if its rate is not that of the delivered time, by which a share of the roof then goes.
func traffic(w *Workload, f record.Finding) string {
	subject := "It"
	if w.QuietNanos == 0 {
		subject = "In its best moments it"
	}
	return fmt.Sprintf("%s reads %s GB/s from %s", subject, phrase.Significant(f.GBps, 2), f.Level)
}

// tripAtLimit is silent where no one limit sets the pace: outside a loop, or in one that is far from the core's width.
func tripAtLimit(f record.Finding) string {
	const near, mostFused = 0.6, 1.3
	switch isOfWidth := f.Kind == record.Width || f.Kind == record.Adds; {
	case !hasTrip(f), isOfWidth && f.TripInstructions < near*f.Limit*f.TripCycles:
		return ""
	case f.Kind == record.Width && f.TripInstructions > mostFused*f.Limit*f.TripCycles: // a neighbour lowered the limit
		return trip(f)
	case isOfWidth:
		return fmt.Sprintf("%s The core does at most %s, a compare and its branch counting as one.", trip(f), pace(f))
	}
	return fmt.Sprintf("%s Its tightest limit is that the core does at most %s.", trip(f), pace(f))
}

func branchName(f record.Finding) string {
	if f.IsIndirect() {
		return "indirect call or jump"
	}
	return "branch"
}

// hasTrip is false outside a loop, and for a loop in others' code, which the finding's line does not show.
func hasTrip(f record.Finding) bool { return f.TripCycles > 0 && f.Within == "" }

func trip(f record.Finding) string {
	if !hasTrip(f) {
		return ""
	}
	return fmt.Sprintf("A trip round the loop has %s instructions and takes %s cycles.",
		phrase.Significant(f.TripInstructions, 2), phrase.Significant(f.TripCycles, 2))
}

func longestWait(f record.Finding) string {
	if f.Straddles {
		return "The longest wait is for a load of what several stores have just written."
	}
	if f.Kind == record.Loads {
		return "The longest wait is for a load that needs an earlier result."
	}
	return fmt.Sprintf("The longest wait is for the result of %s.", f.Instruction)
}

// pace words the core's limit for a finding's kind of instruction.
func pace(f record.Finding) string {
	what := "such instructions"
	switch f.Kind {
	case record.Width:
		what = "instructions"
	case record.Jumps:
		what = "taken jumps"
	case record.Loads, record.Stores:
		what = string(f.Kind) + "s"
	case record.VectorLoads:
		what = "floating-point or vector loads"
	case record.VectorStores:
		what = "floating-point or vector stores"
	case record.Adds:
		what = "integer operations"
	}
	if f.Limit > 0 && f.Limit < 0.7 {
		if what == "such instructions" {
			return fmt.Sprintf("one in %s cycles", phrase.Significant(1/f.Limit, 2))
		}
		return fmt.Sprintf("one of its %s in %s cycles", what, phrase.Significant(1/f.Limit, 2))
	}
	return fmt.Sprintf("%s %s a cycle", phrase.Significant(f.Limit, 2), what)
}
