package perfevent

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

const pmuRoot = "sys/bus/event_source/devices"

// pmu is a folder of sysfs that describes a source of events.
type pmu struct {
	root fs.FS
	name string
}

func text(root fs.FS, parts ...string) string {
	data, _ := fs.ReadFile(root, path.Join(parts...))
	return strings.TrimSpace(string(data))
}

func number(s string) int {
	n, _ := strconv.ParseInt(s, 0, 32)
	return int(n)
}

func findPMUs(root fs.FS, patterns ...string) (found []pmu) {
	for _, pattern := range patterns {
		paths, _ := fs.Glob(root, path.Join(pmuRoot, pattern, "type"))
		for _, p := range paths {
			found = append(found, pmu{root, path.Base(path.Dir(p))})
		}
	}
	return found
}

func (p pmu) text(file string) string { return text(p.root, pmuRoot, p.name, file) }

func (p pmu) cpus(file string) cpulist.List {
	list, _ := cpulist.Parse(p.text(file))
	return list
}

// code is an event as perf_event_open takes it.
type code struct {
	pmuType uint32
	config  [3]uint64
}

// encode puts each term's value into the bits that the PMU's format folder gives it.
func (p pmu) encode(terms string) (code, error) {
	c := code{pmuType: uint32(number(p.text("type")))}
	if files, isAlias := strings.CutPrefix(terms, "@"); isAlias {
		usual, other, _ := strings.Cut(files, "|")
		if terms = cmp.Or(p.text("events/"+usual), p.text("events/"+other)); terms == "" {
			return c, fmt.Errorf("the kernel lists no %s event for %s", usual, p.name)
		}
	}
	for term := range strings.SplitSeq(terms, ",") {
		key, valueText, hasValue := strings.Cut(term, "=")
		value, err := strconv.ParseUint(valueText, 0, 64)
		if !hasValue {
			value, err = 1, nil
		}
		word, ranges, _ := strings.Cut(p.text("format/"+key), ":")
		index := slices.Index([]string{"config", "config1", "config2"}, word)
		bits, _ := cpulist.Parse(ranges) // the same syntax
		if err != nil || index < 0 || value>>len(bits) != 0 {
			return c, fmt.Errorf("the format of %s has no room for %s", p.name, term)
		}
		for i, bit := range bits {
			c.config[index] |= value >> i & 1 << bit
		}
	}
	return c, nil
}

// identify returns the table for one of the host's core PMUs, or says what the CPU is.
func identify(p pmu) (core, error) {
	info := map[string]string{}
	first, _, _ := strings.Cut(text(p.root, "proc/cpuinfo"), "\n\n")
	for line := range strings.Lines(first) {
		key, value, _ := strings.Cut(line, ":")
		info[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	family, model := number(info["cpu family"]), number(info["model"])
	table, known := core{}, false
	switch generation := zenGeneration(family, model); {
	case info["vendor_id"] == "AuthenticAMD" && generation > 0:
		table, known = zen(generation), true
	case info["vendor_id"] == "GenuineIntel":
		table, known = intelCore(family, model, p.name, strings.Contains(info["flags"], "avx512f"))
	case info["CPU implementer"] == "0x41":
		table, known = neoverse(number(info["CPU part"]), number(info["CPU variant"]),
			number(info["CPU revision"]), number(text(p.root, "proc/sys/abi/sve_default_vector_length")))
	}
	if known {
		return table, nil
	}
	// Every PMU driver names these.
	generic := core{counters: 2, groups: map[Group][]bundle{
		IPC: {{alias("cycles", "cpu-cycles|cpu_cycles"), alias("instructions", "instructions|inst_retired")}},
		Branch: {{alias("branches", "branch-instructions|br_retired").taking(1),
			alias("branch-misses", "branch-misses|br_mis_pred_retired").taking(1)}},
	}}
	return generic, fmt.Errorf("there is no event table for this CPU (%s), so only cycles, "+
		"instructions and branches can be counted",
		strings.Join(strings.Fields(fmt.Sprint(info["vendor_id"], " ", info["cpu family"],
			" ", info["model"], " ", info["CPU implementer"], " ", info["CPU part"])), " "))
}
