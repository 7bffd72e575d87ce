package topdown

import (
	"math"
	"strings"
)

// givenShare is the names of a first-level metric and of its two parts: Intel's without "tma_", then AMD's.
type givenShare struct{ whole, first, second string }

func givenShares() [4]givenShare {
	return [...]givenShare{
		{"retiring", "heavy_operations retiring_microcode retiring_from_microcode",
			"light_operations retiring_fastpath retiring_from_fastpath"},
		{"frontend_bound", "fetch_latency frontend_bound_latency frontend_bound_by_latency",
			"fetch_bandwidth frontend_bound_bandwidth frontend_bound_by_bandwidth"},
		{"backend_bound", "memory_bound backend_bound_memory backend_bound_by_memory",
			"core_bound backend_bound_cpu backend_bound_by_cpu"},
		{"bad_speculation", "branch_mispredicts branch_mispredict bad_speculation_mispredicts bad_speculation_from_mispredicts",
			"machine_clears bad_speculation_pipeline_restarts bad_speculation_from_pipeline_restarts"},
	}
}

// find returns the share and its first part. A share that is not given is the sum of its parts.
func (g givenShare) find(percent map[string]float64) (whole, first float64) {
	first, whole = firstOf(percent, g.first), firstOf(percent, g.whole)
	if !known(whole) {
		whole = first + firstOf(percent, g.second)
	}
	return whole, first
}

func firstOf(percent map[string]float64, names string) float64 {
	for name := range strings.FieldsSeq(names) {
		if value, found := percent[name]; found {
			return value
		}
	}
	return math.NaN()
}

// HasShares reports whether any of perf's metrics is a top-down share of the first two levels.
func HasShares(percent map[string]float64) bool {
	for _, g := range givenShares() {
		if known(firstOf(percent, g.whole+" "+g.first+" "+g.second)) {
			return true
		}
	}
	return false
}

// givenSlots takes perf's own percentages.
func givenSlots(percent map[string]float64) (Slots, bool) {
	s, names := Slots{Total: 100, SMT: percent["smt_contention"]}, givenShares()
	s.Retiring, s.Heavy = names[0].find(percent)
	s.Frontend, s.Latency = names[1].find(percent)
	s.Backend, s.Memory = names[2].find(percent)
	s.Speculation, s.Mispredict = names[3].find(percent)
	return s, known(s.Retiring+s.Frontend+s.Backend+s.Speculation) && s.SMT < s.Total
}
