// Package ridgeline measures what a processor delivers: bandwidth and latency
// at each memory level and arithmetic throughput for each dtype, on one core
// and on all.
//
// `go test -bench=. -count=12` in this package runs the suite. [Run] and
// [Measure] do the same from a program.
package ridgeline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/report"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Options selects what to measure. The zero value is the whole suite.
type Options struct {
	// Bench selects cases as `go test -bench` does, part by part.
	Bench string
	// Count is the number of samples of each case; 0 means 12.
	Count int
	// SampleTime is the length of a sample; 0 means 6 ms, and less once a figure is known.
	SampleTime time.Duration
	// Quick makes those defaults 6 and 3 ms, and leaves out the ceilings and the sweep.
	Quick bool
	// Deep adds loaded latency, the TLB, core-to-core latency, NUMA and more, and the logical policy.
	Deep bool
	// Policies limits the policies; empty means all that the host has.
	Policies []roofline.Policy
	// CPU is where the single policy runs; nil picks a core of the fastest class.
	CPU *int
	// Budget caps the bytes of all buffers; 0 means half of what is available.
	Budget int64
	// SkipLatency leaves out the latency cases.
	SkipLatency bool
	// Caches overrides the size in bytes of one instance of L1, L2 or L3.
	Caches map[roofline.Level]int64
	// Kernels fixes kernels without a trial. Each entry is "NAME", or
	// "REGEXP=NAME" for only the cases whose names match.
	Kernels []string
	// Progress, unless nil, is called after each sample.
	Progress func(done, total int)
}

// turn lets one run at a time have the processor, which all callers share.
var turn = make(chan struct{}, 1) //nolint:gochecknoglobals // a process-wide lock

// Run measures this host and writes Go benchmark text to w. Concurrent calls
// take turns. If ctx ends, the text so far is a valid partial run and the
// error wraps ctx's.
//
// While it runs, GOMAXPROCS is at least one more than the number of workers.
// Afterwards that and every thread's affinity are as they were.
func Run(ctx context.Context, options Options, w io.Writer) error {
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	plan, err := measure.PlanHere(ctx, measure.Options(options))
	if err != nil {
		return err
	}
	return measure.Run(ctx, plan, w)
}

// Measure is [Run], with the text turned into a profile. If ctx ends after the
// first sample, it returns both a partial profile and the error.
func Measure(ctx context.Context, options Options) (*report.Profile, error) {
	var text bytes.Buffer
	runErr := Run(ctx, options, &text)
	profile, err := report.Read(&text)
	if err != nil && runErr != nil {
		return nil, runErr
	}
	return profile, errors.Join(runErr, err)
}
