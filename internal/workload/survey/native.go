package survey

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

const (
	nativeSamples    = 6
	nativeSampleTime = 200 * time.Millisecond
)

// timing is a benchmark's native run.
type timing struct {
	*benchtext.Series
	busyCores float64
	// stretch is elapsed time over timed time: large if the benchmark keeps stopping its timer.
	stretch float64
	samples []sample
}

// sample is where the profiler found a thread.
type sample struct {
	address  uint64
	function string
	count    int64
}

func (s *surveyor) timeNatively(ctx context.Context, name string) (*timing, error) {
	path := filepath.Join(s.scratch.Dir, "cpu.pprof")
	result, err := s.binary.Run(ctx, append(gotest.Args(gotest.Only(name), nativeSampleTime.String()),
		fmt.Sprint("-test.count=", nativeSamples), "-test.cpuprofile="+path)...)
	if err != nil {
		return nil, err
	}
	series := result.Series(name)
	if series == nil || len(series.Values(record.TimeUnit)) == 0 {
		return nil, errors.New("run alone, it gave no ns/op, which a survey needs")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	cpu, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("its CPU profile: %w", err)
	}
	t := &timing{
		Series: series, busyCores: result.BusyCores,
		stretch: float64(result.Elapsed) / float64(nativeSamples*nativeSampleTime),
	}
	for _, s := range cpu.Sample {
		if len(s.Location) > 0 && len(s.Location[0].Line) > 0 {
			leaf := s.Location[0]
			t.samples = append(t.samples, sample{leaf.Address, leaf.Line[len(leaf.Line)-1].Function.Name, s.Value[0]})
		}
	}
	return t, nil
}

// iterationsToCount gives enough work to drown the timer's own and the first iteration's cold misses.
func (t *timing) iterationsToCount() int {
	const work = 20 * time.Millisecond
	return int(math.Ceil(float64(work) / (stats.Median(t.Values(record.TimeUnit)) * max(1, t.stretch/2))))
}
