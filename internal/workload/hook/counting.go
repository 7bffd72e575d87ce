package hook

import (
	"fmt"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// The functions that only show in the counts.
const (
	// Baseline runs just after a call whose counts are to be taken off the next call's.
	Baseline = "testing.rlCountedBaseline"
	// Begins runs when valgrind's instrumentation has been switched on with the timer running.
	Begins = "testing.rlCountingBegins"
)

// Counting is how a hooked binary runs one benchmark under callgrind, which must start with its instrumentation off.
// The program's start and the benchmark's first iteration are never instrumented.
type Counting struct {
	Iterations int
	// WarmUp iterations go before those, to fill the simulated caches.
	WarmUp int
	// From is as in a [Call], and SkipsSetUp has the instrumentation off before it.
	From       int
	SkipsSetUp bool
}

// RepeatsWarmUp reports whether a b.N function's counts are those of one call less those of a shorter one.
// That takes off a set-up that is timed, and the first misses of caches that are emptied for each call.
func (c Counting) RepeatsWarmUp() bool { return c.WarmUp > 0 && (c.From == 0 || c.SkipsSetUp) }

// Request returns the variable and the -benchtime that ask for it.
func (c Counting) Request() (variable string, benchTime gotest.BenchTime) {
	variable = fmt.Sprintf("RIDGELINE_COUNTING=%d %d %d %t %t", c.Iterations, c.WarmUp, c.From, c.SkipsSetUp, c.RepeatsWarmUp())
	// The hook is only asked whether to go on in a run that is given a time.
	return variable, gotest.BenchTime{Length: time.Millisecond}
}
