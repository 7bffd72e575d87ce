package measure

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// formGroups finds the policies that the host has, and checks the chosen ones against them.
func (p *planner) formGroups() error {
	p.slow = map[roofline.Policy]bool{}
	p.groups = map[roofline.Policy]group{
		roofline.Single:   newGroup(p.host, p.cores[:1]),
		roofline.Physical: newGroup(p.host, p.cores[:p.working]),
	}
	// A die with another L3 size is another kind of core too.
	type kind struct {
		class int
		l3    int64
	}
	var kinds []kind
	for i, s := range p.cores {
		k := kind{class: s.Class}
		if l3 := p.host.CacheOf(s.cpu, 3); l3 != nil {
			k.l3 = l3.Size
		}
		if slices.Contains(kinds, k) {
			continue
		}
		kinds = append(kinds, k)
		if i > 0 {
			policy := record.ClassPolicy(len(kinds) - 1)
			p.groups[policy], p.slow[policy] = newGroup(p.host, p.cores[i:i+1]), s.Class > 0
		}
	}
	threads := slices.Clone(p.cores)
	for _, s := range p.cores {
		for _, cpu := range cpulist.List(s.CPUs).Within(p.host.Allowed) {
			if cpu != s.cpu {
				threads = append(threads, usableCore{s.Core, cpu})
			}
		}
	}
	if n := withinQuota(len(threads), p.host.Quota); n > len(p.cores) {
		p.groups[roofline.Logical] = newGroup(p.host, threads[:n])
	}

	available := slices.SortedFunc(maps.Keys(p.groups), record.ComparePolicies)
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

func (p *planner) policies() []roofline.Policy { return p.Options.Policies }

func (p *planner) wants(policy roofline.Policy) bool { return slices.Contains(p.policies(), policy) }
