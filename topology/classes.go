package topology

import (
	"cmp"
	"slices"
)

// classGap is the least speed ratio that parts two classes of one design.
// Favoured cores boost a few percent higher than their twins; compact cores
// such as Zen 5c run a third slower.
const classGap = 1.15

// classify numbers the core classes, fastest first. Cores differ in class when
// their design, their L1 or L2 size, or their speed does. L3 and SMT do not
// count: dies may differ in L3, and a sibling may be offline.
func (h *Host) classify(design func(cpu int) string) {
	type shape struct {
		design string
		l1, l2 int64
	}
	size := func(cpu, level int) int64 {
		if c := h.CacheOf(cpu, level); c != nil {
			return c.Size
		}
		return 0
	}
	shapes := make([]shape, len(h.Cores))
	order := make([]int, len(h.Cores))
	for i, core := range h.Cores {
		cpu := core.CPUs[0]
		shapes[i], order[i] = shape{design(cpu), size(cpu, 1), size(cpu, 2)}, i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := h.Cores[i], h.Cores[j]
		return cmp.Or(cmp.Compare(b.Speed, a.Speed), cmp.Compare(len(b.CPUs), len(a.CPUs)),
			cmp.Compare(shapes[j].l1, shapes[i].l1))
	})
	slowest := map[shape]*Core{}
	classes := 0
	for _, i := range order {
		core, peer := &h.Cores[i], slowest[shapes[i]]
		if peer != nil && (core.Speed == 0 || float64(peer.Speed) < classGap*float64(core.Speed)) {
			core.Class = peer.Class
		} else {
			core.Class = classes
			classes++
		}
		slowest[shapes[i]] = core
	}
}
