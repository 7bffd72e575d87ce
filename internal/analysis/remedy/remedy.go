// Package remedy finds the changes to the user's code that its evidence supports.
//
// A [Cost] is the time of one line in one function of another's, or in its own instructions. Each rule claims the
// costs of its kind, adds up those that have one root, and says what to change and how much of that time would go.
// A cost has at most one rule. One that has none gets no advice.
//
// Every rule has a pair in internal/dev/corpus, which shows that following it gains.
package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Input is what the rules go by.
type Input struct {
	Costs []*Cost
	// Limits are the model's findings.
	Limits []Limit
	// Samples is how many the shares rest on.
	Samples float64
	// OfBytes says that the shares are of what was allocated, so that no gain follows from them.
	OfBytes bool
	// RunsOnce says that it is a whole program, and not an iteration of many.
	RunsOnce bool
	// Sharing is nil unless its scaling was studied.
	Sharing *Sharing
}

// rule is one kind of remedy.
type rule struct {
	name string
	// calls matches the whole start of the function that a cost is in. With "", it is in the line's own instructions.
	calls string
	// claims narrows that, unless it is nil.
	claims func(*Cost) bool
	// fit is given the claimed costs of one root. It returns nil to leave them to later rules.
	fit func(Costs) *fit
	// allocates has it added to the others of its function that do: all that a call allocates has one root.
	allocates bool
	// needsRepeats marks a cost that any program has once.
	needsRepeats bool
	// spreads gives its costs one root, whichever functions they are in.
	spreads bool
	// yields, unless nil, tells when a study of the scaling knows better.
	yields func(*Sharing) bool
}

// fit is a rule's answer.
type fit struct {
	seen, change string
	// of is the share of the whole time that the change aims at, and removes how much of that goes.
	of      float64
	removes part
}

// part names one of the shares in [tuning.Removes].
type part int

const (
	some part = iota
	half
	most
	nearlyAll
)

func (p part) share(tuned tuning.Removes) float64 {
	return []float64{some: tuned.Some, half: tuned.Half, most: tuned.Most, nearlyAll: tuned.NearlyAll}[p]
}

// rules returns them all, the more particular before the more general.
func rules() []rule {
	return slices.Concat(waitingRules(), setUpRules(), textRules(), libraryRules(), mapRules(), allocationRules(), loopRules())
}

// Names returns those of all the rules.
func Names() (names []string) {
	for _, r := range rules() {
		names = append(names, r.name)
	}
	for _, r := range limitRules() {
		names = append(names, r.name)
	}
	return append(names, pad, shard, batch, shorten)
}

// step is a rule that fits.
type step struct {
	record.RemedyStep
	line  *Line
	cause record.Cause
	saves float64
	// isModelled says that it saves what removing a whole cause would, and leavesLittle that it saves nearly all the time.
	isModelled, leavesLittle bool
	// root is shared by the steps of one remedy. It is "" for one that stands alone.
	root string
}

// Find returns the remedies that are worth their while, the greatest first. Those for what threads fight over lead, since other costs grow with that.
func Find(in Input, tuned *tuning.Parameters) (remedies []record.Remedy) {
	const mostRemedies = 3
	steps := withLimits(stepsFor(in, tuned.Removes), stepsForLimits(in.Limits))
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(b.saves, a.saves) })
	groups := slices.DeleteFunc(byRoot(steps), func(together []step) bool {
		return gainOf(together) < tuned.Naming.Gain || (1-1/gainOf(together))*in.Samples < tuned.Naming.Samples
	})
	slices.SortStableFunc(groups, func(a, b []step) int { return cmp.Compare(promiseOf(b), promiseOf(a)) })
	const ofContests = mostRemedies - 1
	remedies = forContests(in, tuned)
	remedies = remedies[:min(len(remedies), ofContests)]
	// A change to the benchmark itself makes no program faster, so it comes last.
	for _, isBenchmarks := range []bool{false, true} {
		for _, together := range groups {
			if together[0].line.isBenchmarks() == isBenchmarks && len(remedies) < mostRemedies {
				remedies = append(remedies, remedyOf(together, !in.OfBytes, tuned.Gain))
			}
		}
	}
	return remedies
}

func stepsFor(in Input, tuned tuning.Removes) (steps []step) {
	const least = 0.0001 // of which thousands would have to have one root
	left := Costs(in.Costs).where(func(c *Cost) bool { return c.Share() >= least })
	if in.Sharing != nil && len(in.Sharing.Contests) > 0 { // whose remedies have that time
		left = left.where(func(c *Cost) bool { return !isMostly(record.Contention)(c) })
	}
	slices.SortStableFunc(left, func(a, b *Cost) int { return cmp.Compare(b.Share(), a.Share()) })
	for _, r := range rules() {
		if in.OfBytes && !r.allocates || in.RunsOnce && r.needsRepeats || in.Sharing != nil && r.yields != nil && r.yields(in.Sharing) {
			continue
		}
		for _, group := range r.groupsIn(left) {
			f := r.fit(group)
			if f == nil {
				continue
			}
			whole := slices.Concat(group, left.serving(group))
			f.of *= whole.share() / group.share()
			steps = append(steps, r.stepOf(whole, f, tuned))
			left = left.where(func(c *Cost) bool { return !slices.Contains(whole, c) })
		}
	}
	return steps
}

// groupsIn returns the costs that it claims, by their root.
func (r rule) groupsIn(costs Costs) []Costs {
	claimed := costs.calling(cmp.Or(r.calls, "$"))
	if r.claims != nil {
		claimed = claimed.where(r.claims)
	}
	if r.spreads && len(claimed) > 0 {
		return []Costs{claimed}
	}
	return claimed.byRoot()
}

func (r rule) stepOf(group Costs, f *fit, tuned tuning.Removes) step {
	const mostOthers, leastOfAll = 4, 0.05
	top := group[0].Line
	s := step{line: top, cause: group.leadingCause(), saves: min(1, f.of) * f.removes.share(tuned)}
	s.RemedyStep = record.RemedyStep{
		Rule: r.name, Quoted: causes.Quote(top.Frame), Runs: record.Tidy(top.Runs), Seen: f.seen, Change: f.change,
		Share: record.Tidy(min(1, max(f.of, group.share()))), Around: record.Tidy(f.of) > record.Tidy(group.share()),
	}
	for _, c := range group {
		isNew := c.Position() != s.Position && !slices.Contains(s.Others, c.Position())
		if isNew && len(s.Others) < mostOthers && c.Share() >= leastOfAll*group.share() {
			s.Others = append(s.Others, c.Position())
		}
	}
	const nearlyAllTheTime = 0.9
	s.leavesLittle = f.removes == nearlyAll && f.of >= nearlyAllTheTime
	if r.allocates {
		s.root = top.root()
	}
	return s
}

// withLimits adds the steps for the model's findings. One in a function whose costs have a step for
// the same cause only tells that step what it would save, since that step is the more particular.
func withLimits(steps, ofLimits []step) []step {
	for _, limit := range ofLimits {
		i := slices.IndexFunc(steps, func(s step) bool {
			return s.line.root() == limit.line.root() && s.cause == limit.cause && 2*s.Share > limit.Share
		})
		if i < 0 {
			steps = append(steps, limit)
		} else {
			steps[i].saves = max(steps[i].saves, limit.saves)
		}
	}
	return steps
}

// byRoot keeps the order. It leaves out the steps that add little to their remedy.
func byRoot(steps []step) (remedies [][]step) {
	const mostSteps, leastOfFirst = 3, 0.15
	indexes := map[string]int{}
	for _, s := range steps {
		switch i, isKnown := indexes[s.root]; {
		case s.root == "" || !isKnown:
			indexes[s.root], remedies = len(remedies), append(remedies, []step{s})
		case len(remedies[i]) < mostSteps && s.saves >= leastOfFirst*remedies[i][0].saves:
			remedies[i] = append(remedies[i], s)
		}
	}
	return remedies
}

func gainOf(steps []step) float64 {
	const leastLeft = 0.001
	left := 1.0
	for _, s := range steps {
		left -= s.saves
	}
	return 1 / max(left, leastLeft)
}

// promiseOf ranks a remedy. One from the model counts half: few changes remove all of a cause, and the share is an estimate.
func promiseOf(steps []step) float64 {
	saved := 1 - 1/gainOf(steps)
	if steps[0].isModelled {
		return saved / 2
	}
	return saved
}

// remedyOf states no gain where little would be left, since what that takes has not been seen.
func remedyOf(steps []step, isOfTime bool, tuned tuning.Gain) record.Remedy {
	first := steps[0]
	remedy := record.Remedy{Cause: first.cause, RemedyStep: first.RemedyStep}
	for i, s := range steps {
		if i > 0 {
			remedy.More = append(remedy.More, s.RemedyStep)
		}
		remedy.Share = record.Tidy(min(1, remedy.Share+s.Share))
	}
	switch {
	case !isOfTime, first.leavesLittle:
	case first.isModelled:
		remedy.Gain = tuned.OfCause(gainOf(steps))
	default:
		remedy.Gain = tuned.OfRemedy(gainOf(steps))
	}
	return remedy
}

// always is for a rule that fits all that it claims. In its sentences, %s stands for the function that is called.
func always(removes part, seen, change string) func(Costs) *fit {
	return func(costs Costs) *fit {
		named := strings.NewReplacer("%s", costs.called())
		return &fit{named.Replace(seen), named.Replace(change), costs.share(), removes}
	}
}
