package measure

import (
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// method is how a case is measured. Its planner sets it.
type method struct {
	task task.Name
	// byString, unless "", is the task of the string instructions that do what the case's name means.
	byString task.Name
	// builtIn, unless nil, stands for loops of this package, which have no task and no self-check.
	builtIn *kernels.Kernel
	// preferred holds the endings of kernels' names. The first that fits makes the default.
	preferred []string
	// leavesZeros says that the cases that share its memory need data put back.
	leavesZeros bool
	// scatters says that its reads are out of order.
	scatters bool

	warmUp warmUp
	loops  loopMaker
	metric metric
}

// arithmetic is the method of a task that needs no memory.
func arithmetic(t task.Name) method {
	return method{task: t, warmUp: refill(), loops: kernelLoops, metric: totalRate}
}

// bandwidth is the method of a task that streams through a level.
func bandwidth(t task.Name, level roofline.Level) method {
	m := method{task: t, warmUp: refill(), loops: kernelLoops, metric: totalRate}
	if level == roofline.RAM {
		m.warmUp = flush()
	}
	m.warmUp.settles = level == roofline.L3
	return m
}

// latency is the method of a chase in a level.
func latency(level roofline.Level) method {
	m := method{task: task.Chase, warmUp: refill(), loops: kernelLoops, metric: timePerUnit}
	switch level {
	case roofline.L3:
		m.warmUp = prime(cachePasses)
	case roofline.RAM:
		m.warmUp = flush()
	}
	return m
}

// warmUp is what a worker does, untimed, before each window.
type warmUp struct {
	time   time.Duration // at least; it lets the clock settle after the case before
	passes int           // over the working set
	// primed says that the passes are fast ones in address order, and that the windows are short.
	primed bool
	// settles says that it goes on for as long as the rate rises, as it does while a shared cache learns what to keep.
	settles bool
}

// cachePasses is what it takes to fill an L3 that only takes what L2 evicts.
const cachePasses = 3

// passesOver is for a working set of any size: over a large one, one pass must do.
func passesOver(bytes int64) int {
	const large = 16 << 20
	if bytes > large {
		return 1
	}
	return cachePasses
}

// refill brings a case's data back into its cache, which other cases have used since the last sample.
func refill() warmUp { return warmUp{time: 700 * time.Microsecond, passes: cachePasses} }

// flush is for memory past every cache. It only replaces what the case before left in them.
func flush() warmUp { return warmUp{time: 1500 * time.Microsecond} }

// prime is for a chase that L3 might hold. Once other tenants evict part of one,
// it slows down, loses more, and never recovers: 19 ns became 170 ns within
// milliseconds on a shared Zen 5. So it runs in short windows, each after fast
// passes that bring the lines back.
func prime(passes int) warmUp { return warmUp{passes: passes, primed: true} }

// The least times for which a case settles. An L3 that has lost the data takes hundreds of passes to keep it all again.
const (
	settling  = 600 * time.Microsecond
	refilling = 10 * time.Millisecond
)

const primedWindow = 1500 * time.Microsecond

func (w warmUp) apply(job *team.Job, loop *kernels.Loop) {
	if !w.primed {
		job.WarmSteps = w.passes * loop.Pass
		if w.settles {
			job.Settling = settling
		} else {
			job.Pass = loop.Pass
		}
		return
	}
	// A quarter of a pass replaces what priming left in L2, and no L2 takes longer than this.
	const mostSteps = 1024
	job.WarmSteps = min(loop.Pass/4, mostSteps)
	job.Prime = func() {
		for range w.passes {
			loop.Prime()
		}
	}
}

// rate is the work that was done per nanosecond, or per cycle.
type rate struct {
	first float64 // by the first worker
	total float64 // by all
}

// metric turns a rate into a case's figure, and into what its family measures beside that.
type metric func(workers []Worker, r rate) (figure, beside float64)

// totalRate is in bytes or operations. One per nanosecond is 10⁹ per second.
func totalRate(_ []Worker, r rate) (float64, float64) { return r.total, 0 }

// meanRate is one worker's.
func meanRate(workers []Worker, r rate) (float64, float64) { return r.total / float64(len(workers)), 0 }

// timePerUnit is the time that one worker takes for one load or one add.
func timePerUnit(workers []Worker, r rate) (float64, float64) {
	return float64(len(workers)) / r.total, 0
}

// timePerTurn is for workers that take turns, so that only one makes progress at a time.
func timePerTurn(_ []Worker, r rate) (float64, float64) { return 1 / r.total, 0 }

// latencyBesideTraffic is for a first worker that chases while the others read.
// The traffic includes the line that each of its loads fetches.
func latencyBesideTraffic(workers []Worker, r rate) (float64, float64) {
	return 1 / r.first, r.total - r.first + r.first*float64(workers[0].line)
}
