package measure

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// Shares of time above which a figure is likely to be bent.
const (
	stealLimit     = 0.02
	offCPULimit    = 0.05
	otherLoadLimit = 0.25 // CPUs
	minTicks       = 50   // per CPU; fewer say nothing
)

// noise watches for what takes the CPUs from the workers.
type noise struct {
	before         ticks
	worked, offCPU float64
}

// ticks is CPU time from /proc, summed over the host's CPUs.
type ticks struct {
	cpus                    int
	total, busy, steal, own float64
}

func (n *noise) start(root fs.FS) { *n = noise{before: readTicks(root)} }

func (n *noise) observe(window time.Duration, offCPU float64) {
	n.worked += window.Seconds()
	n.offCPU += window.Seconds() * offCPU
}

func (n *noise) warnings(root fs.FS) (warnings []string) {
	if share := n.offCPU / n.worked; share > offCPULimit {
		warnings = append(warnings,
			fmt.Sprintf("Workers were kept off their CPUs for %.0f%% of the time, so the figures are low.", 100*share))
	}
	after := readTicks(root)
	elapsed := (after.total - n.before.total) / float64(after.cpus)
	if after.cpus == 0 || n.before.cpus == 0 || elapsed < minTicks {
		return warnings
	}
	busy, steal := after.busy-n.before.busy, after.steal-n.before.steal
	if share := steal / (busy + steal); share > stealLimit {
		warnings = append(warnings,
			fmt.Sprintf("The hypervisor took %.0f%% of the CPU time (steal), so the figures are low.", 100*share))
	}
	if others := (busy - (after.own - n.before.own)) / elapsed; others > otherLoadLimit {
		warnings = append(warnings,
			fmt.Sprintf("Other processes kept %.1f CPUs busy during the run, and may have taken cache, "+
				"bandwidth or clock speed.", others))
	}
	return warnings
}

// readTicks returns zeros where there is no /proc.
func readTicks(root fs.FS) (t ticks) {
	number := func(text string) float64 {
		value, _ := strconv.ParseFloat(text, 64)
		return value
	}
	host, _ := fs.ReadFile(root, "proc/stat")
	for line := range strings.Lines(string(host)) {
		// user nice system idle iowait irq softirq steal
		if f := strings.Fields(line); len(f) > 8 && strings.HasPrefix(f[0], "cpu") && f[0] != "cpu" {
			busy := number(f[1]) + number(f[2]) + number(f[3]) + number(f[6]) + number(f[7])
			t.cpus++
			t.busy += busy
			t.steal += number(f[8])
			t.total += busy + number(f[4]) + number(f[5]) + number(f[8])
		}
	}
	// The command's name, in parentheses, may hold spaces. utime and stime are the 12th and 13th fields after it.
	self, _ := fs.ReadFile(root, "proc/self/stat")
	if f := strings.Fields(string(self[strings.LastIndexByte(string(self), ')')+1:])); len(f) > 12 {
		t.own = number(f[11]) + number(f[12])
	}
	return t
}
