package perfevent_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
	"github.com/ridgeline-go/ridgeline/internal/render"
)

// machine stands in for the kernel. It holds groups to a PMU's rules, and gives
// each event a true count, of which a multiplexed one sees a half.
type machine struct {
	files    fstest.MapFS
	counters int
	fixed    string             // the "type:config" of events that take no general counter
	truth    map[string]float64 // by "type:config"; 1e6 for the rest
	onPMU    map[uint32]float64 // the share of the time spent on each kind of core
	refuse   func(attr *unix.PerfEventAttr, pid int) error

	opened  []unix.PerfEventAttr
	leaders []int
}

func key(attr unix.PerfEventAttr) string { return fmt.Sprintf("%d:%x", attr.Type, attr.Config) }

func (m *machine) open(attr *unix.PerfEventAttr, pid, _, leader, _ int) (int, error) {
	if m.refuse != nil && m.refuse(attr, pid) != nil {
		return -1, m.refuse(attr, pid)
	}
	isMetric := strings.Contains(m.fixed, ":400") && attr.Config&^0x700 == 0x8000
	if isMetric && (leader < 0 || m.opened[leader].Config != 0x400) {
		return -1, unix.EINVAL
	}
	if leader < 0 {
		leader = len(m.opened)
	}
	m.opened, m.leaders = append(m.opened, *attr), append(m.leaders, leader)
	return len(m.opened) - 1, nil
}

func (m *machine) read(fd int, buffer []byte) (int, error) {
	attr, share := m.opened[fd], 1.0
	value, listed := m.truth[key(attr)]
	if !listed {
		value = 1e6
	}
	if on, hybrid := m.onPMU[attr.Type]; hybrid {
		share = on
	}
	if attr.Type == unix.PERF_TYPE_SOFTWARE {
		value = 1e9
	} else if attr.Bits&unix.PerfBitPinned == 0 {
		value, share = value/2, share/2
	}
	for i, word := range []float64{value, 1e9, 1e9 * share} {
		binary.NativeEndian.PutUint64(buffer[8*i:], uint64(word))
	}
	return 24, nil
}

// check holds what was opened to the rules for counting a command.
func (m *machine) check(t *testing.T) {
	load := map[int]int{}
	for fd, attr := range m.opened {
		const waits = unix.PerfBitDisabled | unix.PerfBitEnableOnExec
		outside := attr.Type > 10
		if leads := m.leaders[fd] == fd; (attr.Bits&waits == waits) != (leads && !outside) ||
			(attr.Bits&unix.PerfBitInherit == 0) != outside {
			t.Errorf("%s has the flags %b", key(attr), attr.Bits)
		}
		if !strings.Contains(m.fixed+" ", key(attr)+" ") && attr.Config&^0x700 != 0x8000 {
			load[m.leaders[fd]]++
		}
		if load[m.leaders[fd]] > m.counters || attr.Type != m.opened[m.leaders[fd]].Type {
			t.Errorf("the group of %s is too large or mixes PMUs", key(attr))
		}
	}
}

func (m *machine) report(t *testing.T, groups ...perfevent.Group) string {
	system := perfevent.System{Root: m.files, Open: m.open, Read: m.read, Close: func(int) error { return nil }}
	session := perfevent.Open(system, perfevent.Request{Groups: groups})
	defer session.Close()
	run := &topdown.Run{Usage: topdown.Usage{Elapsed: new(1.0)}, Detailed: true}
	run.Counts = session.Between(nil, session.Snapshot())
	run.Notes = session.Notes()
	run.Analyse(session.Pipeline())
	var text strings.Builder
	if err := render.Stat([]*topdown.Run{run}).WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\s+`).ReplaceAllString(text.String(), " ")
}

// tree builds /proc and /sys. Each PMU is its name and then "file=contents" words.
func tree(cpuinfo string, pmus ...string) fstest.MapFS {
	files := fstest.MapFS{
		"proc/cpuinfo":                        {Data: []byte(strings.ReplaceAll(cpuinfo, ";", "\n"))},
		"proc/sys/kernel/perf_event_paranoid": {Data: []byte("2\n")},
	}
	for _, pmu := range pmus {
		words := strings.Fields(pmu)
		for _, word := range words[1:] {
			name, contents, _ := strings.Cut(word, "=")
			files["sys/bus/event_source/devices/"+words[0]+"/"+name] = &fstest.MapFile{Data: []byte(contents + "\n")}
		}
	}
	return files
}

const (
	x86Format = " format/umask=config:8-15 format/edge=config:18 format/cmask=config:24-31"
	amdCore   = "cpu type=4 format/event=config:0-7,32-35" + x86Format
	amdL3     = "amd_l3 type=11 cpumask=0,8 format/event=config:0-7 format/umask=config:8-15"
	intelCore = " format/event=config:0-7" + x86Format
	metrics   = " events/slots=event=0x00,umask=0x4 events/topdown-retiring=event=0x00,umask=0x80 events/topdown-bad-spec=event=0x00,umask=0x81" +
		" events/topdown-fe-bound=event=0x00,umask=0x82 events/topdown-be-bound=event=0x00,umask=0x83"
	metrics2 = metrics + " events/topdown-heavy-ops=event=0x00,umask=0x84 events/topdown-br-mispredict=event=0x00,umask=0x85" +
		" events/topdown-fetch-lat=event=0x00,umask=0x86 events/topdown-mem-bound=event=0x00,umask=0x87"
	armCore = "armv8_pmuv3_0 type=9 format/event=config:0-15"
)

func watched(files fstest.MapFS) fstest.MapFS {
	files["proc/sys/kernel/nmi_watchdog"] = &fstest.MapFile{Data: []byte("1\n")}
	return files
}

func amd(family, model int) string {
	return fmt.Sprintf("vendor_id : AuthenticAMD;cpu family : %d;model : %d", family, model)
}

func intel(model int) string {
	return fmt.Sprintf("vendor_id : GenuineIntel;cpu family : 6;model : %d;flags : avx512f", model)
}

func everyGroup() (groups []perfevent.Group) {
	for name := range strings.FieldsSeq("software ipc branch dcache icache cache2 cache3 opcache tlb memory float topdown2") {
		groups = append(groups, perfevent.Group(name))
	}
	return groups
}

func TestFamilies(t *testing.T) {
	type counts = map[string]float64
	for name, c := range map[string]struct {
		machine
		want []string
	}{
		"Zen 2": {machine{
			files: tree(amd(0x17, 0x31), amdCore, amdL3,
				"amd_df type=12 cpumask=0 format/event=config:0-7,32-35,59-60 format/umask=config:8-15"), counters: 6,
			truth: counts{"4:76": 3e9, "4:c0": 6e9, "11:ff04": 4e6, "12:1000038c7": 993e6, "4:ff03": 5e9},
		}, []string{
			"clock 3 GHz", "IPC 2 ", "amd_l3 llc-loads 8000000 50%", "amd_l3 L3 misses 25 %",
			"DRAM traffic 64 GB/s", "floating point 5 GFLOP/s", "no events for --topdown, --opcache, --topdown2",
		}},
		"Zen 3": {machine{
			files: tree(amd(0x19, 0x01), amdCore), counters: 6, truth: counts{"4:20000078f": 1e7, "4:100001f8e": 2e7},
		}, []string{"op cache misses 10 %", "L1 instruction misses 5 %", "modprobe amd-uncore"}},
		"Zen 4": {machine{
			files: tree(amd(0x19, 0x11), amdCore,
				"amd_df type=12 cpumask=0 format/event=config:0-7,32-37 format/umask=config:8-15,24-27"), counters: 6,
			truth: counts{
				"4:76": 1e9, "4:c1": 1.2e9, "4:7aa": 1.5e9, "4:1000001a0": 0.6e9,
				"4:100001ea0": 0.9e9, "4:1000060a0": 3e9,
				"4:1060001a0": 0.05e9, "4:2d6": 3e6, "4:a2d6": 2e6, "12:20700fedf": 953e6,
			},
		}, []string{
			"retiring 40.0% 20.0%", "frontend 20.0% 10.0% latency 10.0% 5.0%",
			"memory 20.0%", "SMT contention 50.0%", "DRAM traffic 64 GB/s", "wait for memory.",
		}},
		"Zen 5": {machine{
			files: tree(amd(0x1A, 0x02), amdCore, "amd_umc_0 type=12 cpumask=0 format/event=config:0-7",
				"amd_umc_1 type=13 cpumask=0 format/event=config:0-7"), counters: 6,
			truth: counts{
				"4:76": 1e9, "4:c1": 2e9, "4:7aa": 6e9, "4:1000001a0": 1e9,
				"4:100001ea0": 1e9, "4:1000060a0": 0, "4:1080001a0": 0.1e9, "4:19f": 3e6,
				"12:a": 5e8, "13:a": 5e8, "4:3f08": 4e6,
			},
		}, []string{
			"latency 10.0%", "bad speculation 50.0% mispredicts 12.5% restarts 37.5%",
			"DRAM traffic 64 GB/s", "512-bit 25 %", "keeps restarting.",
		}},
		"Skylake": {machine{
			files: tree(intel(0x55), "cpu type=4"+intelCore,
				"uncore_imc_0 type=12 cpumask=0 events/cas_count_read=event=0x04,umask=0x03 events/cas_count_write=event=0x04,umask=0x0c"+intelCore),
			counters: 4, fixed: "4:3c 4:c0",
			truth: counts{
				"4:3c": 1e9, "4:19c": 0.4e9, "4:10e": 1.2e9, "4:2c2": 1e9,
				"4:10d": 0.05e9, "4:400019c": 0.05e9, "4:80c7": 1e9/16 - 1.375e6 - 0.125e6, "12:304": 999e6,
			},
		}, []string{
			"retiring 25.0%", "frontend 10.0% latency 5.0%", "backend 55.0%",
			"bad speculation 10.0% mispredicts 5.0%", "floating point 1.00 GFLOP/s", "DRAM traffic 64 GB/s",
		}},
		"Ice Lake": {machine{
			files: tree(intel(0x6A), "cpu type=4"+intelCore+metrics), counters: 4, fixed: "4:3c 4:c0 4:400",
			truth: counts{
				"4:8000": 2e9, "4:8100": 1e9, "4:8200": 5e9, "4:8300": 2e9, "4:500019c": 0.8e9,
				"4:400": 10e9, "4:100d": 0.5e9, "4:104010d": 0.02e9,
			},
		}, []string{"frontend 45.0% latency 35.0%", "backend 21.0%", "bad speculation 14.0%", "The bottleneck is the frontend", "modprobe intel-uncore"}},
		"Alder Lake": {machine{
			files: tree(intel(0x97), "cpu_core type=4 cpus=0-3"+intelCore+metrics2,
				"cpu_atom type=8 cpus=4-7"+intelCore+
					" events/topdown-retiring=event=0xc2 events/topdown-bad-spec=event=0x73 events/topdown-fe-bound=event=0x71 events/topdown-be-bound=event=0x74"),
			counters: 6, fixed: "4:3c 4:c0 4:400 8:3c 8:c0", onPMU: map[uint32]float64{4: 0.75, 8: 0.25},
			truth: counts{
				"4:3c": 3e9, "4:c0": 6e9, "8:3c": 0.5e9, "8:c0": 0.5e9,
				"4:8300": 7e6, "4:8700": 6e6, "8:71": 5e6,
			},
		}, []string{
			"cpu_core clock 4 GHz", "cpu_atom clock 2 GHz", "cpu_atom instructions 500000000 50%",
			"cpu_core IPC 2 ", "cpu_atom frontend 62.5%",
			"cpu_core backend 70.0% memory 60.0%", "The bottleneck on cpu_core is the backend",
		}},
		"Neoverse N1": {machine{
			files: tree("CPU implementer : 0x41;CPU part : 0xd0c", armCore), counters: 6,
			fixed: "9:11", truth: counts{"9:11": 2e9, "9:24": 1e9},
		}, []string{"backend stalls 50 % of cycles", "does not count slots"}},
		"Neoverse N2 with its erratum": {machine{
			files:    tree("CPU implementer : 0x41;CPU part : 0xd49;CPU variant : 0x0;CPU revision : 0", armCore),
			counters: 6, fixed: "9:11",
			truth: counts{
				"9:11": 1e9, "9:3f": 4e9, "9:3e": 2e9, "9:3d": 2e9, "9:3a": 1.5e9,
				"9:3b": 2e9, "9:10": 0.01e9, "9:24": 2e6,
			},
		}, []string{"retiring 30.0%", "frontend 19.0%", "backend 37.0% bad speculation 14.0%", "last cache 0.100 %"}},
		"Neoverse V1 with 256-bit vectors": {machine{
			files: tree("CPU implementer : 0x41;CPU part : 0xd40", armCore), counters: 6, fixed: "9:11",
			truth: counts{"9:80c0": 2e9, "9:80c1": 1e9},
		}, []string{"floating point 5 GFLOP/s"}},
		"Neoverse V3": {machine{
			files: tree("CPU implementer : 0x41;CPU part : 0xd84", armCore), counters: 6, fixed: "9:11",
			truth: counts{
				"9:11": 1e9, "9:3f": 6e9, "9:3e": 2e9, "9:3d": 4e9, "9:3a": 3e9, "9:3b": 4e9,
				"9:8162": 0.05e9, "9:24": 4e8, "9:8164": 3e8,
			},
		}, []string{"retiring 30.0%", "frontend 15.0%", "backend 40.0% memory 30.0%", "bad speculation 15.0%"}},
		"Skylake under the NMI watchdog": {machine{
			files: watched(tree(intel(0x55), "cpu type=4"+intelCore)), counters: 4, fixed: "4:c0",
			truth: counts{"4:3c": 1e9, "4:19c": 0.4e9, "4:10e": 1.2e9, "4:2c2": 1e9, "4:10d": 0.05e9},
		}, []string{"retiring 25.0%"}},
		"Granite Rapids": {machine{
			files: tree(intel(0xAD), "cpu type=4"+intelCore+metrics2,
				"uncore_imc_0 type=12 cpumask=0 events/cas_count_read=event=0x05,umask=0xcf"+intelCore),
			counters: 8, fixed: "4:3c 4:c0 4:400",
			truth: counts{"12:cf05": 4e8, "12:cf06": 3e8, "12:f005": 2e8, "12:f006": 1e8},
		}, []string{"DRAM traffic 64 GB/s"}},
		"Zen 3 with its prefetcher": {machine{
			files: tree(amd(0x19, 0x01), amdCore), counters: 6,
			truth: counts{"4:f960": 2e6, "4:964": 1e6, "4:ff70": 1e6, "4:ff71": 3e6, "4:ff72": 4e6},
		}, []string{"L2 misses 80 %"}},
		"Zen 4 under a hypervisor that hides events": {machine{
			files: tree(amd(0x19, 0x11)+";flags : fpu hypervisor", amdCore), counters: 6,
			truth: counts{"4:c3": 0, "4:100001ea0": 0, "4:1000060a0": 0},
		}, []string{"branch-misses reads 0", "backend_stalls reads 0", "smt_contention 0 ", "that it hides"}},
		"Zen 4 whose slots do not add up": {machine{
			files: tree(amd(0x19, 0x11), amdCore), counters: 6,
			truth: counts{"4:76": 1e9, "4:c1": 1.2e9, "4:7aa": 1.5e9, "4:1000001a0": 0.6e9},
		}, []string{"do not add up to the core's slots"}},
		"an unknown CPU": {machine{
			files: tree(intel(0x3F), "cpu type=4 events/cpu-cycles=event=0x3c events/instructions=event=0xc0"+
				intelCore), counters: 2, fixed: "4:3c 4:c0",
		}, []string{"IPC 1 ", "no event table for this CPU (GenuineIntel 6 63)"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := c.report(t, everyGroup()...)
			c.check(t)
			for _, want := range c.want {
				if !strings.Contains(text, want) {
					t.Errorf("no %q in %s", want, text)
				}
			}
		})
	}
}

func TestRefusalsAreExplainedOnce(t *testing.T) {
	always := func(err error) func(*unix.PerfEventAttr, int) error {
		return func(*unix.PerfEventAttr, int) error { return err }
	}
	paranoid := func(attr *unix.PerfEventAttr, pid int) error {
		if pid < 0 || attr.Bits&unix.PerfBitExcludeKernel == 0 {
			return unix.EACCES
		}
		return nil
	}
	for want, refuse := range map[string]func(*unix.PerfEventAttr, int) error{
		"forbids counting": always(unix.EACCES), "seccomp filter": always(unix.EPERM),
		"refused some events": always(unix.ENOENT),
		"Only user space":     paranoid, "at 0 or less": paranoid, "context-switches not permitted": paranoid,
		"lists no PMU": nil,
	} {
		m := machine{files: tree(amd(0x19, 0x11), amdCore, amdL3), refuse: refuse}
		if refuse == nil {
			m.files = tree(amd(0x19, 0x11))
		}
		m.files["proc/self/status"] = &fstest.MapFile{Data: []byte("Seccomp:\t2\n")}
		if text := m.report(t, everyGroup()...); strings.Count(text, want) != 1 || strings.Contains(text, "cycles 0 ") {
			t.Errorf("want %q once, and no zero, in %s", want, text)
		}
	}
}
