package render

import (
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/document"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
)

// terms explains the two kinds of figure, if there are both.
func (f figures) terms() []document.Term {
	if !f.WasProbed() && !slices.ContainsFunc(f.Benchmarks, func(b *profile.Benchmark) bool { return b.Metric(string(record.QuietShare)) != nil }) {
		return nil
	}
	return []document.Term{{Word: "quiet", Meaning: wording.QuietMeaning}}
}

// sourced is a warning that starts with the inputs that it is about.
type sourced struct {
	profile.Warning
	origins []string
}

func (w sourced) Sentence() string {
	return strings.TrimPrefix(phrase.Abridge(w.origins)+": "+w.Warning.Sentence(), ": ")
}
func (w sourced) Abridged() []string { return phrase.AbridgedIn(w.Warning) }
func (w sourced) IsDoubt() bool      { return phrase.IsDoubt(w.Warning) }

func (f figures) warnings() (all []sourced) {
	for _, w := range f.Warnings {
		all = append(all, sourced{w, f.Origins(w)})
	}
	return all
}

// warn adds findings to a document's doubts, or else to its warnings.
func warn[Finding phrase.Finding](d *document.Document, findings []Finding) {
	doubts, others := phrase.Doubts(findings)
	d.Doubts = append(d.Doubts, phrase.Sentences(doubts)...)
	d.Warnings = append(d.Warnings, phrase.Sentences(others)...)
	abridge(d, findings)
}

// abridge tells a document the names that some findings' sentences leave out.
func abridge[Finding phrase.Finding](d *document.Document, findings []Finding) {
	for _, finding := range findings {
		names := phrase.AbridgedIn(finding)
		d.Abridge(finding.Sentence(), phrase.More(names), names)
	}
}
