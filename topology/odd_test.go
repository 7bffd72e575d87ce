package topology

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// machine is the text of each file in a sys and proc tree.
type machine map[string]string

// withCores returns a machine of single-threaded cores, each with its own L1.
func withCores(n int) machine {
	m := machine{cpuRoot + "/online": fmt.Sprintf("0-%d", n-1)}
	for cpu := range n {
		m[cpuDir(cpu)+"/topology/thread_siblings_list"] = fmt.Sprint(cpu)
		m[cpuDir(cpu)+"/topology/physical_package_id"] = "0"
		m.addCache(cpu, 1, "32K", fmt.Sprint(cpu))
	}
	return m
}

func (m machine) addCache(cpu, level int, size, sharers string) {
	dir := fmt.Sprintf("%s/cache/index%d/", cpuDir(cpu), level)
	maps.Copy(m, machine{dir + "level": fmt.Sprint(level), dir + "type": "Unified", dir + "size": size, dir + "shared_cpu_list": sharers})
}

func (m machine) withArmParts(parts ...int) machine {
	for cpu, part := range parts {
		m[cpuDir(cpu)+"/regs/identification/midr_el1"] = fmt.Sprintf("%#016x", 0x410f0000|part<<4)
	}
	return m
}

func classesOf(h *Host) (classes []int) {
	for _, core := range h.Cores {
		classes = append(classes, core.Class)
	}
	return classes
}

func TestTheAffinityOverrulesARewrittenOnlineList(t *testing.T) {
	for online, affinity := range map[string][]int{"0-1": {5, 6}, "0-3": {3, 4, 5, 6}, "0-7": {2}} {
		m := withCores(8)
		m[cpuRoot+"/online"] = online
		h := readLinux(tree(m), process{affinity: affinity})
		if !slices.Equal(h.Allowed, affinity) || h.CacheOf(affinity[len(affinity)-1], 1) == nil {
			t.Errorf("online %s and affinity %v gave the CPUs %v", online, affinity, h.Allowed)
		}
	}
}

func TestARecordedAffinityDoesNotBringCPUsOnline(t *testing.T) {
	m := withCores(4)
	maps.Copy(m, machine{cpuRoot + "/online": "0-1", cpuRoot + "/offline": "2-3", "proc/self/status": "Cpus_allowed_list:\t0-63"})
	if h := readLinux(tree(m), process{}); !slices.Equal(h.Allowed, []int{0, 1}) {
		t.Errorf("got the CPUs %v", h.Allowed)
	}
}

func TestEachCPUHasTheCachesThatItDeclares(t *testing.T) {
	m := withCores(3)
	m.addCache(0, 2, "512K", "0-2") // firmware that lists every CPU as a sharer
	m.addCache(1, 2, "128K", "0-2")
	m.addCache(2, 2, "128K", "0-2")
	h := readLinux(tree(m), process{})
	if big, little := h.CacheOf(0, 2), h.CacheOf(2, 2); big.Size != 512<<10 || little.Size != 128<<10 ||
		!slices.Equal(big.CPUs, []int{0}) || !slices.Equal(little.CPUs, []int{1, 2}) {
		t.Errorf("got %+v and %+v", big, little)
	}
}

func TestClassesAreRankedByTheirDesign(t *testing.T) {
	const a55, a76, x1 = 0xd05, 0xd0b, 0xd44
	m := withCores(4).withArmParts(a55, a55, a76, x1)
	m[cpuDir(0)+"/cpufreq/cpuinfo_max_freq"], m[cpuDir(1)+"/cpufreq/cpuinfo_max_freq"] = "2000000", "2000000"
	m[cpuDir(2)+"/cpufreq/cpuinfo_max_freq"], m[cpuDir(3)+"/cpufreq/cpuinfo_max_freq"] = "1800000", "1800000"
	h := readLinux(tree(m), process{speedOf: func(int) int64 {
		t.Error("probed a host that gave evidence")
		return 1
	}})
	if got := classesOf(h); !slices.Equal(got, []int{2, 2, 1, 0}) || len(h.Warnings) > 0 {
		t.Errorf("got the classes %v and warnings %q", got, h.Warnings)
	}
}

func TestClassesOfUnknownDesignAreProbed(t *testing.T) {
	m := tree(withCores(3).withArmParts(0xeee, 0xeee, 0xfff))
	h := readLinux(m, process{speedOf: func(cpu int) int64 { return int64(100 + 50*cpu) }})
	if got := classesOf(h); !slices.Equal(got, []int{1, 1, 0}) || len(h.Warnings) > 0 {
		t.Errorf("got the classes %v and warnings %q", got, h.Warnings)
	}
	if h := readLinux(m, process{}); len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "a guess") {
		t.Errorf("without a probe, got the warnings %q", h.Warnings)
	}
}

func TestMemoryIsOnlyThatOfTheAllowedNodes(t *testing.T) {
	for nodes, wantKiB := range map[string]int64{"1": 150, "0-1": 9000, "": 9000} {
		m := withCores(1)
		maps.Copy(m, machine{
			"proc/meminfo": "MemFree: 9000 kB\nMemAvailable: 0 kB", "proc/self/status": "Mems_allowed_list:\t" + nodes,
			nodeDir(0) + "/meminfo": "Node 0 MemTotal: 9000 kB\nNode 0 MemFree: 8900 kB",
			nodeDir(1) + "/meminfo": "Node 1 MemTotal: 9000 kB\nNode 1 MemFree: 100 kB\nNode 1 Active(file): 50 kB",
		})
		if got := readLinux(tree(m), process{}).AvailableMemory; got != wantKiB<<10 {
			t.Errorf("the nodes %q have %d bytes, want %d KiB", nodes, got, wantKiB)
		}
	}
}

func TestHartsWithTheirOwnL1AreCores(t *testing.T) {
	for cpuinfo, want := range map[string]int{"processor : 0\nhart : 1": 2, "processor : 0": 1} {
		m := machine{cpuRoot + "/online": "0-1", "proc/cpuinfo": cpuinfo}
		for cpu := range 2 {
			m[cpuDir(cpu)+"/topology/thread_siblings_list"], m[cpuDir(cpu)+"/cache/index0/shared_cpu_list"] = "0-1", fmt.Sprint(cpu)
		}
		if got := len(readLinux(tree(m), process{}).Cores); got != want {
			t.Errorf("%q has %d cores, want %d", cpuinfo, got, want)
		}
	}
}
