// Peers measures Ridgeline and likwid-bench in turn, at equal working sets and
// thread counts, and prints the ratios as a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgeline-go/ridgeline/internal/analysis/stats"
	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

const sampleTime = 100 * time.Millisecond

func main() {
	options := measure.Options{SampleTime: sampleTime}
	flag.StringVar(&options.Bench, "bench", "Memory|Compute/float(32|64)", "compare only the cases that match `RE`")
	flag.IntVar(&options.Count, "count", 7, "take `N` pairs of samples")
	flag.Parse()
	if err := compare(context.Background(), options); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(2)
	}
}

// pairs holds one case's samples. Each of ours is taken right after LIKWID's.
type pairs struct{ ours, perCycle, theirs, ratios []float64 }

func compare(ctx context.Context, options measure.Options) error {
	host := topology.Detect()
	options.CPU = &host.Allowed[0] // where LIKWID puts its first thread
	plan, err := measure.NewPlan(host, options)
	if err != nil {
		return err
	}
	session, err := measure.Open(ctx, plan, io.Discard)
	if err != nil {
		return err
	}
	defer session.Close()
	peer := newLIKWID(host)
	cases := slices.DeleteFunc(slices.Clone(session.Cases),
		func(c *measure.Case) bool { return peer.kernel(c.Name) == "" })
	samples := make([]pairs, len(cases))
	for round := range options.Count {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, options.Count)
		for i, c := range cases {
			theirs, err := peer.measure(ctx, c, session.Sample(ctx, c, 1)[0].Value)
			if err != nil {
				return err
			}
			ours, s := session.Sample(ctx, c, 1), &samples[i]
			s.ours = append(s.ours, ours[0].Value)
			s.theirs = append(s.theirs, theirs)
			s.ratios = append(s.ratios, ours[0].Value/theirs)
			if len(ours) > 1 {
				s.perCycle = append(s.perCycle, ours[1].Value)
			}
		}
	}

	fmt.Println("| case | kernel | Ridgeline | per cycle | LIKWID kernel | LIKWID | ratio |\n|---|---|--:|--:|---|--:|--:|")
	var oneCore []float64
	lowest := math.Inf(1)
	for i, c := range cases {
		s, perCycle := samples[i], ""
		if len(s.perCycle) > 0 {
			perCycle = wording.Number(stats.Median(s.perCycle))
		}
		ratio := stats.Median(s.ratios)
		fmt.Printf("| %s%s %s %s | %s | %s | %s | %s | %s | %.2f |\n", c.Name.Level,
			c.Name.DType, c.Name.Policy, c.Name.Mode,
			session.Kernel(c), wording.Number(stats.Median(s.ours)), perCycle,
			peer.kernel(c.Name), wording.Number(stats.Median(s.theirs)), ratio)
		if lowest = min(lowest, ratio); c.Name.Family == record.Memory && c.Name.Policy == roofline.Single {
			oneCore = append(oneCore, ratio)
		}
	}
	fmt.Printf("\nLowest ratio: %.2f. Geometric mean of the one-core memory cases: %.2f.\n",
		lowest, stat.GeometricMean(oneCore, nil))
	return nil
}
