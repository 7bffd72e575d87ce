// Repeat runs the suite many times, and prints as Markdown how well it repeats on this
// machine: its figures, its kernels, the gate between its runs, and its time.
// Run it in the module's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

func main() {
	runs := flag.Int("runs", 10, "full runs of one binary, and as many quick ones")
	slowed := flag.Int("slowed", 3, "full runs of a binary with kernels that are 3% slower")
	keep := flag.String("keep", "", "keep the runs' texts in `DIR`, and use those that are there")
	flag.Parse()
	if err := run(context.Background(), *runs, *slowed, *keep); err != nil {
		fmt.Fprintln(os.Stderr, "repeat:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, runs, slowedRuns int, keep string) error {
	scratch, err := process.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	r, err := newRunner(ctx, scratch, keep)
	if err != nil {
		return err
	}
	var full, quick, slowed []*sample
	// The kinds take turns, so that all meet the same neighbours.
	for i := range runs {
		full = append(full, r.take(ctx, fmt.Sprint("full", i), r.plain))
		quick = append(quick, r.take(ctx, fmt.Sprint("quick", i), r.plain, "--quick"))
		if len(slowed)*runs < (i+1)*slowedRuns {
			slowed = append(slowed, r.take(ctx, fmt.Sprint("slowed", i), r.slowed))
		}
	}
	goTest := r.takeByGoTest(ctx)
	if r.err != nil {
		return r.err
	}
	printFigures(full, quick)
	printKernels(full)
	printGate(full, slowed)
	printTimes("`ridgeline run`", full)
	printTimes("`ridgeline run --quick`", quick)
	printTimes("`go test -bench=. -count=12`", []*sample{goTest})
	return nil
}
