package topology

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

// cpuInfo is /proc/cpuinfo.
type cpuInfo struct {
	first map[string]string         // each key's first value
	of    map[int]map[string]string // by CPU
}

func parseCPUInfo(text string) cpuInfo {
	info := cpuInfo{map[string]string{}, map[int]map[string]string{}}
	current := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.TrimSpace(key), strings.Join(strings.Fields(value), " ")
		if cpu, err := strconv.ParseUint(value, 10, 16); key == "processor" && err == nil {
			current = map[string]string{}
			info.of[int(cpu)] = current
		}
		current[key] = value
		info.first[key] = cmp.Or(info.first[key], value)
	}
	return info
}

func (info cpuInfo) cpus() cpulist.List { return slices.Sorted(maps.Keys(info.of)) }

// model tries the keys of x86, 32-bit Arm, POWER, RISC-V and s390. 64-bit Arm
// gives only numbers.
func (info cpuInfo) model() string {
	f := info.first
	if name := cmp.Or(f["model name"], f["Processor"], f["cpu"], f["uarch"], f["isa"], f["vendor_id"]); name != "" {
		return name
	}
	var parts []string
	for _, cpu := range info.cpus() {
		if part := info.of[cpu]["CPU part"]; part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Arm implementer " + f["CPU implementer"] + " part " + strings.Join(parts, "+")
}

// number is 0 for a missing key. Old Arm kernels give one value for all CPUs, after the last.
func (info cpuInfo) number(cpu int, key string) uint64 {
	n, _ := strconv.ParseUint(cmp.Or(info.of[cpu][key], info.first[key]), 0, 64)
	return n
}

// core returns cpu's SMT siblings and package, for hosts without sysfs.
func (info cpuInfo) core(cpu int, online cpulist.List) (siblings []int, pkg int) {
	own := info.of[cpu]
	pkg, _ = strconv.Atoi(own["physical id"])
	for _, other := range online {
		if other == cpu || own["core id"] != "" &&
			info.of[other]["core id"] == own["core id"] && info.of[other]["physical id"] == own["physical id"] {
			siblings = append(siblings, other)
		}
	}
	return siblings, pkg
}
