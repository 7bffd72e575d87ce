package measure

import (
	"errors"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// familyPlanner lists one family's cases, by calling add or addSkipped for each.
type familyPlanner struct {
	family record.Family
	plan   func(*planner)
}

// familyPlanners is in the order in which `go test` runs the families.
func familyPlanners() []familyPlanner {
	return []familyPlanner{
		{record.Clock, planClock},
		{record.Compute, planCompute},
		{record.Ceiling, planCeilings},
		{record.Matrix, planMatrix},
		{record.Core, planCore},
		{record.Latency, planLatency},
		{record.Windowed, planWindowed},
		{record.Memory, planMemory},
		{record.Scaling, planScaling},
		{record.Access, planAccess},
		{record.Sweep, planSweep},
		{record.Loaded, planLoaded},
		{record.Chains, planChains},
		{record.TLB, planTLB},
		{record.CoreToCore, planCoreToCore},
		{record.Pair, planPairs},
		{record.Sharing, planSharing},
		{record.NUMA, planNUMA},
		{record.Mix, planMixes},
		{record.Intensity, planIntensities},
	}
}

func (p *planner) planFamilies() {
	for _, f := range familyPlanners() {
		if p.Options.includes(f.family.Row().Tier) {
			f.plan(p)
		}
	}
	if _, hasSiblings := p.groups[roofline.Logical]; p.Options.Deep && !hasSiblings {
		p.addSkipped(record.PeakOf(roofline.Float32, roofline.Logical),
			errors.New("this process has no SMT siblings to use"))
	}
}
