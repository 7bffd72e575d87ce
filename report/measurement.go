package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Measurement is one of the suite's cases.
type Measurement struct {
	Benchmark string // its name, without "Benchmark" and -N
	Unit      string
	Summary
	// PerCycle is in bytes or operations per cycle, or in cycles per load. It is
	// nil where the clock does not apply or was not measured.
	PerCycle *Summary
	// Traffic is the GB/s beside a chase of the Loaded family, and nil elsewhere.
	Traffic *Summary
	// Setup is nil if the text has lost its host facts.
	Setup *Setup
}

// Setup is how a case was measured. Sizes and work are those of its first worker.
type Setup struct {
	Kernel  string `json:"implementation_name"`
	PlainGo bool   `json:"plain_go"` // and so no roof
	Workers int    `json:"participant_count"`
	CPUs    []int  `json:"cpus"`
	Pinned  bool   `json:"affinity_pinned"`
	Timer   string `json:"timer_name"`

	WorkingSet      int64 `json:"working_set_bytes,omitempty"`
	TotalWorkingSet int64 `json:"total_working_set_bytes,omitempty"` // of all workers
	CacheShare      int64 `json:"cache_share_bytes,omitempty"`
	PartlyL2        bool  `json:"partly_l2,omitempty"`
	PageSize        int64 `json:"page_size_bytes,omitempty"`
	HugePages       bool  `json:"huge_pages"`

	// WorkPerPass is in useful bytes, operations or loads, as the unit is.
	WorkPerPass int64 `json:"work_per_pass"`
	DotLength   int   `json:"dot_product_length,omitempty"`
}

func (m *Measurement) name() record.Name {
	name, _ := record.ParseName(m.Benchmark)
	return name
}

// measurementJSON is a Measurement before the keys that name a unit are renamed.
type measurementJSON struct {
	Benchmark string          `json:"benchmark"`
	Unit      string          `json:"unit"`
	Level     roofline.Level  `json:"level,omitempty"`
	Policy    roofline.Policy `json:"policy,omitempty"`
	DType     roofline.DType  `json:"element_type,omitempty"`
	Kind      record.Kind     `json:"kind,omitempty"`
	Pattern   record.Pattern  `json:"pattern,omitempty"`
	Traffic   *Summary        `json:"traffic_gbps,omitempty"`
	Summary
	*Setup
	PerCycleMedian   float64   `json:"median_per_cycle,omitempty"`
	PerCycleInterval *Interval `json:"interval_per_cycle,omitempty"`
	PerCycleSamples  []float64 `json:"raw_per_cycle_samples,omitempty"`
}

// unitKeys maps measurementJSON's keys to the published ones.
func unitKeys(unit record.Unit) map[string]string {
	stem, work := strings.Replace(strings.ToLower(string(unit)), "/", "_per_", 1), "operations"
	switch unit {
	case record.GBps:
		stem, work = "gbps", "useful_bytes"
	case record.GOPs:
		stem = "gops"
	case record.NsPerLoad:
		work = "loads"
	}
	return map[string]string{
		"raw_samples": "raw_" + stem + "_samples", "median": "median_" + stem, "dispersion": "dispersion_" + stem,
		"interval": "interval_" + stem, "work_per_pass": work + "_per_pass_per_participant",
	}
}

func rename(object map[string]json.RawMessage, from, to string) {
	if value, found := object[from]; found {
		delete(object, from)
		object[to] = value
	}
}

// MarshalJSON names the unit in the keys, as in median_gbps.
func (m *Measurement) MarshalJSON() ([]byte, error) {
	n := m.name()
	flat := measurementJSON{
		Benchmark: m.Benchmark, Unit: m.Unit, Level: n.Level, Policy: n.Policy, DType: n.DType, Kind: n.Kind, Pattern: n.Pattern,
		Summary: m.Summary, Setup: m.Setup, Traffic: m.Traffic,
	}
	if c := m.PerCycle; c != nil {
		flat.PerCycleMedian, flat.PerCycleInterval, flat.PerCycleSamples = c.Median, c.Interval, c.Samples
	}
	var object map[string]json.RawMessage
	if err := recode(flat, &object); err != nil {
		return nil, err
	}
	for plain, published := range unitKeys(n.Unit()) {
		rename(object, plain, published)
	}
	return json.Marshal(object)
}

// UnmarshalJSON takes the raw samples, and works their statistics out again.
func (m *Measurement) UnmarshalJSON(data []byte) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	var benchmark string
	_ = json.Unmarshal(object["benchmark"], &benchmark) // a bad one is refused next
	n, known := record.ParseName(benchmark)
	if !known {
		return fmt.Errorf("a measurement has the unknown benchmark name %q", benchmark)
	}
	for plain, published := range unitKeys(n.Unit()) {
		rename(object, published, plain)
	}
	var flat measurementJSON
	if err := recode(object, &flat); err != nil {
		return fmt.Errorf("%s: %w", benchmark, err)
	}
	second := flat.PerCycleSamples
	if flat.Traffic != nil {
		second = flat.Traffic.Samples
	}
	if len(flat.Samples) == 0 || !record.AreMeasurements(flat.Samples...) || !record.AreMeasurements(second...) {
		return fmt.Errorf("%s: its raw samples are missing or not positive", benchmark)
	}
	*m = *newMeasurement(n, flat.Setup, flat.Samples, second)
	return nil
}

func recode[From, To any](from From, to *To) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func newMeasurement(name record.Name, setup *Setup, samples, second []float64) *Measurement {
	m := &Measurement{Benchmark: name.String(), Unit: string(name.Unit()), Summary: summarize(samples), Setup: setup}
	switch {
	case len(second) == 0:
	case name.Family == record.Loaded:
		m.Traffic = new(summarize(second))
	default:
		m.PerCycle = new(summarize(second))
	}
	return m
}
