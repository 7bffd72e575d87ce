package collect

import (
	"runtime"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// withCounters returns the top-down metrics of the programs that run starts, if the host has counters.
func withCounters(run func()) map[string]float64 {
	// A child inherits the counters of the thread that forks it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	session := perfevent.Open(perfevent.Live(), perfevent.Request{Groups: []perfevent.Group{perfevent.TopDown}})
	defer session.Close()
	first := session.Snapshot()
	run()
	reading := topdown.Reading{Counts: session.Between(first, session.Snapshot())}
	reading.Analyse(session.Pipeline())
	return reading.Metrics()
}
