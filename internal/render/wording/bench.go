package wording

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// BenchNotes says what a text of `ridgeline bench` lacks.
func BenchNotes(p *profile.Profile) (notes []string) {
	for _, skip := range p.Skipped {
		if skip.Reason == record.LostReason {
			notes = append(notes, skip.Benchmark+" is left out: it did not run under that name in every process.")
		}
	}
	for _, b := range p.Benchmarks {
		if b.WhyPlain != "" {
			notes = append(notes, fmt.Sprintf("%s has no quiet figure: %s.", record.Title(b.Package, b.Name), b.WhyPlain))
		}
	}
	return notes
}
