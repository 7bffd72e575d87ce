package cgroup

import (
	"testing"
	"testing/fstest"
)

type files map[string]string

func (f files) read() Limits {
	root := fstest.MapFS{}
	for name, text := range f {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return Read(root)
}

const (
	mountinfo = "proc/self/mountinfo"
	groups    = "proc/self/cgroup"
)

func TestTheGroupIsFound(t *testing.T) {
	for name, host := range map[string]files{
		"beside a later mount of the host's tree": {
			mountinfo: "40 30 0:26 / /g ro - cgroup2 cgroup2 rw\n55 30 0:26 /../.. /host ro - cgroup2 cgroup2 rw",
			groups:    "0::/", "g/cpu.max": "150000 100000", "host/other/x/cpu.max": "50000 100000",
		},
		"above the namespace, by the process's ID": {
			mountinfo: "55 30 0:26 /../.. /host ro shared:3 master:1 - cgroup2 cgroup2 rw",
			groups:    "0::/", "proc/self/stat": "7 (a b) R",
			"host/a/x/cgroup.procs": "70", "host/a/cpu.max": "50000 100000",
			"host/pod/x/cgroup.procs": "1\n7", "host/pod/cpu.max": "150000 100000",
		},
		"below a mount's root": {
			mountinfo: "41 30 0:22 /docker/1 /g ro - cgroup cgroup rw,cpu,cpuacct",
			groups:    "2:cpu,cpuacct:/docker/1/job", "g/job/cpu.cfs_quota_us": "75000", "g/job/cpu.cfs_period_us": "50000",
			"g/cpu.cfs_quota_us": "-1", "g/cpu.cfs_period_us": "100000",
		},
		"not in another container's mount": {
			mountinfo: "40 30 0:26 /docker/1 /other ro - cgroup2 none rw\n41 30 0:26 /docker/12 /g ro - cgroup2 none rw",
			groups:    "0::/docker/12", "other/cpu.max": "50000 100000", "g/cpu.max": "150000 100000",
		},
		"through the mount that covers another": {
			mountinfo: "40 30 0:26 /a /g ro - cgroup2 none rw\n41 40 0:26 / /g ro - cgroup2 none rw",
			groups:    "0::/a/b", "g/b/cpu.max": "50000 100000", "g/a/b/cpu.max": "150000 100000",
		},
		"with spaces, colons and backslashes": {
			mountinfo: `40 30 0:26 /a\134x2db /my\040groups ro - cgroup2  rw`,
			groups:    `0::/a\x2db/cri:containerd:1`, "my groups/cri:containerd:1/cpu.max": "150000 100000",
		},
		"in version 1 where both are mounted": {
			mountinfo: "40 30 0:26 / /u ro - cgroup2 none rw\n41 30 0:22 / /set ro - cgroup none rw,cpuset\n" +
				"42 30 0:23 / /g ro - cgroup none rw,cpuacct,cpu",
			groups: "0::/x\n3:cpuset:/\n2:cpuacct,cpu:/a", "g/a/cpu.cfs_quota_us": "150000", "g/a/cpu.cfs_period_us": "100000",
		},
		"in version 2 where version 1 has other controllers": {
			mountinfo: "40 30 0:26 / /u ro - cgroup2 none rw\n41 30 0:22 / /s ro - cgroup none rw,name=systemd",
			groups:    "1:name=systemd:/b\n0::/a", "u/a/cpu.max": "150000 100000",
		},
		"after the process was moved": {
			mountinfo: "41 30 0:22 /old /g ro - cgroup2 none rw",
			groups:    "0::/new/job", "g/job/cpu.max": "150000 100000",
		},
		"without mountinfo": {
			"proc/mounts": "none /g cgroup2 rw 0 0", groups: "0::/a/b", "g/a/b/cpu.max": "max 100000", "g/a/cpu.max": "150000 100000",
		},
	} {
		if got := host.read().Quota; got != 1.5 {
			t.Errorf("%s: a quota of %v, want 1.5", name, got)
		}
	}
}

func TestFreeMemory(t *testing.T) {
	for name, c := range map[string]struct {
		group files
		want  int64
	}{
		"no limit":              {files{"memory.max": "max", "memory.current": "5"}, -1},
		"no limit in version 1": {files{"memory.limit_in_bytes": "9223372036854771712"}, -1},
		"a throttle":            {files{"memory.max": "1000", "memory.high": "800", "memory.current": "100"}, 700},
		"over the limit":        {files{"memory.high": "800", "memory.current": "900"}, 0},
		"a hidden parent": {files{
			"memory.limit_in_bytes": "9223372036854771712", "memory.usage_in_bytes": "300",
			"memory.stat": "hierarchical_memory_limit 1000\ntotal_active_file 150\ntotal_dirty 50",
		}, 800},
		"cached files": {files{
			"memory.max": "1000", "memory.current": "990",
			"memory.stat": "anon 90\nactive_file 700\ninactive_file 100\nslab_reclaimable 100\nfile_dirty 20\nfile_mapped 30",
		}, 860},
		"a tmpfs, which cannot be dropped": {files{
			"memory.max": "1000", "memory.current": "900", "memory.stat": "file 900\nshmem 800\nfile_mapped 800\nactive_file 100",
		}, 200},
	} {
		host := files{mountinfo: "40 30 0:26 / /g ro - cgroup2 none rw", groups: "0::/"}
		for file, text := range c.group {
			host["g/"+file] = text
		}
		if got := host.read().FreeMemory; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("40 30 0:26 /../a /g ro - cgroup2 none rw", "0::/../a/b", "active_file 5")
	f.Fuzz(func(t *testing.T, mounts, group, stat string) {
		host := files{mountinfo: mounts, groups: group, "g/b/memory.max": "1000", "g/b/memory.stat": stat}
		if free := host.read().FreeMemory; free < -1 {
			t.Errorf("%d bytes are free", free)
		}
	})
}
