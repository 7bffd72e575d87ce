// Gaterates measures on this machine how well `ridgeline bench` repeats, and how often the gate
// and the trend are wrong, beside plain `go test` and benchstat. It prints Markdown. Run it in the module's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

type harness struct {
	scratch                *process.Scratch
	runs, harmless, slowed int
}

func main() {
	var h harness
	flag.IntVar(&h.runs, "runs", 10, "runs of each kind on real benchmarks")
	flag.IntVar(&h.harmless, "harmless", 50, "runs of --git after an edit that slows nothing")
	flag.IntVar(&h.slowed, "slowed", 20, "slowdowns for each gate")
	only := flag.String("only", "real,files,git,gonum", "the `parts` to measure")
	flag.Parse()
	if err := h.run(context.Background(), strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "gaterates:", err)
		os.Exit(2)
	}
}

func (h *harness) run(ctx context.Context, only []string) (err error) {
	if h.scratch, err = process.NewScratch(); err != nil {
		return err
	}
	defer h.scratch.Close()
	for _, part := range []struct {
		name    string
		measure func(context.Context) error
	}{{"real", h.realCode}, {"files", h.savedFiles}, {"git", h.twoCommits}, {"gonum", h.gonumEdits}} {
		if !slices.Contains(only, part.name) {
			continue
		}
		start := time.Now()
		if err := part.measure(ctx); err != nil {
			return err
		}
		fmt.Printf("(%s took %v.)\n\n", part.name, time.Since(start).Round(time.Second))
	}
	return nil
}

func (h *harness) do(ctx context.Context, dir string, args ...string) (string, error) {
	return h.scratch.Output(ctx, process.Command{Dir: dir, Args: args})
}

func (h *harness) commitAll(ctx context.Context, dir string) error {
	for _, args := range []string{"init -q", "add .",
		"-c user.name=gaterates -c user.email=gaterates@example.com commit -qm base"} {
		if _, err := h.do(ctx, dir, strings.Fields("git "+args)...); err != nil {
			return err
		}
	}
	return nil
}

// goTest runs what users would compare with benchstat.
func (h *harness) goTest(ctx context.Context, dir, bench string, packages ...string) (*analysis.Result, error) {
	args := []string{"go", "test", "-vet=off", "-p=1", "-run=^$", "-bench=" + bench, "-count=10", "-benchtime=20ms"}
	text, err := h.do(ctx, dir, append(args, packages...)...)
	if err != nil {
		return nil, err
	}
	return analysis.OfText(strings.NewReader(text))
}

func thresholds(text string) (t compare.Thresholds) {
	if err := t.Add(text); err != nil {
		panic(err)
	}
	return t
}

// verdicts is what two ways of judging say of one comparison.
type verdicts struct {
	passes          bool
	gate, benchstat []string // the benchmarks that each calls slower
}

// judge counts as benchstat's any slowdown that it would print as significant.
func judge(before, after *analysis.Result, threshold string) verdicts {
	c := compare.New([]*compare.Side{{Result: before}, {Result: after}}, thresholds(threshold))
	c.RunGate(compare.GateOptions{})
	v := verdicts{passes: c.Gate.Status == compare.Pass}
	for _, change := range c.Changes() {
		if change.Verdict == compare.Regression {
			v.gate = append(v.gate, change.Name)
		}
		if change.Unit == "ns/op" && *change.P < 0.05 && change.Median > change.Base().Median {
			v.benchstat = append(v.benchstat, change.Name)
		}
	}
	return v
}
