// Package cgroup reads the limits that Linux control groups, version 1 or 2,
// put on this process. It reads an fs.FS rooted at "/", so that recorded
// machines work like live ones.
package cgroup

import (
	"io/fs"
	"path"
	"slices"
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

	root     fs.FS
	quotaDir string
}

// Read returns the limits. What cannot be read is no limit.
func Read(root fs.FS) Limits {
	l := Limits{FreeMemory: -1, root: root}
	for _, dir := range l.folders("cpuset") {
		for _, name := range []string{"cpuset.cpus.effective", "cpuset.effective_cpus", "cpuset.cpus"} {
			if l.CPUs == nil {
				l.CPUs, _ = cpulist.Parse(l.text(dir, name))
			}
		}
	}
	for _, dir := range l.folders("cpu") {
		quota, period, v2 := strings.Cut(l.text(dir, "cpu.max"), " ")
		if !v2 {
			quota, period = l.text(dir, "cpu.cfs_quota_us"), l.text(dir, "cpu.cfs_period_us")
		}
		q, p := float64(number(quota)), float64(number(period))
		if q > 0 && p > 0 && (l.Quota == 0 || q/p < l.Quota) {
			l.Quota, l.Period, l.quotaDir = q/p, time.Duration(p)*time.Microsecond, dir
		}
	}
	for _, dir := range l.folders("memory") {
		// The kernel reclaims idle file pages before it kills anything.
		used := number(l.text(dir, "memory.current")) - l.stat(dir, "memory.stat", "inactive_file")
		if v1 := l.text(dir, "memory.usage_in_bytes"); v1 != "" {
			used = number(v1) - l.stat(dir, "memory.stat", "total_inactive_file")
		}
		for _, name := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
			limit := number(l.text(dir, name))
			free := max(0, limit-max(0, used))
			if limit > 0 && limit < 1<<62 && (l.FreeMemory < 0 || free < l.FreeMemory) {
				l.FreeMemory = free
			}
		}
	}
	return l
}

// Throttles returns how many periods have run out of quota so far.
func (l Limits) Throttles() int64 {
	if l.Quota == 0 {
		return 0
	}
	return l.stat(l.quotaDir, "cpu.stat", "nr_throttled")
}

// folders returns the process's group for a controller, then its parents up
// to the mount point. In a container only the mount point may exist.
func (l Limits) folders(controller string) []string {
	mount, v2 := l.mountPoint(controller)
	if mount == "" {
		return nil
	}
	group := l.text("proc/self", controller) // only cpuset has such a file
	for line := range strings.Lines(l.text("proc/self", "cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && (v2 && fields[1] == "" || !v2 && listed(fields[1], controller)) {
			group = fields[2]
		}
	}
	var folders []string
	for group = path.Clean("/" + group); group != "/"; group = path.Dir(group) {
		folders = append(folders, path.Join(mount, group))
	}
	return append(folders, mount)
}

// mountPoint prefers version 1: where both are mounted, it owns the controller.
func (l Limits) mountPoint(controller string) (dir string, v2 bool) {
	for line := range strings.Lines(l.text("proc", "mounts")) {
		switch fields := strings.Fields(line); {
		case len(fields) < 4:
		case fields[2] == "cgroup" && listed(fields[3], controller):
			return strings.TrimPrefix(fields[1], "/"), false
		case fields[2] == "cgroup2":
			dir = strings.TrimPrefix(fields[1], "/")
		}
	}
	return dir, true
}

func listed(commaList, word string) bool { return slices.Contains(strings.Split(commaList, ","), word) }

func (l Limits) text(dir, name string) string {
	data, _ := fs.ReadFile(l.root, path.Join(dir, name))
	return strings.TrimSpace(string(data))
}

func (l Limits) stat(dir, name, key string) int64 {
	for line := range strings.Lines(l.text(dir, name)) {
		if value, found := strings.CutPrefix(line, key+" "); found {
			return number(value)
		}
	}
	return 0
}

// number is 0 for "max" and for a missing file.
func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}
