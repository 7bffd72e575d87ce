package collect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/hook"
)

const (
	// heapRun is long enough for what a benchmark allocates only now and then.
	heapRun = 300 * time.Millisecond
	// heapSamples take about 0.1 s, and give a site with a hundredth of the bytes to within 3%.
	heapSamples = 100_000
)

// SampleHeap finds where the benchmark allocates while its timer runs, if it does.
func (b *Benchmark) SampleHeap(ctx context.Context) error {
	const shareOfTimeLeft = 4
	switch needed := b.untimed + 2*b.each(b.profiled.Wall) + heapRun; {
	case !b.build.IsHooked():
		leaveOut(b.Workload, evidence.HeapSampling, errors.New("this release of Go cannot be made to sample them only while the timer runs"))
	case b.timed.AllocatedBytes(b.side) < 1:
	case shareOfTimeLeft*needed > b.timeLeft(ctx):
		leaveOut(b.Workload, evidence.HeapSampling, errors.New("there was no time to sample them; raise --max-time"))
	default:
		b.Progress(b.label + ": sampling its allocations")
		err := b.whyEnded(ctx, b.sampleHeap(ctx, b.planHeap()))
		fail(b.Workload, evidence.HeapSampling, err)
		return err
	}
	return nil
}

func (b *Benchmark) planHeap() hook.HeapSampling {
	const smallestObject, mostIterations = 16, 1e9
	p, bytes := b.profiled, b.timed.AllocatedBytes(b.side)
	iterations := float64(p.Iterations) * min(1, float64(heapRun)/float64(max(1, p.Wall)))
	if fixed := b.timed.Alone(b.side).BenchTime.Iterations; fixed > 0 {
		iterations = float64(fixed - 1) // after the first, which is not sampled
	}
	rate := bytes * iterations / heapSamples
	// The runtime takes a sample at each change of the rate, which would count for far too many.
	if stopsOften := p.Spans > mostSpans; stopsOften {
		iterations = min(iterations*float64(p.Wall)/float64(max(1, p.Wall+b.untimed)), heapSamples*smallestObject/bytes)
		rate = 1
	} else if rate < smallestObject {
		rate = 1
	}
	return hook.HeapSampling{Iterations: int(max(1, min(iterations, mostIterations))), Rate: int(min(rate, math.MaxInt32))}
}

func (b *Benchmark) sampleHeap(ctx context.Context, plan hook.HeapSampling) error {
	path, sampled, flags := filepath.Join(b.scratch.Dir, "heap"), b.binary, b.timed.Alone(b.side)
	request, benchTime := plan.Request()
	sampled.Env, flags.BenchTime = slices.Concat(sampled.Env, request), benchTime
	if _, err := sampled.Run(ctx, append(flags.Args(), "-test.memprofile="+path)...); err != nil {
		return fmt.Errorf("run alone for its allocations, %w", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	heap, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("its heap profile: %w", err)
	}
	b.Heap = &evidence.Heap{Iterations: plan.Iterations}
	for _, s := range heap.Sample {
		frames := framesOf(s.Location)
		objects, bytes := plan.Scale(s.Value[0], s.Value[1])
		if len(frames) == 0 || objects == 0 || hook.IsTheHooks(frames[0].Function) {
			continue
		}
		allocated := evidence.Allocated{Stack: b.stackOf(frames, 0), Objects: objects, Bytes: bytes}
		if at := s.Location[0]; at.Mapping != nil {
			call := b.Target.table.SiteAt(b.binary.Path, at.Address-at.Mapping.Start+at.Mapping.Offset)
			allocated.By, allocated.Type = b.Target.table.Allocation(call, b.Arch)
		}
		b.Heap.Allocated = append(b.Heap.Allocated, allocated)
	}
	return nil
}

// framesOf takes a stack of a pprof profile.
func framesOf(stack []*profile.Location) (frames []hook.Frame) {
	for _, location := range stack {
		for i, line := range location.Line {
			frames = append(frames, hook.Frame{
				Address: location.Address, Inlined: i < len(location.Line)-1,
				Function: evidence.WithoutTypeArguments(line.Function.Name),
				File:     line.Function.Filename, Line: int(line.Line),
			})
		}
	}
	return frames
}
