package measure

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func reading(level roofline.Level) method { return moving(record.Read, level) }

// moving is the method of a Memory case.
func moving(mode record.Mode, level roofline.Level) method {
	m := bandwidth(task.Move(mode), level)
	m.preferred, m.leavesZeros = usuallyFastest(mode, level), mode == record.Zero
	// String instructions write whole lines without reading them. In a cache the
	// lines are there anyway, and at RAM that is what sets the _nt modes apart.
	switch inCache := level != roofline.RAM; {
	case inCache && mode == record.Write, mode == record.WriteNT:
		m.byString = task.ByString(record.Write)
	case inCache && mode == record.Copy, mode == record.CopyNT:
		m.byString = task.ByString(record.Copy)
	case mode == record.Zero:
		m.byString = task.ByString(record.Zero)
	}
	return m
}

// usuallyFastest returns method.preferred. The trial overrules it where another kernel clearly
// wins, and a good default keeps near ties from falling one way in one run and the other in the next.
func usuallyFastest(mode record.Mode, level roofline.Level) []string {
	switch {
	case level == roofline.L1 && mode == record.Read:
		return []string{"_long"}
	case level == roofline.L1:
		return nil
	case level == roofline.L2 && mode == record.Read:
		return []string{"avx_read_x2"} // as fast as any when alone, and steadier beside a sibling
	case level == roofline.L2 && mode == record.Write:
		return []string{"_x2"}
	case level != roofline.RAM && mode == record.Copy, level == roofline.L3 && mode == record.Write:
		return []string{"rep_movs_copy", "rep_stos_write"}
	case level == roofline.L2, mode == record.Zero:
		return nil
	case mode == record.Read:
		return []string{"avx_read_x4", "_x4"}
	// Past L2, the widest vectors gain nothing, and 256-bit ones store a little faster.
	case level == roofline.L3, mode == record.Copy, mode == record.Triad:
		return []string{"avx_" + string(mode) + "_x1_prefetch"}
	}
	return []string{"avx_" + string(mode) + "_x2", "_x2"}
}

// inRunOrder takes teams from the smallest up, and in L3 starts with the largest.
// An L3 that has had little to do can run a quarter slower, until it has been kept busy for a while. All cores do that sooner.
func inRunOrder[Team roofline.Policy | int](level roofline.Level, teams []Team) []Team {
	if level == roofline.L3 {
		teams = slices.Clone(teams)
		slices.Reverse(teams)
	}
	return teams
}

func planMemory(p *planner) {
	for _, level := range record.Levels() {
		for _, policy := range inRunOrder(level, p.policies()) {
			workers, err := p.groups[policy].at(level)
			for _, mode := range record.Modes(level) {
				name := record.Name{Family: record.Memory, Level: level, Policy: policy, Mode: mode}
				p.add(name, moving(mode, level), workers, err)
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
		for _, n := range inRunOrder(level, append(counts, p.working)) {
			workers, err := newGroup(p.host, p.cores[:n]).allAt(level)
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
				m := bandwidth(task.Access(pattern), level)
				m.scatters = true
				p.add(name(pattern), m, scattered, errors.Join(err, tooSmall))
			}
			for _, pattern := range []record.Pattern{record.UnitStride, record.Prefetch, record.Streams} {
				m := bandwidth(task.Access(pattern), level)
				if level == roofline.L2 {
					m.preferred = []string{"_short", "avx_streams_x4"}
				}
				p.add(name(pattern), m, workers, err)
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
			return nil, errors.New("the pattern needs a working set that is a power of two, " +
				"and none lies in this share of L3")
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
