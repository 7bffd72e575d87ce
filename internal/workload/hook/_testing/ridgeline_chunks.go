// This file goes on with a benchmark after its timed run, in short chunks with the quiet probe between them.

package testing

import (
	"fmt"
	"runtime/metrics"
	"slices"
	"time"
	_ "unsafe" // for go:linkname
)

// rlMark is the state of the core and the process at one end of a chunk.
type rlMark struct {
	ghzBefore, adds, ghzAfter float64
	wall, cpu                 time.Duration
	preemptions               int64
	collections               uint64 // that have ended
	collecting                bool
}

type rlChunk struct {
	before, after rlMark
	timed         time.Duration
}

// rlChunks has no pointers and is not on the heap, so the collector's pace is as without it.
var rlChunks [4096]rlChunk

var rlChunking struct {
	on     bool
	b      *B
	origin time.Time
	count  int
	last   rlMark
	starts int // of the timer, in this call
}

// rlWriteBarrier is on for as long as the collector marks.
//
//go:linkname rlWriteBarrier runtime.writeBarrier
var rlWriteBarrier struct {
	enabled bool
	_       uint64
}

// rlCollections is here so that reading it allocates nothing.
var rlCollections = [1]metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}

func rlSinceOrigin() time.Duration { return time.Since(rlChunking.origin) }

func rlAddsPerNanosecond(loop func(int), addsPerStep, adds int) float64 {
	steps := adds / addsPerStep
	loop(1)
	t0 := rlSinceOrigin()
	loop(1)
	t1 := rlSinceOrigin()
	loop(1 + steps)
	elapsed := rlSinceOrigin() - t1 - (t1 - t0)
	if elapsed <= 0 {
		return 0
	}
	return float64(steps*addsPerStep) / float64(elapsed)
}

func rlTakeMark() (m rlMark) {
	usage := rlUsageNow()
	m.cpu, m.wall, m.preemptions = usage.user+usage.kernel, rlSinceOrigin(), usage.preemptions
	m.collecting = rlWriteBarrier.enabled
	metrics.Read(rlCollections[:])
	m.collections = rlCollections[0].Value.Uint64()

	m.ghzBefore, m.adds, m.ghzAfter = rlProbe()
	return m
}

func rlProbe() (ghzBefore, adds, ghzAfter float64) {
	const chainAdds = 128
	rlChain(rlProbeCycles / 2 / chainAdds)
	ghzBefore = rlAddsPerNanosecond(rlChain, chainAdds, rlProbeCycles)
	adds = rlAddsPerNanosecond(rlSpread, rlSpreadAdds, rlProbeAdds)
	return ghzBefore, adds, rlAddsPerNanosecond(rlChain, chainAdds, rlProbeCycles)
}

// rlWidth returns the adds in a cycle that the core gives this thread just now, or 0 where there is no probe.
func rlWidth() float64 {
	if rlProbeAdds == 1 {
		return 0
	}
	rlChunking.origin = time.Now()
	var widths [5]float64
	for i := range widths {
		if before, adds, after := rlProbe(); before > 0 {
			widths[i] = adds / max(before, after) // an interrupt only makes a clock look slower
		}
	}
	slices.Sort(widths[:])
	return widths[len(widths)/2]
}

// rlBeginChunks moves to another CPU if there have been chunks before, since those were not quiet enough.
func rlBeginChunks(b *B) {
	c := &rlChunking
	if c.b == b {
		rlMove()
	}
	c.on, c.b, c.origin, c.count = true, b, time.Now(), 0
	c.last = rlTakeMark()
}

func rlEndChunk(timed time.Duration) {
	c := &rlChunking
	mark := rlTakeMark()
	rlChunks[c.count] = rlChunk{c.last, mark, timed}
	c.last, c.count = mark, c.count+1
}

func rlWantsChunks(order rlOrder) bool {
	return rlChunking.count < len(rlChunks) && rlChunking.last.wall < order.length
}

func rlReportChunks() rlOrder {
	rlChunking.on = false
	var report []byte
	for _, c := range rlChunks[:rlChunking.count] {
		report = fmt.Appendln(report, "chunk", int64(c.timed),
			c.before.ghzBefore, c.before.adds, c.before.ghzAfter, c.after.ghzBefore, c.after.adds, c.after.ghzAfter,
			int64(c.after.wall-c.before.wall), int64(c.after.cpu-c.before.cpu), c.before.preemptions != c.after.preemptions,
			c.before.collecting || c.after.collecting || c.before.collections != c.after.collections)
	}
	return rlAsk(append(report, "chunks\n"...))
}

// rlCallInChunks calls a b.N function again and again, and leaves its result as it was.
func rlCallInChunks(b *B, order rlOrder) rlOrder {
	n, duration, bytes, allocs, extra := b.N, b.duration, b.netBytes, b.netAllocs, b.extra
	b.extra = nil
	for rlBeginChunks(b); rlWantsChunks(order) && !b.failed; {
		rlChunking.starts = -1 // runN's own
		b.runN(order.iterations)
	}
	b.N, b.duration, b.netBytes, b.netAllocs, b.extra = n, duration, bytes, allocs, extra
	return rlReportChunks()
}

// rlNextLoopChunk ends a chunk of a b.Loop, and starts the next if there is time.
func rlNextLoopChunk(b *B, order rlOrder) (more bool) {
	rlEndChunk(b.Elapsed())
	if more = rlWantsChunks(order); more {
		b.loop.n += uint64(order.iterations)
		b.duration, b.start = 0, highPrecisionTimeNow()
	}
	return more
}

// rlChunkStarting probes just before the timer starts on a call's iterations: after
// a reset, or at its first start after the set-up.
func rlChunkStarting(b *B) {
	c := &rlChunking
	if !c.on || b != c.b || b.loop.n > 0 {
		return
	}
	if b.timerOn || c.starts < 1 {
		c.last = rlTakeMark()
	}
	if !b.timerOn {
		c.starts++
	}
}
