package wording

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// QuietMeaning says what the two kinds of figure are.
const QuietMeaning = "A quiet figure is from the moments in which a probe found no other thread on the core, " +
	"so it is what the core can do. A delivered one is from the whole sample, so it is what this host gave."

// WhyNotProbed says why a case of a probed run has no quiet figure by design.
func WhyNotProbed(c *profile.Case) string {
	switch {
	case c.Name.Policy == roofline.Single || c.Name.Level == roofline.L1 && c.Name.Policy != roofline.Logical:
		return "A case from a run without the probe has no quiet figure."
	case c.Name.Policy == roofline.Logical:
		return "Under the logical policy the other thread is ours, so there is no quiet figure."
	}
	return "Workers that share a cache, RAM or a core have no quiet figure, since the probe sees only its own core."
}

// ProfileSummary says how much the cores were shared, and what page walks add to RAM's latency.
func ProfileSummary(p *profile.Profile) (sentences []string) {
	switch {
	case len(p.Cases) == 0:
	case p.WasProbed():
		sentences = append(sentences, sharing(p.Sharing()))
	default:
		sentences = append(sentences, "There are no quiet figures, since no case was probed. "+
			"That takes a release and a CPU that have the probe, and a case that runs on what each core owns.")
	}
	if share, known := p.PageWalkShare(); known {
		sentences = append(sentences, fmt.Sprintf("About %s of RAM's latency is page walks.", phrase.Percent(share)))
	}
	return sentences
}

func sharing(s profile.Sharing) string {
	text := fmt.Sprintf("The core was shared, or its clock unsteady, for %s of the time", phrase.Percent(s.Share))
	if s.Worst == nil {
		return text + "."
	}
	return fmt.Sprintf("%s, which cost one core's rates %s at the median and %s at most (%s).",
		text, phrase.Percent(s.Cost), phrase.Percent(s.WorstCost), s.Worst.Name)
}
