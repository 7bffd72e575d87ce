package record

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ridgeline-go/ridgeline/internal/host/cpulist"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Version is the format version of the "# ridgeline" lines.
const Version = 1

// Prefix starts each line of host facts. benchstat ignores such lines.
const Prefix = "# ridgeline "

// maxLine keeps lines well under the 64 KiB at which benchstat fails.
const maxLine = 32 << 10

// Line is one line of host facts. Exactly one field besides Version is set.
// A Run line starts a run and an End line finishes it.
type Line struct {
	Version  int       `json:"version"`
	Run      *Run      `json:"run,omitempty"`
	Topology *Topology `json:"topology,omitempty"`
	Case     *Case     `json:"case,omitempty"`
	Skip     *Skip     `json:"skip,omitempty"`
	Unpinned string    `json:"unpinned,omitempty"` // a case in which a worker left its CPU
	// NotQuiet takes back the run's quiet figures so far: the core has since proved to be wider.
	NotQuiet bool      `json:"not_quiet,omitempty"`
	Warning  string    `json:"warning,omitempty"`
	Survey   *Survey   `json:"survey,omitempty"`   // belongs to no run
	Sampling *Sampling `json:"sampling,omitempty"` // nor do these two
	Plain    *Plain    `json:"plain,omitempty"`
	End      *End      `json:"end,omitempty"`
}

// Write prints the line.
func (l Line) Write(w io.Writer) error {
	l.Version = Version
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if len(data) >= maxLine-len(Prefix) {
		return fmt.Errorf("a line of host facts would take %d bytes, and the limit is %d: %.80s",
			len(data), maxLine, data)
	}
	_, err = fmt.Fprintf(w, "%s%s\n", Prefix, data)
	return err
}

// Run says what measured, where and how.
type Run struct {
	Timestamp int64    `json:"unix_timestamp_ns"`
	Platform  string   `json:"platform"`
	Compiler  string   `json:"compiler"`
	Timer     string   `json:"timer_name"`
	Processor string   `json:"processor"`
	Model     string   `json:"model,omitempty"` // on x86, the vendor with the family and model numbers
	Features  []string `json:"features"`
	Options   Options  `json:"options"`
}

// Options are the options in force, defaults included.
type Options struct {
	Bench       string           `json:"bench"`
	Rounds      int              `json:"count"`
	SampleNanos int64            `json:"sample_time_ns"`
	Quick       bool             `json:"quick"`
	Deep        bool             `json:"deep,omitempty"`
	Policies    []string         `json:"policies"`
	CPU         int              `json:"cpu"`
	Budget      int64            `json:"memory_budget_bytes"`
	Latency     bool             `json:"latency"`
	Caches      map[string]int64 `json:"cache_overrides,omitempty"`
	Kernels     []string         `json:"kernel_pins,omitempty"`
	// FastestRead says that a read roof is the fastest case that only reads. A stored run without it keeps Memory's.
	FastestRead bool `json:"roof_is_fastest_read,omitempty"`
	// Incidental marks the few cases that were measured for the sake of the user's benchmarks.
	Incidental bool `json:"incidental,omitempty"`
}

// Topology sums up the machine's online CPUs, and this process's part of them.
type Topology struct {
	Threads  int         `json:"threads"`
	Packages int         `json:"packages"`
	Nodes    int         `json:"numa_nodes"`
	Classes  []CoreClass `json:"core_classes"`
	Caches   []Cache     `json:"caches"`

	Allowed         cpulist.List `json:"allowed_cpus"`
	AllowedCores    int          `json:"allowed_cores"`
	Quota           float64      `json:"cpu_quota,omitempty"`
	AvailableMemory int64        `json:"available_memory_bytes,omitempty"`
}

// Cores counts the physical cores of every class.
func (t *Topology) Cores() (cores int) {
	for _, class := range t.Classes {
		cores += class.Cores
	}
	return cores
}

// DataCaches returns the caches of a level that hold data. A nil topology has none.
func (t *Topology) DataCaches(level roofline.Level) (caches []Cache) {
	if t == nil {
		return nil
	}
	for _, c := range t.Caches {
		if c.Level == CacheNumber(level) && c.HoldsData() {
			caches = append(caches, c)
		}
	}
	return caches
}

// CoreClass counts the cores of one class.
type CoreClass struct {
	Cores   int `json:"cores"`
	Threads int `json:"threads"`
}

// Cache stands for all the instances that are alike.
type Cache struct {
	Level      int    `json:"level"`
	Kind       string `json:"kind"`
	Size       int64  `json:"size_bytes"`
	LineSize   int    `json:"line_size_bytes"`
	Sharing    int    `json:"sharing_thread_count"`
	Instances  int    `json:"instance_count"`
	Confidence string `json:"confidence"`
}

// HoldsData is false for an instruction cache. Kinds and confidences are spelled as in
// package topology, which reporting must not import.
func (c Cache) HoldsData() bool { return c.Kind != "instruction" }

// Detected reports whether the operating system declares the cache's size.
func (c Cache) Detected() bool { return c.Confidence == "detected" }

// Case says how one benchmark is measured. Sizes and work are the first worker's.
type Case struct {
	Benchmark   string       `json:"benchmark"`
	Kernel      string       `json:"kernel"`
	Portable    bool         `json:"plain_go,omitempty"`
	CPUs        cpulist.List `json:"cpus"`
	Pinned      bool         `json:"pinned"`
	WorkingSet  int64        `json:"working_set_bytes,omitempty"`
	TotalSet    int64        `json:"total_working_set_bytes,omitempty"`
	CacheShare  int64        `json:"cache_share_bytes,omitempty"`
	PartlyL2    bool         `json:"partly_l2,omitempty"`
	Window      int64        `json:"window_bytes,omitempty"` // within which a chase stays at a time
	PageSize    int64        `json:"page_size_bytes,omitempty"`
	HugePages   bool         `json:"huge_pages,omitempty"`
	WorkPerPass int64        `json:"work_per_pass"`
	DotLength   int          `json:"dot_product_length,omitempty"`
}

// Skip says why a benchmark was not measured.
type Skip struct {
	Benchmark string `json:"benchmark"`
	Reason    string `json:"reason"`
}

// End closes a run. A run without it is partial.
type End struct {
	Planned   int `json:"rounds_planned"`
	Completed int `json:"rounds_completed"`
}
