package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// Nothing that was observed comes near these. They keep sums finite, and the work of explaining in bounds.
const (
	mostCount   = 1e18
	mostProcs   = 1 << 16
	mostSamples = 1 << 31
	mostDepth   = 1024
)

var (
	headerLines = regexp.MustCompile(`^(?:(?:(?:goos|goarch|pkg|cpu):|Unit ).*\n)*$`)
	resultLine  = regexp.MustCompile(`^Benchmark(\S*)[ \t]+\d+(?:[ \t]+\S+[ \t]+\S+)+$`)
)

func (f *File) check() error {
	if len(f.Workloads) == 0 || slices.Contains(f.Workloads, nil) {
		return errors.New("it lacks a workload")
	}
	for _, w := range f.Workloads {
		if err := w.check(); err != nil {
			return fmt.Errorf("%.200q: %w", w.Name, err)
		}
	}
	return nil
}

// need returns an error that names what is wrong, unless all is well.
func need(isWell bool, what string) error {
	if isWell {
		return nil
	}
	return errors.New(what)
}

func areIn[ID ~int, T any](list []T, ids ...ID) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool { return id < 0 || int(id) >= len(list) })
}

func areCounts[N int | int64 | float64 | time.Duration](numbers ...N) bool {
	return !slices.ContainsFunc(numbers, func(n N) bool { return n < 0 || float64(n) > mostCount })
}

func (w *Workload) check() error {
	isOthers := func(line string) bool {
		parts := resultLine.FindStringSubmatch(line)
		return parts == nil || parts[1] != w.Name
	}
	isOutside := func(r Remark) bool { return !areIn(w.Program.Frames, r.Frame) }
	return cmp.Or(
		need(headerLines.MatchString(w.Timing.Header), "its header is not that of benchmark text"),
		need(len(w.Timing.Results) > 0 && !slices.ContainsFunc(w.Timing.Results, isOthers), "its results are not lines of that benchmark"),
		need(areCounts(w.Timing.FastestCycles, w.Timing.Width), "its cycles are out of range"),
		need(w.Command == nil || len(w.Command.UserTimes) > 0 && areCounts(w.Command.UserTimes...), "its runs have no times"),
		need(!slices.ContainsFunc(w.Remarks, isOutside), "a remark is on a line that it does not have"),
		w.Program.check(), w.Profile.check(&w.Program, w.Command != nil), w.Heap.check(&w.Program), w.Counts.check(&w.Program),
		w.Parallel.check(&w.Program),
	)
}

func (p *Program) check() error {
	for i, place := range p.Places {
		if !areIn(p.Objects, place.Object) || len(place.Frames) == 0 || len(place.Frames) > mostDepth || !areIn(p.Frames, place.Frames...) {
			return fmt.Errorf("place %d is in an object or on a line that it does not have", i)
		}
	}
	return nil
}

func (p *Program) has(stack Stack) bool {
	return len(stack) > 0 && len(stack) <= mostDepth && areIn(p.Places, stack...)
}

func (p *Sampled) check(program *Program, ofCommand bool) error {
	if p == nil {
		return nil
	}
	isBad := func(s Sample) bool { return !program.has(s.Stack) || s.Count < 1 || int64(s.Count) > mostSamples }
	isOutside := func(g Goroutine) bool { return !program.has(g.Stack) }
	return cmp.Or(
		need(areCounts(p.Unsampled, p.Wall, p.User, p.Kernel, p.Queued, p.Period) && (p.Period > 0 || !ofCommand), "a time of its profile is out of range"),
		need(areCounts(p.Iterations, p.Procs, p.Lost) && areCounts(p.Taken) && p.Procs <= mostProcs && areCounts(p.UntimedBytes, p.PageFaults, p.Waits, p.Preemptions),
			"a count of its profile is out of range"),
		need(!slices.ContainsFunc(slices.Concat(p.Samples, p.Faulting), isBad), "a sample has no count, or a place that the program lacks"),
		need(!slices.ContainsFunc(slices.Concat(p.Dumps...), isOutside), "a goroutine is at a place that the program lacks"),
	)
}

func (h *Heap) check(program *Program) error {
	if h == nil {
		return nil
	}
	isBad := func(a Allocated) bool { return !program.has(a.Stack) || !areCounts(a.Objects, a.Bytes) }
	return need(h.Iterations > 0 && !slices.ContainsFunc(h.Allocated, isBad), "an allocation has a count out of range, or a place that the program lacks")
}

func (c *Counts) check(program *Program) error {
	if c == nil {
		return nil
	}
	behind := record.Levels()[1:]
	for _, cache := range c.Caches {
		i := slices.Index(behind, cache.Behind)
		if i < 0 || cache.Line < 1 || cache.Size < cache.Line || !areCounts(cache.Size) {
			return errors.New("its caches have no size, or are out of order")
		}
		behind = behind[i+1:]
	}
	for i, in := range c.Instructions {
		isWell := areIn(program.Places, in.At) && in.Executed > 0 && areCounts(in.Executed, in.Reads, in.Writes, in.Mispredicts) &&
			len(in.Misses) <= len(c.Caches) &&
			!slices.ContainsFunc(in.Taken, func(j Jump) bool { return !areIn(program.Places, j.To) || !areCounts(j.Count) }) &&
			!slices.ContainsFunc(in.Misses, func(m Misses) bool { return !areCounts(m.Reads, m.Writes, m.WriteBacks) })
		if !isWell {
			return fmt.Errorf("instruction %d has a count out of range, or a place that the program lacks", i)
		}
	}
	return need(c.Iterations > 0 && len(c.Instructions) > 0, "its counts are of nothing")
}
