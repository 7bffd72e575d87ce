package apitest

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline"
	"github.com/ridgeline-go/ridgeline/roofline"
)

func brief(bench string) ridgeline.Options {
	return ridgeline.Options{Bench: bench, Count: 2, SampleTime: time.Millisecond}
}

// affinities returns the distinct CPU lists of this process's threads, on Linux.
func affinities() (lists []string) {
	paths, _ := filepath.Glob("/proc/self/task/*/status")
	for _, path := range paths {
		if status, err := os.ReadFile(path); err == nil {
			lists = append(lists, string(regexp.MustCompile(`Cpus_allowed_list:.*`).Find(status)))
		}
	}
	slices.Sort(lists)
	return slices.Compact(lists)
}

func TestMeasureLeavesTheProcessAsItWas(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(77))
	before, options := affinities(), brief("Memory/L1//read|Compute/float32|Latency/L1")
	options.Progress = func(int, int) {
		if percent := debug.SetGCPercent(77); percent != 77 {
			t.Errorf("the collector is set to %d during the run", percent)
		}
		runtime.GC()
	}
	p, err := ridgeline.Measure(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if after := affinities(); runtime.GOMAXPROCS(0) != 1 || !slices.Equal(before, after) {
		t.Errorf("GOMAXPROCS is %d, and affinities went from %q to %q", runtime.GOMAXPROCS(0), before, after)
	}
	ridge := p.Roofline[roofline.Float32][roofline.Physical][roofline.L1]
	if n := len(p.Measurements()); n != 6 || ridge.Intensity <= 0 || p.Metadata.Diagnostics.Partial {
		t.Errorf("got %d measurements, ridge %+v and %+v", n, ridge, p.Metadata.Diagnostics)
	}
}

func TestCancelKeepsTheSamplesSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := brief("Compute/float32/single")
	options.Count = 1000
	options.Progress = func(done, _ int) {
		if done == 3 {
			cancel()
		}
	}
	p, err := ridgeline.Measure(ctx, options)
	if !errors.Is(err, context.Canceled) || p == nil {
		t.Fatalf("got %v, %v", p, err)
	}
	if n := len(p.Compute[roofline.Float32][roofline.Single].Samples); n != 3 ||
		!strings.Contains(p.Warnings[0], "3 of 1000 rounds") {
		t.Errorf("got %d samples and %q", n, p.Warnings)
	}
	if p, err := ridgeline.Measure(ctx, options); p != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("with an ended context, got %v, %v", p, err)
	}
}

func TestConcurrentRunsTakeTurns(t *testing.T) {
	var order []int // unguarded, so that the race detector sees any overlap too
	var runs sync.WaitGroup
	for id := range 3 {
		runs.Go(func() {
			options := brief("Compute/float")
			options.Progress = func(int, int) { order = append(order, id) }
			if err := ridgeline.Run(t.Context(), options, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if turns := slices.Compact(order); len(turns) != 3 {
		t.Errorf("the runs sampled in the order %v", turns)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestAWriteErrorEndsTheRun(t *testing.T) {
	if err := ridgeline.Run(t.Context(), brief("Compute/float32/single"),
		fullDisk{}); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func TestPlainGoIsLabelled(t *testing.T) {
	options := brief("Memory/L1/single/read")
	options.Kernels = []string{"go_read"}
	p, err := ridgeline.Measure(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if setup := p.Memory[roofline.L1][roofline.Single].Read.Setup; !setup.PlainGo ||
		!strings.Contains(strings.Join(p.Warnings, " "), "not a roof") {
		t.Errorf("got %+v and %q", setup, p.Warnings)
	}
}

func TestAPanicInProgressFreesTheWorkers(t *testing.T) {
	before := runtime.NumGoroutine()
	func() {
		defer func() { _ = recover() }()
		options := ridgeline.Options{Quick: true, Bench: "Clock", Progress: func(int, int) { panic("the caller's") }}
		t.Error("Progress was not called:", ridgeline.Run(t.Context(), options, io.Discard))
	}()
	for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), before)
		}
	}
}
