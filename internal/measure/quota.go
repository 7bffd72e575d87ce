package measure

import (
	"context"
	"fmt"
	"time"
)

const (
	maxWindow = 250 * time.Millisecond
	// dutyShare is how much of a tight quota the workers use; the rest is for
	// the runtime and for the window that ends a period.
	dutyShare = 0.8
	maxTakes  = 4
)

// quota keeps windows clear of cgroup throttling, which stops a worker without
// taking its CPU from the allowed set.
type quota struct {
	cpus      float64 // 0 without a limit
	period    time.Duration
	throttles func() int64

	retaken, kept int
}

// duty returns the share of the time for which workers may run.
func (q *quota) duty(workers int) float64 {
	if perWorker := q.cpus / float64(workers); q.cpus > 0 && perWorker < 1.05 {
		return dutyShare * perWorker
	}
	return 1
}

// longestWindow is such that a period's windows and rests stay within the quota
// wherever the period starts.
func (q *quota) longestWindow(workers int) time.Duration {
	duty := q.duty(workers)
	if duty == 1 {
		return maxWindow
	}
	spare := (duty/dutyShare - duty) * float64(q.period)
	return min(maxWindow, max(minSampleTime, time.Duration(spare/(1-duty))))
}

// run calls window, rests as the quota demands, and takes the window again if
// the group was throttled meanwhile.
func (q *quota) run(ctx context.Context, workers int, window func()) {
	for take := 1; ; take++ {
		before, start := q.throttles(), time.Now()
		window()
		throttled := q.throttles() > before
		rest := time.Duration(float64(time.Since(start)) * (1/q.duty(workers) - 1))
		if throttled {
			rest = q.period
		}
		if rest > 0 {
			select {
			case <-ctx.Done():
				return
			case <-time.After(rest):
			}
		}
		switch {
		case !throttled:
			return
		case take == maxTakes:
			q.kept++
			return
		}
		q.retaken++
	}
}

func (q *quota) warnings() []string {
	switch {
	case q.kept > 0:
		return []string{fmt.Sprintf("The cgroup quota throttled %d windows in each of %d takes, "+
			"so some samples are too low. "+
			"Other processes in the group may be using the quota.", q.kept, maxTakes)}
	case q.retaken > 0:
		return []string{fmt.Sprintf("The cgroup quota throttled %d windows, which were taken again.", q.retaken)}
	}
	return nil
}
