package wording

import (
	"fmt"
	"math"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// JobName says what a job is.
func JobName(j *projection.Job) string {
	switch {
	case j.Model != nil:
		return "a run of " + j.Model.Name
	case len(j.Workloads) == 1:
		return "an iteration of " + j.Workloads[0].Name
	}
	return fmt.Sprintf("one iteration of each of the %d workloads", len(j.Workloads))
}

// Span writes the ends of a range of times.
func Span(r projection.Range) string {
	if r.Low == r.High || r.Low <= 0 {
		return phrase.None
	}
	// Rounded outwards, it holds all that the range does.
	step := func(nanos float64) float64 { return math.Pow(10, math.Floor(math.Log10(nanos))-1) }
	low, high := phrase.RoughDuration(math.Floor(r.Low/step(r.Low))*step(r.Low)), phrase.RoughDuration(math.Ceil(r.High/step(r.High))*step(r.High))
	if _, unit, _ := strings.Cut(high, " "); strings.HasSuffix(low, " "+unit) {
		low = strings.TrimSuffix(low, " "+unit)
	}
	return low + " to " + high
}

// Cost writes one that is an estimate.
func Cost(cost float64) string { return phrase.Rounded(cost, 2) }

// Withheld says why there is no estimate for a host.
func Withheld(e projection.Estimate) string {
	return fmt.Sprintf("There is no estimate for %s: %s.", e.Host, e.Withheld)
}

// JobSummary names the best host, or the tie, and then says why any host is not ranked.
func JobSummary(j *projection.Job) []string {
	summary := []string{jobVerdict(j)}
	for _, o := range j.Offers {
		if o.Withheld != "" {
			summary = append(summary, Withheld(o.Estimate))
		} else if j.ByCost && o.Price == 0 {
			summary = append(summary, fmt.Sprintf("%s has no price, so it is not ranked.", o.Host))
		}
	}
	return summary
}

func jobVerdict(j *projection.Job) string {
	best, word, measure := j.Offers[0], "fastest", "time"
	if j.ByCost {
		word, measure = "cheapest", "cost"
	}
	switch next := j.Offers[1]; {
	case next.Rank == 0 && j.ByCost:
		return "Fewer than two hosts have both a time and a price, so there is no ranking."
	case next.Rank == 0:
		return "No other host has an estimate, so there is no ranking."
	case len(best.Ties) > 0:
		return fmt.Sprintf("It is a tie between %s: the ranges of their %ss overlap.", phrase.Listed(append([]string{best.Host}, best.Ties...)), measure)
	default:
		return fmt.Sprintf("The %s host is %s, by these estimates. The next is %s, at about %s times the %s.",
			word, phrase.Quote(best.Host), phrase.Quote(next.Host), phrase.Rounded(j.Score(next).Likely/j.Score(best).Likely, 2), measure)
	}
}

func projectionWarnings(r *projection.Result) (warnings []string) {
	const how = "Survey it, or declare its work."
	switch {
	case r == nil:
	case r.Unplaced > 0:
		warnings = append(warnings, fmt.Sprintf("There is no estimate for %s with neither known work nor causes. %s", phrase.Count(r.Unplaced, "benchmark"), how))
	case len(r.Jobs) == 0:
		warnings = append(warnings, "There is nothing to project: the input has no workload and no trace.")
	}
	return warnings
}
