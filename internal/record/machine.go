package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
)

// MachineFact is one thing that tells kinds of host apart, as JSON spells it.
type MachineFact string

// The facts. A cloud gives many generations of processor one name, so the name is only the first of them.
const (
	ProcessorFact MachineFact = "processor"
	ModelFact     MachineFact = "model"
	PlatformFact  MachineFact = "platform"
	FeaturesFact  MachineFact = "features"
	CoresFact     MachineFact = "cores"
	CachesFact    MachineFact = "caches"
)

// MachineFacts returns them all.
func MachineFacts() []MachineFact {
	return []MachineFact{ProcessorFact, ModelFact, PlatformFact, FeaturesFact, CoresFact, CachesFact}
}

// Machine is what a text says of the kind of host that it was measured on. It has nothing
// that belongs to one process, such as its affinity. What the text does not say is absent.
type Machine map[MachineFact]string

// MachineOf takes a nil topology for a text that has none.
func MachineOf(run Run, t *Topology) Machine {
	m := Machine{}
	say := func(fact MachineFact, words ...string) {
		if text := strings.Join(strings.Fields(strings.Join(words, " ")), " "); text != "" {
			m[fact] = text
		}
	}
	say(ProcessorFact, run.Processor)
	say(ModelFact, run.Model)
	say(FeaturesFact, run.Features...)
	if strings.Contains(run.Platform, "/") { // a text may have lost its goos or its goarch line
		say(PlatformFact, run.Platform)
	}
	if t != nil {
		say(CoresFact, t.describeCores())
		say(CachesFact, t.describeCaches())
	}
	return m
}

func (t *Topology) describeCores() string {
	var classes []string
	for _, class := range t.Classes {
		classes = append(classes, fmt.Sprint(class.Cores))
	}
	text := fmt.Sprintf("%s (%d threads)", strings.Join(classes, "+"), t.Threads)
	if t.Packages > 1 || t.Nodes > 1 {
		text += fmt.Sprintf(", packages: %d, nodes: %d", t.Packages, t.Nodes)
	}
	return text
}

func (t *Topology) describeCaches() string {
	var caches []string
	for _, c := range t.Caches {
		if c.HoldsData() {
			caches = append(caches, fmt.Sprintf("L%d %d × %s", c.Level, c.Instances, bytesize.Format(c.Size)))
		}
	}
	return strings.Join(caches, ", ")
}

// Difference is a fact on which two machines disagree.
type Difference struct {
	Fact       MachineFact
	One, Other string
}

// Differences is the one test of "the same host": two are the same unless both state a fact and disagree on it.
func (m Machine) Differences(other Machine) (differences []Difference) {
	for _, fact := range MachineFacts() {
		if m[fact] != "" && other[fact] != "" && m[fact] != other[fact] {
			differences = append(differences, Difference{fact, m[fact], other[fact]})
		}
	}
	return differences
}

// Machines is all the hosts that some results may have come from.
type Machines []Machine

// With adds a machine unless it is there.
func (all Machines) With(m Machine) Machines {
	if len(m) == 0 || slices.ContainsFunc(all, func(known Machine) bool { return maps.Equal(known, m) }) {
		return all
	}
	return append(slices.Clip(all), m)
}

// Differences returns those between any of them and any of the others.
func (all Machines) Differences(others ...Machine) (differences []Difference) {
	for _, m := range all {
		for _, other := range others {
			differences = append(differences, m.Differences(other)...)
		}
	}
	return differences
}

// Say returns what they say of a fact, sorted and once each.
func (all Machines) Say(fact MachineFact) (values []string) {
	for _, m := range all {
		if m[fact] != "" {
			values = append(values, m[fact])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
