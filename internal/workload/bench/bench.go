// Package bench stands in for `go test -bench`. It has the runner sample the
// user's benchmarks, and writes ordinary benchmark text that names the commit.
package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// Ten samples on each side let one change in thousands be significant. The most ends the search for a quiet core.
const leastSamples, mostSamples = 10, 30

// Options says what to sample.
type Options struct {
	runner.Options
	// Judge returns the benchmarks in a text whose figures are not yet certain enough.
	Judge func(text []byte) map[record.BenchmarkID]bool
	// AfterRound, unless nil, is called with the text so far, while nothing else runs.
	AfterRound func(text []byte)
}

// Result is what was sampled.
type Result struct {
	Text []byte
	// OutOfTime says that MaxTime ended the sampling.
	OutOfTime bool
	// Failures quotes each package that did not build, and each benchmark that failed or hung.
	Failures []error
}

// Run returns the samples so far even with an error.
func Run(ctx context.Context, options Options) (result Result, err error) {
	scratch, err := process.NewScratch()
	if err != nil {
		return result, err
	}
	defer scratch.Close()
	r, err := runner.New(ctx, scratch, options.Options)
	if err != nil {
		return result, err
	}
	r.Probes = true
	started := time.Now()
	commit, modified := commitOf(ctx, scratch, r.Dir)
	subjects, err := r.OpenAll(ctx)
	if err != nil {
		return result, err
	}
	text := func(cutShort bool) []byte {
		facts := runner.Facts(subjects, 0)
		facts.Timestamp, facts.Commit, facts.Modified, facts.CutShort = started.UnixNano(), commit, modified, cutShort
		var head bytes.Buffer
		_ = record.Line{Sampling: &facts}.Write(&head) // it is short
		return append(append(head.Bytes(), record.SamplingUnitLines()...), runner.Text(subjects, 0, r.Flags.Count)...)
	}
	goal := runner.Goal{Least: cmp.Or(r.Flags.Count, leastSamples), Most: mostSamples, Deadline: time.Now().Add(r.MaxTime)}
	if r.Flags.Count == 0 && options.Judge != nil {
		goal.Judge = func() map[record.BenchmarkID]bool { return options.Judge(text(true)) }
	}
	if options.AfterRound != nil {
		goal.AfterRound = func() { options.AfterRound(text(true)) }
	}
	err = r.Sample(ctx, subjects, goal)
	result = Result{Text: text(err != nil), Failures: runner.Failures(subjects, 0)}
	if result.OutOfTime = ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded); result.OutOfTime {
		err = nil
	}
	return result, err
}

// commitOf returns "" outside a git repository.
func commitOf(ctx context.Context, scratch *process.Scratch, dir string) (commit string, modified bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	git := func(args ...string) string {
		output, err := scratch.Output(ctx,
			process.Command{Dir: dir, Args: append([]string{"git", "--no-optional-locks"}, args...)})
		if err != nil {
			return ""
		}
		return output
	}
	return git("rev-parse", "--verify", "HEAD"), git("status", "--porcelain", "--untracked-files=no") != ""
}
