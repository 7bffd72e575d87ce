package report

import (
	"errors"
	"io"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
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

// ReadTopology returns the first topology in plain benchmark text, which need hold no results.
func ReadTopology(r io.Reader) (*Topology, error) {
	file, err := benchtext.Parse(r)
	if err != nil {
		return nil, err
	}
	for _, text := range file.Runs {
		if facts, _ := readFacts("", text.Facts); facts.topology != nil {
			return facts.topology, nil
		}
	}
	return nil, errors.New("the text has no topology")
}

func newTopology(r *record.Topology) *Topology {
	t := &Topology{
		Threads: r.Threads, Packages: r.Packages, Nodes: r.Nodes, CachesDetected: len(r.Caches) > 0,
		Classes: []CoreClass{}, Caches: []Cache{},
		Usable: Usable{CPUs: append([]int{}, r.Allowed...), Cores: r.AllowedCores, Memory: r.AvailableMemory},
	}
	if r.Quota > 0 {
		t.Usable.Quota = &r.Quota
	}
	for i, class := range r.Classes {
		t.Classes = append(t.Classes, CoreClass(class))
		t.Cores += class.Cores
		if i == 0 {
			t.PerformanceCores = class.Cores
		}
	}
	t.EfficiencyCores = t.Cores - t.PerformanceCores
	for _, c := range r.Caches {
		t.Caches = append(t.Caches, Cache(c))
		t.CachesDetected = t.CachesDetected && c.Confidence == "detected"
	}
	return t
}

// sameMachine ignores the process's part, which shows in each case's workers.
func (t *Topology) sameMachine(u *Topology) bool {
	return t.Packages == u.Packages && t.Nodes == u.Nodes && slices.Equal(t.Classes, u.Classes) && slices.Equal(t.Caches, u.Caches)
}
