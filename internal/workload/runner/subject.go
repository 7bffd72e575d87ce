package runner

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// Subject is one package on every side.
type Subject struct {
	ImportPath string
	// Sides is nil where a side lacks the package.
	Sides []*Build
	// Benchmarks holds those that have given a result on any side, in the order in which they ran.
	Benchmarks []*Benchmark

	runner *Runner
	byName map[string]*Benchmark
	round  int // counted from 0
	// apart has a side's process end before the next starts, since they cannot live side by side.
	apart bool
	scope *Scope // nil for all its benchmarks
	// inRound holds the functions of the coming round, and runsWhole those of them in which nothing is shortened.
	inRound, runsWhole functionSet
	// longestWait is the most time that a process has taken to show any progress.
	longestWait time.Duration
	// excuses holds how each benchmark that failed is run from then on.
	excuses map[string]*excuse
	// stateLength is that of a first run whose sample is not wanted.
	stateLength time.Duration
	tracer      *tracer // nil if it is timed
}

// Benchmark is one that gives a result line.
type Benchmark struct {
	Name string // without "Benchmark", with any -N

	subject *Subject
	// pairs holds its samples. Each has one for every side that runs it.
	pairs []*pair
	// runs says which sides give a result of it.
	runs []bool
	// fullIterations is each side's b.N in a run of full length, or 0 where the hook has not seen one.
	fullIterations []int
	// fullTime is how long that took on the fastest side, and shortTime the least that a short run must.
	fullTime, shortTime time.Duration

	// next is how it runs in the coming round, and keeps says that its sample is wanted.
	next  fidelity
	keeps bool
}

// NewSubject takes a package's build on each side.
func (r *Runner) NewSubject(sides ...*Build) *Subject {
	s := &Subject{Sides: sides, runner: r, byName: map[string]*Benchmark{}, excuses: map[string]*excuse{}, stateLength: shortLength}
	for _, build := range sides {
		if build != nil {
			s.ImportPath = build.ImportPath
		}
	}
	return s
}

// Find returns a benchmark that has samples on a side, or nil.
func (s *Subject) Find(name string, side int) *Benchmark {
	if b := s.byName[name]; b != nil && b.runs[side] && len(b.pairs) > 0 {
		return b
	}
	return nil
}

func (s *Subject) add(name string) *Benchmark {
	if s.byName[name] == nil {
		b := &Benchmark{Name: name, subject: s, runs: make([]bool, len(s.Sides)), fullIterations: make([]int, len(s.Sides))}
		s.byName[name], s.Benchmarks = b, append(s.Benchmarks, b)
	}
	return s.byName[name]
}

func (b *Build) canRun() bool { return b != nil && !b.unbuilt && !b.broken }

// CanRun reports whether any side has a binary that works.
func (s *Subject) CanRun() bool { return len(s.runnable()) > 0 }

func (s *Subject) runnable() []*Build {
	return slices.DeleteFunc(slices.Clone(s.Sides), func(b *Build) bool { return !b.canRun() })
}

// isUnlisted reports whether a side may have benchmarks that have not run yet.
func (s *Subject) isUnlisted() bool {
	return (s.scope == nil || len(s.scope.untried) > 0) && slices.ContainsFunc(s.runnable(), func(b *Build) bool { return b.begins == nil })
}

// plan sets how each benchmark runs in the coming round, and reports whether the package needs one.
func (s *Subject) plan(goal Goal, wanted map[record.BenchmarkID]bool) bool {
	if s.isSuite() {
		return s.planSuite(goal, wanted)
	}
	due := s.isUnlisted()
	s.inRound, s.runsWhole = functionSet{}, functionSet{}
	if s.scope != nil && !due {
		s.scope.untried = nil
	}
	for i := 0; s.scope != nil && i < len(s.scope.untried); i++ {
		s.runsWhole[s.scope.untried[i]] = !s.hasRunWell(s.scope.untried[i])
		s.addWithNeeds(s.inRound, s.scope.untried[i], true)
	}
	for _, name := range s.awaitingWholeRun() {
		s.addWithNeeds(s.runsWhole, record.FunctionOf(name), false)
	}
	for _, b := range s.Benchmarks {
		if b.next, b.keeps = brief, b.needsSample(goal, wanted); !b.keeps {
			continue
		}
		// One that has failed without the others has shown that the scope is wrong about it.
		trustsScope := !s.excuses[b.Name].needsWholeRun()
		s.addWithNeeds(s.inRound, record.FunctionOf(b.Name), trustsScope)
		if b.next, due = b.nextFidelity(), true; b.next == whole {
			s.addWithNeeds(s.runsWhole, record.FunctionOf(b.Name), trustsScope)
		}
	}
	for function := range s.runsWhole {
		s.inRound[function] = true
	}
	for _, b := range s.Benchmarks {
		if s.runsWhole[record.FunctionOf(b.Name)] {
			b.next = whole
		}
	}
	return due
}

// samplesWanted returns how many the coming round is to give on each side.
func (s *Subject) samplesWanted() (samples int) {
	for _, b := range s.Benchmarks {
		if b.keeps {
			samples++
		}
	}
	return samples
}

func (b *Benchmark) needsSample(goal Goal, wanted map[record.BenchmarkID]bool) bool {
	if !slices.Contains(b.runs, true) {
		return false
	}
	samples := len(b.accepted())
	// Samples that keep being set aside must not keep the runner for ever.
	const mostSetAside = 50
	if len(b.pairs)-samples > mostSetAside+samples {
		return false
	}
	if slices.Contains(b.runs, false) { // one sample is enough to list it as new or gone
		return samples == 0
	}
	isWanted := wanted[record.BenchmarkID{Package: b.subject.ImportPath, Name: b.Name}]
	return samples < max(1, goal.Least) || isWanted && samples < goal.Most || goal.Judge != nil && b.isDisputed()
}

// flagsFor leaves out what has failed, and the functions that the round does not need.
func (s *Subject) flagsFor(build *Build) gotest.Flags {
	flags, skips := s.runner.Flags, slices.Clone(build.leftOut)
	if spared := s.spared(build); len(spared) > 0 {
		skips = append(skips, patternFor(spared))
	}
	if flags.Skip != "" {
		skips = append(skips, flags.Skip)
	}
	flags.Skip, flags.Others = strings.Join(skips, "|"), slices.Concat(flags.Others, build.suite.pins)
	return flags
}

// Alone returns a binary's flags for running just this benchmark.
func (b *Benchmark) Alone(side int) gotest.Flags {
	flags := b.subject.runner.Flags
	flags.Bench, flags.Skip = gotest.Only(b.Name), ""
	if v := b.pairs[0].samples[side].visit; v != nil && flags.CPU != "" {
		flags.CPU = strconv.Itoa(v.begin.Procs)
	}
	return flags
}

// CPUList returns that of --cpu, or "".
func (b *Benchmark) CPUList() string { return b.subject.runner.Flags.CPU }

// HasPairs reports whether any benchmark has a sample on every side.
func (s *Subject) HasPairs() bool {
	return s.isSuite() || slices.ContainsFunc(s.Benchmarks, func(b *Benchmark) bool {
		return len(b.pairs) > 0 && !slices.Contains(b.runs, false)
	})
}
