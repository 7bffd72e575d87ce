package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// addProfile takes a saved profile's samples and facts. All that follows from
// them is worked out again, so a profile merges like the text that it came from.
func (b *Builder) addProfile(source string, r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	var header struct {
		Metadata struct {
			Version int `json:"schema_version"`
		} `json:"metadata"`
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return fmt.Errorf("the profile is cut off or damaged: %w", err)
	case header.Metadata.Version < 1:
		return errors.New("this JSON is no Ridgeline profile: it has no metadata.schema_version")
	case header.Metadata.Version > SchemaVersion:
		return fmt.Errorf("the profile has schema version %d, and this Ridgeline reads up to %d: upgrade it", header.Metadata.Version, SchemaVersion)
	}
	var p Profile
	if err := json.Unmarshal(data, &p); err != nil {
		return fmt.Errorf("the profile is damaged: %w", err)
	}
	if slices.ContainsFunc(p.Benchmarks, damaged) {
		return errors.New("the profile is damaged: a benchmark's raw samples are missing or out of range")
	}
	measurements := append(p.Measurements(), slices.DeleteFunc(p.Unpooled, isNil)...)
	if len(measurements) == 0 && len(p.Benchmarks) == 0 && p.Topology == nil {
		return noResults(nil)
	}
	if len(measurements) > 0 || p.Topology != nil {
		b.runs = append(b.runs, &run{source: source, metadata: p.Metadata, topology: p.Topology, measurements: measurements, skipped: p.Skipped})
	}
	b.benchmarks = append(b.benchmarks, p.Benchmarks...)
	b.problems = append(b.problems, p.Metadata.Diagnostics.Problems...)
	return nil
}

func damaged(b *Benchmark) bool {
	return b == nil || len(b.Metrics) == 0 || b.Assumed.check() != nil || slices.ContainsFunc(b.Metrics, func(m Metric) bool {
		return len(m.Samples) == 0 || slices.ContainsFunc(m.Samples, func(v float64) bool { return math.Abs(v) >= 1e100 })
	})
}

func isNil(m *Measurement) bool { return m == nil }
