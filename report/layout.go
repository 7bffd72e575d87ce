package report

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// newProfile makes every list and map, so that JSON has [] and {} for empty ones.
func newProfile() *Profile {
	return &Profile{
		Metadata: Metadata{
			SchemaVersion: SchemaVersion, Features: []string{}, Options: json.RawMessage("{}"),
			Diagnostics: Diagnostics{Runs: []int64{}, Notes: []string{}, Problems: []string{}},
		},
		Clock:    map[roofline.Policy]*Measurement{},
		Memory:   map[roofline.Level]map[roofline.Policy]*Memory{},
		Compute:  map[roofline.DType]map[roofline.Policy]*Measurement{},
		Roofline: map[roofline.DType]map[roofline.Policy]map[roofline.Level]Ridge{},
		Ceilings: []*Measurement{}, Unpooled: []*Measurement{}, Skipped: []Skip{}, Warnings: []string{},
		Matrix: map[roofline.DType]map[roofline.Policy]*Measurement{}, Sweep: []*Measurement{}, Levels: []MeasuredLevel{}, Deep: []*Measurement{}, Siblings: [][2]int{},
		Workloads: []*Workload{}, ByteRates: []*ByteRate{},
	}
}

// inner returns outer[key], which it makes if need be.
func inner[K, K2 comparable, V any](outer map[K]map[K2]V, key K) map[K2]V {
	if outer[key] == nil {
		outer[key] = map[K2]V{}
	}
	return outer[key]
}

// place files m where its name says.
func (p *Profile) place(m *Measurement) {
	switch n := m.name(); n.Family {
	case record.Clock:
		p.Clock[n.Policy] = m
	case record.Compute:
		inner(p.Compute, n.DType)[n.Policy] = m
	case record.Memory:
		*p.memory(n.Level, n.Policy).mode(n.Mode) = m
	case record.Latency:
		p.memory(n.Level, n.Policy).Latency = m
	case record.Scaling:
		scaling := &p.memory(n.Level, roofline.Physical).ReadScaling
		i, _ := slices.BinarySearchFunc(*scaling, n.Workers, func(other *Measurement, workers int) int { return other.name().Workers - workers })
		*scaling = slices.Insert(*scaling, i, m)
	case record.Ceiling, record.Access:
		p.Ceilings = append(p.Ceilings, m)
	case record.Matrix:
		inner(p.Matrix, n.DType)[n.Policy] = m
	case record.Sweep:
		p.Sweep = append(p.Sweep, m)
	default:
		p.Deep = append(p.Deep, m)
	}
}

func (p *Profile) memory(level roofline.Level, policy roofline.Policy) *Memory {
	byPolicy := inner(p.Memory, level)
	if byPolicy[policy] == nil {
		byPolicy[policy] = &Memory{Level: level, Policy: policy, ReadScaling: []*Measurement{}}
	}
	return byPolicy[policy]
}

func (m *Memory) mode(mode record.Mode) **Measurement {
	return map[record.Mode]**Measurement{
		record.Read: &m.Read, record.Write: &m.Write, record.Copy: &m.Copy, record.RMW: &m.RMW,
		record.WriteNT: &m.WriteNT, record.CopyNT: &m.CopyNT, record.Triad: &m.Triad,
	}[mode]
}

// byPolicy returns a map's values, the single policy's first.
func byPolicy[V any](m map[roofline.Policy]V) []V {
	var values []V
	for _, policy := range slices.SortedFunc(maps.Keys(m), record.ComparePolicies) {
		values = append(values, m[policy])
	}
	return values
}

// Measurements returns every figure of the suite, in the order of the tables.
func (p *Profile) Measurements() []*Measurement {
	all := byPolicy(p.Clock)
	var scaling, latency []*Measurement
	for _, level := range record.Levels() {
		for _, m := range byPolicy(p.Memory[level]) {
			if m != nil {
				all = append(all, m.Read, m.Write, m.Copy, m.RMW, m.WriteNT, m.CopyNT, m.Triad)
				scaling, latency = append(scaling, m.ReadScaling...), append(latency, m.Latency)
			}
		}
	}
	all = slices.Concat(all, scaling, latency)
	var matrix []*Measurement
	for _, dtype := range record.AllDTypes() {
		all, matrix = append(all, byPolicy(p.Compute[dtype])...), append(matrix, byPolicy(p.Matrix[dtype])...)
	}
	return slices.DeleteFunc(slices.Concat(all, matrix, p.Ceilings, p.Sweep, p.Deep), isNil)
}

func (p *Profile) findRidges() {
	for dtype, peaks := range p.Compute {
		for policy, peak := range peaks {
			for level, memory := range p.Memory {
				if m := memory[policy]; m != nil && m.Read != nil {
					roof := roofline.Roof{Peak: peak.Median, Bandwidth: m.Read.Median}
					inner(inner(p.Roofline, dtype), policy)[level] = Ridge{dtype, policy, level, roof.Peak, roof.Bandwidth, roof.Ridge()}
				}
			}
		}
	}
}
