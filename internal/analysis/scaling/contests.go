package scaling

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// sharing is why a word's line moves.
type sharing int

const (
	// ofLock is a lock that threads share, or what it guards.
	ofLock sharing = iota
	ofWord
	// ofLine is a word that only lies beside another.
	ofLine
	ofShards
)

// sorter tells that of each word.
type sorter struct {
	*study
	locks allLocks
	// shared holds the locks that were seen to move, and how.
	shared map[*lock]sharing
}

// contestsOf returns those that are large enough, and the shards as one holder.
func (s *study) contestsOf(lines contestedLines, locks allLocks) (contests []record.Contest, shards holder) {
	const most = 5
	by := sorter{s, locks, map[*lock]sharing{}}
	var ofLocks tally[*word]
	for w := range lines.words {
		if w.isLock() && w.chief.Writes {
			ofLocks.add(w, w.seen.total)
		}
	}
	for _, w := range slices.Backward(ofLocks.ranked()) { // so that the commonest word decides
		if l := by.lockAt(w); l != nil {
			by.shared[l] = by.sharingOfLock(l, w.variable)
		}
	}

	var spread tally[*variable]
	truly, falsely := map[*variable][]*word{}, map[*line][]*word{}
	for w := range lines.words {
		switch kind, guard := by.sharingOf(w); {
		case kind == ofShards && w.isLock():
			// Few samples have a rival on the same one of many lines, so the profile tells the cost better.
			spread.add(w.variable, guard.running+guard.blocked-spread.amounts[w.variable])
		case kind == ofShards:
			spread.add(w.variable, w.stalls.total)
		case kind == ofWord:
			truly[w.variable] = append(truly[w.variable], w)
		case kind == ofLine:
			falsely[w.line] = append(falsely[w.line], w)
		case guard != nil && !w.isLock():
			guard.guarded += w.stalls.total
		}
	}
	for _, l := range by.locks {
		if by.isContended(l) && len(l.users.keys) > 0 {
			contests = append(contests, s.contestOver(l, locks))
		}
	}
	for w := range lines.words {
		if words := truly[w.variable]; len(words) > 0 && words[0] == w {
			contests = append(contests, trueSharing(words))
		}
	}
	contests = append(contests, s.falseSharing(lines, falsely)...)

	contests = slices.DeleteFunc(contests, func(c record.Contest) bool { return c.Share < s.tuned.Least })
	weight := func(c record.Contest) float64 {
		if c.Kind == record.OverLine {
			return s.tuned.Bystander * c.Share
		}
		return c.Share
	}
	slices.SortStableFunc(contests, func(a, b record.Contest) int { return cmp.Compare(weight(b), weight(a)) })
	for i := range contests {
		contests[i].Share = record.Tidy(min(1, contests[i].Share))
	}
	if v := spread.top(); v != nil {
		shards = holder{Holder: record.HeldByShards, Share: spread.total, Name: v.name, Lines: int(math.Round(v.lines.effective()))}
	}
	return contests[:min(len(contests), most)], shards
}

func (by *sorter) lockAt(w *word) *lock { return by.lockOf(&by.locks, w.chief.use) }

func (by *sorter) sharingOfLock(l *lock, v *variable) sharing {
	switch isMostlyTaken := l.slow+l.blocked > (l.running+l.blocked)/2; {
	case l.isChannel, by.isFoundTaken(l) && isMostlyTaken:
		return ofLock
	case by.isSpread(v) && !v.isDense():
		return ofShards
	case by.isSpread(v), !by.hasSeveralWriters(v) && !by.isFoundTaken(l):
		return ofLine
	}
	return ofLock
}

// isContended goes by the times where there are no addresses. A lock that takes longer than all the work did on one CPU has become slower.
func (by *sorter) isContended(l *lock) bool {
	if kind, moves := by.shared[l]; moves {
		return kind == ofLock
	}
	points := speedupsOf(by.Points)
	return by.isFoundTaken(l) || by.Memory == nil && l.running > points.Points[len(points.Points)-1].Speedup/points.Possible
}

// sharingOf also returns the lock that a word belongs to, or nil.
func (by *sorter) sharingOf(w *word) (sharing, *lock) {
	if w.isLock() {
		l := by.lockAt(w)
		return by.shared[l], l
	}
	// Data moves with its lock, and padding would not help. An atomic needs none, so it is not that lock's.
	for _, l := range by.locks {
		if kind, moves := by.shared[l]; !w.chief.Atomic && (moves && kind != ofLine || by.isFoundTaken(l)) && !l.isChannel && l.isHeldIn(w.chief.stack) {
			return kind, l
		}
	}
	v := w.variable
	switch hasRivals := by.hasSeveralWriters(v); {
	case !w.chief.Writes && !hasRivals:
		return ofLine, nil
	case by.isSpread(v) && !v.isDense() && (hasRivals || v.beside < by.tuned.Meetings):
		return ofShards, nil
	case hasRivals, v.beside < by.tuned.Meetings && v.read >= by.tuned.Meetings:
		return ofWord, nil
	}
	return ofLine, nil
}

// partyOf tells a word's use by one access.
func partyOf(w *word, a *access) record.Party {
	role := record.Reader
	switch {
	case a.use.Primitive != 0:
		role = record.Locker
	case a.Adds:
		role = record.Adder
	case a.Writes:
		role = record.Writer
	}
	party := partyAt(a.stack, role)
	party.Name = cmp.Or(w.variable.name, a.Name)
	return party
}

// trueSharing has the line that loses most, and the next. One of them writes.
func trueSharing(words []*word) record.Contest {
	const leastOfAll = 0.1
	var parties tally[record.Party]
	var writers tally[record.Party]
	for _, w := range words {
		for _, a := range w.seen.keys {
			if parties.add(partyOf(w, a), w.stalls.amounts[a]); a.Writes {
				writers.add(partyOf(w, a), w.seen.amounts[a])
			}
		}
	}
	// A line that reads and then writes is one party.
	c := record.Contest{Kind: record.OverWord, Name: words[0].variable.name, Share: parties.total, Parties: []record.Party{writers.top()}}
	for _, party := range parties.ranked() {
		if party.Position != c.Parties[0].Position && parties.amounts[party] > leastOfAll*parties.total {
			c.Parties = append(c.Parties, party)
			break
		}
	}
	return c
}

// falseSharing makes one contest of all the lines that hold the same two variables.
func (s *study) falseSharing(lines contestedLines, falsely map[*line][]*word) (contests []record.Contest) {
	indexes, greatest := map[[2]*variable]int{}, map[int]float64{}
	for _, l := range lines {
		victim, neighbour := l.pairAmong(falsely[l])
		if neighbour == nil {
			continue
		}
		at, isKnown := indexes[[2]*variable{victim.variable, neighbour.variable}]
		if !isKnown {
			at, contests = len(contests), append(contests, record.Contest{Kind: record.OverLine})
			indexes[[2]*variable{victim.variable, neighbour.variable}] = at
			indexes[[2]*variable{neighbour.variable, victim.variable}] = at
		}
		var share float64
		for _, w := range falsely[l] {
			share += w.stalls.total
		}
		if contests[at].Share += share; share >= greatest[at] {
			greatest[at] = share
			contests[at].Parties = s.partiesOf(victim, neighbour)
		}
	}
	for i, c := range contests {
		names := slices.DeleteFunc([]string{c.Parties[0].Name, c.Parties[1].Name}, func(name string) bool { return name == "" })
		contests[i].Name = strings.Join(slices.Compact(names), " and ")
	}
	return contests
}

// pairAmong returns the word that loses most by its place in the line, and the one that most likely takes the line from it. Either may be nil.
func (l *line) pairAmong(words []*word) (victim, neighbour *word) {
	if len(words) == 0 {
		return nil, nil
	}
	byStalls := func(a, b *word) int {
		return cmp.Or(cmp.Compare(a.stalls.total, b.stalls.total), cmp.Compare(a.seen.total, b.seen.total))
	}
	victim = slices.MaxFunc(words, byStalls)
	// The fields of one lock, or of one slice, are no pair.
	others := slices.DeleteFunc(slices.Clone(l.words), func(w *word) bool {
		return w == victim || w.variable == victim.variable && w.chief != victim.chief && w.seen.amounts[victim.chief] == 0 && w.isLock()
	})
	if writers := slices.DeleteFunc(slices.Clone(others), func(w *word) bool { return !w.chief.Writes }); !victim.chief.Writes ||
		victim.variable.beside > victim.variable.read && len(writers) > 0 {
		others = writers
	}
	if len(others) == 0 {
		return victim, nil
	}
	return victim, slices.MaxFunc(others, byStalls)
}

// partiesOf puts them in the order of their addresses. Offsets are from the start of the variable or the struct that has both, or else of the line.
func (s *study) partiesOf(a, b *word) []record.Party {
	if a.address > b.address {
		a, b = b, a
	}
	parties := []record.Party{partyOf(a, a.chief), partyOf(b, b.chief)}
	parties[0].Offset, parties[1].Offset = a.chief.Offset, b.chief.Offset
	if a.chief.Within == "" || a.chief.Within != b.chief.Within || b.chief.Offset-a.chief.Offset != int64(b.address-a.address) {
		size := uint64(s.Memory.LineBytes)
		parties[0].Offset, parties[1].Offset = int64(a.address%size), int64(b.address%size)
	}
	return parties
}
