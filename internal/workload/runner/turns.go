package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	// A turn is short beside a neighbour's bursts, which last some 5 ms. It must also be long beside the time to
	// refill the caches, so it grows with the memory that the processes hold.
	shortestTurn, longestTurn = 2 * time.Millisecond, 16 * time.Millisecond
	bytesPerMillisecond       = 8 << 20
	// idleLook is how often a process that takes no turns is looked at.
	idleLook = 250 * time.Millisecond
	// longestIdle is how long a process may wait before the other side's is taken to hold what it waits for.
	longestIdle = 10 * time.Second

	// A process has hung once it has shown no progress for hungFactor times as long as ever before, and hungSlack more.
	hungFactor, hungSlack = 10, time.Minute
)

var errStuck = errors.New("it waits for something that another side's process may hold")

// turns lets one process run at a time.
type turns struct {
	subject    *Subject
	hasCompany bool // more than one process is alive
	// cpu is where the last turn ended, counted from 1. Each CPU has neighbours of its own, so the next turn starts there.
	cpu int
}

// wait is a process's time since it last showed progress.
type wait struct {
	*child
	total, idle time.Duration
}

// take runs the processes until each has reported or ended: in turns if it pauses, or else one after the other.
func (t *turns) take(ctx context.Context, due []*child, pauses bool) error {
	var queue []*wait
	for _, c := range due {
		queue = append(queue, &wait{child: c})
	}
	for len(queue) > 0 {
		w := queue[0]
		w.pauser.resume(t.cpu)
		var length time.Duration
		if pauses && len(queue) > 1 {
			length = turnLength(due)
		}
		done, err := t.run(ctx, w, length)
		if err != nil {
			return err
		}
		if queue = slices.Delete(queue, 0, 1); !done {
			queue = append(queue, w)
		}
		// One that waits for an order is stopped too, since its other goroutines may go on.
		if t.hasCompany && (!done || w.report != nil) {
			w.pauser.pause()
		}
	}
	return nil
}

func turnLength(due []*child) time.Duration {
	length := shortestTurn
	for _, c := range due {
		length = max(length, time.Duration(c.pauser.resident/bytesPerMillisecond)*time.Millisecond)
	}
	return min(length, longestTurn)
}

// run returns once the process is done, or at the end of a turn of that length unless it is 0.
// A turn never ends while the process waits: a read would go on through the pause, and seem to take no time.
func (t *turns) run(ctx context.Context, w *wait, length time.Duration) (done bool, err error) {
	yields, interval := length > 0, cmp.Or(length, idleLook)
	looks := time.NewTimer(interval)
	defer looks.Stop()
	for last, works := time.Now(), false; !works || !yields; looks.Reset(interval) {
		announced := false
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case report := <-w.reports:
			w.receive(report)
			done = true
		case <-w.exited:
			done = true
		case <-w.output.announced:
			announced = true
		case <-looks.C:
		}
		now := time.Now()
		w.total, w.idle, last = w.total+now.Sub(last), w.idle+now.Sub(last), now
		if done || announced {
			t.subject.longestWait, w.total, w.idle = max(t.subject.longestWait, w.total), 0, 0
		}
		if done {
			return true, nil
		}
		if works = !t.hasCompany || t.isAtWork(w); works {
			w.idle = 0
		}
		if yields {
			w.visit().noteLook(works)
		}
		if w.hung = t.whyHung(w); w.hung != nil {
			w.kill()
			<-w.exited
			return true, nil
		}
	}
	return false, nil
}

func (t *turns) isAtWork(w *wait) bool {
	cpu, works := w.pauser.look()
	if works {
		t.cpu = cpu + 1
	}
	return works
}

func (t *turns) whyHung(w *wait) error {
	limit, remedy := hungFactor*t.subject.longestWait+t.subject.runner.hungSlack, ""
	if t.subject.tracer != nil {
		limit = hungFactor*t.subject.runner.length() + tracePatience
	} else if w.build.begins == nil { // nothing is known of how long it should take
		const shareOfMaxTime = 4
		limit, remedy = max(limit, t.subject.runner.MaxTime/shareOfMaxTime), ". If it needs longer, raise --max-time"
	}
	taken, longest := w.total, t.subject.runner.LongestRun
	if v := w.visit(); v != nil && v.end == nil && len(v.steps) > 0 {
		taken = time.Since(v.began)
	}
	switch {
	case longest > 0 && taken > longest:
		return fmt.Errorf("it had not ended after the --max-time of %v", longest)
	case w.idle > longestIdle:
		return errStuck
	case w.total > limit:
		return fmt.Errorf("it showed no progress for %v%s", limit.Round(time.Second), remedy)
	}
	return nil
}

func (v *visit) noteLook(works bool) {
	if v.stage != timing {
		return
	}
	if v.looks++; !works {
		v.idleLooks++
	}
}

// waits reports whether it spends so much of its timed runs waiting that a pause can start just before a wait, and hide it.
func (b *Benchmark) waits() bool {
	const mostIdleShare = 0.1
	for side := range b.runs {
		var looks, idle float64
		for _, p := range b.pairs {
			if s := p.samples[side]; s != nil && s.visit != nil {
				looks, idle = looks+float64(s.visit.looks), idle+float64(s.visit.idleLooks)
			}
		}
		if idle > mostIdleShare*looks {
			return true
		}
	}
	return false
}

// isParallel tells one whose own goroutines have kept several CPUs busy. They would stop and go on at different
// moments, and each would meanwhile have to itself what they share. That made a shared counter a quarter too fast.
func (v *visit) isParallel() bool {
	const several = 1.5
	return v.begin.Procs > 1 && slices.ContainsFunc(v.steps, func(s hook.Step) bool {
		return s.IsParallel || s.Wall > shortestTurn && float64(s.CPU-s.Collector) > several*float64(s.Wall)
	})
}

// isHarmedByPauses tells a benchmark whose sides must run one after the other.
func (b *Benchmark) isHarmedByPauses() bool { return b.waits() || b.timesItself() }

const pageBytes = int(unsafe.Sizeof(hook.Clock{}))

// newPage returns a file that holds a [hook.Clock] with no pauses.
func newPage(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "pauses")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(make([]byte, pageBytes))
	return file, errors.Join(err, os.Remove(file.Name()))
}
