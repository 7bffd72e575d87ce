package causes

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Charge is a share of the whole time, its cause, and where it is spent.
type Charge struct {
	Stack Stack
	Cause record.Cause
	Share float64
	// Savable is the share that would go if the user removed the cause here.
	Savable float64
	// Blocked marks a wait, and Fault the kernel's time for page faults. Only [Explanation.Sampled] tells them.
	Blocked, Fault bool
}

// Explanation is a workload's time, by cause and by place. Its charges add up to 1.
type Explanation struct {
	Charges []Charge

	sampled []Charge // made when it is first wanted
	in      *Input
	account *account
	fit     *fit // nil if nothing was counted
	tuned   *tuning.Parameters
	// cyclesPerNano turns the profile's time into cycles of one iteration.
	cyclesPerNano float64
}

// Explain returns nil if the profile found no time at all.
func Explain(in Input, tuned *tuning.Parameters) *Explanation {
	classes := classifierOf(&in.NativeRun, tuned.Naming)
	e := &Explanation{in: &in, account: newAccount(&in, classes, tuned), tuned: tuned}
	if e.account.waitedFor == 0 || in.Wall == 0 {
		return nil
	}
	// One thread's iterations are all that it waits for, however long other processes kept it from running.
	allIterations := e.account.waitedFor
	if in.Threads > 1 {
		allIterations = in.Wall
	}
	// A timed run has the host's time in it, and the profile does not.
	if each := allIterations / in.Iterations; !in.Quiet && in.Iterations > 0 && (each < in.Nanos || in.Threads > 1) {
		in.Cycles *= each / in.Nanos
		in.Nanos = each
	}
	e.cyclesPerNano = in.Cycles / allIterations
	sampled, hasOwnTime := make([]float64, len(in.Code)), false
	for _, s := range e.account.charged {
		if at := s.stack[0].Instruction; s.cause == "" && at != pipeline.Nowhere {
			sampled[at], hasOwnTime = sampled[at]+s.nanos*e.cyclesPerNano, true
		}
	}
	if in.Core != nil && hasOwnTime {
		e.fit = newFit(&in, classes, sampled, e.account.perSample*e.cyclesPerNano, tuned)
		e.chargeEstimates()
	}
	e.chargeTheRest()
	return e
}

func (e *Explanation) shareOfCycles(cycles float64) float64 {
	return cycles / e.cyclesPerNano / e.account.total
}

func (e *Explanation) chargeTheRest() {
	for _, s := range e.account.charged {
		charge := Charge{Stack: s.stack, Cause: s.cause, Share: s.nanos / e.account.total, Savable: s.savable(s.cause, e.tuned.Gain) / e.account.total}
		if s.cause == "" {
			charge.Cause, charge.Savable = record.Unexplained, 0
			if e.fit != nil && s.stack[0].Instruction != pipeline.Nowhere {
				charge.Share *= e.fit.unexplained[s.stack[0].Region()]
			}
		}
		if charge.Share > 0 {
			e.Charges = append(e.Charges, charge)
		}
	}
}

// chargeEstimates gives each instruction the callers with which its function was sampled.
func (e *Explanation) chargeEstimates() {
	callers := map[string][]spent{}
	for _, s := range e.account.charged {
		if s.cause == "" && s.nanos > 0 {
			callers[s.stack[0].Function()] = append(callers[s.stack[0].Function()], s)
		}
	}
	for _, cause := range record.Causes() {
		var savable []float64
		var functions []string
		byFunction := map[string][]Charge{}
		for i, in := range e.in.Code {
			share := e.shareOfCycles(e.fit.cycles[i].Of(cause))
			if share == 0 {
				continue
			}
			if savable == nil {
				savable = e.fit.savable(cause)
			}
			charge := Charge{Stack: Stack{in.At}, Cause: cause, Share: share}
			if in.At.canChange(cause) {
				charge.Savable = share * savable[e.fit.own[i].Group]
			}
			if byFunction[in.Function()] == nil {
				functions = append(functions, in.Function())
			}
			byFunction[in.Function()] = append(byFunction[in.Function()], charge)
		}
		for _, function := range functions {
			e.Charges = append(e.Charges, withCallers(byFunction[function], callers[function])...)
		}
	}
}

// IsCopy tells the routine with which Go before 1.26 copies a large value for its caller.
func IsCopy(function string) bool { return function == "runtime.duffcopy" }

// canChange is false for another's code, and for what the author of some assembly has chosen. The data is always the
// user's.
func (l *Location) canChange(cause record.Cause) bool {
	return cause == record.Bandwidth || IsCopy(l.Function()) || l.isOwn() && (cause == record.MemoryLatency || !l.Frames[0].IsAssembly())
}

// withCallers lays a function's charges and its samples side by side, and cuts at the end of each. So
// every line and every caller gets its due, in far fewer charges than all their pairs would take.
func withCallers(charges []Charge, samples []spent) (cut []Charge) {
	if len(samples) == 0 {
		return charges
	}
	var total float64
	for _, c := range charges {
		total += c.Share
	}
	scale := total / sum(samples, func(spent) bool { return true })
	room := samples[0].nanos * scale
	for _, c := range charges {
		for left := c.Share; left > 0; {
			part := left
			if len(samples) > 1 {
				part = min(left, room)
			}
			cut = append(cut,
				Charge{Stack: slices.Concat(c.Stack, samples[0].stack[1:]), Cause: c.Cause, Share: part, Savable: c.Savable * part / c.Share})
			if left, room = left-part, room-part; room <= 0 && len(samples) > 1 {
				samples = samples[1:]
				room = samples[0].nanos * scale
			}
		}
	}
	return cut
}

// Times yields the profile's stacks, each with its share of the whole time. Those of waits come last.
func (e *Explanation) Times(yield func(Stack, float64) bool) {
	blocked := slices.DeleteFunc(slices.Clone(e.account.charged), func(s spent) bool { return !s.blocked })
	for _, s := range slices.Concat(e.account.sampled, blocked) {
		if !yield(s.stack, s.nanos/e.account.total) {
			return
		}
	}
}

// Nanos returns the time of all threads in one iteration, of which the charges are shares.
func (e *Explanation) Nanos() float64 {
	if e.in.Threads > 1 {
		return e.in.Nanos * e.account.total / e.in.Wall
	}
	return e.in.Nanos * e.account.total / e.account.waitedFor
}

// IterationNanos returns the time of an iteration to which the model was held.
func (e *Explanation) IterationNanos() float64 { return e.in.Nanos }

// QueuedShare returns that of the profile's time for which a thread was neither running nor waiting of its own accord.
func (e *Explanation) QueuedShare() float64 {
	available := e.in.Wall * float64(e.in.Threads)
	return max(0, min(available-e.account.waitedFor, e.in.Queued)) / available
}

// Model returns nil if none was made.
func (e *Explanation) Model() *record.Model {
	if e.fit == nil {
		return nil
	}
	return &e.fit.unfitted
}

// Mispredicts returns how often an instruction is estimated to mispredict in an iteration.
func (e *Explanation) Mispredicts(instruction int) float64 {
	if e == nil || e.fit == nil {
		return 0
	}
	in := &e.fit.own[instruction]
	return in.Mispredicts * e.fit.scenario.Settings[in.Group].Mispredicts
}
