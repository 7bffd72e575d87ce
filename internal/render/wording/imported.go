package wording

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Whole names what a workload's shares are of.
func Whole(measure record.Measure) string {
	if measure.IsOfHeap() {
		return "bytes"
	}
	return "time"
}

func notQuoted(c explain.NotQuoted) string {
	var why string
	switch c.Why {
	case evidence.NotAtHand:
		why = "that source is not where the profile says. Name its packages, in a checkout of the commit that ran"
	case evidence.Differs:
		why = "the source here has other code at the profile's lines. Check out the commit that ran"
	case evidence.Newer:
		why = "that source may have been saved after the program was built. Take a new profile, or name the packages in another checkout of the commit that ran"
	case evidence.CompilesOtherwise:
		why = "the source here does not compile to the code that ran. That takes the same commit, release of Go, platform and flags"
	}
	return fmt.Sprintf("No line of %.1000s is quoted, since %s.", strings.Join(c.Files, ", "), why)
}

func unbenchmarked(c explain.Unbenchmarked) string {
	list := func(functions []explain.BusyFunction) string {
		return strings.Join(Each(functions, func(f explain.BusyFunction) string {
			return fmt.Sprintf("%.200s (%s)", evidence.ShortName(f.Name), WholePercent(f.Share))
		}), ", ")
	}
	var sentences []string
	if len(c.NotRun) > 0 {
		sentences = append(sentences, "No benchmark of those packages runs "+list(c.NotRun)+".")
	}
	if len(c.NotFound) > 0 {
		sentences = append(sentences, "Whether one runs "+list(c.NotFound)+" is not known, since that was not found in those packages outside their tests.")
	}
	if len(sentences) == 0 {
		return "Each of your hot functions is run by a benchmark of those packages."
	}
	return strings.Join(sentences, " ")
}
