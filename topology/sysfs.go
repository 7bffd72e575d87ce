package topology

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/host/cgroup"
	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

const cpuRoot = "sys/devices/system/cpu"

// FromFS describes the Linux machine whose sys and proc folders are at the top of root.
func FromFS(root fs.FS) (*Host, error) {
	h := readLinux(root, nil)
	if len(h.Cores) == 0 {
		return nil, errors.New("no CPUs found in " + cpuRoot + " or proc/cpuinfo")
	}
	h.completeCaches(nil)
	return h, nil
}

type linuxTree struct{ fs.FS }

// readLinux reads what the tree declares. affinity is the live process's, or nil.
func readLinux(root fs.FS, affinity cpulist.List) *Host {
	tree := linuxTree{root}
	info := parseCPUInfo(tree.text("proc/cpuinfo"))
	h := &Host{Model: info.model()}
	online := tree.online()
	if len(online) == 0 {
		h.Warnings = append(h.Warnings, "/sys lists no CPUs, so cores, SMT siblings and cache sharing are inferred.")
		online, _ = cpulist.Parse(info.cpus().String() + "," + affinity.String())
	}
	h.Cores = tree.cores(online, info)
	h.Caches = tree.caches(online)
	h.classify(func(cpu int) string { return tree.coreType(cpu) + info.part(cpu) })

	limits := cgroup.Read(root)
	h.Allowed, h.Quota = online, limits.Quota
	if affinity == nil {
		affinity, _ = cpulist.Parse(field(tree.text("proc/self/status"), "Cpus_allowed_list"))
	} else {
		limits.CPUs = nil // the kernel has applied the cpuset to a live affinity
	}
	for _, restriction := range []cpulist.List{affinity, limits.CPUs} {
		if within := cpulist.List(h.Allowed).Within(restriction); len(within) > 0 {
			h.Allowed = within
		}
	}
	h.AvailableMemory = tree.availableMemory()
	if limits.FreeMemory >= 0 && (h.AvailableMemory == 0 || limits.FreeMemory < h.AvailableMemory) {
		h.AvailableMemory = max(1, limits.FreeMemory)
	}
	return h
}

func (t linuxTree) text(parts ...string) string {
	data, _ := fs.ReadFile(t, path.Join(parts...))
	return strings.Trim(string(data), " \t\r\n\x00") // some kernels end a list with NUL
}

func (t linuxTree) number(parts ...string) int64 {
	n, _ := strconv.ParseInt(t.text(parts...), 10, 64)
	return n
}

// cpus reads a set from its list file, or on old kernels from its mask file.
func (t linuxTree) cpus(dir, listName, maskName string) cpulist.List {
	list, _ := cpulist.Parse(t.text(dir, listName))
	if len(list) == 0 {
		list, _ = cpulist.ParseMask(t.text(dir, maskName))
	}
	return list
}

// numbered returns the N of each entry of dir that is named prefix followed by N.
func (t linuxTree) numbered(dir, prefix string) []int {
	entries, _ := fs.ReadDir(t, dir)
	var numbers []int
	for _, entry := range entries {
		suffix, found := strings.CutPrefix(entry.Name(), prefix)
		if n, err := strconv.ParseUint(suffix, 10, 16); found && err == nil {
			numbers = append(numbers, int(n))
		}
	}
	slices.Sort(numbers)
	return numbers
}

func cpuDir(cpu int) string { return fmt.Sprintf("%s/cpu%d", cpuRoot, cpu) }

func (t linuxTree) online() cpulist.List {
	if list, _ := cpulist.Parse(t.text(cpuRoot, "online")); len(list) > 0 {
		return list
	}
	return slices.DeleteFunc(t.numbered(cpuRoot, "cpu"),
		func(cpu int) bool { return t.text(cpuDir(cpu), "online") == "0" })
}

// cores groups CPUs by their sibling lists: core_id repeats between clusters.
func (t linuxTree) cores(online cpulist.List, info cpuInfo) []Core {
	const nodeRoot = "sys/devices/system/node"
	nodeOf := map[int]int{}
	for _, node := range t.numbered(nodeRoot, "node") {
		for _, cpu := range t.cpus(fmt.Sprintf("%s/node%d", nodeRoot, node), "cpulist", "cpumap") {
			nodeOf[cpu] = node
		}
	}
	var cores []Core
	seen := map[int]bool{}
	for _, cpu := range online {
		if seen[cpu] {
			continue
		}
		dir := cpuDir(cpu)
		core := Core{
			CPUs:    t.cpus(dir+"/topology", "thread_siblings_list", "thread_siblings").Within(online),
			Package: int(t.number(dir, "topology/physical_package_id")),
			Node:    -1,
		}
		if !slices.Contains(core.CPUs, cpu) {
			core.CPUs, core.Package = info.core(cpu, online)
		}
		if node, listed := nodeOf[cpu]; listed {
			core.Node = node
		}
		for _, sibling := range core.CPUs {
			seen[sibling] = true
		}
		cores = append(cores, core)
	}
	// Some kernels give every core the same capacity; then frequency tells more.
	for _, source := range []string{"cpu_capacity", "cpufreq/cpuinfo_max_freq"} {
		for i := range cores {
			cores[i].Speed = t.number(cpuDir(cores[i].CPUs[0]), source)
		}
		if slices.ContainsFunc(cores, func(c Core) bool { return c.Speed != cores[0].Speed }) {
			break
		}
	}
	return cores
}

// coreType names the PMU of a hybrid Intel CPU that cpu belongs to.
func (t linuxTree) coreType(cpu int) string {
	for _, pmu := range []string{"cpu_core", "cpu_atom", "cpu_lowpower"} {
		if list, _ := cpulist.Parse(t.text("sys/devices", pmu, "cpus")); list.Has(cpu) {
			return pmu
		}
	}
	return ""
}

// caches returns each instance once, with size 0 where the kernel gives none.
func (t linuxTree) caches(online cpulist.List) []Cache {
	type slot struct {
		cpu, level int
		kind       Kind
	}
	var caches []Cache
	seen := map[slot]bool{}
	for _, cpu := range online {
		for _, index := range t.numbered(cpuDir(cpu)+"/cache", "index") {
			dir := fmt.Sprintf("%s/cache/index%d", cpuDir(cpu), index)
			c := Cache{
				Level: int(t.number(dir, "level")), Kind: Kind(strings.ToLower(t.text(dir, "type"))),
				Confidence: Detected,
			}
			if c.Level < 1 || seen[slot{cpu, c.Level, c.Kind}] ||
				!slices.Contains([]Kind{Data, Instruction, Unified}, c.Kind) {
				continue
			}
			c.Size, _ = bytesize.Parse(t.text(dir, "size"))
			c.LineSize = int(t.number(dir, "coherency_line_size"))
			if c.CPUs = t.cpus(dir, "shared_cpu_list", "shared_cpu_map").Within(online); !slices.Contains(c.CPUs, cpu) {
				c.CPUs = []int{cpu}
			}
			for _, sharer := range c.CPUs {
				seen[slot{sharer, c.Level, c.Kind}] = true
			}
			caches = append(caches, c)
		}
	}
	return caches
}

func (t linuxTree) availableMemory() int64 {
	meminfo := t.text("proc/meminfo")
	value := cmp.Or(field(meminfo, "MemAvailable"), field(meminfo, "MemFree"))
	kib, _ := strconv.ParseInt(strings.TrimSuffix(value, " kB"), 10, 64)
	return kib * bytesize.KiB
}

// field returns the value of the first "key: value" line of text.
func field(text, key string) string {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, key+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
