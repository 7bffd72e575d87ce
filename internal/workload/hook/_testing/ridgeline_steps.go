// This file lets the runner lead a benchmark step by step. It decides nothing: it
// reports each step and waits for the next order. Package hook's steps.go has the other end.

package testing

import (
	"fmt"
	"math/rand"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"
	_ "unsafe" // for go:linkname
)

// rlReseed is set by package runtime, if that is patched too.
//
//go:linkname rlReseed
var rlReseed func(name string)

// rlSetTraps is set by package runtime, if the runner has asked for breakpoints.
//
//go:linkname rlSetTraps
var rlSetTraps func()

var rlSteps struct {
	reports, orders *os.File // nil leaves testing as it is
	layout          int
	// ballast moves the heap's later objects.
	ballast [][]byte

	start rlReading // of the step under way
	// order is the one that a b.Loop is carrying out, and kept its last timed step.
	order rlOrder
	kept  rlStep
}

type rlOrder struct {
	verb       string
	iterations int
	length     time.Duration
}

type rlStep struct {
	iterations int
	timed      time.Duration
}

// rlReading is the state of the process at one moment.
type rlReading struct {
	wall        time.Time
	cpu         time.Duration
	collections uint64
	collector   float64 // seconds of CPU time
}

func rlRead() rlReading {
	samples := []metrics.Sample{{Name: "/gc/cycles/automatic:gc-cycles"}, {Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(samples)
	usage := rlUsageNow()
	return rlReading{time.Now(), usage.user + usage.kernel, samples[0].Value.Uint64(), samples[1].Value.Float64()}
}

// rlIsStepped leaves out testing.Benchmark, which prints nothing.
func rlIsStepped(b *B) bool { return rlSteps.orders != nil && b.chatty != nil && b.name != "Main" }

// rlAsk blocks in a system call, so it needs no goroutine that a check for leaks would find.
func rlAsk(report []byte) (order rlOrder) {
	rlSteps.reports.Write(report)
	var line [64]byte
	size, _ := rlSteps.orders.Read(line[:])
	if _, err := fmt.Sscan(string(line[:size]), &order.verb, &order.iterations, &order.length); err != nil {
		os.Exit(2) // the runner has gone
	}
	return order
}

// rlReportStep tells of the step that has just ended. The timer is off.
func rlReportStep(b *B, iterations int) rlOrder {
	start, end := rlSteps.start, rlRead()
	report := fmt.Appendln(nil, "step", iterations, int64(b.duration), b.netBytes, b.netAllocs,
		int64(end.wall.Sub(start.wall)), int64(end.cpu-start.cpu), end.collections-start.collections,
		int64(1e9*(end.collector-start.collector)), b.loop.n > 0, rlParallel == b, len(b.extra) > 0, rlWidth())
	return rlAsk(report)
}

func rlCallStepped(b *B) {
	if b.previousN == 0 {
		rlBegin(b)
	}
	if !rlChunking.on {
		b.StopTimer()
		rlSteps.start = rlRead()
		b.ResetTimer()
		b.StartTimer()
	}
	if b.previousN == 0 && rlReseed != nil {
		rlReseed(b.name + strconv.Itoa(runtime.GOMAXPROCS(0)))
	}
	rlCallShifted(b)
	if rlChunking.on {
		rlEndChunk(b.Elapsed())
	}
}

func rlBegin(b *B) {
	// Package testing sets the first of a -cpu list only after this call, which for a b.Loop is too late.
	procs := runtime.GOMAXPROCS(0)
	if b.bstate != nil {
		if procs = cpuList[0]; *cpuListStr != "" {
			runtime.GOMAXPROCS(procs)
		}
	}
	b.benchTime = benchTime // the next of the list inherits what the last was left with
	rlSteps.order, rlSteps.kept, rlChunking.on = rlOrder{iterations: 1}, rlStep{}, false
	rlAsk(fmt.Appendln(nil, "begin", b.name, procs))
	if rlSetTraps != nil {
		rlSetTraps()
	}
}

// rlStepCalls leaves a b.N function with the result of its last timed call, unless it cannot be led.
func rlStepCalls(b *B) {
	isLed := true
	switch {
	case b.loop.n > 0:
	case benchTime.n == 0:
		isLed = rlFollowOrders(b)
	case benchTime.n > 1:
		b.runN(benchTime.n)
	}
	if isLed && b.loop.n == 0 {
		b.benchTime = durationOrCountFlag{n: 1} // which has launch run nothing more
	}
	_, ownTime := b.extra["ns/op"]
	_, ownRate := b.extra["MB/s"]
	_, ownBytes := b.extra["B/op"]
	_, ownAllocs := b.extra["allocs/op"]
	rlAsk(fmt.Appendln(nil, "end", ownTime || ownRate, ownBytes, ownAllocs, !isLed))
}

// rlFollowOrders gives up on a function that changes b.N.
func rlFollowOrders(b *B) (isLed bool) {
	for iterations := 1; b.N == iterations; b.runN(iterations) {
		order := rlReportStep(b, iterations)
		for order.verb == "chunks" && !b.failed {
			order = rlCallInChunks(b, order)
		}
		if order.verb == "finish" || b.failed {
			return true
		}
		iterations = order.iterations
	}
	return false
}

// rlStepLoop leads a b.Loop. Its counts of allocations go on from step to step, and its time starts anew.
func rlStepLoop(b *B) (more bool) {
	order := &rlSteps.order
	if order.verb == "chunks" && rlNextLoopChunk(b, *order) {
		return true
	}
	b.StopTimer()
	if order.verb == "chunks" {
		*order = rlReportChunks()
	} else {
		rlSteps.kept = rlStep{order.iterations, b.duration}
		*order = rlReportStep(b, order.iterations)
	}
	b.duration = 0
	switch order.verb {
	case "finish":
		// The function may divide b.Elapsed by b.N, which counts every iteration.
		b.duration = time.Duration(float64(rlSteps.kept.timed) / float64(rlSteps.kept.iterations) * float64(b.loop.n))
		return false
	case "chunks":
		rlBeginChunks(b)
	default:
		rlSteps.start = rlRead()
	}
	b.loop.n += uint64(order.iterations)
	b.StartTimer()
	return true
}

// rlScatterHeap gives each layout's small objects other neighbours. Otherwise something
// as slight as the length of a folder's name can favour one side in every process.
func rlScatterHeap() {
	random := rand.New(rand.NewSource(int64(rlSteps.layout)))
	for size := 16; size <= 512 && rlSteps.layout > 0; size += 16 {
		for n := random.Intn(4); n > 0; n-- {
			rlSteps.ballast = append(rlSteps.ballast, make([]byte, size))
		}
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
	calls[rlSteps.layout%len(calls)](b)
}

//go:noinline
func rlCallBelow[Padding any](b *B) {
	var padding Padding
	b.benchFunc(b)
	runtime.KeepAlive(&padding)
}
