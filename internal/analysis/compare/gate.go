package compare

import (
	"fmt"
	"slices"
	"strings"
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
	Status      Status   `json:"status"`
	Regressions []string `json:"regressions"`
	// Obstacles says what keeps the gate from knowing.
	Obstacles []string `json:"obstacles"`
}

// RunGate sets c.Gate. otherHosts allows sides that differ in host or working set.
func (c *Comparison) RunGate(otherHosts bool) {
	o := &Outcome{Status: Pass, Regressions: []string{}, Obstacles: []string{}}
	c.Gate = o
	obstacle := func(format string, args ...any) { o.Obstacles = append(o.Obstacles, fmt.Sprintf(format, args...)) }
	for _, side := range c.Sides {
		d := side.Profile.Metadata.Diagnostics
		if len(d.Problems) > 0 {
			obstacle("%s failed or is cut off (%s).", side.Label, d.Problems[0])
		} else if d.Partial {
			obstacle("%s is a partial run of the suite.", side.Label)
		}
	}
	const allow = " --allow-different-hosts compares them all the same."
	if differences := slices.DeleteFunc(slices.Clone(c.HostDifferences), func(fact string) bool { return fact == compilerFact }); !otherHosts {
		if len(differences) > 0 {
			obstacle("The hosts differ in %s."+allow, strings.Join(differences, ", "))
		}
		if names := c.otherWorkingSets(); len(names) > 0 {
			obstacle("The working sets or workers differ for %s."+allow, abridge(names))
		}
	}
	statistical, exact := c.tests()
	for i, side := range c.Sides[1:] {
		if !slices.ContainsFunc(c.Rows, func(row *Row) bool { return row.Judged && row.Cells[i+1] != nil }) {
			obstacle("%s and %s have no benchmark in common whose unit has a known direction.", c.Sides[0].Label, side.Label)
		}
	}
	blocked := len(o.Obstacles) > 0

	var tooFew []string
	for _, t := range slices.Concat(statistical, exact) {
		switch t.Verdict {
		case Regression:
			o.Regressions = append(o.Regressions, c.describe(t))
		case TooFew:
			tooFew = append(tooFew, t.Name)
		}
	}
	if len(tooFew) > 0 {
		obstacle("There are too few samples of %s for any regression to be significant: with %d comparisons, each side needs at least %d.",
			abridge(slices.Compact(tooFew)), len(statistical), samplesNeeded(len(statistical)))
	}
	// A regression that is shown stands, whatever other benchmarks lack.
	if len(o.Regressions) > 0 && !blocked {
		o.Status = Fail
	} else if len(o.Obstacles) > 0 {
		o.Status = Unknown
	}
}

func (c *Comparison) describe(t test) string {
	text := fmt.Sprintf("%s went from %.4g to %.4g %s", t.Title(), t.base().Median, t.Median, t.Unit)
	if t.Change != nil {
		text += fmt.Sprintf(" (%+.1f%%, threshold %.4g%%)", 100**t.Change, 100*t.Threshold)
	}
	if len(c.Sides) > 2 {
		text += " on " + c.Sides[slices.Index(t.Cells, t.Cell)].Label
	}
	if r := t.Recheck; r != nil {
		text += fmt.Sprintf(", and was %.1f%% worse over %d more pairs on other layouts", 100*r.Worsening, r.Pairs)
	}
	if t.changedKernel() {
		text += fmt.Sprintf("; its kernel changed from %s to %s", t.base().Kernel, t.Kernel)
	}
	return text + "."
}

func (t test) changedKernel() bool {
	return t.Kernel != "" && t.base().Kernel != "" && t.Kernel != t.base().Kernel
}

func (c *Comparison) otherWorkingSets() (names []string) {
	for _, row := range c.Rows {
		for _, cell := range row.compared() {
			a, b := row.Cells[0].setup, cell.setup
			if a != nil && b != nil && (a.TotalWorkingSet != b.TotalWorkingSet || a.Workers != b.Workers || a.PageSize != b.PageSize) {
				names = append(names, row.Name)
			}
		}
	}
	return slices.Compact(names)
}

func abridge(names []string) string {
	if len(names) > 2 {
		return fmt.Sprintf("%s, %s and %d more", names[0], names[1], len(names)-2)
	}
	return strings.Join(names, " and ")
}

func (c *Comparison) warn(thresholds Thresholds) {
	warnf := func(format string, args ...any) { c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...)) }
	for _, side := range c.Sides {
		d := side.Profile.Metadata.Diagnostics
		for _, problem := range d.Problems {
			warnf("In %s: %s.", side.Label, problem)
		}
		if d.Partial {
			warnf("%s is a partial run.", side.Label)
		}
		if n := len(side.Profile.Unpooled); n > 0 {
			warnf("%s has %d sets of samples with another kernel or working set, which are left out.", side.Label, n)
		}
	}
	var changed []string
	for _, row := range c.Rows {
		for _, cell := range row.compared() {
			if (test{row, cell}).changedKernel() {
				changed = append(changed, fmt.Sprintf("%s (%s to %s)", row.Name, row.Cells[0].Kernel, cell.Kernel))
			}
		}
	}
	if len(changed) > 0 {
		warnf("The kernel changed for %s.", abridge(slices.Compact(changed)))
	}
	if names := c.otherWorkingSets(); len(names) > 0 {
		warnf("The working sets, workers or page sizes differ for %s.", abridge(names))
	}
	for _, t := range thresholds {
		if !slices.ContainsFunc(c.Rows, t.matches) {
			warnf("The threshold %q matches nothing.", t.text)
		}
	}
}
