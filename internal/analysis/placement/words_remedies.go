package placement

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// remedy words a change: each of its steps, and what they would give.
func remedy(r record.Remedy, measure record.Measure) string {
	var sentences []string
	for i, step := range r.Steps() {
		sentences = append(sentences, placeOfStep(step, phrase.Whole(measure), i == 0), step.Seen, step.Change)
	}
	if r.Likely > 0 {
		subject := "That"
		if len(r.More) > 0 {
			subject = "All that"
		}
		sentences = append(sentences, fmt.Sprintf("%s should make it %s times as fast.", subject, phrase.GainRange(r.Gain, " to ")))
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
	text := fmt.Sprintf("Another %s goes %s %s", phrase.WholePercent(step.Share), where, step.Position)
	if isFirst {
		text = fmt.Sprintf("%s of the %s goes %s %s", phrase.WholePercent(step.Share), whole, where, strings.TrimPrefix(step.Position+" in "+step.Function, " in "))
	}
	if step.Code != "" {
		text += ", " + phrase.Quote(step.Code)
	}
	if step.Runs >= 2 {
		text += ", which runs " + phrase.Times(step.Runs)
	}
	if len(step.Others) > 0 {
		text += ", and to " + strings.Join(step.Others, ", ")
	}
	return text + "."
}
