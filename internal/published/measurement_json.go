package published

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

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

const (
	perCycleSamplesKey, trafficKey = "raw_per_cycle_samples", "traffic_gbps"
	quietKey, quietSharesKey       = "quiet", "raw_quiet_share_samples"
)

// object is a JSON object whose keys are known only at run time.
type object map[string]any

func setUnlessZero[T comparable](o object, key string, value T) {
	if unlessZero(value) != nil {
		o[key] = value
	}
}

// MarshalJSON names the unit in the keys, as in median_gbps.
func (m *Measurement) MarshalJSON() ([]byte, error) {
	name, _ := record.ParseName(m.Benchmark) // a caller's own name has no segments to add
	keys := keysOf(name)
	o := object{
		"benchmark": m.Benchmark, "unit": m.Unit,
		keys.samples: m.Samples, keys.median: m.Median, keys.dispersion: m.Dispersion, keys.interval: m.Interval,
		quietKey: m.Quiet,
	}
	if len(m.QuietShares) > 0 {
		o[quietSharesKey] = m.QuietShares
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

func (s *Setup) addTo(o object, workKey string) {
	for field, value := range reflect.ValueOf(*s).Fields() {
		key, omitEmpty := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		if field.Name == "WorkPerPass" {
			key = workKey
		}
		if !omitEmpty || !value.IsZero() {
			o[key] = value.Interface()
		}
	}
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
		return fmt.Errorf("a measurement has the unknown benchmark name %q", fixed.Benchmark)
	}
	var samples, shares []float64
	var second Summary
	var quiet quietJSON
	keys := keysOf(name)
	err := cmp.Or(decodeKey(byKey, "raw_samples", &samples), decodeKey(byKey, keys.samples, &samples),
		decodeKey(byKey, perCycleSamplesKey, &second.Samples), decodeKey(byKey, trafficKey, &second),
		decodeKey(byKey, quietKey, &quiet), decodeKey(byKey, quietSharesKey, &shares))
	if err == nil && byKey[keys.work] != nil {
		fixed.Setup = cmp.Or(fixed.Setup, &Setup{})
		err = decodeKey(byKey, keys.work, &fixed.WorkPerPass)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(samples) == 0 ||
		!record.AreMeasurements(slices.Concat(samples, second.Samples, quiet.Samples, quiet.PerCycleSamples)...) {
		return fmt.Errorf("%s: its raw samples are missing or not positive", name)
	}
	if len(shares) == 0 && len(quiet.Samples) > 0 {
		shares = []float64{quiet.Share}
	}
	if !record.AreShares(shares...) {
		return fmt.Errorf("%s: a quiet share is not from 0 to 1", name)
	}
	*m = *publishCase(profile.NewCase(name, nil, profile.Series{
		Main: samples, Second: second.Samples,
		Quiet: quiet.Samples, QuietPerCycle: quiet.PerCycleSamples, QuietShares: shares,
	}))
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
