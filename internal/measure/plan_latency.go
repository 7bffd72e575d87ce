package measure

import (
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func planLatency(p *planner) {
	for _, level := range record.Levels() {
		for _, policy := range p.policies() {
			workers, err := p.groups[policy].at(level)
			m, workers := latency(level), chasing(workers)
			if level == roofline.L2 {
				m.task, workers = task.ChaseWithin(record.FirstTLBWindow), justPastL1(workers)
			}
			p.add(record.Name{Family: record.Latency, Level: level, Policy: policy}, m, workers, err)
		}
	}
}

// justPastL1 keeps a chase of L2 clear of TLB misses, and of the conflicts that a
// larger set has on small pages. A guest's huge pages may be small ones on its host.
func justPastL1(workers []Worker) []Worker {
	const timesL1 = 4
	for i := range workers {
		w := &workers[i]
		w.window = record.FirstTLBWindow
		if w.innerShare > 0 {
			w.Bytes = min(w.Bytes, timesL1*w.innerShare/granule*granule)
		}
	}
	return workers
}

func planWindowed(p *planner) {
	if !p.wants(roofline.Single) {
		return
	}
	workers, _ := p.groups[roofline.Single].at(roofline.RAM) // RAM always has a working set
	m, workers := latency(roofline.RAM), chasing(workers)
	m.task, workers[0].window = task.ChaseWithin(record.LastTLBWindow), record.LastTLBWindow
	p.add(record.Name{Family: record.Windowed, Level: roofline.RAM, Policy: roofline.Single}, m, workers, nil)
}

// chasing returns the workers with a chase in each one's memory.
func chasing(workers []Worker) []Worker {
	workers = slices.Clone(workers)
	for i := range workers {
		workers[i].chased = true
	}
	return workers
}

// alone returns the single policy's worker, with a working set of any size.
func (p *planner) alone(bytes int64) []Worker {
	workers := p.groups[roofline.Single].workers()
	workers[0].Bytes = bytes
	return workers
}

// latencyOver is the method of a chase that may lie in any level.
func latencyOver(bytes int64) method {
	m := latency(roofline.L3)
	m.warmUp.passes = passesOver(bytes)
	return m
}

// planSweep goes well past the last cache, whose size the host may understate or not give.
func planSweep(p *planner) {
	if !p.wants(roofline.Single) {
		return
	}
	end := int64(64 * bytesize.MiB)
	for cache := range p.groups[roofline.Single].sharers {
		end = max(end, 3*cache.Size)
	}
	var sizes []int64
	for octave := int64(minWorkingSet); octave <= end; octave *= 2 {
		sizes = append(sizes, octave, octave*3/2)
	}
	for _, bytes := range sizes {
		name := record.Name{Family: record.Sweep, Kind: record.OfLatency, Bytes: bytes}
		p.add(name, latencyOver(bytes), chasing(p.alone(bytes)), nil)
	}
	for _, bytes := range sizes {
		m := bandwidth(task.Move(record.Read), roofline.L3)
		m.warmUp = warmUp{time: time.Millisecond / 4, passes: passesOver(bytes)}
		p.add(record.Name{Family: record.Sweep, Kind: record.OfReads, Bytes: bytes}, m, p.alone(bytes), nil)
	}
}

// planLoaded has the first worker chase its own RAM set while the rest read theirs.
func planLoaded(p *planner) {
	chaser, _ := p.groups[roofline.Single].at(roofline.RAM) // RAM always has a working set
	readers, _ := p.groups[roofline.Physical].at(roofline.RAM)
	workers := append(chasing(chaser), readers[1:]...)
	m := reading(roofline.RAM)
	m.loops, m.metric = loadedLoops, latencyBesideTraffic
	for _, delay := range []int64{20000, 5000, 2000, 1000, 500, 250, 100, 0} {
		p.add(record.Name{Family: record.Loaded, Level: roofline.RAM, DelayNanos: delay}, m, workers, p.needsTwoCores())
	}
}

func planChains(p *planner) {
	workers, err := p.groups[roofline.Single].at(roofline.RAM)
	m := latency(roofline.RAM)
	m.loops = chainLoops
	for _, n := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32} {
		p.add(record.Name{Family: record.Chains, Level: roofline.RAM, Chains: n}, m, chasing(workers), err)
	}
}

// planTLB puts one node on each small page, each a line further in so that they
// spread over the cache sets. The lines then fit a cache long after the pages overflow the TLB.
func planTLB(p *planner) {
	const pageAndLine = 4096 + 64
	for _, pages := range []record.Kind{record.SmallPages, record.HugePages} {
		for bytes := int64(128 * bytesize.KiB); bytes <= 256*bytesize.MiB; bytes *= 2 {
			workers := chasing(p.alone(bytes))
			workers[0].line, workers[0].smallPages = pageAndLine, pages == record.SmallPages
			p.add(record.Name{Family: record.TLB, Kind: pages, Bytes: bytes}, latencyOver(bytes), workers, nil)
		}
	}
}
