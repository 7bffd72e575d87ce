package compare

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Status is the gate's answer.
type Status string

// The answers, for exit statuses 0, 1 and 2.
const (
	Pass    Status = "pass"
	Fail    Status = "fail"
	Unknown Status = "unknown"
)

// Outcome is the gate's answer and its grounds.
type Outcome struct {
	Status Status
	// Regressions holds each unit that shows one.
	Regressions []Change
	Obstacles   []Obstacle
}

// RegressionsByBenchmark returns each regressed benchmark's changes: one for its time,
// however many units show that, and then the others.
func (c *Comparison) RegressionsByBenchmark() (groups [][]Change) {
	type key struct {
		title string
		side  int
	}
	places := map[key]int{}
	statistical, exact := c.judged()
	for _, change := range slices.Concat(statistical, exact) {
		if change.Verdict != Regression {
			continue
		}
		i, seen := places[key{change.Title(), change.Side}]
		if !seen {
			i, places[key{change.Title(), change.Side}], groups = len(groups), len(groups), append(groups, nil)
		}
		switch timed := slices.IndexFunc(groups[i], Change.isTimed); {
		case timed < 0 || !change.isTimed():
			groups[i] = append(groups[i], change)
		case change.isQuiet():
			groups[i][timed] = change
		}
	}
	rank := func(c Change) int { return slices.Index([]bool{c.isTimed(), c.Unit == record.AllocsUnit, true}, true) }
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Change) int { return rank(a) - rank(b) })
	}
	return groups
}

// GateOptions says what the gate lets through.
type GateOptions struct {
	OtherHosts bool // sides may differ in host or working set
	RequireAll bool // no benchmark may be removed, or skipped on every side
}

// RunGate sets c.Gate.
func (c *Comparison) RunGate(options GateOptions) {
	o := &Outcome{Status: Pass, Obstacles: c.inputObstacles()}
	if !options.OtherHosts {
		o.Obstacles = append(o.Obstacles, c.hostObstacles()...)
	}
	statistical, exact := c.judged()
	judged := slices.Concat(statistical, exact)
	for i, side := range c.Sides[1:] {
		if !c.leavesOut() && !c.mixesMethods() && !slices.ContainsFunc(judged, func(change Change) bool { return change.Side == i+1 }) {
			o.Obstacles = append(o.Obstacles, NothingInCommon{First: c.Sides[0], Side: side})
		}
	}
	blocked := len(o.Obstacles) > 0

	var tooFew []string
	for _, change := range judged {
		switch change.Verdict {
		case Regression:
			o.Regressions = append(o.Regressions, change)
		case TooFew:
			tooFew = append(tooFew, change.Name)
		}
	}
	if tooFew = slices.Compact(tooFew); len(tooFew) > 0 && c.isPaired() {
		o.Obstacles = append(o.Obstacles, OutOfTime{Names: tooFew})
	} else if n := len(statistical); len(tooFew) > 0 {
		o.Obstacles = append(o.Obstacles, TooFewSamples{Names: tooFew, Comparisons: n, Needed: samplesNeeded(n)})
	}
	if large := c.undecided(true); len(large) > 0 {
		o.Obstacles = append(o.Obstacles, MayBeLarge{Changes: large, CutShort: c.turn.CutShort, BesideRegression: len(o.Regressions) > 0})
	}
	o.Obstacles = slices.Concat(o.Obstacles, c.unitObstacles(), c.accountObstacles(options))
	// A regression that is shown stands, whatever other benchmarks lack.
	if len(o.Regressions) > 0 && !blocked {
		o.Status = Fail
	} else if len(o.Obstacles) > 0 {
		o.Status = Unknown
	}
	c.Gate = o
}

// undecided returns one change for each such benchmark that has no regression, the worst first.
func (c *Comparison) undecided(mayBeLarge bool) (changes []Change) {
	named := map[string]bool{}
	for _, change := range c.Changes() {
		if change.Verdict == Regression || !mayBeLarge && change.MayBeLarge() {
			named[change.Title()] = true
		}
	}
	for _, change := range c.Changes() {
		if change.Verdict == Undecided && change.MayBeLarge() == mayBeLarge && !named[change.Title()] {
			named[change.Title()], changes = true, append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Shift.worsening, a.Shift.worsening) })
	return changes
}

func (c *Comparison) accountObstacles(options GateOptions) (obstacles []Obstacle) {
	var causes []Reason
	titles := map[Reason][]string{}
	for _, u := range c.Unjudged {
		if !options.RequireAll && options.excuses(u.Why) {
			continue
		}
		if titles[u.Why] == nil {
			causes = append(causes, u.Why)
		}
		titles[u.Why] = append(titles[u.Why], u.Title)
	}
	for _, why := range causes {
		obstacles = append(obstacles, NotJudged{Titles: titles[why], Why: why})
	}
	if !options.RequireAll {
		return obstacles
	}
	if len(c.Vanished) > 0 {
		obstacles = append(obstacles, Removed{Titles: c.Vanished})
	}
	for _, side := range c.Sides[1:] {
		if packages := c.lastPackages(side); len(packages) > 0 && !c.inTurn {
			obstacles = append(obstacles, PackagesMissing{Side: c.Sides[0], Packages: packages})
		}
	}
	return obstacles
}

// excuses tells the benchmarks in which no regression can hide.
func (o GateOptions) excuses(why Reason) bool {
	switch why := why.(type) {
	case NeverRan:
		return true
	case NoResult:
		return why.Suite && o.OtherHosts // another CPU has other cases
	}
	return false
}

func (c *Comparison) inputObstacles() (obstacles []Obstacle) {
	for _, side := range c.Sides {
		if d := side.Diagnostics; len(d.Problems) > 0 {
			obstacles = append(obstacles, SideFailed{Side: side, Problem: d.Problems[0]})
		} else if d.Partial {
			obstacles = append(obstacles, SideIncomplete{Side: side})
		}
	}
	return obstacles
}

func (c *Comparison) hostObstacles() (obstacles []Obstacle) {
	if facts := c.machineDifferences(); len(facts) > 0 {
		obstacles = append(obstacles, OtherHosts{Facts: facts})
	}
	if names := c.otherConditions(); len(names) > 0 && c.JudgesSuite() {
		obstacles = append(obstacles, OtherConditions{Names: names})
	}
	return obstacles
}
