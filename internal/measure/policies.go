package measure

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// formCrews finds the policies that the host has, and checks the chosen ones against them.
func (p *planner) formCrews() error {
	p.slow = map[roofline.Policy]bool{}
	p.crews = map[roofline.Policy]crew{
		roofline.Single:   newCrew(p.host, p.seats[:1]),
		roofline.Physical: newCrew(p.host, p.seats[:p.working]),
	}
	// A die with another L3 size is another kind of core too.
	type kind struct {
		class int
		l3    int64
	}
	var kinds []kind
	for i, s := range p.seats {
		k := kind{class: s.Class}
		if l3 := p.host.CacheOf(s.cpu, 3); l3 != nil {
			k.l3 = l3.Size
		}
		if slices.Contains(kinds, k) {
			continue
		}
		if kinds = append(kinds, k); i > 0 {
			policy := record.ClassPolicy(len(kinds) - 1)
			p.crews[policy], p.slow[policy] = newCrew(p.host, p.seats[i:i+1]), s.Class > 0
		}
	}
	threads := slices.Clone(p.seats)
	for _, s := range p.seats {
		for _, cpu := range cpulist.List(s.CPUs).Within(p.host.Allowed) {
			if cpu != s.cpu {
				threads = append(threads, seat{s.Core, cpu})
			}
		}
	}
	if n := withinQuota(len(threads), p.host.Quota); n > len(p.seats) {
		p.crews[roofline.Logical] = newCrew(p.host, threads[:n])
	}

	available := slices.SortedFunc(maps.Keys(p.crews), record.ComparePolicies)
	for _, policy := range p.Options.Policies {
		if !slices.Contains(available, policy) {
			return fmt.Errorf("this host has no policy %q: choose from %s", policy, join(available))
		}
	}
	chosen := p.Options.Policies
	p.Options.Policies = slices.DeleteFunc(available, func(policy roofline.Policy) bool {
		if len(chosen) == 0 {
			return policy == roofline.Logical && !p.Options.Deep
		}
		return !slices.Contains(chosen, policy)
	})
	return nil
}

func (p *planner) crew(policy roofline.Policy) crew { return p.crews[policy] }

func (p *planner) policies() []roofline.Policy { return p.Options.Policies }

func (p *planner) wants(policy roofline.Policy) bool { return slices.Contains(p.policies(), policy) }
