package compare

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// readPlan takes what the texts of two commits say of the benchmarks that were not run, and of their rules.
func (c *Comparison) readPlan() {
	if !c.inTurn {
		return
	}
	seen, places := map[record.Sampling]bool{}, map[string]int{}
	for _, line := range c.Sides[0].Diagnostics.Samplings {
		// Every shard has the same lines of these kinds.
		facts := record.Sampling{Unchanged: line.Unchanged, Function: line.Function, Rule: line.Rule}
		switch {
		case seen[facts]:
		case facts.Unchanged != "":
			c.Unchanged = append(c.Unchanged, facts.Unchanged)
		case facts.Function.Package != "":
			if place, isPlanned := places[facts.Function.Title()]; !isPlanned {
				places[facts.Function.Title()], c.Plan = len(c.Plan), append(c.Plan, facts.Function)
			} else if !c.Plan[place].Runs() { // but one may have seen it meet a change, and another not
				c.Plan[place] = facts.Function
			}
		case facts.Rule.Kind != "":
			c.rules = append(c.rules, facts.Rule)
		}
		seen[facts] = true
	}
}

// rulesOf returns the texts of those of a kind.
func (c *Comparison) rulesOf(kind record.RuleKind) (texts []string) {
	for _, rule := range c.rules {
		if rule.Kind == kind {
			texts = append(texts, rule.Text)
		}
	}
	return texts
}

// SettingsChanges says how the head's settings differ from the base's.
func (c *Comparison) SettingsChanges() []string { return c.rulesOf(record.ChangedRule) }

// Accepted is a slowdown that the head's settings call intended.
type Accepted struct {
	record.Rule
	// Changes holds those that it lets pass.
	Changes []Change
}

// setThresholds uses the recorded ones unless others are given, and returns those that it has used.
func (c *Comparison) setThresholds(thresholds Thresholds) Thresholds {
	if len(thresholds) == 0 {
		thresholds = recorded(c.rulesOf(record.ThresholdRule)...)
	}
	accepted := recorded(c.rulesOf(record.AcceptedRule)...)
	for _, row := range c.Rows {
		row.usualThreshold = thresholds.of(row, DefaultThreshold)
		row.Threshold = max(row.usualThreshold, accepted.of(row, 0))
	}
	return thresholds
}

// CheckRules refuses a threshold that is not valid, and a text that is too long to be recorded.
func CheckRules(rules []record.Rule) (err error) {
	const longest = 4000
	var thresholds Thresholds
	for _, rule := range rules {
		switch {
		case len(rule.Text) > longest:
			err = errors.Join(err, fmt.Errorf("%s %.40q is longer than the limit of %d bytes", rule.Kind, rule.Text, longest))
		case rule.Kind == record.ThresholdRule, rule.Kind == record.AcceptedRule:
			err = errors.Join(err, thresholds.Add(rule.Text))
		}
	}
	return err
}

// recorded leaves out any that has been damaged, which can only leave a default in force.
func recorded(texts ...string) (thresholds Thresholds) {
	for _, text := range texts {
		_ = thresholds.Add(text)
	}
	return thresholds
}

func (c *Comparison) findAccepted() {
	for _, rule := range c.rules {
		if rule.Kind != record.AcceptedRule {
			continue
		}
		limit := recorded(rule.Text)
		passes := slices.DeleteFunc(c.Changes(), func(change Change) bool {
			return !change.Judged || change.Verdict == Regression || limit.of(change.Row, 0) != change.Threshold ||
				change.worsening(change.Base().Median, change.Median) <= change.usualThreshold
		})
		c.Accepted = append(c.Accepted, Accepted{rule, passes})
	}
}

// UnchangedBenchmarks returns the titles of the functions that were not timed, since they meet no change.
func (c *Comparison) UnchangedBenchmarks() (titles []string) {
	for _, function := range c.Plan {
		if !function.Runs() {
			titles = append(titles, function.Title())
		}
	}
	return titles
}

// TracedBenchmarks returns those of them that a trace has shown to be so, and not their code.
func (c *Comparison) TracedBenchmarks() (titles []string) {
	for _, function := range c.Plan {
		if function.IsTraced {
			titles = append(titles, function.Title())
		}
	}
	return titles
}

// Shard returns which it is, or the zero value for a whole run, merged or not.
func (c *Comparison) Shard() record.Shard {
	if c.Sides[0].Shards != nil {
		return record.Shard{}
	}
	return c.turn.Shard
}

// leavesOut reports whether there are benchmarks that were not meant to have a result.
func (c *Comparison) leavesOut() bool {
	return len(c.Unchanged) > 0 || len(c.UnchangedBenchmarks()) > 0 || c.Shard().Count > 1
}

// mayMatchUnrun reports whether a threshold can be meant for a benchmark that has no result here. The
// names of sub-benchmarks are not known, so one for those must begin with their function's to be spared a warning.
func (c *Comparison) mayMatchUnrun(t threshold) bool {
	start, _, _ := strings.Cut(t.names.String(), "/")
	functions, err := regexp.Compile(start)
	return c.Shard().Count > 1 || c.leavesOut() && (err != nil || slices.ContainsFunc(c.Plan, func(p record.Planned) bool {
		return !p.Runs() && record.Matches(functions, p.Name)
	}))
}

// IsAccepted reports whether only an accepted slowdown lets it pass.
func (c *Comparison) IsAccepted(change Change) bool {
	return slices.ContainsFunc(c.Accepted, func(a Accepted) bool { return slices.Contains(a.Changes, change) })
}

// UsualThreshold leaves out any accepted slowdown.
func (r *Row) UsualThreshold() float64 { return r.usualThreshold }

func (c *Comparison) accountForUnfinished() {
	for _, function := range c.Plan {
		if function.IsUnfinished {
			c.Unjudged = append(c.Unjudged, Unjudged{function.Title(), Unfinished{}})
		}
	}
}
