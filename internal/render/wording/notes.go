package wording

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Note words an assumption about a workload, or the reason for a gap.
func Note(note placement.Note) string {
	const noShare = "It has no share of a roof: "
	switch n := note.(type) {
	case placement.NoSuite:
		return noShare + "the input has no results of the suite, so add the bench.txt of `ridgeline run`."
	case placement.OtherHost:
		return noShare + fmt.Sprintf("it ran on another host than the suite (%s: %q, against %q).", n.Fact, n.One, n.Other)
	case placement.RoofNeverQuiet:
		return noShare + "a neighbour had the core whenever that roof was measured, so it is too low. " +
			"Add the bench.txt of a later `ridgeline run`."
	case placement.NoOperations:
		return noShare + "no operations were counted for it."
	case placement.NoPeak:
		return noShare + fmt.Sprintf("the profile has no %s figure for %s under the %s policy.",
			Limit(n.Case), n.Case.DType, n.Case.Policy)

	case placement.OpsFrom:
		if n.Unit == "" {
			return "Its operations come from a --work rule."
		}
		return fmt.Sprintf("Its operations come from its %s.", n.Unit)
	case placement.BytesFrom:
		return bytesFrom(n)
	case placement.CrossesOnce:
		return fmt.Sprintf("Its footprint of %s lies in %s, so it is assumed to cross that link once.",
			bytesize.Format(int64(min(n.Footprint, 1<<60))), n.Level)
	case placement.OtherOps:
		return fmt.Sprintf("It also does %s %s operations, which its rate leaves out.", Grouped(n.Ops), n.DType)
	case placement.DTypeAssumed:
		return "Its dtype is assumed to be float64; --work with dtype= corrects that."
	case placement.OneThreadAssumed:
		return "It is assumed to run on one thread; the threads unit or --work with threads= corrects that."
	case placement.SameHostAssumed:
		if n.IsNamed {
			return "It is assumed to have run on the roof's host, of which its text has only the processor's name."
		}
		return "Its text has no cpu: line, so it is assumed to have run on the roof's host."
	case placement.MixUnknown:
		if n.Surveyed {
			return "Its survey does not say how much it writes, so it is held to the best mix of reads and writes. Survey it again."
		}
		return "It does not say how much it writes, so it is held to the best mix of reads and writes; " +
			"Work.Written or --work with writes= gives it its own roof."
	case placement.KindAssumed:
		if n.Kind == record.Scalar {
			return "Its integer work is assumed to be scalar; --work with kind=logic or kind=shuffle picks another ceiling."
		}
		if n.Kind == record.Logic {
			return "Its integer work is assumed to be vector logic, as no other kind is that fast."
		}
		return "Its integer work is assumed to be multiply-adds; --work with kind= picks another ceiling."
	case placement.SurveyNote:
		return n.Text
	case placement.OtherPath:
		return noShare + "the code that was counted is not the code that was timed."
	case placement.NoCauses:
		return "Its survey is from a release that did not look for causes, so this holds only if it is a numeric loop. " +
			"Survey it again to be sure."

	case placement.LinkLeftOut:
		return fmt.Sprintf("The profile has no %s read bandwidth for the %s policy, "+
			"so that link is left out and the true roof may be lower.", n.Level, n.Policy)
	case placement.BytesUnknown:
		return "Its bytes are unknown, so it has no intensity and is held to the compute roof alone."
	case placement.TimedQuietly:
		return "Its time is that of its quiet cycles, so it is held to the quiet roof."
	case placement.NoQuietRoof:
		return "It has quiet cycles, but the profile lacks a quiet roof for it, " +
			"so its delivered time is held to the delivered roof."
	case placement.PlainGoRoof:
		return "The roof was measured with plain Go kernels, so tuned code can beat it."
	}
	return unworded(note)
}

func bytesFrom(n placement.BytesFrom) string {
	origin := "SetBytes"
	if n.Rule {
		origin = "a --work rule"
	}
	if n.LevelGuessed {
		origin += ", taken to be all its traffic, from the nearest level that can hold them"
	}
	return fmt.Sprintf("Its bytes at %s are those of %s.", n.Level, origin)
}
