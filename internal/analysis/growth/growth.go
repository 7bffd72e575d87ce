// Package growth finds where the time went between two surveys of one workload.
//
// Counts are exact and a profile is not. So a function has grown by the greater of what its new
// instructions should take, and what its time grew by beyond the profile's noise. One that
// only runs more often than before is not to blame, and passes that part on to its callers. Where the
// surveys tell which functions' source has changed, growth stays with one of those, or goes to the nearest that calls it.
package growth

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Before and After index the pairs in this package.
const (
	Before = iota
	After
)

// Growth is what changed between the surveys.
type Growth struct {
	// Functions holds the few that grew most, the one to look at first. It is empty if none stands out.
	Functions []*Function
	// Accounted is the share of the growth in time that they have, with what they have others do more. It is 0 if that is not known.
	Accounted float64
	// Slowest, unless nil, is another function, whose own time grew more than any of theirs.
	Slowest *Function
	// Sites holds the lines that allocate more.
	Sites []Site
	// Cause is the one that grew most, or "", and CauseNanos its time in an iteration.
	Cause      record.Cause
	CauseNanos [2]float64
	// Counted is false if either side has only a profile.
	Counted bool
}

// Function is one of the user's, on both sides.
type Function struct {
	Name string
	// InlinedIn, unless "", is the function that holds its code. The amounts are that one's.
	InlinedIn           string
	Nanos, Instructions [2]float64
	Called              [2]float64
	// Line is the one that grew most. It may have only the function's position.
	Line record.SourceLine
	// Callee, unless "", is the function that it calls more often than before, and CalleeCalls how often.
	Callee      string
	CalleeCalls [2]float64
	// Decisions holds those of the compiler that are new.
	Decisions []record.Decision

	sides [2]record.Function
	blame blame
	// changed names it and the functions that were inlined into it, as far as their source has changed.
	changed []string
	// outgrewInlining says that it is called for the first time only because lines were added to it.
	outgrewInlining bool
}

// blame is the growth that is a function's own doing, in nanoseconds.
type blame struct {
	// certain is the part that counts show, or that is beyond the noise. sampled is as the profiles have it, and may be negative.
	certain, sampled float64
}

func (b blame) plus(other blame, share float64) blame {
	return blame{b.certain + share*other.certain, b.sampled + share*other.sampled}
}

// scale is what turns a side's counts and samples into time.
type scale struct {
	perInstruction float64
	perSample      [2]float64
}

// Between returns nil if either survey is too old to tell, or is cut.
func Between(before, after *record.Survey) *Growth {
	if len(before.Functions) == 0 || len(after.Functions) == 0 || before.Cut || after.Cut {
		return nil
	}
	surveys := [2]*record.Survey{withLaterNames(before, after), after}
	g := &Growth{Counted: !before.Uncounted && !after.Uncounted}
	all, byName := pairUp(surveys, g.Counted)
	s, totals := scaleOf(surveys, all)
	earlier := textsOf(before.Functions...)
	for _, f := range all {
		f.outgrewInlining = f.Called[Before] == 0 && isRewritten(f.sides[After], earlier)
		grown := s.grown(f.Nanos, f.Instructions[After]-f.Instructions[Before]+f.newForeignCalls(byName))
		f.blame = blame{max(grown, f.grownInOthers(s)), f.Nanos[After] - f.Nanos[Before]}
	}
	markChanged(all, before)
	callers := callersOf(all, byName)
	passToCallers(all, byName, callers)
	passToChanged(all, callers)
	g.Functions, g.Sites = greatest(all, totals[Before]), grownSites(before, after)
	growth := totals[After] - totals[Before]
	for _, f := range g.Functions {
		f.describe(s, len(after.Sites) > 0)
		f.nameChanged()
		if s.beyondNoise(totals) > 0 {
			g.Accounted += f.blame.sampled / growth
		}
	}
	byTime := func(a, b *Function) int { return cmp.Compare(s.beyondNoise(a.Nanos), s.beyondNoise(b.Nanos)) }
	if slowest := slices.MaxFunc(all, byTime); len(g.Functions) > 0 && !slices.Contains(g.Functions, slowest) && s.beyondNoise(slowest.Nanos) > 0 {
		g.Slowest = slowest
	}
	g.Accounted = record.Tidy(min(max(g.Accounted, 0), 1))
	g.findCause(all, s, growth)
	return g
}

// greatest returns the few that stand out, those whose source has changed first.
func greatest(all []*Function, nanosBefore float64) (found []*Function) {
	const most, leastOfAll, leastOfFirst = 3, 0.005, 0.15
	slices.SortStableFunc(all, func(a, b *Function) int { return cmp.Compare(b.blame.certain, a.blame.certain) })
	for _, isChanged := range []bool{true, false} {
		for _, f := range all {
			if grown := f.blame.certain; f.isChanged() == isChanged && grown > leastOfAll*nanosBefore && grown >= leastOfFirst*all[0].blame.certain {
				found = append(found, f)
			}
		}
	}
	found = found[:min(len(found), most)]
	// New instructions that cost no time are not where to look first.
	grew := slices.DeleteFunc(slices.Clone(found), (*Function).HasShrunk)
	return append(grew, slices.DeleteFunc(found, func(f *Function) bool { return !f.HasShrunk() })...)
}

// HasShrunk says that only its instructions grew, and that the profiles give it less time, with all that it has others do.
func (f *Function) HasShrunk() bool {
	return f.blame.sampled < 0
}

func pairUp(surveys [2]*record.Survey, counted bool) (all []*Function, byName map[string]*Function) {
	byName = map[string]*Function{}
	for side, survey := range surveys {
		for _, own := range survey.Functions {
			f := byName[own.Name]
			if f == nil {
				f = &Function{Name: own.Name}
				byName[own.Name], all = f, append(all, f)
			}
			if !counted {
				own = withoutCounts(own)
			}
			f.sides[side] = own
			f.Nanos[side] += own.Nanos
			f.Instructions[side] += own.Instructions
			f.Called[side] += own.Called
		}
	}
	return all, byName
}

func withoutCounts(f record.Function) record.Function {
	f.Instructions, f.Called, f.Calls, f.Lines = 0, 0, nil, slices.Clone(f.Lines)
	for i := range f.Lines {
		f.Lines[i].Instructions, f.Lines[i].Calls = 0, 0
	}
	f.Decisions = slices.DeleteFunc(slices.Clone(f.Decisions),
		func(d record.Decision) bool { return d.Kind != record.Escape })
	return f
}

func scaleOf(surveys [2]*record.Survey, all []*Function) (s scale, nanos [2]float64) {
	for _, f := range all {
		nanos[Before], nanos[After] = nanos[Before]+f.Nanos[Before], nanos[After]+f.Nanos[After]
	}
	for side, survey := range surveys {
		s.perSample[side] = nanos[side] / float64(max(1, survey.Samples))
	}
	// A new instruction seldom stalls, whatever the old ones do.
	const quickest = 0.1 // nanoseconds
	s.perInstruction = quickest
	if nanos[Before] == 0 { // it could not be sampled
		for _, f := range all {
			nanos[Before] += quickest * f.Instructions[Before]
		}
	}
	return s, nanos
}

// beyondNoise returns the part of a time's growth that two standard deviations do not cover.
func (s scale) beyondNoise(nanos [2]float64) float64 {
	deviation := math.Sqrt(max(0, nanos[Before]*s.perSample[Before]+nanos[After]*s.perSample[After]))
	return nanos[After] - nanos[Before] - 2*deviation
}

func (s scale) grown(nanos [2]float64, newInstructions float64) float64 {
	return max(0, s.beyondNoise(nanos), newInstructions*s.perInstruction)
}

// grownInOthers is for the time in others' code alone. That is less, so its noise hides less of a new copy, say.
func (f *Function) grownInOthers(s scale) float64 {
	var nanos [2]float64
	for side, own := range f.sides {
		for _, l := range own.Lines {
			if l.Within != "" {
				nanos[side] += l.Nanos
			}
		}
	}
	return s.beyondNoise(nanos)
}

// newForeignCalls returns about the instructions that its further calls of others' code take.
func (f *Function) newForeignCalls(own map[string]*Function) (instructions float64) {
	for side, sign := range []float64{Before: -1, After: 1} {
		for callee, calls := range f.sides[side].Calls {
			if own[callee] == nil {
				instructions += sign * calls * record.InstructionsInACall
			}
		}
	}
	return instructions
}

// byMoreCalls returns the share of its growth that comes from being called more often.
func (f *Function) byMoreCalls() float64 {
	const noise = 1.02
	grown := f.Instructions[After] - f.Instructions[Before]
	switch {
	case f.Called[After] <= noise*f.Called[Before], f.outgrewInlining, f.isChanged() && f.Called[Before] == 0:
		return 0
	case f.Called[Before] == 0 || grown <= 0:
		return 1
	}
	return min(1, f.Instructions[Before]*(f.Called[After]/f.Called[Before]-1)/grown)
}

func (f *Function) moreCallsOf(callee string) float64 {
	if callee == f.Name {
		return 0
	}
	return max(0, f.sides[After].Calls[callee]-f.sides[Before].Calls[callee])
}

// passToCallers moves blame up the calls that have become more. It stays where no function of the user's makes those,
// and with a function that has changed if none that leads to it has.
func passToCallers(all []*Function, byName map[string]*Function, callers map[*Function][]*Function) {
	const deepest = 12
	moving := map[*Function]blame{}
	for _, f := range all {
		moving[f], f.blame = f.blame, blame{}
	}
	for depth := range deepest + 1 {
		next := map[*Function]blame{}
		for _, f := range all {
			var more float64
			for _, caller := range all {
				more += caller.moreCallsOf(f.Name)
			}
			share := f.byMoreCalls()
			if depth > 0 && share > 0 {
				share = f.calleesByMoreCalls(byName)
			}
			if more == 0 || depth == deepest || f.isChanged() && nearestChanged(f, callers) == nil {
				share = 0
			}
			f.blame = f.blame.plus(moving[f], 1-share)
			for i := 0; share > 0 && i < len(all); i++ {
				next[all[i]] = next[all[i]].plus(moving[f], share*all[i].moreCallsOf(f.Name)/more)
			}
		}
		moving = next
	}
}

// calleesByMoreCalls is as byMoreCalls, for the growth of its calls of the user's other functions.
func (f *Function) calleesByMoreCalls(own map[string]*Function) float64 {
	if f.Called[Before] == 0 {
		return 1
	}
	var before, more float64
	for callee := range f.sides[After].Calls {
		if own[callee] != nil && f.moreCallsOf(callee) > 0 {
			before, more = before+f.sides[Before].Calls[callee], more+f.moreCallsOf(callee)
		}
	}
	return min(1, before*(f.Called[After]/f.Called[Before]-1)/max(more, math.SmallestNonzeroFloat64))
}

func (g *Growth) findCause(all []*Function, s scale, growth float64) {
	times := map[record.Cause][2]float64{}
	for _, f := range all {
		for side, own := range f.sides {
			for _, share := range own.Causes {
				nanos := times[share.Cause]
				nanos[side] += share.Share * own.Nanos
				times[share.Cause] = nanos
			}
		}
	}
	most := 0.0
	for _, cause := range record.Causes() {
		grown := s.beyondNoise(times[cause])
		if !cause.IsMeasured() { // an estimate also moves with the host
			grown /= 3
		}
		const least = 0.25 // of the growth, or it would mislead
		if nanos := times[cause]; grown > most && cause != record.Unexplained && nanos[After]-nanos[Before] >= least*growth {
			most, g.Cause, g.CauseNanos = grown, cause, times[cause]
		}
	}
}
