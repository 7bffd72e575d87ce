// This file profiles a benchmark while its timer runs. Package hook reads what it writes.

package testing

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
	"unsafe"
)

//go:linkname rlReadProfile runtime/pprof.readProfile
func rlReadProfile() (data []uint64, tags []unsafe.Pointer, eof bool)

//go:linkname rlNanotime runtime.nanotime
func rlNanotime() int64

// rlAlarmPeriod is no multiple or part of a usual timer's, so that it does not keep step with one.
const rlAlarmPeriod = 613 * time.Microsecond

// rlUsage is the process's.
type rlUsage struct {
	user, kernel time.Duration
	faults       int64
	preemptions  int64
}

// rlTotals is what passed while the timer ran.
type rlTotals struct {
	rlUsage
	wall  time.Duration
	spans int
	// untimedBytes were allocated between two spans, and mostUntimed is the most of those in one stop, which may be a set-up.
	untimedBytes, mostUntimed uint64
}

// rlSpans holds when the timer was started and stopped. Like rlChunks, it is not on the heap.
var rlSpans [1 << 20][2]int64

// On a small heap, these would leave less room between two collections, and so add to the collector's share.
var (
	rlWords    [1 << 20]uint64
	rlDumpText [256 << 10]byte
)

var rlProfile struct {
	path string // where to write; "" for no profile
	on   bool
	// firstIterations is b.N in a function's first profiled call.
	firstIterations int
	// brief stands in for -benchtime where the samples come often.
	brief time.Duration
	// alarms is nil if the samples come from the runtime's own timers.
	alarms rlAlarms
	period time.Duration

	// kept is the totals of the calls that have returned.
	totals, kept rlTotals
	started      rlUsage
	iterations   int
	// began, queued and ofEnded are the time, and rlThreadTimes, when the profile began.
	began, queued, ofEnded int64
	// atStop is the bytes that had been allocated at the last stop of the timer.
	atStop uint64
	// These are the fields of package hook's Call.
	from           int
	untimed, ofOne time.Duration

	words []uint64
	dumps []rlDump
	stop  chan struct{}
	ended chan struct{}
}

// rlDump is the state of every goroutine at one moment.
type rlDump struct {
	at   int64
	text string
}

func rlProfiles(b *B) bool { return rlProfile.path != "" && b.bstate != nil }

func rlProfileStarting(b *B) {
	p := &rlProfile
	if !p.on || b.bstate == nil || p.totals.spans == len(rlSpans) {
		return
	}
	if b.timerOn { // a reset
		p.totals = p.kept
	} else if p.totals.spans > p.kept.spans {
		bytes := rlAllocated() - p.atStop
		p.totals.untimedBytes, p.totals.mostUntimed = p.totals.untimedBytes+bytes, max(p.totals.mostUntimed, bytes)
	}
	p.started = rlUsageNow()
	rlSpans[p.totals.spans][0] = rlNanotime()
}

func rlProfileStopping(b *B) {
	p := &rlProfile
	if !p.on || b.bstate == nil || p.totals.spans == len(rlSpans) {
		return
	}
	span := &rlSpans[p.totals.spans]
	span[1] = rlNanotime()
	now := rlUsageNow()
	p.totals.user += now.user - p.started.user
	p.totals.kernel += now.kernel - p.started.kernel
	p.totals.faults += now.faults - p.started.faults
	p.totals.wall += time.Duration(span[1] - span[0])
	p.totals.spans++
	p.atStop = rlAllocated()
}

// rlAllocated allocates nothing, and does not stop the world.
func rlAllocated() uint64 {
	metrics.Read(rlAllocations[:])
	return rlAllocations[0].Value.Uint64()
}

var rlAllocations = [1]metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}

func rlProfileResetting(b *B) {
	if b.bstate != nil {
		rlProfile.totals = rlProfile.kept
	}
}

// rlProfileGoesOn ends a run at the length that was asked for, or sooner if its timer is mostly stopped.
// It returns how many times as much work as the last call's fits in the rest.
func rlProfileGoesOn() (times float64) {
	p := &rlProfile
	spans := rlSpans[p.kept.spans:p.totals.spans]
	var timed, elapsed, longestStop int64
	for i, span := range spans {
		timed, elapsed = timed+span[1]-span[0], span[1]-spans[0][0]
		if i > 0 {
			longestStop = max(longestStop, span[0]-spans[i-1][1])
		}
	}
	// The longest stop may be the set-up, which does not grow with the work.
	const patience = 1.5
	pace := max(float64(timed), float64(elapsed-longestStop)/patience, 1)
	return min(float64(benchTime.d)/pace, float64(len(rlSpans))/2/float64(max(1, len(spans)))) - 1
}

// rlProfileLoop stands in for stopOrScaleBLoop. The first iteration is left out, as a b.N function's first call is.
func rlProfileLoop(b *B) (more bool) {
	p := &rlProfile
	if !p.on {
		rlProfileBegin()
		rlProfileStarting(b)
		b.loop.n++
		return true
	}
	rlProfileStopping(b)
	p.iterations = int(b.loop.n) - 1
	times := min(rlProfileGoesOn(), 100)
	if more = times > 0.2 && b.loop.n < 1e9; more {
		b.loop.n += uint64(times*float64(p.iterations)) + 1
		p.started, rlSpans[p.totals.spans][0] = rlUsageNow(), rlNanotime()
	} else {
		rlProfileEnd(b)
	}
	return more
}

// rlProfileCalls runs a b.N function twice if it can: once to find its pace, and once for the rest of the time.
func rlProfileCalls(b *B) {
	p := &rlProfile
	rlProfileBegin()
	for n := max(1, p.firstIterations); !b.failed; {
		called := rlNanotime()
		b.runN(n)
		rlDescribeCall(called)
		times := min(rlProfileGoesOn(), 1000)
		p.kept, p.iterations = p.totals, p.iterations+n
		if times < 0.5 || p.totals.wall > benchTime.d*2/3 || n >= 1e9 {
			break
		}
		n = int(min(1e9, times*float64(n)+1))
	}
	if p.on = false; p.from == 0 && !b.failed && p.totals.wall/time.Duration(p.iterations) < benchTime.d/10 {
		b.runN(1)
		p.ofOne = b.duration
	}
	rlProfileEnd(b)
	b.benchTime = durationOrCountFlag{n: 1} // which has launch run nothing more
}

// rlDescribeCall takes the iterations to begin with the first span of the timer that is not much shorter than the others.
func rlDescribeCall(called int64) {
	p := &rlProfile
	spans := rlSpans[p.kept.spans:p.totals.spans]
	for i, span := range spans {
		if 10*(span[1]-span[0])*int64(len(spans)) >= int64(p.totals.wall-p.kept.wall) {
			p.from = rlTimerStarts - (len(spans) - 1 - i)
			p.untimed = time.Duration(span[0] - called + rlNanotime() - spans[len(spans)-1][1])
			return
		}
	}
}

// rlThreadTimes returns how long the threads have been ready and had no CPU, and the CPU time of those that have ended. Only Linux tells.
func rlThreadTimes() (queued, ofEnded int64) {
	usage := rlUsageNow()
	var ofLiving int64
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		var ran, waited int64
		text, _ := os.ReadFile("/proc/self/task/" + thread.Name() + "/schedstat")
		fmt.Sscan(string(text), &ran, &waited)
		ofLiving, queued = ofLiving+ran, queued+waited
	}
	if ofLiving == 0 {
		return queued, 0
	}
	return queued, int64(usage.user+usage.kernel) - ofLiving
}

func rlProfileBegin() {
	p := &rlProfile
	p.began, p.words, p.atStop = rlNanotime(), rlWords[:0], rlAllocated()
	p.queued, p.ofEnded = rlThreadTimes()
	p.on, p.stop, p.ended = true, make(chan struct{}), make(chan struct{})
	// The runtime's timers fire at most once in a tick of the kernel. A sample
	// then stands for more time, which the process's CPU time tells.
	perSecond := 1000
	p.alarms, p.period = rlNewAlarms(), rlTick()
	if p.alarms != nil {
		perSecond, p.period = 2, rlAlarmPeriod // the runtime then does little but take their signals
	}
	if p.period > 0 && p.period <= time.Millisecond {
		benchTime.d = p.brief
	}
	runtime.SetCPUProfileRate(perSecond)
	go rlCollectSamples()
	go rlCollectDumps()
}

// A goroutine that starts in a function of package runtime is hidden, so no check for leaks finds these two.
//
//go:linkname rlCollectSamples runtime.rlCollectSamples
func rlCollectSamples() {
	for eof := false; !eof; {
		var data []uint64
		data, _, eof = rlReadProfile()
		rlProfile.words = append(rlProfile.words, data...)
		// A reader that is waiting may be woken for each sample, and on macOS the read does not block.
		time.Sleep(10 * time.Millisecond)
	}
	rlProfile.ended <- struct{}{}
}

// rlCollectDumps shows how many goroutines could run, whatever else the machine is doing, and where the others wait.
//
//go:linkname rlCollectDumps runtime.rlCollectDumps
func rlCollectDumps() {
	const dumps, overDump = 60, 100
	buffer := rlDumpText[:]
	for pause := benchTime.d / dumps; ; {
		select {
		case <-rlProfile.stop:
			rlProfile.ended <- struct{}{}
			return
		case <-time.After(pause):
		}
		rlProfile.alarms.setOnNewThreads()
		at := rlNanotime()
		size := runtime.Stack(buffer, true)
		_, others, _ := strings.Cut(string(buffer[:size]), "\n\n")
		rlProfile.dumps = append(rlProfile.dumps, rlDump{at, others})
		pause = max(benchTime.d/dumps, min(benchTime.d/8, overDump*time.Duration(rlNanotime()-at)))
	}
}

func rlWasTimed(at int64) bool {
	spans := rlSpans[:rlProfile.totals.spans]
	i, _ := slices.BinarySearchFunc(spans, at, func(span [2]int64, at int64) int {
		return int(min(1, max(-1, span[1]-at)))
	})
	return i < len(spans) && spans[i][0] <= at
}

func rlProfileEnd(b *B) {
	p := &rlProfile
	p.on = false
	runtime.SetCPUProfileRate(0)
	close(p.stop)
	<-p.ended
	<-p.ended
	p.alarms.close()

	// Where one known function lies tells where the system has put the program.
	anchor, _, _, _ := runtime.Caller(0)
	t := p.totals
	whileTimed := func(nanos int64) int64 {
		return int64(float64(max(0, nanos)) * float64(t.wall) / float64(max(1, rlNanotime()-p.began)))
	}
	queued, ofEnded := rlThreadTimes()
	text := fmt.Appendln(nil, "totals", int64(t.wall), int64(t.user), int64(t.kernel), t.faults, t.spans, p.iterations,
		runtime.GOMAXPROCS(0), rlParallel == b, runtime.FuncForPC(anchor).Entry(), rlPeakBytes(),
		whileTimed(queued-p.queued), p.from, int64(p.untimed), int64(p.ofOne), t.untimedBytes-t.mostUntimed, int64(p.period), whileTimed(ofEnded-p.ofEnded))
	// A record is its length, its time, its count and its stack. The first one only gives the rate.
	for words := p.words; len(words) >= 3 && words[0] >= 3 && words[0] <= uint64(len(words)); words = words[words[0]:] {
		if words[0] > 3 && rlWasTimed(int64(words[1])) {
			text = rlAppendSample(text, words[2], words[3:words[0]])
		}
	}
	for _, dump := range p.dumps {
		if rlWasTimed(dump.at) {
			text = fmt.Appendf(text, "dump %q\n", dump.text)
		}
	}
	os.WriteFile(p.path, text, 0o600)
	p.path = ""
}

// rlPeakBytes does not ask getrusage, whose answer includes what the parent held.
func rlPeakBytes() int64 {
	var kibibytes int64
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}

func rlAppendSample(text []byte, count uint64, stack []uint64) []byte {
	addresses := make([]uintptr, len(stack))
	for i, address := range stack {
		addresses[i] = uintptr(address)
	}
	text = fmt.Appendln(text, "sample", count)
	for frames, more := runtime.CallersFrames(addresses), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		inlined := frame.Func == nil && frame.Entry != 0
		text = fmt.Appendf(text, "frame %d %t %d %q %q\n", frame.PC, inlined, frame.Line, frame.Function, frame.File)
	}
	return text
}
