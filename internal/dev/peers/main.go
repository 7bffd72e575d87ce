// Peers measures Ridgeline and another program in turn, at equal working sets and
// thread counts, and prints the ratios of their delivered rates as a Markdown table.
//
// The other is likwid-bench, or with -ordinary the routines of Go and of the C library that no roof may be under.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/topology"
)

const sampleTime = 100 * time.Millisecond

func main() {
	options := measure.Options{SampleTime: sampleTime}
	flag.StringVar(&options.Bench, "bench", "Memory|Compute/float(32|64)", "compare only the cases that match `RE`")
	flag.IntVar(&options.Count, "count", 12, "take `N` pairs of samples")
	ordinary := flag.Bool("ordinary", false, "compare with clear, copy, bytes.IndexByte, memset and memcpy")
	flag.Parse()
	if options.Count < 2 {
		fmt.Fprintln(os.Stderr, "peers: an interval needs a -count of 2 or more")
		os.Exit(2)
	}
	table := againstLIKWID
	if *ordinary {
		table = againstOrdinary
	}
	if err := run(context.Background(), options, table); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, options measure.Options, table func(context.Context, *measure.Session) error) error {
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
	return table(ctx, session)
}
