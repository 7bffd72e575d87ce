package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/redact"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// Conditions is what decides a case's figure, besides the host and the kernel.
type Conditions struct {
	WorkingSet, TotalSet, PageSize, Window int64
	Workers                                int
}

// Conditions returns the zero value for a nil setup.
func (s *Setup) Conditions() Conditions {
	if s == nil {
		return Conditions{}
	}
	return Conditions{s.WorkingSet, s.TotalSet, s.PageSize, s.Window, s.Workers()}
}

// KernelName returns "" for a nil setup.
func (s *Setup) KernelName() string {
	if s == nil {
		return ""
	}
	return s.Kernel
}

// poolCases joins the cases that were measured alike, and picks each name's figure.
func (p *Profile) poolCases(cases []*Case) {
	type key struct {
		name   record.Name
		kernel string
		Conditions
	}
	var order []key
	pools := map[key][]*Case{}
	for _, c := range cases {
		k := key{c.Name, c.Setup.KernelName(), c.Setup.Conditions()}
		if pools[k] == nil {
			order = append(order, k)
		}
		pools[k] = append(pools[k], c)
	}
	var pooled []*Case
	for _, k := range order {
		c := join(pools[k])
		if c.outranks(p.byName[c.Name], p.Options.Incidental) {
			p.byName[c.Name] = c
		}
		pooled = append(pooled, c)
	}
	p.Cases = filter(pooled, func(c *Case) bool { return p.byName[c.Name] == c })
	p.Unpooled = filter(pooled, func(c *Case) bool { return p.byName[c.Name] != c })
	slices.SortStableFunc(p.Cases, func(a, b *Case) int { return record.CompareNames(a.Name, b.Name) })
}

// outranks prefers a case with host facts, then a chase without TLB misses, and then the one with the most samples.
// Among a survey's few samples, having a quiet figure matters more than their number.
func (c *Case) outranks(other *Case, isIncidental bool) bool {
	switch {
	case other == nil:
		return true
	case c.Setup == nil:
		return false
	case other.Setup == nil:
		return true
	case c.Setup.Window != other.Setup.Window:
		return c.Setup.Window > other.Setup.Window
	case isIncidental && (c.Quiet == nil) != (other.Quiet == nil):
		return c.Quiet != nil
	}
	return len(c.Samples) > len(other.Samples)
}

func join(pool []*Case) *Case {
	if len(pool) == 1 {
		return pool[0]
	}
	var all Series
	setup := pool[0].Setup
	for _, c := range pool {
		all = all.followedBy(c.Series())
		if c.Setup != nil && !c.Setup.Pinned {
			setup = c.Setup
		}
	}
	return NewCase(pool[0].Name, setup, all)
}

// poolBenchmarks joins results of one name, context and host. Of the inputs it only fills in the statistics.
func poolBenchmarks(inputs []*Input) (pooled []*Benchmark) {
	total := 0
	for _, in := range inputs {
		total += len(in.Benchmarks)
	}
	type key struct {
		context int
		name    string
		variant int // counts those that are apart all the same
	}
	contexts, places := map[benchtext.Context]int{}, make(map[key]int, total)
	numbers := map[*benchtext.Context]int{}
	pooled = make([]*Benchmark, 0, total)
	for _, in := range inputs {
		for _, b := range in.Benchmarks {
			if numbers[b.Context] == 0 {
				id := identity(b.Context)
				contexts[id] = cmp.Or(contexts[id], len(contexts)+1)
				numbers[b.Context] = contexts[id]
			}
			k := key{context: numbers[b.Context], name: b.Name}
			i, seen := places[k]
			for seen && pooled[i].isApartFrom(b) {
				k.variant++
				i, seen = places[k]
			}
			if seen {
				pooled[i] = pooled[i].joined(b)
			} else {
				places[k], pooled = len(pooled), append(pooled, b)
			}
		}
	}
	for _, b := range pooled {
		for i := range b.Metrics {
			b.Metrics[i].Summary = stats.Summarize(b.Metrics[i].Samples)
		}
	}
	return pooled
}

// isApartFrom tells results of one identity that differ in their host, or in a label that a digest has only masked.
func (b *Benchmark) isApartFrom(other *Benchmark) bool {
	bothWhole := b.LabelDigest == "" && other.LabelDigest == ""
	bothMasked := strings.Contains(b.Labels, redact.Mask) && strings.Contains(other.Labels, redact.Mask)
	return (bothWhole || bothMasked) && b.Labels != other.Labels || len(b.Machines.Differences(other.Machines...)) > 0
}

func (b *Benchmark) joined(other *Benchmark) *Benchmark {
	both := new(*b)
	both.Metrics = slices.Clone(b.Metrics)
	for _, m := range other.Machines {
		both.Machines = both.Machines.With(m)
	}
	for _, m := range other.Metrics {
		if own := both.Metric(m.Unit); own != nil {
			own.Samples, own.Better = slices.Concat(own.Samples, m.Samples), cmp.Or(own.Better, m.Better)
			own.Exact = own.Exact || m.Exact
		} else {
			both.Metrics = append(both.Metrics, m)
		}
	}
	return both
}
