package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
)

// allocate gives the cases their memory. What the system refuses costs only the cases that need it.
func (s *Session) allocate(ctx context.Context) error {
	if whole := (layout{}).with(s.Cases...); whyRefused(whole.sizes()) != nil {
		s.keepFitting(func(l layout) error { return whyRefused(l.sizes()) })
	}
	s.layout = layout{}.with(s.Cases...)
	sizes := s.onWholeHugePages(team.HugePage())
	if whyRefused(sizes) != nil {
		sizes = s.layout.sizes()
	}
	if err := s.touch(ctx, sizes); err != nil {
		return err
	}
	s.skipMisplaced()
	return s.whyEmpty()
}

func (l layout) sizes() map[blockID]int64 {
	sizes := map[blockID]int64{}
	for id, b := range l {
		sizes[id] = b.size()
	}
	return sizes
}

// whyRefused tries whether the process may have all these blocks at once, as under ulimit -v or -d it may not.
func whyRefused(sizes map[blockID]int64) error {
	// Go ends a process whose heap cannot grow. So the blocks leave it one arena, or half of the room if that is less.
	const arena = 64 * bytesize.MiB
	var forTheRuntime int64 = team.Granule
	for _, size := range sizes {
		forTheRuntime = min(arena, forTheRuntime+size)
	}
	for _, size := range append(slices.Collect(maps.Values(sizes)), forTheRuntime) {
		block, err := team.Map(size)
		if err != nil {
			return fmt.Errorf("the system refuses its memory (%w); ulimit -v or -d may be the cause", err)
		}
		defer block.Free()
	}
	return nil
}

// onWholeHugePages returns the blocks' sizes, rounded up as far as the budget goes. The largest gain most.
func (s *Session) onWholeHugePages(hugePage int64) map[blockID]int64 {
	sizes := s.layout.sizes()
	spare, wanted := s.Options.Budget-s.layout.size(), s.layout.size()
	for _, id := range slices.SortedFunc(maps.Keys(sizes), func(a, b blockID) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), a.cpu-b.cpu, a.firstTouch-b.firstTouch)
	}) {
		if more := roundUp(sizes[id], hugePage) - sizes[id]; !id.smallPages {
			wanted += more
			if more <= spare {
				sizes[id], spare = sizes[id]+more, spare-more
			}
		}
	}
	if wanted > s.Options.Budget {
		s.Warnings = append(s.Warnings, fmt.Sprintf("A huge page here is %s, and the budget has too few for all workers. --budget %s would do.",
			bytesize.Format(hugePage), bytesize.Flag(wanted)))
	}
	return sizes
}

// touch has each block touched first by its CPU, all CPUs at once.
func (s *Session) touch(ctx context.Context, sizes map[blockID]int64) error {
	ofToucher := map[int][]blockID{}
	for id := range sizes {
		ofToucher[id.firstTouch] = append(ofToucher[id.firstTouch], id)
	}
	touchers := slices.Sorted(maps.Keys(ofToucher))
	blocks, errs := make([]map[blockID]*team.Block, len(touchers)), make([]error, len(touchers))
	s.team.Do(touchers, func(i int) {
		blocks[i] = map[blockID]*team.Block{}
		for _, id := range ofToucher[touchers[i]] {
			if ctx.Err() != nil {
				return
			}
			block, err := team.Allocate(sizes[id], team.Placement{SmallPages: id.smallPages, Stay: id.firstTouch != id.cpu})
			if err != nil {
				errs[i] = fmt.Errorf("the system granted %s of memory, and then refused it: %w", bytesize.Format(sizes[id]), err)
				return
			}
			blocks[i][id] = block
		}
	})
	s.blocks = map[blockID]*team.Block{}
	for _, own := range blocks {
		maps.Copy(s.blocks, own)
	}
	return errors.Join(ctx.Err(), cmp.Or(errs...))
}

// skipMisplaced leaves out the cases whose memory is not sure to be on the NUMA node that they name.
func (s *Session) skipMisplaced() {
	nodes := map[blockID]int{}
	whyNot := func(w Worker) error {
		block := s.blocks[w.block()]
		if _, isKnown := nodes[w.block()]; !isKnown {
			nodes[w.block()] = block.Node()
		}
		if nodes[w.block()] != *w.node {
			return fmt.Errorf("its memory could not be confirmed to lie on NUMA node %d, which may be full, "+
				"or barred by a cpuset or a memory policy", *w.node)
		}
		return block.Wanders
	}
	s.Cases = slices.DeleteFunc(s.Cases, func(c *Case) bool {
		for _, w := range c.Workers {
			if w.node == nil {
				continue
			}
			if err := whyNot(w); err != nil {
				s.skip(c.Name, err.Error())
				return true
			}
		}
		return false
	})
}
