package topdown

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Rate is a figure derived from counts.
type Rate struct {
	Scope string  `json:"scope,omitempty"`
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// view is one scope's counts. What was not counted is NaN, which spreads to all that depends on it.
type view struct {
	scope   string
	values  map[Event]float64
	seconds float64
	// busy is the seconds on a CPU: the scope's own, or else the whole run's.
	busy    float64
	reading *Reading
}

func (r *Reading) view(scope string) view {
	v := view{scope: scope, values: map[Event]float64{}, seconds: r.Seconds, busy: math.NaN(), reading: r}
	for _, c := range r.Counts {
		if c.Value == nil {
			continue
		}
		if c.Scope == scope {
			v.values[c.Event] = *c.Value
		}
		shared := c.Scope == "" || strings.HasPrefix(c.Scope, ":")
		if (c.Event == TaskClock || c.Event == "cpu-clock") && (c.Scope == scope || shared && math.IsNaN(v.busy)) {
			v.busy = *c.Value / 1e3
		}
	}
	return v
}

// of returns the first of the events that was counted.
func (v view) of(events ...Event) float64 {
	for _, event := range events {
		if value, counted := v.values[event]; counted {
			return value
		}
	}
	return math.NaN()
}

// lists reports whether an event was asked for, counted or not.
func (v view) lists(event Event) bool {
	return slices.ContainsFunc(v.reading.Counts, func(c Count) bool { return c.Scope == v.scope && c.Event == event })
}

func (v view) doubt(why string) {
	if !slices.Contains(v.reading.doubts, why) {
		v.reading.doubts = append(v.reading.doubts, why)
	}
}

func known(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func (v view) rates(pipeline Pipeline) (rates []Rate) {
	add := func(name string, value float64, unit string) {
		if known(value) {
			rates = append(rates, Rate{v.scope, name, value, unit})
		}
	}
	const perThousand = "per 1000 instructions"
	cycles := v.of(Cycles, "cpu-cycles", "cpu_cycles", "ls_not_halted_cyc", "cpu_clk_unhalted.thread")
	instructions := v.of(Instructions, "inst_retired.any", "inst_retired", "ex_ret_instr")
	if !strings.HasPrefix(v.scope, "cpu_") {
		add("CPUs used", v.of(TaskClock, "cpu-clock")/1e3/v.seconds, "")
	}
	for _, event := range []Event{Faults, "minor-faults", "major-faults", Switches, Migrations} {
		add(string(event), v.of(event)/v.busy, "per CPU second")
	}
	const fastestGHz = 10
	if ghz := cycles / v.busy / 1e9; known(ghz) && ghz > fastestGHz {
		v.doubt("The cycles do not fit the CPU time, so no clock is given.")
	} else {
		add("clock", ghz, "GHz")
	}
	add(record.IPCUnit, instructions/cycles, "")
	add("frontend stalls", 100*v.of("stalled-cycles-frontend")/cycles, "% of cycles")
	add("backend stalls", 100*v.of("stalled-cycles-backend")/cycles, "% of cycles")
	add("stalls on misses of the last cache", 100*v.of("stall_backend_mem")/cycles, "% of cycles")
	add("branches", 1000*v.of(Branches, "branch-instructions")/instructions, perThousand)
	add("conditional branches", 1000*v.of(ConditionalBranches, "ex_ret_cond", "br_inst_retired.cond")/instructions, perThousand)
	add("indirect branches", 1000*v.of(IndirectBranches, "ex_ret_ind_brch_instr", "br_inst_retired.indirect")/instructions, perThousand)
	opCacheAccesses := v.of(OpCacheAccesses)
	if !known(opCacheAccesses) {
		opCacheAccesses = v.of(OpCacheHits) + v.of(OpCacheMisses)
	}
	l2Accesses, l2Misses := v.of(L2Accesses), v.of(L2Misses)
	if v.lists(L2PrefetchHits) {
		fetched := v.of(L2PrefetchesFromL3) + v.of(L2PrefetchesFromRAM)
		l2Accesses, l2Misses = l2Accesses+v.of(L2PrefetchHits)+fetched, l2Misses+fetched
	}
	for _, pair := range []struct {
		name             string
		misses, accesses float64
	}{
		{"branch misses", v.of(BranchMisses), v.of(Branches, "branch-instructions")},
		{"L1 data misses", v.of(L1DMisses), v.of(L1DAccesses)},
		{"L1 instruction misses", v.of(L1IMisses), v.of(L1IAccesses)},
		{"op cache misses", v.of(OpCacheMisses), opCacheAccesses},
		{"L2 misses", l2Misses, l2Accesses},
		{"L3 misses", v.of(L3Misses), v.of(L3Accesses)},
		{"cache misses", v.of("cache-misses"), v.of("cache-references")},
		{"data TLB misses", v.of(DTLBMisses), v.of("dtlb-loads")},
		{"instruction TLB misses", v.of(ITLBMisses), math.NaN()},
	} {
		add(pair.name, 100*pair.misses/pair.accesses, "%")
		add(pair.name, 1000*pair.misses/instructions, perThousand)
	}
	add("DRAM traffic", 64*v.of(DRAMLines)/v.seconds/1e9, "GB/s")
	v.floatRates(pipeline, add)
	return rates
}

// floatRates knows Intel's instructions by width, in which an FMA counts twice,
// AMD's total with its operations by width, and Arm's two sums.
func (v view) floatRates(pipeline Pipeline, add func(name string, value float64, unit string)) {
	total := v.of(FLOPs)
	// SVE's are counted as if a vector had 128 bits.
	scalable := v.of("fp_scale_ops_spec")
	if scalable > 0 && pipeline.VectorBits == 0 {
		v.doubt("fp_scale_ops_spec counts for each 128 bits of an SVE vector, whose length is unknown, so no FLOP are given.")
	} else if sum := v.of("fp_fixed_ops_spec") + scalable*pipeline.VectorBits/128; known(sum) {
		total = sum
		add("FLOP, scalar and NEON", 100*v.of("fp_fixed_ops_spec")/sum, "%")
	}
	const prefix = "fp_arith_inst_retired."
	byWidth := map[int]float64{0: v.of(prefix+"scalar_double") + v.of(prefix+"scalar_single")}
	for _, bits := range []int{128, 256, 512} {
		packed := Event(fmt.Sprintf("%s%db_packed_", prefix, bits))
		byWidth[bits] = v.of(packed+"double")*float64(bits/64) + v.of(packed+"single")*float64(bits/32)
	}
	if sum := byWidth[0] + byWidth[128] + byWidth[256]; known(sum) {
		if total = sum; known(byWidth[512]) {
			total += byWidth[512]
		}
	}
	add("floating point", total/v.seconds/1e9, "GFLOP/s")
	for _, bits := range []int{0, 128, 256, 512} {
		width := fmt.Sprintf("%d-bit", bits)
		amd := Event(fmt.Sprintf("fp_ops_retired_by_width.pack_%d_uops_retired", bits))
		if bits == 0 {
			width, amd = "scalar", "fp_ops_retired_by_width.scalar_uops_retired"
		}
		add("FLOP, "+width, 100*byWidth[bits]/total, "%")
		add("vector unit operations, "+width, 100*v.of(amd)/v.of("fp_ops_retired_by_width.all"), "%")
	}
}
