package measure

import (
	"errors"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func (p *planner) needsTwoCores() error {
	if p.working < 2 {
		return errors.New("it needs two cores")
	}
	return nil
}

// sampledCPUs returns a few cores: the first to be used, which are spread over
// the nodes and L3 caches, and the next CPU after each, which is its likeliest hidden
// sibling. Where only one can work it is there twice, so that a skipped case has a name.
func (p *planner) sampledCPUs() (cpus []int) {
	for _, core := range p.cores {
		for _, cpu := range []int{core.cpu, core.cpu ^ 1} {
			usable := slices.ContainsFunc(p.cores, func(c usableCore) bool { return c.cpu == cpu })
			if usable && len(cpus) < record.MostSampledCores && !slices.Contains(cpus, cpu) {
				cpus = append(cpus, cpu)
			}
		}
	}
	slices.Sort(cpus)
	if p.needsTwoCores() != nil {
		return []int{cpus[0], cpus[0]}
	}
	return cpus
}

func twoWorkers(a, b int) []Worker { return []Worker{{CPU: a, FirstTouch: a}, {CPU: b, FirstTouch: b}} }

func (p *planner) addEachPair(family record.Family, m method) {
	cpus := p.sampledCPUs()
	for i, from := range cpus {
		for _, to := range cpus[i+1:] {
			p.add(record.Name{Family: family, From: from, To: to}, m, twoWorkers(from, to), p.needsTwoCores())
		}
	}
}

// atomics is the method of loops over package sync/atomic.
func atomics(loops loopMaker, metric metric) method {
	return method{
		builtIn: &kernels.Kernel{Name: "sync_atomic", Work: 1}, warmUp: refill(),
		loops: loops, metric: metric,
	}
}

func planCoreToCore(p *planner) { p.addEachPair(record.CoreToCore, atomics(relayLoops, timePerTurn)) }

func planPairs(p *planner) { p.addEachPair(record.Pair, arithmetic(task.Peak(roofline.Float32))) }

func planSharing(p *planner) {
	cpus := p.sampledCPUs()
	for _, lines := range []record.Kind{record.OneLine, record.OwnLines} {
		name := record.Name{Family: record.Sharing, Kind: lines}
		p.add(name, atomics(adderLoops, timePerUnit), twoWorkers(cpus[0], cpus[1]), p.needsTwoCores())
	}
}
