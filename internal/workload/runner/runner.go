// Package runner builds the user's benchmarks, runs them as `go test -bench` does, and records what they print.
// It judges nothing: a [Judge] tells it which benchmarks need more samples.
//
// A side is one version of the code. A [Subject] is one package on every side. In a round, each side runs the
// package's benchmarks in one process, in their usual order, from a binary whose functions lie in a new
// order. A sample is one benchmark's result in one round, so the sides' nth samples are a pair.
//
// The sides go through a benchmark together, a step at a time (lockstep.go), and within a step they take turns
// of a few milliseconds (turns.go). All then meet the same neighbours. A benchmark's first sample is as long as
// `go test` makes it, and later ones are shorter as long as they agree with it (fidelity.go).
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ridgeline-go/ridgeline/internal/measure/quiet"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// DefaultMaxTime is how long sampling may take unless the user says otherwise.
const DefaultMaxTime = 10 * time.Minute

// Options says what to run. It is what the commands that run benchmarks have in common.
type Options struct {
	Dir      string // "" for the current folder
	Packages []string
	Tags     string
	// TestFlags are spelled as for `go test`, and override those in GOFLAGS.
	TestFlags []string
	MaxTime   time.Duration
	Progress  func(message string)
}

// Runner is for one goroutine at a time, but for building.
type Runner struct {
	Options
	Flags gotest.Flags
	Tool  gotest.Tool
	// Probes has each sample followed by a search for its quiet cycles.
	Probes bool
	// MostStretches bounds that search. Each stretch is on another CPU, and as long as a short run.
	MostStretches int
	// HasSides must be set before the first build if a subject will have more than one.
	HasSides bool
	// OnlyCounts has short runs of one layout give allocs/op, and nothing else.
	OnlyCounts bool
	// OneLayout spares the linking of each round. Stacks and heaps still move.
	OneLayout bool
	// LongestRun, unless 0, is how long one benchmark may take in one round before it is killed.
	LongestRun time.Duration
	// FirstLayout is added to the number of each round after the first, to choose its layout.
	FirstLayout int

	pattern   benchmatch.Pattern
	gauge     quiet.Gauge
	preparing sync.Mutex              // guards the next two
	hooks     map[string]preparedHook // by GOROOT
	builds    int
	hungSlack time.Duration // shorter in tests
	// linkingShare is each sample's part of the time that this round took to link. No short
	// run is shorter, since few samples would otherwise leave most of a round to the linker.
	linkingShare time.Duration
}

// New refuses flags that are not valid.
func New(ctx context.Context, scratch *process.Scratch, options Options) (*Runner, error) {
	options.MaxTime = cmp.Or(options.MaxTime, DefaultMaxTime)
	var telling sync.Mutex // builds run side by side
	tell := options.Progress
	options.Progress = func(message string) {
		telling.Lock()
		defer telling.Unlock()
		if tell != nil {
			tell(message)
		}
	}
	r := &Runner{
		Options: options, Tool: gotest.Tool{Scratch: scratch, Tags: options.Tags},
		gauge: quiet.Gauge{Floor: quiet.FloorHere()}, hooks: map[string]preparedHook{}, hungSlack: hungSlack, MostStretches: mostStretches,
	}
	ctx, cancel := r.limitBuilding(ctx)
	defer cancel()
	goflags, err := r.Tool.Go(ctx, r.Dir, "env", "GOFLAGS")
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	if r.Flags, err = gotest.ParseFlags(goflags, r.TestFlags); err != nil {
		return nil, err
	}
	r.pattern, err = benchmatch.Compile(r.Flags.Bench)
	return r, err
}

// limitBuilding bounds one use of the go command, which can wait for a lock or a network for ever.
func (r *Runner) limitBuilding(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(r.MaxTime, DefaultMaxTime))
}

// MayMatch reports whether a package has a benchmark function that the pattern can match.
func (r *Runner) MayMatch(pkg gotest.Package) bool {
	return pkg.Unlisted || slices.ContainsFunc(pkg.Benchmarks, r.pattern.MayMatch)
}

// Functions returns those of a package that the flags let run, each name once.
func (r *Runner) Functions(pkg gotest.Package) (functions []string) {
	skip, _ := benchmatch.Compile(r.Flags.Skip) // the flags have been checked
	for _, function := range pkg.Benchmarks {
		isSkipped := r.Flags.Skip != "" && skip.Match(strings.TrimPrefix(function, "Benchmark"))
		if r.pattern.MayMatch(function) && !isSkipped && !slices.Contains(functions, function) {
			functions = append(functions, function)
		}
	}
	return functions
}

// OpenAll builds the packages of the options as the only side. It goes on past one that does not build.
func (r *Runner) OpenAll(ctx context.Context) (subjects []*Subject, err error) {
	listing, cancel := r.limitBuilding(ctx)
	defer cancel()
	all, err := r.Tool.List(listing, r.Dir, r.Packages...)
	if err != nil {
		return nil, err
	}
	packages := slices.DeleteFunc(slices.Clone(all), func(p gotest.Package) bool { return !r.MayMatch(p) })
	if len(packages) == 0 {
		return nil, noMatch(r.Flags.Bench, all)
	}
	for i, pkg := range packages {
		r.Progress(fmt.Sprintf("building %s (%d of %d)", pkg.ImportPath, i+1, len(packages)))
		build, err := r.Build(ctx, pkg)
		if ctx.Err() != nil {
			return subjects, ctx.Err()
		}
		if err != nil {
			build = &Build{Package: pkg, unbuilt: true, Failures: []error{err}}
		}
		subjects = append(subjects, r.NewSubject(build))
	}
	return subjects, nil
}

func noMatch(pattern string, packages []gotest.Package) error {
	where := "those packages"
	if len(packages) == 1 {
		where = packages[0].ImportPath
	}
	var names []byte
	for _, pkg := range packages {
		for _, name := range pkg.Benchmarks {
			names = fmt.Appendln(names, name)
		}
	}
	return fmt.Errorf("no benchmark in %s matches %q. There are:\n%s", where, pattern, cmp.Or(process.Excerpt(names), "none"))
}

// Judge is called between rounds. It returns the benchmarks that need another sample.
type Judge func() map[record.BenchmarkID]bool

// Goal says when a benchmark has enough samples.
type Goal struct {
	Least int
	// Judge, unless nil, asks for more, up to Most.
	Judge Judge
	Most  int
	// Deadline ends the sampling, but not before every benchmark has run once. The context's own ends it at once.
	Deadline time.Time
	// AfterRound, unless nil, is called while nothing else runs.
	AfterRound func()
}

// Forecast returns about how long one benchmark takes for that many samples on each of some sides.
func (r *Runner) Forecast(samples, sides int) time.Duration {
	later := r.length()
	if r.Flags.BenchTime.String() == "" && !r.OnlyCounts {
		later = shortLength
	}
	return time.Duration(float64(sides) * (1 + warmUpShare) * float64(r.length()+time.Duration(samples-1)*later))
}

// Sample takes rounds until the goal is met. Whatever its error, the subjects keep the samples that were finished.
func (r *Runner) Sample(ctx context.Context, subjects []*Subject, goal Goal) error {
	limited := ctx
	if !goal.Deadline.IsZero() {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, goal.Deadline)
		defer cancel()
	}
	for {
		var wanted map[record.BenchmarkID]bool
		if goal.Judge != nil && slices.ContainsFunc(subjects, func(s *Subject) bool { return s.round > 0 }) {
			wanted = goal.Judge()
		}
		due := slices.DeleteFunc(slices.Clone(subjects), func(s *Subject) bool { return !s.plan(goal, wanted) })
		if len(due) == 0 {
			return nil
		}
		within := limited
		if slices.ContainsFunc(due, (*Subject).isUnlisted) {
			within = ctx
		}
		if err := r.takeRound(within, due); err != nil {
			return cmp.Or(within.Err(), err)
		}
		if goal.AfterRound != nil {
			goal.AfterRound()
		}
	}
}

func (r *Runner) takeRound(ctx context.Context, subjects []*Subject) error {
	// Nothing is timed while anything links.
	var linking errgroup.Group
	linking.SetLimit(runtime.GOMAXPROCS(0))
	start, samples := time.Now(), 0
	for _, s := range subjects {
		for _, build := range s.runnable() {
			samples += s.samplesWanted()
			if s.round > 0 && r.OneLayout {
				build.layout = s.round
			} else if s.round > 0 && !r.OnlyCounts {
				linking.Go(func() error { return build.relink(ctx, r.FirstLayout+s.round) })
			}
		}
	}
	if err := errors.Join(linking.Wait(), ctx.Err()); err != nil {
		return err
	}
	if r.Probes { // whose chunks fill a round too
		samples *= 2
	}
	r.linkingShare = time.Since(start) / time.Duration(max(1, samples))
	for _, s := range subjects {
		if err := s.takeRound(ctx); err != nil {
			return err
		}
	}
	return nil
}
