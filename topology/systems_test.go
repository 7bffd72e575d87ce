package topology

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestAppleSilicon(t *testing.T) {
	// An M1 Pro with 8 performance cores in two clusters, and 2 efficiency cores.
	values := map[string]int64{
		"hw.nperflevels": 2, "hw.cachelinesize": 128, "hw.memsize": 16 << 30, "sysctl.proc_translated": 1,
		"hw.perflevel0.physicalcpu": 8, "hw.perflevel0.logicalcpu": 8, "hw.perflevel0.l1dcachesize": 128 << 10,
		"hw.perflevel0.l2cachesize": 12 << 20, "hw.perflevel0.cpusperl2": 4,
		"hw.perflevel1.physicalcpu": 2, "hw.perflevel1.logicalcpu": 2, "hw.perflevel1.l1dcachesize": 64 << 10,
		"hw.perflevel1.l2cachesize": 4 << 20, "hw.perflevel1.cpusperl2": 2,
	}
	h := fromSysctl(func(name string) int64 { return values[name] })
	got := fmt.Sprint(len(h.Cores), h.Cores[9].Class, *h.CacheOf(5, 2), *h.CacheOf(8, 1), h.CacheOf(0, 3))
	if want := "10 1 {2 unified 12582912 128 [4 5 6 7] detected} {1 data 65536 128 [8] detected} <nil>"; got != want ||
		!strings.Contains(h.Warnings[0], "Rosetta") {
		t.Errorf("got %s and %q", got, h.Warnings)
	}
}

func TestAnIntelMacWithoutPerformanceLevels(t *testing.T) {
	values := map[string]int64{
		"hw.physicalcpu": 2, "hw.logicalcpu": 4,
		"hw.l2cachesize": 256 << 10, "hw.l3cachesize": 4 << 20,
	}
	h := fromSysctl(func(name string) int64 { return values[name] })
	if got := fmt.Sprint(h.Cores[1].CPUs, h.CacheOf(3, 2).CPUs, h.CacheOf(3, 3).CPUs); got != "[2 3] [2 3] [0 1 2 3]" {
		t.Errorf("got %s", got)
	}
}

// The records are laid out from their C declarations, apart from the decoder's offsets.
type groupAffinity struct {
	Mask  uint64
	Group uint16
	_     [3]uint16
}

type processorRelationship struct {
	Flags, EfficiencyClass byte
	_                      [20]byte
	GroupCount             uint16
}

type nodeRelationship struct {
	NodeNumber uint32
	_          [18]byte
	GroupCount uint16
}

type cacheRelationship struct {
	Level, Associativity byte
	LineSize             uint16
	CacheSize, Type      uint32
	_                    [18]byte
	GroupCount           uint16
}

func relation[T any](kind uint32, body T, groups ...groupAffinity) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian,
		[2]uint32{kind, uint32(8 + binary.Size(body) + binary.Size(groups))})
	data, _ = binary.Append(data, binary.LittleEndian, body)
	data, _ = binary.Append(data, binary.LittleEndian, groups)
	return data
}

func twoGroups() []byte {
	fast, slow := groupAffinity{Mask: 0b11, Group: 1}, groupAffinity{Mask: 0b100}
	return slices.Concat(
		relation(0, processorRelationship{GroupCount: 1}, slow),
		relation(0, processorRelationship{Flags: 1, EfficiencyClass: 1, GroupCount: 1}, fast),
		relation(3, processorRelationship{GroupCount: 2}, slow, fast),
		relation(1, nodeRelationship{NodeNumber: 3}, fast),
		relation(2, cacheRelationship{Level: 1, LineSize: 64, CacheSize: 48 << 10, Type: 2}, fast),
		relation(2, cacheRelationship{Level: 3, LineSize: 64, CacheSize: 24 << 20, GroupCount: 2}, fast, slow),
		relation(4, [72]byte{}),
	)
}

func TestWindowsGroupsAndEfficiencyClasses(t *testing.T) {
	h := fromProcessorInformation(twoGroups())
	got := fmt.Sprint(h.Allowed, h.Cores, h.Caches)
	if want := "[2 64 65] [{[2] 0 0 1 1} {[64 65] 0 3 0 2}] [{1 data 49152 64 [64 65] detected} {3 unified 25165824 64 [2 64 65] detected}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzProcessorInformation(f *testing.F) {
	f.Add(twoGroups())
	f.Fuzz(func(t *testing.T, data []byte) {
		if h := fromProcessorInformation(data); len(h.Allowed) < len(h.Cores) {
			t.Errorf("got %+v", h)
		}
	})
}
