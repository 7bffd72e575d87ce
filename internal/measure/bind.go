package measure

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// binding is a kernel attached to the memory of each of a case's workers.
type binding struct {
	kernel  kernels.Kernel
	jobs    []*team.Job
	movable []*movable // by job, or none
	work    []int      // in one step of each job
	// workPerPass is the first worker's.
	workPerPass int64
	primed      bool
	unpinned    bool
	// samples counts those so far, and quietSamples those of them that had quiet figures.
	samples, quietSamples int
	held                  heldTallies
	// slowest and fastest are the extremes of its delivered rates so far.
	slowest, fastest float64
}

// workerLoop is what one worker runs.
type workerLoop struct {
	team.Loop
	work int // bytes, operations or loads in a step
	// bound is the kernel that laid its memory out, if any.
	bound *kernels.Loop
}

// loopMaker returns a loop for each of a case's workers.
type loopMaker func(s *Session, c *Case, k kernels.Kernel) []workerLoop

func (s *Session) bind(c *Case, k kernels.Kernel) *binding {
	loops := c.loops(s, c, k)
	b := &binding{kernel: k, workPerPass: int64(loops[0].work), primed: c.warmUp.primed, held: heldTallies{}}
	if loops[0].bound != nil {
		b.workPerPass *= int64(loops[0].bound.Pass)
	}
	for i, loop := range loops {
		job := &team.Job{CPU: c.Workers[i].CPU, Loop: loop.Loop, Slow: c.slow}
		if loop.bound != nil {
			c.warmUp.apply(job, loop.bound)
		}
		if c.Name.Level == roofline.RAM && c.isByString(k) {
			// Microcode bypasses the caches only for a length that would not fit them.
			job.LeastSteps = loop.bound.Pass / 2
		}
		if probed := s.probes(c); probed || c.Name.PerCycleUnit() != "" {
			job.Clock = firstAsAdds(s.clock)
			if probed {
				job.Width = firstAsAdds(s.width)
			}
		}
		if w := c.Workers[i]; w.moves && !w.chased && loop.bound != nil {
			arena := s.memory(w)
			b.movable = append(b.movable, &movable{placer{places: int64(len(arena.Bytes)) / w.span()}, arena, w.span(), c.scatters})
		}
		b.jobs, b.work = append(b.jobs, job), append(b.work, loop.work)
	}
	return b
}

func (m method) isByString(k kernels.Kernel) bool {
	return slices.ContainsFunc(kernelsOf(m.byString), func(s kernels.Kernel) bool { return s.Name == k.Name })
}

// firstAsAdds returns nil if there is no kernel.
func firstAsAdds(fit []kernels.Kernel) *team.Adds {
	if len(fit) == 0 {
		return nil
	}
	return &team.Adds{Loop: fit[0].Bind(kernels.Memory{}), PerStep: fit[0].Work}
}

// putDataBack undoes what a case that writes zeros has done. Some memory systems
// carry zeros twice as fast as data, which would lift every other case.
func (s *Session) putDataBack(c *Case) {
	if c.leavesZeros {
		s.team.Do(c.cpus(), func(i int) { s.blocks[c.Workers[i].block()].Refill(c.Workers[i].Bytes + kernels.Slack) })
	}
}

// kernelLoops has every worker run k.
func kernelLoops(s *Session, c *Case, k kernels.Kernel) []workerLoop {
	return s.attach(c, slices.Repeat([]kernels.Kernel{k}, len(c.Workers)))
}

// attach binds a kernel to each worker's memory. It runs on the workers, so that
// they link their chases at the same time. A chase is linked only once.
func (s *Session) attach(c *Case, byWorker []kernels.Kernel) []workerLoop {
	loops := make([]workerLoop, len(c.Workers))
	s.team.Do(c.cpus(), func(i int) {
		w := c.Workers[i]
		bound := s.chases[w.chase()]
		if !w.chased || bound == nil {
			bound = byWorker[i].Bind(s.memory(w))
		}
		loops[i] = workerLoop{bound, byWorker[i].Work, bound}
	})
	for i, w := range c.Workers {
		if w.chased {
			s.chases[w.chase()] = loops[i].bound
		}
	}
	return loops
}

func (s *Session) memory(w Worker) kernels.Memory {
	if w.Bytes == 0 {
		return kernels.Memory{}
	}
	all, b := s.blocks[w.block()].Bytes, s.layout[w.block()]
	own := all[:b.arena]
	if w.chased {
		own = all[b.chaseOffset(slices.Index(b.chases, w.chase())):]
	}
	return kernels.Memory{Bytes: own, Size: int(w.Bytes), Line: w.line}
}
