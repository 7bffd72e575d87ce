package hook

import (
	"fmt"
	"strings"
)

// patch is some text of testing's benchmark.go, and what takes its place. %s stands for the text.
type patch struct {
	text, with string
	times      int
}

func patches() []patch {
	return []patch{
		// Between chunks the collector keeps its own pace, and nothing stops the world.
		{"\truntime.GC()\n", "\tif !rlChunking.on { runtime.GC() }\n", 1},
		{"runtime.ReadMemStats(&memStats)", "if !rlChunking.on && !rlProfile.on { %s }", 3},
		{"b.start = highPrecisionTimeNow()", "rlStarting(b); b.start = rlClockNow()", 2},
		{"b.duration += highPrecisionTimeSince(b.start)", "b.duration += rlClockSince(b.start); rlProfileStopping(b)", 1},
		{"d += highPrecisionTimeSince(b.start)", "d += rlClockSince(b.start)", 1},
		{"\tb.duration = 0\n", "\tb.duration = 0; rlProfileResetting(b)\n", 1},
		{"b.benchFunc(b)", "rlCall(b)", 1},
		{"func (b *B) launch() {", "%s rlLaunch(b) }; func (b *B) rlUsualLaunch() {", 1},
		{"func (b *B) stopOrScaleBLoop() bool {", "%s return rlScaleLoop(b) }; func (b *B) rlUsualScaleLoop() bool {", 1},
		{"func (b *B) RunParallel(body func(*PB)) {", "%s rlParallel = b;", 1},
		// The runner needs what -v prints, but the benchmarks must not find testing.Verbose set.
		{"\tif Verbose() {\n", "\tif Verbose() || rlSteps.orders != nil {\n", 1},
	}
}

// apply keeps every line's number, so that a panic's stack reads as usual.
func apply(source string) (patched string, fits bool) {
	// Go 1.24 leaves all of a loop's bookkeeping to the function that the hook stands in for.
	scalingCounts := strings.Contains(source, "return b.stopOrScaleBLoop()")
	for _, p := range patches() {
		if strings.Count(source, p.text) != p.times {
			return "", false
		}
		source = strings.ReplaceAll(source, p.text, strings.ReplaceAll(p.with, "%s", p.text))
	}
	source += fmt.Sprintf("\nconst rlScalingCountsAnIteration = %t\n", scalingCounts)
	return source, strings.Contains(source, "b.loop.n")
}
