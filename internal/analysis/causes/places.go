package causes

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// leastShare is the least that a cause must have to be listed.
const leastShare = 0.005

// line is the charges of one line of the user's code.
type line struct {
	Blame
	share   float64
	charges []Charge
}

// byLine returns the lines, the greatest first. Each has the Blame that most of its time has.
func byLine(charges []Charge) (lines []*line) {
	index, shares := map[Frame]*line{}, map[Blame]float64{}
	for _, c := range charges {
		blame := c.Stack.Blame()
		l := index[blame.Frame]
		if l == nil {
			l = &line{Blame: blame}
			index[blame.Frame], lines = l, append(lines, l)
		}
		l.share, l.charges = l.share+c.Share, append(l.charges, c)
		if shares[blame] += c.Share; shares[blame] > shares[l.Blame] {
			l.Blame = blame
		}
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return cmp.Compare(b.share, a.share) })
	return lines
}

func ofCause(charges []Charge, cause record.Cause) []Charge {
	return slices.DeleteFunc(slices.Clone(charges), func(c Charge) bool { return c.Cause != cause })
}

func total(charges []Charge) (share, savable float64) {
	for _, c := range charges {
		share, savable = share+c.Share, savable+c.Savable
	}
	return share, savable
}

// split returns the charges' causes, the greatest first. Their shares add up to 1, since those too small to list are shared
// out.
func split(charges []Charge) (shares []record.CauseShare) {
	whole, _ := total(charges)
	listed := 0.0
	for _, cause := range record.Causes() {
		own := ofCause(charges, cause)
		if share, _ := total(own); share > leastShare*whole {
			shares = append(shares, record.CauseShare{Cause: cause, Share: share, Position: byLine(own)[0].Position()})
			listed += share
		}
	}
	slices.SortStableFunc(shares, func(a, b record.CauseShare) int { return cmp.Compare(b.Share, a.Share) })
	rest := 1.0
	for i := len(shares) - 1; i > 0; i-- {
		shares[i].Share = record.Tidy(shares[i].Share / listed)
		rest -= shares[i].Share
	}
	if len(shares) > 0 {
		shares[0].Share = record.Tidy(rest)
	}
	return shares
}

// Sampled returns the time where the samples found it, which owes nothing to the model.
// A sample lands after the instruction that took the time, so the code's own time has the leading cause of its loop.
func (e *Explanation) Sampled() []Charge {
	if e.sampled != nil {
		return e.sampled
	}
	inRegion := map[Region]map[record.Cause]float64{}
	for _, c := range e.Charges {
		if region := c.Stack[0].Region(); !c.Cause.IsMeasured() {
			if inRegion[region] == nil {
				inRegion[region] = map[record.Cause]float64{}
			}
			inRegion[region][c.Cause] += c.Share
		}
	}
	leading := map[Region]record.Cause{}
	for region, shares := range inRegion {
		leading[region] = slices.MaxFunc(record.Causes(), func(a, b record.Cause) int { return cmp.Compare(shares[a], shares[b]) })
	}
	for _, s := range e.account.charged {
		cause := cmp.Or(s.cause, leading[s.stack[0].Region()], record.Unexplained)
		e.sampled = append(e.sampled, Charge{Stack: s.stack, Cause: cause, Share: s.nanos / e.account.total, Blocked: s.blocked, Fault: s.fault})
	}
	return e.sampled
}

// HotLines returns the user's lines that have the most samples.
func (e *Explanation) HotLines() (hot []record.HotLine) {
	const most, least = 10, 0.01
	for _, l := range byLine(e.Sampled()) {
		if len(hot) < most && l.share >= least {
			hot = append(hot, record.HotLine{
				Quoted: Quote(l.Frame), Share: record.Tidy(l.share), Cause: split(l.charges)[0].Cause, Within: evidence.ShortName(l.Within),
			})
		}
	}
	return hot
}

// Breakdown is the time of a function or a loop, in shares of the whole.
type Breakdown struct {
	// Self is that in its own instructions, and Cumulative includes all that it calls.
	Self, Cumulative float64
	// Asked is that of the measured causes that its lines asked for, and Lent the part of Self that another's did.
	Asked, Lent float64
	Own         bool // it is the user's
	charges     []Charge
	// savings turns a cause's savable charges into their part of its whole gain.
	savings map[record.Cause]float64
}

// Breakdowns returns one for each function, with its loops, and one for each loop.
func (e *Explanation) Breakdowns() map[Region]*Breakdown {
	all, savings := map[Region]*Breakdown{}, e.savings()
	of := func(region Region) *Breakdown {
		if all[region] == nil {
			all[region] = &Breakdown{savings: savings}
		}
		return all[region]
	}
	for _, s := range e.account.sampled {
		isLent := s.cause != "" && (s.stack.IsBackground() || s.stack.Blame().Location != s.stack[0])
		for _, region := range regionsOf(s.stack[:1]) {
			if of(region).Self += s.nanos / e.account.total; isLent {
				of(region).Lent += s.nanos / e.account.total
			}
		}
	}
	for _, s := range e.account.charged {
		for _, region := range regionsOf(s.stack) {
			of(region).Cumulative += s.nanos / e.account.total
		}
		for _, location := range s.stack {
			of(Region{Function: location.Function()}).Own = location.Frames[len(location.Frames)-1].Own
		}
		if blamed := s.stack.Blame().Location; s.cause != "" && (blamed != s.stack[0] || s.blocked) {
			for _, region := range regionsOf(Stack{blamed}) {
				of(region).Asked += s.nanos / e.account.total
			}
		}
	}
	for _, c := range e.Charges {
		at := c.Stack[0]
		if c.Cause.IsMeasured() {
			at = c.Stack.Blame().Location
		}
		for _, region := range regionsOf(Stack{at}) {
			of(region).charges = append(of(region).charges, c)
		}
	}
	return all
}

// regionsOf returns each function and loop on a stack once.
func regionsOf(stack Stack) (regions []Region) {
	for _, location := range stack {
		for _, region := range []Region{{Function: location.Function()}, location.Region()} {
			if !slices.Contains(regions, region) {
				regions = append(regions, region)
			}
		}
	}
	return regions
}

// Causes splits the time in it and that which it asked for.
func (b *Breakdown) Causes() []record.CauseShare { return split(b.charges) }

// Savable returns the share of the whole time that would go if its costliest cause did.
func (b *Breakdown) Savable() (most float64) {
	for _, cause := range record.Causes() {
		_, savable := total(ofCause(b.charges, cause))
		most = max(most, savable*b.savings[cause])
	}
	return most
}
