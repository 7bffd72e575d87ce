package measure

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	chaseTask kernels.Task = "chase"
	clockTask kernels.Task = "clock"
)

// planFamilies lists every case, in the order in which `go test` runs the families.
func (p *planner) planFamilies() {
	p.clock()
	p.compute()
	if !p.Options.Quick {
		p.ceilings()
	}
	p.matrix()
	if !p.Options.SkipLatency {
		p.latency()
	}
	p.memory()
	p.scaling()
	if !p.Options.Quick {
		p.access()
		p.sweep()
	}
	if p.Options.Deep {
		p.deep()
	}
}

func (p *planner) clock() {
	for _, policy := range p.policies() {
		p.add(record.Name{Family: record.Clock, Policy: policy}, clockTask, p.crew(policy).workers(), nil)
	}
}

func (p *planner) compute() {
	for _, dtype := range record.DTypes() {
		for _, policy := range p.policies() {
			name := record.Name{Family: record.Compute, DType: dtype, Policy: policy}
			p.add(name, kernels.Task(dtype), p.crew(policy).workers(), nil)
		}
	}
}

// matrix lists nothing on a CPU without a matrix unit, which is no gap.
func (p *planner) matrix() {
	for _, dtype := range record.DTypes() {
		task := kernels.Task(string(dtype) + "/matrix")
		for i := 0; i < len(p.policies()) && len(kernels.For(task)) > 0; i++ {
			policy := p.policies()[i]
			p.add(record.Name{Family: record.Matrix, DType: dtype, Policy: policy}, task, p.crew(policy).workers(), nil)
		}
	}
}

func (p *planner) ceilings() {
	floatKinds := []record.Kind{record.ScalarChain, record.Scalar, record.SIMD128, record.SIMD256, record.SIMD512, record.FMAAdd}
	for _, row := range []struct {
		dtype roofline.DType
		kinds []record.Kind
	}{
		{roofline.Float64, floatKinds},
		{roofline.Float32, floatKinds},
		{roofline.Int64, []record.Kind{record.Scalar, record.Logic}},
		{roofline.Int8, []record.Kind{record.Shuffle}},
	} {
		for _, policy := range p.policies() {
			for _, kind := range row.kinds {
				name := record.Name{Family: record.Ceiling, DType: row.dtype, Policy: policy, Kind: kind}
				p.add(name, kernels.Task(string(row.dtype)+"/"+string(kind)), p.crew(policy).workers(), nil)
			}
		}
	}
}

func (p *planner) latency() {
	for _, level := range record.Levels() {
		for _, policy := range p.policies() {
			workers, err := p.crew(policy).at(level)
			p.add(record.Name{Family: record.Latency, Level: level, Policy: policy}, chaseTask, workers, err)
		}
	}
}

func (p *planner) memory() {
	for _, level := range record.Levels() {
		for _, policy := range p.policies() {
			workers, err := p.crew(policy).at(level)
			for _, mode := range record.Modes(level) {
				p.add(record.Name{Family: record.Memory, Level: level, Policy: policy, Mode: mode}, kernels.Task(mode), workers, err)
			}
		}
	}
}

func (p *planner) scaling() {
	if !p.wants(roofline.Physical) {
		return
	}
	var counts []int
	for n := 1; n < p.working; n *= 2 {
		counts = append(counts, n)
	}
	for _, level := range record.Levels() {
		for _, n := range append(counts, p.working) {
			workers, err := newCrew(p.host, p.seats[:n]).at(level)
			p.add(record.Name{Family: record.Scaling, Level: level, Workers: n}, kernels.Task(record.Read), workers, err)
		}
	}
}

// access leaves out L1, where the order of reads makes no difference.
func (p *planner) access() {
	for _, level := range record.Levels()[1:] {
		for _, policy := range p.policies() {
			workers, err := p.crew(policy).at(level)
			name := func(pattern record.Pattern) record.Name {
				return record.Name{Family: record.Access, Level: level, Policy: policy, Pattern: pattern}
			}
			for _, pattern := range []record.Pattern{record.Random, record.Strided} {
				scattered, tooSmall := powersOfTwo(workers)
				p.add(name(pattern), kernels.Task(pattern), scattered, errors.Join(err, tooSmall))
			}
			for _, pattern := range []record.Pattern{record.UnitStride, record.Prefetch, record.Streams} {
				p.add(name(pattern), kernels.Task(pattern), workers, err)
			}
			if level == roofline.RAM {
				if far, hasOtherNode := p.withRemoteMemory(workers); hasOtherNode {
					p.add(name(record.Remote), kernels.Task(record.Streams), far, nil)
				}
			}
		}
	}
}

// powersOfTwo rounds working sets down, as the scattered patterns need.
func powersOfTwo(workers []Worker) ([]Worker, error) {
	workers = slices.Clone(workers)
	for i := range workers {
		w := &workers[i]
		w.Bytes = 1 << (bits.Len64(uint64(w.Bytes)) - 1)
		if w.Bytes <= w.l2Share {
			return nil, errors.New("the pattern needs a working set that is a power of two, and none lies in this share of L3")
		}
	}
	return workers, nil
}

// withRemoteMemory has a CPU of the next NUMA node touch each worker's memory first.
func (p *planner) withRemoteMemory(workers []Worker) ([]Worker, bool) {
	var homes []seat
	nodeIndex := map[int]int{}
	for _, s := range p.seats {
		i := slices.IndexFunc(homes, func(home seat) bool { return home.Node == s.Node })
		if i < 0 {
			i, homes = len(homes), append(homes, s)
		}
		nodeIndex[s.cpu] = i
	}
	workers = slices.Clone(workers)
	for i, w := range workers {
		home := homes[(nodeIndex[w.CPU]+1)%len(homes)]
		workers[i].Home, workers[i].node = home.cpu, &home.Node
	}
	return workers, len(homes) > 1
}
