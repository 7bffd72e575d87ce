package scaling

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// access is an instruction that touches a line.
type access struct {
	*evidence.Access
	stack causes.Stack
	use   use
}

// word is an address in a line that CPUs take from each other.
type word struct {
	address uint64
	line    *line
	// seen counts its touches, and stalls has the shares of the samples that waited for it.
	seen, stalls tally[*access]
	// chief is the access that stands for it: the commonest of its writers, if it has any.
	chief    *access
	variable *variable
}

// line is a cache line, with its words by address.
type line struct {
	words []*word
}

// variable is all the words with one name, as those of an array have. Samples are too few to judge each of many words alone.
type variable struct {
	name string
	// The rest counts pairs of touches that two workers made of one line in one tick. The first of each pair writes the variable.
	// The second writes the same word (together), another word (beside), or only reads the same word (read).
	together, beside, read float64
	// byChance is what together would be if the writers chose their words without regard to each other.
	byChance float64
	// lines and words count its touches.
	lines, words tally[uint64]
}

type contestedLines []*line

// readLines keeps the touches that another CPU had a part in. It returns none without samples of the addresses.
func (s *study) readLines() (lines contestedLines) {
	m := s.Memory
	if m == nil {
		return nil
	}
	accesses, byLine := make([]*access, len(m.Accesses)), map[uint64][]evidence.Touch{}
	for i := range m.Accesses {
		a := &access{Access: &m.Accesses[i], stack: s.StackOf(m.Accesses[i].Stack)}
		// What the allocator and the scheduler share is the runtime's affair.
		if a.use = useIn(a.stack); a.use.Function != "" && s.classes.CauseOf(a.stack) != record.Allocation {
			accesses[i] = a
		}
	}
	for _, t := range m.Touches {
		if accesses[t.Access] != nil {
			byLine[t.Address/uint64(m.LineBytes)] = append(byLine[t.Address/uint64(m.LineBytes)], t)
		}
	}
	perSample, variables := (s.Profile.CPU-s.Profile.Kernel)/s.available/float64(m.Samples), map[string]*variable{}
	for _, number := range slices.Sorted(maps.Keys(byLine)) {
		touches := s.contested(byLine[number], accesses)
		l, words := &line{}, map[uint64]*word{}
		for _, t := range touches {
			if words[t.Address] == nil {
				words[t.Address] = &word{address: t.Address, line: l}
				l.words = append(l.words, words[t.Address])
			}
			if words[t.Address].seen.add(accesses[t.Access], 1); t.Awaited {
				words[t.Address].stalls.add(accesses[t.Access], perSample)
			}
		}
		slices.SortFunc(l.words, func(a, b *word) int { return cmp.Compare(a.address, b.address) })
		for _, w := range l.words {
			w.joinVariable(variables)
			w.variable.lines.add(number, w.seen.total)
		}
		countPairs(touches, accesses, words)
		lines = append(lines, l)
	}
	return lines
}

// contested returns the touches of a line that have a write within reach, and a touch by another worker on another CPU.
func (s *study) contested(touches []evidence.Touch, accesses []*access) (kept []evidence.Touch) {
	const mostTried = 1024 // on either side, which holds several ticks of hundreds of CPUs
	slices.SortStableFunc(touches, func(a, b evidence.Touch) int { return cmp.Compare(a.Tick, b.Tick) })
	reach := int(s.tuned.Reach)
	for i, t := range touches {
		from := sort.Search(i, func(j int) bool { return t.Tick-touches[j].Tick <= reach })
		to := sort.Search(len(touches), func(j int) bool { return touches[j].Tick-t.Tick > reach })
		near := touches[max(from, i-mostTried):min(to, i+mostTried)]
		if slices.ContainsFunc(near, func(other evidence.Touch) bool { return other.Worker != t.Worker && other.CPU != t.CPU }) &&
			slices.ContainsFunc(near, func(other evidence.Touch) bool { return accesses[other.Access].Writes }) {
			kept = append(kept, t)
		}
	}
	return kept
}

func (w *word) joinVariable(variables map[string]*variable) {
	rank := func(a *access) (rank int) {
		if a.Writes {
			rank += 2
		}
		if a.Name != "" {
			rank++
		}
		return rank
	}
	w.chief = slices.MaxFunc(w.seen.ranked(), func(a, b *access) int { return rank(a) - rank(b) })
	key := cmp.Or(w.chief.Name, w.chief.use.Position(), w.chief.use.Function)
	if variables[key] == nil {
		variables[key] = &variable{name: w.chief.Name}
	}
	w.variable = variables[key]
	w.variable.words.add(w.address, w.seen.total)
}

// countPairs takes the touches of one line. Workers are told apart only within a tick, since
// a benchmark that starts goroutines in each iteration gives each word to one after another.
func countPairs(touches []evidence.Touch, accesses []*access, words map[uint64]*word) {
	const anyWord, anyWorker = 0, -1
	type key struct {
		address      uint64
		tick, worker int
		writes       bool
	}
	counts, written := map[key]float64{}, tally[uint64]{}
	var writes []key
	for _, t := range touches {
		k := key{t.Address, t.Tick, t.Worker, accesses[t.Access].Writes}
		if counts[k] > 0 {
			continue
		}
		for _, address := range []uint64{k.address, anyWord} {
			counts[key{address, k.tick, k.worker, k.writes}]++
			counts[key{address, k.tick, anyWorker, k.writes}]++
		}
		if k.writes {
			writes = append(writes, k)
			written.add(k.address, 1)
		}
	}
	for _, k := range writes {
		ofOthers := func(address uint64, writes bool) float64 {
			return counts[key{address, k.tick, anyWorker, writes}] - counts[key{address, k.tick, k.worker, writes}]
		}
		v, together, inLine := words[k.address].variable, ofOthers(k.address, true), ofOthers(anyWord, true)
		v.together += together
		v.beside += inLine - together
		v.read += ofOthers(k.address, false)
		v.byChance += inLine * written.amounts[k.address] / written.total
	}
}

// hasSeveralWriters is false for the elements of an array of which each worker has its own.
func (s *study) hasSeveralWriters(v *variable) bool {
	return v.together >= s.tuned.Meetings && v.together > v.byChance/2
}

// isSpread tells a variable on so many lines that none is hot.
func (s *study) isSpread(v *variable) bool {
	return v.lines.effective() >= s.tuned.Spread*float64(s.cpus)
}

// isDense tells one with several words in a line.
func (v *variable) isDense() bool {
	const several = 1.5
	return v.words.effective() >= several*v.lines.effective()
}

func (w *word) isLock() bool { return w.chief.use.Primitive != 0 }

func (lines contestedLines) words(yield func(*word) bool) {
	for _, l := range lines {
		for _, w := range l.words {
			if !yield(w) {
				return
			}
		}
	}
}

// stalled is for [Result.Stalled].
func (lines contestedLines) stalled() map[evidence.PlaceID]evidence.Stack {
	var accesses tally[*access]
	for w := range lines.words {
		for _, a := range w.stalls.keys {
			accesses.add(a, w.stalls.amounts[a])
		}
	}
	places := map[evidence.PlaceID]evidence.Stack{}
	for _, a := range slices.Backward(accesses.ranked()) {
		for _, landed := range a.Landed {
			places[landed] = a.Stack[:1]
		}
		// Go's profile drops the wrapper of a method value, so a sample in that seems to land in its call. That may call several.
		if len(a.Stack) > 1 && strings.HasSuffix(a.stack[0].Function(), "-fm") {
			places[a.Stack[1]] = a.Stack[1:2]
		}
	}
	return places
}
