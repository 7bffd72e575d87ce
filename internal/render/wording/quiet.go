package wording

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// QuietMeaning says what the two kinds of figure are.
const QuietMeaning = "A quiet figure is from the moments in which nothing else ran on the core, so it is what the core can do. " +
	"A delivered figure is from all moments, so it is what this host gave."

// WhyNotProbed says why a case of a probed run has no quiet figure by design.
func WhyNotProbed(c *profile.Case) string {
	switch {
	case c.Name.Policy == roofline.Single || c.Name.Level == roofline.L1 && c.Name.Policy != roofline.Logical:
		return "A case from a run that did not watch for other threads has no quiet figure."
	case c.Name.Policy == roofline.Logical:
		return "Under the logical policy the other thread is ours, so there is no quiet figure."
	}
	return "Workers that share a cache, RAM or a core have no quiet figure, since each can watch only its own core."
}

// ProfileSummary says how much the cores were shared, and what page walks add to RAM's latency.
func ProfileSummary(p *profile.Profile) (sentences []string) {
	switch {
	case len(p.Cases) == 0:
	case p.WasProbed():
		sentences = append(sentences, sharing(p.Sharing()))
	default:
		sentences = append(sentences, "This run did not watch for other threads on its cores, so each figure is just what the host delivered.")
	}
	if ratio, isQuiet, known := p.PageWalks(); known {
		kind := "delivered"
		if isQuiet {
			kind = "quiet"
		}
		sentences = append(sentences, phrase.Claim{
			Ratio: ratio, Question: "what looking up page addresses adds to RAM's latency",
			Says: func(times string) string {
				return "Looking up page addresses (TLB misses) makes RAM's " + kind + " latency " + times + " times as long as it is without them"
			},
		}.Sentence())
	}
	return sentences
}

// workOf says in plain words what a case of bandwidth or arithmetic does.
func workOf(n record.Name) string {
	level := string(n.Level)
	switch n.Mode {
	case record.Read:
		return "reading from " + level
	case record.Write:
		return "writing to " + level
	case record.Copy:
		return "copying within " + level
	case record.RMW:
		return "updating data in " + level
	case record.WriteNT:
		return "writing to " + level + " past the caches"
	case record.CopyNT:
		return "copying within " + level + " past the caches"
	}
	if n.Family == record.Compute {
		return string(n.DType) + " arithmetic"
	}
	return "the case " + n.String()
}

func sharing(s profile.Sharing) string {
	text := fmt.Sprintf("The core was shared, or its clock unsteady, for %s of the time.", phrase.Percent(s.Share))
	if s.Worst == nil {
		return text
	}
	return text + " " + phrase.Claim{
		Ratio: s.Gain, Question: "whether that lowered any rate",
		Says: func(times string) string {
			return fmt.Sprintf("Quiet figures leave that time out. Among the bandwidths and peaks, the largest difference that the samples prove is for %s, whose quiet rate is %s times the delivered one", workOf(s.Worst.Name), times)
		},
	}.Sentence()
}
