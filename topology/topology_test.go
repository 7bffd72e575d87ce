package topology

import (
	"slices"
	"strconv"
	"testing"
	"testing/fstest"
)

func tree(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return root
}

func TestWithoutSysfs(t *testing.T) {
	h := readLinux(tree(map[string]string{"proc/cpuinfo": `processor : 0
model name : Some  CPU
physical id : 0
core id : 0

processor : 1
physical id : 0
core id : 1

processor : 2
physical id : 0
core id : 0`}), process{affinity: []int{1, 2}})
	h.completeCaches([]Cache{
		{Level: 1, Kind: Data, Size: 1 << 15, Confidence: Inferred},
		{Level: 3, Kind: Unified, Size: 1 << 23, Confidence: Inferred},
	})
	if len(h.Cores) != 2 || !slices.Equal(h.Cores[0].CPUs, []int{0, 2}) ||
		!slices.Equal(h.Allowed, []int{1, 2}) || h.Model != "Some CPU" {
		t.Errorf("got %+v", h)
	}
	if l1, l3 := h.CacheOf(2, 1), h.CacheOf(2, 3); len(l1.CPUs) != 2 || len(l3.CPUs) != 3 ||
		l3.Confidence != Inferred || len(h.Warnings) != 1 {
		t.Errorf("got L1 %+v, L3 %+v and warnings %q", l1, l3, h.Warnings)
	}
}

func TestWithoutSysfsOrProc(t *testing.T) {
	if _, err := FromFS(fstest.MapFS{}); err == nil {
		t.Error("an empty tree gave a host")
	}
	h := readLinux(fstest.MapFS{}, process{affinity: []int{3}})
	h.completeCaches(nil)
	if len(h.Cores) != 1 || h.CacheOf(3, 2).Confidence != Fallback || h.CacheOf(3, 3) != nil {
		t.Errorf("got %+v", h)
	}
}

func TestClassesBySpeed(t *testing.T) {
	for _, c := range []struct{ khz, classes []int }{
		{[]int{5000, 5200, 5000}, []int{0, 0, 0}},          // a favoured core
		{[]int{3300, 5100, 3300, 5100}, []int{1, 0, 1, 0}}, // compact cores with equal caches
	} {
		files := map[string]string{}
		for cpu, khz := range c.khz {
			files[cpuDir(cpu)+"/cpufreq/cpuinfo_max_freq"],
				files[cpuDir(cpu)+"/cpu_capacity"] = strconv.Itoa(khz), "1024"
		}
		h, err := FromFS(tree(files))
		if err != nil {
			t.Fatal(err)
		}
		for i, core := range h.Cores {
			if core.Class != c.classes[i] {
				t.Errorf("%v: CPU %d is in class %d, want %d", c.khz, i, core.Class, c.classes[i])
			}
		}
	}
}

func TestCgroupLimits(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"version 2, limited by a parent": {
			"proc/mounts": "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0", "proc/self/cgroup": "0::/a/b",
			"sys/fs/cgroup/a/b/cpu.max": "max 100000", "sys/fs/cgroup/a/cpu.max": "150000 100000",
			"sys/fs/cgroup/a/b/memory.max": "max", "sys/fs/cgroup/a/memory.max": "1000",
			"sys/fs/cgroup/a/memory.current":          "500",
			"sys/fs/cgroup/a/memory.stat":             "anon 1\ninactive_file 100",
			"sys/fs/cgroup/a/b/cpuset.cpus.effective": "2-3",
		},
		"version 1 in a container": {
			"proc/mounts":        "cgroup /c cgroup rw,cpu,cpuacct 0 0\ncgroup /m cgroup rw,memory 0 0\ncgroup /s cgroup rw,cpuset 0 0\nx /u cgroup2 rw 0 0",
			"proc/self/cgroup":   "3:cpuset:/docker/1\n2:cpu,cpuacct:/docker/1\n1:memory:/docker/1\n0::/",
			"c/cpu.cfs_quota_us": "75000", "c/cpu.cfs_period_us": "50000", "s/cpuset.cpus": "2,3,9",
			"m/memory.limit_in_bytes": "1000", "m/memory.usage_in_bytes": "400",
		},
	} {
		files[cpuRoot+"/online"], files["proc/meminfo"] = "0-3", "MemFree: 1 kB\nMemAvailable: 8 kB"
		h, err := FromFS(tree(files))
		if err != nil || h.Quota != 1.5 || h.AvailableMemory != 600 || !slices.Equal(h.Allowed, []int{2, 3}) {
			t.Errorf("%s: got %+v, %v", name, h, err)
		}
	}
}

func TestDetectGivesEveryAllowedCPUACoreAndACache(t *testing.T) {
	h := Detect()
	for _, cpu := range h.Allowed {
		if !slices.ContainsFunc(h.Cores, func(c Core) bool { return slices.Contains(c.CPUs, cpu) }) ||
			h.CacheOf(cpu, 1) == nil {
			t.Errorf("CPU %d is not described in %+v", cpu, h)
		}
	}
	if len(h.Allowed) == 0 {
		t.Error("no CPU is allowed")
	}
}

func FuzzFromFS(f *testing.F) {
	f.Add("0-1", "0,1", "32K", "1", "processor : 0", "none /x cgroup2 rw 0 0")
	f.Fuzz(func(t *testing.T, online, siblings, size, level, cpuinfo, mounts string) {
		if len(online) > 4 {
			return // thousands of CPUs only make the fuzzer slow
		}
		cache := cpuDir(0) + "/cache/index0/"
		h, err := FromFS(tree(map[string]string{
			cpuRoot + "/online": online, cpuDir(0) + "/topology/thread_siblings_list": siblings,
			"proc/cpuinfo": cpuinfo, "proc/mounts": mounts,
			cache + "size": size, cache + "level": level, cache + "type": "Data", cache + "shared_cpu_map": siblings,
		}))
		if err == nil && (len(h.Allowed) == 0 ||
			slices.ContainsFunc(h.Caches, func(c Cache) bool { return c.Size <= 0 })) {
			t.Errorf("got %+v", h)
		}
	})
}
