package topdown

import (
	"cmp"
	"math"
)

// Slots says where the pipeline's slots went. A second-level field is a part
// of the one that it follows, and NaN if unknown.
type Slots struct {
	Total, SMT              float64
	Retiring, Heavy         float64
	Frontend, Latency       float64
	Backend, Memory         float64
	Speculation, Mispredict float64
}

// Pipeline holds what a core's formulas need besides counts. What is unknown is 0.
type Pipeline struct {
	Width      float64
	VectorBits float64 // of SVE
	// StallExcess is the slots in each cycle by which an erratum overcounts stalls.
	StallExcess float64
	// The cycles of each mispredict's recovery that the stall events blame on either end.
	FrontendRecovery, BackendRecovery float64
}

func (v view) slots(pipeline Pipeline) (Slots, bool) {
	for _, s := range []Slots{v.intelSlots(), v.skylakeSlots(), v.amdSlots(pipeline), v.armSlots(pipeline)} {
		if known(s.Retiring+s.Frontend+s.Backend+s.Speculation+s.SMT+s.Total) && s.Total > s.SMT {
			return s, true
		}
	}
	return Slots{}, false
}

// intelSlots divides by the sum of the four, which the hardware rounds apart from slots.
func (v view) intelSlots() Slots {
	s := Slots{
		Retiring: v.of("topdown-retiring"), Heavy: v.of("topdown-heavy-ops"),
		Frontend: v.of("topdown-fe-bound"), Latency: v.of("topdown-fetch-lat"),
		Backend: v.of("topdown-be-bound"), Memory: v.of("topdown-mem-bound"),
		Speculation: v.of("topdown-bad-spec"), Mispredict: v.of("topdown-br-mispredict"),
	}
	s.Total = s.Retiring + s.Frontend + s.Backend + s.Speculation
	// Up to Redwood Cove, operations that are dropped after a misprediction count as the front end's. Ice Lake
	// also takes the cycle of each clear from the back end. Intel's metrics move both, where they were counted.
	const iceLakeWidth = 5
	isIceLake := !known(s.Heavy) // it has only the first level built in
	inSlots := func(event Event) float64 {
		if slots := v.of(event) * s.Total / v.of("slots", "topdown.slots"); known(slots) {
			return slots
		}
		return 0
	}
	dropped, cleared := min(s.Frontend, inSlots("int_misc.uop_dropping")), 0.0
	if isIceLake {
		cleared = min(s.Speculation+dropped, iceLakeWidth*inSlots("int_misc.clears_count"))
	}
	s.Frontend, s.Backend, s.Speculation = s.Frontend-dropped, s.Backend+cleared, s.Speculation+dropped-cleared
	if isIceLake {
		v.splitByEvents(&s, iceLakeWidth)
	}
	s.Latency = max(0, s.Latency-dropped)
	return s
}

// skylakeSlots is the five-counter formula.
func (v view) skylakeSlots() Slots {
	const width = 4
	s := Slots{
		Total:    width * v.of(Cycles, "cpu_clk_unhalted.thread"),
		Retiring: v.of("uops_retired.retire_slots"), Frontend: v.of("idq_uops_not_delivered.core"),
	}
	s.Speculation = max(0, v.of("uops_issued.any")-s.Retiring+width*v.of("int_misc.recovery_cycles"))
	s.Backend = max(0, s.Total-s.Retiring-s.Frontend-s.Speculation)
	v.splitByEvents(&s, width)
	return s
}

// splitByEvents is Intel's second level before Golden Cove. Heavy operations are those from microcode.
func (v view) splitByEvents(s *Slots, width float64) {
	s.Heavy = s.Retiring * v.of("idq.ms_uops") / v.of("uops_issued.any")
	s.Latency = width * v.of("idq_uops_not_delivered.cycles_0_uops_deliv.core")
	s.Mispredict = s.Speculation * v.of(BranchMisses) / (v.of(BranchMisses) + v.of("machine_clears.count"))
	stores := v.of("exe_activity.bound_on_stores")
	stalls := v.of("cycle_activity.stalls_total") + v.of("exe_activity.1_ports_util") +
		s.Retiring/s.Total*v.of("exe_activity.2_ports_util") + stores
	s.Memory = s.Backend * (v.of("cycle_activity.stalls_mem_any") + stores) / stalls
}

// amdSlots holds the events to their sum: each slot is either dispatched or unused for one of three reasons.
func (v view) amdSlots(p Pipeline) Slots {
	const unused = "de_no_dispatch_per_slot."
	s := Slots{
		Retiring: v.of("ex_ret_ops"), Heavy: v.of("ex_ret_ucode_ops"), SMT: v.of(unused + "smt_contention"),
		Frontend: v.of(unused + "no_ops_from_frontend"), Backend: v.of(unused + "backend_stalls"),
	}
	s.Speculation = max(0, v.of("de_src_op_disp.all")-s.Retiring)
	s.Total = s.Retiring + s.Speculation + s.Frontend + s.Backend + s.SMT
	perCycle := s.Total / v.of(Cycles, "ls_not_halted_cyc")
	width := cmp.Or(p.Width, min(max(2*math.Round(perCycle/2), 6), 8)) // Zen 4's or Zen 5's
	if math.Abs(perCycle/width-1) > 0.1 {
		v.doubt("The top-down events do not add up to the core's slots, so no shares are given. " +
			"A hypervisor may hide some of them.")
		return Slots{}
	}
	s.Latency = width * v.of(unused+"no_ops_from_frontend.whole_cycles")
	s.Memory = s.Backend * v.of("ex_no_retire.load_not_complete") / v.of("ex_no_retire.not_complete")
	mispredicts := v.of(BranchMisses, "ex_ret_brn_misp")
	s.Mispredict = s.Speculation * mispredicts / (mispredicts + v.of("resyncs_or_nc_redirects", "bp_redirects.resync"))
	return s
}

func (v view) armSlots(p Pipeline) Slots {
	cycles, issued, unknown := v.of(Cycles, "cpu_cycles"), v.of("op_spec"), math.NaN()
	stalled := v.of("stall_slot") - p.StallExcess*cycles
	s := Slots{Total: cmp.Or(p.Width*cycles, stalled+issued), Heavy: unknown, Latency: unknown, Mispredict: unknown}
	recovery := 0.0
	if p.FrontendRecovery > 0 {
		recovery = p.Width * v.of("br_mis_pred")
	}
	s.Retiring = (s.Total - stalled) * v.of("op_retired") / issued
	s.Speculation = max(0, s.Total-stalled-s.Retiring+(p.FrontendRecovery+p.BackendRecovery)*recovery)
	s.Frontend = max(0, v.of("stall_slot_frontend")-p.StallExcess*cycles-p.FrontendRecovery*recovery)
	s.Backend = max(0, v.of("stall_slot_backend")-p.BackendRecovery*recovery)
	// From V3 and N3 on, the cycles after a flush are counted, in place of a cost for each mispredict.
	if v.lists("stall_frontend_flush") {
		flushed := s.Total * v.of("stall_frontend_flush") / cycles
		s.Speculation, s.Frontend = s.Speculation+flushed, max(0, s.Frontend-flushed)
	}
	s.Memory = s.Backend * v.of("stall_backend_membound") / v.of("stalled-cycles-backend", "stall_backend")
	return s
}
