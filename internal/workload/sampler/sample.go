package sampler

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	// narrowed says that it left out some sub-benchmarks or functions that ran beside these at first.
	narrowed bool
}

func (s *Subject) run(ctx context.Context, binary gotest.Binary, args []string,
	iterations map[string]int, hooked bool) (r *run, err error) {
	path, width := s.stem+".chunks", 0.0
	if iterations != nil { // a listing has no use for quiet chunks
		width = s.lab.gauge.FullWidth()
	}
	if hooked {
		if binary.Env, err = hook.Request(path, iterations, width, s.layout); err != nil {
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

// isUnlikeBefore reports whether a benchmark's time is further from its first than a sibling could make it.
func (r *run) isUnlikeBefore(b *Benchmark) bool {
	const alike = 2.5
	series := r.Series(b.Name)
	if series == nil || len(b.samples) == 0 || len(b.samples[0].nanos) == 0 || len(series.Values(record.TimeUnit)) == 0 {
		return false
	}
	ratio := series.Values(record.TimeUnit)[0] / b.samples[0].nanos[0]
	return r.narrowed && (ratio > alike || ratio < 1/alike)
}

// ownNames returns what testing may call a benchmark. Whether its name ends in
// GOMAXPROCS or in a number of its own cannot be told.
func (b *Benchmark) ownNames() []string {
	base, _ := record.SplitProcs(b.Name)
	return []string{"Benchmark" + base, "Benchmark" + b.Name}
}

// Iterations returns the b.N of its usual run, by each name that testing may know it by.
func (b *Benchmark) Iterations() map[string]int {
	iterations := map[string]int{}
	for _, name := range b.ownNames() {
		iterations[name] = b.iterations
	}
	return iterations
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
	if err == nil && !functions[0].whole && slices.ContainsFunc(batch, r.isUnlikeBefore) {
		// It may work on what the benchmarks before it leave, and those were left out this time.
		for _, f := range functions {
			f.whole = true
		}
		r, err = s.runBatch(limited, batch)
	}
	failure, failed := errors.AsType[*gotest.Failure](err)
	switch took := time.Since(start); {
	case failed:
		s.fail(functions, failure)
	case errors.Is(err, context.DeadlineExceeded) && took > hungFactor*usual+lateSlack:
		s.fail(functions, &gotest.Failure{
			Why: "it hung, and was killed",
			Output: fmt.Sprintf("a sample had taken %v, and now ran for %v",
				usual.Round(time.Millisecond), took.Round(time.Second)),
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
		maps.Copy(iterations, b.Iterations())
	}
	pattern, f := strings.Join(patterns, "|"), batch[0].function
	const longestPattern = 16 << 10 // well within every system's limit on arguments
	isAll := !slices.ContainsFunc(s.Benchmarks, func(b *Benchmark) bool {
		return (s.together || b.function == f) && !slices.Contains(batch, b)
	})
	whole := f.whole || isAll || len(pattern) > longestPattern
	switch {
	case whole && s.together:
		pattern = s.lab.bench
	case whole:
		pattern = s.lab.pattern.Within(f.name)
	}
	args := append(gotest.Args(pattern, s.lab.sampleTime.String()), "-test.benchmem")
	r, err := s.run(ctx, s.current, args, iterations, hooked)
	if err == nil {
		r.narrowed = !whole
	}
	return r, err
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
		const why = "it ran at first, but gave no result later"
		s.gaps = benchtext.Gap{Package: s.ImportPath, Name: b.Name, Reason: why}.AppendSkip(s.gaps)
		s.Lost, b.Failed = append(s.Lost, b.Name), true
		return
	}
	for _, name := range b.ownNames() {
		if r.chunks[name] != nil {
			taken.chunks = r.chunks[name]
		}
	}
	b.samples = append(b.samples, taken)
}
