package hook

import (
	"fmt"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// Baseline is the function that runs just after a call whose counts are to be taken off the next call's.
const Baseline = "testing.rlCountedBaseline"

// RequestCounting returns the environment and the -benchtime with which a hooked binary is fit to
// run under valgrind. With warmUp, it leaves a first iteration and any timed set-up out of that many.
func RequestCounting(iterations int, warmUp bool) (variable string, benchTime gotest.BenchTime) {
	if !warmUp {
		return "RIDGELINE_COUNTING=0", gotest.BenchTime{Iterations: iterations}
	}
	// The hook is only asked whether to go on in a run that is given a time.
	return fmt.Sprint("RIDGELINE_COUNTING=", iterations), gotest.BenchTime{Length: time.Millisecond}
}
