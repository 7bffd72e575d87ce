package report

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/ridgeline-go/ridgeline/internal/analysis/profile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// measurementKeys are the keys of a measurement's JSON that name its unit.
type measurementKeys struct{ samples, median, dispersion, interval, work string }

func keysOf(name record.Name) measurementKeys {
	unit := name.Unit().Facts()
	return measurementKeys{
		samples: "raw_" + unit.Key + "_samples", median: "median_" + unit.Key, dispersion: "dispersion_" + unit.Key,
		interval: "interval_" + unit.Key, work: cmp.Or(unit.WorkKey, "operations") + "_per_pass_per_participant",
	}
}

const perCycleSamplesKey, trafficKey = "raw_per_cycle_samples", "traffic_gbps"

// object is a JSON object whose keys are known only at run time.
type object map[string]any

func setUnlessZero[T comparable](o object, key string, value T) {
	if unlessZero(value) != nil {
		o[key] = value
	}
}

// MarshalJSON names the unit in the keys, as in median_gbps.
func (m *Measurement) MarshalJSON() ([]byte, error) {
	name := m.name
	if name.Family == "" { // the caller made m
		parsed, known := record.ParseName(m.Benchmark)
		if !known {
			return nil, unknownName(m.Benchmark)
		}
		name = parsed
	}
	keys := keysOf(name)
	o := object{
		"benchmark": m.Benchmark, "unit": m.Unit,
		keys.samples: m.Samples, keys.median: m.Median, keys.dispersion: m.Dispersion, keys.interval: m.Interval,
	}
	setUnlessZero(o, "level", name.Level)
	setUnlessZero(o, "policy", name.Policy)
	setUnlessZero(o, "element_type", name.DType)
	setUnlessZero(o, "kind", name.Kind)
	setUnlessZero(o, "pattern", name.Pattern)
	setUnlessZero(o, trafficKey, m.Traffic)
	if c := m.PerCycle; c != nil {
		o[perCycleSamplesKey], o["median_per_cycle"] = c.Samples, c.Median
		setUnlessZero(o, "interval_per_cycle", c.Interval)
	}
	if m.Setup != nil {
		m.Setup.addTo(o, keys.work)
	}
	return json.Marshal(o)
}

// addTo follows Setup's tags, by which it is read back, but for the key of its work.
func (s *Setup) addTo(o object, workKey string) {
	o["implementation_name"], o["plain_go"], o["timer_name"] = s.Kernel, s.PlainGo, s.Timer
	o["participant_count"], o["cpus"], o["affinity_pinned"] = s.Workers, s.CPUs, s.Pinned
	o["huge_pages"], o[workKey] = s.HugePages, s.WorkPerPass
	setUnlessZero(o, "working_set_bytes", s.WorkingSet)
	setUnlessZero(o, "total_working_set_bytes", s.TotalWorkingSet)
	setUnlessZero(o, "cache_share_bytes", s.CacheShare)
	setUnlessZero(o, "partly_l2", s.PartlyL2)
	setUnlessZero(o, "page_size_bytes", s.PageSize)
	setUnlessZero(o, "dot_product_length", s.DotLength)
}

func unknownName(benchmark string) error {
	return fmt.Errorf("a measurement has the unknown benchmark name %q", benchmark)
}

// UnmarshalJSON takes the raw samples, and works their statistics out again.
func (m *Measurement) UnmarshalJSON(data []byte) error {
	var fixed struct {
		Benchmark string `json:"benchmark"`
		*Setup
	}
	var byKey map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(data, &fixed), json.Unmarshal(data, &byKey)); err != nil {
		return err
	}
	name, known := record.ParseName(fixed.Benchmark)
	if !known {
		return unknownName(fixed.Benchmark)
	}
	var samples []float64
	var second Summary
	keys := keysOf(name)
	err := cmp.Or(decodeKey(byKey, keys.samples, &samples),
		decodeKey(byKey, perCycleSamplesKey, &second.Samples), decodeKey(byKey, trafficKey, &second))
	if err == nil && fixed.Setup != nil {
		err = decodeKey(byKey, keys.work, &fixed.WorkPerPass)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(samples) == 0 || !record.AreMeasurements(samples...) || !record.AreMeasurements(second.Samples...) {
		return fmt.Errorf("%s: its raw samples are missing or not positive", name)
	}
	*m = *publishCase(profile.NewCase(name, nil, samples, second.Samples))
	m.Setup = fixed.Setup
	return nil
}

// decodeKey leaves value alone if the key is absent.
func decodeKey[T any](byKey map[string]json.RawMessage, key string, value *T) error {
	if byKey[key] == nil {
		return nil
	}
	return json.Unmarshal(byKey[key], value)
}
