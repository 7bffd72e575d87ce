package pipeline

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// resource is something that instructions queue for.
type resource int

const (
	loadPorts resource = iota
	storePorts
	firstLink
	firstUnit = firstLink + resource(len(ByLevel{}))
)

// use is the cycles for which one execution holds a resource.
type use struct {
	resource resource
	cycles   float64
	reason   Reason
}

// costs is an instruction's in a scenario.
type costs struct {
	slot float64 // of dispatch
	// jump is the least time from the taken jump before it.
	jump float64
	// uses starts with those that come before its load.
	uses     []use
	loadUses int
	// load and forward are the latencies of a hit, and of a load from an earlier store.
	load, forward float64
	// straddle is that of a load from several, once they have retired.
	straddle float64
	// busy is the part of the latency for which an unpipelined unit can take nothing else.
	latency, busy  float64
	mispredictRate float64
	// scatteredMisses are lines. Each holds its link, and if it is read, is waited for.
	scatteredMisses ByLevel
	missLink        ByLevel
	missLatency     ByLevel
}

func (m *Model) costsOf(i int, s *Scenario) costs {
	in := &m.code[i]
	c := costs{slot: 1 / s.PerCycle[record.Width], jump: 1 / s.PerCycle[record.Jumps]}
	if in.Control == instr.Call || in.Control == instr.Return {
		c.jump = 1 / s.PerCycle[record.Calls] / 2
	}
	if in.Executed == 0 || s.Without == record.Issue && in.Overhead {
		return costs{}
	}
	setting := s.Settings[in.Group]
	if s.Without != record.Branches {
		c.mispredictRate = setting.Mispredicts * in.Mispredicts / in.Executed
	}
	c.addMisses(in, m.patterns[i], s, setting.Memory)
	c.addAccesses(in, s)
	if m.isFused(i) {
		c.slot = 0
	} else {
		c.addUnit(in.Unit, s)
	}
	if s.Without == record.Dependency {
		c.load, c.forward, c.straddle, c.latency, c.busy = 0, 0, 0, 0, 0
	}
	return c
}

// isFused tells a branch that goes through the core as one with the comparison before it.
func (m *Model) isFused(i int) bool {
	if i == 0 || m.code[i].Control != instr.Branch {
		return false
	}
	before := &m.code[i-1]
	return before.Next == i && before.Unit == record.Adds && slices.Contains(before.Writes, instr.Flags) &&
		slices.Contains(m.code[i].Reads, instr.Flags)
}

func (c *costs) addMisses(in *Instruction, p pattern, s *Scenario, memory float64) {
	for level := range in.ReadMisses {
		reads, writes := in.ReadMisses[level], in.WriteMisses[level]
		switch {
		case reads+writes == 0:
		case p == scattered && s.Without != record.MemoryLatency:
			c.scatteredMisses[level] = reads + writes
			c.missLink[level] = s.scaled(s.Scattered, level, memory)
			if in.Loads > 0 {
				c.missLatency[level] = max(0, s.scaled(s.Latency, level, memory)-s.L1Latency)
			}
		case s.Without != record.Bandwidth || in.MissesEachTime():
			cycles := (reads*s.readCycles(p, level, memory) + writes*s.scaled(s.Write, level, memory)) / in.Executed
			// In order, each line serves several elements.
			if p == scattered && in.isOfDenseArray() || s.Without == record.Bandwidth {
				cycles *= float64(max(in.Loads, in.Stores)) / LineBytes
			}
			c.uses = append(c.uses, use{firstLink + resource(level), cycles, Link})
		}
	}
}

// readCycles returns what a line of a stream costs. Past a setting of 1, that rises to the cost of
// a scattered read, since a stride can defeat the prefetchers, and for a long one to that of a TLB miss.
func (s *Scenario) readCycles(p pattern, level int, memory float64) float64 {
	cycles := s.scaled(s.Read, level, min(1, memory))
	if memory <= 1 || p == scattered || s.Without == record.Bandwidth {
		return cycles
	}
	worst := max(s.scaled(s.Read, level, 2), s.scaled(s.Scattered, level, 2))
	if p == overPages {
		worst = max(worst, s.tuned.PageWalk)
	}
	return cycles + (memory-1)*(worst-cycles)
}

func (in *Instruction) isOfDenseArray() bool {
	return in.Address.Index != 0 && in.Address.Scale == int64(max(in.Loads, in.Stores))
}

func (c *costs) addAccesses(in *Instruction, s *Scenario) {
	core := s.Core
	loads, stores, forwards := record.Loads, record.Stores, record.Forwards
	c.load = core.L1Latency
	if in.HasVectors() {
		loads, stores, forwards = record.VectorLoads, record.VectorStores, record.FloatForwards
		// The measured chain also moves the value to an integer register, which the model charges as a float add.
		c.load = max(c.load, core.Cycles[loads.Latency()]-core.latencyOf(record.FloatAdds))
	}
	c.forward, c.straddle = core.Cycles[forwards.Latency()], s.tuned.Straddle
	if in.Loads > 0 {
		cycles := max(1/core.PerCycle[loads], max(float64(in.Loads), in.StringBytes)/core.L1BytesPerCycle)
		c.uses = append(c.uses, use{loadPorts, cycles, LoadPort})
	}
	c.loadUses = len(c.uses)
	if in.Stores > 0 {
		cycles := max(1/core.PerCycle[stores], s.tuned.StoreCost*max(float64(in.Stores), in.StringBytes)/core.L1BytesPerCycle)
		c.uses = append(c.uses, use{storePorts, cycles, StorePort})
	}
}

func (c *costs) addUnit(unit record.Kind, s *Scenario) {
	if s.Without == record.ExecutionUnit {
		unit = cheaperThan(unit)
	}
	if unit == "" {
		return
	}
	u := use{firstUnit + resource(slices.Index(record.CoreRates(), unit)), 1 / s.PerCycle[unit], Unit}
	if unit == record.Adds {
		u.reason = Adder
	}
	c.uses, c.latency = append(c.uses, u), s.latencyOf(unit)
	if IsSlow(unit) {
		c.busy = min(c.latency, u.cycles)
	}
}

// IsSlow tells the classes of instruction that code can often do without.
func IsSlow(unit record.Kind) bool { return cheaperThan(unit) != unit }

func cheaperThan(unit record.Kind) record.Kind {
	switch unit {
	case record.Divides:
		return record.Multiplies
	case record.FloatDivides, record.SquareRoots:
		return record.FloatMuls
	case record.Atomics:
		return record.Adds
	}
	return unit
}
