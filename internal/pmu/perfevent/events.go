// Package perfevent opens and reads Linux's performance counters.
//
// The event codes are those of the kernel's tools/perf/pmu-events (6.12) for
// AMD and Arm, and of Intel's perfmon lists. PMU types and bit fields come from sysfs.
package perfevent

import (
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// Group is a subject that the user can ask for, named as its flag is.
type Group string

// The groups.
const (
	Software Group = "software"
	IPC      Group = "ipc"
	Branch   Group = "branch"
	DCache   Group = "dcache"
	ICache   Group = "icache"
	Cache2   Group = "cache2"
	Cache3   Group = "cache3"
	OpCache  Group = "opcache"
	TLB      Group = "tlb"
	Memory   Group = "memory"
	Float    Group = "float"
	TopDown  Group = "topdown"
	TopDown2 Group = "topdown2"
)

// event is a name and how to ask a PMU for it.
type event struct {
	name topdown.Event
	// terms is as in sysfs, "event=0x76,umask=0x1", or "@alias[|alias]" for a file in the PMU's events folder.
	terms string
	// counters is how many general counters it takes: 0 if it has a fixed one.
	counters int
	// outside is the name pattern of a PMU outside the cores, or "".
	outside string
}

func raw(name topdown.Event, code, umask int, more ...string) event {
	e := event{name: name, terms: fmt.Sprintf("event=%#x", code), counters: 1}
	if umask != 0 {
		e.terms += fmt.Sprintf(",umask=%#x", umask)
	}
	for _, term := range more {
		e.terms += "," + term
	}
	return e
}

func (e event) taking(counters int) event {
	e.counters = counters
	return e
}

func (e event) on(pmus string) event {
	e.outside = pmus
	return e
}

func alias(name topdown.Event, file string) event { return event{name: name, terms: "@" + file} }

// bundle is events whose ratios matter, and which therefore count at the same moments.
type bundle []event

// core is one kind of core's table.
type core struct {
	counters int // general ones for each thread
	groups   map[Group][]bundle
	pipeline topdown.Pipeline
	caveat   string // about its top-down analysis
}
