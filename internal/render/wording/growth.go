package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/analysis/growth"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// mostOfIt is the share of a growth from which it counts as found.
const mostOfIt = 0.5

// LookAt names the line at which a benchmark grew most.
func LookAt(e compare.Explained) string {
	if len(e.Functions) == 0 {
		return fmt.Sprintf("In %s, no function grew by more than its profile's noise.", e.Title)
	}
	f := e.Functions[0]
	place := f.Name
	if f.Line.Position != "" {
		place = f.Line.Position + " in " + cmp.Or(f.Line.Inlined, f.Name)
	}
	if f.Line.Text != "" {
		place += ": " + phrase.Quote(f.Line.Text)
	}
	text := fmt.Sprintf("For %s, look at %s.", e.Title, place)
	if f.HasShrunk() {
		return text + " It runs more instructions, but the profiles do not show it taking longer."
	}
	if e.Accounted > 0 && e.Accounted < mostOfIt {
		return text + fmt.Sprintf(" But the profiles place only %s of the growth, so its cause may be elsewhere.", phrase.WholePercent(e.Accounted))
	}
	return text
}

// Growth words what changed in each function, and the cause that grew.
func Growth(e compare.Explained) (sentences []string) {
	for _, f := range e.Functions {
		var facts []string
		if f.Callee != "" && f.CalleeCalls[growth.Before] == 0 {
			facts = append(facts,
				fmt.Sprintf("%s now calls %s, %s in an iteration.", f.Name, f.Callee, phrase.Times(f.CalleeCalls[growth.After])))
		} else if f.Callee != "" {
			facts = append(facts, fmt.Sprintf("%s calls %s %s in an iteration, against %s before.", f.Name, f.Callee,
				phrase.Times(f.CalleeCalls[growth.After]), phrase.Times(f.CalleeCalls[growth.Before])))
		}
		for _, d := range f.Decisions[:min(len(f.Decisions), mostNewDecisions)] {
			facts = append(facts, newDecision(d))
		}
		if len(facts) > 0 {
			sentences = append(sentences, strings.Join(facts, " "))
		}
	}
	if f := e.Slowest; f != nil {
		sentences = append(sentences, fmt.Sprintf("The time itself grew most in %s, by %s.", f.Name, phrase.Duration(f.Nanos[growth.After]-f.Nanos[growth.Before])))
	}
	for _, site := range e.Sites {
		sentences = append(sentences, grownSite(site))
	}
	if slices.ContainsFunc(e.Sites, func(s growth.Site) bool { return s.Bytes < 2*tinyBlock*s.Objects }) {
		sentences = append(sentences, TinyObjects)
	}
	if e.Accounted > 0 {
		subject := "That function accounts"
		if len(e.Functions) > 1 {
			subject = "Those functions account"
		}
		sentences = append(sentences, fmt.Sprintf("%s for about %s of the growth in time.", subject, phrase.WholePercent(e.Accounted)))
	} else if len(e.Functions) > 0 {
		sentences = append(sentences, "The profiles cannot tell how much time that adds.")
	}
	if e.Cause != "" {
		sentences = append(sentences, fmt.Sprintf("The cause that grew most is %s (%s), from %s to %s.",
			e.Cause, phrase.Basis(e.Cause), phrase.Duration(e.CauseNanos[growth.Before]), phrase.Duration(e.CauseNanos[growth.After])))
	}
	if !e.Counted {
		sentences = append(sentences, "No instructions were counted, so this rests on the time profiles alone.")
	}
	return sentences
}

// tinyBlock is the size of the blocks that Go packs small objects into.
const tinyBlock = 16

// TinyObjects explains a count of allocations that is below allocs/op.
const TinyObjects = "Go's heap profile counts tiny objects without pointers by the 16-byte blocks that they share, so it can have fewer than allocs/op."

func grownSite(s growth.Site) string {
	text := fmt.Sprintf("%s allocates %s, for %s", cmp.Or(s.Position, s.Function), phrase.Times(s.Objects), phrase.Bytes(s.Bytes))
	if s.Code != "" {
		text = fmt.Sprintf("%s, %s, allocates %s, for %s", s.Position, phrase.Quote(s.Code), phrase.Times(s.Objects), phrase.Bytes(s.Bytes))
	}
	if s.ObjectsBefore > 0 {
		text += fmt.Sprintf(", against %s and %s before", phrase.Times(s.ObjectsBefore), phrase.Bytes(s.BytesBefore))
	} else {
		text += ", which is new"
	}
	// A line may allocate several things, and only the greatest is known.
	if greatest := strings.Trim(s.Type+", "+s.Reason, ", "); greatest != "" {
		text += ". What has most bytes there: " + greatest
	}
	return text + "."
}

const mostNewDecisions = 4

func newDecision(d record.Decision) string {
	switch d.Kind {
	case record.Escape:
		return "A new escape: " + lowerFirst(phrase.Decision(d))
	case record.LargeCopy:
		return "A new copy: " + lowerFirst(phrase.Decision(d))
	case record.BoundsCheck:
		return fmt.Sprintf("A new bounds check at %s runs %s.", d.Position, phrase.Times(d.Times))
	}
	return "A new call: " + lowerFirst(phrase.Decision(d))
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
