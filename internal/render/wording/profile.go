package wording

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Warnings words all of a result's, the doubts first.
func Warnings(r *analysis.Result) []string {
	doubts, others := phrase.Doubts(r.Warnings)
	return slices.Concat(phrase.Sentences(doubts), ModelDoubts(r), WarningsOfWorkloads(r), phrase.Sentences(others))
}

// WarningsOfWorkloads says what keeps some from being placed or projected.
func WarningsOfWorkloads(r *analysis.Result) []string {
	unplaced := phrase.Each(r.Unplaced, func(name string) string {
		return name + " is not placed: its time or its operations are unknown. A --work rule needs ops=, " +
			"or ops-per-byte= with bytes."
	})
	return append(unplaced, projectionWarnings(r.Elsewhere)...)
}
