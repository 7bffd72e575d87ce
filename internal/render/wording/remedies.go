package wording

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// remedy words a change: each of its steps, and what they would give.
func remedy(r record.Remedy, measure record.Measure) string {
	var sentences []string
	for i, step := range r.Steps() {
		sentences = append(sentences, placeOfStep(step, Whole(measure), i == 0), step.Seen, step.Change)
	}
	if r.Likely > 0 {
		subject := "That"
		if len(r.More) > 0 {
			subject = "All that"
		}
		sentences = append(sentences, fmt.Sprintf("%s should make it %s times as fast.", subject, gainRange(r.Gain, " to ")))
	} else if !measure.IsOfHeap() {
		sentences = append(sentences, "That would leave so little of its time that the gain cannot be told from this run.")
	}
	return strings.Join(sentences, " ")
}

func placeOfStep(step record.RemedyStep, whole string, isFirst bool) string {
	where := "to"
	if step.Around {
		where = "to the code around"
	}
	text := fmt.Sprintf("Another %s goes %s %s", WholePercent(step.Share), where, step.Position)
	if isFirst {
		text = fmt.Sprintf("%s of the %s goes %s %s", WholePercent(step.Share), whole, where, strings.TrimPrefix(step.Position+" in "+step.Function, " in "))
	}
	if step.Code != "" {
		text += ", " + Quote(step.Code)
	}
	if step.Runs >= 2 {
		text += ", which runs " + Times(step.Runs)
	}
	if len(step.Others) > 0 {
		text += ", and to " + strings.Join(step.Others, ", ")
	}
	return text + "."
}

// Gain writes how many times as fast something would be.
func Gain(g record.Gain) string {
	if g.Likely == 0 {
		return None
	}
	return strings.TrimPrefix(gainRange(g, "–"), about) + "×"
}

const about = "about "

func gainRange(g record.Gain, to string) string {
	if g.High == 0 { // from the first release
		return about + Rounded(g.Likely, 2)
	}
	digits := func(times float64) string {
		const small = 1.1
		if times < small {
			return Rounded(times, 3)
		}
		return Rounded(times, 2)
	}
	return digits(g.Low) + to + digits(g.High)
}
