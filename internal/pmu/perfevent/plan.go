package perfevent

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// member is an event, ready to open.
type member struct {
	name topdown.Event
	code
}

// set is events that the kernel schedules together, the leader first.
type set struct {
	scope   string
	members []member
	// cpus is where a PMU outside the cores is read, for the whole machine.
	cpus []int
	// own is the CPUs of one kind of core on a hybrid, or nil.
	own      []int
	software bool
	// anchor is pinned, so its running time is the time spent on its scope's cores.
	anchor bool
}

// plan is what to open, and why the rest cannot be.
type plan struct {
	root     fs.FS
	sets     []set
	pipeline topdown.Pipeline
	notes    []string
	// quiet passes over groups that the CPU lacks, for when the user asked for none in particular.
	quiet bool
}

func (p *plan) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func newPlan(root fs.FS, groups []Group, perCore bool) *plan {
	p := &plan{root: root, quiet: len(groups) == 0}
	if p.quiet {
		groups = []Group{Software, IPC, Branch, TopDown}
	}
	hardware := slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return g == Software })
	if slices.Contains(hardware, TopDown2) {
		hardware = append(hardware, TopDown)
	}
	// Rates need the time, the cycles and the instructions. The first level goes first, so that it stays in one set.
	slices.SortStableFunc(hardware, func(a, b Group) int { return rank(a) - rank(b) })
	for config, name := range []topdown.Event{
		1: topdown.TaskClock, topdown.Faults,
		topdown.Switches, topdown.Migrations,
	} {
		if name == topdown.TaskClock || name != "" && slices.Contains(groups, Software) {
			const softwareType = 1
			p.sets = append(p.sets,
				set{software: true, members: []member{{name, code{softwareType, [3]uint64{uint64(config)}}}}})
		}
	}
	if len(hardware) == 0 {
		return p
	}
	cores := findPMUs(root, "cpu", "cpu_core", "cpu_atom", "cpu_lowpower", "armv[89]_*")
	if len(cores) == 0 {
		p.notef("There are no hardware counters: the kernel lists no PMU, as in most VMs. Bare metal, " +
			"or a VM with its virtual PMU turned on, has them.")
	}
	for i, source := range cores {
		p.planCore(source, slices.Compact(hardware), len(cores) > 1, perCore, i == 0)
	}
	return p
}

func rank(g Group) int {
	if g == TopDown {
		return 0
	}
	return 1
}

func (p *plan) planCore(source pmu, groups []Group, hybrid, perCore, first bool) {
	table, err := identify(source)
	if err != nil {
		p.notef("Counters are limited: %v.", err)
	}
	like, where := set{}, "this CPU"
	if hybrid {
		like, where = set{scope: source.name, own: source.cpus("cpus")}, source.name
	}
	if p.pipeline = table.pipeline; table.caveat != "" && slices.Contains(groups, TopDown) {
		p.notef("%s", table.caveat)
	}
	packer := packer{room: table.counters, seen: map[event]bool{}}
	cycles := table.groups[IPC][0][0]
	// A pinned event holds its counter all the time, and so does the NMI watchdog's.
	if text(p.root, "proc/sys/kernel/nmi_watchdog") == "1" {
		packer.room -= cycles.counters
		cycles.counters = 1 // where it had a fixed one, the watchdog has that
	}
	packer.cycles = cycles
	if hybrid || perCore {
		anchor := like
		anchor.anchor, packer.room, packer.seen[cycles] = true, packer.room-cycles.counters, true
		p.addSet(source, anchor, bundle{cycles})
	}
	var lacking []string
	for _, group := range append(groups, IPC) {
		bundles, has := table.groups[group]
		if !has {
			lacking = append(lacking, "--"+string(group))
		}
		if len(bundles) == 0 || bundles[0][0].outside == "" {
			packer.add(bundles)
		} else if first {
			p.planOutside(group, bundles)
		}
	}
	for _, b := range packer.packed {
		p.addSet(source, like, b)
	}
	if len(lacking) > 0 && !p.quiet && err == nil {
		p.notef("There are no events for %s on %s.", strings.Join(lacking, ", "), where)
	}
}

func (p *plan) addSet(source pmu, s set, b bundle) {
	for _, e := range b {
		c, err := source.encode(e.terms)
		if err != nil {
			p.notef("%s cannot be counted: %v. A hypervisor may hide it.", e.name, err)
			if e.name == slotsLeader {
				return
			}
			continue
		}
		s.members = append(s.members, member{e.name, c})
	}
	if len(s.members) > 0 {
		p.sets = append(p.sets, s)
	}
}

func (p *plan) planOutside(group Group, bundles []bundle) {
	before, family := len(p.sets), strings.Split(strings.TrimRight(bundles[0][0].outside, "_*"), "_[")[0]
	for _, b := range bundles {
		for _, source := range findPMUs(p.root, b[0].outside) {
			if _, err := source.encode(b[0].terms); err == nil {
				p.addSet(source, set{scope: family, cpus: source.cpus("cpumask")}, b)
			}
		}
	}
	switch {
	case len(p.sets) > before:
		p.notef("The counts of %s are the whole machine's, not only the command's.", family)
	case strings.HasPrefix(family, "amd"):
		p.notef("--%s needs the %s PMU: try `modprobe amd-uncore`. VMs do not have it.", group, family)
	default:
		p.notef("--%s needs the %s PMU: try `modprobe intel-uncore`. VMs do not have it.", group, family)
	}
}

// packer fits bundles into as few sets as the counters allow. The kernel
// multiplexes the sets, but never runs one that is too large.
type packer struct {
	room   int
	cycles event // as this host can count it
	packed []bundle
	seen   map[event]bool
}

func (p *packer) add(bundles []bundle) {
	for _, b := range bundles {
		b = slices.Clone(b)
		if i := slices.IndexFunc(b, func(e event) bool { return e.name == p.cycles.name }); i >= 0 {
			b[i] = p.cycles
		}
		b = slices.DeleteFunc(b, func(e event) bool { return p.seen[e] })
		for _, e := range b {
			p.seen[e] = true
		}
		for len(b) > 0 {
			n := 1
			for n < len(b) && b[:n+1].counters() <= p.room {
				n++
			}
			p.place(b[:n:n])
			b = b[n:]
		}
	}
}

func (p *packer) place(b bundle) {
	i := slices.IndexFunc(p.packed, func(other bundle) bool {
		return other.counters()+b.counters() <= p.room && other[0].name != slotsLeader && b[0].name != slotsLeader
	})
	if i < 0 {
		p.packed = append(p.packed, b)
	} else {
		p.packed[i] = append(p.packed[i], b...)
	}
}

func (b bundle) counters() (n int) {
	for _, e := range b {
		n += e.counters
	}
	return n
}
