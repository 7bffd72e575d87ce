package perfevent

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// intelCore returns the table for a model, and on a hybrid for one of its PMUs.
func intelCore(family, model int, pmu string, hasAVX512 bool) (core, bool) {
	if family == 18 && (model == 1 || model == 3) {
		table := novaLake(pmu, hasAVX512)
		if !isAtom(pmu) {
			table.groups[Branch] = append(table.groups[Branch], kindsOfBranch(0x07, 0x50))
		}
		return table, true
	} else if family != 6 {
		return core{}, false
	}
	table, known := intelByModel(model, pmu, hasAVX512)
	if known {
		table.groups[Branch] = append(table.groups[Branch], intelKindsOfBranch(model, pmu))
	}
	// From Granite Rapids and Sierra Forest on, each of a channel's two schedulers has its own
	// event. Kernels that do not know that give the first one's as cas_count_read and _write.
	if slices.Contains([]int{0xAD, 0xAE, 0xAF, 0xB6, 0xDD}, model) {
		const reads, writes = 0xCF, 0xF0
		line := func(scheduler, umask int) bundle {
			return bundle{raw(topdown.DRAMLines, 0x05+scheduler, umask).on("uncore_imc_[0-9]*")}
		}
		table.groups[Memory] = []bundle{line(0, reads), line(0, writes), line(1, reads), line(1, writes)}
	}
	return table, known
}

func intelByModel(model int, pmu string, hasAVX512 bool) (core, bool) {
	among := func(models ...int) bool { return slices.Contains(models, model) }
	hasLionCove := among(0xBD, 0xC5, 0xC6, 0xCC, 0xD5, 0xE5) // or Cougar Cove
	hybrid := among(0x97, 0x9A, 0xB7, 0xBA, 0xBF, 0xAA, 0xAC, 0xB5) || hasLionCove
	switch {
	case among(0x4E, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6, 0x55):
		return skylake(hasAVX512), true
	case among(0x7D, 0x7E, 0xA7, 0x8C, 0x8D):
		return iceLake(hasAVX512), true
	case among(0x6A, 0x6C):
		return iceLakeServer(hasAVX512), true
	case among(0xBE, 0xAF, 0xB6, 0xDD), hybrid && isAtom(pmu):
		return atom(), true
	case hasLionCove:
		return lionCove(hasAVX512), true
	case among(0x8F, 0xCF, 0xAD, 0xAE), hybrid:
		return goldenCove(hasAVX512), true
	}
	return core{}, false
}

// intelKindsOfBranch has its own list of models, since these masks change more often than the rest.
func intelKindsOfBranch(model int, pmu string) bundle {
	among := func(models ...int) bool { return slices.Contains(models, model) }
	switch {
	case among(0x4E, 0x5E, 0x8E, 0x9E, 0xA5, 0xA6, 0x55): // Skylake
		return bundle{raw(topdown.ConditionalBranches, 0xC4, 0x01)}
	case among(0xCC, 0xD5, 0xE5, 0xDD): // Cougar Cove and Darkmont
		return kindsOfBranch(0x07, 0x50)
	case among(0xBE, 0xAF, 0xB6), isAtom(pmu):
		return kindsOfBranch(0x7E, 0xEB)
	case among(0xBD, 0xC5, 0xC6): // Lion Cove
		return kindsOfBranch(0x111, 0x80)
	}
	return kindsOfBranch(0x11, 0x80)
}

func kindsOfBranch(conditional, indirect int) bundle {
	return bundle{raw(topdown.ConditionalBranches, 0xC4, conditional), raw(topdown.IndirectBranches, 0xC4, indirect)}
}

func isAtom(pmu string) bool { return pmu == "cpu_atom" || pmu == "cpu_lowpower" }

// intelArchitectural returns the events that every Intel core has.
func intelArchitectural() map[Group][]bundle {
	line := func(pmus, file string) bundle { return bundle{alias(topdown.DRAMLines, file).on(pmus)} }
	return map[Group][]bundle{
		IPC:    {{raw(topdown.Cycles, 0x3C, 0).taking(0), raw(topdown.Instructions, 0xC0, 0).taking(0)}},
		Branch: {{raw(topdown.Branches, 0xC4, 0), raw(topdown.BranchMisses, 0xC5, 0)}},
		Cache3: {{raw(topdown.L3Accesses, 0x2E, 0x4F), raw(topdown.L3Misses, 0x2E, 0x41)}},
		// Servers have the first pair, and clients one of the others.
		Memory: {
			line("uncore_imc_[0-9]*", "cas_count_read"), line("uncore_imc_[0-9]*", "cas_count_write"),
			line("uncore_imc", "data_reads"), line("uncore_imc", "data_writes"),
			line("uncore_imc_free_running_*", "data_read"), line("uncore_imc_free_running_*", "data_write"),
		},
	}
}

func intelBigCore(hasAVX512 bool, dataWalks, codeWalks int) map[Group][]bundle {
	g := intelArchitectural()
	g[DCache] = []bundle{{raw(topdown.L1DAccesses, 0xD0, 0x81), raw(topdown.L1DMisses, 0xD1, 0x08)}}
	g[ICache] = []bundle{{raw(topdown.L1IMisses, 0x24, 0xE4)}}
	g[Cache2] = []bundle{{raw(topdown.L2Accesses, 0x24, 0xFF), raw(topdown.L2Misses, 0x24, 0x3F)}}
	g[OpCache] = []bundle{{raw(topdown.OpCacheHits, 0x79, 0x08), raw(topdown.OpCacheMisses, 0x79, 0x04)}}
	g[TLB] = []bundle{{raw(topdown.DTLBMisses, dataWalks, 0x0E), raw(topdown.ITLBMisses, codeWalks, 0x0E)}}
	for i, width := range []string{"scalar", "128b_packed", "256b_packed", "512b_packed"} {
		if name := topdown.Event("fp_arith_inst_retired." + width); i < 3 || hasAVX512 {
			g[Float] = append(g[Float],
				bundle{raw(name+"_double", 0xC7, 1<<(2*i)), raw(name+"_single", 0xC7, 2<<(2*i))})
		}
	}
	return g
}

// intelSecondLevel is for the cores without one built in.
func intelSecondLevel(width int, storeTerms ...string) []bundle {
	return []bundle{
		{raw("uops_issued.any", 0x0E, 0x01), raw("idq.ms_uops", 0x79, 0x30)},
		{raw(topdown.BranchMisses, 0xC5, 0), raw("machine_clears.count", 0xC3, 0x01, "cmask=1", "edge=1")},
		{
			raw("cycle_activity.stalls_mem_any", 0xA3, 0x14, "cmask=20"),
			raw("cycle_activity.stalls_total", 0xA3, 0x04, "cmask=4"),
			raw("exe_activity.bound_on_stores", 0xA6, 0x40, storeTerms...),
		},
		{raw("exe_activity.1_ports_util", 0xA6, 0x02), raw("exe_activity.2_ports_util", 0xA6, 0x04)},
		{raw("idq_uops_not_delivered.cycles_0_uops_deliv.core", 0x9C, 0x01, fmt.Sprintf("cmask=%d", width))},
	}
}

func skylake(hasAVX512 bool) core {
	g := intelBigCore(hasAVX512, 0x08, 0x85)
	g[TopDown] = []bundle{{
		raw("idq_uops_not_delivered.core", 0x9C, 0x01), raw("uops_issued.any", 0x0E, 0x01),
		raw("uops_retired.retire_slots", 0xC2, 0x02), raw("int_misc.recovery_cycles", 0x0D, 0x01),
	}}
	g[TopDown2] = intelSecondLevel(4)
	return core{
		counters: 4, groups: g,
		caveat: "On this CPU, the slots that a busy SMT sibling takes count as backend.",
	}
}

// slotsLeader must lead the group of the built-in metrics, or the kernel refuses them.
const slotsLeader topdown.Event = "slots"

func builtInMetrics(names ...topdown.Event) []bundle {
	b := bundle{alias(slotsLeader, string(slotsLeader))}
	for _, name := range append([]topdown.Event{
		"topdown-retiring", "topdown-bad-spec",
		"topdown-fe-bound", "topdown-be-bound",
	}, names...) {
		b = append(b, alias(name, string(name)))
	}
	return []bundle{b}
}

// Of the eight counters from Ice Lake on, many events can use only the first four.
func iceLake(hasAVX512 bool) core {
	g := intelBigCore(hasAVX512, 0x08, 0x85)
	g[TopDown], g[TopDown2] = builtInMetrics(), intelSecondLevel(5, "cmask=2")
	g[TopDown][0] = append(g[TopDown][0],
		raw("int_misc.uop_dropping", 0x0D, 0x10), raw("int_misc.clears_count", 0x0D, 0x01, "cmask=1", "edge=1"))
	return core{counters: 4, groups: g}
}

// Intel lists no event for all of the server part's L2 requests. These are those for reads, for ownership and for code.
func iceLakeServer(hasAVX512 bool) core {
	table := iceLake(hasAVX512)
	table.groups[Cache2] = []bundle{{raw(topdown.L2Accesses, 0x24, 0xE1|0xE2|0xE4), raw(topdown.L2Misses, 0x24, 0x27)}}
	return table
}

func goldenCove(hasAVX512 bool) core {
	table := lionCove(hasAVX512)
	table.groups[TopDown][0] = append(table.groups[TopDown][0], raw("int_misc.uop_dropping", 0xAD, 0x10))
	return table
}

func novaLake(pmu string, hasAVX512 bool) core {
	if isAtom(pmu) {
		return atom()
	}
	table := lionCove(hasAVX512)
	table.groups[DCache] = []bundle{{raw(topdown.L1DAccesses, 0xD0, 0x81), raw(topdown.L1DMisses, 0xD1, 0x10)}}
	return table
}

// The second level costs no counter here, so it is always in the group.
func lionCove(hasAVX512 bool) core {
	g := intelBigCore(hasAVX512, 0x12, 0x11)
	g[TopDown], g[TopDown2] = builtInMetrics("topdown-heavy-ops", "topdown-br-mispredict",
		"topdown-fetch-lat", "topdown-mem-bound"), []bundle{}
	return core{counters: 4, groups: g}
}

// atom takes its top-down codes from sysfs, since they change with each generation.
func atom() core {
	g := intelArchitectural()
	g[ICache] = []bundle{{raw(topdown.L1IAccesses, 0x80, 0x03), raw(topdown.L1IMisses, 0x80, 0x02)}}
	g[TLB] = []bundle{{raw(topdown.DTLBMisses, 0x08, 0x0E), raw(topdown.ITLBMisses, 0x85, 0x0E)}}
	g[TopDown] = []bundle{builtInMetrics()[0][1:]}
	for i := range g[TopDown][0] {
		g[TopDown][0][i].counters = 1
	}
	return core{counters: 6, groups: g}
}
