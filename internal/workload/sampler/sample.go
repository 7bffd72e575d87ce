package sampler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

// run is one process.
type run struct {
	*gotest.Result
	chunks map[string]*hook.Series
}

func (s *Subject) run(ctx context.Context, binary gotest.Binary, args []string,
	iterations map[string]int, hooked bool) (r *run, err error) {
	path, width := s.stem+".chunks", 0.0
	if iterations != nil { // a listing has no use for quiet chunks
		width = s.lab.gauge.FullWidth()
	}
	if hooked {
		if binary.Env, err = hook.Request(path, iterations, width); err != nil {
			return nil, err
		}
	}
	r = &run{}
	if r.Result, err = binary.Run(ctx, args...); err != nil || !hooked {
		return r, err
	}
	r.chunks, err = hook.Read(path)
	for _, series := range r.chunks {
		s.lab.gauge.Observe(series.Probes())
	}
	return r, err
}

// line returns a benchmark's result line without its end, or "".
func (r *run) line(name string) string {
	for line := range strings.Lines(string(r.Text)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "Benchmark"+name {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// ownNames returns what testing may call a benchmark. Whether its name ends in
// GOMAXPROCS or in a number of its own cannot be told.
func (b *Benchmark) ownNames() []string {
	base, _ := record.SplitProcs(b.Name)
	return []string{"Benchmark" + base, "Benchmark" + b.Name}
}

// Batches parts benchmarks into those that one process runs.
func (s *Subject) Batches(benchmarks []*Benchmark) (batches [][]*Benchmark) {
	for i, b := range benchmarks {
		if i == 0 || b.kernel != "" || !s.together && b.function != benchmarks[i-1].function {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], b)
	}
	return batches
}

// A sample has hung once it has taken hungFactor times as long as usual and
// hungSlack more. When a time limit ends it sooner, lateSlack is enough to say so.
const (
	hungFactor = 10
	hungSlack  = time.Minute
	lateSlack  = time.Second
)

// Sample runs benchmarks on the binary that was linked last. One that gives no sample has failed.
func (s *Subject) Sample(ctx context.Context, benchmarks []*Benchmark, round int) error {
	for _, batch := range s.Batches(benchmarks) {
		if err := s.sampleBatch(ctx, batch, round); err != nil {
			return err
		}
	}
	return nil
}

func (s *Subject) sampleBatch(ctx context.Context, batch []*Benchmark, round int) error {
	var functions []*function
	for _, b := range batch {
		if !slices.Contains(functions, b.function) {
			functions = append(functions, b.function)
		}
	}
	usual, start := functions[0].usual, time.Now()
	limited, cancel := context.WithTimeout(ctx, hungFactor*usual+hungSlack)
	defer cancel()
	r, err := s.runBatch(limited, batch)
	if failure, failed := errors.AsType[*gotest.Failure](err); failed && batch[0].kernel == "" {
		// It passed when it was listed, so it may need the benchmarks before it, or to be left whole.
		for _, f := range functions {
			f.whole, f.uncut = true, whyUncut(failure)
		}
		r, err = s.runBatch(limited, batch)
	}
	failure, failed := errors.AsType[*gotest.Failure](err)
	switch took := time.Since(start); {
	case failed:
		s.fail(functions, failure)
	case errors.Is(err, context.DeadlineExceeded) && took > hungFactor*usual+lateSlack:
		s.fail(functions, &gotest.Failure{
			Why:    "it hung, and was killed",
			Output: fmt.Sprintf("a sample had taken %v, and now ran for %v", usual.Round(time.Millisecond), took.Round(time.Second)),
		})
	case err != nil:
		return err
	default:
		for _, b := range batch {
			s.keep(b, r, round)
		}
		return nil
	}
	return ctx.Err()
}

func (s *Subject) runBatch(ctx context.Context, batch []*Benchmark) (*run, error) {
	if batch[0].kernel != "" {
		return s.run(ctx, s.current, s.suiteArgs(batch[0]), nil, false)
	}
	var patterns []string
	iterations, hooked := map[string]int{}, s.unhooked == ""
	for _, b := range batch {
		patterns = append(patterns, gotest.Only(b.Name))
		hooked = hooked && b.function.uncut == ""
		for _, name := range b.ownNames() {
			iterations[name] = b.iterations
		}
	}
	pattern, f := strings.Join(patterns, "|"), batch[0].function
	const longestPattern = 16 << 10 // well within every system's limit on arguments
	isAll := !slices.ContainsFunc(s.Benchmarks, func(b *Benchmark) bool {
		return (s.together || b.function == f) && !slices.Contains(batch, b)
	})
	switch whole := f.whole || isAll || len(pattern) > longestPattern; {
	case whole && s.together:
		pattern = s.lab.bench
	case whole:
		pattern = s.lab.pattern.Within(f.name)
	}
	args := append(gotest.Args(pattern, s.lab.sampleTime.String()), "-test.benchmem")
	return s.run(ctx, s.current, args, iterations, hooked)
}

// suiteArgs pins the kernel, since a trial in each process would split the samples.
func (s *Subject) suiteArgs(b *Benchmark) []string {
	return append(gotest.Args(gotest.Only(b.Name), s.lab.sampleTime.String()), "-ridgeline.kernel="+b.kernel)
}

func (s *Subject) keep(b *Benchmark, r *run, round int) {
	taken := &sample{round: round, text: r.line(b.Name)}
	if b.kernel != "" {
		taken.text = string(r.Text) // a run of the suite, with its facts
	} else if series := r.Series(b.Name); series != nil {
		taken.nanos = series.Values(record.TimeUnit)
	}
	if taken.text == "" {
		gap := benchtext.Gap{Package: s.ImportPath, Name: b.Name, Reason: "it ran at first, but gave no result alone or later"}
		s.gaps, b.Failed = gap.AppendFailure(s.gaps), true
		return
	}
	for _, name := range b.ownNames() {
		if r.chunks[name] != nil {
			taken.chunks = r.chunks[name]
		}
	}
	b.samples = append(b.samples, taken)
}
