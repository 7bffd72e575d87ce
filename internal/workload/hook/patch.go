package hook

import (
	"fmt"
	"strings"
)

// patch is some text of a file in GOROOT, and what takes its place. %s stands for the text.
type patch struct {
	text, with string
	times      int
}

// patcher takes the text of one file.
type patcher func(source string) (patched string, fits bool)

// apply keeps every line's number, so that a panic's stack reads as usual.
func apply(source string, patches ...patch) (patched string, fits bool) {
	for _, p := range patches {
		if strings.Count(source, p.text) != p.times {
			return "", false
		}
		source = strings.ReplaceAll(source, p.text, strings.ReplaceAll(p.with, "%s", p.text))
	}
	return source, true
}

// patchBenchmarks is for testing/benchmark.go.
func patchBenchmarks(source string) (patched string, fits bool) {
	patched, fits = apply(source,
		// Between chunks the collector keeps its own pace, and nothing stops the world. Under valgrind it is held back.
		patch{"\truntime.GC()\n", "\tif !rlChunking.on && rlCount.iterations == 0 { runtime.GC() }\n", 1},
		patch{"runtime.ReadMemStats(&memStats)", "if !rlChunking.on && !rlProfile.on { %s }", 3},
		patch{"b.start = highPrecisionTimeNow()", "rlStarting(b); %s", 2},
		patch{"b.duration += highPrecisionTimeSince(b.start)", "%s; rlProfileStopping(b); rlSampleHeap(false); rlTimedStopping(b)", 1},
		patch{"\tb.duration = 0\n", "\tb.duration = 0; rlProfileResetting(b); rlHeapResetting(b)\n", 1},
		patch{"b.benchFunc(b)", "rlCall(b)", 1},
		patch{"func (b *B) launch() {", "%s rlLaunch(b) }; func (b *B) rlUsualLaunch() {", 1},
		patch{"func (b *B) stopOrScaleBLoop() bool {", "%s return rlScaleLoop(b) }; func (b *B) rlUsualScaleLoop() bool {", 1},
		patch{"func (b *B) RunParallel(body func(*PB)) {", "%s rlParallel = b; rlSetGrain(b); body = rlSpreading(b, body);", 1},
		// The runner needs what -v prints, but the benchmarks must not find testing.Verbose set.
		patch{"\tif Verbose() {\n", "\tif Verbose() || rlSteps.orders != nil {\n", 1},
	)
	// Go 1.24 leaves all of a loop's bookkeeping to the function that the hook stands in for.
	scalingCounts := strings.Contains(source, "return b.stopOrScaleBLoop()")
	patched += fmt.Sprintf("\nconst rlScalingCountsAnIteration = %t\n", scalingCounts)
	return patched, fits && strings.Contains(source, "b.loop.n")
}

// runtimePatchers send each of the runtime's readings of the time through the hook,
// leave the order of a map to its own seed, and let the hook have its breakpoints.
func runtimePatchers() map[string]patcher {
	replacing := func(text, with string) patcher {
		return func(source string) (string, bool) { return apply(source, patch{text, with, 1}) }
	}
	return map[string]patcher{
		"runtime/time_nofake.go": replacing("return nanotime1()", "return rlNanotime()"),
		"runtime/time.go":        replacing("return time_now()", "return rlTimeNow()"),
		// This is time_now where that is not in assembly. The pauses must come off only once.
		"runtime/timestub.go": replacing("nsec, nanotime()", "nsec, nanotime1()"),
		// A thread starts whenever one is needed, and must not take a number from the one that starts it.
		"runtime/rand.go": replacing("mp.cheaprand = rand()", "mp.cheaprand = seed[0] ^ seed[1]"),
		"runtime/signal_unix.go": replacing("func sighandler(sig uint32, info *siginfo, ctxt unsafe.Pointer, gp *g) {",
			"%s if sig == _SIGTRAP && rlHitTrap(info, ctxt) { return };"),
		"runtime/alg.go": func(source string) (string, bool) {
			return apply(source, patch{"bootstrapRand()", "(uint64(i+1) * 0x9e3779b97f4a7c15)", 2})
		},
	}
}
