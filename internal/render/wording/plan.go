package wording

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Reach words why a benchmark function of two commits runs.
func Reach(r record.Reach) string {
	const changedCode = ", which compiles differently" // the edit may be in a function that is inlined in it
	other := strings.TrimPrefix(r.What, "Benchmark")
	switch r.Kind {
	case record.ReachesNothing:
		return "unchanged"
	case record.ReachesDirectly:
		return "it reaches " + r.What + changedCode
	case record.ReachesByInterface:
		return "through an interface it may reach " + r.What + changedCode
	case record.ReachesFile:
		return "it may read " + r.What + ", which has changed"
	case record.ReachesAtStartup:
		return "the start-up may reach " + r.What + changedCode
	case record.InDoubt:
		return "its code cannot be compared: " + r.What
	case record.ReachesByState:
		return "it shares a variable with " + other + ", which may leave something else there"
	case record.Prepares:
		return other + " may need what it leaves"
	case record.Skips:
		return "some of it was skipped in its untimed run"
	case record.OnOneSide:
		return "only one side has it"
	}
	return string(r.Kind)
}

// PlannedTime words how long a function takes, if each of its benchmarks takes that long.
func PlannedTime(p record.Planned, each time.Duration) string {
	if p.HasChildren {
		return roughTime(each) + " for each sub-benchmark"
	}
	return roughTime(each)
}

func roughTime(d time.Duration) string {
	if d >= 2*time.Minute {
		return fmt.Sprintf("%.0f minutes", d.Minutes())
	}
	return fmt.Sprintf("%.3g s", d.Round(10*time.Millisecond).Seconds())
}

// PlanSummary counts what would run.
func PlanSummary(plan []record.Planned, each time.Duration) []string {
	var running, parents, forFiles int
	for _, p := range plan {
		if p.Runs() {
			running++
		}
		if p.HasChildren {
			parents++
		}
		if p.Reach.Kind == record.ReachesFile {
			forFiles++
		}
	}
	sentences := []string{fmt.Sprintf("%d of %s would run. Unchanged: %d.", running, phrase.Count(len(plan), "benchmark function"), len(plan)-running)}
	if running > 0 {
		sentences = append(sentences, fmt.Sprintf("Timing them all takes at least %s after the builds, and longer for a close verdict. "+
			"On Linux with x86-64 it can be less: each first runs once to see if it executes any changed code, and is timed only if it does.", roughTime(time.Duration(running)*each)))
	}
	if parents > 0 {
		sentences = append(sentences, fmt.Sprintf("%d of them may have sub-benchmarks, each of which takes %s.", parents, roughTime(each)))
	}
	if forFiles > 0 {
		sentences = append(sentences, fmt.Sprintf("%d would run for a changed file. If it is no benchmark's data, add it to ignore in .ridgeline.yml, or give --ignore.", forFiles))
	}
	return sentences
}

// Rules words those that make this change's gate differ from the base's.
func Rules(rules []record.Rule) []string {
	var changes []string
	var entries []compare.Accepted
	for _, rule := range rules {
		switch rule.Kind {
		case record.ChangedRule:
			changes = append(changes, rule.Text)
		case record.AcceptedRule:
			entries = append(entries, compare.Accepted{Rule: rule})
		}
	}
	return gateChanges(changes, entries)
}

// HowToAccept gives the entries that would let the regressions of the first few benchmarks pass, with room for noise.
func HowToAccept(c *compare.Comparison) string {
	const most = 3
	regressions, rest := c.RegressionsByBenchmark(), "."
	if more := len(regressions) - most; more > 0 {
		regressions, rest = regressions[:most], ", and entries like those for the other "+phrase.Count(more, "benchmark")+"."
	}
	var entries []string
	for _, changes := range regressions {
		entries = append(entries, acceptances(changes)...)
	}
	return "If that is intended, add to .ridgeline.yml: accept: [" + strings.Join(entries, ", ") + "]" + rest
}

// acceptances has an entry for all of one benchmark's units, since a time has several, and then one for each count that grew by more.
func acceptances(changes []compare.Change) (entries []string) {
	const room, step, largest = 1.5, 5, 1e3
	percentFor := func(change compare.Change) float64 { return step * math.Ceil(100*room*change.Size()/step) }
	add := func(unit string, percent float64) {
		limit := "any"
		if percent < 100*largest {
			limit = fmt.Sprintf("%.0f%%", percent)
		}
		entries = append(entries, fmt.Sprintf("{threshold: %q, reason: WHY}", "^"+regexp.QuoteMeta(changes[0].Name)+"$"+unit+"="+limit))
	}
	ofAll := 0.0
	for _, change := range changes {
		if change.Unit != record.AllocsUnit && change.Unit != record.BytesUnit {
			ofAll = max(ofAll, percentFor(change))
		}
	}
	if ofAll > 0 {
		add("", ofAll)
	}
	for _, change := range changes {
		if percent := percentFor(change); percent > ofAll {
			add("@"+change.Unit, percent)
		}
	}
	return entries
}

func accepted(a compare.Accepted) string {
	text := fmt.Sprintf("This change accepts %s, for the reason %s.", a.Text, phrase.Quote(a.Reason))
	if len(a.Changes) == 0 {
		return text
	}
	return text + " So the gate allows " + phrase.Abridge(phrase.Each(a.Changes, func(c compare.Change) string { return c.Title() + " " + fromAndTo(c) })) + "."
}

// GateChanges words how the head has changed its own gate.
func GateChanges(c *compare.Comparison) []string { return gateChanges(c.SettingsChanges(), c.Accepted) }

func gateChanges(changes []string, entries []compare.Accepted) (sentences []string) {
	if len(changes) > 0 {
		sentences = append(sentences, "The settings file differs from the base's: "+strings.Join(changes, "; ")+".")
	}
	return append(sentences, phrase.Each(entries, accepted)...)
}
