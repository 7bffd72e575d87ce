package wording

import (
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// The shares from which a cause that cannot be removed is called the code's limit.
const (
	atLimitShare   = 0.8
	nearLimitShare = 2.0 / 3 // for assembly, whose author has had the same advice
)

// remedyFor says what to do about a finding.
func remedyFor(w *placement.Workload, f record.Finding) string {
	switch f.Cause {
	case record.Allocation:
		return fewerAllocations(f)
	case record.System:
		return fewerSystemCalls(f)
	case record.Contention:
		return lessContention(w, f)
	case record.Bandwidth:
		return fewerBytes(w, f)
	case record.Unexplained:
		return whyUnexplained(w)
	}
	switch {
	case f.Within != "" && f.Gain == 0:
		return "That is not your code, so call it less often, give it less to do, or use something else."
	case f.Cause == record.MemoryLatency && f.Chased:
		return "Keep the items in one slice, in the order in which they are visited, or follow several chains in one loop."
	case f.Cause == record.MemoryLatency && f.Prefetched:
		return "Make the items smaller, or index a slice in the place of following links."
	case f.Cause == record.MemoryLatency:
		return "Visit the data in the order of its addresses, or make it small enough for a nearer cache."
	case f.Assembly && slices.Contains(w.Advice, placement.Advice(placement.IsNarrow{})):
		return "It is assembly, but " + Ceiling(w.Ceiling) + ", so a version for this processor would need fewer instructions."
	case f.Assembly && f.Share >= nearLimitShare:
		return "It is assembly, and at or near the limit that those instructions have on this core. " +
			"Only another algorithm would be much faster."
	case f.Assembly:
		return "That is in assembly already."
	case f.Cause == record.Branches:
		return fewerMispredicts(f)
	case f.Cause == record.Dependency:
		return shorterChains(f)
	case f.Cause == record.ExecutionUnit:
		return otherUnits(w, f)
	}
	return fewerInstructions(w, f)
}

func isGo(f record.Finding) bool { return strings.Contains(f.Position, ".go:") }

func calls(f record.Finding, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Within, prefix) })
}

func fewerAllocations(f record.Finding) string {
	switch {
	case !isGo(f):
		return "Allocate once and reuse the memory, or take many objects from one block."
	case calls(f, "runtime.growslice", "strings.(*Builder)", "bytes.(*Buffer)"):
		return "The slice grows again and again: give it its capacity first, or reuse it."
	case calls(f, "runtime.concat"):
		return "Build the string in one strings.Builder, or append to a []byte that you reuse."
	case calls(f, "runtime.slicebytetostring", "runtime.stringtoslice", "runtime.slicerunetostring"):
		return "The conversion copies: keep to a string or to a slice throughout."
	case calls(f, "runtime.convT"):
		return "A value that goes into an interface is copied to the heap: use its own type, or a type parameter."
	case calls(f, "runtime.mapassign", "runtime.makemap"):
		return "Make the map once with its size, and reuse it with clear."
	case calls(f, "fmt."):
		return "Append to a buffer that you reuse, with strconv's Append functions in the place of fmt."
	case calls(f, "gcWriteBarrier", "runtime.gcWriteBarrier", "runtime.wb", "runtime.typedmemmove"):
		return "Pointers that are written while the collector runs cost extra: allocate less, so that it runs less."
	case f.Within == "" || calls(f, "runtime."):
		return "Reuse the value, let the caller supply it, or keep many in one slice."
	}
	return "Call that less often, or use a form of it that works in memory of yours."
}

func fewerSystemCalls(f record.Finding) string {
	const most = 0.5
	switch {
	case f.FaultShare > most:
		return "The first touch of each page is a fault: reuse the memory."
	case calls(f, "time.", "__vdso", "clock_gettime"):
		return "Read the clock less often, such as once for each batch."
	case f.BlockedShare > most:
		return "It waits, as for input or output: ask for more at once, or have several requests under way."
	case isGo(f):
		return "Make fewer and larger calls, as through a bufio.Reader or bufio.Writer, or keep what a call returns."
	}
	return "Make fewer and larger calls, or keep what a call returns."
}

func lessContention(w *placement.Workload, f record.Finding) string {
	switch {
	case calls(f, "time.Sleep"):
		return "It sleeps, so no faster code would help."
	case calls(f, "runtime.chan", "runtime.select") || f.Within == "" && f.BlockedShare > 0 && w.Threads == 1:
		return "Send a batch in each message, or do the work where it arises."
	case calls(f, "runtime.newproc", "sync.(*WaitGroup)"):
		return "Give each goroutine more to do, and the same amount as the others."
	case w.Threads == 1 && f.BlockedShare < 0.1 && !f.Contended:
		return "No other thread wants the lock, but taking it has a cost: take it once for a batch of work."
	}
	return "Give each thread its own data, on cache lines of its own, and merge at the end; " +
		"or take the lock once for a batch."
}

func fewerBytes(w *placement.Workload, f record.Finding) string {
	const steps = "fuse passes over the data, work on blocks that fit a nearer cache, or use a narrower type."
	isUnderRoof := w.Roof != nil && w.Roof.Fraction < atLimitShare
	switch {
	case isWasteful(f):
		return "Walk memory in order, by swapping loops, or put the fields that it reads in slices of their own."
	case f.Share < atLimitShare, isUnderRoof && w.Level != f.Level:
		return "Move fewer bytes: " + steps
	case isUnderRoof:
		return "The roof is higher, as it takes wide loads from several streams at once. Or else move fewer bytes: " + steps
	}
	return "It is at the limit of that link, so only fewer bytes will help: " + steps
}

func whyUnexplained(w *placement.Workload) string {
	switch {
	case w.Uncounted, w.Cut:
		return "That is the time of its own instructions, which takes counts to explain."
	case w.OtherPath:
		return "That code was not counted."
	case w.Threads > 1:
		return "Threads that write to one cache line, or that share a core, would have this effect."
	case w.QuietNanos == 0:
		return "It has no quiet time, so a neighbour on its core may be the cause."
	}
	return "The model leaves out instruction fetch, TLB misses, subnormal numbers and loads that straddle earlier stores."
}

func fewerMispredicts(f record.Finding) string {
	if isIndirect(f) {
		return "Group the values by their type or case, and handle each group in a loop of its own."
	}
	return "Sort or group the data so that it goes one way for long, or do without it: use min and max, " +
		"look the result up in a table, or have the `if` only choose between two values."
}

func shorterChains(f record.Finding) string {
	switch f.Kind {
	case record.Loads:
		return "Keep running values in local variables and not behind a pointer, " +
			"index a slice in the place of following links, " +
			"or work on several items at once."
	case record.Divides, record.FloatDivides, record.SquareRoots:
		return "Take it out of the chain, or work on several independent values in each trip."
	}
	return "Keep several independent accumulators and combine them after the loop, or work on several items at once."
}

func useSIMD(f record.Finding) string {
	if isGo(f) {
		return "Go does not vectorize loops: call a library with assembly, such as gonum's, " +
			"or use simd/archsimd with GOEXPERIMENT=simd."
	}
	return "Vector instructions would do several at once."
}

func otherUnits(w *placement.Workload, f record.Finding) string {
	switch f.Kind {
	case record.Divides:
		return "Divide by a constant, which the compiler turns into a multiply; mask with a power of two; " +
			"or compare and subtract."
	case record.FloatDivides:
		return "Multiply by a reciprocal that is worked out once, or put several terms over one denominator."
	case record.SquareRoots:
		return "Compare squares, or take one root at the end."
	case record.Atomics:
		return "Add up in a local variable, and publish the result once."
	}
	limit := "It is at that unit's limit, so only fewer such operations will help."
	if isScalarFloat(w) {
		return limit + " " + useSIMD(f)
	}
	return limit
}

func isScalarFloat(w *placement.Workload) bool {
	return record.IsFloat(w.DType) && w.Ops > 0 && w.Mix != nil && w.Mix.VectorBits == 0
}

func fewerInstructions(w *placement.Workload, f record.Finding) string {
	steps := lessOverhead(f)
	switch {
	case len(steps) > 0:
		return strings.Join(steps, " ")
	case f.Share >= atLimitShare:
		steps = []string{"The core is at its limit here, so only fewer instructions will help:"}
	default:
		steps = []string{"Only fewer instructions will help:"}
	}
	if isScalarFloat(w) {
		return steps[0] + " load and store less, by working on several rows or items in each trip. " + useSIMD(f)
	}
	return steps[0] + " do less for each item, handle several in each trip, or find a better algorithm."
}

// lessOverhead has a step for each kind of the compiler's decisions that is worth undoing.
func lessOverhead(f record.Finding) (steps []string) {
	if f.Gain == 0 {
		return nil
	}
	if decided(f, record.LargeCopy) {
		steps = append(steps, "Range by index, and pass or receive a pointer.")
	}
	if decided(f, record.BoundsCheck) && hasTrip(f) {
		steps = append(steps, "Slice to one length before the loop and range over it, or index an array with a narrow type.")
	} else if decided(f, record.BoundsCheck) {
		steps = append(steps, "Keep the slice in a local variable and use its highest index first, or use an array.")
	}
	isDirect := func(d record.Decision) bool {
		return d.Kind == record.NotInlined && d.Reason != record.CalledIndirectly
	}
	if slices.ContainsFunc(f.Decisions, isDirect) {
		steps = append(steps, "Move the rare part of a small function into another, or move the loop into it.")
	} else if decided(f, record.NotInlined) {
		steps = append(steps, "Call the function by its name, or the method on its own type.")
	}
	return steps
}
