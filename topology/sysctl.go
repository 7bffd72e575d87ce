package topology

import (
	"cmp"
	"fmt"
	"slices"
)

// fromSysctl describes a Mac. number returns 0 for a name that the system
// lacks. macOS does not number its CPUs, so the fastest come first here.
func fromSysctl(number func(name string) int64) *Host {
	// macOS does not say what is free, and half of a half is a safe budget.
	h := &Host{AvailableMemory: number("hw.memsize") / 2}
	prefixes := []string{"hw."}
	if levels := number("hw.nperflevels"); levels > 0 {
		prefixes = nil
		for level := range levels {
			prefixes = append(prefixes, fmt.Sprintf("hw.perflevel%d.", level))
		}
	}
	for class, prefix := range prefixes {
		cores, first := int(number(prefix+"physicalcpu")), len(h.Allowed)
		if cores < 1 {
			continue
		}
		threads := max(1, int(number(prefix+"logicalcpu"))/cores)
		for range cores * threads {
			h.Allowed = append(h.Allowed, len(h.Allowed))
		}
		own := h.Allowed[first:]
		for cpus := range slices.Chunk(own, threads) {
			h.Cores = append(h.Cores, Core{CPUs: cpus, Class: class})
		}
		for _, c := range []struct {
			level   int
			kind    Kind
			size    string
			sharing int
		}{
			{1, Data, "l1dcachesize", threads}, {1, Instruction, "l1icachesize", threads},
			{2, Unified, "l2cachesize", cmp.Or(int(number(prefix+"cpusperl2")), threads)},
			{3, Unified, "l3cachesize", cmp.Or(int(number(prefix+"cpusperl3")), len(own))},
		} {
			for cpus := range slices.Chunk(own, max(1, c.sharing)) {
				if size := number(prefix + c.size); size > 0 {
					h.Caches = append(h.Caches,
						Cache{c.level, c.kind, size, int(number("hw.cachelinesize")), cpus, Detected})
				}
			}
		}
	}
	if number("sysctl.proc_translated") == 1 {
		h.Warnings = append(h.Warnings,
			"This is an x86-64 build translated by Rosetta, so its figures are no roof of this processor: "+
				"use the arm64 build.")
	}
	if len(prefixes) > 1 {
		h.Warnings = append(h.Warnings,
			"macOS cannot pin threads. A slower class is reached by background priority, "+
				"which also lowers its clock, so its figures per second are low.")
	}
	return h
}
