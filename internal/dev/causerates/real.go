package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/analysis/placement"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

const (
	gonum  = "gonum.org/v1/gonum"
	xxhash = "github.com/cespare/xxhash/v2"
)

// realBenchmark is one that we did not write.
type realBenchmark struct{ pkg, name string }

func realBenchmarks() []realBenchmark {
	return []realBenchmark{
		{"sort", "SortInt1K"}, {"sort", "SortString1K"}, {"slices", "SortFuncStruct/Size1024"},
		{"strings", "Fields/Mixed/65536"}, {"strings", "SplitSingleByteSeparator"}, {"strings", "GenericMatch1"},
		{"strconv", "Quote"}, {"regexp", "MatchClass"}, {"regexp", "Compile/Hard"},
		{"encoding/json", "CodeUnmarshal"}, {"encoding/json", "UnmarshalMap"},
		{"compress/flate", "Decode/Newton/Default/1e5"}, {"compress/flate", "Encode/Newton/Default/1e5"},
		{"hash/fnv", "Fnv64aKB"}, {"container/heap", "Dup"}, {"fmt", "SprintfInt"},
		{gonum + "/floats", "DotLarge"}, {gonum + "/floats", "LogSumExpMed"}, {gonum + "/blas/gonum", "DgemmMedMedMed"},
		{xxhash, "Sum64/4KB"},
	}
}

func judgeRealCode(ctx context.Context, cases string) error {
	wanted, err := regexp.Compile(cases)
	if err != nil {
		return err
	}
	scratch, err := process.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	for _, args := range []string{"go mod init real", "go get -t " + gonum + "/blas/gonum@v0.17.0 " + gonum + "/floats@v0.17.0 " + xxhash + "@v2.3.0"} {
		if _, err := scratch.Output(ctx, process.Command{Dir: scratch.Dir, Args: strings.Fields(args)}); err != nil {
			return err
		}
	}
	fmt.Println("| benchmark | causes | unexplained | allocation | pprof's | seconds |\n|---|---|--:|--:|--:|--:|")
	var unexplained, apart, seconds []float64
	for _, b := range realBenchmarks() {
		if !wanted.MatchString(b.name) {
			continue
		}
		w, took, err := b.survey(ctx, scratch.Dir)
		if err != nil {
			fmt.Printf("| %s | failed: %.200q |\n", b.name, err)
			continue
		}
		var theirs float64
		if w.Allocations > 0 {
			if theirs, err = b.allocationByPprof(ctx, scratch); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
		open, ours := percentOf(w, record.Unexplained), percentOf(w, record.Allocation)
		unexplained, apart = append(unexplained, open), append(apart, math.Abs(ours-theirs))
		seconds = append(seconds, took.Seconds())
		fmt.Printf("| %s %s | %s | %.0f%% | %.0f%% | %.0f%% | %.1f |\n",
			filepath.Base(b.pkg), b.name, wording.Causes(w.Causes), open, ours, theirs, took.Seconds())
	}
	fmt.Println("\n| | median | greatest |\n|---|--:|--:|")
	row := func(what string, values []float64) {
		fmt.Printf("| %s | %.1f | %.1f |\n", what, stats.Median(values), slices.Max(append(values, 0)))
	}
	row("unexplained, %", unexplained)
	row("allocation, points from pprof's", apart)
	row("seconds after the build", seconds)
	return nil
}

func percentOf(w *placement.Workload, cause record.Cause) float64 {
	for _, f := range w.Causes {
		if f.Cause == cause {
			return 100 * f.Share
		}
	}
	return 0
}

// survey also returns the time from the first sample on.
func (b realBenchmark) survey(ctx context.Context, dir string) (*placement.Workload, time.Duration, error) {
	var start time.Time
	progress := func(message string) {
		if start.IsZero() && strings.HasPrefix(message, "round 1") {
			start = time.Now()
		}
	}
	workloads, err := surveyOf(ctx, runner.Options{
		Progress: progress, Dir: dir, Packages: []string{b.pkg}, TestFlags: []string{"-bench=" + gotest.Only(b.name)},
	})
	if err != nil {
		return nil, 0, err
	}
	return workloads[0], time.Since(start), nil
}

// allocationByPprof returns the percentage that `go tool pprof -focus` would give for the allocator and the collector.
func (b realBenchmark) allocationByPprof(ctx context.Context, scratch *process.Scratch) (float64, error) {
	focus := regexp.MustCompile(
		`mallocgc|gcBgMarkWorker|bgsweep|bgscavenge|gcWriteBarrier|wbBufFlush|bulkBarrier|gcStart|gcMark`)
	path := filepath.Join(scratch.Dir, "cpu.pprof")
	_, err := scratch.Output(ctx, process.Command{Dir: scratch.Dir, Args: []string{
		"go", "test", "-vet=off", "-run=^$", "-bench=" + gotest.Only(b.name), "-benchtime=5s", "-cpuprofile=" + path, b.pkg,
	}})
	if err != nil {
		return 0, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return 0, err
	}
	samples := func() (n float64) {
		for _, s := range p.Sample {
			n += float64(s.Value[0])
		}
		return n
	}
	all := samples()
	p.FilterSamplesByName(focus, nil, nil, nil)
	return 100 * samples() / all, nil
}
