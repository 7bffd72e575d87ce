package compare

import "slices"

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
	Status      Status
	Regressions []Change
	Obstacles   []Obstacle
}

// RunGate sets c.Gate. otherHosts allows sides that differ in host or working set.
func (c *Comparison) RunGate(otherHosts bool) {
	o := &Outcome{Status: Pass, Obstacles: c.inputObstacles()}
	if !otherHosts {
		o.Obstacles = append(o.Obstacles, c.hostObstacles()...)
	}
	for i, side := range c.Sides[1:] {
		if !slices.ContainsFunc(c.Rows, func(row *Row) bool { return row.Judged && row.Cells[i+1] != nil }) {
			o.Obstacles = append(o.Obstacles, NothingInCommon{First: c.Sides[0], Side: side})
		}
	}
	blocked := len(o.Obstacles) > 0

	statistical, exact := c.judged()
	var tooFew []string
	for _, change := range slices.Concat(statistical, exact) {
		switch change.Verdict {
		case Regression:
			o.Regressions = append(o.Regressions, change)
		case TooFew:
			tooFew = append(tooFew, change.Name)
		}
	}
	if n := len(statistical); len(tooFew) > 0 {
		o.Obstacles = append(o.Obstacles,
			TooFewSamples{Names: slices.Compact(tooFew), Comparisons: n, Needed: samplesNeeded(n)})
	}
	// A regression that is shown stands, whatever other benchmarks lack.
	if len(o.Regressions) > 0 && !blocked {
		o.Status = Fail
	} else if len(o.Obstacles) > 0 {
		o.Status = Unknown
	}
	c.Gate = o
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
	// The compiler is no part of the machine, and may be the very change under test.
	facts := slices.DeleteFunc(slices.Clone(c.HostDifferences), func(fact HostFact) bool { return fact == Compiler })
	if len(facts) > 0 {
		obstacles = append(obstacles, OtherHosts{Facts: facts})
	}
	if names := c.otherConditions(); len(names) > 0 {
		obstacles = append(obstacles, OtherConditions{Names: names})
	}
	return obstacles
}
