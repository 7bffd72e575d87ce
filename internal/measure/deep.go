package measure

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// alone returns the single policy's worker, with a working set of any size.
func (p *planner) alone(bytes int64) []Worker {
	workers := p.crew(roofline.Single).workers()
	workers[0].Bytes = bytes
	return workers
}

// sweep goes well past the last cache, whose size the host may understate or not give.
func (p *planner) sweep() {
	if !p.wants(roofline.Single) {
		return
	}
	end := int64(64 * bytesize.MiB)
	for cache := range p.crew(roofline.Single).sharers {
		end = max(end, 3*cache.Size)
	}
	for _, kind := range []record.Kind{record.OfLatency, record.OfReads} {
		task := map[record.Kind]kernels.Task{record.OfLatency: chaseTask, record.OfReads: kernels.Task(record.Read)}[kind]
		for octave := int64(minWorkingSet); octave <= end && (task != chaseTask || !p.Options.SkipLatency); octave *= 2 {
			for _, bytes := range []int64{octave, octave * 3 / 2} {
				p.add(record.Name{Family: record.Sweep, Kind: kind, Amount: bytes}, task, p.alone(bytes), nil)
			}
		}
	}
}

func (p *planner) deep() {
	if !p.Options.SkipLatency {
		p.loaded()
		p.chains()
		p.tlb()
	}
	p.pairs()
	p.numa()
	p.mixes()
	p.intensities()
	if _, hasSiblings := p.crews[roofline.Logical]; !hasSiblings {
		p.add(record.Name{Family: record.Compute, DType: roofline.Float32, Policy: roofline.Logical}, "", nil, errors.New("this process has no SMT siblings to use"))
	}
}

func (p *planner) needsTwoCores() error {
	if p.working < 2 {
		return errors.New("it needs two cores")
	}
	return nil
}

// loaded has the first worker chase its own RAM set while the rest read theirs.
func (p *planner) loaded() {
	chaser, _ := p.crew(roofline.Single).at(roofline.RAM) // RAM always has a working set
	readers, _ := p.crew(roofline.Physical).at(roofline.RAM)
	workers := append(chasing(chaser), readers[1:]...)
	for _, delay := range []int64{20000, 5000, 2000, 1000, 500, 250, 100, 0} {
		p.add(record.Name{Family: record.Loaded, Level: roofline.RAM, Amount: delay}, kernels.Task(record.Read), workers, p.needsTwoCores())
	}
}

func (p *planner) chains() {
	workers, err := p.crew(roofline.Single).at(roofline.RAM)
	for _, n := range []int64{1, 2, 3, 4, 6, 8, 12, 16, 24, 32} {
		p.add(record.Name{Family: record.Chains, Level: roofline.RAM, Amount: n}, chaseTask, workers, err)
	}
}

// tlb puts one node on each small page, each a line further in so that they
// spread over the cache sets. The lines then fit a cache long after the pages overflow the TLB.
func (p *planner) tlb() {
	const pageAndLine = 4096 + 64
	for _, pages := range []record.Kind{record.SmallPages, record.HugePages} {
		for bytes := int64(128 * bytesize.KiB); bytes <= 256*bytesize.MiB; bytes *= 2 {
			workers := p.alone(bytes)
			workers[0].line, workers[0].smallPages = pageAndLine, pages == record.SmallPages
			p.add(record.Name{Family: record.TLB, Kind: pages, Amount: bytes}, chaseTask, workers, nil)
		}
	}
}

// sampledCPUs returns at most 16 cores: the first to be used, which are spread
// over the nodes and L3 caches, and the next CPU after each, which is its likeliest hidden sibling.
func (p *planner) sampledCPUs() (cpus []int) {
	const most = 16
	for _, s := range p.seats {
		for _, cpu := range []int{s.cpu, s.cpu ^ 1} {
			if len(cpus) < most && !slices.Contains(cpus, cpu) && slices.ContainsFunc(p.seats, func(s seat) bool { return s.cpu == cpu }) {
				cpus = append(cpus, cpu)
			}
		}
	}
	slices.Sort(cpus)
	return cpus
}

func (p *planner) pairs() {
	cpus, obstacle := p.sampledCPUs(), p.needsTwoCores()
	if obstacle != nil {
		cpus = []int{cpus[0], cpus[0]}
	}
	two := func(a, b int) []Worker { return []Worker{{CPU: a, Home: a}, {CPU: b, Home: b}} }
	for _, family := range []record.Family{record.CoreToCore, record.Pair} {
		task := map[record.Family]kernels.Task{record.CoreToCore: atomicTask, record.Pair: kernels.Task(roofline.Float32)}[family]
		for i, from := range cpus {
			for _, to := range cpus[i+1:] {
				p.add(record.Name{Family: family, From: from, To: to}, task, two(from, to), obstacle)
			}
		}
	}
	for _, lines := range []record.Kind{record.OneLine, record.OwnLines} {
		p.add(record.Name{Family: record.Sharing, Kind: lines}, atomicTask, two(cpus[0], cpus[1]), obstacle)
	}
}

// numa chases with one core of a node, and reads with all of them.
func (p *planner) numa() {
	byNode := map[int][]seat{}
	for _, s := range p.seats {
		if s.Node >= 0 {
			byNode[s.Node] = append(byNode[s.Node], s)
		}
	}
	if len(byNode) < 2 {
		p.add(record.Name{Family: record.NUMA, Kind: record.OfReads}, "", nil, errors.New("this process has only one NUMA node"))
		return
	}
	nodes := slices.Sorted(maps.Keys(byNode))
	for _, kind := range []record.Kind{record.OfLatency, record.OfReads} {
		for _, from := range nodes {
			task, seats := chaseTask, byNode[from][:1]
			if kind == record.OfReads {
				task, seats = kernels.Task(record.Read), byNode[from][:withinQuota(len(byNode[from]), p.host.Quota)]
			} else if p.Options.SkipLatency {
				continue
			}
			for _, to := range nodes {
				workers, err := newCrew(p.host, seats).at(roofline.RAM)
				for i := range workers {
					workers[i].Home, workers[i].node = byNode[to][0].cpu, &to
				}
				p.add(record.Name{Family: record.NUMA, Kind: kind, From: from, To: to}, task, workers, err)
			}
		}
	}
}

func (p *planner) mixes() {
	for _, policy := range p.policies() {
		workers, err := p.crew(policy).at(roofline.RAM)
		for _, percent := range record.WritePercents() {
			task := cmp.Or(map[int64]kernels.Task{0: kernels.Task(record.Streams), 100: kernels.Task(record.Write)}[percent], kernels.Task(fmt.Sprint("mix", percent)))
			p.add(record.Name{Family: record.Mix, Level: roofline.RAM, Policy: policy, Amount: percent}, task, workers, err)
		}
	}
}

func (p *planner) intensities() {
	for _, level := range []roofline.Level{roofline.L2, roofline.RAM} {
		workers, err := p.crew(roofline.Single).at(level)
		for ops := int64(128); ops <= 32768; ops *= 2 {
			p.add(record.Name{Family: record.Intensity, Level: level, Amount: ops}, kernels.Task(fmt.Sprint("intensity", ops)), workers, err)
		}
	}
}
