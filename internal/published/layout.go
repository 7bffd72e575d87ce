package published

import (
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// inner returns outer[key], which it makes if need be.
func inner[K, K2 comparable, V any](outer map[K]map[K2]V, key K) map[K2]V {
	if outer[key] == nil {
		outer[key] = map[K2]V{}
	}
	return outer[key]
}

// place files m in the section that its family's row names. Call it in the order of record.CompareNames.
func (p *Profile) place(n record.Name, m *Measurement) {
	switch n.Family.Row().Section {
	case record.ClockSection:
		p.Clock[n.Policy] = m
	case record.BandwidthSection:
		p.memory(n.Level, n.Policy).setMode(n.Mode, m)
	case record.ScalingSection:
		memory := p.memory(n.Level, roofline.Physical)
		memory.ReadScaling = append(memory.ReadScaling, m)
	case record.LatencySection:
		p.memory(n.Level, n.Policy).Latency = m
	case record.WindowedSection:
		p.memory(n.Level, n.Policy).WindowedLatency = m
	case record.ComputeSection:
		inner(p.Compute, n.DType)[n.Policy] = m
	case record.MatrixSection:
		inner(p.Matrix, n.DType)[n.Policy] = m
	case record.CeilingList:
		p.Ceilings = append(p.Ceilings, m)
	case record.CoreList:
		p.Core = append(p.Core, m)
	case record.SweepList:
		p.Sweep = append(p.Sweep, m)
	case record.DeepList:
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

func (m *Memory) setMode(mode record.Mode, figure *Measurement) {
	switch mode {
	case record.Read:
		m.Read = figure
	case record.Write:
		m.Write = figure
	case record.Copy:
		m.Copy = figure
	case record.RMW:
		m.RMW = figure
	case record.WriteNT:
		m.WriteNT = figure
	case record.CopyNT:
		m.CopyNT = figure
	case record.Triad:
		m.Triad = figure
	case record.Zero:
		m.Zero = figure
	}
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
	var bandwidth, scaling, latency, windowed, compute, matrix []*Measurement
	for _, level := range record.Levels() {
		for _, m := range byPolicy(p.Memory[level]) {
			if m != nil {
				bandwidth = append(bandwidth, m.Read, m.Write, m.Copy, m.RMW, m.WriteNT, m.CopyNT, m.Triad, m.Zero)
				scaling, latency = append(scaling, m.ReadScaling...), append(latency, m.Latency)
				windowed = append(windowed, m.WindowedLatency)
			}
		}
	}
	for _, dtype := range record.AllDTypes() {
		compute, matrix = append(compute, byPolicy(p.Compute[dtype])...), append(matrix, byPolicy(p.Matrix[dtype])...)
	}
	all := slices.Concat(byPolicy(p.Clock), bandwidth, scaling, latency, windowed, compute, matrix,
		p.Ceilings, p.Core, p.Sweep, p.Deep)
	return slices.DeleteFunc(all, isNil)
}

func isNil(m *Measurement) bool { return m == nil }
