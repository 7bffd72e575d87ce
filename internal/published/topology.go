package published

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Topology counts the machine's online CPUs.
type Topology struct {
	Threads          int         `json:"logical_thread_count"`
	Cores            int         `json:"physical_core_count"`
	PerformanceCores int         `json:"performance_core_count"` // the fastest class
	EfficiencyCores  int         `json:"efficiency_core_count"`  // every other class
	Packages         int         `json:"package_count"`
	Nodes            int         `json:"numa_node_count"` // those with CPUs
	CachesDetected   bool        `json:"cache_topology_detected"`
	Classes          []CoreClass `json:"core_classes"` // fastest first
	Caches           []Cache     `json:"caches"`
	Usable           Usable      `json:"usable"`
}

// CoreClass counts the cores of one class.
type CoreClass struct {
	Cores   int `json:"cores"`
	Threads int `json:"threads"`
}

// Cache stands for all the instances that are alike.
type Cache struct {
	Level      int    `json:"level"`
	Kind       string `json:"kind"` // data, instruction or unified
	Size       int64  `json:"size_bytes"`
	LineSize   int    `json:"line_size_bytes"`
	Sharing    int    `json:"sharing_thread_count"`
	Instances  int    `json:"instance_count"`
	Confidence string `json:"confidence"` // detected, inferred or fallback
}

// Usable is the measuring process's part of the machine.
type Usable struct {
	CPUs   []int    `json:"cpus"`
	Cores  int      `json:"physical_core_count"`
	Quota  *float64 `json:"cpu_quota"` // in CPUs; nil without a limit
	Memory int64    `json:"available_memory_bytes,omitempty"`
}

// TopologyOf returns nil for nil.
func TopologyOf(r *record.Topology) *Topology {
	if r == nil {
		return nil
	}
	t := &Topology{
		Threads: r.Threads, Cores: r.Cores(), Packages: r.Packages, Nodes: r.Nodes,
		Classes: convert(r.Classes, func(c record.CoreClass) CoreClass { return CoreClass(c) }),
		Caches:  convert(r.Caches, func(c record.Cache) Cache { return Cache(c) }),
		Usable: Usable{
			CPUs: append([]int{}, r.Allowed...), Cores: r.AllowedCores,
			Quota: unlessZero(r.Quota), Memory: r.AvailableMemory,
		},
	}
	if len(r.Classes) > 0 {
		t.PerformanceCores = r.Classes[0].Cores
	}
	t.EfficiencyCores = t.Cores - t.PerformanceCores
	t.CachesDetected = len(r.Caches) > 0 &&
		!slices.ContainsFunc(r.Caches, func(c record.Cache) bool { return !c.Detected() })
	return t
}

// restore is the inverse of TopologyOf.
func (t *Topology) restore() *record.Topology {
	if t == nil {
		return nil
	}
	return &record.Topology{
		Threads: t.Threads, Packages: t.Packages, Nodes: t.Nodes,
		Classes: convert(t.Classes, func(c CoreClass) record.CoreClass { return record.CoreClass(c) }),
		Caches:  convert(t.Caches, func(c Cache) record.Cache { return record.Cache(c) }),
		Allowed: t.Usable.CPUs, AllowedCores: t.Usable.Cores, Quota: *cmp.Or(t.Usable.Quota, new(0.0)),
		AvailableMemory: t.Usable.Memory,
	}
}
