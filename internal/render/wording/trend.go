package wording

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/trend"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

const commitDigits = 9

// Run names one by its commit, if its text gives that, and its label.
func Run(t *trend.Trend, side int) string {
	label, commit := t.Sides[side].Label, t.Sides[side].Commit()
	if commit == "" || strings.Contains(label, fmt.Sprintf("%.7s", commit)) {
		return label
	}
	return fmt.Sprintf("%.*s (%s)", commitDigits, commit, label)
}

// ShortRun is Run for a chart.
func ShortRun(t *trend.Trend, side int) string {
	if commit := t.Sides[side].Commit(); commit != "" {
		return fmt.Sprintf("%.*s", commitDigits, commit)
	}
	return filepath.Base(t.Sides[side].Label)
}

// Relative writes a change that may be from 0.
func Relative(change float64) string {
	if math.IsInf(change, 0) {
		return "from 0"
	}
	return phrase.Signed(change)
}

// BetterOrWorse judges a move in a unit of known direction.
func BetterOrWorse(better record.Direction, from, to float64) string {
	if (to > from) == (better == record.Higher) {
		return "better"
	}
	return "worse"
}

// StepVerdict says which way a step goes, and whether the host changed with it.
func StepVerdict(s *trend.Series, step trend.Step) string {
	verdict := BetterOrWorse(s.Better, step.From, step.To)
	if len(step.Host) > 0 {
		verdict += ", with a change of host (" + phrase.Commas(step.Host) + ")"
	}
	return verdict
}

// History sums one series up.
func History(t *trend.Trend, s *trend.Series) string {
	var changes []string
	for _, step := range s.Steps {
		text := fmt.Sprintf("a step from %s to %s at %s", phrase.Short(step.From), phrase.Short(step.To), ShortRun(t, step.Side))
		if len(step.Host) > 0 {
			text += " (on a new host)"
		}
		changes = append(changes, text)
	}
	for _, d := range s.Drifts {
		changes = append(changes,
			fmt.Sprintf("a drift from %s to %s by %s", phrase.Short(d.From), phrase.Short(d.To), ShortRun(t, d.LastSide)))
	}
	if len(changes) == 0 {
		return "There is no step and no drift."
	}
	return "There is " + strings.Join(changes, ", ") + "."
}

// TrendSummary counts the steps and the drifts.
func TrendSummary(t *trend.Trend) []string {
	var steps, worse, withHost, drifts int
	benchmarks := map[string]bool{}
	for _, s := range t.Series {
		benchmarks[s.Title()], steps, drifts = true, steps+len(s.Steps), drifts+len(s.Drifts)
		for _, step := range s.Steps {
			if len(step.Host) > 0 {
				withHost++
			} else if BetterOrWorse(s.Better, step.From, step.To) == "worse" {
				worse++
			}
		}
	}
	text := fmt.Sprintf("%s and %s in %s over %s.",
		phrase.Count(steps, "step"), phrase.Count(drifts, "drift"), phrase.Count(len(benchmarks), "benchmark"), phrase.Count(len(t.Sides), "run"))
	if steps > 0 {
		text += fmt.Sprintf(" Steps for the worse on one host: %d. Steps with a change of host: %d.", worse, withHost)
	}
	return []string{text}
}

// TrendWarnings says what limits a trend.
func TrendWarnings(t *trend.Trend) (warnings []string) {
	if len(t.Sides) < trend.LeastRuns {
		warnings = append(warnings,
			fmt.Sprintf("A step needs %d runs to show: three before it and two after.", trend.LeastRuns))
	}
	switch t.Order {
	case trend.ByNumber:
		warnings = append(warnings, "The runs are in the order of the numbers in their names, which is not the order given.")
	case trend.ByTime:
		warnings = append(warnings, "The runs are in the order in which they were measured, which is not the order given.")
	}
	if t.Early != nil {
		warnings = append(warnings, t.Early.Label+" was measured before the run that it follows here.")
	}
	for _, run := range t.LeftOut {
		warnings = append(warnings, fmt.Sprintf("%s is left out: %v.", run.Label, run.Why))
	}
	for _, side := range t.Troubled {
		warnings = append(warnings, fmt.Sprintf("In %s: %s.", side.Label, side.Diagnostics.Problems[0]))
	}
	return warnings
}
