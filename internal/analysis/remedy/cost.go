package remedy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Cost is the time of a line in one function of another's, or in its own instructions.
type Cost struct {
	*Line
	// Called is "" for the line's own.
	Called string
	Paths  []Path
	// Nanos is its time in an iteration.
	Nanos float64
}

// Path is the part of a cost that has one stack.
type Path struct {
	// Functions leads from the one that was sampled out to the one that the line calls.
	Functions []string
	// Caller is the next line of the user's on the stack, or nil.
	Caller *Line
	// CalledBy is the function that has called the line's own.
	CalledBy string
	// Unit is that of the instruction that was sampled, if that was counted.
	Unit  record.Kind
	Cause record.Cause
	Share float64
	// Blocked marks a wait, and Fault the kernel's time for page faults.
	Blocked, Fault bool
}

// Share returns that of the whole time.
func (c *Cost) Share() float64 { return Costs{c}.share() }

// takesUnder reports whether its line was counted, and a run of it spends less than some nanoseconds there.
func (c *Cost) takesUnder(nanos float64) bool { return c.Runs > 0 && c.Nanos < nanos*c.Runs }

// mayTakeUnder also allows a line that was not counted. A rule that goes by this must word its advice as a condition.
func (c *Cost) mayTakeUnder(nanos float64) bool { return c.Runs == 0 || c.takesUnder(nanos) }

// hasBeneath reports whether a notable part of it is in and under the functions that match.
func (c *Cost) hasBeneath(functions *regexp.Regexp) bool {
	const notable = 5 // times less
	return notable*Costs{c}.beneath(functions) > c.Share()
}

// Costs starts with the greatest.
type Costs []*Cost

func (all Costs) where(holds func(*Cost) bool) (found Costs) {
	for _, c := range all {
		if holds(c) {
			found = append(found, c)
		}
	}
	return found
}

// calling returns those in the functions that start as a pattern says.
func (all Costs) calling(pattern string) Costs {
	calls := regexp.MustCompile(`^(?:` + pattern + `)`)
	matches := map[string]bool{} // many lines call one function
	return all.where(func(c *Cost) bool {
		if _, known := matches[c.Called]; !known {
			matches[c.Called] = calls.MatchString(c.Called)
		}
		return matches[c.Called]
	})
}

func (all Costs) shareWhere(holds func(*Path) bool) (share float64) {
	for _, c := range all {
		for i := range c.Paths {
			if holds(&c.Paths[i]) {
				share += c.Paths[i].Share
			}
		}
	}
	return share
}

func (all Costs) share() float64 { return all.shareWhere(func(*Path) bool { return true }) }

func (all Costs) shareOf(cause record.Cause) float64 {
	return all.shareWhere(func(p *Path) bool { return p.Cause == cause })
}

// beneath returns the share in and under the functions that match.
func (all Costs) beneath(functions *regexp.Regexp) float64 {
	return all.shareWhere(func(p *Path) bool { return slices.ContainsFunc(p.Functions, functions.MatchString) })
}

// areMostly reports whether a share is most of theirs.
func (all Costs) areMostly(share float64) bool { return 2*share > all.share() }

func (all Costs) leadingCause() record.Cause {
	return slices.MaxFunc(record.Causes(), func(a, b record.Cause) int { return cmp.Compare(all.shareOf(a), all.shareOf(b)) })
}

// called names the function of the greatest.
func (all Costs) called() string {
	return strings.TrimSuffix(evidence.ShortName(all[0].Called), "[...]")
}

// allocated adds up what their calls allocate. Its type and its reason are those of the greatest.
func (all Costs) allocated() (sum Allocation) {
	for _, c := range all {
		for _, a := range c.Allocations {
			if a.Called != c.Called && a.Called != "" {
				continue
			}
			if sum.Objects == 0 {
				sum.Called, sum.Type, sum.Escape = a.Called, a.Type, a.Escape
			}
			sum.Objects += a.Objects
			sum.Bytes += a.Bytes
		}
	}
	return sum
}

var plumbing = regexp.MustCompile(`^$|^runtime\.(?:convT|mem(?:move|clr)|typedmem|wb[A-Z]|bulkBarrier)|gcWriteBarrier`)

// serving returns the rest of what the lines of some calls do for them, where those are much of a line:
// boxing and copying the arguments and the results, and the line's own instructions.
func (all Costs) serving(calls Costs) Costs {
	shares := map[*Line]float64{}
	for _, c := range calls {
		if c.Called != "" {
			shares[c.Line] += c.Share()
		}
	}
	return all.where(func(c *Cost) bool {
		return 3*shares[c.Line] > c.Share() && plumbing.MatchString(c.Called) && !slices.Contains(calls, c)
	})
}

// byRoot puts together those of one function. A line that both has such a cost and calls a function with
// more of them joins that function, as one does that ranges over the map which the other has made.
func (all Costs) byRoot() (groups []Costs) {
	roots := map[*Line]string{}
	for _, c := range all {
		roots[c.Line] = cmp.Or(roots[c.Line], c.root())
		for _, p := range c.Paths {
			if p.Caller != nil && roots[p.Caller] == "" {
				roots[p.Caller] = roots[c.Line]
			}
		}
	}
	indexes := map[string]int{}
	for _, c := range all {
		root := roots[c.Line]
		if _, isKnown := indexes[root]; !isKnown {
			indexes[root], groups = len(groups), append(groups, nil)
		}
		groups[indexes[root]] = append(groups[indexes[root]], c)
	}
	return groups
}
