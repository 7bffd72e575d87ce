package causes

import (
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// fit is the model of the code's own time, held to what was measured. Its cycles are an iteration's.
type fit struct {
	code     []Instruction
	own      []pipeline.Instruction
	model    *pipeline.Model
	scenario pipeline.Scenario
	groups   []group
	tuned    tuning.Fit
	// estimates holds those that were made, since the search comes back to some.
	estimates map[string][]pipeline.Cycles

	// slowed is the most that a neighbour can have multiplied the model's time by.
	slowed    float64
	perSample float64
	measured  map[Region]float64
	// cycles is each instruction's estimate. Those of a region never add up to more than it took.
	cycles []pipeline.Cycles
	// unexplained is the part of each region's time that they leave open.
	unexplained map[Region]float64
	unfitted    record.Model
}

// briefVisits is the group of all that the core passes through too quickly for a profile to tell apart.
const briefVisits = 0

// group is code whose time is known well enough to have a setting of its own.
type group struct {
	measured float64
	// slack is how far the model may fall short before that is put down to stalls.
	slack float64
	// together has mispredicts and misses grow at once, and not one after the other.
	together bool
	// low and high bound the place of its setting on the way that [group.setting] describes.
	low, high float64
}

// The places on that way.
const (
	noStalls = iota
	allMisses
	allMispredicts
	fartherMisses
)

// setting takes the misses first, since a simulated cache is nearer the truth than a simulated predictor.
func (g *group) setting(place float64) pipeline.Setting {
	if g.together {
		return pipeline.Setting{Memory: place, Mispredicts: place}
	}
	return pipeline.Setting{
		Memory:      min(place, allMisses) + max(0, place-allMispredicts),
		Mispredicts: min(1, max(0, place-allMisses)),
	}
}

// newFit takes the cycles that were measured at each instruction.
func newFit(in *Input, classes Classifier, sampled []float64, perSample float64, tuned *tuning.Parameters) *fit {
	f := &fit{
		code: in.Code, own: ownCode(in.Code, classes), slowed: max(1, in.Narrowed), perSample: perSample, measured: map[Region]float64{},
		scenario: pipeline.Scenario{Core: in.Core, Threads: in.Threads}, tuned: tuned.Fit, estimates: map[string][]pipeline.Cycles{},
	}
	for i, cycles := range sampled {
		f.measured[f.code[i].Region()] += cycles
	}
	f.formGroups(sampled)
	f.model = pipeline.NewModel(f.own, f.weights(sampled), tuned.Core)
	f.judgeUnfitted()
	f.boundSettings(in.Quiet)
	f.bisect()
	return f
}

// weights sends walks both where the instructions are and where the time is.
func (f *fit) weights(sampled []float64) []float64 {
	executed := map[Region]float64{}
	var allExecuted, allSampled float64
	for i, in := range f.own {
		executed[f.code[i].Region()] += in.Executed
		allExecuted, allSampled = allExecuted+in.Executed, allSampled+sampled[i]
	}
	weights := make([]float64, len(f.own))
	for i, in := range f.own {
		if region := f.code[i].Region(); in.Executed > 0 {
			weights[i] = in.Executed * (allSampled/allExecuted + f.measured[region]/executed[region])
		}
	}
	return weights
}

func (f *fit) formGroups(sampled []float64) {
	entries := map[Region]float64{}
	for i, in := range f.own {
		onward := in.Executed
		enter := func(to int, count float64) {
			if to != pipeline.Nowhere && f.code[to].Region() != f.code[i].Region() {
				entries[f.code[to].Region()] += count
			}
		}
		for _, edge := range in.Taken {
			if onward -= edge.Count; in.Control != instr.Return {
				enter(edge.To, edge.Count)
			}
		}
		switch in.Control {
		case instr.Straight, instr.Branch:
			enter(in.Next, onward)
		case instr.Call:
			entries[f.code[i].Region()] += in.Executed
		}
	}
	f.groups = []group{briefVisits: {}}
	alone := map[Region]int{}
	for i := range f.own {
		region := f.code[i].Region()
		if took := f.measured[region]; alone[region] == briefVisits && took >= f.tuned.LeastSamples*f.perSample &&
			took >= f.tuned.LeastVisit*entries[region] {
			alone[region], f.groups = len(f.groups), append(f.groups, group{})
		}
		f.own[i].Group = alone[region]
		f.groups[alone[region]].measured += sampled[i]
	}
}

// estimate returns the cycles by instruction and by group, with each group at a place on its way.
func (f *fit) estimate(place func(*group) float64) (byInstruction, byGroup []pipeline.Cycles) {
	f.scenario.Settings = make([]pipeline.Setting, len(f.groups))
	for i := range f.groups {
		f.scenario.Settings[i] = f.groups[i].setting(place(&f.groups[i]))
	}
	byInstruction = f.without("")
	return byInstruction, f.byGroup(byInstruction)
}

// without returns the estimate for the latest settings, less any cause. The caller must not change it.
func (f *fit) without(cause record.Cause) []pipeline.Cycles {
	scenario, key := f.scenario, fmt.Sprint(cause, f.scenario.Settings)
	if scenario.Without = cause; f.estimates[key] == nil {
		f.estimates[key] = f.model.Estimate(scenario)
	}
	return f.estimates[key]
}

// judgeUnfitted sets the model against the samples before it has seen them. After the fit, their agreement shows nothing.
func (f *fit) judgeUnfitted() {
	_, bare := f.estimate(func(*group) float64 { return noStalls })
	_, simulated := f.estimate(func(*group) float64 { return allMispredicts })
	var measured, least, most float64
	for i, g := range f.groups {
		measured += g.measured
		least += bare[i].Total()
		most += simulated[i].Total()
	}
	f.unfitted = record.Model{Error: record.Tidy(most/measured - 1), ErrorWithoutStalls: record.Tidy(least/measured - 1)}
}

func (f *fit) byGroup(byInstruction []pipeline.Cycles) []pipeline.Cycles {
	sums := make([]pipeline.Cycles, len(f.groups))
	for i := range byInstruction {
		sums[f.own[i].Group].Add(&byInstruction[i], 1)
	}
	return sums
}

func stalls(c *pipeline.Cycles) float64 {
	return c[pipeline.Mispredict] + c[pipeline.Miss] + c[pipeline.Link]
}

// bisect finds the fewest stalls that explain each group's time.
func (f *fit) bisect() {
	const steps = 7
	middle := func(g *group) float64 { return (g.low + g.high) / 2 }
	for range steps {
		_, sums := f.estimate(middle)
		for i := range f.groups {
			g, stalled := &f.groups[i], stalls(&sums[i])
			if stalled+g.slack*(sums[i].Total()-stalled) < g.measured {
				g.low = middle(g)
			} else {
				g.high = middle(g)
			}
		}
	}
	cycles, sums := f.estimate(middle)
	f.cycles = slices.Clone(cycles)
	f.settleTies(sums)
	f.holdToSamples()
}

// settleTies is for chains that are only just longer than another bound. The critical path
// gives them all the time, though little of it would go without them. That goes to the other bound.
func (f *fit) settleTies(with []pipeline.Cycles) {
	unchained := f.without(record.Dependency)
	without := f.byGroup(unchained)
	kept, takers := make([]float64, len(f.groups)), make([]pipeline.Cycles, len(f.groups))
	for i, g := range f.groups {
		var growth pipeline.Cycles
		for reason := range growth {
			growth[reason] = max(0, without[i][reason]-with[i][reason])
		}
		chains := with[i].Of(record.Dependency)
		if kept[i] = 1; chains == 0 || g.measured == 0 || growth.Total() == 0 {
			continue
		}
		took := min(g.measured, with[i].Total())
		saved := max(0, took-without[i].Total()) / (chains * took / with[i].Total())
		decisive := f.tuned.DecisiveInALoop
		if i == briefVisits {
			decisive = f.tuned.DecisiveAmongCalls
		}
		kept[i] = min(1, max(saved, saved*saved/decisive/decisive))
		for reason, cycles := range growth {
			if cycles > 0 {
				takers[i][reason] = (1 - kept[i]) * chains * cycles / growth.Total() / without[i][reason]
			}
		}
	}
	for i, in := range f.own {
		for reason := range f.cycles[i] {
			if pipeline.Reason(reason).Cause() == record.Dependency {
				f.cycles[i][reason] *= kept[in.Group]
			}
			f.cycles[i][reason] += takers[in.Group][reason] * unchained[i][reason]
		}
	}
}

// holdToSamples gives each function and loop the time that was sampled there, split as the model splits its own.
// A group explains no more in all than the model gave it, and a neighbour may have added.
func (f *fit) holdToSamples() {
	var regions []Region // in a fixed order, for sums that repeat to the last bit
	modelled, groupOf := map[Region]float64{}, map[Region]int{}
	for i, in := range f.own {
		region := f.code[i].Region()
		if _, seen := groupOf[region]; !seen {
			regions, groupOf[region] = append(regions, region), in.Group
		}
		modelled[region] += f.cycles[i].Total()
	}
	explained := map[Region]float64{}
	inModel, inSamples := make([]float64, len(f.groups)), make([]float64, len(f.groups))
	for _, region := range regions {
		if modelled[region] > 0 {
			explained[region] = min(f.measured[region], f.tuned.Skid*f.slowed*modelled[region]+f.tuned.Noise*f.perSample)
		}
		inModel[groupOf[region]] += f.slowed * modelled[region]
		inSamples[groupOf[region]] += explained[region]
	}
	f.unexplained = map[Region]float64{}
	for _, region := range regions {
		if g := groupOf[region]; inSamples[g] > inModel[g] {
			explained[region] *= inModel[g] / inSamples[g]
		}
		if f.measured[region] > 0 {
			f.unexplained[region] = 1 - explained[region]/f.measured[region]
		}
	}
	for i, cycles := range f.cycles {
		if f.cycles[i] = (pipeline.Cycles{}); cycles.Total() > 0 {
			region := f.code[i].Region()
			f.cycles[i].Add(&cycles, explained[region]/modelled[region])
		}
	}
}

// savable returns, for each group, how many cycles would go for each that is charged to a cause.
func (f *fit) savable(cause record.Cause) []float64 {
	with, without, charged := f.byGroup(f.without("")), f.byGroup(f.without(cause)), f.byGroup(f.cycles)
	ratios := make([]float64, len(f.groups))
	for i := range ratios {
		if own := charged[i].Of(cause); own > 0 {
			// Where the model is slower than the code, what would be left is still not taken to be less than it says.
			left := without[i].Total() * max(1, charged[i].Total()/with[i].Total())
			ratios[i] = max(0, charged[i].Total()-left) / own
		}
	}
	return ratios
}
