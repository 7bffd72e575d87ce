package measure

import (
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/kernels"
)

// span is what a working set takes of an arena.
func (w Worker) span() int64 { return roundUp(w.Bytes+kernels.Slack, kernels.Slack) }

// leastArena has room for a working set that moves.
func (w Worker) leastArena() int64 {
	const places = 8
	if w.moves {
		return places * w.span()
	}
	return w.Bytes + kernels.Slack
}

// placer finds a worker's working set a good place in its arena. Even in L2, some addresses are several percent
// slower than the rest, and each process gets other pages. A roof is what the good ones give, which is the same for all.
type placer struct {
	places int64
	// at is the current place, and tried counts those that there have been.
	at, tried, moves int64
	// isSent says that the next window is to use the next new place in any case.
	isSent bool
	// best is the fastest by quiet chunks. judged counts the other places that it has been held against.
	best     int64
	bestRate float64
	judged   int
}

// placeStep is a prime, so that a working set visits every place, and seldom two on one huge page in a row.
const placeStep = 37

// next returns the place for a window: a new one while none is known, and then the best and a new one in turn, until enough have been seen.
func (p *placer) next() int64 {
	const enough = 5
	p.moves++
	if p.at = p.best; p.isSent || p.bestRate == 0 || p.judged < enough && p.moves%2 == 0 {
		p.tried, p.isSent = p.tried+1, false
		p.at = p.tried * placeStep % p.places
	}
	return p.at
}

// judge takes the chunks of a window at the current place. That only decides where later windows go, so it adds no luck to a figure.
func (p *placer) judge(window *quiet.Tally) {
	if window.Rated() < leastScores {
		return
	}
	_, rate := window.Rates()
	if p.at != p.best {
		p.judged++
	}
	if rate > p.bestRate {
		p.best, p.bestRate = p.at, rate
	}
}

// move puts each of a binding's working sets in its next place.
func (b *binding) move() {
	for i, m := range b.movable {
		memory := m.arena
		memory.Bytes = memory.Bytes[m.next()*m.span:]
		b.jobs[i].Loop = b.kernel.Bind(memory)
	}
}

// sendTo has the next window use the nth place, so that all kernels of a round get the same one.
func (b *binding) sendTo(n int) {
	for _, m := range b.movable {
		m.tried, m.isSent = int64(n), true
	}
}

// inheritPlace starts the first worker at the best place that the same kernel found in its trial.
func (b *binding) inheritPlace(tried *binding) {
	if b.movable != nil && tried.movable != nil && b.movable[0].span == tried.movable[0].span {
		b.movable[0].placer = tried.movable[0].placer
	}
}

// movable is a working set that can lie anywhere in its arena.
type movable struct {
	placer
	arena kernels.Memory
	span  int64
	// roams has it never settle. That is for a pattern whose rate is another in every place, so that only their median repeats.
	roams bool
}
