package topology

import (
	"encoding/binary"
	"slices"
)

// The relations of SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX, and the offsets of
// its fields on 64-bit Windows, as in winnt.h.
const (
	relationCore, relationNode, relationCache, relationPackage = 0, 1, 2, 3

	efficiencyAt, nodeNumberAt, groupsAt           = 9, 8, 32
	levelAt, lineAt, sizeAt, typeAt, cacheGroupsAt = 8, 10, 12, 16, 40

	groupAffinitySize = 16
	// cpusPerGroup numbers the CPUs: a processor group's start at a multiple of it.
	cpusPerGroup = 64
)

// fromProcessorInformation decodes what GetLogicalProcessorInformationEx returns for RelationAll.
func fromProcessorInformation(data []byte) *Host {
	h, order := &Host{}, binary.LittleEndian
	nodeOf, packageOf, packages := map[int]int{}, map[int]int{}, 0
	for len(data) >= groupsAt {
		size := int(order.Uint32(data[4:]))
		if size < groupsAt || size > len(data) {
			break
		}
		entry := data[:size]
		data = data[size:]
		switch cpus := groupCPUs(entry, groupsAt); order.Uint32(entry) {
		case relationCore:
			if len(cpus) > 0 {
				// A higher efficiency class is a faster core.
				h.Cores = append(h.Cores, Core{CPUs: cpus, Speed: 1 << min(entry[efficiencyAt], 32)})
				h.Allowed = append(h.Allowed, cpus...)
			}
		case relationNode:
			for _, cpu := range cpus {
				nodeOf[cpu] = int(order.Uint32(entry[nodeNumberAt:]))
			}
		case relationPackage:
			for _, cpu := range cpus {
				packageOf[cpu] = packages
			}
			packages++
		case relationCache:
			kinds, kind := []Kind{Unified, Instruction, Data}, order.Uint32(entry[typeAt:])
			if cpus = groupCPUs(entry, cacheGroupsAt); int64(kind) < int64(len(kinds)) && len(cpus) > 0 {
				h.Caches = append(h.Caches, Cache{
					int(entry[levelAt]), kinds[kind],
					int64(order.Uint32(entry[sizeAt:])), int(order.Uint16(entry[lineAt:])), cpus, Detected,
				})
			}
		}
	}
	for i := range h.Cores {
		core := &h.Cores[i]
		core.Node, core.Package = nodeOf[core.CPUs[0]], packageOf[core.CPUs[0]]
	}
	slices.Sort(h.Allowed)
	h.classify(func(int) design { return design{} })
	return h
}

// groupCPUs reads the GROUP_AFFINITY list at an offset. Its length comes just
// before it, and is 0 for one on older Windows.
func groupCPUs(entry []byte, at int) (cpus []int) {
	order := binary.LittleEndian
	for i := 0; at+(i+1)*groupAffinitySize <= len(entry) && i < max(1, int(order.Uint16(entry[at-2:]))); i++ {
		affinity := entry[at+i*groupAffinitySize:]
		for bit := range cpusPerGroup {
			if order.Uint64(affinity)>>bit&1 == 1 {
				cpus = append(cpus, int(order.Uint16(affinity[8:]))*cpusPerGroup+bit)
			}
		}
	}
	slices.Sort(cpus)
	return cpus
}
