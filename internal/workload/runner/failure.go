package runner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

const hungReason = "it hung, and was killed"

// failure is a benchmark that failed or hung in one process.
type failure struct {
	name string // without "Benchmark"; it stands for its sub-benchmarks too. "" is the whole package
	*gotest.Failure
}

// excuse is what the runner does differently for a benchmark that failed, since its own way of running may be to blame.
type excuse struct {
	// chunksFailed is why it has no chunks, or "".
	chunksFailed string
	// alone has each side go through its whole function before the next begins. parted says that it is why the sides run apart.
	alone, parted bool
	wholeRun      bool
	// pending says that it has not been tried since.
	pending bool
	// round is the one in which it took its latest step, counted from 1.
	round int
}

func (e *excuse) forbidsChunks() bool { return e != nil && e.chunksFailed != "" }

func (e *excuse) needsWholeRun() bool { return e != nil && e.wholeRun }

// runsAlone takes the name of any benchmark of a function.
func (s *Subject) runsAlone(name string) bool {
	for failed, e := range s.excuses {
		if e.alone && record.FunctionOf(failed) == record.FunctionOf(name) {
			return true
		}
	}
	return false
}

// hasRunWell reports whether a function has given samples, and none of it has failed.
func (s *Subject) hasRunWell(function string) bool {
	isOfIt := func(name string) bool { return record.FunctionOf(name) == function }
	return !slices.ContainsFunc(slices.Collect(maps.Keys(s.excuses)), isOfIt) &&
		slices.ContainsFunc(s.Benchmarks, func(b *Benchmark) bool { return isOfIt(b.Name) && len(b.pairs) > 0 })
}

// awaitingWholeRun returns those that have no sample yet, and must be tried after whole runs of all the others.
func (s *Subject) awaitingWholeRun() (names []string) {
	for name, e := range s.excuses {
		if b := s.byName[name]; e.wholeRun && e.pending && (b == nil || len(b.pairs) == 0) {
			names = append(names, name)
		}
	}
	return names
}

// failuresOf names what failed in a process. After b.Fatal it goes on, so there may be several.
func (s *Subject) failuresOf(c *child) (failures []failure) {
	whole, failed := errors.AsType[*gotest.Failure](c.err)
	if c.hung != nil {
		whole, failed = &gotest.Failure{Why: hungReason, Output: c.hung.Error()}, true
	}
	if !failed {
		return nil
	}
	for _, gap := range c.result.Gaps {
		isParent := func(other benchtext.Gap) bool { return other.Failed && strings.HasPrefix(other.Name, gap.Name+"/") }
		if gap.Failed && !slices.ContainsFunc(c.result.Gaps, isParent) {
			output := whole.Output
			if len(failures) > 0 || !c.output.ended {
				output = "" // that is of another
			}
			failures = append(failures, failure{gap.Name, &gotest.Failure{Why: gap.Reason, Output: output}})
		}
	}
	name, finished := c.output.name, c.output.results > strings.Count(s.runner.Flags.CPU, ",")
	if v := c.visit(); v != nil { // the hook cannot be misled by what a benchmark prints
		name, finished = v.begin.Name, v.end != nil
	}
	name = strings.TrimPrefix(name, "Benchmark")
	switch {
	case c.output.ended && len(failures) > 0:
		return failures
	case c.output.ended:
		name = ""
	case finished: // so the fault is in a function around it
		name, _, _ = strings.Cut(name, "/")
	}
	return append(failures, failure{name, whole})
}

// covers reports whether a benchmark's name, with any -N, is that of a failure or of one of its sub-benchmarks.
func covers(failed, name string) bool {
	base, _ := record.SplitProcs(name)
	return failed == "" || name == failed || base == failed || strings.HasPrefix(name, failed+"/")
}

// excuse takes the next step towards running a benchmark just as `go test` does, and reports whether there was one.
func (s *Subject) excuse(c *child, f failure, hadCompany bool) bool {
	name, inChunks, shortened := f.name, false, c.shortened
	for _, v := range c.visits {
		if f.name != "" && covers(f.name, v.name) && (len(v.steps) > 0 || name == f.name) {
			name, inChunks, shortened = v.name, v.stage == probing || len(v.chunks) > 0, v.fidelity < whole
		}
	}
	if s.excuses[name] == nil {
		s.excuses[name] = &excuse{}
	}
	e := s.excuses[name]
	isNew := e.round <= s.round
	e.pending, e.round = true, s.round+1
	switch {
	case c.hung != nil && !errors.Is(c.hung, errStuck): // it would take too long to try again
	case !isNew: // another side has just failed too, and the step that it took is still to be tried
		return true
	case inChunks && e.chunksFailed == "":
		e.chunksFailed = "in chunks, " + f.Why
		return true
	case hadCompany && f.name != "" && !e.alone:
		e.alone = true
		return true
	case hadCompany:
		s.apart, e.parted = true, true
		return true
	case (shortened || s.scope != nil && len(s.spared(c.build)) > 0) && !e.wholeRun && f.name != "":
		e.wholeRun = true
		return true
	}
	if delete(s.excuses, name); e.parted {
		s.apart = false
		for _, other := range s.excuses {
			s.apart = s.apart || other.parted
		}
	}
	return false
}

// fail records that a benchmark has no result on a side, in a way that the gate cannot pass.
func (s *Subject) fail(c *child, f failure) {
	build, title := c.build, "Benchmark"+f.name+" of "+s.ImportPath
	// One that fails although it is left out does so before it starts.
	if f.name == "" || slices.Contains(build.leftOut, gotest.Only(f.name)) {
		f.name, build.broken, title = "", true, s.ImportPath
	} else {
		build.leftOut = append(build.leftOut, gotest.Only(f.name))
		build.Gaps = append(build.Gaps, benchtext.Gap{Package: s.ImportPath, Name: f.name, Reason: f.Why, Failed: true})
	}
	build.Failures = append(build.Failures, fmt.Errorf("%s: %w", title, f.Failure))
	for _, b := range s.Benchmarks {
		b.runs[c.side] = b.runs[c.side] && !covers(f.name, b.Name)
	}
}

// breakDown is for a process whose output could not be read at all.
func (s *Subject) breakDown(c *child) {
	whole, failed := errors.AsType[*gotest.Failure](c.err)
	if !failed {
		whole = &gotest.Failure{Why: hungReason}
	}
	s.fail(c, failure{"", whole})
}

func (s *Subject) hasFailed(build *Build, name string) bool {
	return slices.ContainsFunc(build.Gaps, func(gap benchtext.Gap) bool { return gap.Failed && covers(gap.Name, name) })
}
