package wording

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Warnings words all of a result's, the doubts first.
func Warnings(r *analysis.Result) []string {
	doubts, others := phrase.Doubts(r.Warnings)
	// Sentences never returns nil, so JSON has [] for none.
	return append(phrase.Sentences(doubts), slices.Concat(DoubtsOfOthers(r), WarningsOfWorkloads(r), phrase.Sentences(others))...)
}

// DoubtsOfOthers gives the reasons to distrust a trace, or a host that times are estimated for.
func DoubtsOfOthers(r *analysis.Result) []string {
	doubts := modelDoubts(r)
	if r.Elsewhere == nil {
		return doubts
	}
	for _, host := range r.Elsewhere.Hosts {
		own, _ := phrase.Doubts(host.Warnings)
		for _, doubt := range own {
			doubts = append(doubts, "On the host "+host.Label+": "+doubt.Sentence())
		}
	}
	return doubts
}

// WarningsOfWorkloads says what keeps some from being placed or projected.
func WarningsOfWorkloads(r *analysis.Result) []string {
	unplaced := phrase.Each(r.Unplaced, func(name string) string {
		return name + " is not placed: its time or its operations are unknown. A --work rule needs ops=, " +
			"or ops-per-byte= with bytes."
	})
	return append(unplaced, projectionWarnings(r.Elsewhere)...)
}
