package causes

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// spent is some of the profile's time, in nanoseconds. Its cause is "" for the code's own.
type spent struct {
	stack Stack
	cause record.Cause
	nanos float64
	// background is the runtime's work on another goroutine. It has been added to the lines that asked for it.
	background     float64
	blocked, fault bool
}

// isCollectors tells the collector's work on a goroutine of its own.
func (s spent) isCollectors() bool { return s.cause == record.Allocation && s.stack.IsBackground() }

// account is all the time of a profile: that of its threads, running or blocked.
type account struct {
	// sampled is as the profile found it, and charged has the background and the waits with the lines that caused them.
	sampled, charged []spent
	total            float64
	// waitedFor leaves out the collector's work on cores that the workload does not use.
	waitedFor float64
	perSample float64
	tuned     *tuning.Parameters
}

func newAccount(in *Input, classes Classifier, tuned *tuning.Parameters) *account {
	a := &account{tuned: tuned}
	for _, s := range in.Samples {
		a.perSample += s.Count
	}
	a.perSample = in.CPU / max(1, a.perSample)
	for _, s := range in.Samples {
		s.Stack = in.withoutSkid(s.Stack)
		cause := cmp.Or(s.Cause, classes.CauseOf(s.Stack))
		if at := s.Stack[0].Instruction; cause == "" && in.mayContend() && at != pipeline.Nowhere && in.Code[at].Unit == record.Atomics {
			cause = record.Contention
		}
		nanos := s.Count * a.perSample
		if cause == record.Allocation && s.Stack.isCollecting() {
			nanos *= 1 - in.UntimedGarbage
		}
		if cause == preemption && in.AsSampled {
			cause = record.System
		}
		if cause != preemption && nanos > 0 {
			a.sampled = append(a.sampled, spent{stack: s.Stack, cause: cause, nanos: nanos, fault: s.Fault})
		}
	}
	if in.AsSampled {
		a.charged, a.total, a.waitedFor = a.sampled, in.CPU, in.CPU
		return a
	}
	a.dropIdleScheduling(in)
	a.charged = slices.Clone(a.sampled)
	a.waitedFor = sum(a.sampled, func(s spent) bool { return !s.isCollectors() })
	a.addPageFaults(in)
	a.chargeBackground(record.Allocation)
	a.chargeBackground(record.Contention)
	a.addWaits(in)
	a.total = sum(a.charged, func(spent) bool { return true })
	return a
}

func sum(all []spent, wanted func(spent) bool) (nanos float64) {
	for _, s := range all {
		if wanted(s) {
			nanos += s.nanos
		}
	}
	return nanos
}

// withoutSkid moves a sample back to a slow instruction, since an interrupt comes only when that has ended.
func (in *Input) withoutSkid(s Stack) Stack {
	if at := s[0].Instruction; at > 0 && in.Code[at-1].Next == at && pipeline.IsSlow(in.Code[at-1].Unit) {
		return slices.Concat(Stack{in.Code[at-1].At}, s[1:])
	}
	return s
}

// dropIdleScheduling leaves out the threads that the runtime wakes and parks
// beside a workload that never waits for another goroutine. It does not wait for them either.
func (a *account) dropIdleScheduling(in *Input) {
	trace := a.tuned.Profile.LeastWaiting
	asked := sum(a.sampled, func(s spent) bool { return s.cause == record.Contention && !s.stack.IsBackground() })
	waits := slices.ContainsFunc(in.Waits, func(s Sample) bool { return s.Cause == record.Contention })
	if asked < trace*in.CPU && (!waits || in.Idle < trace) {
		a.sampled = slices.DeleteFunc(a.sampled, func(s spent) bool {
			return s.cause != record.Allocation && s.cause != "" && s.stack.IsBackground()
		})
	}
}

// addPageFaults takes the kernel's time that no stack can account for from the instructions at which it was sampled.
func (a *account) addPageFaults(in *Input) {
	own := sum(a.charged, func(s spent) bool { return s.cause == "" })
	faulting := min(in.Kernel-(in.CPU-own), in.PageFaults*a.tuned.Profile.SlowestFault, own)
	if faulting < 2*a.perSample {
		return
	}
	for i, s := range a.charged {
		if s.cause == "" {
			part := s.nanos * faulting / own
			a.charged[i].nanos -= part
			a.charged = append(a.charged, spent{stack: s.stack, cause: record.System, nanos: part, fault: true})
		}
	}
}

// chargeBackground shares the runtime's work out among the lines that have the same cause.
func (a *account) chargeBackground(cause record.Cause) {
	isBackground := func(s spent) bool { return s.cause == cause && s.stack.IsBackground() }
	background := sum(a.charged, isBackground)
	asked := sum(a.charged, func(s spent) bool { return s.cause == cause }) - background
	if asked < a.perSample/2 {
		return
	}
	a.charged = slices.DeleteFunc(a.charged, isBackground)
	for i := range a.charged {
		if s := &a.charged[i]; s.cause == cause {
			s.background = s.nanos * background / asked
			s.nanos += s.background
		}
	}
}

// addWaits counts the time for which a thread was not running, as far as threads were seen to wait.
// The rest of that time went to other processes.
func (a *account) addWaits(in *Input) {
	available, seen := in.Wall*float64(in.Threads), 0.0
	// The clocks tell it better than the dumps, except that other threads than the workload's may have been in the queue.
	offCPU, byDumps := available-a.waitedFor, in.Idle*available
	blocked := min(max(offCPU-in.Queued, byDumps), offCPU, a.tuned.Profile.WaitDoubt*byDumps)
	for _, wait := range in.Waits {
		seen += wait.Count
	}
	if blocked <= 0 || seen == 0 {
		return
	}
	for _, wait := range in.Waits {
		a.charged = append(a.charged,
			spent{stack: wait.Stack, cause: wait.Cause, nanos: blocked * wait.Count / seen, blocked: true})
	}
	a.waitedFor += blocked
}

// gainWithout returns how many times as fast the workload would be if some time went, of that which it waits for.
func (a *account) gainWithout(nanos float64) float64 {
	return a.waitedFor / max(a.waitedFor-nanos, a.tuned.Gain.LeastLeft*a.perSample)
}

// savable returns the time that would go with a measured cause.
func (s spent) savable(cause record.Cause, tuned tuning.Gain) float64 {
	switch {
	case cause == record.Allocation && s.isCollectors():
		return 0
	case cause == record.Allocation && s.cause == cause:
		return s.nanos - s.background
	case cause == record.Allocation:
		return s.nanos * s.stack.goesWithAllocation(tuned)
	case s.cause == cause:
		return s.nanos
	}
	return 0
}
