package hook

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// HeapSampling is how a hooked binary runs one benchmark for -test.memprofile. That then has
// only what some iterations allocated while the timer ran, without the set-up and the first iteration.
type HeapSampling struct {
	Iterations int
	// Rate is the mean bytes from one sample to the next. At 1, every object is one.
	Rate int
}

// Request returns the variables and the -benchtime that ask for it.
func (h HeapSampling) Request() (env []string, benchTime gotest.BenchTime) {
	iterations, benchTime := Counting{Iterations: h.Iterations, SkipsSetUp: true}.Request()
	return []string{
		iterations, fmt.Sprint("RIDGELINE_HEAP_RATE=", h.Rate),
		"GODEBUG=" + strings.TrimPrefix(os.Getenv("GODEBUG")+",memprofilerate=0", ","),
	}, benchTime
}

// Scale returns what some samples of one size stand for. The runtime does not, since sampling is off when it writes them.
func (h HeapSampling) Scale(sampledObjects, sampledBytes int64) (objects, bytes float64) {
	objects, bytes = float64(sampledObjects), float64(sampledBytes)
	if h.Rate == 1 || objects == 0 {
		return objects, bytes
	}
	chance := -math.Expm1(-bytes / objects / float64(h.Rate))
	return objects / chance, bytes / chance
}
