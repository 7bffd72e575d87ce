package measure

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ridgeline-go/ridgeline/internal/host/cgroup"
	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/measure/task"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/kernels"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Session is a plan with its workers, memory and kernels in place.
type Session struct {
	*Plan

	out        io.Writer
	team       team.Team
	layout     layout
	blocks     map[blockID]*team.Block
	bound      map[*Case]*binding
	chases     map[chase]*kernels.Loop
	marks      map[chase][]unsafe.Pointer // see chainStarts
	clock      []kernels.Kernel           // one or none
	width      []kernels.Kernel           // the first is the probe's
	chaser     []kernels.Kernel           // the best first
	hasSettled map[int]bool               // by CPU, in its last sample
	coreWatch  coreWatch
	quota      quota
	noise      noise

	pending []record.Line // facts learnt while sampling, when nothing may be printed
	rounds  int
}

// Open readies the plan's cases and prints the host facts to out. It takes the plan over.
func Open(ctx context.Context, plan *Plan, out io.Writer) (*Session, error) {
	limits := cgroup.Read(os.DirFS("/"))
	s := &Session{
		Plan: plan, out: out, bound: map[*Case]*binding{}, chases: map[chase]*kernels.Loop{},
		marks: map[chase][]unsafe.Pointer{}, hasSettled: map[int]bool{},
		coreWatch: newCoreWatch(plan.declared, quiet.FloorHere()),
		quota:     quota{cpus: limits.Quota, period: limits.Period, throttles: limits.Throttles},
	}
	s.checkKernels(kernels.Kernel.Check)
	err := s.allocate(ctx)
	if err == nil {
		s.calibrate(ctx)
		err = s.chooseKernels(ctx)
	}
	if err == nil {
		err = s.printFacts()
	}
	if err != nil {
		s.release()
		return nil, err
	}
	if runtime.GOOS == "linux" { // under Wine there is a /proc too, but its "self" is Wine's server
		s.noise.start(os.DirFS("/"))
	}
	return s, nil
}

// checkKernels drops the kernels that fail their self-check, and plain Go
// wherever assembly is left.
func (s *Session) checkKernels(check func(kernels.Kernel) error) {
	failed := map[string]bool{}
	fails := func(k kernels.Kernel) bool {
		if _, checked := failed[k.Name]; !checked {
			err := check(k)
			failed[k.Name] = err != nil
			if err != nil {
				s.Warnings = append(s.Warnings,
					fmt.Sprintf("A self-check failed, so the next best kernel stands in and may be slower: %v.", err))
			}
		}
		return failed[k.Name]
	}
	s.clock = slices.DeleteFunc(kernelsOf(task.Clock), fails)
	s.width = slices.DeleteFunc(kernelsOf(task.Ceiling(roofline.Int64, record.Scalar)), fails)
	s.chaser = slices.DeleteFunc(kernelsOf(task.Chase), fails)
	s.Cases = slices.DeleteFunc(s.Cases, func(c *Case) bool {
		if c.builtIn != nil {
			return false
		}
		c.candidates = slices.DeleteFunc(slices.Clone(c.candidates), fails)
		if len(c.candidates) == 0 {
			s.skip(c.Name, "its kernel failed its self-check")
			return true
		}
		if !c.candidates[0].Portable {
			c.candidates = slices.DeleteFunc(c.candidates, func(k kernels.Kernel) bool { return k.Portable })
		}
		return false
	})
}

func (s *Session) printFacts() error {
	s.pending = append(s.pending, record.Line{Run: s.Facts()}, record.Line{Topology: Summarize(s.declared)})
	for _, c := range s.Cases {
		s.pending = append(s.pending, record.Line{Case: s.caseFacts(c)})
	}
	for _, skip := range s.Skipped {
		s.pending = append(s.pending, record.Line{Skip: &skip})
	}
	if slices.ContainsFunc(s.Cases, func(c *Case) bool { return s.bound[c].kernel.Portable }) {
		s.Warnings = append(s.Warnings,
			"Figures from the go_ kernels come from plain Go, not assembly. They are not a roof: "+
				"tuned code can beat them many times over.")
	}
	s.warn(s.Warnings...)
	if err := s.flush(); err != nil {
		return err
	}
	_, err := io.WriteString(s.out, record.UnitLines())
	return err
}

func (s *Session) warn(warnings ...string) {
	for _, warning := range warnings {
		s.pending = append(s.pending, record.Line{Warning: warning})
	}
}

func (s *Session) flush() error {
	lines := s.pending
	s.pending = nil
	for _, line := range lines {
		if err := line.Write(s.out); err != nil {
			return err
		}
	}
	return nil
}

// EndRound counts a whole round, and prints what came to light in it.
func (s *Session) EndRound() error {
	s.takeBackFalseQuiet()
	s.rounds++
	return s.flush()
}

// Close prints the last lines, and frees the workers and their memory.
func (s *Session) Close() error {
	s.takeBackFalseQuiet()
	s.release()
	s.warn(s.quota.warnings()...)
	s.warn(s.noise.warnings(os.DirFS("/"))...)
	s.pending = append(s.pending, record.Line{End: &record.End{Planned: s.Options.Count, Completed: s.rounds}})
	return s.flush()
}

func (s *Session) release() {
	s.team.Close()
	for _, block := range s.blocks {
		block.Free()
	}
	s.blocks, s.bound = nil, nil
}

// Kernel returns the name of the kernel that measures c.
func (s *Session) Kernel(c *Case) string { return s.bound[c].kernel.Name }
