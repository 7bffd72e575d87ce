package measure

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func reading(level roofline.Level) method { return bandwidth(task.Move(record.Read), level) }

func planMemory(p *planner) {
	for _, level := range record.Levels() {
		for _, policy := range p.policies() {
			workers, err := p.groups[policy].at(level)
			for _, mode := range record.Modes(level) {
				m := bandwidth(task.Move(mode), level)
				if level == roofline.RAM && mode != record.Read {
					m.streams = 2
				}
				p.add(record.Name{Family: record.Memory, Level: level, Policy: policy, Mode: mode}, m, workers, err)
			}
		}
	}
}

func planScaling(p *planner) {
	if !p.wants(roofline.Physical) {
		return
	}
	var counts []int
	for n := 1; n < p.working; n *= 2 {
		counts = append(counts, n)
	}
	for _, level := range record.Levels() {
		for _, n := range append(counts, p.working) {
			workers, err := newGroup(p.host, p.cores[:n]).at(level)
			p.add(record.Name{Family: record.Scaling, Level: level, Workers: n}, reading(level), workers, err)
		}
	}
}

// planAccess leaves out L1, where the order of reads makes no difference.
func planAccess(p *planner) {
	for _, level := range record.Levels()[1:] {
		for _, policy := range p.policies() {
			workers, err := p.groups[policy].at(level)
			name := func(pattern record.Pattern) record.Name {
				return record.Name{Family: record.Access, Level: level, Policy: policy, Pattern: pattern}
			}
			for _, pattern := range []record.Pattern{record.Random, record.Strided} {
				scattered, tooSmall := powersOfTwo(workers)
				p.add(name(pattern), bandwidth(task.Access(pattern), level), scattered, errors.Join(err, tooSmall))
			}
			for _, pattern := range []record.Pattern{record.UnitStride, record.Prefetch, record.Streams} {
				p.add(name(pattern), bandwidth(task.Access(pattern), level), workers, err)
			}
			if far, hasOtherNode := p.withRemoteMemory(workers); level == roofline.RAM && hasOtherNode {
				p.add(name(record.Remote), bandwidth(task.Access(record.Streams), level), far, nil)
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

func planMixes(p *planner) {
	for _, policy := range p.policies() {
		workers, err := p.groups[policy].at(roofline.RAM)
		for _, percent := range record.WritePercents() {
			name := record.Name{Family: record.Mix, Level: roofline.RAM, Policy: policy, WritePercent: percent}
			p.add(name, bandwidth(mixTask(percent), roofline.RAM), workers, err)
		}
	}
}

func mixTask(writePercent int) task.Name {
	switch writePercent {
	case 0:
		return task.Access(record.Streams)
	case 100:
		return task.Move(record.Write)
	}
	return task.Mix(writePercent)
}
