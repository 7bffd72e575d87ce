package placement

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Note is an assumption about a workload, or the reason for a gap.
type Note = phrase.Finding

func (w *Workload) note(n Note) { w.Notes = append(w.Notes, n) }

const noShare = "It has no share of a roof: "

// NoSuite says that the input has no results of the suite.
type NoSuite struct{}

func (NoSuite) Sentence() string {
	return noShare + "the input has no results of the suite, so add the bench.txt of `ridgeline run`."
}

// OtherHost says that the benchmark ran on one host, and the suite on another.
type OtherHost struct{ record.Difference }

func (n OtherHost) Sentence() string {
	return noShare + fmt.Sprintf("it ran on another host than the suite (%s: %q, against %q).", n.Fact, n.One, n.Other)
}

// RoofNeverQuiet says that a neighbour lowered its roof, and did not slow the workload as much.
type RoofNeverQuiet struct{}

func (RoofNeverQuiet) Sentence() string {
	return noShare + "a neighbour had the core whenever that roof was measured, so it is too low. " +
		"Add the bench.txt of a later `ridgeline run`."
}

// NoOperations says that neither those nor its bytes were counted.
type NoOperations struct{}

func (NoOperations) Sentence() string { return noShare + "no operations were counted for it." }

// NoPeak names the case that would be its compute roof.
type NoPeak struct{ Case record.Name }

func (n NoPeak) Sentence() string {
	return noShare + fmt.Sprintf("the profile has no %s figure for %s under the %s policy.",
		phrase.Limit(n.Case), n.Case.DType, n.Case.Policy)
}

// OpsFrom names the metric that gives its operations, or "" for a --work rule.
type OpsFrom struct{ Unit string }

func (n OpsFrom) Sentence() string {
	if n.Unit == "" {
		return "Its operations come from a --work rule."
	}
	return fmt.Sprintf("Its operations come from its %s.", n.Unit)
}

// BytesFrom says that its bytes come from a --work rule, or else from SetBytes.
type BytesFrom struct {
	Level              roofline.Level
	Rule, LevelGuessed bool
}

func (n BytesFrom) Sentence() string {
	origin := "SetBytes"
	if n.Rule {
		origin = "a --work rule"
	}
	if n.LevelGuessed {
		origin += ", taken to be all its traffic, from the nearest level that can hold them"
	}
	return fmt.Sprintf("Its bytes at %s are those of %s.", n.Level, origin)
}

// CrossesOnce says that its footprint is taken to cross the link from a level once.
type CrossesOnce struct {
	Footprint float64
	Level     roofline.Level
}

func (n CrossesOnce) Sentence() string {
	return fmt.Sprintf("Its footprint of %s lies in %s, so it is assumed to cross that link once.",
		bytesize.Format(int64(min(n.Footprint, 1<<60))), n.Level)
}

// OtherOps is operations on another dtype, which its rate leaves out.
type OtherOps struct {
	DType roofline.DType
	Ops   float64
}

func (n OtherOps) Sentence() string {
	return fmt.Sprintf("It also does %s %s operations, which its rate leaves out.", phrase.Grouped(n.Ops), n.DType)
}

// DTypeAssumed says that it is taken to work on float64.
type DTypeAssumed struct{}

func (DTypeAssumed) Sentence() string {
	return "Its dtype is assumed to be float64; --work with dtype= corrects that."
}

// OneThreadAssumed says that it may have had more.
type OneThreadAssumed struct{}

func (OneThreadAssumed) Sentence() string {
	return "It is assumed to run on one thread; the threads unit or --work with threads= corrects that."
}

// SameHostAssumed says that its text has at most the name of its processor.
type SameHostAssumed struct{ IsNamed bool }

func (n SameHostAssumed) Sentence() string {
	if n.IsNamed {
		return "It is assumed to have run on the machine that the roof was measured on, since both have the same model of processor."
	}
	return "It is assumed to have run on the machine that the roof was measured on. That cannot be checked, since its results have no cpu: line."
}

// MixUnknown says that its tightest link is held to the best mix of reads and writes.
type MixUnknown struct{ Surveyed bool }

func (n MixUnknown) Sentence() string {
	if n.Surveyed {
		return "Its survey does not say how much it writes, so it is held to the best mix of reads and writes. Survey it again."
	}
	return "It does not say how much it writes, so it is held to the best mix of reads and writes; " +
		"Work.Written or --work with writes= gives it its own roof."
}

// KindAssumed is what its integer work is taken to be.
type KindAssumed struct{ Kind record.Kind }

func (n KindAssumed) Sentence() string {
	if n.Kind == record.Scalar {
		return "Its integer work is assumed to be scalar; --work with kind=logic or kind=shuffle picks another ceiling."
	}
	if n.Kind == record.Logic {
		return "Its integer work is assumed to be vector logic, as no other kind is that fast."
	}
	return "Its integer work is assumed to be multiply-adds; --work with kind= picks another ceiling."
}

// SurveyNote is a caveat that the survey's text holds as a sentence.
type SurveyNote struct {
	Text    string
	isDoubt bool
}

func (n SurveyNote) IsDoubt() bool { return n.isDoubt }

func (n SurveyNote) Sentence() string { return n.Text }

// NoCauses says that its survey is from a release that did not look for them.
type NoCauses struct{}

func (NoCauses) Sentence() string {
	return "Its survey is from a release that did not look for causes, so this holds only if it is a numeric loop. " +
		"Survey it again to be sure."
}

// OtherPath says that the survey counted other code than it timed.
type OtherPath struct{}

func (OtherPath) Sentence() string {
	return noShare + "the code that was counted is not the code that was timed."
}

// LinkLeftOut is a link whose bandwidth the profile lacks.
type LinkLeftOut struct {
	Level  roofline.Level
	Policy roofline.Policy
}

func (n LinkLeftOut) Sentence() string {
	return fmt.Sprintf("The profile has no %s read bandwidth for the %s policy, "+
		"so that link is left out and the true roof may be lower.", n.Level, n.Policy)
}

// BytesUnknown says that only the compute roof applies.
type BytesUnknown struct{}

func (BytesUnknown) Sentence() string {
	return "Its bytes are unknown, so it has no intensity and is held to the compute roof alone."
}

// TimedQuietly says that its time and its roof are both from quiet chunks.
type TimedQuietly struct{}

func (TimedQuietly) Sentence() string {
	return "Its time is that of its quiet cycles, so it is held to the quiet roof."
}

// NoQuietRoof says that it has quiet cycles, but that a limit on it has no quiet figure.
type NoQuietRoof struct{}

func (NoQuietRoof) Sentence() string {
	return "It has quiet cycles, but the profile lacks a quiet roof for it, " +
		"so its delivered time is held to the delivered roof."
}

// PlainGoRoof says that tuned code can beat the roof.
type PlainGoRoof struct{}

func (PlainGoRoof) Sentence() string {
	return "The roof was measured with plain Go kernels, so tuned code can beat it."
}
