package measure

import (
	"errors"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// planNUMA chases with one core of a node, and reads with all of them.
func planNUMA(p *planner) {
	byNode := map[int][]usableCore{}
	for _, core := range p.cores {
		if core.Node >= 0 {
			byNode[core.Node] = append(byNode[core.Node], core)
		}
	}
	if len(byNode) < 2 {
		p.addSkipped(record.Name{Family: record.NUMA, Kind: record.OfReads},
			errors.New("this process has only one NUMA node"))
		return
	}
	nodes := slices.Sorted(maps.Keys(byNode))
	addFrom := func(from int, kind record.Kind, m method, workers []Worker) {
		for _, to := range nodes {
			far := slices.Clone(workers)
			for i := range far {
				far[i].placeBeside(byNode[to][0])
			}
			p.add(record.Name{Family: record.NUMA, Kind: kind, From: from, To: to}, m, far, nil)
		}
	}
	for _, from := range nodes {
		workers, _ := newGroup(p.host, byNode[from][:1]).at(roofline.RAM) // RAM always has a working set
		addFrom(from, record.OfLatency, latency(roofline.RAM), chasing(workers))
	}
	for _, from := range nodes {
		cores := byNode[from][:withinQuota(len(byNode[from]), p.host.Quota)]
		workers, _ := newGroup(p.host, cores).at(roofline.RAM)
		addFrom(from, record.OfReads, reading(roofline.RAM), workers)
	}
}

// placeBeside puts the worker's memory on another core's node.
func (w *Worker) placeBeside(core usableCore) { w.FirstTouch, w.node = core.cpu, &core.Node }

// withRemoteMemory puts each worker's memory on the next NUMA node, if there is one.
func (p *planner) withRemoteMemory(workers []Worker) ([]Worker, bool) {
	var firstOfNode []usableCore
	nodeIndex := map[int]int{} // by CPU
	for _, core := range p.cores {
		i := slices.IndexFunc(firstOfNode, func(first usableCore) bool { return first.Node == core.Node })
		if i < 0 {
			i, firstOfNode = len(firstOfNode), append(firstOfNode, core)
		}
		nodeIndex[core.cpu] = i
	}
	workers = slices.Clone(workers)
	for i, w := range workers {
		workers[i].placeBeside(firstOfNode[(nodeIndex[w.CPU]+1)%len(firstOfNode)])
	}
	return workers, len(firstOfNode) > 1
}
