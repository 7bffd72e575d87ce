package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/host/cgroup"
	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

// availableMemory is the least of what the machine, the cgroup and the process's NUMA nodes have left, or 0 if none tells.
func (t linuxTree) availableMemory(limits cgroup.Limits) int64 {
	meminfo := t.text("proc/meminfo")
	available := cmp.Or(bytesIn(meminfo, "MemAvailable"), bytesIn(meminfo, "MemFree"))
	for _, limit := range []int64{limits.FreeMemory, t.freeOnAllowedNodes()} {
		if limit >= 0 && (available == 0 || limit < available) {
			available = max(1, limit)
		}
	}
	return available
}

// freeOnAllowedNodes returns -1 unless a cpuset keeps the process from some node's memory.
func (t linuxTree) freeOnAllowedNodes() int64 {
	allowed, _ := cpulist.Parse(field(t.text("proc/self/status"), "Mems_allowed_list"))
	var free, barred int64
	nodes := t.numbered(nodeRoot, "node")
	for _, node := range nodes {
		meminfo := strings.ReplaceAll(t.text(nodeDir(node), "meminfo"), fmt.Sprintf("Node %d ", node), "")
		if !allowed.Has(node) {
			barred += bytesIn(meminfo, "MemTotal")
			continue
		}
		for _, key := range []string{"MemFree", "Active(file)", "Inactive(file)", "SReclaimable"} {
			free += bytesIn(meminfo, key)
		}
	}
	if barred == 0 || !slices.ContainsFunc(nodes, allowed.Has) {
		return -1
	}
	return free
}

func bytesIn(meminfo, key string) int64 {
	kib, _ := strconv.ParseInt(strings.TrimSuffix(field(meminfo, key), " kB"), 10, 64)
	return kib * bytesize.KiB
}
