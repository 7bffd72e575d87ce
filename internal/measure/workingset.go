package measure

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

const (
	granule       = 2 * bytesize.KiB // what every kernel's step divides
	minWorkingSet = 4 * bytesize.KiB
	minRAMSet     = 256 * bytesize.MiB
	ramOverCaches = 8
	deepestCache  = 4
)

// Worker is one CPU's part in a case.
type Worker struct {
	CPU        int
	FirstTouch int   // the CPU that touches its memory first
	Bytes      int64 // its working set

	moves      bool // its working set may take another place in its arena for each window
	line       int  // from one node of a chase to the next
	chased     bool // its memory holds a chase
	window     int  // within which its chase stays at a time, or 0
	smallPages bool
	node       *int  // the NUMA node that its memory must be on, if any
	share      int64 // its part of the cache that the case names
	innerShare int64 // and of the cache before that
	ownsCache  bool  // no other worker uses the former
	l2Share    int64 // set in L3 cases only
}

func (w Worker) partlyL2() bool { return w.Bytes < 2*w.l2Share }

// withOverrides returns a copy of host with the cache sizes that the user gave.
func withOverrides(host *topology.Host, sizes map[roofline.Level]int64) *topology.Host {
	h := *host
	h.Caches = slices.Clone(h.Caches)
	for level, size := range sizes {
		number := record.CacheNumber(level)
		for _, core := range h.Cores {
			c := h.CacheOf(core.CPUs[0], number)
			if c == nil {
				h.Caches = append(h.Caches, assumedCache(&h, core, number))
				c = &h.Caches[len(h.Caches)-1]
			}
			c.Size, c.Confidence = size, topology.Inferred
		}
	}
	return &h
}

// assumedCache takes an undeclared L3 to serve its package, and any other level its core.
func assumedCache(h *topology.Host, core topology.Core, level int) topology.Cache {
	c := topology.Cache{Level: level, Kind: topology.Unified, LineSize: h.Caches[0].LineSize}
	for _, other := range h.Cores {
		if other.CPUs[0] == core.CPUs[0] || level == 3 && other.Package == core.Package {
			c.CPUs = append(c.CPUs, other.CPUs...)
		}
	}
	return c
}

// group is a set of workers and the caches that they share.
type group struct {
	host    *topology.Host
	cores   []usableCore
	caches  [][deepestCache + 1]*topology.Cache // by worker, then level
	sharers map[*topology.Cache]int64
}

func newGroup(host *topology.Host, cores []usableCore) group {
	c := group{host, cores, make([][deepestCache + 1]*topology.Cache, len(cores)), map[*topology.Cache]int64{}}
	for i, s := range cores {
		for level := 1; level <= deepestCache; level++ {
			if cache := host.CacheOf(s.cpu, level); cache != nil {
				c.caches[i][level] = cache
				c.sharers[cache]++
			}
		}
	}
	return c
}

// share returns a worker's part of its cache at level, or 0 if it has none.
func (c group) share(worker, level int) int64 {
	if cache := c.caches[worker][level]; cache != nil {
		return cache.Size / c.sharers[cache]
	}
	return 0
}

// workers returns the group without memory.
func (c group) workers() []Worker {
	workers := make([]Worker, len(c.cores))
	for i, core := range c.cores {
		workers[i] = Worker{CPU: core.cpu, FirstTouch: core.cpu, line: 64}
		for _, cache := range c.caches[i] {
			if cache != nil {
				workers[i].line = max(workers[i].line, cache.LineSize)
			}
		}
	}
	return workers
}

// at returns the workers that have level, with working sets for it, or the reason why none lies in it.
// Low-power cores may lie outside the L3 that the others share.
func (c group) at(level roofline.Level) ([]Worker, error) {
	having := slices.DeleteFunc(slices.Clone(c.cores), func(core usableCore) bool {
		return level != roofline.RAM && c.host.CacheOf(core.cpu, record.CacheNumber(level)) == nil
	})
	if len(having) > 0 {
		c = newGroup(c.host, having)
	}
	return c.allAt(level)
}

// allAt is like at, but leaves no worker out.
func (c group) allAt(level roofline.Level) ([]Worker, error) {
	workers := c.workers()
	for i := range workers {
		w := &workers[i]
		if level == roofline.RAM {
			w.Bytes = c.ramSet()
		} else if err := c.sizeForCache(w, i, level); err != nil {
			return nil, err
		}
	}
	return workers, nil
}

func (c group) ramSet() int64 {
	var reached int64
	for cache := range c.sharers {
		reached += cache.Size
	}
	all := granule * int64(len(c.cores))
	return (max(minRAMSet, ramOverCaches*reached) + all - 1) / all * granule
}

func (c group) sizeForCache(w *Worker, i int, level roofline.Level) error {
	number := record.CacheNumber(level)
	if w.share = c.share(i, number); w.share == 0 {
		if slices.ContainsFunc(c.host.Caches, func(cache topology.Cache) bool { return cache.Level == number }) {
			return fmt.Errorf("CPU %d has no %s", w.CPU, level)
		}
		return fmt.Errorf("the host declares no %s; if it has one, give its size with --cache %[1]s=SIZE", level)
	}
	w.Bytes = w.share / 2
	inner := c.share(i, number-1)
	w.innerShare, w.ownsCache = inner, c.sharers[c.caches[i][number]] == 1
	if level == roofline.L3 && inner > 0 {
		if w.share < inner/2 {
			return fmt.Errorf("a worker's share of L3 (%s) is under half of its L2 (%s)",
				bytesize.Format(w.share), bytesize.Format(inner))
		}
		// Other tenants use L3 too, so stay well short of its declared size.
		w.Bytes, w.l2Share = min(4*inner, inner+w.share/2), inner
	}
	w.Bytes -= w.Bytes % granule
	w.moves = level != roofline.L3 // which takes too long to fill
	if w.Bytes < minWorkingSet || w.Bytes <= inner {
		return fmt.Errorf("a worker's share of %s (%s) is too small to measure apart from the level before it",
			level, bytesize.Format(w.share))
	}
	return nil
}
