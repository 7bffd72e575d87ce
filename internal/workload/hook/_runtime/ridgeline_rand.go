// This file joins package runtime in a test binary that takes turns. It gives the sides of a round the same random numbers
// at the start of the program and of each benchmark. Sub-benchmarks that are made from a map then come in the same
// order on both, without which they could take no turns. The generator is the usual one, and each round has other seeds.

package runtime

import _ "unsafe" // for go:linkname

// rlReseed is nil in package testing unless the runtime is patched too.
//
//go:linkname rlReseed testing.rlReseed
var rlReseed func(name string)

var rlRound string

func init() {
	if rlRound = gogetenv("RIDGELINE_STEPS"); rlRound != "" {
		rlReseed = rlReseedThread
		rlReseed("")
	}
}

// rlReseedThread holds for as long as the goroutine keeps its thread, which is nearly always past its set-up.
func rlReseedThread(name string) {
	thread := acquirem()
	thread.chacha8.Init64([4]uint64{rlHash(rlRound), rlHash(name)})
	releasem(thread)
}

// rlHash is FNV-1a.
func rlHash(text string) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 1099511628211
	}
	return hash
}
