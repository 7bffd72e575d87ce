package compare

import (
	"maps"
	"reflect"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Warn adds a warning that only the caller can know of.
func (c *Comparison) Warn(w Warning) { c.Warnings = append(c.Warnings, w) }

func (c *Comparison) findWarnings(thresholds Thresholds) {
	for _, side := range c.Sides {
		for _, problem := range side.Diagnostics.Problems {
			c.Warn(InputProblem{Side: side, Problem: problem})
		}
		for _, note := range side.Diagnostics.Notes {
			if _, ofTheRun := note.(profile.Recorded); !ofTheRun {
				c.Warn(InputNote{Side: side, Note: note})
			}
		}
		for _, w := range side.Warnings {
			shared := distortsFigures(w) && c.isOfEverySide(w)
			if distortsFigures(w) && (!shared || side == c.Sides[0]) {
				c.Warn(InputNote{Side: side, Note: w, OfTheRun: true, Shared: shared})
			}
		}
		if side.Diagnostics.Partial {
			c.Warn(PartialRun{Side: side})
		}
		if len(side.Unpooled) > 0 {
			c.Warn(UnpooledSamples{Side: side})
		}
	}
	c.warnOfUnits()
	changed := slices.DeleteFunc(c.Changes(), func(change Change) bool { return !change.ChangedKernel() })
	changed = slices.CompactFunc(changed, func(a, b Change) bool { return a.Name == b.Name && a.Kernel == b.Kernel })
	if len(changed) > 0 {
		c.Warn(KernelsChanged{Changes: changed})
	}
	if names := c.otherConditions(); len(names) > 0 {
		c.Warn(ConditionsChanged{Names: names})
	}
	c.warnOfSuite()
	for side := 1; side < len(c.Sides); side++ {
		if found, does := c.looksLikeTheMachine(side); does {
			c.Warn(found)
		}
	}
	if unclear := c.undecided(false); len(unclear) > 0 && !c.IsOfHosts() {
		c.Warn(NotCleared{Changes: unclear})
	}
	if c.turn.CutShort {
		c.Warn(CutShort{})
	}
	for _, t := range thresholds {
		if !slices.ContainsFunc(c.Rows, t.matches) && !c.mayMatchUnrun(t) {
			c.Warn(IdleThreshold{Text: t.text})
		}
	}
	doubts, others := phrase.Doubts(c.Warnings)
	c.Warnings = slices.Concat(doubts, others)
}

// otherConditions names the suite's cases whose working sets, workers or page sizes differ between the sides.
func (c *Comparison) otherConditions() (names []string) {
	for _, change := range c.Changes() {
		before, after := change.Base().setup, change.setup
		if before != nil && after != nil && before.Conditions() != after.Conditions() && !change.changedMethod() {
			names = append(names, change.Name)
		}
	}
	return slices.Compact(names)
}

func (c *Comparison) warnOfSuite() {
	var remeasured []string
	for _, change := range c.Changes() {
		if change.changedMethod() {
			remeasured = append(remeasured, change.Name)
		}
	}
	if len(remeasured) > 0 {
		c.Warn(MethodChanged{Names: slices.Compact(remeasured)})
	}
}

func (c *Comparison) warnOfUnits() {
	titles := map[string][]string{}
	for _, b := range c.benchmarks() {
		if !slices.ContainsFunc(b.rows, (*Row).isShared) {
			continue
		}
		for _, row := range b.rows {
			if !row.Suite && row.Better != "" && row.Unit != record.TimeUnit && !row.isShared() &&
				(!row.isQuiet() || row.Unit == string(record.QuietCycles)) {
				titles[row.Unit] = append(titles[row.Unit], b.title)
			}
		}
	}
	for _, unit := range slices.Sorted(maps.Keys(titles)) {
		c.Warn(UnitMissing{Unit: unit, Titles: titles[unit]})
	}
}

// distortsFigures tells a side's warnings that bear on a comparison, but for those that have their own here.
func distortsFigures(w profile.Warning) bool {
	switch w.(type) {
	case profile.InputProblem, profile.Partial:
		return false
	}
	return w.Bearing() <= profile.Distortion
}

func (c *Comparison) isOfEverySide(w profile.Warning) bool {
	isSame := func(other profile.Warning) bool { return reflect.DeepEqual(w, other) }
	return !slices.ContainsFunc(c.Sides, func(side *Side) bool { return !slices.ContainsFunc(side.Warnings, isSame) })
}
