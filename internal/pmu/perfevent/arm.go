package perfevent

import "github.com/ridgeline-go/ridgeline/internal/pmu/topdown"

// The part numbers of Arm's Neoverse cores.
const (
	neoverseN1 = 0xD0C
	neoverseV1 = 0xD40
	neoverseN2 = 0xD49
	neoverseV2 = 0xD4F
	neoverseV3 = 0xD84
	neoverseN3 = 0xD8E
)

// neoverse takes the length of an SVE vector as the kernel gives it, or 0 for the core's own.
func neoverse(part, variant, revision, vectorBytes int) (core, bool) {
	pipeline, known := map[int]topdown.Pipeline{
		neoverseN1: {}, neoverseV1: {Width: 8, FrontendRecovery: 4},
		neoverseN2: {Width: 5, FrontendRecovery: 1, BackendRecovery: 3},
		neoverseV2: {Width: 8, FrontendRecovery: 1, BackendRecovery: 3},
		neoverseV3: {Width: 10}, neoverseN3: {Width: 5},
	}[part]
	if part == neoverseN2 && variant == 0 && revision < 3 {
		pipeline.StallExcess = 1
	}
	pipeline.VectorBits = 128
	if part == neoverseV1 {
		pipeline.VectorBits = 256
	}
	if vectorBytes > 0 {
		pipeline.VectorBits = min(pipeline.VectorBits, float64(8*vectorBytes))
	}
	pair := func(a topdown.Event, aCode int, b topdown.Event, bCode int) []bundle {
		return []bundle{{raw(a, aCode, 0), raw(b, bCode, 0)}}
	}
	g := map[Group][]bundle{
		IPC:    {{raw(topdown.Cycles, 0x11, 0).taking(0), raw(topdown.Instructions, 0x08, 0)}},
		Branch: pair(topdown.Branches, 0x21, topdown.BranchMisses, 0x22),
		DCache: pair(topdown.L1DAccesses, 0x04, topdown.L1DMisses, 0x03),
		ICache: pair(topdown.L1IAccesses, 0x14, topdown.L1IMisses, 0x01),
		Cache2: pair(topdown.L2Accesses, 0x16, topdown.L2Misses, 0x17),
		Cache3: pair(topdown.L3Accesses, 0x36, topdown.L3Misses, 0x37),
		TLB:    pair(topdown.DTLBMisses, 0x34, topdown.ITLBMisses, 0x35),
	}
	if part == neoverseN1 {
		g[TopDown] = pair("stalled-cycles-frontend", 0x23, "stalled-cycles-backend", 0x24)
		return core{
			counters: 6, groups: g,
			caveat: "Neoverse N1 does not count slots, so stalled cycles stand in for the top-down shares.",
		}, true
	}
	g[Float] = pair("fp_scale_ops_spec", 0x80C0, "fp_fixed_ops_spec", 0x80C1)
	recovery := raw("br_mis_pred", 0x10, 0)
	// This event sees only loads that miss the core's last cache, so it cannot split the backend.
	g[TopDown2] = pair("stalled-cycles-backend", 0x24, "stall_backend_mem", 0x4005)
	if part == neoverseV3 || part == neoverseN3 {
		recovery = raw("stall_frontend_flush", 0x8162, 0)
		g[TopDown2] = pair("stalled-cycles-backend", 0x24, "stall_backend_membound", 0x8164)
	}
	g[TopDown] = []bundle{{
		raw("stall_slot", 0x3F, 0), raw("stall_slot_frontend", 0x3E, 0), raw("stall_slot_backend", 0x3D, 0),
		raw("op_retired", 0x3A, 0), raw("op_spec", 0x3B, 0), recovery,
	}}
	return core{counters: 6, groups: g, pipeline: pipeline}, known
}
