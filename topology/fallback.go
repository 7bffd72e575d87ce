package topology

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
)

const typicalLineSize = 64

// typicalSize errs low, so that a working set is more likely to fit its level.
func typicalSize(level int) int64 {
	switch level {
	case 1:
		return 32 * bytesize.KiB
	case 2:
		return 256 * bytesize.KiB
	default:
		return 4 * bytesize.MiB
	}
}

// completeCaches supplies what the operating system left out, from the
// processor's own description of one core's caches or else from typical
// values. It never invents an L3.
func (h *Host) completeCaches(described []Cache) {
	if len(described) == 0 {
		described = []Cache{{Level: 1, Kind: Data}, {Level: 2, Kind: Unified}}
	}
	undescribed := slices.DeleteFunc(slices.Clone(h.Cores), func(core Core) bool {
		return slices.ContainsFunc(h.Caches, func(c Cache) bool { return slices.Contains(c.CPUs, core.CPUs[0]) })
	})
	for _, c := range described {
		h.addInstances(c, undescribed)
	}
	for i := range h.Caches {
		c := &h.Caches[i]
		if c.Size == 0 {
			c.Size, c.Confidence = typicalSize(c.Level), Fallback
		}
		if c.LineSize < 16 || c.LineSize > 1024 || c.LineSize&(c.LineSize-1) != 0 {
			c.LineSize = typicalLineSize
		}
	}
	slices.SortStableFunc(h.Caches,
		func(a, b Cache) int { return cmp.Or(a.Level-b.Level, cmp.Compare(a.Kind, b.Kind)) })
}

// addInstances gives each core its own L1 or L2, and each package one L3.
func (h *Host) addInstances(c Cache, cores []Core) {
	instance := map[int]int{}
	for owner, core := range cores {
		if c.Level >= 3 {
			owner = core.Package
		}
		if _, exists := instance[owner]; !exists {
			instance[owner] = len(h.Caches)
			h.Caches = append(h.Caches, c)
		}
		cpus := &h.Caches[instance[owner]].CPUs
		*cpus = slices.Sorted(slices.Values(slices.Concat(*cpus, core.CPUs)))
	}
}
