package pipeline

import "github.com/ridgeline-go/ridgeline/internal/record"

// event is a moment in a walk, and the one that it had to wait for.
type event struct {
	at          float64
	after       eventID
	instruction int32
	reason      Reason
}

// eventID is an index of timer.events. 0 is the start of the walk.
type eventID int32

// timer times walks, one after another.
type timer struct {
	code    []Instruction
	costs   []*costs
	window  int
	penalty float64
	charged []Cycles

	events []event
	// These are by step.
	arrived, done, retired []eventID
	// free is when each resource can next be had.
	free []eventID
	// front is when the next instruction can be dispatched, and lastJump when the last taken jump was.
	front, lastJump eventID
	// drained is the last step that waited for all stores before it.
	drained int32
}

func newTimer(m *Model, s *Scenario, costs []*costs) *timer {
	steps := m.tuned.WalkSteps
	return &timer{
		code: m.code, costs: costs, charged: make([]Cycles, len(m.code)),
		window: max(1, int(m.tuned.WindowCycles*s.PerCycle[record.Width])), penalty: s.Cycles[record.Mispredict],
		arrived: make([]eventID, steps), done: make([]eventID, steps), retired: make([]eventID, steps),
		free: make([]eventID, int(firstUnit)+len(record.CoreRates())),
	}
}

func (t *timer) later(a, b eventID) eventID {
	if t.events[b].at > t.events[a].at {
		return b
	}
	return a
}

// latest passes over noStep.
func (t *timer) latest(e eventID, by []eventID, steps ...int32) eventID {
	for _, s := range steps {
		if s != noStep {
			e = t.later(e, by[s])
		}
	}
	return e
}

func (t *timer) then(e eventID, cycles float64, s *step, why Reason) eventID {
	if cycles == 0 {
		return e
	}
	t.events = append(t.events, event{t.events[e].at + cycles, e, s.instruction, why})
	return eventID(len(t.events) - 1)
}

// queue returns when an instruction has its turns. A resource serves instructions in the order of their
// dispatch and takes no heed of their operands, so one that waits for those keeps no later one from it.
func (t *timer) queue(dispatched eventID, s *step, uses ...use) eventID {
	last := dispatched
	for _, u := range uses {
		turn := t.later(dispatched, t.free[u.resource])
		t.free[u.resource], last = t.then(turn, u.cycles, s, u.reason), t.later(last, turn)
	}
	return last
}

func (t *timer) time(steps []step) {
	t.events, t.front, t.lastJump = append(t.events[:0], event{}), 0, 0
	t.drained = noStep
	clear(t.free)
	var retired, warm eventID
	for i := range steps {
		if i == warmUpOf(steps) {
			warm = retired
		}
		t.execute(i, &steps[i])
		retired = t.later(retired, t.done[i])
		t.retired[i] = retired
	}
	t.charge(retired, t.events[warm].at)
}

func (t *timer) execute(i int, s *step) {
	in, c := &t.code[s.instruction], t.costs[s.instruction]
	if i >= t.window {
		t.front = t.later(t.front, t.retired[i-t.window])
	}
	dispatched := t.then(t.front, c.slot, s, Dispatch)
	if s.taken && c.jump > 0 {
		dispatched = t.later(dispatched, t.then(t.lastJump, c.jump, s, TakenJump))
		t.lastJump = dispatched
	}
	if s.straddles && s.stored > t.drained {
		// Nothing retires while it waits for the stores, so later work cannot make up for that time.
		since := t.events[dispatched].at - t.events[t.retired[s.stored]].at
		dispatched, t.drained = t.then(dispatched, max(0, c.straddle-max(0, since)), s, Straddle), int32(i)
	}
	t.front = dispatched

	ready := t.latest(t.queue(dispatched, s, c.uses[:c.loadUses]...), t.done, s.address[:]...)
	if level, missed := levelOf(c.scatteredMisses, in.Executed, s.chance); missed {
		ready = t.later(ready, t.queue(dispatched, s, use{firstLink + resource(level), c.missLink[level], Miss}))
		ready = t.then(ready, c.missLatency[level], s, Miss)
	}
	t.arrived[i] = t.latest(ready, t.arrived, s.sameLine)
	switch {
	case s.stored != noStep:
		ready = t.then(t.latest(ready, t.done, s.stored), c.forward, s, LoadResult)
	case in.Loads > 0:
		ready = t.then(t.arrived[i], c.load, s, LoadResult)
	}
	ready = t.latest(t.later(ready, t.queue(dispatched, s, c.uses[c.loadUses:]...)), t.done, s.data...)
	t.done[i] = t.then(t.then(ready, c.busy, s, Unit), c.latency-c.busy, s, Operation)
	if float64(s.chance) < c.mispredictRate {
		t.front = t.then(t.done[i], t.penalty, s, Mispredict)
	}
}

// charge goes back along the events that decided the time. The short wait for
// a mispredicted branch's condition is the branch's, since it would be hidden without that.
func (t *timer) charge(last eventID, from float64) {
	var branch int32
	var exposed float64
	for e := t.events[last]; e.at > from; e = t.events[e.after] {
		cycles := e.at - max(from, t.events[e.after].at)
		switch {
		case e.reason == Mispredict:
			branch, exposed = e.instruction, t.penalty
		case e.reason.Cause() == record.Dependency:
			part := min(cycles, exposed)
			t.charged[branch][Mispredict] += part
			cycles, exposed = cycles-part, exposed-part
		default:
			exposed = 0
		}
		t.charged[e.instruction][e.reason] += cycles
	}
}
