// Package cputime reads what the host's CPUs have been doing, from /proc.
package cputime

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Ticks is the time of some CPUs together. Own is this process's, on any CPU.
type Ticks struct {
	CPUs                    int
	Total, Busy, Steal, Own float64
}

// Read takes all the CPUs for nil. It returns zeros where there is no /proc.
func Read(root fs.FS, cpus []int) (t Ticks) {
	number := func(text string) float64 {
		value, _ := strconv.ParseFloat(text, 64)
		return value
	}
	host, _ := fs.ReadFile(root, "proc/stat")
	for line := range strings.Lines(string(host)) {
		f := strings.Fields(line) // user nice system idle iowait irq softirq steal
		if len(f) <= 8 || !strings.HasPrefix(f[0], "cpu") {
			continue
		}
		if cpu, err := strconv.Atoi(f[0][len("cpu"):]); err == nil && (cpus == nil || slices.Contains(cpus, cpu)) {
			busy := number(f[1]) + number(f[2]) + number(f[3]) + number(f[6]) + number(f[7])
			t.CPUs++
			t.Busy += busy
			t.Steal += number(f[8])
			t.Total += busy + number(f[4]) + number(f[5]) + number(f[8])
		}
	}
	// The command's name, in parentheses, may hold spaces. utime and stime are the 12th and 13th fields after it.
	self, _ := fs.ReadFile(root, "proc/self/stat")
	if f := strings.Fields(string(self[strings.LastIndexByte(string(self), ')')+1:])); len(f) > 12 {
		t.Own = number(f[11]) + number(f[12])
	}
	return t
}

// InUseSince returns how many of the CPUs were busy or with the hypervisor, on average. It is 0 if that is not known.
func (t Ticks) InUseSince(before Ticks) float64 {
	if t.Total <= before.Total {
		return 0
	}
	return float64(t.CPUs) * (t.Busy + t.Steal - before.Busy - before.Steal) / (t.Total - before.Total)
}
