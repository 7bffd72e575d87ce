package topology

import (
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

const (
	cpuRoot  = "sys/devices/system/cpu"
	nodeRoot = "sys/devices/system/node"
)

// FromFS describes the Linux machine whose sys and proc folders are at the top of root.
func FromFS(root fs.FS) (*Host, error) {
	h := readLinux(root, process{})
	if len(h.Cores) == 0 {
		return nil, errors.New("no CPUs found in " + cpuRoot + " or proc/cpuinfo")
	}
	h.completeCaches(nil)
	return h, nil
}

type linuxTree struct{ fs.FS }

// process is what only a running process can learn. It is empty for a copy of a machine.
type process struct {
	affinity cpulist.List
	speedOf  func(cpu int) int64
}

// readLinux reads what the tree declares.
func readLinux(root fs.FS, live process) *Host {
	tree, limits := linuxTree{root}, cgroup.Read(root)
	info := parseCPUInfo(tree.text("proc/cpuinfo"))
	h := &Host{Model: info.model(), Quota: limits.Quota}

	// The kernel has applied the cpuset to a live affinity. The one in a status file may also name CPUs that do not exist.
	restrictions := []cpulist.List{live.affinity}
	if live.affinity == nil {
		recorded, _ := cpulist.Parse(field(tree.text("proc/self/status"), "Cpus_allowed_list"))
		restrictions = []cpulist.List{recorded, limits.CPUs}
	}
	online := tree.online(slices.Concat(restrictions...))
	if len(online) == 0 {
		h.Warnings = append(h.Warnings, "/sys lists no CPUs, so cores, SMT siblings and cache sharing are inferred.")
		online = info.cpus()
	}
	online = slices.Compact(slices.Sorted(slices.Values(slices.Concat(online, live.affinity))))
	h.Cores, h.Caches, h.Allowed = tree.cores(online, info), tree.caches(online), online
	for _, restriction := range restrictions {
		if within := cpulist.List(h.Allowed).Within(restriction); len(within) > 0 {
			h.Allowed = within
		}
	}
	if isRanked := h.classify(tree.designs(info)); !isRanked && (live.speedOf == nil || !h.rankByProbe(live.speedOf)) {
		h.Warnings = append(h.Warnings, "Nothing says which class of core is the fastest, so their order is a guess.")
	}
	h.AvailableMemory = tree.availableMemory(limits)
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

func nodeDir(node int) string { return fmt.Sprintf("%s/node%d", nodeRoot, node) }

func cpuDir(cpu int) string { return fmt.Sprintf("%s/cpu%d", cpuRoot, cpu) }

// online trusts the kernel's list unless the process may run on a CPU outside it. lxcfs rewrites that file to count from 0.
func (t linuxTree) online(allowed cpulist.List) cpulist.List {
	listed, _ := cpulist.Parse(t.text(cpuRoot, "online"))
	offline, _ := cpulist.Parse(t.text(cpuRoot, "offline"))
	isOffline := func(cpu int) bool { return offline.Has(cpu) || t.text(cpuDir(cpu), "online") == "0" }
	refutesList := func(cpu int) bool {
		return !listed.Has(cpu) && t.text(cpuDir(cpu), "topology/physical_package_id") != "" && !isOffline(cpu)
	}
	if len(listed) > 0 && !slices.ContainsFunc(allowed, refutesList) {
		return listed
	}
	return slices.DeleteFunc(t.numbered(cpuRoot, "cpu"), isOffline)
}

// cores groups CPUs by their sibling lists: core_id repeats between clusters.
func (t linuxTree) cores(online cpulist.List, info cpuInfo) []Core {
	nodeOf := map[int]int{}
	for _, node := range t.numbered(nodeRoot, "node") {
		for _, cpu := range t.cpus(nodeDir(node), "cpulist", "cpumap") {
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
		// Before 6.0, Linux lists all of a RISC-V board's cores as one core's threads. Threads would share their L1.
		if l1 := t.cpus(dir+"/cache/index0", "shared_cpu_list", "shared_cpu_map"); info.first["hart"] != "" && len(l1) == 1 {
			core.CPUs = []int{cpu}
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

// caches returns each instance once, with size 0 where the kernel gives none. CPUs share one only if each says the same
// of it, since firmware may list sharers whose own cache is another. A CPU that says nothing has those that list it.
func (t linuxTree) caches(online cpulist.List) []Cache {
	type description struct {
		level   int
		kind    Kind
		size    int64
		sharers string
	}
	own := map[int][]Cache{}
	for _, cpu := range online {
		own[cpu] = t.cachesOf(cpu, online)
	}
	var caches []Cache
	instances := map[description]int{}
	for _, cpu := range online {
		for _, c := range own[cpu] {
			d := description{c.Level, c.Kind, c.Size, cpulist.List(c.CPUs).String()}
			if _, exists := instances[d]; !exists {
				instances[d] = len(caches)
				c.CPUs = slices.DeleteFunc(c.CPUs, func(sharer int) bool { return len(own[sharer]) > 0 })
				caches = append(caches, c)
			}
			instance := &caches[instances[d]]
			if at, has := slices.BinarySearch(instance.CPUs, cpu); !has {
				instance.CPUs = slices.Insert(instance.CPUs, at, cpu)
			}
		}
	}
	return caches
}

func (t linuxTree) cachesOf(cpu int, online cpulist.List) (caches []Cache) {
	for _, index := range t.numbered(cpuDir(cpu)+"/cache", "index") {
		dir := fmt.Sprintf("%s/cache/index%d", cpuDir(cpu), index)
		c := Cache{Level: int(t.number(dir, "level")), Kind: Kind(strings.ToLower(t.text(dir, "type"))), Confidence: Detected}
		if c.Level < 1 || !slices.Contains([]Kind{Data, Instruction, Unified}, c.Kind) {
			continue
		}
		c.Size, _ = bytesize.Parse(t.text(dir, "size"))
		c.LineSize = int(t.number(dir, "coherency_line_size"))
		c.CPUs = t.cpus(dir, "shared_cpu_list", "shared_cpu_map").Within(online)
		if !slices.Contains(c.CPUs, cpu) {
			c.CPUs = []int{cpu}
		}
		caches = append(caches, c)
	}
	return caches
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
