package pipeline

import (
	"sync"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Reason is why an event came no sooner.
type Reason int

// The reasons.
const (
	Dispatch   Reason = iota // the core's width
	TakenJump                // jumps, calls and returns
	LoadPort                 // and L1's bytes
	StorePort                // the same
	Adder                    // the plain integer units
	Unit                     // any other
	Operation                // waiting for one's result
	LoadResult               // waiting for a load that hits, or for a store before it
	Straddle                 // waiting for several stores to reach the cache, since a load can take its bytes from only one
	Mispredict
	Miss
	Link
	reasons
)

// Cause returns the one that the reason counts for.
func (r Reason) Cause() record.Cause {
	switch r {
	case Unit:
		return record.ExecutionUnit
	case Operation, LoadResult, Straddle:
		return record.Dependency
	case Mispredict:
		return record.Branches
	case Miss:
		return record.MemoryLatency
	case Link:
		return record.Bandwidth
	}
	return record.Issue
}

// Cycles is an instruction's in one iteration, by Reason.
type Cycles [reasons]float64

// Add adds others, times scale.
func (c *Cycles) Add(others *Cycles, scale float64) {
	for r := range c {
		c[r] += others[r] * scale
	}
}

// Total adds the reasons up.
func (c *Cycles) Total() (total float64) {
	for _, cycles := range c {
		total += cycles
	}
	return total
}

// Of returns those of one cause.
func (c *Cycles) Of(cause record.Cause) (total float64) {
	for r, cycles := range c {
		if Reason(r).Cause() == cause {
			total += cycles
		}
	}
	return total
}

// Setting is how far a group's simulated stalls are taken to be real.
type Setting struct {
	// Mispredicts is the share of the simulated ones that happen.
	Mispredicts float64
	// Memory runs from 0, where misses are free, through 1, where they cost what their
	// level does, to 2, where they cost what the next level does.
	Memory float64
}

// Scenario is a core, and what to assume of the code on it.
type Scenario struct {
	*Core
	Settings []Setting // by group
	// Threads share RAM's bandwidth.
	Threads int
	// Without, unless "", is a cause to take away as far as a change of the code can.
	Without record.Cause

	tuned tuning.Core
}

// Estimate returns the cycles of each instruction.
func (m *Model) Estimate(scenario Scenario) []Cycles {
	scenario.tuned = m.tuned
	all := make([]*costs, len(m.code))
	for _, i := range m.walked {
		all[i] = new(m.costsOf(i, &scenario))
	}
	// The number of timers is fixed, for sums that repeat to the last bit on any machine.
	var timers [2]*timer
	var timing sync.WaitGroup
	for part := range timers {
		timing.Go(func() {
			timers[part] = newTimer(m, &scenario, all)
			for i := part; i < len(m.walks); i += len(timers) {
				timers[part].time(m.walks[i])
			}
		})
	}
	timing.Wait()
	charged := timers[0].charged
	for i := range m.code {
		executed, walked := m.code[i].Executed, charged[i]
		charged[i] = Cycles{}
		if m.visits[i] > 0 {
			walked.Add(&timers[1].charged[i], 1)
			charged[i].Add(&walked, executed/m.visits[i])
		} else {
			charged[i][Dispatch] = executed / scenario.PerCycle[record.Width]
		}
	}
	return charged
}

// scaled returns a level's cost under a setting of Memory.
func (s *Scenario) scaled(costs ByLevel, level int, memory float64) float64 {
	next := costs[level] * max(s.tuned.SlowestRAM, float64(s.Threads))
	if level+1 < len(costs) {
		next = max(costs[level], costs[level+1])
	}
	if memory <= 1 {
		return memory * costs[level]
	}
	return costs[level] + (memory-1)*(next-costs[level])
}

// LinkCycles returns how long an instruction's misses occupy each level's link in one iteration.
func (m *Model) LinkCycles(core *Core, instruction int) (cycles ByLevel) {
	in := &m.code[instruction]
	for level := range cycles {
		cycles[level] = in.ReadMisses[level]*core.Read[level] + in.WriteMisses[level]*core.Write[level]
	}
	return cycles
}
