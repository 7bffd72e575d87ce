package scaling

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// lock is a mutex or a channel. All with one name are one.
type lock struct {
	name      string
	isChannel bool
	// running is the share of the time in its functions, and slow the part of that after finding it taken.
	running, slow float64
	// waited is the time that goroutines slept for it, as a share. blocked is the part of that in which their CPUs had nothing else to do.
	waited, blocked float64
	// guarded is the share of the time that goes to fetching its data from another CPU.
	guarded float64
	// users has the lines that take it, and keepers those that release it while others wait.
	users, keepers tally[record.Party]
	// sections has the first and the last line that uses it, for each function that does.
	sections map[string][2]int
	// callees holds the functions that mostly run under it.
	callees map[string]bool
	// inside has the function of another's that takes it for each line of the user's. It is empty if those take it themselves.
	inside map[record.Party]string
}

type allLocks []*lock

// lockOf returns that which a stack uses, or nil. One without a name is known by its function.
func (s *study) lockOf(locks *allLocks, u use) *lock {
	if u.Primitive == 0 || u.Function == "" || strings.HasPrefix(u.Function, "testing.") {
		return nil
	}
	name, isChannel := s.subjects[u.Frame], u.Primitive == evidence.Channel
	at := slices.IndexFunc(*locks, func(l *lock) bool {
		_, isTakenThere := l.sections[u.Function]
		return l.name == name && l.isChannel == isChannel && (name != "" || isTakenThere)
	})
	if at < 0 {
		at, *locks = len(*locks), append(*locks, &lock{name: name, isChannel: isChannel, sections: map[string][2]int{}, inside: map[record.Party]string{}})
	}
	l := (*locks)[at]
	section, isKnown := l.sections[u.Function]
	if !isKnown {
		section[0] = u.Line
	}
	l.sections[u.Function] = [2]int{min(section[0], u.Line), max(section[1], u.Line)}
	return l
}

// unifyNames gives one name to the locks that lines call differently, where their addresses show them to be one.
func (s *study) unifyNames(lines contestedLines) {
	var words tally[*word]
	for w := range lines.words {
		if w.isLock() && w.chief.Name != "" {
			words.add(w, w.seen.total)
		}
	}
	renamed, unnamed := map[string]string{}, map[causes.Frame]string{}
	for _, w := range words.ranked() {
		name := cmp.Or(renamed[s.subjects[w.chief.use.Frame]], w.chief.Name)
		for _, a := range w.seen.keys {
			switch subject := s.subjects[a.use.Frame]; {
			case a.use.Primitive == 0:
			case subject == "":
				unnamed[a.use.Frame] = cmp.Or(unnamed[a.use.Frame], name)
			default:
				renamed[subject] = cmp.Or(renamed[subject], name)
			}
		}
	}
	for frame, subject := range s.subjects {
		s.subjects[frame] = cmp.Or(renamed[subject], subject)
	}
	maps.Copy(s.subjects, unnamed)
}

func (s *study) readLocks(lines contestedLines) (locks allLocks) {
	var withoutCaller float64
	for sample, share := range s.running {
		u := useIn(sample.Stack)
		if l := s.lockOf(&locks, u); l != nil {
			l.addSamples(sample.Stack, u, share)
		} else if u.Primitive != 0 && u.Function == "" {
			withoutCaller += share
		}
	}
	s.shareOut(withoutCaller, lines, &locks)
	for _, wait := range s.Profile.Waits {
		s.lockOf(&locks, useIn(wait.Stack))
	}
	// The runtime's record of waits has the benchmark's set-up too, so it only counts for the locks that were seen while the timer ran.
	timed := len(locks)
	for _, wait := range s.Waits {
		stack, share := s.StackOf(wait.Stack), float64(wait.Time)/float64(max(1, s.WaitsWall))/float64(s.cpus)
		u := useIn(stack)
		switch l := s.lockOf(&locks, u); {
		case l == nil:
		case wait.Holds && !l.isChannel:
			l.keepers.add(partyAt(stack, record.Keeper), share)
		case !wait.Holds:
			l.waited += share
			l.addLine(stack, u, share)
		}
	}
	locks = locks[:timed]
	for _, l := range locks {
		s.findCallees(l)
	}
	return locks
}

// shareOut is for the time in the C library's locks, whose callers a profile lacks unless there are counts. The samples of addresses have them.
func (s *study) shareOut(share float64, lines contestedLines, locks *allLocks) {
	if s.Memory == nil || share == 0 {
		return
	}
	var seen tally[*access]
	for w := range lines.words {
		for _, a := range w.seen.keys {
			if a.use.Primitive != 0 {
				seen.add(a, w.stalls.amounts[a]*float64(s.Memory.Samples))
			}
		}
	}
	for _, lone := range s.Memory.Alone {
		a := &access{stack: s.StackOf(lone.Stack)}
		if a.use = useIn(a.stack); a.use.Primitive != 0 {
			seen.add(a, lone.Idle)
		}
	}
	for _, a := range seen.keys {
		if l := s.lockOf(locks, a.use); l != nil {
			l.addSamples(a.stack, a.use, share*seen.amounts[a]/max(1, seen.total))
		}
	}
}

// findCallees goes by the profile. The kernel's stacks follow frame pointers, and so lack the caller of a function without a frame.
func (s *study) findCallees(l *lock) {
	var surplus tally[string]
	for sample, share := range s.running {
		if !l.isHeldIn(sample.Stack) {
			share = -share
		}
		surplus.add(sample.Stack[0].Function(), share)
	}
	l.callees = map[string]bool{}
	for function, share := range surplus.amounts {
		l.callees[function] = share > 0
	}
}

func (l *lock) addSamples(stack causes.Stack, u use, share float64) {
	if l.running += share; stack.FindsLockTaken() {
		l.slow += share
	}
	l.addLine(stack, u, share)
}

// addLine takes one that unlocks for a keeper only if it has found waiters.
func (l *lock) addLine(stack causes.Stack, u use, share float64) {
	called, role := strings.ToLower(u.Entry), record.Waiter
	switch {
	case strings.Contains(called, "unlock") && stack.FindsLockTaken():
		l.keepers.add(partyAt(stack, record.Keeper), share)
		return
	case strings.Contains(called, "unlock"):
		share = 0
	case strings.HasSuffix(called, ".rlock"), strings.Contains(called, "rdlock"):
		role = record.Sharer
	case strings.Contains(called, "send"):
		role = record.Sender
	case strings.Contains(called, "recv"):
		role = record.Receiver
	}
	party := partyAt(stack, role)
	if l.users.add(party, share); !u.Own || u.IsInside() {
		l.inside[party] = evidence.ShortName(stack.Blame().Within)
	}
}

func partyAt(stack causes.Stack, role record.Role) record.Party {
	return record.Party{Quoted: causes.Quote(stack.Blame().Frame), Role: role}
}

// isHeldIn reports whether a stack lies between two lines of a function that use it, which lock and unlock it.
func (l *lock) isHeldIn(stack causes.Stack) bool {
	for _, frame := range stack.Frames {
		if section, usesIt := l.sections[frame.Function]; usesIt {
			// One call of a sync.Map both locks and unlocks.
			return section[0] < frame.Line && frame.Line <= section[1] || frame.Line == section[0] && len(l.inside) > 0 && frame.Own
		}
	}
	return l.callees[stack[0].Function()]
}

// isFoundTaken reports whether threads really wait for each other at it.
func (s *study) isFoundTaken(l *lock) bool { return l.slow+l.blocked >= s.tuned.Least/2 }

func (s *study) contestOver(l *lock, locks allLocks) record.Contest {
	const mostUsers, leastOfAll = 2, 0.1
	c := record.Contest{
		Kind: record.OverLock, Name: l.name, IsChannel: l.isChannel, Inside: l.inside[l.users.top()],
		Share: l.running + l.blocked + l.guarded, Blocked: record.Tidy(l.blocked),
	}
	for i, party := range l.users.ranked() {
		if i == 0 || i < mostUsers && l.users.amounts[party] > leastOfAll*l.users.total {
			c.Parties = append(c.Parties, party)
		}
	}
	if l.keepers.total > 0 {
		c.Parties = append(c.Parties, l.keepers.top())
	}
	working := s.Profile.CPU/s.available - s.scheduling()
	for _, other := range locks {
		working -= other.slow
	}
	isBrief := l.running-l.slow >= s.tuned.Brief*working
	if l.isChannel { // whose own time has the waking of goroutines
		isBrief = l.running >= l.blocked
	}
	c.IsHeldLong = c.Inside == "" && s.isFoundTaken(l) && !isBrief
	return c
}
