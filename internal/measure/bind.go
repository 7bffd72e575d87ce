package measure

import (
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
)

// bind attaches k to each worker's memory. It runs on the workers, so that they
// link their chases at the same time.
func (s *Session) bind(c *Case, k kernels.Kernel) *binding {
	b := &binding{kernel: k, pass: 1, jobs: make([]*team.Job, len(c.Workers))}
	if c.task == atomicTask {
		for i, loop := range atomicLoops(c.Name) {
			b.jobs[i] = &team.Job{CPU: c.Workers[i].CPU, Loop: loop}
		}
		return b
	}
	loops := make([]*kernels.Loop, len(c.Workers))
	s.team.Do(c.cpus(), func(i int) {
		switch w := c.Workers[i]; {
		case !w.chased:
			loops[i] = k.Bind(s.memory(w))
		case s.chases[w.chase()] != nil:
			loops[i] = s.chases[w.chase()]
		case c.task == chaseTask:
			loops[i] = k.Bind(s.memory(w))
		default:
			loops[i] = s.chaser[0].Bind(s.memory(w))
		}
	})
	for i, w := range c.Workers {
		job := newJob(c, w, loops[i])
		if w.chased {
			s.chases[w.chase()] = loops[i]
		}
		if len(s.clock) > 0 && c.Name.PerCycleUnit() != "" {
			job.Clock, job.ClockCycles = s.clock[0].Bind(kernels.Memory{}), s.clock[0].Work
		}
		switch {
		case c.Name.Family == record.Chains:
			job.Loop = newChains(s.chainStarts(w), int(c.Name.Amount), k.Work)
		case c.Name.Family == record.Loaded && !w.chased:
			job.Loop = newPaced(loops[i], k.Work, c.Name.Amount)
		}
		job.Slow, b.jobs[i] = c.slow, job
	}
	b.pass = loops[0].Pass
	return b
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
