package topology

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
)

// designs tells the kinds of core apart: on Intel by their PMUs, and on Arm by their part numbers.
func (t linuxTree) designs(info cpuInfo) func(cpu int) design {
	onIntel := map[int]design{}
	for _, d := range []design{{"cpu_core", ordinary}, {"cpu_atom", efficient}, {"cpu_lowpower", lowPower}} {
		cpus, _ := cpulist.Parse(t.text("sys/devices", d.name, "cpus"))
		for _, cpu := range cpus {
			onIntel[cpu] = d
		}
	}
	return func(cpu int) design {
		if d, found := onIntel[cpu]; found {
			return d
		}
		// The register comes first, because lxcfs renumbers the CPUs in cpuinfo.
		if midr, err := strconv.ParseUint(t.text(cpuDir(cpu), "regs/identification/midr_el1"), 0, 64); err == nil {
			return armDesign(midr>>24&0xff, midr>>4&0xfff)
		}
		return armDesign(info.number(cpu, "CPU implementer"), info.number(cpu, "CPU part"))
	}
}

// armDesign goes by the part numbers in Linux's arch/arm64/include/asm/cputype.h.
func armDesign(implementer, part uint64) design {
	const arm, qualcomm, apple = 0x41, 0x51, 0x61
	efficientParts := map[uint64][]uint64{
		arm:      {0xc05, 0xc07, 0xd03, 0xd04, 0xd05, 0xd46, 0xd80},                      // Cortex-A5, A7, A53, A35, A55, A510, A520
		qualcomm: {0x801, 0x803, 0x805},                                                  // Kryo Silver
		apple:    {0x022, 0x024, 0x028, 0x032, 0x034, 0x038, 0x042, 0x044, 0x048, 0x052}, // M1 to M4
	}
	primeParts := map[uint64][]uint64{arm: {0xd44, 0xd4c, 0xd48, 0xd4e, 0xd82, 0xd85}} // Cortex-X1, X1C, X2, X3, X4, X925
	d := design{name: fmt.Sprintf("%#x %#x", implementer, part)}
	switch {
	case slices.Contains(efficientParts[implementer], part):
		d.tier = efficient
	case slices.Contains(primeParts[implementer], part):
		d.tier = prime
	}
	return d
}
