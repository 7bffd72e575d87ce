package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/origin"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// ImportOptions say where a profile's code is. Without packages, nothing is run.
type ImportOptions struct {
	Packages []string
	Tags     string
	Own      []gotest.Pattern
	// MaxTime is for building the packages and running their benchmarks.
	MaxTime time.Duration
}

// Import surveys a pprof profile. Its result has only text.
func Import(ctx context.Context, p *pprofile.Imported, options ImportOptions) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, options.MaxTime)
	defer cancel()
	request := origin.Request{Packages: options.Packages, Own: options.Own}
	if len(options.Packages) > 0 {
		scratch, err := process.NewScratch()
		if err != nil {
			return Result{}, err
		}
		defer scratch.Close()
		request.Tool = gotest.Tool{Scratch: scratch, Tags: options.Tags}
	}
	code, err := origin.Find(ctx, p, request)
	if err != nil {
		return Result{}, err
	}
	doubts := code.Quote(ctx)
	var surveys []*explain.Imported
	for _, m := range p.Measures {
		imported, err := explain.Import(p, m, doubts, tuning.Default())
		if err != nil {
			return Result{}, err
		}
		if imported != nil {
			surveys = append(surveys, imported)
		}
	}
	if len(surveys) == 0 {
		return Result{}, errors.New("the profile has no samples")
	}
	var failure error
	if len(options.Packages) > 0 {
		failure = noteUnbenchmarked(ctx, code, surveys)
	}
	var text bytes.Buffer
	for _, imported := range surveys {
		failure = errors.Join(failure, writeImported(&text, imported))
	}
	return Result{Text: append(text.Bytes(), "PASS\n"...)}, failure
}

func noteUnbenchmarked(ctx context.Context, code *origin.Origin, surveys []*explain.Imported) error {
	var busy []string
	for _, imported := range surveys {
		for _, f := range imported.Busy {
			busy = append(busy, f.Name)
		}
	}
	notRun, notFound, err := code.Unbenchmarked(ctx, busy)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("--max-time ran out")
	}
	if err != nil {
		return fmt.Errorf("which functions the benchmarks run is not known: %w", err)
	}
	for _, imported := range surveys {
		among := func(names []string) []explain.BusyFunction {
			return slices.DeleteFunc(slices.Clone(imported.Busy), func(f explain.BusyFunction) bool { return !slices.Contains(names, f.Name) })
		}
		if len(imported.Busy) > 0 {
			imported.Caveats = append(imported.Caveats, explain.Unbenchmarked{NotRun: among(notRun), NotFound: among(notFound)})
		}
	}
	return nil
}

func writeImported(text *bytes.Buffer, imported *explain.Imported) (err error) {
	survey := imported.Survey
	survey.Benchmark, survey.Notes = "Profile/"+string(survey.Measure), phrase.Sentences(imported.Caveats)
	metrics := fmt.Sprintf("%.0f %s", imported.Total, record.TimeUnit)
	if survey.Measure.IsOfHeap() {
		metrics = fmt.Sprintf("%.0f %s\t%.0f %s", imported.Total, record.BytesUnit, imported.Objects, record.AllocsUnit)
	}
	fmt.Fprintf(text, "source: survey\nBenchmark%s\t1\t%s\n", survey.Benchmark, metrics)
	for _, line := range survey.Split() {
		err = errors.Join(err, line.Write(text))
	}
	text.WriteString("source:\n")
	return err
}
