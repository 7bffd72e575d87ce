package sampler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// slowStart is the time for TestMain and the packages' init past which one process runs all the functions.
const slowStart = 100 * time.Millisecond

// listing is a brief run of some functions.
type listing struct {
	functions []*function
	run       *run // nil after a failure
	failure   *gotest.Failure
}

// List runs each matching function briefly, which is the only way to learn the names of its
// sub-benchmarks. Each has a process of its own, so that none can end another, unless they need
// each other or starting is slow. If ctx ends, the error names the function that was running.
func (s *Subject) List(ctx context.Context) error {
	names := s.lab.Functions(s.Package)
	empty, _ := s.first.Run(ctx, gotest.Args("^$", "1x")...) // a failure will show again
	triedTogether := len(names) > 1 && empty != nil && empty.Elapsed > slowStart
	if triedTogether {
		if done, err := s.listTogether(ctx, names, false); done || err != nil {
			return err
		}
	}
	var listings []listing
	for _, name := range names {
		l, err := s.try(ctx, s.lab.pattern.Within(name), name)
		if err != nil {
			return fmt.Errorf("%s of %s was still running: %w", name, s.ImportPath, err)
		}
		listings = append(listings, l)
	}
	if len(names) > 1 && !triedTogether && slices.ContainsFunc(listings, func(l listing) bool { return l.failure != nil }) {
		if done, err := s.listTogether(ctx, names, true); done || err != nil {
			return err
		}
	}
	for _, l := range listings {
		s.adopt(l)
	}
	return nil
}

func (s *Subject) listTogether(ctx context.Context, names []string, inseparable bool) (done bool, err error) {
	l, err := s.try(ctx, s.lab.bench, names...)
	if err != nil {
		return false, fmt.Errorf("the benchmarks of %s were still running: %w", s.ImportPath, err)
	}
	if s.together = l.run != nil; s.together {
		for _, f := range l.functions {
			f.whole = inseparable
		}
		s.adopt(l)
	}
	return s.together, nil
}

// try runs the functions with the hook, and if they fail, without.
func (s *Subject) try(ctx context.Context, pattern string, names ...string) (listing, error) {
	args := append(gotest.Args(pattern, s.lab.sampleTime.String()), "-test.v") // only -v tells of a skip
	r, err := s.run(ctx, s.first, args, nil, s.unhooked == "")
	uncut := ""
	if failure, failed := errors.AsType[*gotest.Failure](err); failed && s.unhooked == "" {
		uncut = whyUncut(failure)
		r, err = s.run(ctx, s.first, args, nil, false)
	}
	l := listing{run: r}
	for _, name := range names {
		l.functions = append(l.functions, &function{name: name, uncut: uncut})
	}
	if failure, failed := errors.AsType[*gotest.Failure](err); failed {
		l.run, l.failure, err = nil, failure, nil
	}
	return l, err
}

func whyUncut(failure *gotest.Failure) string { return "in chunks, " + failure.Why }

func (s *Subject) adopt(l listing) {
	if l.failure != nil {
		s.fail(l.functions, l.failure)
		return
	}
	for _, gap := range l.run.Gaps {
		gap.Package = s.ImportPath
		s.gaps, s.Gaps = gap.AppendSkip(s.gaps), append(s.Gaps, gap)
	}
	for line := range strings.Lines(string(l.run.Text)) {
		key, _, _ := strings.Cut(line, " ")
		if slices.Contains([]string{"goos:", "goarch:", "pkg:", "cpu:", "Unit"}, key) && !slices.Contains(s.header, line) {
			s.header = append(s.header, line)
		}
	}
	add := func(b *Benchmark) {
		for _, f := range l.functions {
			if f.holds(b.Name) && (b.function == nil || len(f.name) > len(b.function.name)) {
				b.function, f.usual = f, l.run.Elapsed
			}
		}
		if b.function != nil {
			s.Benchmarks = append(s.Benchmarks, b)
		}
	}
	for _, series := range l.run.Others {
		b := &Benchmark{Name: series.Name}
		if fields := strings.Fields(l.run.line(series.Name)); len(fields) > 1 {
			b.iterations, _ = strconv.Atoi(fields[1]) // without it, testing finds b.N
		}
		for _, name := range b.ownNames() {
			// One stall of the host can end testing's search for b.N far too early.
			if chunks := l.run.chunks[name]; chunks != nil {
				b.iterations = max(b.iterations, chunks.IterationsIn(s.lab.sampleTime))
			}
		}
		add(b)
	}
	for _, run := range l.run.Runs {
		for _, line := range run.Facts {
			if c := line.Case; c != nil {
				add(&Benchmark{Name: c.Benchmark, kernel: c.Kernel})
			}
		}
	}
}

func (f *function) holds(benchmark string) bool {
	rest, found := strings.CutPrefix("Benchmark"+benchmark, f.name)
	return found && (rest == "" || rest[0] == '/' || rest[0] == '-')
}

// fail records that the functions have no result, in a way that the gate cannot pass.
func (s *Subject) fail(functions []*function, failure *gotest.Failure) {
	for _, f := range functions {
		gap := benchtext.Gap{Package: s.ImportPath, Name: strings.TrimPrefix(f.name, "Benchmark"), Reason: failure.Why}
		s.gaps = gap.AppendFailure(s.gaps)
	}
	for _, b := range s.Benchmarks {
		b.Failed = b.Failed || slices.Contains(functions, b.function)
	}
	name := functions[0].name
	if len(functions) > 1 {
		name = "a benchmark"
	}
	s.Failures = append(s.Failures, fmt.Errorf("%s of %s: %w", name, s.ImportPath, failure))
}
