package perfevent

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// zenGeneration returns 0 for a CPU before Zen 2 or after Zen 5.
func zenGeneration(family, model int) int {
	switch high := model >> 4; {
	case family == 0x17 && high >= 3:
		return 2
	case family == 0x19 && (high == 0 || high == 2 || high == 4 || high == 5):
		return 3
	case family == 0x19:
		return 4
	case family == 0x1A && (high <= 2 || high == 4 || high == 6 || high == 7):
		return 5
	}
	return 0
}

func zen(generation int) core {
	mispredicts := raw(topdown.BranchMisses, 0xC3, 0)
	dataMisses := map[int]int{2: 0xC8, 3: 0xE8, 4: 0xE8, 5: 0xE0}
	allRequests := map[int]int{2: 0xF9, 3: 0xF9, 4: 0xF9, 5: 0xF1}
	prefetches := map[int]int{2: 0xFF, 3: 0xFF, 4: 0xFF, 5: 0x1F}
	flops := map[int]int{2: 0xFF, 3: 0xFF, 4: 0x1F, 5: 0x0F}
	g := map[Group][]bundle{
		IPC:    {{raw(topdown.Cycles, 0x76, 0), raw(topdown.Instructions, 0xC0, 0)}},
		Branch: {{raw(topdown.Branches, 0xC2, 0), mispredicts}, {raw(topdown.ConditionalBranches, 0xD1, 0)}},
		DCache: {{raw(topdown.L1DAccesses, 0x29, 0x07), raw(topdown.L1DMisses, 0x60, dataMisses[generation])}},
		ICache: {{raw(topdown.L1IAccesses, 0x80, 0), raw(topdown.L1IMisses, 0x81, 0)}},
		Cache2: {{
			raw(topdown.L2Accesses, 0x60, allRequests[generation]), raw(topdown.L2Misses, 0x64, 0x09),
			raw(topdown.L2PrefetchHits, 0x70, prefetches[generation]),
			raw(topdown.L2PrefetchesFromL3, 0x71, prefetches[generation]),
			raw(topdown.L2PrefetchesFromRAM, 0x72, prefetches[generation]),
		}},
		Cache3: {{raw(topdown.L3Accesses, 0x04, 0xFF).on("amd_l3"), raw(topdown.L3Misses, 0x04, 0x01).on("amd_l3")}},
		TLB:    {{raw(topdown.DTLBMisses, 0x45, 0xF0), raw(topdown.ITLBMisses, 0x85, 0x07)}},
		// It can rise by more than 15 in a cycle, which takes a pair of counters.
		Float:  {{raw(topdown.FLOPs, 0x03, flops[generation]).taking(2)}},
		Memory: zenMemory(generation),
	}
	if generation >= 3 {
		g[Branch][1] = append(g[Branch][1], raw(topdown.IndirectBranches, 0xCC, 0))
		g[ICache] = []bundle{{raw(topdown.L1IAccesses, 0x18E, 0x1F), raw(topdown.L1IMisses, 0x18E, 0x18)}}
		g[OpCache] = []bundle{{raw(topdown.OpCacheAccesses, 0x28F, 0x07), raw(topdown.OpCacheMisses, 0x28F, 0x04)}}
	}
	if generation < 4 {
		return core{counters: 6, groups: g}
	}
	const width, unused = "fp_ops_retired_by_width.", "de_no_dispatch_per_slot."
	g[TLB][0][1] = raw(topdown.ITLBMisses, 0x85, 0x0F)
	g[Float] = append(g[Float], bundle{
		raw(width+"all", 0x08, 0x3F), raw(width+"scalar_uops_retired", 0x08, 0x04),
		raw(width+"pack_128_uops_retired", 0x08, 0x08),
		raw(width+"pack_256_uops_retired", 0x08, 0x10), raw(width+"pack_512_uops_retired", 0x08, 0x20),
	})
	g[TopDown] = []bundle{{
		raw(unused+"no_ops_from_frontend", 0x1A0, 0x01), raw(unused+"backend_stalls", 0x1A0, 0x1E),
		raw(unused+"smt_contention", 0x1A0, 0x60),
		raw("de_src_op_disp.all", 0xAA, 0x07), raw("ex_ret_ops", 0xC1, 0),
	}}
	slots, restarts := 6, raw("resyncs_or_nc_redirects", 0x96, 0)
	if generation == 5 {
		slots, restarts = 8, raw("bp_redirects.resync", 0x9F, 0x01)
	}
	g[TopDown2] = []bundle{
		{raw("ex_no_retire.not_complete", 0xD6, 0x02), raw("ex_no_retire.load_not_complete", 0xD6, 0xA2)},
		{mispredicts, restarts},
		{raw(unused+"no_ops_from_frontend.whole_cycles", 0x1A0, 0x01, fmt.Sprintf("cmask=%d", slots))},
		{raw("ex_ret_ucode_ops", 0x1C2, 0)},
	}
	return core{counters: 6, groups: g, pipeline: topdown.Pipeline{Width: float64(slots)}}
}

// zenMemory counts each DRAM channel apart; counts of one name add up.
func zenMemory(generation int) (bundles []bundle) {
	const channelStep = 0x40
	add := func(channels, first int, umasks ...int) {
		for channel := range channels {
			for _, umask := range umasks {
				bundles = append(bundles, bundle{raw(topdown.DRAMLines, first+channel*channelStep, umask).on("amd_df")})
			}
		}
	}
	switch generation {
	case 2, 3:
		add(8, 0x07, 0x38)
	case 4: // reads and writes, by this processor and by the other
		add(12, 0x1F, 0x7FE, 0x7FF, 0xBFE, 0xBFF)
	default:
		bundles = []bundle{{raw(topdown.DRAMLines, 0x0A, 0).on("amd_umc_*")}}
	}
	return bundles
}
