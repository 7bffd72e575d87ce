package compare

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Host is what a side says of its machine. What it does not say is zero.
type Host struct {
	Processors []string // sorted
	Platform   string
	Features   []string
	Cores      record.CoreClass // of all classes
	Caches     []HostCache
	Usable     int   // cores
	Procs      []int // each GOMAXPROCS, sorted
	Compiler   string
	// Methods holds the ways in which the runner took its results. They are no part of the machine, but change figures as one does.
	Methods []record.Method
}

// HostCache is the instances of one cache that holds data.
type HostCache struct {
	Level, Instances int
	Size             int64
}

// HostFact names a part of Host, as the comparison's JSON does.
type HostFact string

// The facts.
const (
	Processor   HostFact = "processor"
	Platform    HostFact = "platform"
	Features    HostFact = "features"
	Cores       HostFact = "cores"
	Caches      HostFact = "caches"
	UsableCores HostFact = "usable cores"
	Procs       HostFact = "GOMAXPROCS"
	Compiler    HostFact = "compiler"
	Method      HostFact = "method"
)

// HostFacts returns them all.
func HostFacts() []HostFact {
	return []HostFact{Processor, Platform, Features, Cores, Caches, UsableCores, Procs, Compiler, Method}
}

// Agrees reports whether two hosts say the same of a fact, if only that they do not know it.
func (h Host) Agrees(other Host, fact HostFact) bool {
	switch fact {
	case Processor:
		return slices.Equal(h.Processors, other.Processors)
	case Platform:
		return h.Platform == other.Platform
	case Features:
		return slices.Equal(h.Features, other.Features)
	case Cores:
		return h.Cores == other.Cores
	case Caches:
		return slices.Equal(h.Caches, other.Caches)
	case UsableCores:
		return h.Usable == other.Usable
	case Procs:
		return slices.Equal(h.Procs, other.Procs)
	case Method:
		return slices.Equal(h.Methods, other.Methods)
	default:
		return h.Compiler == other.Compiler
	}
}

// Knows reports whether the side says anything of a fact.
func (h Host) Knows(fact HostFact) bool { return !h.Agrees(Host{}, fact) }

func (c *Comparison) describeHosts(names suffixes) {
	for i, side := range c.Sides {
		side.Host = hostOf(side.Profile, names[i])
	}
	for _, fact := range HostFacts() {
		knowing := slices.DeleteFunc(slices.Clone(c.Sides), func(s *Side) bool { return !s.Host.Knows(fact) })
		if slices.ContainsFunc(knowing, func(s *Side) bool { return !s.Host.Agrees(knowing[0].Host, fact) }) {
			c.HostDifferences = append(c.HostDifferences, fact)
		}
	}
}

func hostOf(p *profile.Profile, suffixByPackage map[string]string) Host {
	h := Host{Platform: p.Platform, Features: p.Features, Compiler: p.Compiler}
	// The compiler of the suite's cases that come with the runner's results is Ridgeline's own, and not the benchmarks'.
	for _, facts := range p.Diagnostics.Samplings {
		if h.Compiler = facts.Compiler; !slices.Contains(h.Methods, facts.Method) {
			h.Methods = append(h.Methods, facts.Method)
		}
	}
	processors, hasSuffix := map[string]bool{p.Processor: true}, false
	for _, b := range p.Benchmarks {
		_, suffix := record.SplitProcs(b.Name)
		processors[b.Processor], hasSuffix = true, hasSuffix || suffix != ""
	}
	delete(processors, "")
	h.Processors = slices.Sorted(maps.Keys(processors))

	for _, suffix := range suffixByPackage {
		if procs, err := strconv.Atoi(strings.TrimPrefix(suffix, "-")); err == nil && !slices.Contains(h.Procs, procs) {
			h.Procs = append(h.Procs, procs)
		}
	}
	slices.SortFunc(h.Procs, cmp.Compare)
	if len(p.Benchmarks) > 0 && !hasSuffix { // go test adds none at GOMAXPROCS=1
		h.Procs = []int{1}
	}
	if t := p.Topology; t != nil {
		h.Cores, h.Usable = record.CoreClass{Cores: t.Cores(), Threads: t.Threads}, t.AllowedCores
		for _, cache := range t.Caches {
			if cache.HoldsData() {
				h.Caches = append(h.Caches, HostCache{cache.Level, cache.Instances, cache.Size})
			}
		}
	}
	return h
}

// IsOfHosts reports whether it sets machines side by side, and not versions of some code. A gate always means the latter.
func (c *Comparison) IsOfHosts() bool { return c.Gate == nil && len(c.machineDifferences()) > 0 }

// machineDifferences leaves out what is no part of the machine. The compiler may be the very change under test.
func (c *Comparison) machineDifferences() []HostFact {
	return slices.DeleteFunc(slices.Clone(c.HostDifferences), func(fact HostFact) bool { return fact == Compiler || fact == Method })
}
