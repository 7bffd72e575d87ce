package explain

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// NotQuoted names files with hot lines.
type NotQuoted struct {
	Why   evidence.Doubt
	Files []string
}

func (c NotQuoted) Sentence() string {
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

// Unbenchmarked holds the busy functions that no benchmark of some packages runs, and those that the packages lack.
type Unbenchmarked struct{ NotRun, NotFound []BusyFunction }

func (c Unbenchmarked) Sentence() string {
	list := func(functions []BusyFunction) string {
		return strings.Join(phrase.Each(functions, func(f BusyFunction) string {
			return fmt.Sprintf("%.200s (%s)", evidence.ShortName(f.Name), phrase.WholePercent(f.Share))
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
