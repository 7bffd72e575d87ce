package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/entitle"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tensor"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// Sizes writes them as --size takes them.
func Sizes(sizes []entitle.Size) string {
	return strings.Join(phrase.Each(sizes, func(s entitle.Size) string { return fmt.Sprintf("%s=%.0f", s.Name, s.Value) }), ", ")
}

// Peak names one of a device's.
func Peak(peak tensor.Peak) string {
	if peak.Unit == tensor.VectorUnit {
		return "vector peak"
	}
	return strings.TrimSpace(string(peak.DType) + " peak")
}

// PassTotal says what all of a list takes, and which operation has most of that.
func PassTotal(p *entitle.Pass) string {
	text := "It takes at least " + phrase.Seconds(p.MinSeconds) + "."
	if len(p.Swept) > 0 {
		text = fmt.Sprintf("At %s, it takes at least %s.", Sizes(p.Swept), phrase.Seconds(p.MinSeconds))
	}
	if longest := slices.MaxFunc(p.Steps, func(a, b *entitle.Step) int { return cmp.Compare(a.MinSeconds, b.MinSeconds) }); len(p.Steps) > 1 && p.MinSeconds > 0 {
		text += fmt.Sprintf(" The longest operation is %s, with %s, which is %s bound.", longest.Name, phrase.Percent(longest.MinSeconds/p.MinSeconds), longest.Bound())
	}
	if p.LaunchSeconds > 0 {
		text += fmt.Sprintf(" Launches take %s.", phrase.Percent(p.LaunchSeconds/p.MinSeconds))
	}
	return text
}

// BoundChanges sums those of a sweep up.
func BoundChanges(r *entitle.ListResult) string {
	if len(r.Changes) == 0 {
		return "Each operation has the same bound at all the sizes that were given."
	}
	first, last := r.Changes[0], r.Changes[len(r.Changes)-1]
	var names []string
	for _, c := range r.Changes {
		if !slices.Contains(names, c.Operation) {
			names = append(names, c.Operation)
		}
	}
	text := "The bound changes for " + phrase.Abridge(names)
	switch {
	case len(first.Others) > 0:
		return text + "."
	case first.Size == last.Size:
		return fmt.Sprintf("%s at %s.", text, Sizes([]entitle.Size{first.Size}))
	}
	return fmt.Sprintf("%s: first at %s, for %s, and last at %.0f, for %s.", text, Sizes([]entitle.Size{first.Size}), first.Operation, last.Size.Value, last.Operation)
}

// ListSummary gives the totals, and what they assume.
func ListSummary(r *entitle.ListResult) []string {
	first, last := r.Passes[0], r.Passes[len(r.Passes)-1]
	summary := []string{PassTotal(first)}
	if first != last {
		summary = append(summary, PassTotal(last), BoundChanges(r))
	}
	overlapped := first.OverlappedSeconds()
	if overlapped < 0.98*first.MinSeconds {
		summary[0] += fmt.Sprintf(" Fused kernels that overlap all their arithmetic with their bytes could take as little as %s.", phrase.Seconds(overlapped))
	}
	switch measured := r.Spec.Seconds; {
	case measured == nil:
	case r.Fraction <= 1:
		summary = append(summary, fmt.Sprintf("The measured %s reaches %s of the roof.", phrase.Seconds(*measured), phrase.Percent(r.Fraction)))
	case *measured >= overlapped:
		summary = append(summary, fmt.Sprintf("The measured %s takes such an overlap.", phrase.Seconds(*measured)))
	default:
		summary = append(summary, "The measured time beats the roof, so the work is overcounted or the roof is too low.")
	}
	if slices.ContainsFunc(first.Steps, func(s *entitle.Step) bool { return s.Once.Skippable > 0 }) {
		summary = append(summary, "A convolution's operations include those on padding. Its time does not, since a kernel can skip them.")
	}
	for _, step := range first.Steps {
		if unit := step.Peak.DType; step.Ops > 0 && unit != "" && unit != step.Once.DType {
			if text := fmt.Sprintf("There is no peak for %s, so that arithmetic is held to the one for %s.", step.Once.DType, unit); !slices.Contains(summary, text) {
				summary = append(summary, text)
			}
		}
	}
	switch {
	case len(r.Device.Links) == 1:
	case first.WeightBytes > 0:
		summary = append(summary, fmt.Sprintf("Each tensor is taken to come from the nearest cache that can hold it, and the %s of weights count as one tensor. What does not fit the last cache comes from RAM.",
			phrase.Amount(first.WeightBytes, "B")))
	default:
		summary = append(summary, `Each tensor is taken to come from the nearest cache that can hold it, or else from RAM. A model's weights push each other out of the caches, `+
			`so give "weights": true to the operations that have them.`)
	}
	return summary
}
