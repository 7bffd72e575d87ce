// Package published has the types of a profile's JSON, which package report exports. [ProfileOf] lays an analysis out
// in them, and [Read] takes a saved one back. Users' programs and files rely on them, so they may only be added to.
package published

import (
	"encoding/json"

	"github.com/ridgeline-go/ridgeline/roofline"
)

// SchemaVersion is the version of the JSON form of a Profile.
const SchemaVersion = 1

// Profile is what one host delivers, and what else its files hold.
// A level, dtype or policy that was not measured is absent from its map.
type Profile struct {
	Metadata Metadata  `json:"metadata"`
	Topology *Topology `json:"topology"` // nil if the text has no host facts

	Clock    map[roofline.Policy]*Measurement                                `json:"clock"`
	Memory   map[roofline.Level]map[roofline.Policy]*Memory                  `json:"memory"`
	Compute  map[roofline.DType]map[roofline.Policy]*Measurement             `json:"compute"`
	Roofline map[roofline.DType]map[roofline.Policy]map[roofline.Level]Ridge `json:"roofline"`
	// Matrix is a matrix unit's peak, which most code cannot reach.
	Matrix map[roofline.DType]map[roofline.Policy]*Measurement `json:"matrix"`
	// Ceilings holds the Ceiling and Access families.
	Ceilings []*Measurement `json:"ceilings"`
	// Core holds one core's width, its mispredict penalty and what each class of instruction costs.
	Core  []*Measurement `json:"core"`
	Sweep []*Measurement `json:"sweep"`
	// Levels is what the sweep shows of each level, beside what the host declares.
	Levels []MeasuredLevel `json:"measured_levels"`
	// Deep holds the families that --deep adds.
	Deep []*Measurement `json:"deep"`
	// Siblings holds pairs of "cores" that compute no more together than one does alone.
	Siblings [][2]int `json:"hidden_siblings"`
	// Unpooled holds samples that were taken with another kernel, working set,
	// number of workers or page size than the figure of the same name.
	Unpooled []*Measurement `json:"unpooled"`
	Skipped  []Skip         `json:"skipped"`

	// Workloads holds the benchmarks whose operations or causes are known, those with the most time to save first.
	Workloads []*Workload `json:"workloads"`
	// ByteRates holds the benchmarks of which only a rate in bytes is known.
	ByteRates []*ByteRate `json:"byte_rates"`
	// Benchmarks holds the results that are not the suite's.
	Benchmarks []*Benchmark `json:"benchmarks"`
	// Models sums up each trace, whose nodes come last among the workloads. Nodes holds their samples, as JSON objects.
	Models []*Model          `json:"models,omitempty"`
	Nodes  []json.RawMessage `json:"nodes,omitempty"`
	// Jobs ranks the hosts of `ridgeline report --on`.
	Jobs     []*Job   `json:"jobs,omitempty"`
	Warnings []string `json:"warnings"`
}

// Metadata says what measured, where and how. For merged runs it is the first run's.
type Metadata struct {
	SchemaVersion int    `json:"schema_version"`
	Timestamp     int64  `json:"unix_timestamp_ns"`
	Platform      string `json:"platform"`
	Compiler      string `json:"compiler"`
	Timer         string `json:"timer_name"`
	Processor     string `json:"processor"`
	// Model is the vendor with the family and model numbers, on x86.
	Model    string   `json:"model,omitempty"`
	Features []string `json:"features"`
	// Options is the run's options as a JSON object.
	Options     json.RawMessage `json:"options"`
	Diagnostics Diagnostics     `json:"diagnostics"`
}

// Diagnostics says how far the input can be trusted.
type Diagnostics struct {
	// Partial says that a run of the suite did not finish its rounds.
	Partial         bool `json:"partial"`
	RoundsPlanned   int  `json:"rounds_planned"`
	RoundsCompleted int  `json:"rounds_completed"`
	// Runs holds the timestamp of each merged run.
	Runs []int64 `json:"runs"`
	// Notes holds the warnings that the runs gave.
	Notes []string `json:"notes"`
	// Problems names failures, damaged lines and cut-off output.
	Problems []string `json:"problems"`
	// Samplings is what `ridgeline bench` says of the results that it took, such as their commit, as a JSON array.
	Samplings json.RawMessage `json:"samplings,omitempty"`
}

// Memory is one level under one policy. What was not measured is nil.
type Memory struct {
	Level       roofline.Level  `json:"level"`
	Policy      roofline.Policy `json:"policy"`
	Read        *Measurement    `json:"read"`
	Write       *Measurement    `json:"write"`
	Copy        *Measurement    `json:"copy"`
	RMW         *Measurement    `json:"read_modify_write"`
	Latency     *Measurement    `json:"latency"`
	ReadScaling []*Measurement  `json:"read_scaling"` // under the physical policy, by workers

	// At RAM only.
	WriteNT *Measurement `json:"write_nt,omitempty"`
	CopyNT  *Measurement `json:"copy_nt,omitempty"`
	Triad   *Measurement `json:"triad,omitempty"`
	Zero    *Measurement `json:"zero,omitempty"`
	// At RAM under the single policy only: the latency within the TLB's reach,
	// and the share of Latency that this shows to be page walks.
	WindowedLatency *Measurement `json:"windowed_latency,omitempty"`
	PageWalkShare   *float64     `json:"page_walk_share,omitempty"`
}

// MarshalJSON writes a missing mode as null at every level that has that mode.
func (m *Memory) MarshalJSON() ([]byte, error) {
	type plain Memory
	if m.Level != roofline.RAM {
		return json.Marshal((*plain)(m))
	}
	return json.Marshal(struct {
		*plain
		WriteNT *Measurement `json:"write_nt"`
		CopyNT  *Measurement `json:"copy_nt"`
		Triad   *Measurement `json:"triad"`
		Zero    *Measurement `json:"zero"`
	}{(*plain)(m), m.WriteNT, m.CopyNT, m.Triad, m.Zero})
}

// Ridge is where one level's read bandwidth meets one dtype's peak.
type Ridge struct {
	DType     roofline.DType  `json:"element_type"`
	Policy    roofline.Policy `json:"policy"`
	Level     roofline.Level  `json:"level"`
	GOPs      float64         `json:"compute_gops"`
	ReadGBps  float64         `json:"memory_read_gbps"`
	Intensity float64         `json:"arithmetic_intensity_crossover"`
}

// MeasuredLevel is a plateau of the latency sweep, beside the cache that the host declares.
type MeasuredLevel struct {
	Level    roofline.Level `json:"level"`
	Declared *int64         `json:"declared_bytes"` // nil if the host declares none
	Measured *int64         `json:"measured_bytes"` // nil at RAM, and if the sweep shows no such level
	Nanos    *float64       `json:"ns_per_load"`
	// Verdict is "agrees" (within a factor of 1.5), "smaller", "larger", "not declared" or "not seen"; "" at RAM.
	Verdict string `json:"verdict"`
}

// Skip says why a benchmark has no figure. One that is not the suite's has its package and a dot before its name.
type Skip struct {
	Benchmark string `json:"benchmark"`
	Reason    string `json:"reason"`
}

// Benchmark is a result that is not the suite's.
type Benchmark struct {
	Name      string   `json:"name"` // without "Benchmark", with any -N
	Package   string   `json:"package"`
	Processor string   `json:"processor"`
	Platform  string   `json:"platform"`
	Labels    string   `json:"labels,omitempty"` // from other "key: value" lines
	Metrics   []Metric `json:"metrics"`

	// LabelDigest stands for all its labels, if some were left out. It keeps apart what they would.
	LabelDigest string `json:"label_digest,omitempty"`

	// WhyPlain, unless "", is why `ridgeline bench` found no quiet figure.
	WhyPlain string `json:"no_quiet_reason,omitempty"`

	// Machines is a JSON list of the host facts that `ridgeline bench` or `survey` wrote beside it.
	Machines json.RawMessage `json:"machines,omitempty"`

	Assumed *Assumption `json:"assumed,omitempty"`
	// Survey is what `ridgeline survey` found besides the metrics, as a JSON object.
	Survey json.RawMessage `json:"survey,omitempty"`
}

// Assumption holds facts that the user gave for a benchmark that does not
// report them. A fact that it does report wins.
type Assumption struct {
	DType        roofline.DType `json:"element_type,omitempty"`
	Ops          float64        `json:"ops_per_op,omitempty"`
	OpsPerByte   float64        `json:"ops_per_byte,omitempty"` // of SetBytes, or of Bytes
	Bytes        float64        `json:"bytes_per_op,omitempty"`
	Link         roofline.Level `json:"link,omitempty"`
	Footprint    float64        `json:"footprint_bytes,omitempty"`
	WritePercent float64        `json:"ram_write_percent,omitempty"`
	Threads      int            `json:"threads,omitempty"`
	Kind         string         `json:"kind,omitempty"` // of integer work
	ReadOnly     bool           `json:"read_only,omitempty"`
	OutOfPlace   bool           `json:"out_of_place,omitempty"`
}

// Metric is a Benchmark's samples in one unit.
type Metric struct {
	Unit   string `json:"unit"`
	Better string `json:"better,omitempty"` // "higher" or "lower", if a Unit line said so
	Exact  bool   `json:"exact,omitempty"`  // a Unit line said assume=exact
	Summary
}

// Metric returns the benchmark's samples in unit, or nil.
func (b *Benchmark) Metric(unit string) *Metric {
	for i := range b.Metrics {
		if b.Metrics[i].Unit == unit {
			return &b.Metrics[i]
		}
	}
	return nil
}
