package topology

import (
	"cmp"
	"slices"
)

// classGap is the least speed ratio that parts two classes of one design.
// Favoured cores boost a few percent higher than their twins; compact cores
// such as Zen 5c run a third slower.
const classGap = 1.15

// tier is what a core's design is made for.
type tier int

const (
	lowPower tier = iota - 2
	efficient
	ordinary // also any design that is not known
	prime
)

// design is a kind of core, as the host names it.
type design struct {
	name string
	tier tier
}

// classify numbers the core classes, fastest first. Cores differ in class when
// their design, their L1 or L2 size, or their speed does. L3 and SMT do not
// count: dies may differ in L3, and a sibling may be offline.
// It reports whether the host gave evidence for their order.
func (h *Host) classify(designOf func(cpu int) design) (isRanked bool) {
	type shape struct {
		design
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
		shapes[i], order[i] = shape{designOf(cpu), size(cpu, 1), size(cpu, 2)}, i
	}
	// An efficient core is slower even at a higher clock. A prime one may have a successor that is not known here.
	byEvidence := func(i, j int) int {
		a, b := shapes[i].tier, shapes[j].tier
		return cmp.Or(cmp.Compare(min(b, ordinary), min(a, ordinary)), cmp.Compare(h.Cores[j].Speed, h.Cores[i].Speed), cmp.Compare(b, a))
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(byEvidence(i, j), cmp.Compare(len(h.Cores[j].CPUs), len(h.Cores[i].CPUs)), cmp.Compare(shapes[j].l1, shapes[i].l1))
	})
	slowest := map[shape]*Core{}
	var firstOfClass []int
	isRanked = true
	for _, i := range order {
		core, peer := &h.Cores[i], slowest[shapes[i]]
		if peer != nil && (core.Speed == 0 || float64(peer.Speed) < classGap*float64(core.Speed)) {
			core.Class = peer.Class
		} else {
			core.Class = len(firstOfClass)
			isRanked = isRanked && (core.Class == 0 || byEvidence(firstOfClass[core.Class-1], i) != 0)
			firstOfClass = append(firstOfClass, i)
		}
		slowest[shapes[i]] = core
	}
	return isRanked
}

// rankByProbe orders the classes by the speed that a probe finds on one allowed CPU of each. A class that
// the process may not use goes last. It reports false, and changes nothing, if a probe fails by returning 0.
func (h *Host) rankByProbe(speedOf func(cpu int) int64) bool {
	speeds := map[int]int64{}
	var classes []int
	for _, core := range h.Cores {
		if !slices.Contains(classes, core.Class) {
			classes = append(classes, core.Class)
		}
		for _, cpu := range core.CPUs {
			if speeds[core.Class] == 0 && slices.Contains(h.Allowed, cpu) {
				speeds[core.Class] = speedOf(cpu)
				if speeds[core.Class] == 0 {
					return false
				}
			}
		}
	}
	slices.SortFunc(classes, func(a, b int) int { return cmp.Or(cmp.Compare(speeds[b], speeds[a]), a-b) })
	for i := range h.Cores {
		core := &h.Cores[i]
		core.Speed, core.Class = speeds[core.Class], slices.Index(classes, core.Class)
	}
	return true
}
