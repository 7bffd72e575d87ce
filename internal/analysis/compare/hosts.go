package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Host is what a side says of its machine, and of how it was run there. What it does not say is zero.
type Host struct {
	Machines record.Machines
	Usable   int   // cores
	Procs    []int // each GOMAXPROCS, sorted
	Compiler string
	// Methods holds the ways in which the runner took its results. They are no part of the machine, but change figures as one does.
	Methods []record.Method
}

// HostFact names a part of Host, as the comparison's JSON does: a [record.MachineFact], or one of those below.
type HostFact = record.MachineFact

// The facts that are no part of the machine.
const (
	UsableCores HostFact = "usable cores"
	Procs       HostFact = "GOMAXPROCS"
	Compiler    HostFact = "compiler"
	Method      HostFact = "method"
)

// HostFacts returns them all.
func HostFacts() []HostFact {
	return append(record.MachineFacts(), UsableCores, Procs, Compiler, Method)
}

// Says returns the side's values for a fact, and none if it does not know.
func (h Host) Says(fact HostFact) (values []string) {
	switch {
	case fact == UsableCores && h.Usable > 0:
		return []string{strconv.Itoa(h.Usable)}
	case fact == Compiler && h.Compiler != "":
		return []string{h.Compiler}
	case fact == Procs:
		for _, procs := range h.Procs {
			values = append(values, strconv.Itoa(procs))
		}
		return values
	case fact == Method:
		for _, method := range h.Methods {
			values = append(values, cmp.Or(string(method), "short-runs"))
		}
		return values
	}
	return h.Machines.Say(fact)
}

// Differs reports whether both sides state a fact, and disagree on it.
func (h Host) Differs(other Host, fact HostFact) bool {
	if slices.Contains(record.MachineFacts(), fact) {
		return slices.ContainsFunc(h.Machines.Differences(other.Machines...), func(d record.Difference) bool { return d.Fact == fact })
	}
	mine, theirs := h.Says(fact), other.Says(fact)
	return len(mine) > 0 && len(theirs) > 0 && !slices.Equal(mine, theirs)
}

func (c *Comparison) describeHosts(names suffixes) {
	for i, side := range c.Sides {
		side.Host = hostOf(side.Profile, names[i])
	}
	for _, fact := range HostFacts() {
		knowing := slices.DeleteFunc(slices.Clone(c.Sides), func(s *Side) bool { return len(s.Host.Says(fact)) == 0 })
		if len(knowing) > 1 && slices.ContainsFunc(knowing[1:], func(s *Side) bool { return s.Host.Differs(knowing[0].Host, fact) }) {
			c.HostDifferences = append(c.HostDifferences, fact)
		}
	}
}

func hostOf(p *profile.Profile, suffixByPackage map[string]string) Host {
	h := Host{Machines: record.Machines{p.Machine()}, Compiler: p.Compiler}
	// The compiler of the suite's cases that come with the runner's results is Ridgeline's own, and not the benchmarks'.
	for _, facts := range p.Diagnostics.Samplings {
		if h.Compiler = facts.Compiler; !slices.Contains(h.Methods, facts.Method) {
			h.Methods = append(h.Methods, facts.Method)
		}
	}
	hasSuffix, seen := false, map[*benchtext.Context]bool{}
	for _, b := range p.Benchmarks {
		_, suffix := record.SplitProcs(b.Name)
		hasSuffix = hasSuffix || suffix != ""
		if seen[b.Context] && b.Machines == nil {
			continue
		}
		seen[b.Context] = true
		for _, m := range b.RanOn() {
			h.Machines = h.Machines.With(m)
		}
	}
	for _, suffix := range suffixByPackage {
		if procs, err := strconv.Atoi(strings.TrimPrefix(suffix, "-")); err == nil && !slices.Contains(h.Procs, procs) {
			h.Procs = append(h.Procs, procs)
		}
	}
	slices.SortFunc(h.Procs, cmp.Compare)
	if len(p.Benchmarks) > 0 && !hasSuffix { // go test adds none at GOMAXPROCS=1
		h.Procs = []int{1}
	}
	if p.Topology != nil {
		h.Usable = p.Topology.AllowedCores
	}
	return h
}

// IsOfHosts reports whether it sets machines side by side, and not versions of some code. A gate always means the latter.
func (c *Comparison) IsOfHosts() bool { return c.Gate == nil && len(c.machineDifferences()) > 0 }

// machineDifferences leaves out what is no part of the machine. The compiler may be the very change under test.
func (c *Comparison) machineDifferences() []HostFact {
	return slices.DeleteFunc(slices.Clone(c.HostDifferences), func(fact HostFact) bool { return fact == Compiler || fact == Method })
}
