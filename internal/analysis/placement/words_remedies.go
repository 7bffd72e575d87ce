package placement

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// remedy words a change: each of its steps, and what they would give.
func (w *Workload) remedy(r record.Remedy) string {
	var sentences []string
	for i, step := range r.Steps() {
		sentences = append(sentences, w.placeOfStep(step, i == 0), step.Seen, step.Change)
	}
	if r.Likely > 0 {
		subject := "That"
		if len(r.More) > 0 {
			subject = "All that"
		}
		sentences = append(sentences, fmt.Sprintf("%s should make it %s times as fast.", subject, phrase.GainRange(r.Gain, " to ")))
	} else if !w.Measure.IsOfHeap() {
		sentences = append(sentences, "That would leave so little of its time that the gain cannot be told from this run.")
	}
	return strings.Join(sentences, " ")
}

func (w *Workload) placeOfStep(step record.RemedyStep, isFirst bool) string {
	whole, where := phrase.Whole(w.Measure), "to"
	switch order := w.againstItsLine(step); {
	case step.Around, order > 0 && len(step.Others) == 0:
		where = "to the code around"
	case order < 0:
		where = "to a part of"
	}
	text := fmt.Sprintf("Another %s goes %s %s", phrase.WholePercent(step.Share), where, step.Position)
	if isFirst {
		text = fmt.Sprintf("%s of the %s goes %s %s", phrase.WholePercent(step.Share), whole, where, strings.TrimPrefix(step.Position+" in "+step.Function, " in "))
	}
	if step.Code != "" {
		text += ", " + phrase.Quote(step.Code)
	}
	// A loop's header runs on each trip, though a call in it may run only once for the whole loop.
	if step.Runs >= 2 && !strings.HasPrefix(step.Code, "for ") {
		text += ", which runs " + phrase.Times(step.Runs)
	}
	if len(step.Others) > 0 {
		text += ", and to " + strings.Join(step.Others, ", ")
	}
	return text + "."
}

// againstItsLine compares a step's share with the one that the table of lines shows. It is less where a rule
// is about one of a line's calls, and more where the rule also has costs that fall elsewhere.
func (w *Workload) againstItsLine(step record.RemedyStep) int {
	for _, line := range w.Lines {
		if line.Position == step.Position && phrase.WholePercent(line.Share) != phrase.WholePercent(step.Share) {
			return cmp.Compare(step.Share, line.Share)
		}
	}
	return 0
}
