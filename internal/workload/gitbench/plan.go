package gitbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/reach"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// packagePlan is what will be run of one package, and why.
type packagePlan struct {
	importPath string
	// inputs and builds are nil for a side that has no benchmark in it. There are no builds if its sources are the same.
	inputs [2]*inputs
	builds [2]*runner.Build
	// functions is in the head's order, and then those that only the base has.
	functions []*function
	// isUnlisted says that the go command cannot tell a side's functions, so building it will fail.
	isUnlisted bool
	// isUncompiled says that a side did not compile with the hook. It may without.
	isUncompiled bool
	subject      *runner.Subject // nil until it is linked
	// answer is nil if the code could not be compared. traces holds what its runs have shown so far.
	answer *reach.Answer
	traces [2]runner.Trace
}

// function is a benchmark function, named as in "BenchmarkFoo".
type function struct {
	name string
	// Finding goes by the code, and then by the traces. suspicion is its reason by the code alone.
	reach.Finding
	suspicion record.Reach
	// isTimed says that the runner has it, and isCleared that the traces are over and have left no suspicion.
	isTimed, isCleared bool
	// shard runs all of it, counted from 1. It is 0 where each result goes to a shard by its name.
	shard int
}

func (f *function) runs() bool { return f.Reason.Kind != record.ReachesNothing }

func (f *function) isSuspect() bool { return f.suspicion.Kind != record.ReachesNothing }

func (p *packagePlan) runs() bool {
	return p.isUnlisted || slices.ContainsFunc(p.functions, (*function).isSuspect)
}

func (p *packagePlan) function(name string) *function {
	if i := slices.IndexFunc(p.functions, func(f *function) bool { return f.name == name }); i >= 0 {
		return p.functions[i]
	}
	return nil
}

// inParallel returns the error of the first item that has one, whichever came first in time.
func inParallel[T any](items []T, work func(T) error) error {
	return atMostAtOnce(runtime.GOMAXPROCS(0), items, work)
}

func atMostAtOnce[T any](most int, items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(most)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // each is in errs
	return cmp.Or(errs...)
}

// planPackages finds what can have changed in those that have a benchmark to run.
func (s *Session) planPackages(ctx context.Context, importPaths []string) error {
	for _, importPath := range importPaths {
		p := &packagePlan{importPath: importPath}
		for _, side := range slices.Backward(s.sides[:]) {
			p.isUnlisted = p.isUnlisted || side.packages[importPath].Unlisted
			for _, name := range s.runner.Functions(side.packages[importPath]) {
				if p.function(name) == nil {
					p.functions = append(p.functions, &function{name: name})
				}
			}
		}
		if len(p.functions) > 0 || p.isUnlisted {
			s.packages = append(s.packages, p)
		}
	}
	if err := inParallel(s.packages, func(p *packagePlan) error { return s.readSources(ctx, p) }); err != nil {
		return err
	}
	toCompare := slices.DeleteFunc(slices.Clone(s.packages), func(p *packagePlan) bool { return p.builds == [2]*runner.Build{} })
	// The first goes alone, or each would compile the standard library for itself.
	first := min(1, len(toCompare))
	for _, some := range [][]*packagePlan{toCompare[:first], toCompare[first:]} {
		_ = inParallel(some, func(p *packagePlan) error {
			s.compareCode(ctx, p)
			for _, f := range p.functions {
				f.suspicion = f.Reason
			}
			return nil
		})
	}
	return ctx.Err()
}

// readSources prepares a package's builds, unless nothing that it is built from or may read has changed.
func (s *Session) readSources(ctx context.Context, p *packagePlan) (err error) {
	for which, side := range s.sides {
		if pkg := side.packages[p.importPath]; pkg.Unlisted || len(s.runner.Functions(pkg)) > 0 {
			if p.inputs[which], err = side.inputsOf(ctx, p.importPath, s.runner.Flags.Others); err != nil {
				return fmt.Errorf("%s: %w", side.label, err)
			}
		}
	}
	if base, head := p.inputs[Base], p.inputs[Head]; base != nil && head != nil {
		if err := s.checkEqual(p.importPath, p.inputs); err != nil {
			return err
		}
		if !p.isUnlisted && len(s.changedData(p, nil)) == 0 && base.sameSources(head, s.mayHaveOtherHeaders()) {
			return nil
		}
	}
	for which, in := range p.inputs {
		if in == nil {
			continue
		}
		source := s.sides[which].packages[p.importPath].WithEnv(in.freshBuildEnv(s.states[which])...)
		if p.builds[which], err = s.runner.Prepare(source, in.env); err != nil {
			return fmt.Errorf("%s: %w", s.sides[which].label, err)
		}
	}
	return nil
}

// changedData returns the changed files that a benchmark may read. See [fileAccess.mayRead].
func (s *Session) changedData(p *packagePlan, can *reach.Abilities) []string {
	return slices.DeleteFunc(slices.Clone(s.changed), func(file string) bool {
		return s.isIgnored(file) || !p.inputs[Head].mayRead(file, can) && !p.inputs[Base].mayRead(file, can)
	})
}

// compareCode gives each function its reason to run, if it has one.
func (s *Session) compareCode(ctx context.Context, p *packagePlan) {
	if slices.Contains(p.builds[:], nil) {
		p.runAll(record.Reach{Kind: record.OnOneSide})
		return
	}
	answer, err := s.findReach(ctx, p)
	if err != nil {
		p.runAll(record.Reach{Kind: record.InDoubt, What: fmt.Sprintf("%.200s", err)})
		return
	}
	p.answer = answer
	s.settle(p)
}

// settle gives each function that is not yet timed its finding, by the code and the traces so far.
func (s *Session) settle(p *packagePlan) {
	findings := p.answer.Findings(p.entered())
	for _, f := range p.functions {
		if f.isTimed {
			continue
		}
		f.Finding = findings[f.name]
		if !f.runs() && p.wasSkipped(f) {
			f.Reason = record.Reach{Kind: record.Skips}
		}
		files := append(s.openedBy(p, f), s.changedData(p, &f.Abilities)...)
		if len(files) > 0 && f.Reason.Kind.Rank() >= record.ReachesFile.Rank() && f.Reason.Kind != record.OnOneSide {
			f.Reason = record.Reach{Kind: record.ReachesFile, What: fmt.Sprintf("%.200s", files[0])}
		}
	}
	for _, f := range p.functions {
		for _, name := range f.Earlier { // a file can change what one leaves, which its code does not show
			if !f.runs() && p.function(name).Reason.Kind == record.ReachesFile {
				f.Reason = record.Reach{Kind: record.ReachesByState, What: name}
			}
		}
	}
	for _, f := range slices.Backward(p.functions) {
		for _, name := range f.Needs {
			if needed := p.function(name); f.runs() && !needed.runs() {
				needed.Reason = record.Reach{Kind: record.Prepares, What: f.name}
			}
		}
	}
}

// runAll takes each function to need all that go before it, as nothing is known of them.
func (p *packagePlan) runAll(reason record.Reach) {
	var earlier []string
	for _, f := range p.functions {
		f.Finding = reach.Finding{Reason: reason, Earlier: earlier, Needs: earlier, HasChildren: true}
		earlier = append(slices.Clip(earlier), f.name)
	}
}

func (s *Session) findReach(ctx context.Context, p *packagePlan) (*reach.Answer, error) {
	base, head := p.inputs[Base], p.inputs[Head]
	if why := base.differsBeyondGo(head, s.mayHaveOtherHeaders()); why != "" {
		return nil, errors.New(why)
	}
	q := reach.Question{GOROOT: head.env.GOROOT, ImportPath: p.importPath, IsShuffled: s.runner.Flags.IsShuffled()}
	for _, file := range s.changed {
		if name := path.Base(file); base.named[name] || head.named[name] {
			q.Names = append(q.Names, name)
		}
	}
	for which, build := range p.builds {
		s.runner.Progress(fmt.Sprintf("compiling %s at %s", p.importPath, s.Label(which)))
		archives, err := build.Compile(ctx)
		if err != nil {
			p.isUncompiled = true
			return nil, err
		}
		q.Sides[which] = reach.Side{Packages: p.inputs[which].compiled(archives), Benchmarks: s.runner.Functions(build.Package)}
	}
	return s.analyzer.Compare(q)
}

// compiled joins each archive to the repository's files that it is made from.
func (in *inputs) compiled(archives map[string]string) (packages []reach.Package) {
	files := map[string][]string{}
	for _, source := range in.sources {
		importPath, _, isForTests := strings.Cut(source.ImportPath, " [")
		if !in.isOwn(source.Dir) || isTestMain(source) || files[importPath] != nil && !isForTests {
			continue
		}
		files[importPath] = nil
		for _, name := range slices.Concat(source.GoFiles, source.CgoFiles) {
			files[importPath] = append(files[importPath], filepath.Join(source.Dir, name))
		}
	}
	for importPath, archive := range archives {
		packages = append(packages, reach.Package{ImportPath: importPath, Archive: archive, OwnFiles: files[importPath]})
	}
	return packages
}

// Plan returns each benchmark function, but for those that another shard runs.
func (s *Session) Plan() (plan []record.Planned) {
	for _, p := range s.packages {
		for _, f := range p.functions {
			if f.isSuspect() && !s.mayOwn(f) {
				continue
			}
			planned := record.Planned{Package: p.importPath, Name: strings.TrimPrefix(f.name, "Benchmark"), Reach: f.suspicion}
			switch {
			case f.isTimed:
				planned.Reach, planned.IsUnfinished = f.Reason, s.cutShort && !p.subject.HasTried(f.name)
			case f.isCleared:
				_, planned.IsTraced = p.traces[Head].Benchmarks[f.name]
				planned.Reach = record.Reach{}
			default:
				planned.IsUnfinished = s.cutShort && f.isSuspect()
			}
			planned.HasChildren = f.HasChildren && planned.Runs()
			plan = append(plan, planned)
		}
	}
	return plan
}
