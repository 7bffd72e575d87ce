// This file joins package testing in the user's test binary. Package hook says how, and reads what it writes.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"
)

const (
	rlChunkTime = 200 * time.Microsecond
	// rlLongest is the longest chunk that two probes can vouch for.
	rlLongest = 5 * time.Millisecond
	// A sample goes on until it has rlLeastChunks, unless that takes rlPatience times its length.
	rlLeastChunks = 24
	rlPatience    = 10
	// One with fewer than rlQuietChunks goes on for up to rlQuietPatience times its length.
	rlQuietChunks   = 12
	rlQuietPatience = 5
)

// rlMark is the state of the core and the process at one end of a chunk.
type rlMark struct {
	ghzBefore, adds, ghzAfter float64
	wall, cpu                 time.Duration
	collections, schedules    uint64
	marking                   bool
}

type rlChunk struct {
	before, after rlMark
	ops           uint64
	timed         time.Duration
	restarts      int // of the timer
}

// rlChunks has no pointers and is not on the heap, so the collector's pace is as without it.
var rlChunks [4096]rlChunk

var rl struct {
	path    string         // where to write; "" leaves testing as it is
	planned map[string]int // b.N by benchmark
	width   float64        // of a quiet core, or 0 if that is not known yet
	layout  int
	origin  time.Time
	metrics [2]metrics.Sample

	b        *B // whose chunks these are
	count    int
	last     rlMark
	parallel *B

	stretch, settled int // quiet chunks in a row, and those so far that had such neighbours
	waited           int // chunks since the last quiet one or the last move

	setUp time.Duration // the least that a call of the latest function has spent with the timer off

	cutting bool // a b.N function is being called for one chunk
	starts  int  // of the timer, in this chunk

	loopStart, loopTimed time.Duration
	loopOps, loopStep    uint64
}

func init() {
	take := func(variable string) string {
		defer os.Unsetenv(variable) // for a benchmark that starts this binary again
		return os.Getenv(variable)
	}
	if iterations := take("RIDGELINE_COUNTING"); iterations != "" {
		rlCount.iterations, _ = strconv.Atoi(iterations)
		rlIgnoreChildren()
	}
	rl.path, rlProfile.path = take("RIDGELINE_CHUNKS"), take("RIDGELINE_PROFILE")
	if rl.path+rlProfile.path == "" {
		return
	}
	plan, _ := os.ReadFile(rl.path + rlProfile.path + ".plan")
	rl.planned, rl.origin = map[string]int{}, time.Now()
	first, rest, _ := strings.Cut(string(plan), "\n")
	fmt.Sscan(first, &rl.width, &rl.layout)
	for fields := strings.Fields(rest); len(fields) >= 2; fields = fields[2:] {
		rl.planned[fields[0]], _ = strconv.Atoi(fields[1])
	}
	rl.metrics[0].Name, rl.metrics[1].Name = "/gc/cycles/total:gc-cycles", "/sched/latencies:seconds"
	if rl.path != "" {
		rlTakeMark() // only the first allocates
	}
}

func rlNow() time.Duration { return time.Since(rl.origin) }

func rlAddsPerNanosecond(loop func(int), addsPerStep, adds int) float64 {
	steps := adds / addsPerStep
	loop(1)
	t0 := rlNow()
	loop(1)
	t1 := rlNow()
	loop(1 + steps)
	elapsed := rlNow() - t1 - (t1 - t0)
	if elapsed <= 0 {
		return 0
	}
	return float64(steps*addsPerStep) / float64(elapsed)
}

func rlTakeMark() (m rlMark) {
	metrics.Read(rl.metrics[:])
	m.collections, m.marking = rl.metrics[0].Value.Uint64(), rlMarking()
	for _, n := range rl.metrics[1].Value.Float64Histogram().Counts {
		m.schedules += n
	}
	usage := rlUsageNow()
	m.cpu, m.wall = usage.user+usage.kernel, rlNow()

	const chainAdds = 128
	rlChain(rlProbeCycles / 2 / chainAdds)
	m.ghzBefore = rlAddsPerNanosecond(rlChain, chainAdds, rlProbeCycles)
	m.adds = rlAddsPerNanosecond(rlSpread, rlSpreadAdds, 4*rlProbeCycles)
	m.ghzAfter = rlAddsPerNanosecond(rlChain, chainAdds, rlProbeCycles)
	return m
}

// rlApplies leaves out testing.Benchmark, and runs of a fixed number of iterations.
func rlApplies(b *B) bool { return rl.path != "" && b.bstate != nil && benchTime.n == 0 }

func rlTarget() time.Duration {
	return max(rlChunkTime, 2*benchTime.d/time.Duration(len(rlChunks)))
}

// isQuiet only tells when to stop. The chunks are chosen later, when more is known of the width.
func (m *rlMark) isQuiet() bool {
	same := func(a, b float64) bool { return a > 0.99*b && a < 1.01*b }
	return same(m.ghzBefore, m.ghzAfter) && same(m.adds/m.ghzAfter, rl.width)
}

func rlBegin(b *B) {
	rl.b, rl.count, rl.starts, rl.stretch, rl.settled, rl.waited = b, 0, 0, 0, 0, rlLeastChunks
}

func rlEndChunk(ops uint64, timed time.Duration) rlChunk {
	c := rlChunk{rl.last, rlTakeMark(), ops, timed, rl.starts}
	if rl.last, rl.starts = c.after, 0; rl.count < len(rlChunks) {
		rlChunks[rl.count] = c
		rl.count++
	}
	if rl.stretch++; !c.before.isQuiet() || !c.after.isQuiet() {
		rl.stretch = 0
	} else if rl.stretch >= 3 {
		rl.settled, rl.waited = rl.settled+1, 0
	}
	return c
}

// rlAwaitsQuiet reports whether a sample that has taken that long should go on for the sake
// of quiet chunks. While it does, it tries another CPU now and then.
func rlAwaitsQuiet(took time.Duration) bool {
	if rl.width == 0 || rl.settled >= rlQuietChunks || took >= rlQuietPatience*benchTime.d {
		return false
	}
	if rl.waited++; rl.waited > rlLeastChunks && rl.stretch == 0 {
		rlMove()
		rl.waited, rl.last = 0, rlTakeMark()
	}
	return true
}

// rlNextChunk stands in for stopOrScaleBLoop. The timer stands still while it probes.
func rlNextChunk(b *B) (more bool) {
	if rlProfile.path != "" && b.bstate != nil {
		return rlProfileLoop(b)
	}
	if rlCounts(b) {
		return rlCountLoop(b)
	}
	if !rlApplies(b) {
		return b.stopOrScaleBLoop()
	}
	b.duration = b.Elapsed()
	if rl.b != b {
		rlBegin(b)
		rl.last = rlMark{wall: rlNow() - b.duration}
		rl.loopStart, rl.loopTimed, rl.loopOps, rl.loopStep = rl.last.wall, 0, 0, 1
	}
	c := rlEndChunk(b.loop.n-rl.loopOps, b.duration-rl.loopTimed)
	rl.loopOps, rl.loopTimed = b.loop.n, b.duration
	// By the wall clock, since a benchmark may stop its timer for most of each iteration.
	if took := c.after.wall - c.before.wall; took < rlTarget()*2/3 {
		rl.loopStep = min(10*rl.loopStep, rl.loopStep*uint64(rlTarget())/uint64(max(1, c.timed, took/2))+1)
	}
	switch took := c.after.wall - rl.loopStart; {
	case b.loop.n >= 1e9: // as in stopOrScaleBLoop
	case b.duration > rlLongest*time.Duration(b.loop.n):
		more = b.duration < benchTime.d
	case rl.count < rlLeastChunks:
		more = took < rlPatience*benchTime.d+rlLeastChunks*rlLongest
	default:
		more = b.duration < benchTime.d && took < rlPatience*benchTime.d || rlAwaitsQuiet(took)
	}
	if more {
		b.loop.n += rl.loopStep
	}
	b.start = highPrecisionTimeNow()
	return more
}

// rlLaunching spares a b.N function the calls, each with its set-up, in which testing would find b.N.
func rlLaunching(b *B) {
	if rlProfile.path != "" && b.bstate != nil && b.loop.n == 0 {
		rlProfileCalls(b)
	}
	if rlCounts(b) && b.loop.n == 0 {
		rlCountCalls(b)
	}
	if n := rl.planned[b.name]; rlApplies(b) && n > 0 && b.loop.n == 0 && rl.parallel != b {
		b.benchTime = durationOrCountFlag{n: n}
	}
}

// rlLaunched follows a benchmark's usual run, whose result stands. It cuts a b.N
// function into chunks by calling it again and again, and writes the chunks out.
func rlLaunched(b *B) {
	if !rlApplies(b) || b.failed {
		return
	}
	_, ownTime := b.extra["ns/op"]
	kind := "loop"
	switch {
	case rl.parallel == b:
		kind = "parallel"
	case ownTime:
		kind = "own-time"
	case b.duration > rlLongest*time.Duration(b.N):
		kind = "long"
	case b.loop.n == 0:
		kind = "calls"
		rlCallInChunks(b)
	}
	text := fmt.Appendf(nil, "%s %s %d %d\n", b.name, kind, b.result.N, b.result.T)
	for i := 0; rl.b == b && i < rl.count; i++ {
		c := &rlChunks[i]
		collecting := c.before.marking || c.after.marking || c.after.collections != c.before.collections
		text = fmt.Appendln(text, "", c.ops, int64(c.timed),
			c.before.ghzBefore, c.before.adds, c.before.ghzAfter, c.after.ghzBefore, c.after.adds, c.after.ghzAfter,
			int64(c.after.wall-c.before.wall), int64(c.after.cpu-c.before.cpu), c.after.schedules-c.before.schedules,
			c.restarts, collecting)
	}
	if file, err := os.OpenFile(rl.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		file.Write(text)
		file.Close()
	}
}

// rlCallInChunks makes some calls of one iteration too. They show what a call costs besides its iterations.
func rlCallInChunks(b *B) {
	perOp := max(0.1, float64(b.duration)/float64(b.N))
	iterationsIn := func(d time.Duration) int { return max(1, int(float64(d)/perOp)) }
	allowed := rlPatience*benchTime.d + rlLeastChunks*rlLongest
	if rlBegin(b); rl.setUp > 2*allowed/rlLeastChunks {
		return
	}
	rl.cutting = true
	defer func() { rl.cutting = false }()
	b.extra = nil // the result keeps the usual run's
	start := rlNow()
	call := func(n int) time.Duration {
		rl.starts = -1 // runN's own
		b.runN(n)
		return rlChunks[rl.count-1].timed
	}
	// keepsPace gives up early on a set-up that would leave too few chunks, but not for one bad moment of the host.
	keepsPace := func() bool {
		return rlNow()-start < allowed*time.Duration(min(rl.count+rlLeastChunks/2, rlLeastChunks))/rlLeastChunks
	}

	n, fixed := iterationsIn(rlTarget()), call(1)
	const leastToCorrect, overFixedCost = 8, 20
	corrects := n >= leastToCorrect
	if corrects && keepsPace() {
		fixed = min(fixed, call(1)) - time.Duration(perOp)
		n = max(n, iterationsIn(min(rlLongest/2, overFixedCost*fixed)))
	}
	// Without the collector there is little to wait for, so the usual run's length is not needed again.
	length := benchTime.d
	if b.result.MemAllocs < uint64(b.result.N) {
		length /= 2
	}
	for timed := time.Duration(0); !b.failed && rl.count < len(rlChunks)-2 && keepsPace(); {
		if timed += call(n); timed >= length && rl.count >= rlLeastChunks && !rlAwaitsQuiet(rlNow()-start) {
			break
		}
		if corrects && rl.count%8 == 0 {
			call(1)
		}
	}
}

// rlStarting probes just before the timer starts on a call's iterations: after
// a reset, or at its first start after the set-up.
func rlStarting(b *B) {
	rlProfileStarting(b)
	rlCount.restarted = true
	if b != rl.b {
		return
	}
	if rl.cutting && (b.timerOn || rl.starts < 1) {
		rl.last = rlTakeMark()
	}
	if !b.timerOn {
		rl.starts++
	}
}

// rlCall calls the benchmark's function.
func rlCall(b *B) {
	if !rlApplies(b) {
		rlCount.restarted = false
		b.benchFunc(b)
		return
	}
	entered, isFirst := rlNow(), b.previousN == 0
	rlCallShifted(b)
	if rl.cutting && b == rl.b {
		rlEndChunk(uint64(b.N), b.Elapsed())
	} else if untimed := rlNow() - entered - b.Elapsed(); isFirst || untimed < rl.setUp {
		rl.setUp = untimed
	}
}

// rlCallShifted gives each layout's stack another place within a cache line and a page. An edit
// that adds a word to some frame can otherwise change a benchmark by several percent, in every process.
func rlCallShifted(b *B) {
	const step = 65 // words
	calls := [...]func(*B){
		rlCallBelow[[1 * step]uintptr], rlCallBelow[[2 * step]uintptr], rlCallBelow[[3 * step]uintptr],
		rlCallBelow[[4 * step]uintptr], rlCallBelow[[5 * step]uintptr], rlCallBelow[[6 * step]uintptr],
		rlCallBelow[[7 * step]uintptr], rlCallBelow[[8 * step]uintptr],
	}
	calls[rl.layout%len(calls)](b)
}

//go:noinline
func rlCallBelow[Padding any](b *B) {
	var padding Padding
	b.benchFunc(b)
	runtime.KeepAlive(&padding)
}
