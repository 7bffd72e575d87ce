package placement

import (
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Advice is what the measurements suggest for a workload.
type Advice interface{ Sentence(*Workload) string }

func (w *Workload) advise(a Advice) { w.Advice = append(w.Advice, a) }

// AdviceSentences words all of its advice.
func (w *Workload) AdviceSentences() []string {
	return phrase.Each(w.Advice, func(a Advice) string { return a.Sentence(w) })
}

// OfScaling says how it scales, and what holds it.
type OfScaling struct{}

func (OfScaling) Sentence(w *Workload) string { return scalingOf(w.Scaling, w.Contests) }

// OfContest is something else that its threads fight over.
type OfContest struct{ Contest record.Contest }

func (a OfContest) Sentence(*Workload) string {
	return fmt.Sprintf("Its threads also fight over %s: %s", phrase.Contested(a.Contest), contest(a.Contest))
}

// OfRemedy is a change to its code.
type OfRemedy struct{ Remedy record.Remedy }

func (a OfRemedy) Sentence(w *Workload) string { return w.remedy(a.Remedy) }

// OfCause is about one cause of its time.
type OfCause struct{ Finding record.Finding }

func (a OfCause) Sentence(w *Workload) string { return finding(w, a.Finding) }

// Reaches states its share of its roof.
type Reaches struct{}

func (Reaches) Sentence(w *Workload) string {
	height := phrase.Short(w.Roof.Attainable) + " GOP/s"
	if w.Ops < 1 && w.Roof.Bound == MemoryBound { // it only moves data
		height = phrase.Short(w.Traffic[w.Level].Bandwidth) + " GB/s"
	}
	text := fmt.Sprintf("It reaches %s of its roof of %s, which is %s.", phrase.Percent(w.Roof.Fraction), height, w.RoofName())
	if c := w.Ceiling; c != nil && c.Unit != "" {
		text += fmt.Sprintf(" Its %s allow only about %s GOP/s.", c.Name(), phrase.Short(c.GOPs))
	}
	return text
}

// IsNarrow states its ceiling, and its share of the peak.
type IsNarrow struct{}

func (IsNarrow) Sentence(w *Workload) string {
	return fmt.Sprintf("It runs %s, at %s of the %s peak. Such code can do %s GOP/s here, and FMAs on the widest vectors %s.",
		w.Ceiling.Name(), phrase.Percent(w.GOPs/w.Roof.PeakGOPs), w.DType, phrase.Short(w.Ceiling.GOPs), phrase.Short(w.Roof.PeakGOPs))
}

// TakeNextStep states its next ceiling, and how to get there.
type TakeNextStep struct{}

func (TakeNextStep) Sentence(w *Workload) string {
	gain := phrase.Significant(w.Next.Speedup, 2)
	text := fmt.Sprintf("At its roof it would be %s times as fast. ", gain)
	if w.Next.Ceiling != (record.Name{}) {
		code := w.Next.Name()
		if w.Next.Ceiling.Kind == record.Scalar {
			code += " in which no operation waits for another"
		}
		text = fmt.Sprintf("The nearest ceiling above it is %s times as fast, at %s GOP/s: that of code with %s. ", gain, phrase.Short(w.Next.GOPs), code)
	}
	if w.Source != Surveyed {
		text += "Only `ridgeline survey` can show what holds it back. What often helps here: "
	}
	return text + string(w.Next.Remedy)
}

// AtThePeak says that only less work will help.
type AtThePeak struct{}

func (AtThePeak) Sentence(*Workload) string {
	return "It is close to the roof, so only fewer operations or a narrower dtype will help much."
}

// MoveFewerBytes says that its tightest link is the roof.
type MoveFewerBytes struct{}

func (MoveFewerBytes) Sentence(w *Workload) string {
	if w.Level == roofline.L1 {
		return "To raise the roof, load less: keep values that are used again in local variables, " +
			"and work on several rows at once."
	}
	return fmt.Sprintf("To raise the roof, move fewer bytes from %s: "+
		"work on blocks that fit a nearer cache, fuse passes over the data, or use a narrower dtype.", w.Level)
}

// WriteAround says that its roof takes stores that do not fetch their lines.
type WriteAround struct{}

func (WriteAround) Sentence(*Workload) string {
	return "An ordinary store first reads the cache line that it overwrites, which costs bandwidth. The roof assumes special stores " +
		"that skip that read (non-temporal ones), which Go has only in assembly. Writing the results over the input avoids the extra read too."
}

// UseAllCores is how much higher the roof of all cores is.
type UseAllCores struct{ Gain float64 }

func (a UseAllCores) Sentence(*Workload) string {
	return fmt.Sprintf("Splitting the work over goroutines on all cores would raise its roof %s times.",
		phrase.Significant(a.Gain, 2))
}

// AboveTheRoof is a rate that no measured case explains.
type AboveTheRoof struct{}

func (AboveTheRoof) Sentence(w *Workload) string {
	if w.Roof.Bound == ComputeBound || w.Level == roofline.L1 {
		return "It is above the roof. Probably it uses more threads than it says, " +
			"its work is overcounted, or the compiler removed some of it."
	}
	return fmt.Sprintf(
		"It is above the roof. Probably its data stays in a nearer cache than %s, or it uses more threads than it says.",
		w.Level)
}

// SeeCounters states what the hardware counted.
type SeeCounters struct{}

func (SeeCounters) Sentence(w *Workload) string {
	var figures []string
	for _, unit := range record.CounterUnits() {
		value, counted := w.Counters[unit]
		switch name, isShare := strings.CutSuffix(unit, "-%"); {
		case counted && isShare:
			figures = append(figures, fmt.Sprintf("%s %.0f%% of slots", name, value))
		case counted:
			figures = append(figures, fmt.Sprintf("%s %.2f", unit, value))
		}
	}
	return fmt.Sprintf("The counters give %s.", strings.Join(figures, ", "))
}
