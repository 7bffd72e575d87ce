package measure

import (
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// addUnderEachPolicy plans a case that needs no memory.
func (p *planner) addUnderEachPolicy(name record.Name, m method) {
	for _, policy := range p.policies() {
		p.add(name.Under(policy), m, p.groups[policy].workers(), nil)
	}
}

func planClock(p *planner) {
	m := arithmetic(task.Clock)
	m.metric = meanRate
	p.addUnderEachPolicy(record.Name{Family: record.Clock}, m)
}

func planCompute(p *planner) {
	for _, dtype := range record.DTypes() {
		p.addUnderEachPolicy(record.Name{Family: record.Compute, DType: dtype}, arithmetic(task.Peak(dtype)))
	}
}

// planMatrix lists nothing on a CPU without a matrix unit, which is no gap.
func planMatrix(p *planner) {
	for _, dtype := range record.DTypes() {
		if m := arithmetic(task.Matrix(dtype)); len(p.kernelsFor(m)) > 0 {
			p.addUnderEachPolicy(record.Name{Family: record.Matrix, DType: dtype}, m)
		}
	}
}

func planCeilings(p *planner) {
	floatKinds := append(record.FloatKinds(), record.FMAAdd)
	for _, row := range []struct {
		dtype roofline.DType
		kinds []record.Kind
	}{
		{roofline.Float64, floatKinds},
		{roofline.Float32, floatKinds},
		{roofline.Int64, []record.Kind{record.Scalar, record.Logic}},
		{roofline.Int8, []record.Kind{record.Shuffle}},
	} {
		for _, policy := range p.policies() {
			for _, kind := range row.kinds {
				name := record.Name{Family: record.Ceiling, DType: row.dtype, Policy: policy, Kind: kind}
				m := arithmetic(task.Ceiling(row.dtype, kind))
				m.preferred = []string{"_unchained"}
				p.add(name, m, p.groups[policy].workers(), nil)
			}
		}
	}
}

func planCore(p *planner) {
	if !p.wants(roofline.Single) {
		return
	}
	for _, kind := range append(record.CoreRates(), record.CoreTimes()...) {
		name, m := record.CoreCase(kind), arithmetic(task.Core(kind))
		m.warmUp.time /= 4 // these follow each other, and none lowers the clock
		if name.Unit() == record.NsPerInstruction {
			m.metric = timePerUnit
		}
		p.add(name, m, p.groups[roofline.Single].workers(), nil)
	}
}

func planIntensities(p *planner) {
	for _, level := range []roofline.Level{roofline.L2, roofline.RAM} {
		workers, err := p.groups[roofline.Single].at(level)
		for _, ops := range record.Intensities() {
			name := record.Name{Family: record.Intensity, Level: level, OpsPerKiB: ops}
			p.add(name, bandwidth(task.Intensity(ops), level), workers, err)
		}
	}
}
