package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/dev/modules"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/stats"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// realBenchmark is one that we did not write. Its module is "std", or has a version.
type realBenchmark struct {
	module, folder, name string
	scratch              *process.Scratch
	// keep starts the names of its files, and dir is its package's once that has been fetched.
	keep, dir string
}

// realResult is how one fared. Its shares are percentages.
type realResult struct {
	idle, busy *explain.Report
	oracle     oracle
	// seconds is for the idle survey after its build, and explaining for its saved evidence.
	seconds, explaining float64
	repeats             bool
}

func judgeRealCode(ctx context.Context, list, keep, cases string) error {
	wanted, err := regexp.Compile(cases)
	if err != nil {
		return err
	}
	rows, err := modules.ReadList(list, 3)
	if err != nil {
		return err
	}
	scratch, err := process.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	if keep == "" {
		keep = scratch.Dir
	}
	if keep, err = filepath.Abs(keep); err != nil {
		return err
	}
	fmt.Println("| benchmark | idle | busy | allocation | pprof's | a function, at most off by | model's error | seconds |\n|---|---|---|--:|--:|---|--:|--:|")
	var results []realResult
	for _, row := range rows {
		b := &realBenchmark{module: row[0], folder: row[1], name: row[2], scratch: scratch}
		if b.keep = filepath.Join(keep, regexp.MustCompile(`\W+`).ReplaceAllString(strings.Join(row, " "), "_")); !wanted.MatchString(b.name) {
			continue
		}
		r, err := b.measure(ctx)
		if err != nil {
			fmt.Printf("| %s | failed: %.200q |\n", b.name, err)
			continue
		}
		results = append(results, r)
		function, off := r.furthestFunction()
		fmt.Printf("| %s | %s | %s | %.0f%% | %.0f%% | %.1f, %s | %+.0f%% | %.1f |\n", b.name, phrase.Causes(r.idle.Causes), phrase.Causes(r.busy.Causes),
			percentOf(r.idle, record.Allocation), r.oracle.allocation, off, function, r.modelError(), r.seconds)
	}
	summarize(results)
	return nil
}

func summarize(results []realResult) {
	var same, repeats int
	for _, r := range results {
		if len(r.idle.Causes) > 0 && len(r.busy.Causes) > 0 && r.idle.Causes[0].Cause == r.busy.Causes[0].Cause {
			same++
		}
		if r.repeats {
			repeats++
		}
	}
	fmt.Printf("\nOf %d, the leading cause is the same on a busy host in %d. Saved evidence gives the same bytes in %d.\n", len(results), same, repeats)
	fmt.Println("\n| | median | greatest |\n|---|--:|--:|")
	row := func(what string, figure func(realResult) float64) {
		values := []float64{}
		for _, r := range results {
			values = append(values, math.Abs(figure(r)))
		}
		fmt.Printf("| %s | %.2f | %.2f |\n", what, stats.Median(values), slices.Max(append(values, 0)))
	}
	row("contention or allocation where there is none, %", realResult.madeUp)
	row("allocation, points from pprof's", func(r realResult) float64 { return percentOf(r.idle, record.Allocation) - r.oracle.allocation })
	row("a function, points from pprof's", func(r realResult) float64 { _, off := r.furthestFunction(); return off })
	row("unexplained, %", func(r realResult) float64 { return percentOf(r.idle, record.Unexplained) })
	row("the model's error before fitting, %", realResult.modelError)
	row("seconds after the build", func(r realResult) float64 { return r.seconds })
	row("seconds to explain saved evidence", func(r realResult) float64 { return r.explaining })
}

func percentOf(r *explain.Report, cause record.Cause) float64 {
	for _, f := range r.Causes {
		if f.Cause == cause {
			return 100 * f.Share
		}
	}
	return 0
}

func (r realResult) modelError() float64 {
	if r.idle.Model == nil {
		return 0
	}
	return 100 * r.idle.Model.Error
}

// madeUp returns the greatest share of a cause that neither pprof nor B/op shows, idle or busy.
func (r realResult) madeUp() (percent float64) {
	for _, report := range []*explain.Report{r.idle, r.busy} {
		if r.oracle.locking == 0 {
			percent = max(percent, percentOf(report, record.Contention))
		}
		if report.Median(record.BytesUnit) == 0 {
			percent = max(percent, percentOf(report, record.Allocation))
		}
	}
	return percent
}

// furthestFunction returns the one whose own share is furthest from pprof's.
func (r realResult) furthestFunction() (name string, points float64) {
	differences := map[string]float64{}
	for function, percent := range r.oracle.flat {
		differences[function] -= percent
	}
	for _, part := range r.idle.Parts {
		if !part.IsLoop() {
			differences[part.Name] += 100 * part.TimeShare
		}
	}
	for function, difference := range differences {
		if math.Abs(difference) > points {
			name, points = function, math.Abs(difference)
		}
	}
	return name, points
}

// kept returns a file's content, and makes it first if it is not there.
func (b *realBenchmark) kept(ctx context.Context, ending string, measure func(path string) error) ([]byte, error) {
	path := b.keep + ending
	if _, err := os.Stat(path); err != nil {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), b.fetch(ctx)); err != nil {
			return nil, err
		}
		if err := measure(path); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(path)
}

func (b *realBenchmark) fetch(ctx context.Context) error {
	if b.dir != "" {
		return nil
	}
	if b.module == "std" {
		root, err := b.scratch.Output(ctx, process.Command{Args: []string{"go", "env", "GOROOT"}})
		b.dir = filepath.Join(root, "src", b.folder)
		return err
	}
	top := filepath.Join(b.scratch.Dir, "module-"+filepath.Base(b.keep))
	b.dir = filepath.Join(top, b.folder)
	return modules.Copy(ctx, b.scratch, b.module, top, b.folder)
}

func (b *realBenchmark) measure(ctx context.Context) (r realResult, err error) {
	idle, errIdle := b.kept(ctx, ".idle.json", func(path string) error { return b.survey(ctx, path, false) })
	busy, errBusy := b.kept(ctx, ".busy.json", func(path string) error { return b.survey(ctx, path, true) })
	if err := errors.Join(errIdle, errBusy); err != nil {
		return r, err
	}
	start := time.Now()
	first, errFirst := explained(idle)
	r.explaining = time.Since(start).Seconds()
	second, errSecond := explained(idle)
	loaded, errLoaded := explained(busy)
	seconds, errSeconds := os.ReadFile(b.keep + ".idle.json.seconds")
	if err := errors.Join(errFirst, errSecond, errLoaded, errSeconds); err != nil {
		return r, err
	}
	r.idle, r.busy, r.repeats = first.Reports[0], loaded.Reports[0], bytes.Equal(first.Text, second.Text)
	if _, err := fmt.Sscan(string(seconds), &r.seconds); err != nil {
		return r, err
	}
	r.oracle, err = b.askPprof(ctx)
	return r, err
}

func explained(saved []byte) (survey.Result, error) {
	file, err := evidence.Read(bytes.NewReader(saved))
	if err != nil {
		return survey.Result{}, err
	}
	return survey.Explain(file)
}

// survey saves the evidence, and beside it the time from the first sample on. If busy, each CPU has another process from then on.
func (b *realBenchmark) survey(ctx context.Context, path string, busy bool) error {
	loading, stop := context.WithCancel(ctx)
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	var start time.Time
	progress := func(message string) {
		if !start.IsZero() || !strings.HasPrefix(message, "round 1") {
			return
		}
		start = time.Now()
		for i := 0; busy && i < runtime.NumCPU(); i++ {
			load.Go(func() {
				_, _ = b.scratch.Output(loading, process.Command{Args: []string{"sh", "-c", "while :; do :; done"}})
			})
		}
	}
	result, err := survey.Run(ctx, settingsWith(progress), runner.Options{Dir: b.dir, TestFlags: []string{"-bench=" + gotest.Only(b.name)}})
	if result.Evidence == nil {
		return err
	}
	seconds := fmt.Appendln(nil, time.Since(start).Seconds())
	var saved bytes.Buffer
	return errors.Join(result.Evidence.Write(&saved), os.WriteFile(path+".seconds", seconds, 0o666), os.WriteFile(path, saved.Bytes(), 0o666))
}
