package wording

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Warnings words all of a result's.
func Warnings(r *analysis.Result) []string {
	unplaced := phrase.Each(r.Unplaced, func(name string) string {
		return name + " is not placed: its time or its operations are unknown. A --work rule needs ops=, " +
			"or ops-per-byte= with bytes."
	})
	return append(unplaced, slices.Concat(modelWarnings(r), projectionWarnings(r.Elsewhere), phrase.Sentences(r.Warnings))...)
}
