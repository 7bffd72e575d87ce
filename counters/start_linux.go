package counters

import (
	"os"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/pmu/perfevent"
	"github.com/ridgeline-go/ridgeline/internal/pmu/topdown"
)

// start counts on every thread, since a goroutine may run on any.
func start() (finish func() topdown.Reading) {
	request := perfevent.Request{Groups: []perfevent.Group{perfevent.TopDown}, Threads: []int{}}
	threads, _ := os.ReadDir("/proc/self/task") // without it there is nothing to count
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			request.Threads = append(request.Threads, id)
		}
	}
	session := perfevent.Open(perfevent.Live(), request)
	first := session.Snapshot()
	return func() topdown.Reading {
		defer session.Close()
		reading := topdown.Reading{Counts: session.Between(first, session.Snapshot())}
		reading.Analyse(session.Pipeline())
		return reading
	}
}
