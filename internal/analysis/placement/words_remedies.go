package placement

import (
	"fmt"
	"slices"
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
	switch {
	case step.Around:
		where = "to the code around"
	case w.isPartOfItsLine(step):
		where = "to a part of"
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

// isPartOfItsLine reports whether the table of lines shows a greater share, as where a rule is about one of a line's calls.
func (w *Workload) isPartOfItsLine(step record.RemedyStep) bool {
	return slices.ContainsFunc(w.Lines, func(line record.HotLine) bool {
		return line.Position == step.Position && line.Share > step.Share && phrase.WholePercent(line.Share) != phrase.WholePercent(step.Share)
	})
}
