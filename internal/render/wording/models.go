package wording

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/inference"
	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
)

// NodeName has the shapes too, if only those tell it from another.
func NodeName(n *inference.Node) string {
	if n.HasNamesakes {
		return n.Name + " " + NodeShapes(n)
	}
	return n.Name
}

// NodeShapes gives those of its first input and its first output.
func NodeShapes(n *inference.Node) string {
	first := func(tensors string) string {
		_, shape, _ := strings.Cut(tensors, "[")
		shape, _, _ = strings.Cut(shape, "]")
		return "[" + shape + "]"
	}
	return first(string(n.Inputs)) + "→" + first(string(n.Outputs))
}

// ModelSummary says what a run takes, what it could, and where to look.
func ModelSummary(m *inference.Model) []string {
	total, slowest, first := m.Total, m.Slowest(), m.Named[0]
	text := fmt.Sprintf("A run takes %s, in %s.", phrase.Duration(total.Nanos), phrase.Count(total.Nodes, "node"))
	if total.Roofed > 0 && total.Roofed < total.Nanos {
		text += fmt.Sprintf(" Those with a roof have %s of that, and their roofs allow %s.", phrase.Duration(total.Roofed), phrase.Duration(total.Least))
	} else if total.Roofed > 0 {
		text += fmt.Sprintf(" The roofs allow %s, so it reaches %s of them.", phrase.Duration(total.Least), phrase.Percent(total.Fraction()))
	}
	summary := []string{text, fmt.Sprintf("The slowest node is %s.", describeNode(slowest))}
	if first.Saveable > 0 && first == slowest {
		summary[1] += fmt.Sprintf(" It also has the most to save: %s.", phrase.RoughDuration(first.Saveable))
	} else if first.Saveable > 0 {
		summary = append(summary, fmt.Sprintf("The most to save, %s, is in %s.", phrase.RoughDuration(first.Saveable), describeNode(first)))
	}
	return summary
}

func describeNode(s *inference.Sum) string {
	n := s.First
	text := fmt.Sprintf("%s (%s), which takes %s", n.Name, n.Operator, phrase.Duration(s.Nanos))
	switch {
	case s.Fraction() == 0:
		return text
	case s.Shapes > 1:
		return fmt.Sprintf("%s at %s of the roofs of its %d shapes", text, phrase.Percent(s.Fraction()), s.Shapes)
	case n.Limits.IsMemoryBound():
		return fmt.Sprintf("%s at %s of %s's roof", text, phrase.Percent(s.Fraction()), n.Level())
	}
	return fmt.Sprintf("%s at %s of the compute roof", text, phrase.Percent(s.Fraction()))
}

// ModelNotes gives what its figures assume, and what they leave out.
func ModelNotes(m *inference.Model) []string {
	notes := []string{runsOf(m), threadsOf(m)}
	if len(m.Device.Links) == 0 {
		notes = append(notes, "No node has a roof: the input has no results of the suite for that many threads. "+
			"Add the bench.txt of a whole `ridgeline run`, without --policy.")
	}
	tell := func(wanted func(*inference.Node) bool, why func(*inference.Node) string) {
		at := slices.IndexFunc(m.Nodes, wanted)
		if sum, operators := m.SumWhere(wanted); at >= 0 {
			notes = append(notes, fmt.Sprintf("%s, with %s of the time (%s): %s.",
				phrase.Count(sum.Nodes, "node"), phrase.Percent(sum.Nanos/max(m.Total.Nanos, 1)), strings.Join(operators, ", "), why(m.Nodes[at])))
		}
	}
	var providers []string
	for _, n := range m.Nodes {
		if !n.IsOnTheCPU() && !slices.Contains(providers, n.Provider) && len(providers) < 8 {
			providers = append(providers, n.Provider)
			tell(func(other *inference.Node) bool { return other.Provider == n.Provider }, offTheCPU)
		}
	}
	var gaps []inference.Gap
	for _, n := range m.Nodes {
		if n.Gap != "" && !slices.Contains(gaps, n.Gap) {
			gaps = append(gaps, n.Gap)
			tell(func(other *inference.Node) bool { return other.Gap == n.Gap }, gapOf)
		}
	}
	if len(m.Device.Links) > 0 {
		tell(lacksPeak, func(*inference.Node) string { return noPeak })
	}
	tell(func(n *inference.Node) bool { return n.Gap == "" && n.GuessesBits() }, func(*inference.Node) string { return guessedBits })
	const timedWell = 100e3 // nanoseconds; the trace's clock has whole microseconds
	tell(func(n *inference.Node) bool { return n.IsAboveRoof() && n.Nanos > timedWell }, func(*inference.Node) string { return aboveRoof })
	return notes
}

const (
	noPeak      = "no roof, since the profile has no peak for the dtype"
	guessedBits = "taken to have 4-bit weights and to compute in int8, since a trace says neither"
	aboveRoof   = "above the roof, so the trace may be from another host or more threads, or a dilated kernel may lie mostly on padding"
)

func lacksPeak(n *inference.Node) bool { return n.Gap == "" && n.IsOnTheCPU() && n.Limits == nil }

func runsOf(m *inference.Model) string {
	if m.OnlyCold {
		return "Each time is from the only run, which is cold."
	}
	text := fmt.Sprintf("A node's time is its median over %s, which took %s on average with the profiler's own work. The first run is cold, and is left out",
		phrase.Count(len(m.RunNanos), "run"), phrase.Duration(stat.Mean(m.RunNanos, nil)))
	if m.ColdNodes > 0 {
		return fmt.Sprintf("%s, and so are shapes of %s that came only then.", text, phrase.Count(m.ColdNodes, "node"))
	}
	return text + "."
}

func threadsOf(m *inference.Model) string {
	source := "as the trace says"
	if m.GivenThreads > 0 {
		source = "as --work says"
	} else if m.Trace.Threads == 0 {
		source = "which is assumed, since the trace does not say; --work '.=threads=N' corrects that"
	}
	return fmt.Sprintf("The roofs are for %s, %s. They are the host's at its best, and the trace is assumed to be from that host.",
		phrase.Count(m.Threads, "thread"), source)
}

func offTheCPU(n *inference.Node) string {
	if n.Provider == "" {
		return "no roof, since the trace names no provider"
	}
	return fmt.Sprintf("no roof, since the provider is %s and not the CPU's own. For a GPU, the time may be only that of the launch", n.Provider)
}

func gapOf(n *inference.Node) string { return "the work is not known, since " + string(n.Gap) }

// NodeNotes gives those of [ModelNotes] that are about one node.
func NodeNotes(m *inference.Model, n *inference.Node) []string {
	notes := []string{}
	add := func(applies bool, text func() string) {
		if applies {
			notes = append(notes, fmt.Sprintf("%s: %s.", n.Operator, text()))
		}
	}
	add(!n.IsOnTheCPU(), func() string { return offTheCPU(n) })
	add(n.Gap != "", func() string { return gapOf(n) })
	add(lacksPeak(n) && len(m.Device.Links) > 0, func() string { return noPeak })
	add(lacksPeak(n) && len(m.Device.Links) == 0, func() string { return "no roof, since the input has no results of the suite" })
	add(n.Gap == "" && n.GuessesBits(), func() string { return guessedBits })
	add(n.IsAboveRoof(), func() string { return aboveRoof })
	return notes
}

// NodeRoof says which limit applies to a node that has one.
func NodeRoof(m *inference.Model, n *inference.Node) string {
	limit := Peak(n.Limits.Peak)
	if link := n.Limits.Tightest(); n.Limits.IsMemoryBound() {
		limit = link.Link + " " + (&profile.Writes{Share: link.Written / link.Bytes}).Bandwidth()
	}
	return limit + " on " + phrase.Count(m.Threads, "thread")
}

// modelDoubts gives the reasons to distrust a whole trace.
func modelDoubts(r *analysis.Result) (warnings []string) {
	for _, m := range r.Models {
		warn := func(applies bool, text string) {
			if applies {
				warnings = append(warnings, m.Name+" "+text)
			}
		}
		warn(m.OnlyCold, "has only one run, which is cold, so its times are too long. Run the model ten times or more while it is traced.")
		warn(m.ColdNanos > m.Total.Nanos, fmt.Sprintf("has %s of work with shapes that came only in the first run, as a prompt's do. "+
			"That is left out as cold: to have it, repeat the whole sequence while it is traced.", phrase.Duration(m.ColdNanos)))
		warn(m.Overlaps, "has nodes that ran at the same time. They shared the cores, so each seems farther from its roof than it is.")
		warn(m.OutsideRuns > 0, fmt.Sprintf("has %s outside any whole run, which are left out.", phrase.Count(m.OutsideRuns, "call")))
		warn(r.Topology != nil && m.Threads > r.Topology.Threads, fmt.Sprintf(
			"has %s, which is more than the host has CPUs. If it is from another host, its roofs are wrong.", phrase.Count(m.Threads, "thread")))
		warn(len(m.Device.Links) == 1, "is held only to L1's bandwidth, since the input lacks the caches' sizes or the other levels.")
	}
	return warnings
}
