package scaling

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// idleTime is that of the CPUs which no lock accounts for, by what runs meanwhile.
type idleTime struct {
	serial, unequal, inTurns tally[string]
	collecting               float64
	// unseen is the share for which nothing was seen to run.
	unseen  float64
	awaited *record.Party
}

// scheduling returns the share of the time in which threads only look for work.
func (s *study) scheduling() (share float64) {
	for sample, ofSample := range s.running {
		if sample.Stack.IsBackground() && s.classes.CauseOf(sample.Stack) == record.Contention {
			share += ofSample
		}
	}
	return share
}

// readIdleTime also gives the locks their part of it.
func (s *study) readIdleTime(locks allLocks) (t idleTime) {
	idle := 1 - s.Profile.CPU/s.available + s.scheduling()
	var waited float64
	for _, l := range locks {
		if !l.isChannel {
			waited += l.waited
		}
	}
	for _, l := range locks {
		if !l.isChannel && waited > 0 {
			l.blocked = l.waited * min(1, idle/waited)
		}
	}
	idle = max(0, idle-waited)

	t.unseen, t.awaited = idle, awaitedAmong(locks, idle)
	if s.Memory == nil {
		return t
	}
	var seen float64
	for _, lone := range s.Memory.Alone {
		seen += lone.Idle
	}
	perSample := min(idle/max(seen, 1), s.Profile.CPU/s.available/float64(s.Memory.Samples))
	// Goroutines that wait for channels, or often use them, may be stages of a pipeline. Threads that often sleep may be at a lock that no sample has caught.
	isBusyChannel := func(l *lock) bool { return l.isChannel && l.running > s.tuned.Least/10 }
	takeTurns := t.awaited != nil || slices.ContainsFunc(locks, isBusyChannel) || s.Sleeps*s.tuned.LongWait > s.Profile.Wall
	for _, lone := range s.Memory.Alone {
		stack, share := s.StackOf(lone.Stack), lone.Idle*perSample
		t.unseen -= share
		function := evidence.ShortName(stack.Blame().Frame.Function)
		// The runtime's record of waits lacks the time until a goroutine runs again. A program has none, and a channel may serve as a lock.
		held := slices.IndexFunc(locks, func(l *lock) bool { return l.slow+l.waited > 0 && l.isHeldIn(stack) })
		switch cause := s.classes.CauseOf(stack); {
		case held >= 0:
			locks[held].blocked += share
		case cause == record.Allocation:
			t.collecting += share
		case stack.IsBackground(), s.IsBalanced:
			t.unseen += share
		case lone.InMain && t.awaited == nil:
			t.serial.add(function, share)
		case takeTurns:
			t.inTurns.add(function, share)
		default:
			t.unequal.add(function, share)
		}
	}
	return t
}

// awaitedAmong returns the line that waits longest for a channel, if that is for a fair part of the idle time.
func awaitedAmong(locks allLocks, idle float64) (awaited *record.Party) {
	longest := idle / 4
	for _, l := range locks {
		if l.isChannel && l.waited > longest {
			awaited, longest = new(l.users.top()), l.waited
			awaited.Name = l.name
		}
	}
	return awaited
}

func (t idleTime) holders() []holder {
	waiting := holder{Holder: record.HeldByWaits, Share: t.unseen + t.inTurns.total, Awaited: t.awaited}
	if t.inTurns.total > t.unseen {
		waiting.Name = t.inTurns.top()
	}
	return []holder{
		{Holder: record.HeldBySerial, Share: t.serial.total, Name: t.serial.top()},
		{Holder: record.HeldByUnequal, Share: t.unequal.total, Name: t.unequal.top()},
		waiting,
	}
}

// collector has the time that it and the allocator take, and that for which they leave CPUs idle.
func (s *study) collector(idle idleTime) holder {
	h := holder{Holder: record.HeldByGC, Share: idle.collecting}
	var lines tally[string]
	for sample, share := range s.running {
		if s.classes.CauseOf(sample.Stack) != record.Allocation {
			continue
		}
		if h.Share += share; !sample.Stack.IsBackground() {
			lines.add(sample.Stack.Blame().Position(), share)
		}
	}
	h.Position = lines.top()
	return h
}
