// Package profile merges runs of the suite, and other benchmarks, into what one host delivers.
//
// [FromText] makes an [Input] of benchmark text, and package published makes one of
// a saved profile. An input holds only samples and facts. [Merge] pools them and
// works out all that follows, so a saved profile merges like its text.
package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/input/workrule"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Profile is what one host delivers, and what else its files hold.
type Profile struct {
	Host
	Diagnostics Diagnostics

	// Cases holds the suite's figures, in the order of record.CompareNames.
	Cases []*Case
	// Unpooled holds samples that were taken with another kernel, working set,
	// number of workers or page size than the figure of the same name.
	Unpooled []*Case
	Skipped  []Skip
	Levels   []Level
	// Siblings holds pairs of "cores" that compute no more together than one does alone.
	Siblings [][2]int

	// Benchmarks holds the results that are not the suite's.
	Benchmarks []*Benchmark
	// Traces holds those of models, which are never pooled.
	Traces []*record.Trace
	// Warnings says what distorts a figure or keeps one out, the doubts first.
	Warnings []Warning

	origins origins
	byName  map[record.Name]*Case
}

// Host is where a run took place, and how. For merged runs it is the first one's.
type Host struct {
	// Run holds only the processor and the platform if the text has no host facts.
	record.Run
	Topology *record.Topology // nil if it has none
}

// Diagnostics says how far the input can be trusted.
type Diagnostics struct {
	// Partial says that a run of the suite did not finish its rounds.
	Partial                        bool
	RoundsPlanned, RoundsCompleted int
	// Runs holds the timestamp of each run that has host facts.
	Runs []int64
	// Notes holds the warnings that a saved profile keeps, since they do not follow from its samples.
	Notes []Warning
	// Problems holds the reader's words for failures, damaged lines and cut-off output.
	Problems []string
	// MayLackSome says that a benchmark that is not there may have been lost.
	MayLackSome bool
	// Samplings holds what the runner says of the results that it took.
	Samplings []record.Sampling
}

// Skip says why a benchmark has no figure.
type Skip struct {
	record.Skip
	Name record.Name // zero unless it is one of the suite's cases
}

// NewSkip parses the benchmark's name.
func NewSkip(skip record.Skip) Skip {
	if name, known := record.ParseName(skip.Benchmark); known {
		return Skip{skip, name}
	}
	return Skip{Skip: skip}
}

// Benchmark is a result that is not the suite's.
type Benchmark struct {
	*benchtext.Context
	Name    string // without "Benchmark", with any -N
	Metrics []Metric
	Assumed *workrule.Facts
	Survey  *record.Survey
	// WhyPlain, unless "", is why the runner found no quiet figure.
	WhyPlain string
	// Machines holds the host facts that came with it. It is nil for plain `go test`'s results.
	Machines record.Machines
}

// Metric is a Benchmark's samples in one unit.
type Metric struct {
	Unit   string
	Better record.Direction // if a Unit line gave one
	Exact  bool             // a Unit line says that it needs no statistics
	stats.Summary
}

// Metric returns the benchmark's samples in unit, or nil.
func (b *Benchmark) Metric(unit string) *Metric {
	for i := range b.Metrics {
		if b.Metrics[i].Unit == unit {
			return &b.Metrics[i]
		}
	}
	return nil
}

// Assume gives a rule's facts to the benchmarks that it matches, and its threads to each trace in which it matches a node.
func (p *Profile) Assume(rule workrule.Rule) error {
	isUsed := false
	for _, b := range p.Benchmarks {
		if !rule.Matches(b.Name) {
			continue
		}
		facts := rule.Facts
		if b.Assumed != nil {
			facts = facts.Over(*b.Assumed)
		}
		b.Assumed, isUsed = &facts, true
	}
	hasOnlyThreads := rule.Facts == workrule.Facts{Threads: rule.Facts.Threads}
	for _, t := range p.Traces {
		switch {
		case !slices.ContainsFunc(t.Nodes, func(n *record.Node) bool { return rule.Names.MatchString(n.Name) }):
		case hasOnlyThreads:
			t.GivenThreads, isUsed = min(rule.Facts.Threads, record.MostThreads), true
		case !isUsed:
			return fmt.Errorf("the work rule for %q matches only nodes of a trace, and those take nothing but threads", rule.Names)
		}
	}
	if !isUsed {
		return fmt.Errorf("the work rule for %q matches no benchmark", rule.Names)
	}
	return nil
}

// Find returns a case's figure, or nil.
func (p *Profile) Find(name record.Name) *Case { return p.byName[name] }

// Select returns the cases whose names pass a test.
func (p *Profile) Select(wanted func(record.Name) bool) []*Case {
	return filter(p.Cases, func(c *Case) bool { return wanted(c.Name) })
}

// Family returns one family's cases.
func (p *Profile) Family(family record.Family) []*Case {
	return p.Select(func(n record.Name) bool { return n.Family == family })
}

func filter(cases []*Case, wanted func(*Case) bool) []*Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return !wanted(c) })
}

// Policies returns those that have any figure.
func (p *Profile) Policies() (policies []roofline.Policy) {
	for _, c := range p.Cases {
		if c.Name.Policy != "" && !slices.Contains(policies, c.Name.Policy) {
			policies = append(policies, c.Name.Policy)
		}
	}
	slices.SortFunc(policies, record.ComparePolicies)
	return policies
}

// Workers returns how many a policy had, or 0 if the text does not say.
func (p *Profile) Workers(policy roofline.Policy) (most int) {
	for _, c := range p.Cases {
		if c.Name.Policy == policy && c.Setup != nil {
			most = max(most, c.Setup.Workers())
		}
	}
	return most
}

// Keep drops the results and the skips whose names are not wanted. What was derived from them stays.
func (p *Profile) Keep(wanted func(name string) bool) {
	p.Cases = slices.DeleteFunc(p.Cases, func(c *Case) bool { return !wanted(c.Name.String()) })
	p.Benchmarks = slices.DeleteFunc(p.Benchmarks, func(b *Benchmark) bool { return !wanted(b.Name) })
	p.Skipped = slices.DeleteFunc(p.Skipped, func(s Skip) bool {
		name := s.Benchmark
		// A user's has its package and a dot before it, and either may hold more dots.
		for more := true; more; _, name, more = strings.Cut(name, ".") {
			if wanted(name) {
				return false
			}
		}
		return true
	})
}
