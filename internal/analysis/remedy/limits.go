package remedy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Limit is a cause that the model found in the user's own instructions, at the line that has most of it.
type Limit struct {
	record.Finding
	Line *Line
	// Local is the share of the time that it has in that function, and Savable the share that would go with it there.
	Local, Savable float64
}

// limitRule is for one cause. Its fit returns "" where it does not.
type limitRule struct {
	name  string
	cause record.Cause
	fit   func(Limit) (seen, change string)
}

func limitRules() []limitRule {
	return []limitRule{
		{"chase", record.MemoryLatency, when(func(l Limit) bool { return l.Chased },
			"Each load there misses the cache, and its address comes from the one before.",
			"Keep the items in one slice, in the order in which they are visited, or follow several chains in one loop.")},
		{"scatter", record.MemoryLatency, when(func(l Limit) bool { return !l.Prefetched },
			"Its accesses miss the cache, at addresses that no prefetcher can guess.",
			"Visit the data in the order of its addresses, or make it small enough for a nearer cache.")},
		{"stride", record.Bandwidth, when(func(l Limit) bool { return l.IsWasteful() },
			"It uses only a part of each cache line that it fetches.",
			"Walk memory in order, by swapping loops, or put the fields that it reads in slices of their own.")},
		{"stream", record.Bandwidth, when(func(Limit) bool { return true },
			"It streams more data than the nearer caches hold.",
			"Fuse passes over the data, work on blocks that fit a nearer cache, or use a narrower type.")},
		{"indirect-branch", record.Branches, when(func(l Limit) bool { return l.IsIndirect() && isUnpredictable(l) },
			"Where that call or switch goes changes with the data, in no order that the core can learn.",
			"Group the values by their type or case, and handle each group in a loop of its own.")},
		{"branch", record.Branches, when(func(l Limit) bool { return isUnpredictable(l) && !l.Line.isLoop() },
			"Which way it branches changes with the data, in no order that the core can learn.",
			"Do without the branch: use min and max, look the result up in a table, or have the `if` only choose between two values. Or sort the data.")},
		{"straddle", record.Dependency, when(func(l Limit) bool { return l.Straddles },
			"It loads in one piece what was just stored in smaller ones, so it waits until those stores reach the cache.",
			"Do not copy the array or struct: assign its parts to the destination one by one, or build it there.")},
		{"accumulators", record.Dependency, when(isReduction,
			"Each step waits for the sum or the product before it.",
			"Keep several independent accumulators, and combine them after the loop.")},
		{"through-memory", record.Dependency, when(isUpdatedInMemory,
			"Each step stores a running value, and the next waits to load it again.",
			"Keep it in a local variable while the loop runs, and store it once at the end.")},
		{"large-copy", record.Issue, largeCopy},
		{"small-call", record.Issue, smallCall},
		{"bounds", record.Issue, bounds},
	}
}

func when(holds func(Limit) bool, seen, change string) func(Limit) (string, string) {
	return func(l Limit) (string, string) {
		if holds(l) {
			return seen, change
		}
		return "", ""
	}
}

func stepsForLimits(limits []Limit) (steps []step) {
	for _, l := range limits {
		for _, r := range limitRules() {
			if r.cause != l.Cause || l.Assembly && l.Cause != record.Bandwidth && l.Cause != record.MemoryLatency {
				continue
			}
			// The model is least sure of a few instructions among many.
			const leastOfInstructions = 1.0 / 6
			if seen, change := r.fit(l); change != "" && (l.Cause != record.Issue || l.Savable >= leastOfInstructions) {
				steps = append(steps, step{isModelled: true, line: l.Line, cause: l.Cause, saves: l.Savable, RemedyStep: record.RemedyStep{
					Rule: r.name, Quoted: causes.Quote(l.Line.Frame), Share: record.Tidy(l.Local), Around: true, Seen: seen, Change: change,
				}})
				break
			}
		}
	}
	return steps
}

// isUnpredictable wants one branch to have much of the cause, since no one change removes many.
func isUnpredictable(l Limit) bool {
	const often = 0.15
	return l.Rate >= often && 3*l.LineShare >= l.Local
}

var (
	accumulates  = regexp.MustCompile(`^\w+ [-+*^]= |^\w+ = (?:min|max)\(`)
	updatesField = regexp.MustCompile(`^(\w+\.[\w.]+|\*\w+)(?: [-+*^|&]?= |\+\+$)`)
)

// isReduction takes any other language's floating-point chain for one.
func isReduction(l Limit) bool {
	isFloat := l.Kind == record.FloatAdds || l.Kind == record.FloatMuls
	if l.Line.code() == "" {
		return isFloat && l.TripCycles > 0
	}
	return (isFloat || l.Kind == record.Multiplies) && l.Line.loop() != nil && l.Line.find(accumulates) != ""
}

func isUpdatedInMemory(l Limit) bool {
	field, code := l.Line.find(updatesField), l.Line.code()
	isReadToo := !strings.HasPrefix(code, field+" = ") || strings.Count(code, field) > 1
	return l.Kind == record.Loads && l.Line.loop() != nil && field != "" && isReadToo
}

// decided returns the compiler's decisions of a kind, and how often they run.
func (l Limit) decided(kind record.DecisionKind) (found []record.Decision, times float64) {
	for _, d := range l.Decisions {
		if d.Kind == kind {
			found, times = append(found, d), times+d.Times
		}
	}
	return found, times
}

func positionsOf(decisions []record.Decision) string {
	const most = 4
	var positions []string
	for _, d := range decisions[:min(len(decisions), most)] {
		positions = append(positions, d.Position)
	}
	return strings.Join(slices.Compact(positions), ", ")
}

func largeCopy(l Limit) (seen, change string) {
	if copies, _ := l.decided(record.LargeCopy); len(copies) > 0 {
		return "A large value is copied at " + positionsOf(copies) + ".", "Range by index, and pass or receive a pointer."
	}
	return "", ""
}

// smallCall comes before bounds where the calls cost more. One takes about as much as five checks.
func smallCall(l Limit) (seen, change string) {
	const checksInACall = 5
	calls, times := l.decided(record.NotInlined)
	if _, checks := l.decided(record.BoundsCheck); len(calls) == 0 || checksInACall*times < checks {
		return "", ""
	}
	call := calls[0]
	seen = fmt.Sprintf("The call of %s at %s is not inlined", call.Subject, call.Position)
	switch call.Reason {
	case "":
	case record.CalledIndirectly:
		return seen + ": " + call.Reason + ".", "Call the function by its name, or the method on its own type, at least in the usual case."
	default:
		seen += ": " + call.Reason
	}
	return seen + ".", "Move the rare part of that function into another so that the rest inlines, write the usual case in place, or move the loop into it."
}

func bounds(l Limit) (seen, change string) {
	checks, _ := l.decided(record.BoundsCheck)
	if len(checks) == 0 {
		return "", ""
	}
	if seen = "Bounds are checked at " + positionsOf(checks) + "."; l.TripCycles > 0 {
		return seen, "Slice to one length before the loop and range over it, or index an array with a narrow type."
	}
	return seen, "Keep the slice in a local variable and use its highest index first, as in `_ = b[7]`, or use an array."
}
