package measure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/topology"
)

// usableCore is a core and the one of its threads that a worker would run on.
type usableCore struct {
	topology.Core
	cpu int
}

// usableCores returns the cores that the process may use, in the order in which
// workers are added: the single policy's first, then faster classes before
// slower, and within a class spread over NUMA nodes and L3 caches, which gives
// N workers the most bandwidth that N can have.
func usableCores(host *topology.Host, single *int) ([]usableCore, error) {
	if single != nil && !slices.Contains(host.Allowed, *single) {
		return nil, fmt.Errorf("CPU %d is not allowed: choose from %s", *single, cpulist.List(host.Allowed))
	}
	var all []usableCore
	for _, core := range host.Cores {
		if usable := cpulist.List(core.CPUs).Within(host.Allowed); len(usable) > 0 {
			all = append(all, usableCore{core, usable[0]})
		}
	}
	// CPU 0 takes most interrupts, so it comes last among equals.
	slices.SortStableFunc(all, func(a, b usableCore) int {
		return cmp.Or(a.Class-b.Class, cmp.Compare(b.Speed, a.Speed), min(b.CPUs[0], 1)-min(a.CPUs[0], 1))
	})
	if single != nil {
		i := slices.IndexFunc(all, func(s usableCore) bool { return slices.Contains(s.CPUs, *single) })
		chosen := usableCore{all[i].Core, *single}
		all = slices.Insert(slices.Delete(all, i, i+1), 0, chosen)
	}
	spread(host, all)
	return all, nil
}

// spread reorders all but the first core.
func spread(host *topology.Host, all []usableCore) {
	l3 := map[int]*topology.Cache{}
	for _, s := range all {
		l3[s.cpu] = host.CacheOf(s.cpu, 3)
	}
	onNode, onL3 := map[int]int{}, map[*topology.Cache]int{}
	for i := 1; i < len(all); i++ {
		onNode[all[i-1].Node]++
		onL3[l3[all[i-1].cpu]]++
		next := slices.MinFunc(all[i:], func(a, b usableCore) int {
			return cmp.Or(a.Class-b.Class, onNode[a.Node]-onNode[b.Node], onL3[l3[a.cpu]]-onL3[l3[b.cpu]])
		})
		from := slices.IndexFunc(all, func(s usableCore) bool { return s.cpu == next.cpu })
		copy(all[i+1:from+1], all[i:from])
		all[i] = next
	}
}

// withinQuota returns how many of n workers the quota can keep running.
func withinQuota(n int, quota float64) int {
	if quota == 0 {
		return n
	}
	return max(1, min(n, int(quota)))
}
