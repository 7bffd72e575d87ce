package measure

import (
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
)

// These loops are plain Go, since waiting for memory is nearly all that they do.

// sharedLines is memory for two workers. Some CPUs fetch lines in pairs, so apart is several lines apart.
type sharedLines struct {
	_        [4]cpu.CacheLinePad
	together [2]atomic.Uint32
	_        [4]cpu.CacheLinePad
	apart    atomic.Uint32
	_        [4]cpu.CacheLinePad
}

// relayLoops has two workers hand a line back and forth.
func relayLoops(*Session, *Case, kernels.Kernel) []workerLoop {
	baton := &new(sharedLines).apart
	return []workerLoop{{Loop: &relay{baton: baton, turn: 0}, work: 1}, {Loop: &relay{baton: baton, turn: 1}, work: 1}}
}

// adderLoops has two workers add to counters on one line or on two, as the case's name says.
func adderLoops(_ *Session, c *Case, _ kernels.Kernel) []workerLoop {
	shared := new(sharedLines)
	second := &shared.apart
	if c.Name.Kind == record.OneLine {
		second = &shared.together[1]
	}
	return []workerLoop{{Loop: adder{&shared.together[0]}, work: 1}, {Loop: adder{second}, work: 1}}
}

// relay hands a line to the other worker whenever it has it. It never blocks,
// so either worker can stop first.
type relay struct {
	_      [2]cpu.CacheLinePad
	baton  *atomic.Uint32
	turn   uint32
	passes int
	_      [2]cpu.CacheLinePad
}

func (r *relay) Run(steps int) {
	passes := 0
	for range steps {
		if r.baton.Load() == r.turn {
			r.baton.Store(1 - r.turn)
			passes++
		}
	}
	r.passes = passes
}

func (r *relay) Successes() int { return r.passes }

type adder struct{ counter *atomic.Uint32 }

func (a adder) Run(steps int) {
	for range steps {
		a.counter.Add(1)
	}
}

// chainLoops has each worker follow as many chains round its cycle as the case's name says.
func chainLoops(s *Session, c *Case, k kernels.Kernel) []workerLoop {
	loops := kernelLoops(s, c, k)
	for i, w := range c.Workers {
		loops[i].Loop = newChains(s.chainStarts(w), c.Name.Chains, k.Work)
	}
	return loops
}

// chainMarks is divisible by every number of chains.
const chainMarks = 96

// chainStarts returns nodes evenly spaced along w's cycle. Chains that started
// closer together would find each other's lines in the cache.
func (s *Session) chainStarts(w Worker) []unsafe.Pointer {
	if s.marks[w.chase()] == nil {
		memory := s.memory(w)
		node := unsafe.Pointer(&memory.Bytes[0])
		for range chainMarks {
			s.marks[w.chase()] = append(s.marks[w.chase()], node)
			for range memory.Size / memory.Line / chainMarks {
				node = *(*unsafe.Pointer)(node)
			}
		}
	}
	return s.marks[w.chase()]
}

// chains advances several chases side by side.
type chains struct {
	heads        []unsafe.Pointer
	loadsPerStep int
	owed         int // loads that did not make a whole round
}

func newChains(marks []unsafe.Pointer, n, loadsPerStep int) *chains {
	c := &chains{loadsPerStep: loadsPerStep}
	for i := range n {
		c.heads = append(c.heads, marks[i*len(marks)/n])
	}
	return c
}

func (c *chains) Run(steps int) {
	// Integers, because storing a pointer would pass the collector's write barrier.
	heads := unsafe.Slice((*uintptr)(unsafe.Pointer(&c.heads[0])), len(c.heads))
	owed := c.owed + steps*c.loadsPerStep
	for ; owed >= len(heads); owed -= len(heads) {
		for i, head := range c.heads {
			heads[i] = *(*uintptr)(head)
		}
	}
	c.owed = owed
}

// loadedLoops has the first worker chase, and the others run k with the pause that the case's name gives.
func loadedLoops(s *Session, c *Case, k kernels.Kernel) []workerLoop {
	byWorker := slices.Repeat([]kernels.Kernel{k}, len(c.Workers))
	byWorker[0] = s.chaser[0]
	loops := s.attach(c, byWorker)
	for i := 1; i < len(loops); i++ {
		loops[i].Loop = newPaced(loops[i].Loop, k.Work, c.Name.DelayNanos)
	}
	return loops
}

// paced pauses after each 4 KiB of a read kernel.
type paced struct {
	loop       team.Loop
	burst      int // steps
	delay      time.Duration
	sincePause int
	spin       func(time.Duration)
}

func newPaced(loop team.Loop, bytesPerStep int, delayNanos int64) team.Loop {
	if delayNanos == 0 {
		return loop
	}
	return &paced{
		loop: loop, burst: max(1, 4096/bytesPerStep), delay: time.Duration(delayNanos),
		spin: team.NewSpinner(),
	}
}

func (p *paced) Run(steps int) {
	for steps > 0 {
		n := min(steps, p.burst-p.sincePause)
		p.loop.Run(n)
		steps -= n
		p.sincePause = (p.sincePause + n) % p.burst
		if p.sincePause == 0 {
			p.spin(p.delay)
		}
	}
}
