// Package cgroup reads the limits that Linux control groups, version 1 or 2,
// put on this process. It reads an fs.FS rooted at "/", so that recorded
// machines work like live ones.
package cgroup

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

// Limits holds the tightest limits of the process's groups and their parents.
type Limits struct {
	CPUs       cpulist.List // nil without a cpuset
	Quota      float64      // CPUs' worth of time; 0 without a quota
	Period     time.Duration
	FreeMemory int64 // bytes left under the limit; -1 without one

	tree     tree
	quotaDir string
}

// Read returns the limits. What cannot be read is no limit.
func Read(root fs.FS) Limits {
	t := tree{root}
	l := Limits{FreeMemory: -1, tree: t}
	for _, dir := range t.folders("cpuset") {
		if cpus := t.cpuset(dir); len(cpus) > 0 && (l.CPUs == nil || len(cpus) < len(l.CPUs)) {
			l.CPUs = cpus
		}
	}
	for _, dir := range t.folders("cpu") {
		if quota, period := t.quota(dir); quota > 0 && (l.Quota == 0 || quota < l.Quota) {
			l.Quota, l.Period, l.quotaDir = quota, period, dir
		}
	}
	for _, dir := range t.folders("memory") {
		if free, isLimited := t.freeMemory(dir); isLimited && (l.FreeMemory < 0 || free < l.FreeMemory) {
			l.FreeMemory = free
		}
	}
	return l
}

// Throttles returns how many periods have run out of quota so far.
func (l Limits) Throttles() int64 {
	if l.Quota == 0 {
		return 0
	}
	return l.tree.stats(l.quotaDir, "cpu.stat")["nr_throttled"]
}

type tree struct{ fs.FS }

func (t tree) cpuset(dir string) cpulist.List {
	// A version 1 hierarchy that is mounted as type cpuset has no prefix on its files.
	for _, name := range []string{"cpuset.cpus.effective", "cpuset.effective_cpus", "cpuset.cpus", "effective_cpus", "cpus"} {
		if cpus, _ := cpulist.Parse(t.text(dir, name)); len(cpus) > 0 {
			return cpus
		}
	}
	return nil
}

// quota returns 0 CPUs for a group that has none.
func (t tree) quota(dir string) (cpus float64, period time.Duration) {
	quotaText, periodText, isVersion2 := strings.Cut(t.text(dir, "cpu.max"), " ")
	if !isVersion2 {
		quotaText, periodText = t.text(dir, "cpu.cfs_quota_us"), t.text(dir, "cpu.cfs_period_us")
	}
	allowed, of := number(quotaText), number(periodText)
	if allowed <= 0 || of <= 0 {
		return 0, 0
	}
	return float64(allowed) / float64(of), time.Duration(of) * time.Microsecond
}

// freeMemory returns what a group can still take before it is throttled or killed.
func (t tree) freeMemory(dir string) (free int64, isLimited bool) {
	const noLimit = 1 << 62 // version 1 writes a number near the largest
	stat := t.stats(dir, "memory.stat")
	limit := int64(noLimit)
	for _, bytes := range []int64{
		number(t.text(dir, "memory.max")), number(t.text(dir, "memory.high")),
		// The last is all that shows of a parent outside the mount.
		number(t.text(dir, "memory.limit_in_bytes")), stat["hierarchical_memory_limit"],
	} {
		if bytes > 0 {
			limit = min(limit, bytes)
		}
	}
	// The kernel drops cached files before it kills anything. Those that must be written first, or are in use, do not count.
	used := number(t.text(dir, "memory.current"))
	cached := stat["active_file"] + stat["inactive_file"] + stat["slab_reclaimable"]
	held := stat["file_dirty"] + stat["file_writeback"] + max(0, stat["file_mapped"]-stat["shmem"])
	if usage := t.text(dir, "memory.usage_in_bytes"); usage != "" {
		used = number(usage)
		cached = stat["total_active_file"] + stat["total_inactive_file"]
		held = stat["total_dirty"] + stat["total_writeback"] + max(0, stat["total_mapped_file"]-stat["total_shmem"])
	}
	taken := max(0, used-max(0, cached-held))
	return max(0, limit-taken), limit < noLimit
}

func (t tree) text(dir, name string) string {
	data, _ := fs.ReadFile(t, path.Join(dir, name))
	return strings.TrimSpace(string(data))
}

// stats reads a file that has a key and a number on each line.
func (t tree) stats(dir, name string) map[string]int64 {
	values := map[string]int64{}
	for line := range strings.Lines(t.text(dir, name)) {
		key, value, _ := strings.Cut(line, " ")
		values[key] = number(value)
	}
	return values
}

// number is 0 for "max" and for a missing file.
func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}
